; run: interleave
; target: gfx1030
; A long chain starts first although it comes last, and the other work fills its stalls.
b0:
+   v_rcp_f32 v1, v0
    v_add_f32 v10, v0, v0
    v_add_f32 v11, v0, v0
    v_add_f32 v12, v0, v0
    v_add_f32 v13, v0, v0
    v_add_f32 v14, v0, v0
    v_add_f32 v15, v0, v0
    v_add_f32 v16, v0, v0
    v_add_f32 v17, v0, v0
    v_add_f32 v18, v0, v0
+   v_sqrt_f32 v1, v1
    v_add_f32 v19, v0, v0
    v_add_f32 v20, v0, v0
    v_add_f32 v21, v0, v0
    v_add_f32 v22, v0, v0
    v_add_f32 v23, v0, v0
    v_add_f32 v24, v0, v0
    v_add_f32 v25, v0, v0
    v_add_f32 v26, v0, v0
    v_add_f32 v27, v0, v0
+   v_mul_f32 v1, v1, v1
    v_add_f32 v28, v0, v0
    v_add_f32 v29, v0, v0
    v_add_f32 v30, v0, v0
    v_add_f32 v31, v0, v0
+   v_rcp_f32 v1, v1
    v_add_f32 v32, v0, v0
    v_add_f32 v33, v0, v0
    v_add_f32 v34, v0, v0
    v_add_f32 v35, v0, v0
    v_add_f32 v36, v0, v0
    v_add_f32 v37, v0, v0
    v_add_f32 v38, v0, v0
    v_add_f32 v39, v0, v0
-   v_rcp_f32 v1, v0
-   v_sqrt_f32 v1, v1
-   v_mul_f32 v1, v1, v1
-   v_rcp_f32 v1, v1
    s_endpgm
