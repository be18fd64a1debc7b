; run: cure-hazards
; target: gfx1201
; The instruction that rewrites an SGPR may also be the first to read it.
b0:
    v_add_co_u32 v2, s2, s4, v0
    v_add_co_ci_u32_e64 v3, null, 0, v1, s2
    v_add_co_u32 v2, s0, s0, v0
+   s_wait_alu depctr_va_sdst(0)
    v_add_co_ci_u32_e64 v3, null, 0, v1, s0
    s_endpgm
