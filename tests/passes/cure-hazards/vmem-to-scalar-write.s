; run: cure-hazards
; target: gfx1010
; A SALU must not rewrite an SGPR that memory has yet to read; any VALU between them ends that.
b0:
    buffer_load_dword v1, off, s[0:3], s4
    v_mov_b32 v2, 0
    s_mov_b32 s4, 0
    buffer_load_dword v3, off, s[0:3], s4
+   s_waitcnt_depctr depctr_vm_vsrc(0)
    s_mov_b32 s4, 1
    s_endpgm
