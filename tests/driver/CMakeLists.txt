find_package(Vulkan REQUIRED)
find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS /usr/share/vulkan/icd.d REQUIRED)

wavec_add_test(driver compare.c gpu.c probes.c ../tools/filter.c)
target_link_libraries(test_driver PRIVATE Vulkan::Vulkan)
target_compile_definitions(test_driver PRIVATE LAVAPIPE_MANIFEST="${LAVAPIPE_MANIFEST}"
                                               WAVEC_MANIFEST="${PROJECT_BINARY_DIR}/wavec_icd.json")
add_dependencies(test_driver vulkan_wavec)
# Lavapipe is unloaded with memory still allocated.
set_tests_properties(driver PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

foreach(name commands unbound)
  wavec_add_test(driver_${name} ${name}.c)
  target_link_libraries(test_driver_${name} PRIVATE test_gpu)
  add_dependencies(test_driver_${name} vulkan_wavec)
endforeach()
set_tests_properties(driver_commands PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
