; run: insert-waits
; target: gfx900
; Before GFX10 nothing may be in flight at a barrier.
b0:
    global_load_dword v3, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    s_barrier
    s_barrier
    s_endpgm
