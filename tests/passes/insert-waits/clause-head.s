; run: insert-waits
; target: gfx1100
; The head of a clause waits for what all of its members need.
b0:
    ds_load_b32 v1, v0
    ds_load_b32 v2, v0 offset:4
+   s_waitcnt lgkmcnt(0)
    global_load_b32 v3, v1, s[0:1]
    global_load_b32 v4, v2, s[0:1]
    s_endpgm
