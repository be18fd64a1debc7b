find_package(Threads REQUIRED)

file(GLOB_RECURSE sim_sources CONFIGURE_DEPENDS *.c)
add_library(wavec_sim STATIC ${sim_sources})
target_link_libraries(wavec_sim PUBLIC wavec_core Threads::Threads)
target_compile_definitions(wavec_sim PRIVATE _POSIX_C_SOURCE=200809L)

# A register is read as whatever type an instruction takes it for, and float operations run in the
# wave's rounding mode. Nothing looks at errno or at the host's exception flags.
target_compile_options(wavec_sim PRIVATE -fno-strict-aliasing -frounding-math -fno-math-errno
                                         -fno-trapping-math $<$<CONFIG:Debug>:-O1>)
