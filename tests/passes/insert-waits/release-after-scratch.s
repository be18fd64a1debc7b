; run: insert-waits
; target: gfx1100
; A release that is already there waits for scratch stores, and for no others.
b0:
    scratch_store_b32 off, v1, off
    global_store_b32 v0, v1, s[0:1]
+   s_waitcnt_vscnt null, 0x1
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
