; run: tidy-branches
; target: gfx1030
; A constant that only the skipping path sets goes before the branch, unless the other path needs
; the register. The jump over it is then gone.
b0:
+   s_mov_b32 s4, 0
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 b2
b1:
    s_load_dword s4, s[2:3], 0x0
-   s_branch b3
b2:
-   s_mov_b32 s4, 0
-b3:
    s_cmp_eq_u32 s1, 0
-   s_cbranch_scc1 b5
-b4:
+   s_cbranch_scc1 b4
+b3:
    s_add_i32 s4, s4, s1
-   s_branch b6
-b5:
+   s_branch b5
+b4:
    s_mov_b32 s4, 7
-b6:
+b5:
    v_mov_b32 v0, s4
    s_endpgm
