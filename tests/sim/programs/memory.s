;; What lies past the end of a buffer reads as 0 and is not written, dword by dword.
; targets: gfx601 gfx803 gfx900 gfx1030 gfx1100
    s_mov_b32 s2, 8
    buffer_load_dwordx2 v[1:2], off, s[0:3], 0 offset:4 ; => v1[0]=0x7060504 v2[0]=0x0
    s_waitcnt vmcnt(0)
    buffer_store_dwordx2 v[1:2], off, s[0:3], 0 offset:4
    s_waitcnt vmcnt(0)
    s_buffer_load_dwordx4 s[12:15], s[0:3], 0 ; => s13=0x7060504 s14=0x0 s15=0x0
    s_mov_b32 s2, 12
    buffer_load_dword v3, off, s[0:3], 0 offset:8 ; => v3[0]=0xb0a0908

;; GFX10 tests a dword's first byte.
; targets: gfx1030
    s_mov_b32 s2, 6
    buffer_load_dword v1, off, s[0:3], 0 offset:4 ; => v1[0]=0x7060504

;; GFX11 tests its last.
; targets: gfx1100
    s_mov_b32 s2, 6
    buffer_load_b32 v1, off, s[0:3], 0 offset:4 ; => v1[0]=0x0

;; The sum of the two offsets wraps.
; targets: gfx704 gfx900 gfx1100
    v_mov_b32 v1, -8
    buffer_load_dword v2, v1, s[0:3], 0 offen offset:12 ; => v2[0]=0x7060504

;; The scalar offset escapes the check on GFX7.
; targets: gfx704
; fault: reads unmapped address 0x200000100
    s_movk_i32 s10, 0x100
    buffer_load_dword v1, off, s[0:3], s10

;; With a stride, the index is what is checked.
; targets: gfx704 gfx900
; lanes: 3
    s_or_b32 s1, s1, 0x100000
    s_mov_b32 s2, 2
    buffer_load_ubyte v1, v0, s[0:3], 0 idxen offset:1 ; => v1[0]=0x1,[1]=0x11,[2]=0x0

;; addr64 has no check.
; targets: gfx601 gfx704
    s_mov_b32 s2, 0
    v_mov_b32 v1, 0
    buffer_load_sbyte v2, v[0:1], s[0:3], 0 addr64 offset:128 ; => v2[0]=0xffffff80

;; A load to one half keeps the other.
; targets: gfx900 gfx1030
    v_mov_b32 v1, -1
    global_load_short_d16_hi v1, v0, s[4:5] offset:2 ; => v1[0]=0x302ffff
    global_load_ubyte_d16 v1, v0, s[4:5] offset:9 ; => v1[0]=0x3020009

;; With SRAM ECC it does not.
; targets: gfx906 gfx90a
    v_mov_b32 v1, -1
    global_load_short_d16_hi v1, v0, s[4:5] offset:2 ; => v1[0]=0x3020000

;; A global access is checked to the byte.
; targets: gfx900 gfx1201
; fault: past the end of the 256 mapped
    global_load_dwordx2 v[1:2], v0, s[4:5] offset:252

;; A scalar load may overhang, and ignores the low bits of its address.
; targets: gfx900 gfx1100
    s_load_dwordx4 s[12:15], s[4:5], 0xfe ; => s12=0xfffefdfc

;; Code is read-only.
; targets: gfx1100
; fault: writes read-only address
    s_getpc_b64 s[10:11]
    global_store_b32 v0, v0, s[10:11]

;; Atomics return the old value.
; targets: gfx1100
; lanes: 3
    v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 1
    buffer_atomic_inc_u32 v2, off, s[0:3], 0 glc ; => v2[0]=0x3020100,[1]=0x0
    v_mov_b32 v3, 5
    global_atomic_dec_u32 v4, v1, v3, s[4:5] glc ; => v4[0]=0x0,[1]=0x5,[2]=0x4
    v_mov_b32 v3, 2
    global_atomic_csub_u32 v5, v1, v3, s[4:5] glc ; => v5[0]=0x3,[1]=0x1,[2]=0x0

;; The operands of an LDS compare-and-swap changed places in GFX11.
; targets: gfx1100
    v_dual_mov_b32 v1, 1 :: v_dual_mov_b32 v2, 2
    ds_store_b32 v0, v2
    ds_cmpstore_b32 v0, v1, v2
    ds_load_b32 v3, v0 ; => v3[0]=0x1

;; Before, the expected value came first.
; targets: gfx900
    v_mov_b32 v1, 1
    v_mov_b32 v2, 2
    ds_write_b32 v0, v2
    ds_cmpst_b32 v0, v2, v1
    ds_read_b32 v3, v0 ; => v3[0]=0x1

;; ds_append counts the active lanes.
; targets: gfx1100
; lanes: 3
    s_mov_b32 m0, 0
    v_mov_b32 v1, 0
    ds_store_b32 v1, v1
    ds_append v2 ; => v2[0-2]=0x0
    ds_consume v3 ; => v3[0-2]=0x3

;; Scalar stores and atomics reach memory.
; targets: gfx900
    s_mov_b32 s10, 7
    s_store_dword s10, s[4:5], 0
    s_atomic_add s10, s[4:5], 0
    s_waitcnt lgkmcnt(0)
    s_load_dword s11, s[4:5], 0 ; => s11=0xe

;; LDS ends at its allocation.
; targets: gfx900 gfx1100
; fault: LDS address 0x400 is beyond the 1024 bytes
    ds_read_b32 v1, v0 offset:1024

;; Before GFX9 it also ends at M0.
; targets: gfx601 gfx803
; fault: beyond the limit of 0x4 in M0
    s_mov_b32 m0, 4
+   s_mov_b32 m0, -1
    ds_read_b32 v1, v0 offset:4

;; LDS accesses are naturally aligned.
; targets: gfx900
; fault: address 0x4 is not a multiple of 8
    ds_read_b64 v[1:2], v0 offset:4

;; Scratch needs its base, with the wave's offset.
; targets: gfx900
; fault: FLAT_SCRATCH has not been set up
    s_add_u32 flat_scratch_lo, s6, s9
+   s_addc_u32 flat_scratch_hi, s7, 0
    scratch_store_dword v0, v0, off offset:60
    scratch_load_dword v1, v0, off offset:60 ; => v1[0]=0x0

;; Without that offset it lands in another wave's.
; targets: gfx900
; fault: outside the wave's 4096 bytes of scratch
    s_mov_b64 flat_scratch, s[6:7]
    scratch_store_dword v0, v0, off

;; Scratch ends at the lane's share.
; targets: gfx942 gfx1100
; fault: beyond the lane's 64 bytes
    scratch_store_dword v0, v0, off offset:64

;; A scratch base may not be negative before GFX12.
; targets: gfx1100
; fault: a scratch base is negative
    v_mov_b32 v1, -4
    scratch_store_b32 v1, v0, off offset:8
