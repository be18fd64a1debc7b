find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

# All but main, which the tests use too. It sees only the public headers.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(wavec_cli STATIC ${cli_sources})
target_include_directories(wavec_cli PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(wavec_cli PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(wavec_cli PUBLIC PkgConfig::jansson m INTERFACE $<LINK_ONLY:wavec_sim>)

# The page of `analyze --html`, as the bytes of a C string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html)
file(READ report.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}00")
file(CONFIGURE OUTPUT report_html.inc CONTENT "${page}\n")
target_include_directories(wavec_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(wavec main.c)
target_link_libraries(wavec PRIVATE wavec_cli)
set_target_properties(wavec PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS wavec)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_subdirectory(manual)
endif()
