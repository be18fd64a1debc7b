; run: insert-waits
; target: gfx1201
; On GFX12 even two loads may write their registers out of order.
b0:
    global_load_b32 v1, v0, s[0:1]
+   s_wait_loadcnt 0x0
    global_load_b32 v1, v0, s[2:3]
    s_endpgm
