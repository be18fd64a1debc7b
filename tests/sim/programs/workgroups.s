;; One wave reads what another wrote: that takes a wait and a barrier.
; targets: gfx900 gfx1030/64 gfx1100/64
; lanes: 128
; fault: race on LDS byte
    v_lshlrev_b32 v1, 2, v0
    ds_write_b32 v1, v0
+   s_waitcnt lgkmcnt(0)
+   s_barrier
    v_xor_b32 v1, 0x100, v1
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    v_xor_b32 v3, v2, v0 ; => v3[0-63]=0x40

;; One wave overwrites what another read.
; targets: gfx1100
; lanes: 64
; fault: which wave 0 read
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 0x80, v1
    v_cmpx_gt_u32 32, v0
    ds_load_b32 v3, v2
    s_waitcnt lgkmcnt(0)
+   s_barrier
    s_not_b32 exec_lo, exec_lo
    ds_store_b32 v1, v0

;; Waves may share a dword byte by byte, store the same value, and use atomics together.
; targets: gfx1100
; lanes: 128
    v_lshrrev_b32 v1, 5, v0
    ds_store_b8 v1, v1
    v_mov_b32 v2, 8
    ds_store_b32 v2, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_add_u32 v2, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    v_mov_b32 v2, 0
    ds_load_2addr_b32 v[3:4], v2 offset1:2 ; => v3[0-31]=0x3020100 v4[0-31]=0x408

;; An atomic races with a plain read.
; targets: gfx1100
; lanes: 64
; fault: race on LDS byte 0x0
    v_mov_b32 v1, 0
    ds_add_u32 v1, v0
    s_waitcnt lgkmcnt(0)
+   s_barrier
    ds_load_b32 v2, v1

;; A wave that has ended holds up no barrier.
; targets: gfx900 gfx1100/64
; lanes: 128
    v_readfirstlane_b32 s10, v0
    s_cmp_eq_u32 s10, 64
    s_cbranch_scc1 end
    s_barrier
    s_mov_b32 s11, 5 ; => s11=0x5
end:

;; A barrier that nobody signals never completes.
; targets: gfx1201
; lanes: 64
; fault: every wave waits at a barrier
+   s_barrier_signal -1
    s_barrier_wait -1

;; A wave that polls lets the others run.
; targets: gfx1100
; lanes: 64
    v_readfirstlane_b32 s10, v0
    s_cmp_eq_u32 s10, 0
    s_cbranch_scc1 poll
    v_mov_b32 v1, 0
    buffer_store_b32 v1, off, s[0:3], 0
poll:
    buffer_load_b32 v1, off, s[0:3], 0 glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc_lo, 0, v1
    s_cbranch_vccnz poll
    s_mov_b32 s11, 5 ; => s11=0x5

;; An endless loop meets the budget.
; targets: gfx1100
; fault: budget of 100000 instructions
again:
    s_branch again

;; A VGPR beyond the allocation is a fault.
; targets: gfx900 gfx1100
; fault: v32 is beyond the 32 registers allocated
    v_mov_b32 v31, 0
    v_lshlrev_b64 v[31:32], 0, 0

;; VCC comes out of the SGPRs' allocation.
; targets: gfx803 gfx900
; fault: 47 SGPRs and 2 special ones
    s_mov_b32 s46, 0
    s_mov_b64 vcc, 0

;; AGPRs take what VGPRs leave of the file.
; targets: gfx90a
; fault: a8 is beyond the 8 registers
    v_accvgpr_write_b32 a7, 5
    v_accvgpr_read_b32 v23, a7
    v_accvgpr_write_b32 a8, 5

;; A jump to nowhere is a fault.
; targets: gfx1100
; fault: no code is mapped here
    s_setpc_b64 s[6:7]

;; So is a jump into data.
; targets: gfx1100
; fault: 0xfffefdfc is no instruction of gfx1100
    s_add_u32 s4, s4, 252
    s_setpc_b64 s[4:5]

;; A trap stops the run.
; targets: gfx900
; fault: the wave trapped
    s_trap 2

;; A compare-and-swap loop may start with a plain read.
; targets: gfx1100
; lanes: 64
    v_mov_b32 v1, 0
    ds_load_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    ds_cmpstore_b32 v1, v0, v2
    s_mov_b32 s10, 5 ; => s10=0x5
