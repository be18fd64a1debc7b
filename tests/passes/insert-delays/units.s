; run: insert-delays
; target: gfx1150
; Transcendentals and scalar floats are named by conditions of their own.
b0:
    v_rcp_f32 v0, v1
    v_mul_f32 v2, v1, v1
+   s_delay_alu instid0(TRANS32_DEP_1) | instid1(VALU_DEP_1)
    v_add_f32 v3, v0, v2
    s_add_f32 s0, s1, s1
+   s_delay_alu instid0(SALU_CYCLE_3)
    s_mul_f32 s2, s0, s0
    s_endpgm
