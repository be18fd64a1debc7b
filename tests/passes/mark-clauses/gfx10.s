; run: mark-clauses
; target: gfx1010
; GFX10 has no clauses of stores, and GFX10.1 none with NSA.
b0:
    buffer_store_dword v0, off, s[4:7], 0
    buffer_store_dword v0, off, s[4:7], 0 offset:4
    image_sample v5, [v0, v2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    image_sample v6, [v0, v2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D
    s_endpgm
