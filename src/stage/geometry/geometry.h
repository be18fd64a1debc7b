/* The state that the parts of lowering share while they build one hardware shader. */
#ifndef WAVEC_STAGE_GEOMETRY_GEOMETRY_H
#define WAVEC_STAGE_GEOMETRY_GEOMETRY_H

#include "stage/geometry/plan.h"
#include "stage/vertex_fetch.h"

enum { STAGE_MAX_INPUT_VGPRS = 9 };

/* The SGPRs that the hardware fills. */
typedef enum stage_system_sgpr {
    STAGE_WAVE_INFO,  /* lanes of the first half in 7:0, of the second in 15:8; see arguments.c */
    STAGE_GROUP_INFO, /* NGG: the most vertices that the workgroup may export, in 20:12 */
    STAGE_HS_WAVE_INDEX,
    STAGE_GS_WAVE_ID,
    STAGE_PATCH_RING_OFFSET,
    STAGE_FACTOR_RING_OFFSET,
    STAGE_ES_RING_OFFSET,
    STAGE_GS_RING_OFFSET,
    STAGE_ATTRIBUTE_RING_OFFSET,
    STAGE_SYSTEM_SGPR_COUNT
} stage_system_sgpr;

/* What lowering leaves for the registers. */
typedef struct stage_geometry_details {
    uint16_t vgprs_read; /* a bit for each */
    uint8_t vertex_vgpr; /* the first of a vertex or evaluation shader's */
    uint8_t position_exports;
    uint8_t clip_distances, cull_distances;
    bool has_point_size, has_layer, has_viewport, has_shading_rate;
} stage_geometry_details;

typedef struct stage_geometry {
    stage_lowering stage;
    ir_builder *builder;
    const stage_pipeline *pipeline;
    const stage_geometry_plan *plan;
    const isa_chip *chip;
    stage_shader *shader;
    stage_geometry_details *details;

    stage_argument sgprs[STAGE_SYSTEM_SGPR_COUNT], vgprs[STAGE_MAX_INPUT_VGPRS];
    stage_argument vertex_buffers, rings, main_shader;
    stage_argument base_vertex, base_instance, draw_index, view_index, primitive_vertices;
    stage_attributes attributes;

    wavec_stage current;              /* the stage being spliced */
    ir_value outputs[IR_IO_COUNT][4]; /* the latest outputs collected, as words */
    uint32_t sure_emissions;          /* those that every invocation reaches */
} stage_geometry;

static inline bool stage_contains(const stage_shader *shader, wavec_stage stage)
{
    return shader->stages >> stage & 1;
}

static inline bool stage_is_merged(const isa_chip *chip, const stage_shader *shader)
{
    return stage_merges_shaders(chip) && shader->hardware_stage != WAVEC_HARDWARE_VS;
}

static inline bool stage_is_one_wave(const stage_geometry *g)
{
    return g->shader->launch.workgroup_size <= g->shader->wave_size;
}

/* lower.c */

/* Builds a stage where the builder stands, if the shader contains it. */
void stage_run(stage_geometry *g, wavec_stage stage);

/* Opens an `if` for the lanes that run the first or the second half of a merged shader. */
void stage_begin_half(stage_geometry *g, unsigned half, bool is_in_every_wave);

/* arguments.c */

void stage_add_geometry_arguments(stage_geometry *g);
void stage_count_geometry_arguments(stage_geometry *g);

ir_value stage_read_sgpr(stage_geometry *g, stage_system_sgpr sgpr);
ir_value stage_read_vgpr(stage_geometry *g, unsigned vgpr);
ir_value stage_read_vgpr_bits(stage_geometry *g, unsigned vgpr, unsigned first, unsigned count);
ir_value stage_read_system_value(stage_geometry *g, ir_system_value_kind kind);
void stage_read_attributes(stage_geometry *g);

/* Within the workgroup. */
ir_value stage_read_wave_index(stage_geometry *g);
ir_value stage_read_thread_index(stage_geometry *g);
ir_value stage_read_patch_index(stage_geometry *g);

/* That of a GS or NGG lane's primitive. */
ir_value stage_read_primitive_id(stage_geometry *g);

/* memory.c */

/* x * scale + y. The last may be IR_NONE. */
ir_value stage_scale_and_add(ir_builder *b, ir_value x, uint32_t scale, ir_value y);
void stage_assume_below(ir_builder *b, ir_value value, uint32_t limit);
ir_value stage_lanes_below(ir_builder *b, ir_value count, bool is_never_empty);

/* Of a dword. `start` is a multiple of `align`. */
typedef struct stage_address {
    ir_value start;
    uint32_t offset, align;
} stage_address;

ir_value stage_load_lds(ir_builder *b, stage_address at);
void stage_store_lds(ir_builder *b, stage_address at, ir_value value);
/* g->outputs, as the vertex that has the lane's index in the workgroup. */
void stage_store_outputs_to_lds(stage_geometry *g, const stage_slot_layout *layout,
                                uint32_t stride);
void stage_synchronise_lds(ir_builder *b, ir_scope scope);
/* Waits until the wave's stores can be seen by the stages that follow. */
void stage_finish_stores(ir_builder *b);
void stage_send_message(ir_builder *b, unsigned message, ir_value m0);

/* The descriptor of a ring, with this stride. */
ir_value stage_load_ring(stage_geometry *g, wavec_ring ring, uint32_t stride);
ir_value stage_load_from_ring(stage_geometry *g, wavec_ring ring, stage_address at);
void stage_store_to_ring(stage_geometry *g, wavec_ring ring, stage_address at, ir_value value);

/* Through a descriptor that swizzles. The index and the lane's offset may be IR_NONE. */
typedef struct stage_ring_element {
    ir_value descriptor, index, lane_offset, wave_offset;
    uint32_t offset;
} stage_ring_element;

void stage_store_ring_element(ir_builder *b, const stage_ring_element *at, ir_value value);

/* exports.c */

enum { STAGE_EXPORT_POSITION = 12, STAGE_EXPORT_PRIMITIVE = 20, STAGE_EXPORT_PARAMETER = 32 };

void stage_export(ir_builder *b, ir_export how, const ir_value channels[4]);
bool stage_has_stores_for_pixels(const stage_geometry *g);
stage_ring_element stage_locate_parameters(stage_geometry *g, ir_value vertex);
void stage_store_parameter(stage_geometry *g, stage_ring_element at, unsigned slot,
                           const ir_value channels[4]);
/* Hands g->outputs to the rasteriser. */
void stage_export_vertex(stage_geometry *g);

/* tessellation.c */

void stage_build_tessellation_control(stage_geometry *g); /* LS, HS, or both */
ir_value stage_lower_control_inst(stage_geometry *g, const ir_inst *inst, const ir_value *srcs);
ir_value stage_load_evaluation_input(stage_geometry *g, ir_io io, const ir_value *srcs);

/* geometry_inputs.c */

/* Runs the vertex or evaluation shader, and leaves its outputs for the geometry shader. */
void stage_feed_geometry(stage_geometry *g);
ir_value stage_load_geometry_input(stage_geometry *g, ir_io io, const ir_value *srcs);

/* legacy_gs.c */

void stage_build_legacy_gs(stage_geometry *g);
void stage_build_copy_shader(stage_geometry *g);
void stage_emit_to_ring(stage_geometry *g, ir_value index);
void stage_cut_strip(stage_geometry *g);

/* ngg.c */

void stage_build_passthrough(stage_geometry *g);
void stage_build_ngg_gs(stage_geometry *g);
void stage_emit_to_lds(stage_geometry *g, ir_value index, ir_value index_in_strip);

#endif
