/* The operations of a fragment shader once its stage is lowered.
 *
 *   whole_quads           Stands first. Turns on the helper lanes, and is true in the others.
 *   set_lanes c           Stands outside any construct. Turns off for good the lanes in which c is
 *                         false; imm.index holds ir_lane_flag bits.
 *   parameter m, which    A channel of an attribute, which imm.index counts four to the attribute.
 *                         m is the wave's primitive mask, and `which` a constant ir_parameter.
 *                         From GFX11 it is IR_P_ALL: a quad's first lanes get P0, P10 and P20.
 *   weigh p, i, j         P0 + i * P10 + j * P20, a single or a half. From GFX11, p is the
 *                         `parameter`. Before, it is the primitive mask, and imm.index the channel.
 *   pack_channels x, y    Two 16-bit channels for an export; imm.index is an ir_packing.
 *   jump address, ...     Stands last. Goes on in another part, with the words in v0 and up. */
#ifndef WAVEC_IR_PIXEL_H
#define WAVEC_IR_PIXEL_H

#include "ir/ir.h"

typedef enum ir_lane_flag {
    IR_LANES_BY_QUAD = 1 << 0,      /* a lane stays if any of its quad does */
    IR_LANES_MAY_VANISH = 1 << 1,   /* if none stays, the shader ends with an empty export */
    IR_LANES_END_IN_DEPTH = 1 << 2, /* that export is of depth, as there is no colour */
    IR_LANES_ALL_FLAGS = 7
} ir_lane_flag;

/* The first vertex's value, and the others' less that. Numbered as v_interp_mov_f32 has them. */
typedef enum ir_parameter { IR_P10, IR_P20, IR_P0, IR_P_ALL } ir_parameter;

/* From two singles, or two words, which saturate. */
typedef enum ir_packing {
    IR_PACK_HALVES,
    IR_PACK_UNORM,
    IR_PACK_SNORM,
    IR_PACK_UINT,
    IR_PACK_SINT
} ir_packing;

enum { IR_LAST_CHANNEL = 32 * 4 - 1 };

static inline bool ir_is_pixel_op(const ir_inst *inst)
{
    return inst->op >= ir_op_whole_quads && inst->op <= ir_op_jump;
}

/* For the validator: whether such an operation has the right sizes. */
bool ir_pixel_op_fits(const ir_function *f, const ir_inst *inst);

#endif
