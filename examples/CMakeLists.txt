# The examples are built and run as a user would: against the public libraries alone.
add_custom_command(OUTPUT scale.spv DEPENDS scale.comp VERBATIM
                   COMMAND glslangValidator --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/scale.comp -o scale.spv)
add_custom_target(example_shaders ALL DEPENDS scale.spv)

foreach(kind static shared)
  add_executable(embed_${kind} embed.c)
  target_link_libraries(embed_${kind} PRIVATE wavec::wavec_${kind} wavec::wavec_sim_${kind})
endforeach()
add_test(NAME example_static COMMAND embed_static scale.spv gfx900)
add_test(NAME example_shared COMMAND embed_shared scale.spv "RX 7900 XTX")
set_tests_properties(example_static example_shared PROPERTIES
                     PASS_REGULAR_EXPRESSION "made 100 into 250\n$")
add_test(NAME example_demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/demo $<TARGET_FILE:wavec>)
