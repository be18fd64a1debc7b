; run: cure-hazards
; target: gfx1030
; A write to EXEC may directly precede a short NSA instruction, but not a long one.
b0:
    s_mov_b32 exec_lo, s0
    image_sample v1, [v0, v2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    s_mov_b32 exec_lo, s1
+   s_nop 0
    image_sample_d v5, [v0, v2, v4, v6, v8, v10], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    s_endpgm
