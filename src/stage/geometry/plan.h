/* What the stages before the rasteriser agree on before any is lowered: where each value lies on
 * its way to the next stage, and how much work a group of waves takes. */
#ifndef WAVEC_STAGE_GEOMETRY_PLAN_H
#define WAVEC_STAGE_GEOMETRY_PLAN_H

#include "stage/graphics.h"
#include "stage/linkage.h"

enum { STAGE_SLOT_BYTES = 16 };

/* Slots in memory, in their own order, so that an array stays one. */
typedef struct stage_slot_layout {
    uint8_t places[IR_IO_COUNT]; /* one more than the place, or 0 */
    uint8_t vertex_slots, patch_slots;
} stage_slot_layout;

static inline uint32_t stage_offset_in(const stage_slot_layout *layout, unsigned slot,
                                       unsigned component)
{
    return (layout->places[slot] - 1u) * STAGE_SLOT_BYTES + 4 * component;
}

typedef struct stage_tessellation_plan {
    uint8_t domain; /* an ir_primitive */
    uint32_t input_vertices, output_vertices;
    uint32_t patches;  /* in a workgroup */
    bool shares_lanes; /* each invocation runs where its own vertex has just run */

    stage_slot_layout inputs;           /* in LDS, from the vertex shader */
    stage_slot_layout kept;             /* in LDS after them: the outputs that are read back */
    stage_slot_layout passed;           /* in the ring, for the evaluation shader */
    uint32_t input_stride, kept_stride; /* of a vertex, and of a patch */
    uint32_t kept_start, lds_bytes;
} stage_tessellation_plan;

/* A GS or NGG workgroup, which the hardware calls a subgroup. */
typedef struct stage_group_plan {
    uint32_t primitive_vertices;       /* of an input primitive */
    uint32_t vertices, primitives;     /* the most that it takes in */
    uint32_t invocations, max_emitted; /* of the geometry shader; 1 without one */
    bool splits_invocations;           /* each gets a workgroup of its own */
    uint32_t output_vertices, threads, lds_bytes;

    stage_slot_layout inputs;
    uint32_t input_stride;
    uint8_t emitted[IR_IO_COUNT]; /* the components that an emitted vertex keeps */
    uint32_t emitted_dwords;

    /* NGG's LDS after the inputs: the emitted vertices, and what compacts them. */
    uint32_t emitted_start, emitted_stride, flags_start, sources_start, counts_start;
} stage_group_plan;

typedef struct stage_geometry_plan {
    ir_io_usage usage[STAGE_COUNT];
    bool has_tessellation, has_geometry, is_ngg;
    wavec_stage vertex_source; /* what feeds the geometry shader or the rasteriser */
    wavec_stage last;

    stage_output_linkage outputs;
    uint32_t parameter_count;
    bool adds_primitive_id, adds_layer; /* to the last stage's own outputs */
    bool counts_patches;                /* some stage reads a patch's ID */

    stage_tessellation_plan tessellation;
    stage_group_plan group;
} stage_geometry_plan;

static inline bool stage_is_patch_slot(unsigned slot)
{
    return slot >= IR_IO_PATCH && slot <= IR_IO_TESS_INNER;
}

/* From GFX9 on, LS is part of HS, and ES of GS. */
static inline bool stage_merges_shaders(const isa_chip *chip)
{
    return chip->generation >= GFX9;
}

static inline bool stage_has_attribute_ring(const isa_chip *chip)
{
    return chip->generation >= GFX11;
}

/* layouts.c */

void stage_plan_tessellation(const stage_pipeline *p, stage_geometry_plan *plan);
/* Whether a control shader's input is still in the register where the vertex shader left it. */
bool stage_is_input_at_hand(const stage_tessellation_plan *t, const ir_function *control,
                            const ir_inst *input);
/* What a geometry shader's invocations read and emit. Requires: the parameters chosen. */
void stage_plan_invocations(const stage_pipeline *p, stage_geometry_plan *plan);
/* Whether those of one primitive emit more than an NGG workgroup can hold. */
bool stage_must_split_invocations(const stage_pipeline *p, const stage_geometry_plan *plan);
/* Requires: the invocations planned, and NGG chosen or not. */
void stage_plan_group(const stage_pipeline *p, stage_geometry_plan *plan, uint32_t wave_size);

/* The modes of whichever tessellation stage is there. Null if neither is. */
const ir_graphics *stage_tessellation_modes(const stage_pipeline *p);

#endif
