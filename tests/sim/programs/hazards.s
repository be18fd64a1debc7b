;; A VALU writes an SGPR that a vector memory access reads.
; targets: gfx803 gfx900
; fault: it needs s_nop 0
    v_readfirstlane_b32 s10, v0
    s_nop 3
+   s_nop 0
    buffer_load_dword v1, off, s[0:3], s10

;; On GFX6 a scalar load must wait for a VALU too, and for its descriptor.
; targets: gfx601
; fault: hazard after
    v_readfirstlane_b32 s10, v0
+   s_nop 3
    s_load_dword s11, s[4:5], s10
    s_mov_b32 s2, 16
+   s_nop 3
    s_buffer_load_dword s12, s[0:3], 0

;; A VALU writes a lane index.
; targets: gfx601 gfx900
; fault: the lane index
    v_readfirstlane_b32 s10, v0
    s_nop 2
+   v_nop
    v_readlane_b32 s11, v0, s10

;; A VALU writes VCC before v_div_fmas.
; targets: gfx704 gfx900
; fault: before v_div_fmas
    v_cmp_eq_u32 vcc, 0, v0
+   s_nop 3
    v_div_fmas_f32 v1, v0, v0, v0

;; DPP reads EXEC and its source early.
; targets: gfx803 gfx900
; fault: DPP
    v_cmpx_eq_u32 vcc, 0, v0
    s_nop 0
+   s_nop 0
    v_mov_b32 v1, 1
+   s_nop 1
    v_mov_b32 v2, v1 quad_perm:[0,0,0,0] row_mask:0xf bank_mask:0xf

;; A wide store reads its data late.
; targets: gfx704 gfx900
; fault: the data of a wide store
    buffer_store_dwordx3 v[1:3], off, s[0:3], 0
+   s_nop 0
    v_mov_b32 v3, 0

;; M0 takes a moment to settle.
; targets: gfx900
; fault: written M0
    s_mov_b32 m0, 1
+   s_nop 0
    s_movrels_b32 s10, s0
    s_mov_b32 m0, 0
+   s_nop 0
    ds_read_addtid_b32 v1

;; So does a hardware register.
; targets: gfx601 gfx900
; fault: still being set
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3
    s_nop 0
+   s_nop 0
    s_getreg_b32 s10, hwreg(HW_REG_MODE, 0, 8) ; => s10=0xf3

;; Writing half of VCC leaves VCCZ stale.
; targets: gfx900
; fault: VCCZ stale
    s_mov_b32 vcc_lo, 0
+   s_mov_b64 vcc, vcc
    s_cbranch_vccz end
end:

;; The result of a dot product goes at once only to the same opcode's accumulator.
; targets: gfx90a gfx942
; fault: dot product
    v_dot4_u32_u8 v1, v0, v0, v0
    v_dot4_u32_u8 v1, v0, v0, v1
+   s_nop 2
    v_mov_b32 v2, v1

;; gfx942 forwards few results.
; targets: gfx942
; fault: hazard after
    v_rcp_f32 v1, v0
+   s_nop 0
    v_cmp_eq_u32 vcc, v1, v1
+   s_nop 1
    v_cndmask_b32 v2, v0, v0, vcc
+   s_nop 0
    v_readfirstlane_b32 s10, v2
    v_mov_b32_sdwa v3, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
+   s_nop 0
    v_mov_b32 v4, v3

;; A SALU overwrites what a memory access has yet to read.
; targets: gfx1010
; fault: yet to read the overwritten SGPR
    buffer_load_dword v1, off, s[0:3], 0
+   s_waitcnt_depctr 0xffe3
    s_mov_b32 s2, 0
    ds_read_b32 v2, v0
+   v_nop
    s_mov_b32 exec_lo, 0

;; A VALU overwrites what a scalar load has yet to read.
; targets: gfx1010
; fault: s_mov_b32 null, 0
    s_load_dword s10, s[4:5], 0
+   s_mov_b32 null, 0
    v_readfirstlane_b32 s4, v0

;; A VALU writes EXEC after a SALU read it.
; targets: gfx1010
; fault: sa_sdst(0)
    s_mov_b32 s10, exec_lo
+   s_waitcnt_depctr 0xfffe
    v_cmpx_eq_u32 0, v0

