; run: insert-waits
; target: gfx1100
; A store waits for a scalar load through its own pointer, and not for one through another.
b0:
    s_load_b32 s4, s[0:1], 0x4
    global_store_b32 v0, v1, s[2:3]
    v_mov_b32 v2, 0
+   s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
