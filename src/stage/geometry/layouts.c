/* Lays out what passes between stages in LDS and in rings, and sizes their workgroups to fit. */
#include "stage/geometry/plan.h"

enum {
    /* More would keep other workgroups off the CU. */
    MODEST_LDS_BYTES = 32 * 1024,
    MODEST_THREADS = 128,

    MAX_PATCH_VERTICES = 32,
    MAX_PATCHES = 40,
    PATCH_RING_BLOCK_BYTES = 32 * 1024,
    MAX_INVOCATIONS = 32,
    MAX_EMITTED_VERTICES = 256,
    MAX_EMITTED_DWORDS = 4095, /* of one invocation: the ring's stride has 14 bits */
    MAX_GROUP_VERTICES = 192,  /* below the hardware's limit for every topology */
    MAX_NGG_WAVES = 8
};

static void lay_out_slots(stage_slot_layout *layout, const uint8_t *wanted)
{
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        if (wanted[slot])
            layout->places[slot] =
                stage_is_patch_slot(slot) ? ++layout->patch_slots : ++layout->vertex_slots;
    }
}

/* An odd number of dwords keeps neighbouring lanes in different banks of LDS. */
static uint32_t spread_over_banks(uint32_t bytes)
{
    return bytes ? bytes | 4 : 0;
}

static uint32_t how_many_fit(uint32_t room, uint32_t each)
{
    return each ? MAX(room / each, 1) : UINT32_MAX;
}

static void check_range(const stage_pipeline *p, const char *what, uint32_t count, uint32_t most)
{
    if (count > most)
        fail_with(p->arena->failure, WAVEC_UNSUPPORTED, "%u %s are more than the %u that %s allows",
                  count, what, most, p->chip->name);
}

/* Tessellation --------------------------------------------------------------------------------- */

const ir_graphics *stage_tessellation_modes(const stage_pipeline *p)
{
    const ir_function *f = p->functions[WAVEC_STAGE_TESSELLATION_EVALUATION];
    f = f ? f : p->functions[WAVEC_STAGE_TESSELLATION_CONTROL];
    return f ? f->graphics : NULL;
}

/* A store through an index needs all of its array, if any of it is wanted. */
static void complete_arrays(const ir_function *control, uint8_t *wanted)
{
    ARRAY_EACH (const ir_inst, inst, &control->insts) {
        if (inst->op != ir_op_store_output || inst->imm.io.slot_count < 2)
            continue;
        uint8_t *array = wanted + inst->imm.io.slot, any = 0;
        for (unsigned i = 0; i < inst->imm.io.slot_count; i++)
            any |= array[i];
        memset(array, any, inst->imm.io.slot_count);
    }
}

static bool is_system_value(const ir_function *f, ir_value value, ir_system_value_kind kind)
{
    return ir_is(f, value, ir_op_system_value) && ir_def(f, value)->imm.index == kind;
}

bool stage_is_input_at_hand(const stage_tessellation_plan *t, const ir_function *control,
                            const ir_inst *input)
{
    const ir_value *srcs = ir_srcs(control, input);
    return t->shares_lanes && !srcs[1] && is_system_value(control, srcs[0], IR_INVOCATION_ID);
}

static void lay_out_control_inputs(const stage_pipeline *p, stage_geometry_plan *plan)
{
    stage_tessellation_plan *t = &plan->tessellation;
    const ir_function *control = p->functions[WAVEC_STAGE_TESSELLATION_CONTROL];
    if (!control) {
        lay_out_slots(&t->inputs, plan->usage[WAVEC_STAGE_VERTEX].outputs);
        return;
    }
    t->shares_lanes = stage_merges_shaders(p->chip) && p->functions[WAVEC_STAGE_VERTEX] &&
                      t->input_vertices == t->output_vertices;
    uint8_t wanted[IR_IO_COUNT] = {0};
    ARRAY_EACH (const ir_inst, inst, &control->insts) {
        if (inst->op == ir_op_input && !stage_is_input_at_hand(t, control, inst))
            memset(wanted + inst->imm.io.slot, true, MAX(inst->imm.io.slot_count, 1));
    }
    lay_out_slots(&t->inputs, wanted);
}

static void lay_out_patches(const stage_pipeline *p, stage_geometry_plan *plan)
{
    const wavec_stage stage = WAVEC_STAGE_TESSELLATION_CONTROL;
    stage_tessellation_plan *t = &plan->tessellation;
    uint8_t kept[IR_IO_COUNT], passed[IR_IO_COUNT];
    memcpy(kept, plan->usage[stage].loaded_outputs, sizeof kept);
    /* An evaluation shader that is compiled elsewhere may read anything. */
    memcpy(passed,
           p->functions[stage + 1] ? plan->usage[stage + 1].inputs : plan->usage[stage].outputs,
           sizeof passed);
    if (p->functions[stage]) {
        complete_arrays(p->functions[stage], kept);
        complete_arrays(p->functions[stage], passed);
    }
    lay_out_slots(&t->kept, kept);
    lay_out_slots(&t->passed, passed);
}

