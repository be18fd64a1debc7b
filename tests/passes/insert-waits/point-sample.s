; run: insert-waits
; target: gfx1150
; A plain sample on GFX11.5 may be served as a load, so it is in order with neither type.
b0:
    image_sample_b v1, v[2:3], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_1D
    image_sample_b v1, v[2:3], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_1D
    v_nop
+   s_waitcnt vmcnt(0)
    image_sample v1, v0, s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_1D
    s_endpgm
