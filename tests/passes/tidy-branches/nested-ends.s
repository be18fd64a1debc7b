; run: tidy-branches
; target: gfx1100
; The ends of nested regions collapse, and the last restore of exec is not needed.
b0:
-   v_cmp_lt_u32 vcc_lo, 3, v0
-   s_and_saveexec_b32 s0, vcc_lo
-   s_cbranch_execz b4
+   v_cmpx_lt_u32 3, v0
+   s_cbranch_execz b3
b1:
    s_load_b32 s2, s[4:5], 0x0
-   v_cmp_gt_u32 vcc_lo, s2, v0
-   s_and_saveexec_b32 s1, vcc_lo
+   v_cmpx_gt_u32 s2, v0
    s_cbranch_execz b3
b2:
    s_load_b32 s2, s[4:5], 0x4
-   v_mov_b32 v1, s2
-   s_branch b3
+   v_mov_b32 v1, s2
b3:
-   s_mov_b32 exec_lo, s1
-   s_branch b4
-b4:
-   s_mov_b32 exec_lo, s0
-   s_branch b5
-b5:
    s_endpgm
