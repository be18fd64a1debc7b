; run: interleave
; target: gfx1030
; wave: 64
; No vector instruction passes a write of either half of exec, though it could fill a stall there.
b0:
    v_readfirstlane_b32 s0, v0
    s_mov_b32 exec_hi, s0
    v_mov_b32 v1, 0
    v_rcp_f32 v2, v1
    v_mul_f32 v3, v2, v2
    s_mov_b32 exec_hi, -1
    s_endpgm
