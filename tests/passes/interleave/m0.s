; run: interleave
; target: gfx1100
; wave: 64
; M0 is set first, as the load of a parameter has to wait for it.
b0:
-   s_wqm_b64 exec, exec
    s_mov_b32 m0, s0
+   s_wqm_b64 exec, exec
    lds_param_load v2, attr0.x wait_vdst:15
    s_endpgm
