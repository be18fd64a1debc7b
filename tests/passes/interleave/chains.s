; run: interleave
; target: gfx1030
; Independent chains take turns, but a register is not overwritten before it is read.
b0:
    v_rcp_f32 v1, v0
-   v_mul_f32 v2, v1, v1
+   v_mov_b32 v5, 0
    v_sqrt_f32 v3, v0
-   v_mul_f32 v4, v3, v3
+   v_mul_f32 v2, v1, v1
    v_mov_b32 v1, 0
-   v_mov_b32 v5, 0
+   v_mul_f32 v4, v3, v3
    s_endpgm
