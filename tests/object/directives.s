// Expressions, data and control directives, all in .text.
# A comment of each kind.
.set base, 4 /* one that
  spans lines */
count = base * 2 + 1 ; and this
start:  s_mov_b32 s[base], count
    s_mov_b64 [s2, s3], -1
    s_add_u32 s[base + 1], s0, end - start
    v_add_f32 v0, -|v1|, abs(v2) clamp div:2
    v_mul_f32 v0, 1.5e-3, v1
    v_mov_b32 v0, (1 << 4 | 3) * 0x10 - 0b11 % 010
    v_mov_b32 v0, (3 > 2) + (1 == 1 && !0) + ~7 / 2 + max(1, 9, 3)
    v_fma_f64 v[0:1], 0.5, v[2:3], -4.0
    v_cmp_lt_f32 v0, v1
    s_waitcnt vmcnt(0) & lgkmcnt_sat(99)
    s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
    ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
    tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_NUM_FORMAT_FLOAT, BUF_DATA_FORMAT_32]
.set index, 0
.rept 3
  .if index == 1
    s_nop index
  .elseif index
    s_sleep index
  .else
    .ifndef missing
    s_cbranch_scc0 end
    .endif
  .endif
  .set index, index + 1
.endr
    s_branch start
    s_branch -2
    s_branch .
.pushsection .debug_notes
    .long start
.popsection
    .byte 1, -1, 0x80
    .asciz "a;b//\"\n\101\x42"
    .p2align 2, 0
    .short 7, later
    .quad -2
    .float 0.1
    .double -2.5
    .zero 4
    .fill 2, 2, 0xbeef
    .p2align 5
end: s_endpgm
.set later, even_later + 1
.set even_later, 40
