/* What encoder, decoder, printer and parser all need to know about an instruction's operands. */
#ifndef WAVEC_ISA_SLOTS_H
#define WAVEC_ISA_SLOTS_H

#include "isa/inst.h"

static inline bool isa_type_is_16_bits(isa_type type)
{
    return type == ISA_B16 || type == ISA_F16;
}

static inline bool isa_slot_is_literal(isa_op op, unsigned slot)
{
    uint32_t properties = isa_info(op)->properties;
    return (slot == 0 && op == s_setreg_imm32_b32) ||
           (slot == 1 && (properties & ISA_LITERAL_FACTOR)) ||
           (slot == 2 && (properties & ISA_LITERAL_ADDEND));
}

/* The sources that assembly names. It leaves out a tied one, and the VCC of v_div_fmas. */
static inline unsigned isa_named_src_count(const isa_op_info *info)
{
    unsigned count = info->src_count - ((info->properties & ISA_TIED) != 0);
    return count > 3 ? 3 : count;
}

/* The constant of fmamk takes no field, so its third source has the second one. */
static inline unsigned isa_second_slot(const isa_op_info *info)
{
    return info->properties & ISA_LITERAL_FACTOR ? 2 : 1;
}

static inline bool isa_writes_only_exec(const isa_chip *chip, const isa_op_info *info)
{
    return info->format == ISA_VOPC && (info->properties & ISA_WRITES_EXEC) &&
           chip->cmpx_writes_only_exec;
}

/* In SDWA these select a source byte or word, and always write the whole result. */
static inline bool isa_widens_fp8(isa_op op)
{
    return op == v_cvt_f32_fp8 || op == v_cvt_f32_bf8 || op == v_cvt_pk_f32_fp8 ||
           op == v_cvt_pk_f32_bf8;
}

/* The GWS opcodes have a value in the address field. */
static inline bool isa_ds_has_only_data(const isa_op_info *info)
{
    return info->src_count == 1 && (info->properties & ISA_SIDE_EFFECT);
}

static inline bool isa_has_carry_out(const isa_op_info *info)
{
    return info->def_types[1] == ISA_LANE_MASK;
}

/* Interpolation straight from LDS, as before GFX11. */
static inline bool isa_reads_attribute(const isa_op_info *info)
{
    return info->format == ISA_VINTRP ||
           (info->format == ISA_VOP3 && (info->properties & ISA_READS_M0));
}

/* v_mfma_ld_scale_b32 belongs to the class, but is an ordinary VOP3P instruction. */
static inline bool isa_is_mfma(const isa_op_info *info)
{
    return info->cycle_class == ISA_CLASS_MFMA && info->def_count;
}

/* The bits of opsel that a 64-bit encoding of the opcode has. */
unsigned isa_opsel_mask(const isa_chip *chip, isa_op op);

/* The bits of a VOP3P instruction's opsel_hi that mean something. The others are encoded as ones.
 */
unsigned isa_opsel_hi_mask(const isa_chip *chip, isa_op op);

/* The size of an operand, given the modifiers and which other operands there are. A size of 0
 * means that the slot must be empty. */
unsigned isa_def_dwords(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                        unsigned slot);
unsigned isa_src_dwords(const isa_chip *chip, unsigned wave_size, const isa_inst *inst,
                        unsigned slot);

/* All of an image address. Before GFX10 the encoding does not tell, and this is the least. */
unsigned isa_image_address_dwords(const isa_chip *chip, const isa_inst *inst);

/* Sets the first VGPR of a scattered address's part, for any part but the first. */
void isa_set_image_address(isa_inst *inst, unsigned part, unsigned vgpr_index);

/* The cache policy has a bit that makes an atomic return a value. */
bool isa_atomic_returns(const isa_chip *chip, const isa_inst *inst);

/* The memory modifiers, with that bit set if the atomic has a def. */
isa_memory_mods isa_memory_mods_as_encoded(const isa_chip *chip, const isa_inst *inst);

/* Fills the slots that repeat another one, and the slots and modifiers that the opcode fixes. */
void isa_fill_implied_slots(const isa_chip *chip, unsigned wave_size, isa_inst *inst);

/* Whether a register range exists on the chip and is aligned. Constants pass. */
bool isa_operand_is_valid(const isa_chip *chip, isa_operand operand);

/* A buffer instruction's SGPR offset, with none or zero as the chip encodes it. */
static inline isa_operand isa_buffer_sgpr_offset(const isa_chip *chip, const isa_inst *inst)
{
    if (inst->srcs[2].reg != ISA_NONE && inst->srcs[2].reg != ISA_CONST_ZERO)
        return inst->srcs[2];
    return isa_reg(chip->generation >= GFX12 ? ISA_NULL : ISA_CONST_ZERO, 1);
}

/* Why an instruction is not allowed, or null. The first decides whether bits are an instruction at
 * all; the second, of a VALU instruction, whether it can read its sources. */
const char *isa_modifier_problem(const isa_chip *chip, const isa_inst *inst);
const char *isa_source_problem(const isa_chip *chip, const isa_inst *inst);

isa_op isa_vopd_op(unsigned number);

/* As isa_takes_dpp, with compares before GFX11 and with the 64-bit operands that CDNA allows. */
bool isa_can_encode_dpp(const isa_chip *chip, isa_op op);

/* A kind of DPP16 pattern, whose argument runs from `min` to `max` as it is encoded from `first`.
 */
typedef struct isa_dpp_control {
    const char *name;
    uint16_t first;
    uint8_t min, max, where;
} isa_dpp_control;

extern const isa_dpp_control isa_dpp_controls[]; /* up to one without a name */

bool isa_has_dpp_control(const isa_chip *chip, const isa_dpp_control *control);
const isa_dpp_control *isa_find_dpp_control(const isa_chip *chip, unsigned encoded);

#endif
