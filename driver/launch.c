/* Launching a draw from the registers and the user-SGPR tables that the compiler returned. */
#include "launch.h"

#include "pipelines.h"

enum { MAX_USER_SGPRS = 32, MAX_SAMPLES = 8 };

typedef struct launch {
    execution *e;
    const draw_call *call;
    VkPipeline pipeline;
    const executable *first, *last, *fragment; /* `last` is the one before the rasteriser */
    executable prolog, epilog;
    uint32_t view;

    wavec_sim_draw draw;
    wavec_sim_register *registers;
    wavec_sim_viewport viewports[MAX_VIEWPORTS];
    _Alignas(16) uint32_t vertex_buffers[MAX_VERTEX_BUFFERS][4];
    uint32_t rings[WAVEC_MAX_RINGS][4];
    float sample_positions[MAX_SAMPLES][2];
} launch;

static void find_shaders(launch *l)
{
    const executable *all = l->pipeline->executables;
    for (const executable *x = all; x != all + l->pipeline->executable_count; x++) {
        wavec_hardware_stage stage = x->graphics.hardware_stage;
        if (x->graphics.stages >> WAVEC_STAGE_VERTEX & 1)
            l->first = x;
        if (stage == WAVEC_HARDWARE_VS || stage == WAVEC_HARDWARE_NGG)
            l->last = x;
        if (stage == WAVEC_HARDWARE_PS)
            l->fragment = x;
        l->draw.scratch_bytes_per_wave =
            MAX(l->draw.scratch_bytes_per_wave, x->shader.scratch_bytes_per_wave);
    }
}

/* A prolog is built late enough to know how the buffers are aligned. */
static wavec_vertex_key aligned_key(const execution *e)
{
    enum { ENOUGH = 16 };
    wavec_vertex_key key = e->state.input.key;
    for (wavec_attribute *a = key.attributes; a != key.attributes + WAVEC_MAX_ATTRIBUTES; a++) {
        uint32_t bits = (uint32_t)e->vertex_buffers[a->binding].address |
                        e->state.input.strides[a->binding] | ENOUGH;
        a->alignment = bits & -bits;
    }
    return key;
}

/* A part takes microseconds to build, so each draw builds its own. */
static bool build_part(launch *l, uint32_t slot)
{
    VkDevice device = l->e->device;
    wavec_vertex_key key = aligned_key(l->e);
    wavec_options options = drv_options(device, 0, NULL);
    const wavec_shader *part;
    wavec_status status = slot == PROLOG
                              ? wavec_build_prolog(device->context, &l->first->graphics.linkage,
                                                   &key, &options, &part)
                              : wavec_build_epilog(device->context, &l->fragment->graphics.linkage,
                                                   &l->e->state.output.key, &options, &part);
    executable *kept = slot == PROLOG ? &l->prolog : &l->epilog;
    if (drv_check_compilation(l->pipeline, device->context, status) != VK_SUCCESS ||
        drv_keep_executable(kept, part) != VK_SUCCESS)
        return false;
    drv_dump_shader(device, l->pipeline, slot == PROLOG ? "prolog" : "epilog", part, NULL);
    drv_map_slot(device, slot, kept->shader.binary, kept->shader.binary_bytes);
    return true;
}

/* Tables */

static bool add_ring(launch *l, wavec_ring ring)
{
    static const uint8_t memory_of[WAVEC_MAX_RINGS] = {
        ES_RING, ES_RING, GS_RING, GS_RING, TESS_FACTOR_RING, PATCH_RING, ATTRIBUTE_RING};
    static const uint32_t sizes[RING_COUNT] = {4 << 20, 16 << 20, 64 << 10, 4 << 20, 2 << 20};
    wavec_sim_range *ranges[RING_COUNT] = {&l->draw.es_ring, &l->draw.gs_ring,
                                           &l->draw.tess_factor_ring, &l->draw.patch_ring,
                                           &l->draw.attribute_ring};
    VkDevice device = l->e->device;
    uint32_t which = memory_of[ring];
    if (!device->rings[which])
        device->rings[which] = drv_allocate(device, sizes[which]);
    if (!device->rings[which])
        return false;
    *ranges[which] = (wavec_sim_range){device->rings[which]->at.address, sizes[which]};
    wavec_write_ring_descriptor(device->gpu->target, ring, ranges[which]->address, sizes[which],
                                l->rings[ring]);
    return true;
}

