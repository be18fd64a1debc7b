/* What a graphics shader looks like from the front end until its stage is lowered.
 *
 * Inputs and outputs are read and written a component at a time, by imm.io. A component has 4
 * bytes, or 2 that lie in the low half; a double takes two. The `vertex` source is IR_NONE unless
 * the variable is an array by vertex. The `slot` source, which is added to imm.io.slot, is IR_NONE
 * unless the array lives in memory: the inputs of tessellation and geometry shaders, and the
 * outputs of a control shader. A fragment shader has `input` for flat inputs and, with a constant
 * vertex, for per-vertex ones, and `interpolate` for the rest.
 *
 * Only a control shader reads its outputs, and writes them as it goes. In other stages they are
 * variables, each stored once if anything wrote it: before each emit_vertex, or else at the end of
 * the function, outside any construct.
 *
 * Whether a fragment is alive is a variable too, which starts as IR_IS_COVERED. Demoting clears it,
 * and discarding also breaks to the end. Writes to memory are in an `if` on it. So helper lanes
 * need nothing of the optimiser or of the exec mask but keep_lanes. That stands outside any
 * construct, after one in which lanes may have died, and says that the others are from then on
 * needed only as helpers. Derivatives are differences of swizzles. */
#ifndef WAVEC_IR_GRAPHICS_H
#define WAVEC_IR_GRAPHICS_H

#include "ir/builder.h"

/* A slot has four components. */
typedef enum ir_io_slot {
    IR_IO_GENERIC,                    /* by location: attributes, varyings and colours */
    IR_IO_PATCH = IR_IO_GENERIC + 32, /* likewise */
    IR_IO_TESS_OUTER = IR_IO_PATCH + 32,
    IR_IO_TESS_INNER,
    IR_IO_POSITION,
    IR_IO_POINT_SIZE,
    IR_IO_CLIP, /* two slots each */
    IR_IO_CULL = IR_IO_CLIP + 2,
    IR_IO_LAYER = IR_IO_CULL + 2,
    IR_IO_VIEWPORT,
    IR_IO_PRIMITIVE_ID,
    IR_IO_SHADING_RATE,
    /* What only a fragment shader reads, by `interpolate`. Until it is linked, an evaluation shader
     * that does not know its domain has its third coordinate as an input from the second. */
    IR_IO_POINT_COORD,
    IR_IO_BARYCENTRIC,
    /* What only it writes. */
    IR_IO_DUAL_SOURCE,
    IR_IO_DEPTH,
    IR_IO_STENCIL,
    IR_IO_SAMPLE_MASK,
    IR_IO_COUNT
} ir_io_slot;

typedef enum ir_number { IR_NUMBER_FLOAT, IR_NUMBER_UINT, IR_NUMBER_SINT } ir_number;
typedef enum ir_interpolation { IR_PERSPECTIVE, IR_LINEAR } ir_interpolation;

typedef enum ir_place {
    IR_AT_CENTER,
    IR_AT_CENTROID,
    IR_AT_OWN_SAMPLE,
    IR_AT_SAMPLE, /* the source is its index */
    IR_AT_OFFSET  /* the source is two floats */
} ir_place;

typedef enum ir_primitive {
    IR_NO_PRIMITIVE,
    IR_POINTS,
    IR_LINES, /* also isolines, and strips of them */
    IR_TRIANGLES,
    IR_QUADS,
    IR_LINES_ADJACENCY,
    IR_TRIANGLES_ADJACENCY
} ir_primitive;

typedef enum ir_spacing {
    IR_NO_SPACING,
    IR_EQUAL_SPACING,
    IR_ODD_SPACING,
    IR_EVEN_SPACING
} ir_spacing;

typedef enum ir_winding { IR_NO_WINDING, IR_CLOCKWISE, IR_COUNTER_CLOCKWISE } ir_winding;
typedef enum ir_depth_promise { IR_DEPTH_ANY, IR_DEPTH_LESS, IR_DEPTH_GREATER } ir_depth_promise;

enum {
    IR_MAX_PATCH_VERTICES = 32,
    IR_MAX_GEOMETRY_INVOCATIONS = 127,
    IR_MAX_EMITTED_VERTICES = 1024
};

/* The entry point's stage and modes. What it does not state is zero. */
typedef struct ir_graphics {
    uint8_t stage;                          /* a wavec_stage */
    uint8_t clip_distances, cull_distances; /* that it writes, or as a fragment shader reads */

    /* Either tessellation stage may state these. Linking gives both the same. */
    uint8_t domain; /* an ir_primitive */
    uint8_t spacing, winding;
    bool point_mode;

    uint16_t output_vertices; /* of a patch; or the most that a geometry shader emits */
    uint8_t input_primitive, output_primitive, invocations;

    bool early_tests, post_depth_coverage;
    bool shades_samples; /* it declares a sample's ID or position, or an input at one */
    uint8_t depth_promise;
} ir_graphics;

/* What a function reads and writes: for each slot, a bit for each component. */
typedef struct ir_io_usage {
    uint8_t inputs[IR_IO_COUNT], outputs[IR_IO_COUNT], loaded_outputs[IR_IO_COUNT];
} ir_io_usage;

void ir_find_io_usage(const ir_function *f, ir_io_usage *usage);

/* Whether the access may touch one of a set of components, such as those of ir_io_usage. */
static inline bool ir_reaches_any(ir_io io, const uint8_t *components)
{
    unsigned all = components[io.slot];
    for (unsigned i = 1; i < io.slot_count; i++)
        all |= components[io.slot + i];
    return all >> io.component & 1;
}

/* What the other two leave of 1 in a triangle, and otherwise 0. */
ir_value ir_build_third_tess_coord(ir_builder *b, ir_primitive domain);

/* Whether it has imm.io. */
static inline bool ir_is_io(const ir_inst *inst)
{
    return inst->op >= ir_op_input && inst->op <= ir_op_store_output;
}

/* Whether it is one of the operations that this file describes. */
static inline bool ir_is_stage_op(const ir_inst *inst)
{
    return inst->op >= ir_op_input && inst->op <= ir_op_keep_lanes;
}

/* For the validator: returns what is wrong with such an operation, or null. */
const char *ir_check_stage_op(const ir_function *f, const ir_inst *inst);

static inline bool ir_varies_by_lane(ir_system_value_kind kind)
{
    if (kind < IR_VERTEX_INDEX)
        return kind <= IR_LOCAL_ID_Z || kind == IR_LOCAL_INDEX;
    return (kind < IR_BASE_VERTEX || kind > IR_VIEW_INDEX) && kind != IR_PATCH_VERTICES;
}

static inline unsigned ir_system_value_size(ir_system_value_kind kind)
{
    return kind == IR_FRONT_FACING || kind == IR_IS_COVERED ? IR_BOOL : 4;
}

#endif
