; run: insert-waits
; target: gfx1100
; A call finishes every pending register first, and none is pending after it.
b0:
    global_load_b32 v1, v0, s[0:1]
    s_load_b64 s[4:5], s[0:1], 0x8
+   s_waitcnt vmcnt(0) lgkmcnt(0)
    s_swappc_b64 s[30:31], s[4:5]
    v_mov_b32 v2, v1
    s_swappc_b64 s[30:31], s[4:5]
    s_endpgm
