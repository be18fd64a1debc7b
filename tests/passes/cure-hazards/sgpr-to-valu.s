; run: cure-hazards
; target: gfx942
; A mask needs two states to reach a VALU, and none to reach a SALU.
b0:
    v_cmp_eq_u32 vcc, v1, v2
    s_mov_b64 s[0:1], vcc
+   s_nop 0
    v_cndmask_b32 v0, v1, v2, vcc
    s_endpgm
