; run: cure-hazards
; target: gfx1010
; A long NSA instruction must not directly precede a buffer access with offset bit 1 or 2.
b0:
    image_sample_d v1, [v0, v2, v4, v6, v8, v10], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    buffer_load_dword v3, off, s[0:3], 0 offset:8
    image_sample_d v5, [v0, v2, v4, v6, v8, v10], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
+   s_nop 0
    buffer_load_dword v7, off, s[0:3], 0 offset:4
    s_endpgm