static uint32_t count_patch_bytes(const stage_tessellation_plan *t, const stage_slot_layout *layout)
{
    return (layout->vertex_slots * t->output_vertices + layout->patch_slots) * STAGE_SLOT_BYTES;
}

static bool reads_primitive_id(const ir_function *f)
{
    for (uint32_t i = 0; f && i < f->insts.count; i++) {
        if (is_system_value(f, i, IR_PRIMITIVE_ID))
            return true;
    }
    return false;
}

static uint32_t count_patches(const stage_pipeline *p, const stage_geometry_plan *plan)
{
    const stage_tessellation_plan *t = &plan->tessellation;
    /* GFX6 goes on counting patches past the end of an instance, unless the workgroup ends. */
    if (p->chip->generation == GFX6 && plan->counts_patches)
        return 1;
    /* GFX6 cannot run more than one wave here. The first GFX9 chips put the vertex shader's inputs
     * in the wrong VGPRs of a wave that has no control invocation, and one wave always has some. */
    bool is_one_wave = p->chip->generation == GFX6 ||
                       (p->chip->has_ls_vgpr_init_bug && t->input_vertices > t->output_vertices);
    uint32_t threads = is_one_wave ? 64 : MODEST_THREADS;
    uint32_t patches = MIN(threads / MAX(t->input_vertices, t->output_vertices), MAX_PATCHES);
    uint32_t lds_bytes = t->input_vertices * t->input_stride + t->kept_stride;
    patches = MIN(patches, how_many_fit(MODEST_LDS_BYTES, lds_bytes));
    /* Hawaii's blocks are half the size. */
    return MIN(patches, how_many_fit(PATCH_RING_BLOCK_BYTES / 2, count_patch_bytes(t, &t->passed)));
}

static ir_primitive infer_domain(const uint8_t *outputs)
{
    if (outputs[IR_IO_TESS_OUTER] & 8 || outputs[IR_IO_TESS_INNER] & 2)
        return IR_QUADS;
    return outputs[IR_IO_TESS_OUTER] == 3 ? IR_LINES : IR_TRIANGLES;
}

void stage_plan_tessellation(const stage_pipeline *p, stage_geometry_plan *plan)
{
    const ir_graphics *modes = stage_tessellation_modes(p);
    stage_tessellation_plan *t = &plan->tessellation;
    t->domain = modes->domain ? modes->domain
                              : infer_domain(plan->usage[WAVEC_STAGE_TESSELLATION_CONTROL].outputs);
    t->input_vertices = p->state.primitive_vertices;
    t->output_vertices = modes->output_vertices ? modes->output_vertices : t->input_vertices;
    check_range(p, "vertices in a patch", MAX(t->input_vertices, t->output_vertices),
                MAX_PATCH_VERTICES);

    plan->counts_patches = plan->adds_primitive_id;
    for (unsigned stage = WAVEC_STAGE_TESSELLATION_CONTROL; stage < WAVEC_STAGE_FRAGMENT; stage++)
        plan->counts_patches |= reads_primitive_id(p->functions[stage]);

    lay_out_control_inputs(p, plan);
    lay_out_patches(p, plan);
    t->input_stride = spread_over_banks(t->inputs.vertex_slots * STAGE_SLOT_BYTES);
    t->kept_stride = count_patch_bytes(t, &t->kept);
    t->patches = count_patches(p, plan);
    t->kept_start = align_up(t->patches * t->input_vertices * t->input_stride, STAGE_SLOT_BYTES);
    t->lds_bytes = t->kept_start + t->patches * t->kept_stride;
    check_range(p, "bytes of LDS for a patch", t->lds_bytes, p->chip->max_lds_bytes);
}

/* Geometry ------------------------------------------------------------------------------------- */

static uint32_t count_vertices(ir_primitive primitive)
{
    switch (primitive) {
    case IR_POINTS: return 1;
    case IR_LINES: return 2;
    case IR_LINES_ADJACENCY: return 4;
    case IR_TRIANGLES_ADJACENCY: return 6;
    default: return 3;
    }
}

uint32_t stage_count_rasterised_vertices(const stage_pipeline *p)
{
    const ir_function *geometry = p->functions[WAVEC_STAGE_GEOMETRY];
    const ir_graphics *modes = stage_tessellation_modes(p);
    if (geometry)
        return count_vertices(geometry->graphics->output_primitive);
    if (modes)
        return modes->point_mode ? 1 : count_vertices(modes->domain);
    return p->state.flags & WAVEC_UNKNOWN_TOPOLOGY ? 0 : MIN(p->state.primitive_vertices, 3);
}

