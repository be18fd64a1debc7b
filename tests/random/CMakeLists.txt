file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
wavec_add_test(random ${sources})
target_compile_definitions(test_random PRIVATE _DEFAULT_SOURCE) # for MAP_ANONYMOUS
target_link_libraries(test_random PRIVATE wavec_cli test_gpu m)
