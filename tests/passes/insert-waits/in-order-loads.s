; run: insert-waits
; target: gfx1100, gfx1150
; Reading the older of two vector loads leaves the newer one in flight.
b0:
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v2, v0, s[2:3]
    v_mov_b32 v4, v0
+   s_waitcnt vmcnt(1)
    v_mul_f32 v3, v1, v1
    s_nop 0
+   s_waitcnt vmcnt(0)
    v_sub_f32 v3, v3, v2
    s_endpgm
