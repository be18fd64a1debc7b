include(GNUInstallDirs)
find_package(Threads REQUIRED)

# Makes libNAME.so and libNAME.a, as wavec::NAME_shared and wavec::NAME_static, from all of an
# internal archive and what it needs of wavec_core. Both export the public API alone. For the static
# one that means linking its objects into one first, so that hidden names can become local. Further
# arguments are libraries that it needs.
function(add_public_library name archive)
  set(object ${PROJECT_BINARY_DIR}/${name}_prelinked.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${prelink_options} -o ${object} -Wl,--whole-archive
            $<TARGET_FILE:${archive}> -Wl,--no-whole-archive $<TARGET_FILE:wavec_core>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
    DEPENDS ${archive} wavec_core
    VERBATIM)
  add_custom_target(${name}_prelinked DEPENDS ${object})

  foreach(kind static shared)
    set(target ${name}_${kind})
    string(TOUPPER ${kind} type)
    add_library(${target} ${type} ${object})
    add_library(wavec::${target} ALIAS ${target})
    add_dependencies(${target} ${name}_prelinked)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE m ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  endforeach()
  target_link_options(${name}_shared PRIVATE LINKER:--gc-sections)
endfunction()
