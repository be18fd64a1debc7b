; run: cure-hazards
; target: gfx90a
; An MFMA may read a VGPR two states after its write, and run four after a VALU writes EXEC.
b0:
    v_mov_b32 v0, 0
+   s_nop 1
    v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]
    v_mov_b32 v2, 0
    v_mfma_f32_4x4x1f32 a[4:7], v0, v1, a[4:7]
    v_cmpx_eq_u32 vcc, v1, v2
+   s_nop 3
    v_mfma_f32_4x4x1f32 a[8:11], v0, v1, a[8:11]
    s_endpgm
