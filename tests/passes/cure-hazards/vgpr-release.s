; run: cure-hazards
; target: gfx1100, gfx1201
; The release of the VGPRs needs an s_nop just before it.
b0:
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
+   s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
