; run: insert-waits
; target: gfx803
; A count that would reach the counter's maximum, which means no wait, stays one below it.
b0:
    buffer_load_dword v1, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
+   s_waitcnt vmcnt(14)
    v_mov_b32 v2, v1
    s_endpgm
