; run: cure-hazards
; target: gfx1100, gfx1010, gfx1201
; A working VALU must lie between v_cmpx and v_permlane.
b0:
    v_cmpx_eq_u32 v1, v2
    v_mov_b32 v3, 0
    v_permlane16_b32 v0, v4, 0, 0
    v_cmpx_eq_u32 v1, v2
    v_nop
+   v_mov_b32 v4, v4
    v_permlane16_b32 v0, v4, 0, 0
    s_endpgm
