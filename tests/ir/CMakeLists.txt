wavec_add_test(ir_text text.c fixture.c)
wavec_add_test(ir_builder builder.c fixture.c)
wavec_add_test(ir_interpreter interpreter.c fixture.c)
