; run: cure-hazards
; target: gfx1100
; A transcendental's result is safe after two more of them, or after six VALUs.
b0:
    v_rcp_f32 v1, v0
    v_rcp_f32 v2, v0
    v_rcp_f32 v3, v0
    v_mov_b32 v4, v1
+   s_waitcnt_depctr depctr_va_vdst(0)
    v_mov_b32 v4, v2
    v_rcp_f32 v1, v0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
+   s_waitcnt_depctr depctr_va_vdst(0)
    v_mov_b32 v4, v1
    v_rcp_f32 v1, v0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, 0
    v_mov_b32 v4, v1
    s_endpgm
