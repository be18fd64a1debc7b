; run: cure-hazards
; target: gfx900
; A hazard is followed along the shorter path, and around a back edge.
b0:
    v_readfirstlane_b32 s4, v0
    s_cbranch_scc0 b2
b1:
    s_nop 7
b2:
+   s_nop 3
    buffer_load_dword v2, off, s[0:3], s4
    s_nop 7
b3:
+   s_nop 3
    buffer_load_dword v3, off, s[0:3], s5
    v_readfirstlane_b32 s5, v0
    s_cbranch_scc0 b3
b4:
    s_endpgm
