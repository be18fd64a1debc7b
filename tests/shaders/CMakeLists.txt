wavec_add_test(shaders runner.c ../tools/filter.c)
target_link_libraries(test_shaders PRIVATE wavec_cli)
