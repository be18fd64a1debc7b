/* Image instructions: image_read, image_store and image_atomic.
 *
 * They have many optional sources, so they are built from, and unpacked into, a table of slots.
 * Only the slots in use become sources. */
#ifndef WAVEC_IR_IMAGE_H
#define WAVEC_IR_IMAGE_H

#include "base/scanner.h"
#include "ir/builder.h"

typedef enum ir_image_kind {
    /* These give up to four channels, or one if they have a REFERENCE and do not gather. */
    IR_IMAGE_SAMPLE, /* without LOD or gradients, the level follows from the quad's coordinates */
    IR_IMAGE_GATHER, /* always four, of `component`; from level 0 if it has a LOD of 0 */
    IR_IMAGE_FETCH,  /* one texel, by integer coordinates; also reads a storage image */
    IR_IMAGE_LOD,    /* the level that would be sampled, and the unclamped LOD */
    /* These give 32-bit integers, and are gone once the stage is lowered. */
    IR_IMAGE_SIZE, /* each dimension at LOD (if any), then for an array the layers or cubes */
    IR_IMAGE_LEVELS,
    IR_IMAGE_SAMPLES,

    IR_IMAGE_STORE, /* DATA has up to four channels */
    IR_IMAGE_ATOMIC /* on 32 or 64 bits */
} ir_image_kind;

typedef enum ir_image_dim {
    IR_DIM_1D,
    IR_DIM_2D,
    IR_DIM_3D,
    IR_DIM_CUBE,
    IR_DIM_BUFFER
} ir_image_dim;

/* All but the first four have 32 bits, and are in the order that the hardware takes them. A cube
 * is sampled by a direction in X, Y and Z; otherwise its Z is the face, plus six times the cube. */
typedef enum ir_image_slot {
    IR_SLOT_IMAGE,   /* from `descriptor`: 32 bytes, or 16 for a texel buffer */
    IR_SLOT_SAMPLER, /* from `sampler` */
    IR_SLOT_DATA,
    IR_SLOT_EXPECTED, /* of a compare-exchange */
    IR_SLOT_OFFSET_X, /* once the stage is lowered, all three packed */
    IR_SLOT_OFFSET_Y,
    IR_SLOT_OFFSET_Z,
    IR_SLOT_BIAS,
    IR_SLOT_REFERENCE,
    IR_SLOT_DDX, /* three of each */
    IR_SLOT_DDY = IR_SLOT_DDX + 3,
    IR_SLOT_X = IR_SLOT_DDY + 3,
    IR_SLOT_Y,
    IR_SLOT_Z,
    IR_SLOT_LAYER,
    IR_SLOT_SAMPLE,
    IR_SLOT_LOD,
    IR_SLOT_MIN_LOD,
    IR_SLOT_COUNT
} ir_image_slot;

/* Kept in the instruction's immediate. */
typedef struct ir_image_form {
  uint32_t slots : IR_SLOT_COUNT; /* those in use; ir_build_image works it out */
    uint32_t kind : 4, dim : 3;
    uint32_t has_integers : 1; /* the channels are not floats */
    uint32_t is_array : 1;     /* of a SIZE, which has no LAYER to show it */
    uint32_t has_halves : 1;   /* each channel has 16 bits, not 32 */
    uint8_t access, scope;     /* as in ir_memory */
    uint8_t atomic_op;
    uint8_t component : 7;
    uint8_t is_sparse : 1; /* a word follows the channels, and is 0 if the texels are resident */
} ir_image_form;

typedef struct ir_image {
    ir_image_form form;
    unsigned size; /* of the result */
    ir_value slots[IR_SLOT_COUNT];
} ir_image;

/* What the `cube` operation makes of a direction, by imm.index. */
typedef enum ir_cube_part { IR_CUBE_FACE, IR_CUBE_S, IR_CUBE_T, IR_CUBE_TWICE_MAJOR } ir_cube_part;

static inline bool ir_is_image_query(ir_image_kind kind)
{
    return kind >= IR_IMAGE_SIZE && kind <= IR_IMAGE_SAMPLES;
}

static inline bool ir_is_image_op(const ir_inst *inst)
{
    return inst->op >= ir_op_image_read && inst->op <= ir_op_image_atomic;
}

ir_value ir_build_image(ir_builder *b, const ir_image *image);
ir_image ir_unpack_image(const ir_inst *inst, const ir_value *srcs);

/* For the text form and the validator. The check returns what is wrong, or null. */
const char *ir_describe_image(arena *a, const ir_inst *inst);
void ir_parse_image(scanner *s, ir_inst *inst);
const char *ir_check_image(const ir_function *f, const ir_inst *inst);

#endif
