; run: insert-waits
; target: gfx1100
; A barrier finishes LDS accesses, and an invalidate finishes loads; neither needs more.
b0:
    ds_store_b32 v0, v1
    global_load_b32 v3, v0, s[0:1]
+   s_waitcnt lgkmcnt(0)
    s_barrier
    s_barrier
    global_store_b32 v0, v1, s[0:1]
+   s_waitcnt vmcnt(0)
    buffer_gl0_inv
    buffer_gl1_inv
    s_endpgm
