; run: tidy-branches
; target: gfx1100
; A short block runs with no lanes rather than be branched around.
b0:
    s_and_saveexec_b32 s0, s1
-   s_cbranch_execz b2
-b1:
-   v_mov_b32 v1, 0
-   s_branch b2
-b2:
+   v_mov_b32 v1, 0
    s_mov_b32 exec_lo, s0
    ds_store_b32 v0, v1
    s_endpgm
