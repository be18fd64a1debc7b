; run: insert-waits
; target: gfx1100
; A wave whose VGPRs limit occupancy gives them up while its stores are in flight.
b0:
    global_store_b32 v0, v200, s[0:1]
+   s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
