;; A load's result may be read only after the wait.
; targets: gfx601 gfx803 gfx900 gfx1030 gfx1100
; fault: v1 is still in use by
    buffer_load_dword v1, off, s[0:3], 0
+   s_waitcnt vmcnt(0)
    v_mov_b32 v2, v1 ; => v2[0]=0x3020100

;; It may not be overwritten either.
; targets: gfx900 gfx1100
; fault: wait for vmcnt(1)
    buffer_load_dword v1, off, s[0:3], 0
    buffer_load_dword v2, off, s[0:3], 0
+   s_waitcnt vmcnt(1)
    v_mov_b32 v1, 0

;; A wait that lets two loads stay proves nothing of the older.
; targets: gfx900 gfx1100
; fault: wait for vmcnt(1)
    buffer_load_dword v1, off, s[0:3], 0
    buffer_load_dword v2, off, s[0:3], 0
    s_waitcnt vmcnt(2)
    v_mov_b32 v3, v1

;; Before GFX10 a store counts as a younger load.
; targets: gfx900
    buffer_load_dword v1, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    s_waitcnt vmcnt(1)
    v_mov_b32 v3, v1 ; => v3[0]=0x3020100

;; From GFX10 on it does not.
; targets: gfx1030 gfx1100
; fault: wait for vmcnt(0)
    buffer_load_dword v1, off, s[0:3], 0
    buffer_store_dword v0, off, s[0:3], 0
    s_waitcnt vmcnt(1)
    v_mov_b32 v3, v1

;; Scalar loads finish in any order.
; targets: gfx601 gfx900 gfx1100
; fault: wait for lgkmcnt(0)
    s_load_dword s10, s[4:5], 0
    s_load_dword s11, s[4:5], 0
    s_waitcnt lgkmcnt(1)
+   s_waitcnt lgkmcnt(0)
    s_mov_b32 s12, s10

;; A scalar load is no younger LDS access.
; targets: gfx900 gfx1100
; fault: v1 is still in use
    ds_read_b32 v1, v0
    s_load_dword s10, s[4:5], 0
+   ds_read_b32 v2, v0
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, v1

;; GFX12 has a counter for each kind.
; targets: gfx1201
; fault: is still in use by
    s_load_b32 s10, s[4:5], 0
    ds_load_b32 v1, v0
    global_load_b32 v2, v0, s[4:5]
    ds_load_b32 v3, v0
+   s_wait_kmcnt 0
+   s_wait_loadcnt_dscnt 0x1
    v_add3_u32 v4, s10, v1, v2

;; A load may follow a load to the same register.
; targets: gfx900 gfx1100
    global_load_dword v1, v0, s[4:5]
    global_load_dword v1, v0, s[4:5] offset:4 ; => v1[0]=0x7060504

;; On GFX12 it may not.
; targets: gfx1201
; fault: wait for loadcnt(0)
    global_load_b32 v1, v0, s[4:5]
+   s_wait_loadcnt 0
    global_load_b32 v1, v0, s[4:5] offset:4

;; Nor may it follow a load from LDS.
; targets: gfx900
; fault: wait for lgkmcnt(0)
    ds_read_b32 v1, v0
+   s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[4:5]

;; Before GFX11 the ALU may use the lanes that a load leaves alone.
; targets: gfx900 gfx1030/64
; lanes: 2
    s_mov_b64 exec, 1
    global_load_dword v1, v0, s[4:5]
    s_mov_b64 exec, 2
    v_mov_b32 v1, 7 ; => v1[1]=0x7

;; From GFX11 on it may not.
; targets: gfx1100/64
; lanes: 2
; fault: v1 is still in use
    s_mov_b64 exec, 1
    global_load_b32 v1, v0, s[4:5]
    s_mov_b64 exec, 2
    v_mov_b32 v1, 7

;; GFX6 reads a store's data late.
; targets: gfx601
; fault: wait for expcnt(0)
    buffer_store_dword v0, off, s[0:3], 0
    v_mov_b32 v1, v0
+   s_waitcnt expcnt(0)
    v_mov_b32 v0, 1

;; A wait is needed across a back edge.
; targets: gfx900 gfx1100
; fault: v1 is still in use
    s_mov_b32 s10, 2
again:
+   s_waitcnt vmcnt(0)
    v_mov_b32 v2, v1
    global_load_dword v1, v0, s[4:5]
    s_sub_u32 s10, s10, 1
    s_cbranch_scc0 again

;; A full counter stalls until the oldest access has finished.
; targets: gfx803
    s_mov_b32 s10, 14
    buffer_load_dword v1, off, s[0:3], 0
again:
    buffer_load_dword v2, off, s[0:3], 0
    s_sub_u32 s10, s10, 1
    s_cbranch_scc0 again
    v_mov_b32 v3, v1 ; => v3[0]=0x3020100

;; A flat load from LDS is counted there.
; targets: gfx900 gfx1030
; fault: wait for lgkmcnt(0)
    s_mov_b64 s[10:11], src_shared_base
    v_mov_b32 v1, s11
    flat_load_dword v2, v[0:1]
    s_waitcnt vmcnt(0)
+   s_waitcnt lgkmcnt(0)
    v_mov_b32 v3, v2

;; A load into LDS must finish before its bytes are read.
; targets: gfx900 gfx1030
; lanes: 2
; fault: this part of LDS is still in use
    s_mov_b32 m0, 64
    v_lshlrev_b32 v1, 3, v0
    buffer_load_dword v1, s[0:3], 0 offen offset:4 lds
    v_lshlrev_b32 v1, 2, v0
    ds_read_b32 v2, v1
+   s_waitcnt vmcnt(0)
    ds_read_b32 v3, v1 offset:68 ; => v3[0]=0x7060504,[1]=0xf0e0d0c

;; Releasing the VGPRs frees scratch too.
; targets: gfx1100
; fault: the scratch that this frees
    scratch_store_b32 off, v0, off
+   s_waitcnt_vscnt null, 0
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)

;; Before GFX11 the first active lane may be read while a load fills other lanes.
; targets: gfx900
; lanes: 2
    v_mov_b32 v1, 7
    s_mov_b64 exec, 1
    buffer_load_dword v1, off, s[0:3], 0
    s_mov_b64 exec, 2
    v_readfirstlane_b32 s10, v1 ; => s10=0x7

;; With no active lane that is lane 0.
; targets: gfx900
; fault: v1 is still in use by
    s_mov_b64 exec, 1
    buffer_load_dword v1, off, s[0:3], 0
    s_mov_b64 exec, 0
    v_readfirstlane_b32 s10, v1
