; run: insert-waits
; target: gfx704
; From GFX7 on a store's data may be overwritten without a wait.
b0:
    buffer_store_dword v1, off, s[0:3], 0
    v_mov_b32 v1, 0
    s_endpgm
