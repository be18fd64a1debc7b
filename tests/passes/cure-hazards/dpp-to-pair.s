; run: cure-hazards
; target: gfx1150
; On GFX11.5 a pair must not read a fresh DPP result, though a single instruction may.
b0:
    v_mov_b32_dpp v0, v8 row_shr:1 row_mask:0xf bank_mask:0xf
    v_mov_b32 v9, v0
+   s_waitcnt_depctr depctr_va_vdst(0)
    v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v1
    s_endpgm
