find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite checker commands files manual parts graphics reports page kernels stored)
  add_test(NAME cli_${suite} COMMAND Python3::Interpreter -B -m unittest ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${suite} PROPERTIES ENVIRONMENT WAVEC=$<TARGET_FILE:wavec>)
endforeach()
