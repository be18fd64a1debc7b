/* Tessellation: the LS and HS shaders, and an evaluation shader's inputs.
 *
 * The vertex shader leaves its outputs in LDS, a vertex to a lane. Where an invocation runs in the
 * lane of its own vertex, it finds that one's in registers instead.
 *
 * The control shader writes the factors straight to the tessellator's ring. What the evaluation
 * shader reads goes to the patch ring, where each slot holds all the workgroup's vertices in turn,
 * so that neighbouring lanes touch neighbouring memory. What it reads back, it also keeps in LDS.
 */
#include "stage/geometry/geometry.h"

static const uint32_t factors_follow = 1u << 31;

/* The sources of an input or an output. */
enum { VERTEX, SLOT, VALUE };

static ir_value add_scaled(ir_builder *b, ir_value start, ir_value index, uint32_t scale)
{
    return index ? stage_scale_and_add(b, index, scale, start) : start;
}

static stage_address locate_input(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    const stage_tessellation_plan *t = &g->plan->tessellation;
    ir_value vertex =
        stage_scale_and_add(b, stage_read_patch_index(g), t->input_vertices, srcs[VERTEX]);
    ir_value start = stage_scale_and_add(b, vertex, t->input_stride, IR_NONE);
    return (stage_address){add_scaled(b, start, srcs[SLOT], STAGE_SLOT_BYTES),
                           stage_offset_in(&t->inputs, io.slot, io.component), 4};
}

/* A patch has its own slots first, and then those of each vertex. */
static stage_address locate_kept(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    const stage_tessellation_plan *t = &g->plan->tessellation;
    uint32_t place = t->kept.places[io.slot] - 1u;
    ir_value start = stage_scale_and_add(b, stage_read_patch_index(g), t->kept_stride, IR_NONE);
    if (!stage_is_patch_slot(io.slot)) {
        place += t->kept.patch_slots;
        start = add_scaled(b, start, srcs[VERTEX], t->kept.vertex_slots * STAGE_SLOT_BYTES);
    }
    return (stage_address){add_scaled(b, start, srcs[SLOT], STAGE_SLOT_BYTES),
                           t->kept_start + place * STAGE_SLOT_BYTES + 4u * io.component,
                           STAGE_SLOT_BYTES};
}

static stage_address locate_passed(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    const stage_tessellation_plan *t = &g->plan->tessellation;
    bool is_patch = stage_is_patch_slot(io.slot);
    uint32_t patch_bytes = (is_patch ? 1 : t->output_vertices) * STAGE_SLOT_BYTES;
    uint32_t slot_bytes = t->patches * patch_bytes;
    uint32_t offset = (t->passed.places[io.slot] - 1u) * slot_bytes + 4u * io.component;
    if (is_patch)
        offset += t->passed.vertex_slots * t->output_vertices * slot_bytes;

    ir_value start = stage_read_sgpr(g, STAGE_PATCH_RING_OFFSET);
    start = add_scaled(b, start, stage_read_patch_index(g), patch_bytes);
    start = add_scaled(b, start, srcs[VERTEX], STAGE_SLOT_BYTES);
    return (stage_address){add_scaled(b, start, srcs[SLOT], slot_bytes), offset, STAGE_SLOT_BYTES};
}

ir_value stage_load_evaluation_input(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    return stage_load_from_ring(g, WAVEC_RING_PATCHES, locate_passed(g, io, srcs));
}

/* Factors -------------------------------------------------------------------------------------- */

static unsigned count_factors(const stage_geometry *g, unsigned slot)
{
    ir_primitive domain = g->plan->tessellation.domain;
    unsigned outer = domain == IR_LINES ? 2 : domain == IR_QUADS ? 4 : 3;
    return slot == IR_IO_TESS_OUTER ? outer : slot == IR_IO_TESS_INNER ? outer - 2 : 0;
}

static stage_address locate_factors(stage_geometry *g)
{
    unsigned count = count_factors(g, IR_IO_TESS_OUTER) + count_factors(g, IR_IO_TESS_INNER);
    ir_value block = stage_read_sgpr(g, STAGE_FACTOR_RING_OFFSET);
    return (stage_address){
        stage_scale_and_add(g->builder, stage_read_patch_index(g), 4 * count, block), 0, 4};
}

/* The tessellator has those of isolines the other way round. */
static void store_factor(stage_geometry *g, unsigned slot, unsigned component, ir_value value)
{
    unsigned index = g->plan->tessellation.domain == IR_LINES ? 1 - component : component;
    index += slot == IR_IO_TESS_INNER ? count_factors(g, IR_IO_TESS_OUTER) : 0;
    stage_address at = locate_factors(g);
    at.offset = 4 * (index + !stage_merges_shaders(g->chip));
    stage_store_to_ring(g, WAVEC_RING_TESS_FACTORS, at, value);
}

