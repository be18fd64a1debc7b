; run: tidy-branches
; target: gfx1100
; A compare keeps its result if that is read later.
b0:
-   v_cmp_lt_u32 vcc_lo, 3, v0
+   v_cmp_lt_u32 vcc_lo, 3, v0
    s_and_b32 exec_lo, exec_lo, vcc_lo
-   s_branch b1
-b1:
-   v_cndmask_b32 v1, 0, v0, vcc_lo
+   v_cndmask_b32 v1, 0, v0, vcc_lo
    s_endpgm
