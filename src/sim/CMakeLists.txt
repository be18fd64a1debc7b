find_package(Threads REQUIRED)

file(GLOB_RECURSE sim_sources CONFIGURE_DEPENDS *.c)
add_library(wavec_sim STATIC ${sim_sources})
target_link_libraries(wavec_sim PUBLIC wavec_core Threads::Threads)
target_compile_definitions(wavec_sim PRIVATE _POSIX_C_SOURCE=200809L)

# A register is read as whatever type an instruction takes it for. Nothing looks at errno or at the
# host's exception flags. Only division has constants whose rounding depends on the wave's mode.
target_compile_options(wavec_sim PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math
                                         $<$<CONFIG:Debug>:-O1>)
set_source_files_properties(alu/division.c PROPERTIES COMPILE_OPTIONS -frounding-math)
