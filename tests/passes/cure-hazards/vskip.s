; run: cure-hazards
; target: gfx900
; Vector instructions wait two states for MODE.vskip, and none for the other bits.
b0:
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
    v_mov_b32 v0, 0
    v_mov_b32 v0, 0
    s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0
+   s_nop 1
    v_mov_b32 v0, 0
    s_endpgm
