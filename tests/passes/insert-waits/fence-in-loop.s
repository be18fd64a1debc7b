; run: insert-waits
; target: gfx1100
; In a loop of fence, read and write, the fence finishes the write of the turn before.
b0:
    v_mov_b32 v1, 0
b1:
-   p_drain 3
+   s_waitcnt_vscnt null, 0x0
    buffer_gl0_inv
    global_load_b32 v1, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_cbranch_scc0 b1
b2:
    s_endpgm