/* Before GFX9 a workgroup's factors follow a word of control. Those never written are 0. */
static void begin_factors(stage_geometry *g)
{
    ir_builder *b = g->builder;
    if (!stage_merges_shaders(g->chip)) {
        stage_address at = locate_factors(g);
        ir_begin_if(b, ir_binary_imm(b, ir_op_ieq, stage_read_patch_index(g), 0));
        stage_store_to_ring(g, WAVEC_RING_TESS_FACTORS, at, ir_u32(b, factors_follow));
        ir_end(b);
    }
    const uint8_t *written = g->plan->usage[WAVEC_STAGE_TESSELLATION_CONTROL].outputs;
    for (unsigned slot = IR_IO_TESS_OUTER; slot <= IR_IO_TESS_INNER; slot++) {
        for (unsigned i = 0; i < count_factors(g, slot); i++) {
            if (!(written[slot] >> i & 1))
                store_factor(g, slot, i, ir_u32(b, 0));
        }
    }
}

/* The control shader --------------------------------------------------------------------------- */

static ir_value load_input(stage_geometry *g, const ir_inst *inst, const ir_value *srcs)
{
    const ir_function *control = g->pipeline->functions[WAVEC_STAGE_TESSELLATION_CONTROL];
    ir_io io = inst->imm.io;
    if (!stage_is_input_at_hand(&g->plan->tessellation, control, inst))
        return stage_load_lds(g->builder, locate_input(g, io, srcs));
    ir_value word = g->outputs[io.slot][io.component];
    return word ? word : ir_undef(g->builder, 4);
}

static void store_output(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    const stage_tessellation_plan *t = &g->plan->tessellation;
    ir_value word = ir_any_extend(g->builder, srcs[VALUE]);
    if (io.component < count_factors(g, io.slot))
        store_factor(g, io.slot, io.component, word);
    if (t->kept.places[io.slot])
        stage_store_lds(g->builder, locate_kept(g, io, srcs), word);
    if (t->passed.places[io.slot])
        stage_store_to_ring(g, WAVEC_RING_PATCHES, locate_passed(g, io, srcs), word);
}

/* A barrier is among a patch's invocations, so it is free unless a patch can straddle two waves. */
static ir_scope find_patch_scope(const stage_geometry *g)
{
    bool straddles = g->shader->wave_size % g->plan->tessellation.output_vertices;
    return straddles ? IR_SCOPE_WORKGROUP : IR_SCOPE_SUBGROUP;
}

static ir_value lower_barrier(stage_geometry *g, ir_imm imm)
{
    ir_barrier *barrier = &imm.barrier;
    if (barrier->execution_scope >= IR_SCOPE_WORKGROUP) {
        barrier->execution_scope = find_patch_scope(g);
        barrier->acquire = barrier->release = true;
    }
    if (barrier->memory_scope != IR_SCOPE_DEVICE)
        barrier->memory_scope = find_patch_scope(g);
    barrier->orders_shared = true;
    barrier->orders_buffers = true; /* two invocations may write a patch's output in turn */
    return ir_build(g->builder, ir_op_barrier, IR_VOID, NULL, 0, imm);
}

ir_value stage_lower_control_inst(stage_geometry *g, const ir_inst *inst, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    ir_io io = inst->imm.io;
    switch (inst->op) {
    case ir_op_input: return ir_extract(b, load_input(g, inst, srcs), 0, inst->size);
    case ir_op_load_output:
        return ir_extract(b, stage_load_lds(b, locate_kept(g, io, srcs)), 0, inst->size);
    case ir_op_store_output: store_output(g, io, srcs); return IR_NONE;
    case ir_op_barrier: return lower_barrier(g, inst->imm);
    default: return stage_lower_resources(b, inst, srcs, &g->stage);
    }
}

/* Outlines ------------------------------------------------------------------------------------- */

static void run_vertex_shader(stage_geometry *g)
{
    const stage_tessellation_plan *t = &g->plan->tessellation;
    stage_run(g, WAVEC_STAGE_VERTEX);
    if (t->inputs.vertex_slots)
        stage_store_outputs_to_lds(g, &t->inputs, t->input_stride);
}

static void run_control_shader(stage_geometry *g)
{
    begin_factors(g);
    stage_run(g, WAVEC_STAGE_TESSELLATION_CONTROL);
}

static void build_merged(stage_geometry *g)
{
    ir_builder *b = g->builder;
    const stage_tessellation_plan *t = &g->plan->tessellation;
    if (stage_contains(g->shader, WAVEC_STAGE_VERTEX)) {
        stage_begin_half(g, 0, t->input_vertices >= t->output_vertices);
        run_vertex_shader(g);
        if (!t->shares_lanes)
            ir_end(b);
    }
    if (t->inputs.vertex_slots)
        stage_synchronise_lds(b, t->shares_lanes ? find_patch_scope(g) : IR_SCOPE_WORKGROUP);
    /* A wave that skips this half ends, and barriers do not wait for waves that have. */
    if (!t->shares_lanes)
        stage_begin_half(g, 1, t->output_vertices >= t->input_vertices);
    run_control_shader(g);
    ir_end(b);
}

void stage_build_tessellation_control(stage_geometry *g)
{
    if (stage_merges_shaders(g->chip))
        build_merged(g);
    else if (g->shader->hardware_stage == WAVEC_HARDWARE_LS)
        run_vertex_shader(g);
    else
        run_control_shader(g);
}
