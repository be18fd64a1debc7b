; run: cure-hazards
; target: gfx900, gfx803
; DPP may read a VGPR two states after its write.
b0:
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0
    s_mov_b32 s0, 0
    v_mov_b32_dpp v3, v1 row_shr:1 row_mask:0xf bank_mask:0xf
+   s_nop 1
    v_mov_b32_dpp v4, v3 row_shr:1 row_mask:0xf bank_mask:0xf
    s_endpgm
