/* The commonest instructions, which the choice of an encoding and the encoder see to first. */
#ifndef WAVEC_ISA_PLAIN_H
#define WAVEC_ISA_PLAIN_H

#include "isa/numbering.h"
#include "isa/slots.h"

/* Whether an instruction with a plain opcode, which is in this format on the chip, suits VOP1 or
 * VOP2 as it stands: whole dwords, no modifier, and a VGPR as any second source. */
static inline bool isa_is_plain_and_short(const isa_inst *inst, isa_format format)
{
    const isa_op_info *info = isa_info(inst->op);
    return (format == ISA_VOP1 || (format == ISA_VOP2 && isa_is_vgpr(inst->srcs[1].reg))) &&
           !(inst->mods.words[0] | inst->mods.words[1]) &&
           !isa_type_is_16_bits(info->def_types[0]) && !isa_type_is_16_bits(info->src_types[0]);
}

/* Whether isa_choose_encoding would leave such an instruction in its native one. */
static inline bool isa_plain_stays_native(const isa_chip *chip, const isa_inst *inst)
{
    isa_format format = isa_cell_format(chip, inst->op);
    return format >= ISA_VOP3 ? format != ISA_VINTRP || !(inst->mods.words[0] | inst->mods.words[1])
                              : isa_is_plain_and_short(inst, format);
}

#endif
