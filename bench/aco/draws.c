/* The packets that draw, and those that tell them of indices and instances. */
#include "gpu.h"

enum {
    SET_BASE = 0x11,
    DRAW_INDIRECT = 0x24,
    DRAW_INDEX_INDIRECT = 0x25,
    INDEX_BASE = 0x26,
    DRAW_INDEX_2 = 0x27,
    INDEX_TYPE = 0x2a,
    DRAW_INDIRECT_MULTI = 0x2c,
    DRAW_INDEX_AUTO = 0x2d,
    NUM_INSTANCES = 0x2f,
    DRAW_INDEX_INDIRECT_MULTI = 0x38
};

enum { SPI_SHADER_USER_DATA_PS_0 = 0xb030, VGT_INDEX_TYPE = 0x3090c };

static uint64_t indirect_base, index_base;
static uint32_t instance_count;

static uint32_t index_bytes(void)
{
    static const uint8_t sizes[] = {2, 4, 1, 0};
    return sizes[gpu_register(VGT_INDEX_TYPE) & 3];
}

/* Every stage gets the address of one table of rings, which starts with that of scratch. */
static void set_up_scratch(void)
{
    const uint32_t table[] = {gpu_register(SPI_SHADER_USER_DATA_PS_0),
                              gpu_register(SPI_SHADER_USER_DATA_PS_0 + 4)};
    gpu_redirect_scratch(gpu_memory(gpu_join(table), 8));
}

/* Without indices, their address is 0. */
static void run_draw(uint32_t vertex_count, uint64_t index_address)
{
    gpu_settings settings = gpu_read_settings();
    wavec_sim_draw draw = {.size = sizeof draw,
                           .vertex_count = vertex_count,
                           .instance_count = instance_count,
                           .index_address = index_address,
                           .index_bytes = index_address ? index_bytes() : 0,
                           .skipped_checks =
                               settings.skipped_checks | WAVEC_SIM_SKIP_EXPORT_ALLOCATION,
                           .seed = settings.seed,
                           .trace = settings.trace};
    gpu_list_registers(&draw);
    gpu_read_draw_state(&draw);
    if (draw.scratch_bytes_per_wave && !gpu_chip()->has_architected_scratch)
        set_up_scratch();
    wavec_sim_report report = {.size = sizeof report};
    gpu_check_run(wavec_sim_run_draw(gpu_device(), &draw, &report), &report);
}

static void set_user_data(uint32_t place, uint32_t value)
{
    if (place & 0xffff)
        gpu_set_register(GPU_SHADER_REGISTERS + 4 * (place & 0xffff), value);
}

/* The packet names the user data that take the first vertex and the first instance. */
static void run_indirect(const uint32_t *body, uint32_t offset, bool is_indexed)
{
    const uint32_t *arguments = gpu_memory(indirect_base + body[0] + offset, is_indexed ? 20 : 16);
    instance_count = arguments[1];
    set_user_data(body[1], arguments[2 + is_indexed]);
    set_user_data(body[2], arguments[3 + is_indexed]);
    run_draw(arguments[0], is_indexed ? index_base + (uint64_t)arguments[2] * index_bytes() : 0);
}

static void run_many(const uint32_t *body, bool is_indexed)
{
    bool tells_index = body[3] >> 31, has_count_in_memory = body[3] >> 30 & 1;
    const uint32_t *count = has_count_in_memory ? gpu_memory(gpu_join(body + 5), 4) : &body[4];
    for (uint32_t i = 0; i < body[4] && i < *count; i++) {
        if (tells_index)
            set_user_data(body[3], i);
        run_indirect(body, i * body[7], is_indexed);
    }
}

void gpu_run_draw_packet(unsigned opcode, const uint32_t *body)
{
    switch (opcode) {
    case SET_BASE: indirect_base = gpu_join(body + 1); break;
    case INDEX_BASE: index_base = gpu_join(body); break;
    case INDEX_TYPE: gpu_set_register(VGT_INDEX_TYPE, body[0]); break;
    case NUM_INSTANCES: instance_count = body[0]; break;
    case DRAW_INDEX_AUTO: run_draw(body[0], 0); break;
    case DRAW_INDEX_2: run_draw(body[3], gpu_join(body + 1)); break;
    case DRAW_INDIRECT:
    case DRAW_INDEX_INDIRECT: run_indirect(body, 0, opcode == DRAW_INDEX_INDIRECT); break;
    case DRAW_INDIRECT_MULTI:
    case DRAW_INDEX_INDIRECT_MULTI: run_many(body, opcode == DRAW_INDEX_INDIRECT_MULTI); break;
    default: break;
    }
}
