foreach(name against_llvm code tables)
  wavec_add_test(isa_${name} ${name}.c fixture.c)
endforeach()
