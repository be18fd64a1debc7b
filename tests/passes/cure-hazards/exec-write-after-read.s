; run: cure-hazards
; target: gfx1010
; A VALU must not write EXEC while a SALU may still read it, unless it has written an SGPR since.
b0:
    s_mov_b32 s0, exec_lo
    v_cmp_eq_u32 vcc_lo, v1, v2
    v_cmpx_eq_u32 v1, v2
    s_mov_b32 s1, exec_lo
+   s_waitcnt_depctr depctr_sa_sdst(0)
    v_cmpx_eq_u32 v1, v3
    s_endpgm
