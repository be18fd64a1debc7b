; run: interleave
; target: gfx900
; Other work goes between a load and its use, and accesses keep their order.
b0:
    ds_read_b32 v1, v0
+   v_not_b32 v4, v0
    ds_write_b32 v0, v1 offset:4
    ds_read_b32 v2, v3
-   v_not_b32 v4, v0
    s_endpgm
