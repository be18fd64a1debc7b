; run: insert-waits
; target: gfx1100
; flags: force-waits
; With forced waits, every access finishes before the next instruction.
b0:
    global_store_b32 v0, v1, s[0:1]
+   s_waitcnt_vscnt null, 0x0
    ds_load_b32 v2, v0
+   s_waitcnt lgkmcnt(0)
    v_mov_b32 v3, 0
    s_endpgm
