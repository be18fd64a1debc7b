/* The commonest instructions, which the choice of an encoding and the encoder see to first. */
#ifndef WAVEC_ISA_PLAIN_H
#define WAVEC_ISA_PLAIN_H

#include "isa/inst.h"

/* Whether it is VOP1 or VOP2 on some chip, and makes a VGPR from whole dwords, with no modifier and
 * no mask. Any source but the first two is implied. */
static inline bool isa_is_plain_short_valu(const isa_inst *inst)
{
    enum {
        DWORDS = 1 << ISA_NO_TYPE | 1 << ISA_B32 | 1 << ISA_F32,
        ODD = ISA_SCALAR_RESULT | ISA_LITERAL_FACTOR
    };
    const isa_op_info *info = isa_info(inst->op);
    if ((info->format != ISA_VOP1 && info->format != ISA_VOP2) ||
        inst->mods.words[0] | inst->mods.words[1])
        return false;
    unsigned types = 1u << info->def_types[0] | 1u << info->src_types[0] |
                     1u << info->src_types[1] | 1u << info->src_types[2];
    return !(types & ~DWORDS) && info->def_count == 1 && info->src_count &&
           (info->properties & (ODD | ISA_READS_EXEC)) == ISA_READS_EXEC &&
           isa_is_vgpr(inst->defs[0].reg);
}

#endif
