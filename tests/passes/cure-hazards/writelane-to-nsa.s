; run: cure-hazards
; target: gfx1010
; v_writelane may directly precede an image instruction only without NSA.
b0:
    v_writelane_b32 v9, s0, 0
    image_sample v1, v[2:3], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    v_writelane_b32 v9, s0, 1
+   s_nop 0
    image_sample v5, [v0, v2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    s_endpgm
