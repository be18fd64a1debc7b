find_program(KERNEL_CLANG clang-22 REQUIRED)
file(GLOB kernel_sources CONFIGURE_DEPENDS *.cl shape.h)
set(opencl -x cl -cl-std=CL2.0 -cl-no-stdinc -cl-fp32-correctly-rounded-divide-sqrt
           -Xclang -fdenormal-fp-math-f32=ieee
           ${CMAKE_CURRENT_SOURCE_DIR}/all.cl)

add_custom_command(
  OUTPUT host_kernels.o
  COMMAND ${KERNEL_CLANG} -O1 -fPIC -Xclang -ffloat16-excess-precision=none -c ${opencl} -o host_kernels.o
  DEPENDS ${kernel_sources})

# TARGET[-VARIANT].s, and the code object made of it. The checker's tests read them too.
set(flags_wave64 -mwavefrontsize64)
set(flags_unoptimised -O0)
set(flags_v4 -mcode-object-version=4 -DHAS_NO_GROUP_COUNT)
set(flags_preload -mllvm -amdgpu-kernarg-preload-count=3)
set(builds gfx601 gfx704 gfx803 gfx803-v4 gfx900 gfx900-unoptimised gfx906 gfx90a gfx942-preload gfx950
           gfx1010 gfx1030 gfx1030-wave64 gfx1100 gfx1100-wave64 gfx1150 gfx1201 gfx1201-wave64)
foreach(build ${builds})
  string(REGEX MATCH "^([^-]*)-?(.*)" parts ${build})
  set(machine -target amdgcn-amd-amdhsa -mcpu=${CMAKE_MATCH_1} -nogpulib -O2
              -mllvm -amdgpu-internalize-symbols ${flags_${CMAKE_MATCH_2}})
  add_custom_command(
    OUTPUT ${build}.s ${build}.o
    COMMAND ${KERNEL_CLANG} ${machine} -S ${opencl} -o ${build}.s
    COMMAND ${KERNEL_CLANG} ${machine} -Wno-unused-command-line-argument -c ${build}.s -o ${build}.o
    DEPENDS ${kernel_sources})
  list(APPEND objects ${build}.o)
endforeach()
add_custom_target(clang_kernels DEPENDS ${objects})

wavec_add_test(kernels compare.c host.c host_kernels.o)
add_dependencies(test_kernels clang_kernels)
set_target_properties(test_kernels PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(test_kernels PRIVATE KERNELS_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_kernels PRIVATE wavec_cli ${CMAKE_DL_LIBS})
