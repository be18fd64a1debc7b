wavec_add_test(parallel_copies parallel_copies.c machine.c)
wavec_add_test(random_allocation random_allocation.c generate.c interpret.c machine.c)
target_link_libraries(test_parallel_copies PRIVATE wavec_sim)
target_link_libraries(test_random_allocation PRIVATE wavec_sim)
