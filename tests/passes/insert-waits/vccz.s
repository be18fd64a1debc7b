; run: insert-waits
; target: gfx704
; A returning scalar load corrupts VCCZ on GFX6 and GFX7, but not SCC.
b0:
    s_load_dword s4, s[0:1], 0x1
    s_cbranch_scc0 b2
b1:
+   s_waitcnt lgkmcnt(0)
    s_cbranch_vccz b2
b2:
    s_endpgm
