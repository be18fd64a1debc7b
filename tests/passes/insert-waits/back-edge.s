; run: insert-waits
; target: gfx1100
; A load at the end of a loop is waited for at its top.
b0:
    v_mov_b32 v1, 0
b1:
+   s_waitcnt vmcnt(1)
    v_add_f32 v3, v3, v1
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v2, v0, s[0:1] offset:4
    s_cbranch_scc0 b1
b2:
    s_endpgm
