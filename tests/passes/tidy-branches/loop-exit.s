; run: tidy-branches
; target: gfx1100
; A divergent break becomes a compare into exec and one branch.
b0:
    s_mov_b32 s0, exec_lo
-   s_branch b1
b1:
-   v_add_nc_u32 v0, 1, v0
-   v_cmp_lt_u32 vcc_lo, 9, v0
-   s_branch b2
+   v_add_nc_u32 v0, 1, v0
+   v_cmpx_ge_u32 9, v0
+   s_cbranch_execnz b1
b2:
-   s_and_not1_b32 s1, exec_lo, vcc_lo
-   s_and_b32 exec_lo, exec_lo, vcc_lo
-   s_branch b3
-b3:
-   s_mov_b32 exec_lo, s1
-   s_cbranch_execz b5
-   s_branch b4
-b4:
-   s_branch b1
-b5:
    s_mov_b32 exec_lo, s0
    ds_store_b32 v0, v0
    s_endpgm
