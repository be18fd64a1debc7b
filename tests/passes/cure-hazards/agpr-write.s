; run: cure-hazards
; target: gfx908
; A move to an AGPR is ready soonest as a sum, and itself reads a fresh VGPR late.
b0:
    v_mov_b32 v0, 0
+   s_nop 1
    v_accvgpr_write_b32 a0, v0
+   s_nop 0
    v_mfma_f32_4x4x1f32 a[8:11], v1, v1, a[0:3]
    v_accvgpr_write_b32 a4, v1
+   s_nop 2
    v_mfma_f32_4x4x1f32 a[12:15], a4, v1, a[12:15]
    v_accvgpr_write_b32 a5, v1
    v_accvgpr_read_b32 v2, a6
+   s_nop 1
    v_accvgpr_read_b32 v3, a5
    v_cmpx_eq_u32 vcc, v0, v1
+   s_nop 3
    v_accvgpr_write_b32 a7, v1
    s_endpgm
