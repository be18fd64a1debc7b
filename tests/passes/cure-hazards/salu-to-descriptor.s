; run: cure-hazards
; target: gfx601
; On GFX6 a fresh descriptor needs four states, and a fresh pointer none.
b0:
    s_mov_b32 s0, 0
    s_load_dword s6, s[0:1], 0x1
+   s_nop 2
    s_buffer_load_dword s7, s[0:3], 0x1
    s_endpgm
