; run: cure-hazards
; target: gfx942
; A write to part of a VGPR is not forwarded.
b0:
    v_mov_b32_sdwa v1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1
    v_add_f32 v3, v1, v1
    v_mov_b32_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
+   s_nop 0
    v_add_f32 v3, v1, v1
    s_endpgm
