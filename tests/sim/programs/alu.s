;; The scalar unit's carries, overflows and bit fields set SCC.
; targets: gfx601 gfx1100
    s_cmp_eq_u32 0, 1
    s_add_u32 s10, -1, 2 ; => s10=0x1 scc=0x1
    s_subb_u32 s10, 5, 4 ; => s10=0x0 scc=0x0
    s_add_i32 s10, 0x7fffffff, 1 ; => s10=0x80000000 scc=0x1
    s_bfe_u32 s11, s10, 0x40004 ; => s11=0x0 scc=0x0
    s_bfe_i32 s11, s10, 0x8001c ; => s11=0xfffffff8 scc=0x1
    s_absdiff_i32 s12, s10, 1 ; => s12=0x7fffffff
    s_wqm_b32 s12, 0x1020 ; => s12=0xf0f0
    s_quadmask_b32 s12, s12 ; => s12=0xa

;; What the upper half holds after a 16-bit result: GFX8 and GFX9 zero it.
; targets: gfx803 gfx900
    v_mov_b32 v1, -1
    v_add_u16 v1, 1, v0 ; => v1[0]=0x1

;; GFX10 keeps it.
; targets: gfx1030
    v_mov_b32 v1, -1
    v_add_nc_u16 v1, 1, v0 ; => v1[0]=0xffff0001

;; So do the opcodes of GFX9 that take opsel.
; targets: gfx900
    v_mov_b32 v1, 0x70003
    v_mad_u16 v1, v1, 2, 0 op_sel:[1,0,0,0] ; => v1[0]=0x7000e
    v_mad_u16 v1, v1, 2, 0 op_sel:[0,0,0,1] ; => v1[0]=0x1c000e

;; True16 operands name halves.
; targets: gfx1100 gfx1201
    v_mov_b32 v1, 0x40003c00
    v_mov_b32 v2, 0x12345678
    v_add_f16 v2.h, v1.l, v1.h ; => v2[0]=0x42005678
    v_fmac_f16 v2.h, v1.h, v1.h ; => v2[0]=0x47005678
    v_swap_b16 v2.l, v1.h ; => v2[0]=0x47004000 v1[0]=0x56783c00

;; SDWA selects, extends and merges.
; targets: gfx803 gfx900 gfx1030
    v_mov_b32 v1, 0x1280f034
    v_mov_b32 v2, 0x11223344
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 ; => v2[0]=0x11221244
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 ; => v2[0]=0xffff8000
    v_mov_b32_sdwa v2, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 ; => v2[0]=0xfffff034

;; Packed math takes either half of each source, and negates each apart.
; targets: gfx900 gfx1100
    v_mov_b32 v1, 0x40003c00
    v_pk_add_f16 v2, v1, v1 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1] ; => v2[0]=0xbc004200
    v_pk_sub_u16 v2, v1, v1 op_sel:[0,1] op_sel_hi:[1,0] clamp ; => v2[0]=0x4000000
    v_pk_add_i16 v2, v1, v1 clamp ; => v2[0]=0x7fff7800

;; Both halves of a pair read before either writes.
; targets: gfx1100 gfx1201
    v_dual_mov_b32 v1, 1 :: v_dual_mov_b32 v2, 2
    v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1 ; => v1[0]=0x2 v2[0]=0x1

;; The mode says which way to round.
; targets: gfx1030
    v_mov_b32 v1, 0x30000000
    s_round_mode 1
    v_add_f32 v2, 1.0, v1 ; => v2[0]=0x3f800001
    v_rndne_f32 v2, 2.5 ; => v2[0]=0x40000000
    s_round_mode 0xf
    v_sub_f32 v2, 1.0, v1 ; => v2[0]=0x3f7fffff
    v_cvt_f32_u32 v2, -1 ; => v2[0]=0x4f7fffff
    v_cvt_f16_f32_sdwa v3, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD ; => v3[0]=0x7bff

;; Denormal sources and results are flushed apart.
; targets: gfx1030
    v_mov_b32 v1, 0x400000
    v_add_f32 v2, v1, v1 ; => v2[0]=0x800000
    s_denorm_mode 2
    v_add_f32 v3, v1, v1 ; => v3[0]=0x0
    v_mul_f32 v3, -0.5, v2 ; => v3[0]=0x80400000
    s_denorm_mode 1
    v_mul_f32 v3, -0.5, v2 ; => v3[0]=0x80000000

;; Some opcodes flush whatever the mode.
; targets: gfx900
    v_mov_b32 v1, 0x400000
    v_mad_f32 v2, v1, 4.0, 0 ; => v2[0]=0x0
    v_rcp_f32 v2, v1 ; => v2[0]=0x7f800000

;; omod works only where denormals are flushed, and clamp turns a NaN into 0.
; targets: gfx1030
    v_add_f32 v1, 1.0, 1.0 mul:4 ; => v1[0]=0x40000000
    s_denorm_mode 0
    v_add_f32 v1, 1.0, 1.0 mul:4 ; => v1[0]=0x41000000
    v_add_f32 v1, 0x7fc00000, 1.0 clamp ; => v1[0]=0x0

;; A minimum puts -0 first, and passes over a NaN.
; targets: gfx900 gfx1100
    v_mov_b32 v1, 0x7f800001
    v_min_f32 v2, 0x80000000, v0 ; => v2[0]=0x80000000
    v_min_f32 v2, 2.0, v1 ; => v2[0]=0x40000000
    v_med3_f32 v2, v1, 4.0, 1.0 ; => v2[0]=0x3f800000
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1
    v_min_f32 v2, 2.0, v1 ; => v2[0]=0x7fc00001

