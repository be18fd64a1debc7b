; run: cure-hazards
; target: gfx1100
; A WMMA's result may be the next one's sum at once, but not its factor.
b0:
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
+   v_nop
    v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]
    s_endpgm
