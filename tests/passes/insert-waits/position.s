; run: insert-waits
; target: gfx1100
; On GFX11 the attribute stores finish before the last position export, and not before the others.
b0:
    buffer_store_b128 v[0:3], v4, s[0:3], 0 idxen glc
    exp pos0 v0, v1, v2, v3
+   s_waitcnt_vscnt null, 0x0
    exp pos1 v0, v1, v2, v3 done
    s_endpgm