static bool map_rings(launch *l)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < l->pipeline->executable_count; i++)
        used |= l->pipeline->executables[i].graphics.rings;
    for (wavec_ring ring = 0; ring < WAVEC_MAX_RINGS; ring++) {
        if (used >> ring & 1 && !add_ring(l, ring))
            return false;
    }
    drv_map_slot(l->e->device, RINGS, l->rings, sizeof l->rings);
    return true;
}

static void map_vertex_buffers(launch *l)
{
    const execution *e = l->e;
    for (uint32_t i = 0; i < MAX_VERTEX_BUFFERS; i++)
        wavec_write_vertex_buffer_descriptor(e->device->gpu->target, e->vertex_buffers[i].address,
                                             (uint32_t)e->vertex_buffers[i].bytes,
                                             e->state.input.strides[i], l->vertex_buffers[i]);
    drv_map_slot(e->device, VERTEX_BUFFERS, l->vertex_buffers, sizeof l->vertex_buffers);
}

static void map_sample_positions(launch *l)
{
    /* Vulkan's, in sixteenths. Those for n samples start at n - 1. */
    static const uint8_t standard[2 * MAX_SAMPLES - 1][2] = {
        {8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14}, {9, 5},
        {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1}};
    uint32_t samples = l->draw.samples;
    for (uint32_t i = 0; i < samples; i++) {
        for (unsigned axis = 0; axis < 2; axis++)
            l->sample_positions[i][axis] = (float)standard[samples - 1 + i][axis] / 16;
    }
    drv_map_slot(l->e->device, SAMPLE_POSITIONS, l->sample_positions, sizeof l->sample_positions);
}

/* Registers */

static uint64_t address_of(const launch *l, const executable *x)
{
    return drv_slot_address(CODE + (uint32_t)(x - l->pipeline->executables));
}

static uint32_t count_rasterised_vertices(const launch *l)
{
    uint32_t made = l->last->graphics.primitive_vertices;
    return made ? made : drv_primitive_vertices(l->e->state.input.topology);
}

static uint32_t user_sgpr_value(const launch *l, wavec_input input)
{
    switch (input.kind) {
    case WAVEC_INPUT_VERTEX_BUFFERS: return (uint32_t)drv_slot_address(VERTEX_BUFFERS);
    case WAVEC_INPUT_RINGS: return (uint32_t)drv_slot_address(RINGS);
    case WAVEC_INPUT_SAMPLE_POSITIONS: return (uint32_t)drv_slot_address(SAMPLE_POSITIONS);
    case WAVEC_INPUT_MAIN_SHADER: return (uint32_t)address_of(l, l->first);
    case WAVEC_INPUT_EPILOG: return (uint32_t)drv_slot_address(EPILOG);
    case WAVEC_INPUT_BASE_VERTEX: return l->call->base_vertex;
    case WAVEC_INPUT_BASE_INSTANCE: return l->call->base_instance;
    case WAVEC_INPUT_DRAW_INDEX: return l->call->draw_index;
    case WAVEC_INPUT_VIEW_INDEX: return l->view;
    case WAVEC_INPUT_PRIMITIVE_VERTICES: return count_rasterised_vertices(l);
    default: return drv_user_sgpr_value(&l->e->graphics, input);
    }
}

static void set_register(launch *l, uint32_t address, uint32_t value)
{
    l->registers[l->draw.register_count++] = (wavec_sim_register){address, value};
}

static void set_registers(launch *l, const wavec_register *registers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        set_register(l, registers[i].address, registers[i].value);
}

