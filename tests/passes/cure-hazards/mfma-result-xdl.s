; run: cure-hazards
; target: gfx942
; On gfx942 the same shape in halves takes 8 passes.
b0:
    v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], v[16:31]
+   s_nop 10
    global_store_dword v4, v16, s[0:1]
    s_endpgm
