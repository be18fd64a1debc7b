; run: cure-hazards
; target: gfx900
; A hardware register may be read two states after it is set.
b0:
    s_getreg_b32 s1, hwreg(HW_REG_MODE, 0, 4)
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
+   s_nop 1
    s_getreg_b32 s1, hwreg(HW_REG_MODE, 0, 4)
    s_endpgm
