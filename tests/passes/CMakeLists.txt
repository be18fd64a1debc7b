wavec_add_test(passes runner.c)
target_link_libraries(test_passes PRIVATE wavec_cli)
