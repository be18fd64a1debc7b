; run: cure-hazards
; target: gfx90a
; A sum that overlaps the last result, without being it, waits for all of its passes.
b0:
    v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
    v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[8:11]
+   s_nop 6
    v_mfma_f32_16x16x4f32 a[12:15], v0, v1, a[2:5]
    s_endpgm
