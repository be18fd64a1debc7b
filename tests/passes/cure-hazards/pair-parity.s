; run: cure-hazards
; target: gfx1100
; A pair must not fetch a fresh VGPR and another of the same parity through one port.
b0:
    v_mov_b32 v0, 0
    v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v1
+   s_waitcnt_depctr depctr_va_vdst(0)
    v_dual_mov_b32 v6, v0 :: v_dual_mov_b32 v7, v2
    s_endpgm
