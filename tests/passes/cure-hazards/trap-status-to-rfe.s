; run: cure-hazards
; target: gfx900
; A return from a trap needs a state after TRAPSTS is set, and none after another register is.
b0:
    s_setreg_b32 hwreg(HW_REG_TRAPSTS, 0, 4), s0
+   s_nop 0
    s_rfe_b64 s[2:3]
b1:
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
    s_rfe_b64 s[2:3]
