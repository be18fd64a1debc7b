; run: insert-waits
; target: gfx1201
; GFX12 has a counter for each kind, and one instruction for loads or stores together with LDS.
b0:
    s_load_b32 s4, s[0:1], 0x4
    global_load_b32 v1, v0, s[0:1]
    ds_load_b32 v2, v0
    ds_load_b32 v3, v0 offset:4
+   s_wait_loadcnt_dscnt 0x1
+   s_wait_kmcnt 0x0
    v_fma_f32 v4, v1, v2, s4
    image_sample v5, v0, s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_1D
    global_store_b32 v0, v4, s[0:1]
-   p_drain 6
+   s_wait_storecnt_dscnt 0x0
    v_mov_b32 v6, v3
    s_nop 0
+   s_wait_samplecnt 0x0
    v_mov_b32 v6, v5
    s_endpgm
