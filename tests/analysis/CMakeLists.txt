wavec_add_test(analysis model.c)
