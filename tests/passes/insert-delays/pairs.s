; run: insert-delays
; target: gfx1100, gfx1201
; Two stalls within reach of each other share one instruction.
b0:
    v_mul_f32 v0, v1, v1
    v_mul_f32 v2, v1, v1
+   s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)
    v_add_f32 v3, v0, v0
    v_add_f32 v4, v3, v3
+   s_delay_alu instid0(VALU_DEP_1)
    v_add_f32 v5, v4, v4
    s_endpgm
