foreach(name findings rules fix)
  wavec_add_test(check_${name} ${name}.c fixture.c)
  target_link_libraries(test_check_${name} PRIVATE wavec_cli)
endforeach()

# One build for each way of waiting. The script takes any of the others too.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(builds gfx803.s gfx1010.s gfx1201.s)
list(TRANSFORM builds PREPEND ${PROJECT_BINARY_DIR}/tests/kernels/)
add_test(NAME check_clang_code
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/clang_code.py $<TARGET_FILE:wavec>
                 $<TARGET_FILE:test_kernels> ${builds})
