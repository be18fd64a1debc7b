wavec_add_test(ir_text text.c fixture.c)
wavec_add_test(ir_builder builder.c fixture.c)
