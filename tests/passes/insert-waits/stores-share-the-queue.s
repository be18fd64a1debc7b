; run: insert-waits
; target: gfx900
; Before GFX10 a store counts among the loads.
b0:
    global_load_dword v1, v0, s[0:1]
    global_store_dword v0, v0, s[2:3]
+   s_waitcnt vmcnt(1)
    v_mul_f32 v3, v1, v1
    s_endpgm
