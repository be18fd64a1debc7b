; run: cure-hazards
; target: gfx90a
; An MFMA reads its sum through all of its passes, and its factors at once.
b0:
    v_mfma_f32_16x16x4f32 v[4:7], v0, v1, v[8:11]
    v_mov_b32 v0, 0
+   s_nop 5
    v_mov_b32 v8, 0
    s_endpgm
