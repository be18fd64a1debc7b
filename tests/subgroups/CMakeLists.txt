wavec_add_test(subgroups compare.c model.c)
target_link_libraries(test_subgroups PRIVATE wavec_cli)
