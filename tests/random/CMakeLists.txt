wavec_add_test(random accesses.c compare.c generator.c values.c)
target_link_libraries(test_random PRIVATE wavec_cli)
