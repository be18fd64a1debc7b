; run: insert-waits
; target: gfx1100
; An interpolation waits for its parameter with a field of its own.
b0:
    lds_param_load v2, attr0.x wait_vdst:15
    lds_param_load v3, attr0.y wait_vdst:15
-   v_interp_p10_f32 v4, v2, v0, v2 wait_exp:7
+   v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1
+   s_waitcnt expcnt(0)
    v_mov_b32 v5, v3
    s_endpgm
