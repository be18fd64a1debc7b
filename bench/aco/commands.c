/* The command processor: registers, dispatches and copies. Packets that only synchronise are passed
 * over. */
#include "gpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DISPATCH_DIRECT = 0x15,
    DISPATCH_INDIRECT = 0x16,
    INDIRECT_BUFFER = 0x3f,
    DMA_DATA = 0x50,
    SET_CONFIG_REG = 0x68,
    SET_CONTEXT_REG = 0x69,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79,
    SET_UCONFIG_REG_INDEX = 0x7a,
    SET_SH_REG_INDEX = 0x9b,
    SET_CONTEXT_REG_PAIRS = 0xb8,
    SET_CONTEXT_REG_PAIRS_PACKED = 0xb9,
    SET_SH_REG_PAIRS = 0xba,
    SET_SH_REG_PAIRS_PACKED = 0xbb,
    SET_SH_REG_PAIRS_PACKED_N = 0xbd,
    SET_UCONFIG_REG_PAIRS = 0xbe
};

/* Where each kind of register starts, in bytes. */
enum { CONFIG = 0x8000, CONTEXT = 0x28000, UCONFIG = 0x30000, REGISTERS_END = 0x40000 };

/* In dwords from the first shader register. */
enum {
    COMPUTE_START = 0x204,
    COMPUTE_NUM_THREAD = 0x207,
    COMPUTE_PGM = 0x20c,
    COMPUTE_PGM_RSRC1 = 0x212,
    COMPUTE_PGM_RSRC2 = 0x213,
    COMPUTE_TMPRING_SIZE = 0x218,
    COMPUTE_PGM_RSRC3 = 0x228,
    COMPUTE_USER_DATA = 0x240
};

enum { PARTIAL_GROUPS = 1 << 1, STARTS_AT_ZERO = 1 << 2, WAVE32 = 1 << 15 };

static uint32_t values[REGISTERS_END / 4];
static bool is_set[REGISTERS_END / 4];
static const uint32_t *const registers = &values[GPU_SHADER_REGISTERS / 4];

void gpu_set_register(uint32_t address, uint32_t value)
{
    if (address >= REGISTERS_END)
        gpu_fail("there is no register 0x%x", address);
    values[address / 4] = value;
    is_set[address / 4] = true;
}

uint32_t gpu_register(uint32_t address)
{
    return values[address / 4];
}

void gpu_list_registers(wavec_sim_draw *draw)
{
    static wavec_sim_register list[REGISTERS_END / 4];
    draw->registers = list;
    for (uint32_t i = 0; i < REGISTERS_END / 4; i++)
        if (is_set[i])
            list[draw->register_count++] = (wavec_sim_register){4 * i, values[i]};
}

static void print_trace(void *user, const char *line)
{
    (void)user;
    puts(line);
}

gpu_settings gpu_read_settings(void)
{
    const char *seed = getenv("WAVEC_SEED");
    return (gpu_settings){.skipped_checks = getenv("WAVEC_ALLOW_RACES") ? WAVEC_SIM_SKIP_RACES : 0,
                          .seed = seed ? strtoull(seed, NULL, 0) : 0,
                          .trace = getenv("WAVEC_TRACE") ? print_trace : NULL};
}

void gpu_check_run(wavec_sim_status status, const wavec_sim_report *report)
{
    if (status)
        gpu_fail("%s", report->message);
    if (getenv("WAVEC_COUNT"))
        printf("%" PRIu64 " instructions executed\n", report->instructions);
}

void gpu_redirect_scratch(uint32_t descriptor[2])
{
    descriptor[0] = (uint32_t)WAVEC_SIM_SCRATCH_ADDRESS;
    descriptor[1] = (descriptor[1] & 0xffff0000) | WAVEC_SIM_SCRATCH_ADDRESS >> 32;
}

/* The driver passes its ring in the first two user SGPRs. */
static void set_up_scratch(wavec_sim_dispatch *dispatch)
{
    const isa_chip *chip = gpu_chip();
    uint32_t units = registers[COMPUTE_TMPRING_SIZE] >> 12;
    dispatch->scratch_bytes_per_wave = units * (chip->generation >= GFX11 ? 256 : 1024);
    if (dispatch->rsrc2 & 1 && !chip->has_architected_scratch)
        gpu_redirect_scratch(dispatch->user_sgprs);
}

/* Along each axis from `axis` on, the last workgroup is partial, and runs apart from the rest. */
static void run_groups(wavec_sim_dispatch dispatch, unsigned axis)
{
    if (axis < 3 && dispatch.group_count[axis]) {
        if (--dispatch.group_count[axis])
            run_groups(dispatch, axis + 1);
        dispatch.first_group[axis] += dispatch.group_count[axis];
        dispatch.group_count[axis] = 1;
        dispatch.workgroup_size[axis] = registers[COMPUTE_NUM_THREAD + axis] >> 16;
        run_groups(dispatch, axis + 1);
        return;
    }
    wavec_sim_report report = {.size = sizeof report};
    gpu_check_run(wavec_sim_run(gpu_device(), &dispatch, &report), &report);
}

