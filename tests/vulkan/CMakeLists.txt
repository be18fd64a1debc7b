find_package(Vulkan REQUIRED)
find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS /usr/share/vulkan/icd.d REQUIRED)

# What the plain Vulkan programs share. They reach wavec only through the loader.
add_library(test_gpu STATIC gpu.c ../tools/filter.c)
target_include_directories(test_gpu PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_gpu PUBLIC Vulkan::Vulkan)
target_compile_definitions(
  test_gpu PUBLIC _POSIX_C_SOURCE=200809L LAVAPIPE_MANIFEST="${LAVAPIPE_MANIFEST}"
                  WAVEC_MANIFEST="${PROJECT_BINARY_DIR}/wavec_icd.json")
