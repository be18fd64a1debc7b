; run: insert-waits
; target: gfx1100
; The release frees scratch too, so it is not made while a scratch store is in flight.
b0:
    global_store_b32 v0, v200, s[0:1]
    scratch_store_b32 off, v1, off
    s_endpgm
