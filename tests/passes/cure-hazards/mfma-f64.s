; run: cure-hazards
; target: gfx90a
; An f64 MFMA holds up v_fma_f64 and the forwarding of a VGPR to memory; an f32 one does not.
b0:
    v_mov_b32 v20, 0
    v_mfma_f32_4x4x1f32 a[4:7], v0, v1, a[4:7]
    global_store_dword v21, v20, s[0:1]
    v_fma_f64 v[10:11], v[12:13], v[12:13], v[12:13]
    v_mov_b32 v20, 0
    v_mfma_f64_4x4x4f64 v[4:5], v[0:1], v[2:3], v[4:5]
+   s_nop 0
    global_store_dword v21, v20, s[0:1]
    v_mfma_f64_4x4x4f64 v[6:7], v[0:1], v[2:3], v[6:7]
+   s_nop 1
    v_fma_f64 v[10:11], v[12:13], v[12:13], v[12:13]
    s_endpgm
