; run: insert-waits
; target: gfx1100
; A wait that is already there is strengthened rather than doubled, and never weakened.
b0:
    global_load_b32 v1, v0, s[0:1]
-   s_waitcnt lgkmcnt(0)
+   s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v2, v1
    s_endpgm
