; run: cure-hazards
; target: gfx601
; On GFX6 a scalar load may read an SGPR four states after a VALU wrote it.
b0:
    v_readfirstlane_b32 s4, v0
    s_load_dword s6, s[0:1], s5
+   s_nop 2
    s_load_dword s7, s[0:1], s4
    s_endpgm
