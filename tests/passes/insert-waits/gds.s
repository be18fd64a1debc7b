; run: insert-waits
; target: gfx900
; GDS reads its sources late, and an ordered access runs alone.
b0:
    ds_add_u32 v0, v1 gds
    ds_add_u32 v0, v2 gds
+   s_waitcnt expcnt(1)
    v_mov_b32 v1, 0
    s_nop 0
+   s_waitcnt lgkmcnt(0)
    ds_ordered_count v3, v4 gds
+   s_waitcnt lgkmcnt(0)
+   s_nop 0
    s_endpgm
