; run: cure-hazards
; target: gfx942
; A transcendental's result is forwarded only to another one.
b0:
    v_rcp_f32 v1, v0
    v_sqrt_f32 v2, v1
+   s_nop 0
    v_add_f32 v3, v2, v2
    s_endpgm
