wavec_add_test(isa_against_llvm against_llvm.c fixture.c)
