; run: cure-hazards
; target: gfx900
; v_div_fmas needs four states after a VALU writes VCC, and none after a SALU does.
b0:
    s_mov_b64 vcc, s[0:1]
    v_div_fmas_f32 v0, v1, v2, v3
    v_cmp_eq_u32 vcc, v1, v2
+   s_nop 3
    v_div_fmas_f32 v0, v1, v2, v3
    s_endpgm
