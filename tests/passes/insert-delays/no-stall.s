; run: insert-delays
; target: gfx1100
; A result that is ready, a mask that is forwarded, and a stall of one cycle need no instruction.
b0:
    v_mul_f32 v0, v1, v1
    v_mul_f32 v2, v1, v1
    v_mul_f32 v3, v1, v1
    v_cmp_eq_u32 vcc_lo, v1, v6
    v_cndmask_b32 v4, v0, v1, vcc_lo
    s_mov_b32 s0, 0
    s_add_u32 s1, s0, s0
    s_endpgm
