add_library(test_shapes STATIC shapes.c)
target_include_directories(test_shapes PUBLIC .)
target_link_libraries(test_shapes PUBLIC wavec_core)

wavec_add_test(limits limits.c)
target_link_libraries(test_limits PRIVATE test_shapes Threads::Threads)
