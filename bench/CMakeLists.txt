# Each NAME.c here is the program bench_NAME. The scripts build the two that they use.
file(GLOB programs CONFIGURE_DEPENDS *.c)
list(FILTER programs EXCLUDE REGEX "/(vulkan-run|radv-compile)\\.c$")
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE wavec_cli wavec_sim)
endforeach()

add_subdirectory(aco)
add_subdirectory(pairs)
add_subdirectory(growth)
