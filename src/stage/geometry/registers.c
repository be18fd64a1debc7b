/* The register values that launch the shaders before the rasteriser, and that tell the hardware
 * between them what they produce. */
#include "isa/launch_registers.h"
#include "stage/geometry/geometry.h"

enum { MAX_REGISTERS = 32 };

typedef struct description {
    const stage_pipeline *pipeline;
    const stage_geometry_plan *plan;
    const isa_chip *chip;
    const stage_shader *shader;
    const stage_geometry_details *details;

    wavec_register *registers;
    uint32_t count;
} description;

/* ORs bits into a register, if the chip has it. Returns all that it holds. */
static uint32_t set_bits(description *d, isa_register reg, uint32_t bits)
{
    uint32_t address = isa_register_address(d->chip, reg), at = d->count;
    if (!address)
        return 0;
    while (at && d->registers[at - 1].address != address)
        at--;
    if (!at) {
        d->registers[d->count] = (wavec_register){address, 0};
        at = ++d->count;
    }
    return d->registers[at - 1].value |= bits;
}

static void set(description *d, isa_register_field field, uint32_t value)
{
    set_bits(d, isa_field_register(field), isa_field_bits(d->chip, field, value));
}

/* Programs ------------------------------------------------------------------------------------- */

typedef struct program_registers {
    isa_register low, high, rsrc1, rsrc2, user_data;
} program_registers;

#define PROGRAM(stage)                                                                             \
    {                                                                                              \
        ISA_SPI_SHADER_PGM_LO_##stage, ISA_SPI_SHADER_PGM_HI_##stage,                              \
            ISA_SPI_SHADER_PGM_RSRC1_##stage, ISA_SPI_SHADER_PGM_RSRC2_##stage,                    \
            ISA_SPI_SHADER_USER_DATA_##stage##_0                                                   \
    }

static const program_registers programs[] = {
    [WAVEC_HARDWARE_LS] = PROGRAM(LS), [WAVEC_HARDWARE_HS] = PROGRAM(HS),
    [WAVEC_HARDWARE_ES] = PROGRAM(ES), [WAVEC_HARDWARE_GS] = PROGRAM(GS),
    [WAVEC_HARDWARE_VS] = PROGRAM(VS), [WAVEC_HARDWARE_NGG] = PROGRAM(GS),
};

/* How many VGPRs after the first the vertex or evaluation shader is given. */
static uint32_t count_further_vertex_vgprs(const description *d)
{
    uint32_t read = d->details->vgprs_read >> d->details->vertex_vgpr, least = 0;
    if (d->shader->hardware_stage <= WAVEC_HARDWARE_HS)
        least = d->chip->generation < GFX11;
    else if (d->plan->has_tessellation && d->shader->stages)
        least = 2;
    return highest_bit(read | 1u << least);
}

/* Likewise for a merged GS. Its last VGPR comes with adjacency, whatever this says. */
static uint32_t count_further_primitive_vgprs(const description *d)
{
    uint32_t read = d->details->vgprs_read & (uint32_t)low_bits(d->details->vertex_vgpr);
    return MIN(highest_bit(read | 1), 3);
}

