/* Tessellation: the LS and HS shaders, and an evaluation shader's inputs.
 *
 * The vertex shader leaves its outputs in LDS, a vertex to a lane. The control shader writes what
 * the evaluation shader reads to the patch ring, where each slot holds all the workgroup's vertices
 * in turn, so that neighbouring lanes touch neighbouring memory. What it reads back itself, and the
 * factors, it also keeps in LDS. At the end each patch's first invocation copies those factors to
 * the tessellator's ring. */
#include "stage/geometry/geometry.h"

enum { MAX_FACTORS = 6 };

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

static void store_output(stage_geometry *g, ir_io io, const ir_value *srcs)
{
    const stage_tessellation_plan *t = &g->plan->tessellation;
    ir_value word = ir_any_extend(g->builder, srcs[VALUE]);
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
    return ir_build(g->builder, ir_op_barrier, IR_VOID, NULL, 0, imm);
}

ir_value stage_lower_control_inst(stage_geometry *g, const ir_inst *inst, const ir_value *srcs)
{
    ir_builder *b = g->builder;
    ir_io io = inst->imm.io;
    switch (inst->op) {
    case ir_op_input:
        return ir_extract(b, stage_load_lds(b, locate_input(g, io, srcs)), 0, inst->size);
    case ir_op_load_output:
        return ir_extract(b, stage_load_lds(b, locate_kept(g, io, srcs)), 0, inst->size);
    case ir_op_store_output: store_output(g, io, srcs); return IR_NONE;
    case ir_op_barrier: return lower_barrier(g, inst->imm);
    default: return stage_lower_resources(b, inst, srcs, &g->stage);
    }
}

static ir_value load_factor(stage_geometry *g, ir_io_slot slot, unsigned component)
{
    if (!(g->plan->usage[WAVEC_STAGE_TESSELLATION_CONTROL].outputs[slot] >> component & 1))
        return ir_u32(g->builder, 0);
    ir_io io = {.slot = slot, .component = (uint8_t)component};
    return stage_load_lds(g->builder, locate_kept(g, io, (ir_value[]){IR_NONE, IR_NONE}));
}

/* In the tessellator's order, which has those of isolines the other way round. */
static unsigned load_factors(stage_geometry *g, ir_value factors[MAX_FACTORS])
{
    ir_primitive domain = g->plan->tessellation.domain;
    unsigned outer = domain == IR_LINES ? 2 : domain == IR_QUADS ? 4 : 3, inner = outer - 2;
    for (unsigned i = 0; i < outer; i++)
        factors[i] = load_factor(g, IR_IO_TESS_OUTER, domain == IR_LINES ? 1 - i : i);
    for (unsigned i = 0; i < inner; i++)
        factors[outer + i] = load_factor(g, IR_IO_TESS_INNER, i);
    return outer + inner;
}

static void write_factors(stage_geometry *g)
{
    ir_builder *b = g->builder;
    ir_value factors[MAX_FACTORS], patch = stage_read_patch_index(g);
    ir_value block = stage_read_sgpr(g, STAGE_FACTOR_RING_OFFSET);
    unsigned count = load_factors(g, factors);
    stage_address at = {stage_scale_and_add(b, patch, 4 * count, block), 0, 4};

    if (!stage_merges_shaders(g->chip)) { /* a word of control comes first */
        ir_begin_if(b, ir_binary_imm(b, ir_op_ieq, patch, 0));
        stage_store_to_ring(g, WAVEC_RING_TESS_FACTORS, at, ir_u32(b, factors_follow));
        ir_end(b);
        at.offset = 4;
    }
    for (unsigned i = 0; i < count; i++, at.offset += 4)
        stage_store_to_ring(g, WAVEC_RING_TESS_FACTORS, at, factors[i]);
}

static void run_control_shader(stage_geometry *g)
{
    ir_builder *b = g->builder;
    stage_run(g, WAVEC_STAGE_TESSELLATION_CONTROL);
    stage_synchronise_lds(b, find_patch_scope(g));
    bool has_others = g->plan->tessellation.output_vertices > 1;
    if (has_others)
        ir_begin_if(b,
                    ir_binary_imm(b, ir_op_ieq, stage_read_system_value(g, IR_INVOCATION_ID), 0));
    write_factors(g);
    if (has_others)
        ir_end(b);
}

static void run_vertex_shader(stage_geometry *g)
{
    const stage_tessellation_plan *t = &g->plan->tessellation;
    stage_run(g, WAVEC_STAGE_VERTEX);
    stage_store_outputs_to_lds(g, &t->inputs, t->input_stride);
}

void stage_build_tessellation_control(stage_geometry *g)
{
    if (!stage_merges_shaders(g->chip)) {
        (g->shader->hardware_stage == WAVEC_HARDWARE_LS ? run_vertex_shader
                                                        : run_control_shader)(g);
        return;
    }
    if (stage_contains(g->shader, WAVEC_STAGE_VERTEX)) {
        stage_begin_half(g, 0);
        run_vertex_shader(g);
        ir_end(g->builder);
    }
    /* With patches of one size that fill whole waves, each wave reads only its own vertices. */
    const stage_tessellation_plan *t = &g->plan->tessellation;
    stage_synchronise_lds(g->builder, t->input_vertices == t->output_vertices ? find_patch_scope(g)
                                                                              : IR_SCOPE_WORKGROUP);
    /* A wave that skips this half ends, and barriers do not wait for waves that have. */
    stage_begin_half(g, 1);
    run_control_shader(g);
    ir_end(g->builder);
}
