/* The state that the parts of fragment lowering share. */
#ifndef WAVEC_STAGE_FRAGMENT_FRAGMENT_H
#define WAVEC_STAGE_FRAGMENT_FRAGMENT_H

#include "stage/fragment/exports.h"
#include "stage/lowering.h"

/* What the hardware puts in LDS for an attribute. */
typedef enum fragment_attribute_mode {
    FRAGMENT_SINGLES, /* P0, P10 and P20 */
    FRAGMENT_HALVES,
    FRAGMENT_FLAT,        /* the provoking vertex's bits as P0 */
    FRAGMENT_VERTICES,    /* the bits of all three, in the order of the barycentrics */
    FRAGMENT_API_VERTICES /* the same, in the order that they were drawn */
} fragment_attribute_mode;

typedef struct fragment_attribute {
    uint8_t slot, mode;
} fragment_attribute;

/* What a fragment shader's wavec_linkage holds. */
typedef struct fragment_linkage {
    fragment_outputs outputs;
    fragment_attribute attributes[WAVEC_MAX_VARYINGS];
    uint8_t attribute_count;
    uint8_t epilog_wave_size; /* 0 if it takes no epilog */
} fragment_linkage;

_Static_assert(sizeof(fragment_linkage) <= sizeof(wavec_linkage), "it must fit");

/* What lowering leaves for the registers. */
typedef struct fragment_shader {
    fragment_linkage linkage;
    fragment_export_plan plan; /* unless there is an epilog */
    uint32_t pixel_inputs;     /* a bit for each isa_pixel_input */
    bool has_epilog, shades_samples, reads_provoking_vertex;
} fragment_shader;

/* An attribute's channel as it stood before any construct: P0, P10 and P20. */
typedef struct fragment_plane {
    uint32_t channel;
    ir_value terms[3];
} fragment_plane;

typedef struct fragment_lowering {
    stage_lowering stage;
    const stage_pipeline *pipeline;
    const isa_chip *chip;
    ir_function *source;
    fragment_shader *shader;

    bool needs_quads, needs_topology, writes_memory;
    uint8_t exit_flags; /* an ir_lane_flag for the export with which the shader may end early */
    u32_array nested_offsets; /* interpolations that lanes ask for at points of their own */

    stage_argument pixel_input[ISA_PIXEL_INPUT_COUNT]; /* the first, if it has several VGPRs */
    stage_argument primitive_mask, provoking_vertices, sample_positions, view_index, epilog;
    stage_argument primitive_vertices;

    ir_value covered;
    ir_value slopes[2][2][2]; /* by ir_interpolation, of i and j, along x and y */
    ARRAY(fragment_plane) planes;
    ir_value outputs[FRAGMENT_OUTPUT_COUNT + 1];
    uint8_t output_numbers[FRAGMENT_OUTPUT_COUNT];
    ir_value survivors; /* the lanes to keep for the exports, if not all that are active */
} fragment_lowering;

/* From GFX11 on, a quad loads an attribute to its lanes, which then read each other's. */
static inline bool fragment_loads_parameters(const isa_chip *chip)
{
    return isa_has_op(chip, lds_param_load);
}

static inline bool fragment_is_at_own_point(const ir_inst *inst)
{
    return inst->op == ir_op_interpolate && inst->imm.io.place >= IR_AT_SAMPLE;
}

/* Each lane of a quad reads lane ((own & keep) | set) ^ flip of it. */
static inline ir_value fragment_swizzle(ir_builder *b, ir_value x, unsigned keep, unsigned set,
                                        unsigned flip)
{
    ir_imm imm = {0};
    imm.swizzle.keep = (uint8_t)((b->function->target.wave_size - 4u) | keep);
    imm.swizzle.set = (uint8_t)set;
    imm.swizzle.flip = (uint8_t)flip;
    return ir_build(b, ir_op_swizzle, 4, &x, 1, imm);
}

/* lanes.c */

/* Edits the source, so that lanes are turned off where they should be. */
void stage_arrange_lanes(fragment_lowering *l);

/* interpolation.c */

void stage_survey_interpolation(fragment_lowering *l, ir_io io);
void stage_prepare_interpolation(fragment_lowering *l, ir_builder *b);
ir_value stage_read_varying(fragment_lowering *l, ir_builder *b, const ir_inst *inst,
                            const ir_value *srcs);

/* built_ins.c */

void stage_survey_built_ins(fragment_lowering *l);
ir_value stage_read_built_in(const fragment_lowering *l, ir_builder *b, ir_system_value_kind kind);

/* outputs.c */

void stage_survey_output(fragment_lowering *l, ir_io io);
void stage_keep_output(fragment_lowering *l, ir_io io, ir_value value);
void stage_export_outputs(const fragment_lowering *l, ir_builder *b);
void stage_jump_to_epilog(const fragment_lowering *l, ir_builder *b);

/* epilog.c */

/* What the main shader must allocate on the epilog's behalf. */
isa_register_count stage_count_epilog_registers(const fragment_outputs *outputs);

#endif
