; run: cure-hazards
; target: gfx1030
; GFX10 interlocks what GFX9 counts in wait states.
b0:
    v_readfirstlane_b32 s4, v0
    buffer_load_dword v2, off, s[0:3], s4
    v_mov_b32 v3, 0
    v_mov_b32_dpp v4, v3 row_shr:1 row_mask:0xf bank_mask:0xf
    s_endpgm
