; run: insert-waits
; target: gfx1030
; An export reads its VGPRs and EXEC late, and exports of one kind finish in order.
b0:
    exp param0 v0, v1, off, off
    exp param1 v2, v3, off, off
    v_mov_b32 v4, v0
+   s_waitcnt expcnt(1)
    v_mov_b32 v0, 0
    s_nop 0
+   s_waitcnt expcnt(0)
    s_mov_b32 exec_lo, s0
    s_endpgm
