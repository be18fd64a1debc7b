; run: cure-hazards
; target: gfx942
; A lane may be read one state after its VGPR was written.
b0:
    v_mov_b32 v1, 0
    v_readfirstlane_b32 s0, v2
    v_mov_b32 v2, 0
+   s_nop 0
    v_readfirstlane_b32 s1, v2
    s_endpgm
