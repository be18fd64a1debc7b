; run: cure-hazards
; target: gfx803
; A message needs a state after M0 is written; an LDS access does not.
b0:
    s_mov_b32 m0, -1
    ds_read_b32 v1, v0
    s_mov_b32 m0, s0
+   s_nop 0
    s_sendmsg sendmsg(MSG_INTERRUPT)
    s_endpgm
