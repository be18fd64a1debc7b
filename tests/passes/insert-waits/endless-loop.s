; run: insert-waits
; target: gfx1100
; A fence and a call before a loop that never ends, whose counts would grow without bound.
b0:
    global_store_b32 v0, v1, s[2:3]
-   p_drain 3
+   s_waitcnt_vscnt null, 0x0
    s_swappc_b64 s[30:31], s[4:5]
    global_load_b32 v2, v0, s[0:1]
b1:
    global_load_b32 v1, v0, s[0:1]
    global_store_b32 v0, v0, s[2:3]
    s_branch b1
