; run: cure-hazards
; target: gfx908
; Memory reads a VGPR too soon if a move from an AGPR wrote it, or followed its write. A dot product
; needs nothing yet on this chip.
b0:
    v_accvgpr_read_b32 v1, a0
+   s_nop 1
    ds_write_b32 v0, v1
    v_mov_b32 v2, 0
    v_accvgpr_read_b32 v3, a1
+   s_nop 0
    ds_write_b32 v0, v2
    v_dot4_u32_u8 v4, v0, v0, v0
    ds_write_b32 v0, v4
    s_endpgm
