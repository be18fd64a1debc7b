; run: cure-hazards
; target: gfx900
; On GFX9 interpolation needs a state after M0 is written.
b0:
    s_mov_b32 m0, s0
+   s_nop 0
    v_interp_p1_f32 v2, v0, attr0.x
    s_mov_b32 m0, s1
    s_mov_b32 s2, 0
    v_interp_p1_f32 v3, v0, attr0.x
    s_endpgm
