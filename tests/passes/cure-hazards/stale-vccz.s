; run: cure-hazards
; target: gfx900
; VCCZ is stale after a write to half of VCC, until the whole is written.
b0:
    s_mov_b32 vcc_lo, s0
+   s_mov_b64 vcc, vcc
    s_cbranch_vccz b1
b1:
    s_mov_b32 vcc_hi, s0
    s_and_b64 vcc, exec, vcc
    s_cbranch_vccz b2
b2:
    s_endpgm
