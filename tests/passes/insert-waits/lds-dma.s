; run: insert-waits
; target: gfx900
; An LDS access waits only for the loads whose destination it can reach.
b0:
    s_mov_b32 m0, 0x400
    buffer_load_dword v0, s[0:3], 0 offen lds
    s_mov_b32 m0, 0
    buffer_load_dword v0, s[0:3], 0 offen lds
    ds_read_b32 v1, v0 offset:2048
+   s_waitcnt vmcnt(1)
    ds_read_b32 v2, v0 offset:1024
+   s_waitcnt vmcnt(0)
    ds_read_b32 v3, v0
    s_endpgm
