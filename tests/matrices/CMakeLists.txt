find_program(KERNEL_CLANG clang-22 REQUIRED)

set(flags_wave64 -mwavefrontsize64 -DWAVE64)
foreach(build gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1100-wave64 gfx1201 gfx1201-wave64)
  string(REGEX MATCH "^([^-]*)-?(.*)" parts ${build})
  add_custom_command(
    OUTPUT ${build}.o
    COMMAND ${KERNEL_CLANG} -target amdgcn-amd-amdhsa -mcpu=${CMAKE_MATCH_1} -nogpulib -O2
            ${flags_${CMAKE_MATCH_2}} -cl-std=CL2.0 -cl-no-stdinc
            -c ${CMAKE_CURRENT_SOURCE_DIR}/products.cl -o ${build}.o
    DEPENDS products.cl products.def)
  list(APPEND objects ${build}.o)
endforeach()
add_custom_target(matrix_kernels DEPENDS ${objects})

wavec_add_test(matrices compare.c layouts.c)
add_dependencies(test_matrices matrix_kernels)
target_compile_definitions(test_matrices PRIVATE KERNELS_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_matrices PRIVATE wavec_cli)
add_test(NAME matrices_of_gfx908_are_clean COMMAND wavec check --no-advice gfx908.o)
