; run: cure-hazards
; target: gfx1100
; wave: 64
; An SGPR that served as a lane mask must be waited for after its next write; a plain source need
; not.
b0:
    v_add_f32 v0, s2, v1
    s_mov_b32 s2, 0
    v_add_f32 v0, s2, v1
    v_cndmask_b32_e64 v0, v1, v2, s[0:1]
    s_mov_b64 s[0:1], 0
+   s_waitcnt_depctr depctr_sa_sdst(0)
    v_cndmask_b32_e64 v0, v1, v2, s[0:1]
    v_cmp_eq_u32_e64 s[0:1], v1, v2
+   s_waitcnt_depctr depctr_va_sdst(0)
    v_cndmask_b32_e64 v0, v1, v2, s[0:1]
    v_cndmask_b32 v0, v1, v2, vcc
    v_cmp_eq_u32 vcc, v1, v2
+   s_waitcnt_depctr depctr_va_vcc(0)
    v_cndmask_b32 v0, v1, v2, vcc
    s_endpgm
