wavec_add_test(api library.c)
target_link_libraries(test_api PRIVATE wavec_cli)
wavec_add_test(sizes sizes.c)
target_link_libraries(test_sizes PRIVATE wavec_cli)

add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports ${PROJECT_SOURCE_DIR}/include
         $<TARGET_FILE:wavec_static> $<TARGET_FILE:wavec_shared>
         $<TARGET_FILE:wavec_sim_static> $<TARGET_FILE:wavec_sim_shared>)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_test(NAME surface COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/surface.py
           $<TARGET_FILE:wavec>)
endif()

wavec_add_test(exhaustion exhaustion.c digest.c ${PROJECT_SOURCE_DIR}/src/base/arena.c)
target_compile_definitions(test_exhaustion PRIVATE ARENA_UNPOOLED)
target_link_libraries(test_exhaustion PRIVATE wavec_cli)

add_executable(test_determinism determinism.c digest.c)
target_include_directories(test_determinism PRIVATE ..)
target_link_libraries(test_determinism PRIVATE wavec_cli Threads::Threads)
file(GLOB shaders ../../examples/*.comp ../../examples/lit.[fv]* ../geometry/*.[gv]e* ../geometry/*.tes?)
add_test(NAME determinism COMMAND test_determinism ${shaders})
