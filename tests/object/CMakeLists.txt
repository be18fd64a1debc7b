find_library(comgr amd_comgr REQUIRED)

wavec_add_test(assembler assembler.c ../isa/fixture.c)
wavec_add_test(objects objects.c ../isa/fixture.c)
target_link_libraries(test_objects PRIVATE ${comgr})
