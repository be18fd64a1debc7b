; run: insert-waits
; target: gfx900
; While a flat access may be on its way to the LDS, only zero proves anything.
b0:
    flat_load_dword v2, v[0:1]
    global_load_dword v3, v0, s[0:1]
+   s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v4, v2
    s_endpgm
