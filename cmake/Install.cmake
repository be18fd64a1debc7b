# What `cmake --install` copies besides the program and the driver, and the .deb that CPack makes of
# it all. An installation may be moved: nothing in it names its prefix.
include(CMakePackageConfigHelpers)

install(TARGETS wavec_static wavec_shared wavec_sim_static wavec_sim_shared EXPORT wavec
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE PATTERN private EXCLUDE)
install(FILES README.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavec)
write_basic_package_version_file(wavec-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT wavec NAMESPACE wavec:: FILE wavec-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/wavec-config.cmake ${PROJECT_BINARY_DIR}/wavec-config-version.cmake
        DESTINATION ${package_folder})

function(add_pkg_config name description private_libraries)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
add_pkg_config(wavec "${PROJECT_DESCRIPTION}" -lm)
add_pkg_config(wavec_sim "A strict simulator of AMD GPUs" "-lm -pthread")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavec authors")
set(CPACK_PACKAGE_DESCRIPTION
    "The program and the libraries, with an assembler, a checker for missing waits
and hazards, a cycle model, a simulator, and a Vulkan driver for the simulator.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS glslang-tools) # for GLSL and HLSL
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libvulkan1) # which a program under `wavec exec` brings itself
include(CPack)
