; run: cure-hazards
; target: gfx90a
; The result of 16 passes is ready at once as the next sum, and after 19 states for all else.
b0:
    v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]
    v_mfma_f32_32x32x2f32 a[0:15], v2, v3, a[0:15]
+   s_nop 15
+   s_nop 2
    v_accvgpr_read_b32 v4, a0
    s_endpgm
