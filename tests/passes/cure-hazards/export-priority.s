; run: cure-hazards
; target: gfx1150
; A shader that exports runs at priority 2, and drops to 0 after each run of exports.
b0:
+   s_setprio 2
    exp pos0 v0, v1, v2, v3
    exp pos1 v0, v1, v2, v3 done
+   s_setprio 0
+   s_waitcnt_expcnt null, 0x0
+   s_nop 0
+   s_nop 0
+   s_setprio 2
    v_mov_b32 v4, 0
    exp mrt0 v0, v1, v2, v3 done
+   s_setprio 0
+   s_nop 0
+   s_nop 0
    s_endpgm
