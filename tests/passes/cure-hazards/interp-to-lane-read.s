; run: cure-hazards
; target: gfx601
; GFX6 hangs if a lane of an interpolated input is read at once; other results are safe.
b0:
    v_mov_b32 v3, 0
    v_readfirstlane_b32 s1, v3
    v_interp_mov_f32 v2, p0, attr0.x
+   s_nop 0
    v_readfirstlane_b32 s0, v2
    s_endpgm
