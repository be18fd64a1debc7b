; run: cure-hazards
; target: gfx1100
; wave: 64
; A VALU must not read two fresh VGPRs written on either side of a change of EXEC; one is safe.
b0:
    v_mov_b32 v0, 0
    s_mov_b64 exec, s[0:1]
    v_mov_b32 v1, 0
    v_add_f32 v2, v1, v3
+   s_waitcnt_depctr depctr_va_vdst(0)
    v_add_f32 v2, v0, v1
    s_mov_b64 exec, s[2:3]
    v_mov_b32 v2, 0
    v_add_f32 v4, v2, v2
    s_endpgm
