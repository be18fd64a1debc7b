add_executable(bench_growth growth.c)
target_link_libraries(bench_growth PRIVATE test_shapes wavec_cli)
