find_package(Vulkan REQUIRED)

wavec_add_test(parts fetch.c reference.c)
target_link_libraries(test_parts PRIVATE wavec_cli wavec_sim Vulkan::Headers m)
