; run: cure-hazards
; target: gfx900
; A fresh SGPR may be the value that goes into a lane, but not the lane's index.
b0:
    v_readfirstlane_b32 s4, v0
    v_writelane_b32 v1, s4, 0
+   s_nop 2
    v_readlane_b32 s5, v2, s4
    s_endpgm
