find_path(VULKAN_INCLUDE_DIR vulkan/vk_icd.h REQUIRED)

file(GLOB driver_sources CONFIGURE_DEPENDS *.c)
add_library(vulkan_wavec MODULE ${driver_sources})
target_include_directories(vulkan_wavec PRIVATE ${PROJECT_SOURCE_DIR}/include ${VULKAN_INCLUDE_DIR})
target_compile_definitions(
  vulkan_wavec
  PRIVATE _POSIX_C_SOURCE=200809L VK_NO_PROTOTYPES
          "DRIVER_VERSION=VK_MAKE_API_VERSION(0,${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})")
# Vulkan fixes the parameters of every command.
target_compile_options(vulkan_wavec PRIVATE -Wno-unused-parameter)
target_link_libraries(vulkan_wavec PRIVATE $<LINK_ONLY:wavec_sim>)
target_link_options(vulkan_wavec PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(vulkan_wavec PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The manifest lies beside the library. It is installed outside the loader's own folders, so that
# programs find the simulated GPU only when they are asked to.
configure_file(wavec_icd.json ${PROJECT_BINARY_DIR}/wavec_icd.json COPYONLY)
install(TARGETS vulkan_wavec DESTINATION lib/wavec)
install(FILES wavec_icd.json DESTINATION lib/wavec)
