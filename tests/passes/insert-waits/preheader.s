; run: insert-waits
; target: gfx900
; A load that a storing loop reads is finished before the loop, so that no turn waits for a store.
b0:
    global_load_dword v1, v0, s[0:1]
+   s_waitcnt vmcnt(0)
b1:
    global_store_dword v0, v1, s[2:3]
    s_cbranch_scc0 b1
b2:
    s_endpgm
