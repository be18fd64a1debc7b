wavec_add_test(shaders runner.c ../tools/filter.c)
target_link_libraries(test_shaders PRIVATE wavec_cli)
add_test(NAME shaders_on_every_target COMMAND test_shaders --all faults/every_conversion.comp
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