static void describe_inputs(description *d, const isa_launch *launch)
{
    uint32_t lds = align_up(launch->lds_bytes, d->chip->lds_granule) / d->chip->lds_encoding_unit;
    uint32_t vertex_vgprs = count_further_vertex_vgprs(d);
    bool evaluates = d->plan->has_tessellation && d->shader->stages;
    switch (d->shader->hardware_stage) {
    case WAVEC_HARDWARE_LS:
        set(d, ISA_LS_ALONE_VGPR_COMP_CNT, vertex_vgprs);
        set(d, ISA_LS_ALONE_LDS_SIZE, lds);
        break;
    case WAVEC_HARDWARE_HS:
        set(d, ISA_HS_MEM_ORDERED, 1);
        set(d, ISA_HS_LS_VGPR_COMP_CNT, vertex_vgprs);
        set(d, ISA_HS_OC_LDS_EN, !stage_merges_shaders(d->chip));
        set(d, ISA_HS_LDS_SIZE, lds);
        break;
    case WAVEC_HARDWARE_ES:
        set(d, ISA_ES_ALONE_VGPR_COMP_CNT, vertex_vgprs);
        set(d, ISA_ES_ALONE_OC_LDS_EN, evaluates);
        break;
    case WAVEC_HARDWARE_VS:
        set(d, ISA_VS_MEM_ORDERED, 1);
        set(d, ISA_VS_VGPR_COMP_CNT, vertex_vgprs);
        set(d, ISA_VS_OC_LDS_EN, evaluates);
        break;
    default:
        set(d, ISA_GS_MEM_ORDERED, 1);
        set(d, ISA_GS_VGPR_COMP_CNT, count_further_primitive_vgprs(d));
        set(d, ISA_GS_ES_VGPR_COMP_CNT, vertex_vgprs);
        set(d, ISA_GS_OC_LDS_EN, evaluates);
        set(d, ISA_GS_LDS_SIZE, lds);
    }
}

static void describe_program(description *d, const stage_interface *interface,
                             const code_program *code, wavec_shader *result,
                             wavec_graphics_info *info)
{
    const isa_chip *chip = d->chip;
    const program_registers *own = &programs[d->shader->hardware_stage], *entry = own;
    if (stage_is_merged(chip, d->shader))
        entry = &programs[d->shader->hardware_stage == WAVEC_HARDWARE_HS ? WAVEC_HARDWARE_LS
                                                                         : WAVEC_HARDWARE_ES];
    info->program_register = isa_register_address(chip, entry->low);
    info->program_high_register = isa_register_address(chip, entry->high);
    info->user_data_register = isa_register_address(chip, own->user_data);

    describe_inputs(d, &code->launch);
    uint32_t user_sgprs = interface->user_sgpr_count;
    result->rsrc1 = set_bits(d, own->rsrc1, stage_encode_rsrc1(code));
    result->rsrc2 = set_bits(d, own->rsrc2,
                             isa_field_bits(chip, ISA_RSRC2_SCRATCH_EN, code->scratch_bytes > 0) |
                                 isa_field_bits(chip, ISA_RSRC2_USER_SGPR, user_sgprs % 32) |
                                 isa_field_bits(chip, ISA_RSRC2_USER_SGPR_MSB, user_sgprs / 32));
    result->scratch_bytes_per_wave = stage_count_scratch_bytes_per_wave(code);
    stage_link_prolog_register(
        &info->linkage, (wavec_register){isa_register_address(chip, own->rsrc1), result->rsrc1});
}

/* The pipeline --------------------------------------------------------------------------------- */

static void describe_stages(description *d)
{
    const stage_geometry_plan *plan = d->plan;
    bool tessellates = plan->has_tessellation;
    bool passes_through = plan->is_ngg && !plan->has_geometry;
    set(d, ISA_STAGES_LS_EN, tessellates);
    set(d, ISA_STAGES_HS_EN, tessellates);
    set(d, ISA_STAGES_DYNAMIC_HS, tessellates);
    if (plan->is_ngg || plan->has_geometry)
        set(d, ISA_STAGES_ES_EN, tessellates ? ISA_ES_IS_DOMAIN_SHADER : ISA_ES_IS_VERTEX_SHADER);
    set(d, ISA_STAGES_GS_EN, plan->has_geometry);
    if (!plan->is_ngg && (plan->has_geometry || tessellates))
        set(d, ISA_STAGES_VS_EN,
            plan->has_geometry ? ISA_VS_IS_COPY_SHADER : ISA_VS_IS_DOMAIN_SHADER);
    set(d, ISA_STAGES_PRIMGEN_EN, plan->is_ngg);
    set(d, ISA_STAGES_PRIMGEN_PASSTHRU_EN, passes_through);
    set(d, ISA_STAGES_PRIMGEN_PASSTHRU_NO_MSG, passes_through && stage_has_attribute_ring(d->chip));
    set(d, ISA_STAGES_MAX_PRIMGRP_IN_WAVE, 2);
    for (uint32_t i = 0; i < d->pipeline->shader_count; i++) {
        const stage_shader *shader = &d->pipeline->shaders[i];
        bool is_narrow = shader->wave_size == 32;
        set(d, ISA_STAGES_HS_W32_EN, is_narrow && shader->hardware_stage == WAVEC_HARDWARE_HS);
        set(d, ISA_STAGES_VS_W32_EN, is_narrow && shader->hardware_stage == WAVEC_HARDWARE_VS);
        set(d, ISA_STAGES_GS_W32_EN, is_narrow && shader->hardware_stage == WAVEC_HARDWARE_NGG);
    }
}

