; run: cure-hazards
; target: gfx1201
; A wait for one rewritten SGPR takes the others along.
b0:
    v_add_co_ci_u32 v0, vcc_lo, s0, v1, vcc_lo
    s_mov_b32 s0, 0
    v_cmp_eq_u32 vcc_lo, v1, v2
+   s_wait_alu depctr_sa_sdst(0) depctr_va_vcc(0)
    s_mov_b32 s3, s0
    v_cndmask_b32 v0, v1, v2, vcc_lo
    s_endpgm
