; run: insert-waits
; target: gfx601
; A store reads its data late on GFX6, whether or not the block that overwrites it is skipped.
b0:
    buffer_store_dword v1, off, s[0:3], 0
    s_cbranch_execz b2
b1:
    v_mov_b32 v2, v1
+   s_waitcnt expcnt(0)
    v_mov_b32 v1, 0
b2:
+   s_waitcnt expcnt(0)
    v_mov_b32 v1, 1
    s_endpgm
