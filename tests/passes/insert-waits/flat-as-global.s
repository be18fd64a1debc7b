; run: insert-waits
; target: gfx803
; Without global instructions, flat ones are counted like any other load.
b0:
    flat_load_dword v2, v[0:1]
    flat_load_dword v3, v[0:1]
+   s_waitcnt vmcnt(1)
    v_mov_b32 v4, v2
    s_endpgm
