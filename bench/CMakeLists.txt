# Each NAME.c here is the program bench_NAME. vulkan-run.c is built by the scripts that use it.
file(GLOB programs CONFIGURE_DEPENDS *.c)
list(FILTER programs EXCLUDE REGEX "/vulkan-run\\.c$")
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE wavec_cli wavec_sim)
endforeach()

add_subdirectory(aco)