/* One wave needs neither barriers nor its index in the workgroup. */
static void size_passthrough_group(const stage_pipeline *p, stage_geometry_plan *plan,
                                   uint32_t wave_size)
{
    stage_group_plan *group = &plan->group;
    uint32_t known = stage_count_rasterised_vertices(p);
    group->primitive_vertices = known ? known : 3;
    group->vertices = group->primitives = group->output_vertices = group->threads = wave_size;
    if (plan->adds_primitive_id && !plan->has_tessellation && !stage_has_attribute_ring(p->chip))
        group->lds_bytes = 4 * wave_size;
}

static void choose_emitted(stage_geometry_plan *plan)
{
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        bool is_for_rasteriser = slot >= IR_IO_POSITION && slot != IR_IO_PRIMITIVE_ID;
        if (is_for_rasteriser || plan->outputs.parameters[slot])
            plan->group.emitted[slot] = plan->usage[WAVEC_STAGE_GEOMETRY].outputs[slot];
        plan->group.emitted_dwords += count_ones(plan->group.emitted[slot]);
    }
}

/* There is room for primitives that share no vertex, so their number alone ends a workgroup. */
static void take_primitives(stage_group_plan *group, uint32_t most, uint32_t other_lds_bytes)
{
    uint32_t lds_bytes = group->primitive_vertices * group->input_stride + other_lds_bytes;
    most = MIN(most, MAX_GROUP_VERTICES / group->primitive_vertices);
    group->primitives = MIN(most, how_many_fit(MODEST_LDS_BYTES, lds_bytes));
    group->vertices = group->primitives * group->primitive_vertices;
    group->lds_bytes = group->vertices * group->input_stride;
}

static void size_legacy_group(stage_group_plan *group)
{
    take_primitives(group, 64 / group->invocations, 0);
    group->threads = MAX(group->vertices, group->primitives * group->invocations);
    group->output_vertices = group->primitives * group->invocations * group->max_emitted;
}

static uint32_t take_lds(stage_group_plan *group, uint32_t bytes)
{
    group->lds_bytes += bytes;
    return group->lds_bytes - bytes;
}

bool stage_must_split_invocations(const stage_pipeline *p, const stage_geometry_plan *plan)
{
    const uint32_t bookkeeping_bytes = 4096;
    const stage_group_plan *group = &plan->group;
    uint32_t outputs = group->invocations * group->max_emitted;
    uint32_t lds_bytes = group->primitive_vertices * group->input_stride +
                         outputs * group->emitted_stride + bookkeeping_bytes;
    return outputs > MAX_EMITTED_VERTICES || lds_bytes > p->chip->max_lds_bytes;
}

static void size_ngg_group(const stage_pipeline *p, stage_geometry_plan *plan, uint32_t wave_size)
{
    stage_group_plan *group = &plan->group;
    group->splits_invocations = stage_must_split_invocations(p, plan);
    uint32_t outputs = (group->splits_invocations ? 1 : group->invocations) * group->max_emitted;
    take_primitives(group, group->splits_invocations ? 1 : how_many_fit(MODEST_THREADS, outputs),
                    outputs * group->emitted_stride);
    group->output_vertices = group->primitives * outputs;
    group->threads = align_up(MAX(group->vertices, group->output_vertices), wave_size);

    group->emitted_start = take_lds(group, group->output_vertices * group->emitted_stride);
    group->flags_start = take_lds(group, 4 * group->threads);
    group->sources_start = take_lds(group, 4 * group->threads);
    group->counts_start = take_lds(group, 4 * MAX_NGG_WAVES);
}

void stage_plan_invocations(const stage_pipeline *p, stage_geometry_plan *plan)
{
    stage_group_plan *group = &plan->group;
    group->invocations = group->max_emitted = 1;
    if (!plan->has_geometry)
        return;
    const ir_graphics *modes = p->functions[WAVEC_STAGE_GEOMETRY]->graphics;
    group->primitive_vertices = count_vertices(modes->input_primitive);
    group->invocations = MAX(modes->invocations, 1);
    group->max_emitted = MAX(modes->output_vertices, 1);
    choose_emitted(plan);
    check_range(p, "geometry invocations", group->invocations, MAX_INVOCATIONS);
    check_range(p, "emitted vertices", group->max_emitted, MAX_EMITTED_VERTICES);
    check_range(p, "emitted components", group->max_emitted * group->emitted_dwords,
                MAX_EMITTED_DWORDS);

    lay_out_slots(&group->inputs, plan->usage[WAVEC_STAGE_GEOMETRY].inputs);
    group->input_stride = group->inputs.vertex_slots * STAGE_SLOT_BYTES;
    if (stage_merges_shaders(p->chip))
        group->input_stride = spread_over_banks(group->input_stride);
    group->emitted_stride = spread_over_banks(4 * group->emitted_dwords);
}

void stage_plan_group(const stage_pipeline *p, stage_geometry_plan *plan, uint32_t wave_size)
{
    if (plan->is_ngg)
        (plan->has_geometry ? size_ngg_group : size_passthrough_group)(p, plan, wave_size);
    else if (plan->has_geometry && stage_merges_shaders(p->chip))
        size_legacy_group(&plan->group);
}
