# With WAVEC_FUZZ each target is a fuzzer. In any build, it replays what is kept in inputs/TARGET.
add_library(fuzz_common STATIC fuzz.c)
target_link_libraries(fuzz_common PUBLIC wavec_cli wavec_core)
add_library(fuzz_mutator OBJECT mutate_spirv.c)
add_custom_target(fuzzers)

foreach(name assembly code ir layout mir object spirv)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_common)
  if(WAVEC_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
  endif()
  add_dependencies(fuzzers fuzz_${name})
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
endforeach()

if(WAVEC_FUZZ)
  target_link_libraries(fuzz_spirv PRIVATE fuzz_mutator)
endif()
target_compile_definitions(fuzz_layout PRIVATE EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
target_link_options(fuzz_layout PRIVATE -Wl,--wrap=cli_fail,--wrap=cli_allocate)
target_include_directories(fuzz_layout PRIVATE ..)

add_executable(matrix_seeds matrix_seeds.c ../spirv/matrix_shader.c ../spirv/harness.c
                            ../tools/filter.c)
target_link_libraries(matrix_seeds PRIVATE wavec_core PkgConfig::cmocka)
target_include_directories(matrix_seeds PRIVATE ..)
target_compile_definitions(matrix_seeds PRIVATE _POSIX_C_SOURCE=200809L)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB shaders ../../examples/*.comp ../../examples/lit.vert ../../examples/lit.frag
     ../spirv/stages/*.tes? ../spirv/stages/*.geom ../spirv/stages/loops.frag)
add_test(NAME damage COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/damage.py
                             $<TARGET_FILE:wavec> ${shaders} --count 200 --no-cap)
