; run: cure-hazards
; target: gfx900
; A scalar store stands apart from other scalar accesses.
b0:
    s_load_dword s4, s[0:1], 0x4
    s_load_dword s5, s[0:1], 0x8
+   s_nop 0
    s_store_dword s6, s[0:1], 0x4
+   s_nop 0
    s_load_dword s7, s[0:1], 0xc
    s_endpgm
