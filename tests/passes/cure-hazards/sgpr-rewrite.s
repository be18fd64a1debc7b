; run: cure-hazards
; target: gfx1201
; Once a VALU has read one of a pair of SGPRs, each write to the pair must be waited for.
b0:
    v_mov_b32 v0, s0
    s_mov_b32 s2, 0
    s_mov_b32 s3, s2
    s_mov_b32 s1, 0
+   s_wait_alu depctr_sa_sdst(0)
    s_mov_b32 s3, s1
    v_readfirstlane_b32 s0, v1
    s_mov_b32 s1, 1
+   s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)
    v_fma_f32 v0, s0, s1, v0
    s_endpgm
