pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)

add_library(scene_renderer STATIC runner/formats.c runner/picture.c runner/pipeline.c
                                  runner/render.c runner/resources.c runner/scene.c)
target_link_libraries(scene_renderer PUBLIC test_gpu PkgConfig::png m)

set(cache ${CMAKE_CURRENT_BINARY_DIR}/cache)
add_executable(test_scenes runner/cache.c runner/directives.c runner/main.c runner/scene_file.c)
target_link_libraries(test_scenes PRIVATE scene_renderer)
target_compile_definitions(test_scenes PRIVATE SCENES_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                                               CACHE_DIR="${cache}")
# Another runner may draw other pictures.
add_custom_command(TARGET test_scenes POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E rm -rf ${cache}/pictures
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${cache}/pictures ${cache}/spirv)

add_dependencies(test_scenes vulkan_wavec)
# `how` is the driver's WAVEC_COMPILE. Further arguments go to the runner.
function(add_scenes chip how)
  string(JOIN _ name scenes ${chip} ${how})
  string(MAKE_C_IDENTIFIER ${name} name)
  add_test(NAME ${name} COMMAND test_scenes -q -t ${chip} ${ARGN})
  # Lavapipe is unloaded with memory still allocated.
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0;WAVEC_COMPILE=${how}")
endfunction()

foreach(chip gfx601 gfx803 gfx900 gfx1030 gfx1030:legacy gfx1100 gfx1201)
  add_scenes(${chip} "")
endforeach()
add_scenes(gfx803 O0 -m whole)
add_scenes(gfx900 starved -m parts)
# The largest geometry shader cannot be NGG there, and so needs wave64.
add_scenes(gfx1010 wave32 -m whole vertex/ tessellation/ fragment/ memory/)
add_scenes(gfx1100 O0,wave32 -m parts)
add_scenes(gfx1201 starved,wave32 -m whole)
