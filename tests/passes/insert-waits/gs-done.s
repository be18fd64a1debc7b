; run: insert-waits
; target: gfx900
; The stores of a geometry shader finish before it says that it is done, but not before an emit.
b0:
    buffer_store_dword v1, off, s[0:3], 0
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
+   s_waitcnt vmcnt(0)
    s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
    s_endpgm
