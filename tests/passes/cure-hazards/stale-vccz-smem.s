; run: cure-hazards
; target: gfx704
; On GFX7 it is also stale once a scalar load has returned.
b0:
    s_load_dword s4, s[0:1], 0x1
    v_cmp_eq_u32 vcc, v1, v2
    s_waitcnt lgkmcnt(0)
+   s_mov_b64 vcc, vcc
    s_cbranch_vccz b1
b1:
    s_endpgm
