;; With A16 both coordinates share a register. The image is 4 by 4, of 32-bit integers.
; targets: gfx1100
    s_mov_b64 s[16:17], 0
    s_mov_b64 s[18:19], 0
    s_mov_b32 s12, 0x2000000
    s_mov_b32 s13, 0xc1400000
    s_mov_b32 s14, 0xc000
    s_mov_b32 s15, 0x90000fac
    v_mov_b32 v1, 0x20001
    image_load v2, v1, s[12:19] dmask:0x1 dim:SQ_RSRC_IMG_2D a16 ; => v2[0]=0x27262524

;; A resident texel leaves the status of TFE as it was.
; targets: gfx1100
    s_mov_b64 s[16:17], 0
    s_mov_b64 s[18:19], 0
    s_mov_b32 s12, 0x2000000
    s_mov_b32 s13, 0xc1400000
    s_mov_b32 s14, 0xc000
    s_mov_b32 s15, 0x90000fac
    v_mov_b32 v1, 1
    v_mov_b32 v3, 7
    image_load v[2:3], v[0:1], s[12:19] dmask:0x1 dim:SQ_RSRC_IMG_2D tfe ; => v2[0]=0x13121110
    s_waitcnt vmcnt(0)
    v_mov_b32 v4, v3 ; => v4[0]=0x7

;; image_msaa_load gives one channel of four samples.
; targets: gfx1100
    s_mov_b64 s[16:17], 0
    s_mov_b64 s[18:19], 0
    s_mov_b32 s12, 0x2000000
    s_mov_b32 s13, 0xc1400000
    s_mov_b32 s14, 0xc000
    s_mov_b32 s15, 0xe0020fac
    v_mov_b32 v1, 1
    v_mov_b32 v2, 0
    image_msaa_load v[4:7], v[0:2], s[12:19] dmask:0x1 dim:SQ_RSRC_IMG_2D_MSAA ; => v6[0]=0x4b4a4948
