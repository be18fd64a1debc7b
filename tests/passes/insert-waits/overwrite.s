; run: insert-waits
; target: gfx1100
; A load may overwrite a pending load of its own type; a sample or an ALU instruction may not.
b0:
    global_load_b32 v1, v0, s[0:1]
    v_nop
    global_load_b32 v1, v0, s[2:3]
+   s_waitcnt vmcnt(0)
    image_sample v1, v0, s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_1D
+   s_waitcnt vmcnt(0)
    v_mov_b32 v1, 0
    s_endpgm