static void run_dispatch(const uint32_t *ends, uint32_t initiator)
{
    gpu_settings settings = gpu_read_settings();
    wavec_sim_dispatch dispatch = {
        .size = sizeof dispatch,
        .code_address = (uint64_t)((int64_t)(gpu_join(&registers[COMPUTE_PGM]) << 24) >> 16),
        .rsrc1 = registers[COMPUTE_PGM_RSRC1],
        .rsrc2 = registers[COMPUTE_PGM_RSRC2],
        .rsrc3 = registers[COMPUTE_PGM_RSRC3],
        .wave_size = initiator & WAVE32 ? 32 : 64,
        .skipped_checks = settings.skipped_checks,
        .seed = settings.seed,
        .trace = settings.trace,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        dispatch.workgroup_size[axis] = registers[COMPUTE_NUM_THREAD + axis] & 0x1fff;
        dispatch.first_group[axis] =
            initiator & STARTS_AT_ZERO ? 0 : registers[COMPUTE_START + axis];
        dispatch.group_count[axis] = ends[axis] - dispatch.first_group[axis];
    }
    memcpy(dispatch.user_sgprs, &registers[COMPUTE_USER_DATA], 16 * sizeof *registers);
    set_up_scratch(&dispatch);
    run_groups(dispatch, initiator & PARTIAL_GROUPS ? 0 : 3);
}

/* Drivers fill and copy buffers with it, and prefetch by copying to nowhere or in place. */
static void copy_or_fill(const uint32_t *body)
{
    enum { FROM_DATA = 2, TO_NOWHERE = 2 };
    uint32_t size = body[5] & 0x3ffffff;
    if (!size || (body[0] >> 20 & 3) == TO_NOWHERE || gpu_join(body + 1) == gpu_join(body + 3))
        return;
    char *to = gpu_memory(gpu_join(body + 3), size);
    if ((body[0] >> 29 & 3) != FROM_DATA)
        memmove(to, gpu_memory(gpu_join(body + 1), size), size);
    else
        for (uint32_t i = 0; i + 4 <= size; i += 4)
            memcpy(to + i, &body[1], 4);
}

static void set_register(uint32_t base, uint32_t index, uint32_t value)
{
    gpu_set_register(base + 4 * (index & 0xffff), value);
}

static void set_run(uint32_t base, const uint32_t *body, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        set_register(base, body[0] + i - 1, body[i]);
}

static void set_pairs(uint32_t base, const uint32_t *body, uint32_t count)
{
    for (uint32_t i = 0; i + 1 < count; i += 2)
        set_register(base, body[i], body[i + 1]);
}

static void set_packed_pairs(uint32_t base, const uint32_t *body, uint32_t count)
{
    for (uint32_t i = 1; i + 2 < count; i += 3) {
        set_register(base, body[i], body[i + 1]);
        set_register(base, body[i] >> 16, body[i + 2]);
    }
}

static void run_packet(unsigned opcode, const uint32_t *body, uint32_t count)
{
    switch (opcode) {
    case SET_CONFIG_REG: set_run(CONFIG, body, count); break;
    case SET_CONTEXT_REG: set_run(CONTEXT, body, count); break;
    case SET_CONTEXT_REG_PAIRS: set_pairs(CONTEXT, body, count); break;
    case SET_CONTEXT_REG_PAIRS_PACKED: set_packed_pairs(CONTEXT, body, count); break;
    case SET_UCONFIG_REG:
    case SET_UCONFIG_REG_INDEX: set_run(UCONFIG, body, count); break;
    case SET_UCONFIG_REG_PAIRS: set_pairs(UCONFIG, body, count); break;
    case SET_SH_REG:
    case SET_SH_REG_INDEX: set_run(GPU_SHADER_REGISTERS, body, count); break;
    case SET_SH_REG_PAIRS: set_pairs(GPU_SHADER_REGISTERS, body, count); break;
    case SET_SH_REG_PAIRS_PACKED:
    case SET_SH_REG_PAIRS_PACKED_N: set_packed_pairs(GPU_SHADER_REGISTERS, body, count); break;
    case DISPATCH_DIRECT: run_dispatch(body, body[3]); break;
    case DISPATCH_INDIRECT: gpu_fail("indirect dispatches are not simulated");
    case INDIRECT_BUFFER: gpu_run_commands(gpu_join(body), body[2] & 0xfffff); break;
    case DMA_DATA: copy_or_fill(body); break;
    default: gpu_run_draw_packet(opcode, body);
    }
}

void gpu_run_commands(uint64_t address, uint32_t dwords)
{
    const uint32_t *words = gpu_memory(address, 4 * (uint64_t)dwords), *end = words + dwords;
    while (words < end) {
        uint32_t header = *words++;
        uint32_t count = header >> 30 == 3 ? ((header >> 16) + 1) & 0x3fff : 0;
        if (count)
            run_packet(header >> 8 & 0xff, words, count);
        words += count;
    }
}
