; run: insert-waits
; target: gfx803
; A relative move may reach any register, so it waits for every load, though not for a store.
b0:
    buffer_load_dword v5, off, s[0:3], 0
    buffer_store_dword v9, off, s[0:3], 0
+   s_waitcnt vmcnt(1)
    v_movrels_b32 v8, v0
    v_movrels_b32 v8, v0
    s_endpgm
