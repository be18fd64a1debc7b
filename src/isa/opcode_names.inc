s_nop,
