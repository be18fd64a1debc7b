; run: cure-hazards
; target: gfx908
; Eight passes keep a move from the sum for 5 states, from overwriting the result for 7, and from
; reading it for 10. The same registers accumulate at once, and shifted ones after 2.
b0:
    v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7]
+   s_nop 4
    v_accvgpr_write_b32 a4, v0
+   s_nop 0
    v_accvgpr_write_b32 a0, v0
+   s_nop 1
    v_accvgpr_read_b32 v2, a1
    v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[8:11]
    v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[8:11]
+   s_nop 1
    v_mfma_f32_16x16x4f32 a[16:19], v0, v1, a[10:13]
+   s_nop 3
    v_mfma_f32_16x16x4f32 a[20:23], a16, v1, a[20:23]
    s_endpgm
