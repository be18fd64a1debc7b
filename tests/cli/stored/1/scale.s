b0:
    s_load_dwordx4 s[0:3], s[2:3], 0x0
    v_lshl_add_u32 v0, s5, 6, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    buffer_load_dword v1, v0, s[0:3], 0 offen
    s_waitcnt vmcnt(0)
    v_mul_f32 v1, s4, v1
    buffer_store_dword v1, v0, s[0:3], 0 offen
    s_endpgm