static void describe_patches(description *d)
{
    const stage_tessellation_plan *t = &d->plan->tessellation;
    set(d, ISA_NUM_PATCHES, t->patches);
    set(d, ISA_HS_NUM_INPUT_CP, t->input_vertices);
    set(d, ISA_HS_NUM_OUTPUT_CP, t->output_vertices);
    set(d, ISA_PRIM_TYPE, ISA_PRIM_TYPE_PATCH);
    set(d, ISA_NUM_INPUT_CP, t->input_vertices);
}

static void describe_tessellator(description *d)
{
    const ir_graphics *modes = stage_tessellation_modes(d->pipeline);
    ir_primitive domain = d->plan->tessellation.domain;
    bool is_flipped = d->pipeline->state.flags & WAVEC_DOMAIN_LOWER_LEFT;
    bool is_clockwise = (modes->winding == IR_CLOCKWISE) != is_flipped;
    set(d, ISA_TF_TYPE,
        domain == IR_LINES   ? ISA_TF_ISOLINES
        : domain == IR_QUADS ? ISA_TF_QUADS
                             : ISA_TF_TRIANGLES);
    set(d, ISA_TF_PARTITIONING,
        modes->spacing == IR_ODD_SPACING    ? ISA_TF_FRACTIONAL_ODD
        : modes->spacing == IR_EVEN_SPACING ? ISA_TF_FRACTIONAL_EVEN
                                            : ISA_TF_INTEGER);
    set(d, ISA_TF_TOPOLOGY,
        modes->point_mode    ? ISA_TF_TO_POINTS
        : domain == IR_LINES ? ISA_TF_TO_LINES
        : is_clockwise       ? ISA_TF_TO_CLOCKWISE
                             : ISA_TF_TO_ANTICLOCKWISE);
}

static void describe_amplification(description *d)
{
    const stage_group_plan *group = &d->plan->group;
    set(d, ISA_MAX_VERT_OUT, group->max_emitted);
    set(d, ISA_GS_INSTANCE_ENABLE, group->invocations > 1);
    set(d, ISA_GS_INSTANCE_CNT, group->invocations);
    set(d, ISA_EN_MAX_VERT_OUT_PER_GS_INSTANCE, group->splits_invocations);
    /* A merged shader scales the indices of its vertices itself. */
    set_bits(d, ISA_VGT_ESGS_RING_ITEMSIZE,
             stage_merges_shaders(d->chip) ? 1 : group->input_stride / 4);
}

static void describe_group(description *d, uint32_t vertices)
{
    const stage_group_plan *group = &d->plan->group;
    set(d, ISA_ES_VERTS_PER_SUBGRP, vertices);
    set(d, ISA_GS_PRIMS_PER_SUBGRP, group->primitives);
    set(d, ISA_GS_INST_PRIMS_IN_SUBGRP, group->primitives * group->invocations);
    set(d, ISA_MAX_PRIMS_PER_SUBGROUP, group->output_vertices);
}

/* Before GFX10.3 the limit is looked at only after a primitive's vertices have all been added. */
static uint32_t leave_room_for_primitive(const stage_group_plan *group)
{
    return group->vertices - (group->primitive_vertices - 1);
}