;; The estimates for doubles have no more bits than the hardware's.
; targets: gfx900
    v_rcp_f64 v[2:3], 0x40080000 ; => v2[0]=0x40000000 v3[0]=0x3fd55555
    v_trig_preop_f64 v[2:3], 1.0, 0 ; => v2[0]=0x6dc9c882 v3[0]=0x3fe45f30

;; Angles are in turns.
; targets: gfx900
    v_sin_f32 v1, 0x44800800 ; => v1[0]=0x3f800000
    v_cos_f32 v1, 0.5 ; => v1[0]=0xbf800000

;; Before GFX9 there may be only 256 of them.
; targets: gfx803
    v_sin_f32 v1, 0x44800800 ; => v1[0]=0x0

;; Conversions saturate.
; targets: gfx1030
    v_cvt_i32_f32 v1, 0x7f800000 ; => v1[0]=0x7fffffff
    v_cvt_u32_f32 v1, -1.0 ; => v1[0]=0x0
    v_cvt_pknorm_i16_f32 v1, -4.0, 0.5 ; => v1[0]=0x40008001
    v_cvt_pkrtz_f16_f32 v1, 0x7f000000, v0 ; => v1[0]=0x7bff
    v_cvt_pk_u8_f32 v1, 0x43960000, 2, v1 ; => v1[0]=0xff7bff
    v_fract_f32 v1, 0xb0000000 ; => v1[0]=0x3f7fffff

;; Bytes are permuted, compared and multiplied.
; targets: gfx1100
    v_mov_b32 v1, 0x80ff0102
    v_perm_b32 v2, v1, 0, 0x0b0c0504 ; => v2[0]=0xff000102
    v_sad_u8 v2, v1, 4, 1 ; => v2[0]=0x183
    v_msad_u8 v2, v1, 4, 1 ; => v2[0]=0x3
    v_dot4_i32_iu8 v2, v1, v1, 0 neg_lo:[1,0,0] ; => v2[0]=0xffffbf06
    v_dot4_u32_u8 v2, v1, v1, -1 clamp ; => v2[0]=0xffffffff
    v_alignbyte_b32 v2, 0, v1, 5 ; => v2[0]=0x80ff01

;; A lane whose DPP source is missing keeps its value, or with bound_ctrl reads 0.
; targets: gfx900 gfx1030 gfx1100
; lanes: 3
    v_or_b32 v1, 8, v0
    v_mov_b32 v2, 7
    s_nop 1
    v_mov_b32 v2, v1 row_shl:1 row_mask:0xf bank_mask:0xf ; => v2[0]=0x9,[1]=0xa
    v_mov_b32 v3, v1 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1 ; => v3[0-1]=0x0,[2]=0x8

;; Rows are broadcast to the next ones, under a mask.
; targets: gfx803 gfx900
; lanes: 64
    v_mov_b32 v1, v0 row_bcast:15 row_mask:0xa bank_mask:0xf ; => v1[16-31]=0xf,[48-63]=0x2f
    v_mov_b32 v2, v0 row_bcast:31 row_mask:0xc bank_mask:0x1 ; => v2[32-35]=0x1f,[48-51]=0x1f

;; In wave64, ds_bpermute_b32 stays within its half from GFX10 to GFX11.
; targets: gfx1030/64 gfx1100/64
; lanes: 64
    v_mov_b32 v1, 4
    ds_bpermute_b32 v2, v1, v0 ; => v2[0-31]=0x1,[32-63]=0x21

;; An index picks the register.
; targets: gfx803 gfx1100
    v_mov_b32 v5, 9
    s_mov_b32 m0, 3
    v_movrels_b32 v1, v2 ; => v1[0]=0x9
    s_movrels_b32 s10, s2 ; => s10=0x2

;; It may not pick one beyond the allocation.
; targets: gfx1100
; fault: v32 is beyond
    s_mov_b32 m0, 30
    v_movreld_b32 v2, v0

;; A truth table is indexed by the three sources' bits.
; targets: gfx950
    v_mov_b32 v1, 0xf0
    v_mov_b32 v2, 0xcc
    v_mov_b32 v3, 0xaa
    v_bitop3_b32 v4, v1, v2, v3 bitop3:0x9a ; => v4[0]=0x9a

;; 8-bit floats have the OCP forms.
; targets: gfx1201
    v_mov_b32 v1, 0x7e3c38c0
    v_cvt_f32_fp8 v2, v1 ; => v2[0]=0xc0000000
    v_cvt_f32_fp8 v3, v1 byte_sel:3 ; => v3[0]=0x43e00000
    v_cvt_f32_bf8 v4, v1 byte_sel:2 ; => v4[0]=0x3f800000
    v_cvt_pk_fp8_f32 v1.h, v2, 0x3b000000 ; => v1[0]=0x1c038c0
    v_cvt_pk_bf8_f32 v1.l, v3, 0x7f000000 ; => v1[0]=0x1c07c5f

;; On gfx942 their bias is one greater.
; targets: gfx942
    v_cvt_f32_fp8 v2, 0x7f ; => v2[0]=0x43700000
    v_cvt_f32_bf8 v2, 0x80 ; => v2[0]=0x7fc00000
