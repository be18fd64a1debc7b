; run: cure-hazards
; target: gfx942
; A lane access needs four states after a VALU writes EXEC, and none after a SALU does.
b0:
    s_mov_b64 exec, -1
    v_readfirstlane_b32 s0, v2
    v_cmpx_eq_u32 vcc, v1, v2
+   s_nop 3
    v_readfirstlane_b32 s1, v2
    s_endpgm
