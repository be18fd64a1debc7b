; run: rotate-loops
; target: gfx1100
; A loop that is left only from within an inner one stays, or that would be torn apart.
b0:
    s_mov_b32 s0, 0
b1:
    s_mov_b32 s1, 0
b2:
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc0 b5
b3:
    s_add_u32 s1, s1, s2
    s_cbranch_scc0 b2
b4:
    s_add_i32 s0, s0, 1
    s_branch b1
b5:
    s_endpgm
