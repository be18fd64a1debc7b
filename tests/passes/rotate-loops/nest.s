; run: rotate-loops
; target: gfx1100
; Each loop of a nest comes to end in its own exit test.
b0:
    s_mov_b32 s0, 0
+   s_branch b5
b1:
-   s_cmp_lt_u32 s0, s4
-   s_cbranch_scc0 b6
-b2:
    s_mov_b32 s1, 0
+   s_branch b3
+b2:
+   s_add_i32 s1, s1, 1
b3:
    s_cmp_lt_u32 s1, s5
-   s_cbranch_scc0 b5
+   s_cbranch_scc1 b2
b4:
-   s_add_i32 s1, s1, 1
-   s_branch b3
-b5:
    s_add_i32 s0, s0, 1
-   s_branch b1
+b5:
+   s_cmp_lt_u32 s0, s4
+   s_cbranch_scc1 b1
b6:
    s_endpgm
