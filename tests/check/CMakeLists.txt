foreach(name findings rules fix)
  wavec_add_test(check_${name} ${name}.c fixture.c)
  target_link_libraries(test_check_${name} PRIVATE wavec_cli)
endforeach()
