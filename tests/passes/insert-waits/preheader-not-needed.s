; run: insert-waits
; target: gfx1100
; Where stores count apart, the wait in such a loop is free after the first turn.
b0:
    global_load_b32 v1, v0, s[0:1]
b1:
+   s_waitcnt vmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_cbranch_scc0 b1
b2:
    s_endpgm
