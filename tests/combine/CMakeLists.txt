wavec_add_test(combine edges.c expression.c ../ir/differential.c ../ir/fixture.c)
target_link_libraries(test_combine PRIVATE wavec_cli)
