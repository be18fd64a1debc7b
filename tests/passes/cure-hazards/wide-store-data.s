; run: cure-hazards
; target: gfx900
; A store of over 64 bits reads its data a state late, unless it has an SGPR offset.
b0:
    buffer_store_dwordx4 v[0:3], off, s[0:3], s4
    v_mov_b32 v0, 0
    buffer_store_dwordx2 v[0:1], off, s[0:3], 0
    v_mov_b32 v0, 0
    buffer_store_dwordx4 v[0:3], off, s[0:3], 0
+   s_nop 0
    v_mov_b32 v3, 0
    s_endpgm
