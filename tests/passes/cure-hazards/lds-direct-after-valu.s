; run: cure-hazards
; target: gfx1100
; A parameter load lets only the VALUs after the last use of its destination stay unfinished.
b0:
    v_mov_b32 v1, v2
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    lds_param_load v3, attr0.x wait_vdst:15
-   lds_param_load v2, attr0.y wait_vdst:15
+   lds_param_load v2, attr0.y wait_vdst:2
    v_rcp_f32 v4, v5
    v_mov_b32 v6, 0
-   lds_param_load v5, attr0.z wait_vdst:15
+   lds_param_load v5, attr0.z wait_vdst:0
    s_endpgm