;; A branch lies between LDS and vector memory.
; targets: gfx1010
; fault: a branch lies between
    ds_read_b32 v1, v0
    s_branch next
next:
+   s_waitcnt_vscnt null, 0
    buffer_load_dword v2, off, s[0:3], 0

;; GFX10.3 has none of those four.
; targets: gfx1030
    ds_read_b32 v1, v0
    s_branch next
next:
    buffer_load_dword v2, off, s[0:3], 0
    s_mov_b32 s10, exec_lo
    s_mov_b32 s2, 0
    s_load_dword s11, s[4:5], 0
    v_cmpx_eq_u32 0, v0
    v_readfirstlane_b32 s5, v0 ; => s5=0x0

;; The denormal mode changes under a float atomic.
; targets: gfx1010 gfx1030
; fault: follows a float atomic
    buffer_atomic_fmin v0, off, s[0:3], 0
    s_nop 1
+   s_nop 0
    s_denorm_mode 0

;; v_permlane follows a compare that wrote EXEC.
; targets: gfx1010 gfx1100 gfx1201
; fault: v_permlane follows
    v_cmpx_eq_u32 0, v0
+   v_mov_b32 v1, v1
    v_permlane16_b32 v1, v0, 0, 0

;; The result of a transcendental needs a wait, or two more of them.
; targets: gfx1100
; fault: result of a transcendental
    v_rcp_f32 v1, v0
+   s_waitcnt_depctr 0x0fff
    v_mov_b32 v2, v1
    v_rcp_f32 v1, v0
    v_rcp_f32 v3, v0
+   v_rcp_f32 v4, v0
    v_mov_b32 v2, v1

;; Or six other VALU instructions.
; targets: gfx1100
; fault: result of a transcendental
    v_rcp_f32 v1, v0
    v_mov_b32 v2, 0
    v_mov_b32 v2, 0
    v_mov_b32 v2, 0
    v_mov_b32 v2, 0
    v_mov_b32 v2, 0
+   v_mov_b32 v2, 0
    v_mov_b32 v2, v1

;; Two results from either side of a change of EXEC are read together.
; targets: gfx1100/64 gfx1150/64
; fault: just after EXEC changed
    v_mov_b32 v1, 0
    s_mov_b64 exec, 1
    v_mov_b32 v2, 0
+   s_waitcnt_depctr 0x0fff
    v_or_b32 v3, v1, v2

;; A lane mask is rewritten and read again.
; targets: gfx1100/64
; fault: has been rewritten
    v_cndmask_b32 v1, 0, v0, s[10:11]
    s_mov_b64 s[10:11], 0
+   s_waitcnt_depctr 0xfffe
    s_mov_b32 s12, s10
    v_cndmask_b32 v1, 0, v0, vcc
    v_cmp_eq_u32 vcc, 0, v0
+   s_waitcnt_depctr 0xfffd
    v_cndmask_b32 v1, 0, v0, vcc

;; On GFX12 that goes for any SGPR of a pair that a VALU has read.
; targets: gfx1201 gfx1201/64
; fault: has been rewritten
    v_mov_b32 v1, s10
    s_mov_b32 s11, 0
+   s_wait_alu 0xfffe
    v_mov_b32 v1, s11
    v_readfirstlane_b32 s10, v0
+   s_wait_alu 0xf1ff
    v_mov_b32 v1, s10

;; The VGPRs are released.
; targets: gfx1100
; fault: s_nop 0 just before
    v_mov_b32 v1, 0
+   s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)

;; A WMMA takes the last one's result for a factor.
; targets: gfx1100
; lanes: 32
; fault: for a factor
    v_wmma_f32_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15]
    v_wmma_f32_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15]
+   v_nop
    v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[0:7], v[16:23]

;; An MFMA's result goes at once only to the next one's accumulator.
; targets: gfx90a
; lanes: 64
; fault: matrix product
    v_mov_b32 v1, 0
+   s_nop 1
    v_mfma_f32_16x16x4f32 v[4:7], v1, v1, v[4:7]
    v_mfma_f32_16x16x4f32 v[4:7], v1, v1, v[4:7]
    s_nop 9
+   s_nop 0
    v_mov_b32 v2, v5