static void set_shader(launch *l, const executable *x)
{
    const wavec_graphics_info *info = &x->graphics;
    uint64_t start =
        x == l->first && l->pipeline->needs_prolog ? drv_slot_address(PROLOG) : address_of(l, x);
    set_registers(l, info->registers, info->register_count);
    set_register(l, info->program_register, (uint32_t)(start >> 8));
    set_register(l, info->program_high_register, (uint32_t)(start >> 40));
    for (uint32_t i = 0; i < x->shader.user_sgpr_count; i++)
        set_register(l, info->user_data_register + 4 * i,
                     user_sgpr_value(l, x->shader.user_sgprs[i]));
}

static void set_all_registers(launch *l)
{
    l->draw.register_count = 0;
    for (uint32_t i = 0; i < l->pipeline->executable_count; i++)
        set_shader(l, &l->pipeline->executables[i]);
    set_registers(l, l->prolog.graphics.registers, l->prolog.graphics.register_count);
    set_registers(l, l->epilog.graphics.registers, l->epilog.graphics.register_count);
    if (l->fragment) {
        wavec_register varyings[WAVEC_MAX_CONNECTING_REGISTERS];
        set_registers(l, varyings,
                      wavec_connect_varyings(l->e->device->gpu->target, &l->last->graphics.linkage,
                                             &l->fragment->graphics.linkage, varyings));
    }
}

static bool allocate_registers(launch *l)
{
    size_t most = l->prolog.graphics.register_count + l->epilog.graphics.register_count +
                  WAVEC_MAX_CONNECTING_REGISTERS;
    for (uint32_t i = 0; i < l->pipeline->executable_count; i++)
        most += l->pipeline->executables[i].graphics.register_count + 2 + MAX_USER_SGPRS;
    l->draw.registers = l->registers = malloc(most * sizeof *l->registers);
    return l->registers;
}

/* The draw */

static void describe_vertices(launch *l)
{
    const execution *e = l->e;
    l->draw.topology = e->state.input.topology;
    l->draw.vertex_count = l->call->count;
    l->draw.instance_count = l->call->instance_count;
    if (l->call->is_indexed) {
        l->draw.index_bytes = e->indices.bytes_each;
        l->draw.index_address =
            e->indices.address + (uint64_t)l->call->first_index * e->indices.bytes_each;
        l->draw.restarts_primitives = e->state.input.restarts_primitives;
    }
}

static bool prepare(launch *l)
{
    find_shaders(l);
    describe_vertices(l);
    drv_describe_fixed_function(&l->e->state, &l->e->rendering, l->viewports, &l->draw);
    if (l->fragment && l->fragment->graphics.demands & WAVEC_NEEDS_FULL_RATE)
        l->draw.shading_rate = l->draw.uses_primitive_rate = 0;
    drv_map_bound(l->e->device, &l->e->graphics);
    map_vertex_buffers(l);
    map_sample_positions(l);
    return map_rings(l) && (!l->pipeline->needs_prolog || build_part(l, PROLOG)) &&
           (!l->pipeline->needs_epilog || build_part(l, EPILOG)) && allocate_registers(l);
}

void drv_run_draw(execution *e, const draw_call *call)
{
    if (!call->count || !call->instance_count)
        return;
    VkDevice device = e->device;
    launch l = {.e = e,
                .call = call,
                .pipeline = e->graphics.pipeline,
                .draw = {.size = sizeof l.draw, .skipped_checks = device->skipped_checks}};
    device->is_lost |= !prepare(&l);
    for (uint32_t views = MAX(e->rendering.view_mask, 1); views && !device->is_lost;
         views >>= 1, l.view++) {
        if (!(views & 1))
            continue;
        wavec_sim_report report = {.size = sizeof report};
        set_all_registers(&l);
        drv_check_run(device, l.pipeline, wavec_sim_run_draw(device->simulator, &l.draw, &report),
                      &report);
        e->samples_passed += report.samples_passed;
    }
    drv_unmap_slots(device);
    drv_free_executable(&l.prolog);
    drv_free_executable(&l.epilog);
    free(l.registers);
}
