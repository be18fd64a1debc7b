; run: tidy-branches
; target: gfx1100
; An outer loop keeps its exit, though an inner loop soon tests exec too.
b0:
    s_mov_b32 s0, exec_lo
b1:
    v_cmpx_lt_u32 3, v0
    s_cbranch_execz b6
b2:
    s_mov_b32 s1, exec_lo
b3:
    v_cmpx_lt_u32 v1, v0
    s_cbranch_execz b5
b4:
    v_add_nc_u32 v1, 1, v1
    s_branch b3
b5:
    s_mov_b32 exec_lo, s1
    v_add_nc_u32 v0, -1, v0
    s_branch b1
b6:
    s_mov_b32 exec_lo, s0
    ds_store_b32 v0, v1
    s_endpgm