static void describe_legacy_gs(description *d)
{
    const stage_group_plan *group = &d->plan->group;
    bool is_merged = stage_merges_shaders(d->chip);
    describe_amplification(d);
    if (is_merged)
        describe_group(d, leave_room_for_primitive(group));
    set(d, ISA_GS_MODE, ISA_GS_MODE_GEOMETRY);
    set(d, ISA_GS_CUT_MODE, group->max_emitted <= 128 ? 3 : 2); /* room for 1024 >> mode */
    set(d, ISA_GS_ES_WRITE_OPTIMIZE, !is_merged);
    set(d, ISA_GS_WRITE_OPTIMIZE, 1);
    set(d, ISA_GS_ONCHIP, is_merged);

    /* The three other streams are empty, and so start where the first ends. */
    uint32_t dwords = group->emitted_dwords * group->max_emitted;
    set_bits(d, ISA_VGT_GSVS_RING_ITEMSIZE, dwords);
    set_bits(d, ISA_VGT_GS_VERT_ITEMSIZE, group->emitted_dwords);
    for (unsigned i = 0; i < 3; i++) {
        set_bits(d, ISA_VGT_GSVS_RING_OFFSET_1 + i, dwords);
        set_bits(d, ISA_VGT_GS_VERT_ITEMSIZE_1 + i, 0);
    }
}

/* GFX10 takes no limit below these. A geometry shader's primitives end its workgroup anyway. */
static uint32_t limit_ngg_vertices(const description *d)
{
    const stage_group_plan *group = &d->plan->group;
    if (d->chip->generation == GFX10_1)
        return MAX(leave_room_for_primitive(group), 24);
    return MAX(group->vertices, d->chip->generation == GFX10_3 ? 29u : 3u);
}

static void describe_ngg(description *d)
{
    const stage_group_plan *group = &d->plan->group;
    uint32_t vertices = limit_ngg_vertices(d);
    describe_amplification(d);
    describe_group(d, vertices);
    set(d, ISA_MAX_VERTS_PER_SUBGROUP, group->output_vertices);
    set(d, ISA_PRIM_AMP_FACTOR, group->max_emitted);
    set(d, ISA_IDX0_EXPORT_FORMAT, ISA_EXPORTS_ONE_COMPONENT);
    set(d, ISA_GE_PRIMS_PER_SUBGRP, group->primitives);
    set(d, ISA_GE_VERTS_PER_SUBGRP, vertices);
}

/* GFX10.1 may hang unless NGG's groups leave room for all that one more primitive can add. */
static uint32_t limit_vertex_group(const description *d)
{
    enum { ANY_VERTICES = 256, MOST_ADDED = 5 };
    if (!d->plan->is_ngg)
        return ANY_VERTICES;
    return limit_ngg_vertices(d) - (d->chip->generation == GFX10_1 ? MOST_ADDED : 0);
}

/* How the geometry engine of GFX10 and later deals a draw out to the shader engines. */
static void describe_distribution(description *d)
{
    enum { GFX11_PRIMITIVES = 252, PLAIN_PRIMITIVES = 128 };
    const stage_geometry_plan *plan = d->plan;
    uint32_t primitives = plan->group.primitives ? plan->group.primitives : PLAIN_PRIMITIVES;
    if (plan->has_tessellation)
        primitives = plan->tessellation.patches;
    set(d, ISA_GE_PRIM_GRP_SIZE, d->chip->generation >= GFX11 ? GFX11_PRIMITIVES : primitives);
    set(d, ISA_GE_BREAK_AT_EOI, plan->counts_patches);
    if (!plan->has_tessellation) {
        set(d, ISA_GE_VERT_GRP_SIZE, limit_vertex_group(d));
    } else if (!plan->is_ngg && !plan->has_geometry) { /* GFX10 demands these even so */
        set(d, ISA_ES_VERTS_PER_SUBGRP, 250);
        set(d, ISA_GS_PRIMS_PER_SUBGRP, 126);
        set(d, ISA_GS_INST_PRIMS_IN_SUBGRP, 126);
    }
}

