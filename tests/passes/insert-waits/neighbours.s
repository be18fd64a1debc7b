; run: insert-waits
; target: gfx1100
; One wait serves the next four ALU instructions too, but none further on or beyond an access.
b0:
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v2, v0, s[0:1] offset:4
    global_load_b32 v3, v0, s[0:1] offset:8
    global_load_b32 v4, v0, s[0:1] offset:12
+   s_waitcnt vmcnt(2)
    v_mov_b32 v5, v1
    v_mov_b32 v5, 0
    v_mov_b32 v5, 0
    v_mov_b32 v5, 0
    v_mov_b32 v5, v2
+   s_waitcnt vmcnt(1)
    v_mov_b32 v5, v3
    ds_store_b32 v0, v5
+   s_waitcnt vmcnt(0)
    v_mov_b32 v5, v4
    s_endpgm
