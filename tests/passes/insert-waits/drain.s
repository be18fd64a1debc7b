; run: insert-waits
; target: gfx1100
; A drain finishes just the kinds that it names, and vanishes if none is pending.
b0:
-   p_drain 15
    ds_store_b32 v0, v1
    ds_swizzle_b32 v2, v1 offset:swizzle(SWAP,1)
    global_load_b32 v3, v0, s[0:1]
-   p_drain 4
+   s_waitcnt lgkmcnt(1)
    s_barrier
    s_endpgm
