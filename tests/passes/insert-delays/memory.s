; run: insert-delays
; target: gfx1100
; A vector memory instruction lets the VALU run dry.
b0:
    v_mul_f32 v0, v1, v1
    global_store_b32 v1, v2, s[0:1]
    v_add_f32 v3, v0, v0
    s_endpgm
