; run: cure-hazards
; target: gfx900
; DPP needs five states after a VALU writes EXEC, and none after a SALU does.
b0:
    s_mov_b64 exec, s[0:1]
    v_mov_b32_dpp v3, v4 row_shr:1 row_mask:0xf bank_mask:0xf
    v_cmpx_eq_u32 vcc, v1, v2
+   s_nop 4
    v_mov_b32_dpp v5, v4 row_shr:1 row_mask:0xf bank_mask:0xf
    s_endpgm
