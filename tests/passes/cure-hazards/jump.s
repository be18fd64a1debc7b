; run: cure-hazards
; target: gfx900
; Every open hazard is settled before a call.
b0:
    v_readfirstlane_b32 s6, v0
+   s_nop 4
    s_swappc_b64 s[30:31], s[4:5]
    s_endpgm
