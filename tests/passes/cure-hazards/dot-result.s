; run: cure-hazards
; target: gfx90a, gfx942
; A dot product's result is ready at once only as the next one's sum.
b0:
    v_dot4_i32_i8 v0, v1, v2, v0
    v_dot4_i32_i8 v0, v3, v4, v0
+   s_nop 2
    v_dot4_i32_i8 v5, v0, v4, v5
+   s_nop 2
    v_mov_b32 v6, v5
    s_endpgm
