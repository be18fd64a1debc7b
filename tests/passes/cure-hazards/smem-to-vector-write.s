; run: cure-hazards
; target: gfx1010
; A VALU must not rewrite an SGPR that a scalar load has yet to read; a SALU between ends that.
b0:
    s_load_dword s6, s[0:1], s4
    s_mov_b32 s8, 0
    v_readfirstlane_b32 s4, v0
    s_load_dword s7, s[0:1], s4
+   s_mov_b32 null, 0
    v_readfirstlane_b32 s4, v0
    s_endpgm
