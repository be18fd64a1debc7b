foreach(suite control_flow damage modules precision translation)
  wavec_add_test(spirv_${suite} ${suite}.c harness.c ../tools/filter.c)
endforeach()
target_sources(test_spirv_control_flow PRIVATE programs.c)

find_package(Threads REQUIRED)
target_link_libraries(test_spirv_modules PRIVATE Threads::Threads)
