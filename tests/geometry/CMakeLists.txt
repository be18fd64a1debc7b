wavec_add_test(geometry geometry.c)
target_link_libraries(test_geometry PRIVATE wavec_cli)
