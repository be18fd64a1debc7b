# The other two ways of `check` take longer, and `make check-packages` runs them.
if(WAVEC_INSTALL)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check prefix ${PROJECT_BINARY_DIR})
  set(flags "${CMAKE_C_FLAGS} $<$<BOOL:${WAVEC_SANITIZE}>:-fsanitize=address,undefined>")
  set_tests_properties(install PROPERTIES ENVIRONMENT
                       "CC=${CMAKE_C_COMPILER};CFLAGS=${flags};CXXFLAGS=${flags}")
endif()
