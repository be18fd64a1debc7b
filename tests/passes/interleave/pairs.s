; run: interleave
; target: gfx1100
; Two instructions pair only if their destinations and their sources differ in parity.
b0:
-   v_mul_f32 v4, v0, v1
+   v_dual_mul_f32 v4, v1, v0 :: v_dual_add_nc_u32 v5, v2, v3
    v_add_f32 v6, v1, v0
-   v_add_nc_u32 v5, v2, v3
    v_mul_f32 v7, v0, v2
    v_mul_f32 v8, v2, v0
    s_endpgm
