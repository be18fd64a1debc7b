; run: interleave
; target: gfx1030
; Unread writes of SCC pass each other, but stay out of the way of one that is read.
b0:
    v_readfirstlane_b32 s0, v0
-   s_add_i32 s1, s0, 1
    s_add_i32 s2, s3, 1
+   s_add_i32 s1, s0, 1
    s_cmp_eq_u32 s1, 0
    s_cselect_b32 s4, 1, 2
    s_add_i32 s5, s3, 2
    s_endpgm
