add_executable(wavec_manual main.c page.c completion.c)
target_link_libraries(wavec_manual PRIVATE wavec_cli)

add_custom_target(manual ALL DEPENDS wavec.1 wavec.bash _wavec wavec.fish)
function(add_manual kind file)
  add_custom_command(OUTPUT ${file} COMMAND wavec_manual ${kind} > ${file} DEPENDS wavec_manual)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${ARGN})
endfunction()

add_manual(man wavec.1 ${CMAKE_INSTALL_MANDIR}/man1)
add_manual(bash wavec.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME wavec)
add_manual(zsh _wavec ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
add_manual(fish wavec.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
