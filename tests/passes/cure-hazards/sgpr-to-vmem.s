; run: cure-hazards
; target: gfx900, gfx601
; Memory may read an SGPR five states after a VALU wrote it, and at once after a SALU did.
b0:
    v_readfirstlane_b32 s4, v0
    s_mov_b32 s5, 0
    buffer_load_dword v1, off, s[0:3], s5
+   s_nop 2
    buffer_load_dword v2, off, s[0:3], s4
    s_endpgm
