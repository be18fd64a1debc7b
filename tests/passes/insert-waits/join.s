; run: insert-waits
; target: gfx1100
; A join keeps the smaller count.
b0:
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v2, v0, s[0:1] offset:4
    s_cbranch_scc0 b2
b1:
    global_load_b32 v3, v0, s[0:1] offset:8
b2:
+   s_waitcnt vmcnt(1)
    v_mov_b32 v4, v1
    s_endpgm
