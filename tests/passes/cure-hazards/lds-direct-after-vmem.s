; run: cure-hazards
; target: gfx1100
; A parameter load must not overwrite what memory has yet to read.
b0:
    global_store_b32 v0, v1, s[0:1]
    lds_param_load v2, attr0.x wait_vdst:15
+   s_waitcnt_depctr depctr_vm_vsrc(0)
    lds_param_load v1, attr0.y wait_vdst:15
    s_endpgm
