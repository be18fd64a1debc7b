/* How many instructions a second the simulator runs on one core, with every check on. */
#include "isa/code.h"
#include "timing.h"
#include "wavec_sim.h"

#include <stdio.h>

enum { CODE = 0x10000, MEMORY = 0x100000, GROUPS = 40, LDS_BYTES = 4096 };

/* Each is the body of a loop, with the lane's byte offset in v1 and a buffer's address in s[0:1].
 */
static const struct {
    const char *name, *body;
} workloads[] = {
    {"integer",
     "v_add_nc_u32 v2, v2, v0\n v_xor_b32 v3, v3, v2\n v_lshl_add_u32 v4, v3, 3, v2\n"
     "v_mul_lo_u32 v5, v4, v3\n v_cmp_lt_u32 vcc_lo, v5, v2\n"
     "v_cndmask_b32 v2, v4, v5, vcc_lo\n v_bfe_u32 v6, v2, 4, 8\n s_and_b32 s4, s3, 7\n"},
    {"float", "v_cvt_f32_u32 v2, v0\n v_fma_f32 v3, v2, 0.5, -v2\n v_mul_f32 v4, v3, v2\n"
              "v_add_f32 v5, v4, v3\n v_max_f32 v6, v5, v2\n v_fmac_f32 v6, v2, v3\n"
              "v_rcp_f32 v7, v6\n v_sub_f32 v3, v2, v4\n"},
    {"packed half",
     "v_cvt_f16_u16 v2.l, v0.l\n v_pack_b32_f16 v2, v2.l, v2.l\n"
     "v_pk_fma_f16 v3, v2, v2, v2\n v_pk_mul_f16 v4, v3, v2\n v_pk_add_f16 v5, v4, v3\n"
     "v_fma_mix_f32 v6, v5, v2, 1.0 op_sel_hi:[1,1,0]\n"},
    {"memory",
     "global_load_b32 v2, v1, s[0:1]\n ds_load_b32 v3, v1\n s_waitcnt vmcnt(0) lgkmcnt(0)\n"
     "v_add_nc_u32 v2, v2, v3\n ds_store_b32 v1, v2\n global_store_b32 v1, v2, s[0:1]\n"},
    {"tiled product",
     "global_load_b32 v2, v1, s[0:1]\n v_and_b32 v3, 0x70, v1\n s_waitcnt vmcnt(0)\n"
     "v_cvt_f32_ubyte0 v2, v2\n ds_store_b32 v1, v2\n s_waitcnt lgkmcnt(0)\n s_barrier\n"
     "ds_load_b128 v[4:7], v3\n ds_load_b64 v[8:9], v3 offset:256\n s_waitcnt lgkmcnt(0)\n"
     "v_fmac_f32 v10, v4, v8\n v_fmac_f32 v11, v5, v8\n v_fmac_f32 v12, v6, v8\n"
     "v_fmac_f32 v13, v7, v8\n v_fmac_f32 v14, v4, v9\n v_fmac_f32 v15, v5, v9\n"
     "v_fmac_f32 v16, v6, v9\n v_fmac_f32 v17, v7, v9\n s_barrier\n"},
    {"WMMA", "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[24:31], v[8:15]\n"},
};

static byte_array assemble(const char *body, arena *a, arena *scratch)
{
    text source = {.arena = a};
    text_printf(&source,
                "v_lshlrev_b32 v1, 2, v0\n s_movk_i32 s3, 2000\n loop:\n %s"
                "s_sub_u32 s3, s3, 1\n s_cbranch_scc0 loop\n s_endpgm\n",
                body);
    code_program code = {
        .arena = a, .scratch = scratch, .launch = {isa_find_chip("gfx1100"), .wave_size = 32}};
    code_parse(&code, (span){source.chars.items, source.chars.count});
    return code_encode(&code).bytes;
}

static void measure(const char *name, byte_array code, failure *on_failure)
{
    static uint64_t memory[64];
    const wavec_sim_dispatch dispatch = {.size = sizeof dispatch,
                                         .code_address = CODE,
                                         .rsrc1 = 3 | 0xc0 << 12,
                                         .rsrc2 = 16 << 1 | LDS_BYTES / 512 << 15,
                                         .user_sgprs = {MEMORY},
                                         .wave_size = 32,
                                         .workgroup_size = {128, 1, 1},
                                         .group_count = {GROUPS, 1, 1},
                                         .thread_count = 1};
    wavec_sim_report report = {.size = sizeof report};
    wavec_sim *device;
    double start = cli_microseconds();
    if (wavec_sim_create("gfx1100", &device) ||
        wavec_sim_map(device, CODE, code.items, code.count, 0) ||
        wavec_sim_map(device, MEMORY, memory, sizeof memory, 0) ||
        wavec_sim_run(device, &dispatch, &report))
        fail_with(on_failure, WAVEC_INTERNAL_ERROR, "%s: %s", name, report.message);
    printf("%-14s %6.1f million wave32 instructions a second\n", name,
           (double)report.instructions / (cli_microseconds() - start));
    wavec_sim_destroy(device);
}

int main(void)
{
    static failure on_failure;
    static arena a, scratch;
    arena_init(&a, NULL, &on_failure);
    arena_init(&scratch, NULL, &on_failure);
    if (setjmp(on_failure.unwind)) {
        fprintf(stderr, "%s\n", on_failure.message);
        return 1;
    }
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        measure(workloads[i].name, assemble(workloads[i].body, &a, &scratch), &on_failure);
    arena_destroy(&scratch);
    arena_destroy(&a);
    return 0;
}
