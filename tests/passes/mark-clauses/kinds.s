; run: mark-clauses
; target: gfx1100
; A clause holds accesses of one kind through one descriptor.
b0:
+   s_clause 0x1
    s_load_b32 s8, s[0:1], 0x4
    s_load_b32 s9, s[2:3], 0x8
+   s_clause 0x2
    buffer_load_b32 v1, off, s[0:3], 0
    buffer_load_b32 v2, off, s[0:3], 0 offset:4
    buffer_load_b32 v3, off, s[0:3], 0 offset:8
    buffer_load_b32 v4, off, s[4:7], 0
+   s_clause 0x1
    buffer_store_b32 v0, off, s[4:7], 0
    buffer_store_b32 v0, off, s[4:7], 0 offset:4
    s_endpgm
