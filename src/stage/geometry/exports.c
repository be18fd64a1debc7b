/* Hands a vertex to the rasteriser.
 *
 * Up to four position exports follow each other without gaps: the position itself; the point size,
 * shading rate, layer and viewport; and two of clip and then cull distances. Parameters are
 * exported after them, or from GFX11 on stored to the attribute ring. */
#include "stage/geometry/geometry.h"

enum { MAX_DISTANCES = 8, ATTRIBUTE_OFFSET_BITS = 15, ATTRIBUTE_OFFSET_UNIT = 512 };

typedef struct positions {
    ir_value vectors[4][4];
    unsigned count;
} positions;

void stage_export(ir_builder *b, ir_export how, const ir_value channels[4])
{
    ir_imm imm = {0};
    imm.export = how;
    ir_build(b, ir_op_export, IR_VOID, channels, 4, imm);
}

/* Vulkan has the log2 of the width in bits 3:2, and of the height in 1:0. Each is 1 at most. */
static ir_value encode_shading_rate(stage_geometry *g, ir_value rate)
{
    ir_builder *b = g->builder;
    bool has_width_first = g->chip->generation < GFX11;
    ir_value bits = ir_u32(b, 0);
    for (unsigned is_width = 0; is_width < 2; is_width++) {
        ir_value field = ir_binary_imm(b, ir_op_and, rate, is_width ? 0xc : 0x3);
        ir_value bit = ir_u32(b, is_width == has_width_first ? 1 << 2 : 1 << 4);
        ir_value is_coarse = ir_binary_imm(b, ir_op_ine, field, 0);
        bits =
            ir_binary(b, ir_op_or, bits, ir_ternary(b, ir_op_select, is_coarse, bit, ir_u32(b, 0)));
    }
    return bits;
}

static void add_miscellany(stage_geometry *g, positions *p)
{
    ir_builder *b = g->builder;
    ir_value size = g->outputs[IR_IO_POINT_SIZE][0], rate = g->outputs[IR_IO_SHADING_RATE][0];
    ir_value layer = g->outputs[IR_IO_LAYER][0], viewport = g->outputs[IR_IO_VIEWPORT][0];
    if (!size && !rate && !layer && !viewport)
        return;
    g->details->has_point_size = size;
    g->details->has_shading_rate = rate;
    g->details->has_layer = layer;
    g->details->has_viewport = viewport;

    ir_value *vector = p->vectors[p->count++];
    vector[0] = size;
    vector[1] = rate ? encode_shading_rate(g, rate) : IR_NONE;
    if (viewport && g->chip->generation >= GFX9) {
        vector[2] = stage_scale_and_add(b, viewport, 1 << 16, layer);
    } else {
        vector[2] = layer;
        vector[3] = viewport;
    }
}

/* Only those that are written. Returns how many that makes in all. */
static unsigned add_distances(stage_geometry *g, positions *p, ir_io_slot slot, unsigned count)
{
    for (unsigned i = 0; i < MAX_DISTANCES; i++) {
        ir_value distance = g->outputs[slot + i / 4][i % 4];
        if (!distance)
            continue;
        if (count == MAX_DISTANCES)
            fail_with(g->pipeline->arena->failure, WAVEC_UNSUPPORTED,
                      "the shader writes more than %d clip and cull distances", MAX_DISTANCES);
        p->count += count % 4 == 0;
        p->vectors[p->count - 1][count++ % 4] = distance;
    }
    return count;
}

static bool writes_memory(const ir_function *f)
{
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (stage_writes_memory(inst))
            return true;
    }
    return false;
}

/* From GFX10 on, pixel waves that wait for no parameter may start before this one ends. */
bool stage_has_stores_for_pixels(const stage_geometry *g)
{
    return g->chip->generation >= GFX10_1 && !g->plan->parameter_count &&
           writes_memory(g->stage.function);
}

static void export_positions(stage_geometry *g, bool must_finish_stores)
{
    ir_builder *b = g->builder;
    positions p = {.count = 1};
    for (unsigned i = 0; i < 4; i++) {
        ir_value own = g->outputs[IR_IO_POSITION][i];
        p.vectors[0][i] = own ? own : ir_float(b, 4, i == 3);
    }
    add_miscellany(g, &p);
    unsigned clips = add_distances(g, &p, IR_IO_CLIP, 0);
    g->details->clip_distances = (uint8_t)clips;
    g->details->cull_distances = (uint8_t)(add_distances(g, &p, IR_IO_CULL, clips) - clips);
    g->details->position_exports = (uint8_t)p.count;

    for (unsigned i = 0; i < p.count; i++) {
        /* GFX10.1 would skip a first export that has no lanes and neither flag, and hang. */
        ir_export how = {.target = (uint8_t)(STAGE_EXPORT_POSITION + i),
                         .done = i + 1 == p.count,
                         .valid_mask = !i && g->chip->generation == GFX10_1};
        if (how.done && must_finish_stores)
            stage_finish_stores(b);
        stage_export(b, how, p.vectors[i]);
    }
}

stage_ring_element stage_locate_parameters(stage_geometry *g, ir_value vertex)
{
    ir_builder *b = g->builder;
    ir_value descriptor =
        stage_load_ring(g, WAVEC_RING_ATTRIBUTES, g->plan->parameter_count * STAGE_SLOT_BYTES);
    ir_value block =
        stage_read_bits(b, g->sgprs[STAGE_ATTRIBUTE_RING_OFFSET], 0, ATTRIBUTE_OFFSET_BITS);
    return (stage_ring_element){
        .descriptor = descriptor,
        .index = vertex,
        .wave_offset = ir_binary_imm(b, ir_op_imul, block, ATTRIBUTE_OFFSET_UNIT),
    };
}

/* All 16 bytes, because memory is fastest when whole lines are written. */
void stage_store_parameter(stage_geometry *g, stage_ring_element at, unsigned slot,
                           const ir_value channels[4])
{
    ir_builder *b = g->builder;
    at.offset = (g->plan->outputs.parameters[slot] - 1u) * STAGE_SLOT_BYTES;
    ir_value words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = channels[i] ? channels[i] : ir_undef(b, 4);
    stage_store_ring_element(b, &at, ir_concat(b, words, 4));
}

static void pass_parameters(stage_geometry *g)
{
    stage_ring_element at = {0};
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        unsigned parameter = g->plan->outputs.parameters[slot];
        const ir_value *channels = g->outputs[slot];
        if (!parameter || !(channels[0] | channels[1] | channels[2] | channels[3]))
            continue;
        if (stage_has_attribute_ring(g->chip) && !at.descriptor)
            at = stage_locate_parameters(g, stage_read_thread_index(g));
        if (at.descriptor)
            stage_store_parameter(g, at, slot, channels);
        else
            stage_export(g->builder,
                         (ir_export){.target = (uint8_t)(STAGE_EXPORT_PARAMETER + parameter - 1)},
                         channels);
    }
}

void stage_export_vertex(stage_geometry *g)
{
    if (g->plan->adds_layer)
        g->outputs[IR_IO_LAYER][0] = stage_read_system_value(g, IR_VIEW_INDEX);
    /* GFX11 may start pixel waves at the last export, without waiting for the ring. */
    if (g->plan->parameter_count && stage_has_attribute_ring(g->chip) &&
        g->chip->generation < GFX12) {
        pass_parameters(g);
        export_positions(g, true);
    } else {
        export_positions(g, stage_has_stores_for_pixels(g));
        pass_parameters(g);
    }
}
