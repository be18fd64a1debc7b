wavec_add_test(driver compare.c probes.c run.c)
target_link_libraries(test_driver PRIVATE test_gpu)
add_dependencies(test_driver vulkan_wavec)
# Lavapipe is unloaded with memory still allocated.
set_tests_properties(driver PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

foreach(name answers commands unbound)
  wavec_add_test(driver_${name} ${name}.c)
  target_link_libraries(test_driver_${name} PRIVATE test_gpu)
  add_dependencies(test_driver_${name} vulkan_wavec)
endforeach()
set_tests_properties(driver_commands PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
