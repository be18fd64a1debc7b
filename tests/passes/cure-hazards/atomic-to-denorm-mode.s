; run: cure-hazards
; target: gfx1030
; The denormal mode may change three states after a float atomic, and at once after an integer one.
b0:
    global_atomic_add v0, v1, s[0:1]
    s_denorm_mode 0x0
    global_atomic_fmax v0, v1, s[0:1]
+   s_nop 2
    s_denorm_mode 0xf
    s_endpgm
