; run: insert-waits
; target: gfx1100
; Both halves of a VOPD pair are waited for before the pair.
b0:
    global_load_b32 v1, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1
    s_endpgm
