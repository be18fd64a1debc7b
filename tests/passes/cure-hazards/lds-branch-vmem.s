; run: cure-hazards
; target: gfx1010
; LDS and memory accesses may follow each other, but not across a branch.
b0:
    buffer_load_dword v1, off, s[0:3], 0
    ds_read_b32 v2, v0
    s_cbranch_scc0 b1
b1:
+   s_waitcnt_vscnt null, 0x0
    buffer_load_dword v3, off, s[0:3], 0
    s_cbranch_scc0 b2
b2:
+   s_waitcnt_vscnt null, 0x0
    ds_read_b32 v4, v0
    s_endpgm