static void describe_primitive_id(description *d)
{
    const stage_geometry_plan *plan = d->plan;
    bool is_from_vertices = plan->adds_primitive_id && !plan->has_tessellation;
    set(d, ISA_PRIMITIVEID_EN,
        plan->adds_primitive_id || (plan->counts_patches && (plan->is_ngg || !plan->has_geometry)));
    set(d, ISA_NGG_DISABLE_PROVOK_REUSE, plan->is_ngg && is_from_vertices);
    if (plan->is_ngg || !plan->has_geometry)
        set(d, ISA_GS_MODE,
            !plan->is_ngg && is_from_vertices ? ISA_GS_MODE_PRIMITIVE_ID : ISA_GS_MODE_OFF);
}

static void describe_exports(description *d)
{
    const stage_geometry_details *e = d->details;
    uint32_t parameters = d->plan->parameter_count;
    uint32_t distances = e->clip_distances + e->cull_distances;
    bool has_misc = e->has_point_size || e->has_layer || e->has_viewport || e->has_shading_rate;
    if (d->plan->has_tessellation || d->plan->has_geometry)
        set(d, ISA_OUTPRIM_TYPE, stage_count_rasterised_vertices(d->pipeline) - 1);
    set(d, ISA_VS_EXPORT_COUNT, MAX(parameters, 1) - 1);
    set(d, ISA_NO_PC_EXPORT, !parameters);
    set(d, ISA_POS_EXPORT_FORMATS,
        ISA_EXPORTS_FOUR_COMPONENTS * 0x1111 & (uint32_t)low_bits(4 * e->position_exports));

    set(d, ISA_CLIP_DIST_ENA, (uint32_t)low_bits(e->clip_distances));
    set(d, ISA_CULL_DIST_ENA, (uint32_t)low_bits(distances)); /* what clips also culls */
    set(d, ISA_VS_OUT_CCDIST0_VEC_ENA, distances > 0);
    set(d, ISA_VS_OUT_CCDIST1_VEC_ENA, distances > 4);
    set(d, ISA_USE_VTX_POINT_SIZE, e->has_point_size);
    set(d, ISA_USE_VTX_RENDER_TARGET_INDX, e->has_layer);
    set(d, ISA_USE_VTX_VIEWPORT_INDX, e->has_viewport);
    set(d, ISA_USE_VTX_VRS_RATE, e->has_shading_rate);
    set(d, ISA_VS_OUT_MISC_VEC_ENA, has_misc);
    set(d, ISA_VS_OUT_MISC_SIDE_BUS_ENA,
        has_misc || (d->chip->generation >= GFX10_3 && e->position_exports > 1));
    set(d, ISA_REUSE_OFF, e->has_viewport && d->chip->generation < GFX9);
}

void stage_describe_geometry(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info)
{
    const stage_geometry_plan *plan = p->layouts;
    description d = {p,
                     plan,
                     p->chip,
                     shader,
                     shader->details,
                     ARENA_NEW(p->arena, wavec_register, MAX_REGISTERS),
                     0};
    info->linkage = shader->linkage;
    describe_program(&d, interface, code, result, info);
    if (shader == p->shaders)
        describe_stages(&d);
    if (shader->hardware_stage == WAVEC_HARDWARE_HS) {
        describe_patches(&d);
        info->demands = plan->counts_patches ? WAVEC_NEEDS_PATCH_IDS : 0;
    }
    if (stage_contains(shader, WAVEC_STAGE_TESSELLATION_EVALUATION))
        describe_tessellator(&d);
    if (shader->hardware_stage == WAVEC_HARDWARE_GS)
        describe_legacy_gs(&d);
    if (shader->hardware_stage == WAVEC_HARDWARE_NGG)
        describe_ngg(&d);
    if (shader->hardware_stage >= WAVEC_HARDWARE_VS) {
        if (p->chip->generation >= GFX10_1)
            describe_distribution(&d);
        describe_primitive_id(&d);
        describe_exports(&d);
        if (plan->has_tessellation || plan->has_geometry)
            info->primitive_vertices = stage_count_rasterised_vertices(p);
        memcpy(info->linkage.words, &plan->outputs, sizeof plan->outputs);
    }
    info->registers = d.registers;
    info->register_count = d.count;
}
