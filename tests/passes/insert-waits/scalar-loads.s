; run: insert-waits
; target: gfx1100
; Scalar loads finish in any order, and so spoil the count of LDS loads beside them.
b0:
    s_load_b32 s4, s[0:1], 0x4
    s_load_b32 s5, s[0:1], 0x8
+   s_waitcnt lgkmcnt(0)
    s_add_u32 s6, s4, s5
    ds_load_b32 v1, v0
    ds_load_b32 v2, v0 offset:4
    ds_load_b32 v3, v0 offset:8
+   s_waitcnt lgkmcnt(2)
    v_mov_b32 v4, v1
    s_load_b32 s4, s[0:1], 0x4
+   s_waitcnt lgkmcnt(0)
    v_mov_b32 v4, v2
    s_endpgm
