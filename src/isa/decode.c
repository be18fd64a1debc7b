/* Decodes one instruction. The memory formats and exports are in decode_memory.c.
 *
 * Fields that the opcode does not use are ignored, as the hardware ignores them. */
#include "isa/numbering.h"
#include "isa/unpacker.h"

static const isa_operand vcc = {ISA_VCC, 0};

static void take_literal(unpacker *u, isa_inst *inst)
{
    bool has_literal = false;
    for (unsigned slot = 0; slot < 3; slot++) {
        if (isa_slot_is_literal(inst->op, slot))
            inst->srcs[slot] = isa_reg(ISA_LITERAL, 0);
        has_literal |= inst->srcs[slot].reg == ISA_LITERAL;
    }
    if (has_literal) {
        inst->literal = u->words[u->layout->dwords];
        u->dwords = u->layout->dwords + 1u;
    }
}

static void decode_salu(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    unsigned src_count = isa_named_src_count(info);
    if (info->def_count)
        inst->defs[0] = unpack_operand(u, layout->dst);
    if (src_count > 0 && inst->op != s_setreg_imm32_b32)
        inst->srcs[0] = unpack_operand(u, layout->src[0]);
    if (src_count > 1)
        inst->srcs[isa_second_slot(info)] = unpack_operand(u, layout->src[1]);
    if (!(info->traits & ISA_NO_IMM))
        inst->mods.imm = unpack(u, isa_imm_field(layout, inst->op));
    if (isa_has_target(inst->op))
        inst->mods.target = ISA_NO_TARGET;
    take_literal(u, inst);
}

/* Of a true16 VGPR in a 32-bit encoding, bit 7 is the half. */
static void split_half(isa_inst *inst, isa_operand *operand, isa_type type, unsigned opsel_bit)
{
    if (isa_type_is_16_bits(type) && isa_is_vgpr(operand->reg) && (operand->reg & 128)) {
        operand->reg -= 128;
        inst->mods.valu.opsel |= (uint8_t)opsel_bit;
    }
}

static uint8_t select_from_field(unpacker *u, uint32_t field)
{
    u->is_invalid |= field >= ISA_SELECT_COUNT;
    return (uint8_t)((field + 1) % ISA_SELECT_COUNT);
}

static void decode_sdwa(unpacker *u, isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const uint32_t *word = &u->words[u->dwords++];
    isa_valu_mods *mods = &inst->mods.valu;
    inst->encoding = ISA_AS_SDWA;
    for (unsigned slot = 0; slot < MIN(isa_named_src_count(info), 2); slot++) {
        unsigned number = slot ? unpack(u, u->layout->src[1]) : field_of(word, isa_sdwa.src0);
        bool is_scalar = u->chip->has_sdwa_scalar && field_of(word, isa_sdwa.is_scalar[slot]);
        inst->srcs[slot] = operand_from_number(u, is_scalar ? number : ISA_VGPR0 + number);
        mods->sdwa.src_sel[slot] = select_from_field(u, field_of(word, isa_sdwa.sel[slot]));
        mods->sdwa.sext |= field_of(word, isa_sdwa.sext[slot]) << slot & 3;
        mods->neg |= (uint8_t)(field_of(word, isa_sdwa.neg[slot]) << slot);
        mods->abs |= (uint8_t)(field_of(word, isa_sdwa.abs[slot]) << slot);
    }
    if (info->format == ISA_VOPC && u->chip->has_sdwa_scalar) {
        if (field_of(word, isa_sdwa.has_mask))
            inst->defs[0] = operand_from_number(u, field_of(word, isa_sdwa.mask));
        return;
    }
    mods->clamp = field_of(word, isa_sdwa.clamp);
    if (info->format == ISA_VOPC)
        return;
    mods->omod = u->chip->has_sdwa_scalar ? (uint8_t)field_of(word, isa_sdwa.omod) : 0;
    if (isa_widens_fp8(inst->op))
        return;
    mods->sdwa.def_sel = select_from_field(u, field_of(word, isa_sdwa.def_sel));
    mods->sdwa.def_unused = field_of(word, isa_sdwa.def_unused) & 3;
    u->is_invalid |= mods->sdwa.def_unused > ISA_UNUSED_PRESERVE;
}

/* False if the field of src 0 is an ordinary operand. */
static bool decode_dpp(unpacker *u, isa_inst *inst)
{
    unsigned marker = unpack(u, u->layout->src[0]);
    bool is_short = u->layout->dwords == 1;
    isa_valu_mods *mods = &inst->mods.valu;
    if (marker != ISA_SRC_DPP16 && marker != ISA_SRC_DPP8 && marker != ISA_SRC_DPP8_FI)
        return false;

    const uint32_t *word = &u->words[u->dwords++];
    inst->srcs[0] = isa_reg(ISA_VGPR0 + field_of(word, isa_dpp.src0), 0);
    if (marker != ISA_SRC_DPP16) {
        inst->encoding = is_short ? ISA_AS_DPP8 : ISA_AS_VOP3_DPP8;
        mods->dpp8_lanes = field_of(word, isa_dpp.lanes);
        mods->fetch_inactive = marker == ISA_SRC_DPP8_FI;
        return true;
    }
    inst->encoding = is_short ? ISA_AS_DPP16 : ISA_AS_VOP3_DPP16;
    mods->dpp.control = (uint16_t)field_of(word, isa_dpp.control);
    mods->dpp.bank_mask = (uint8_t)field_of(word, isa_dpp.bank_mask);
    mods->dpp.row_mask = (uint8_t)field_of(word, isa_dpp.row_mask);
    mods->bound_ctrl = field_of(word, isa_dpp.bound_ctrl);
    mods->fetch_inactive = u->chip->has_dpp8 && field_of(word, isa_dpp.fetch_inactive);
    for (unsigned slot = 0; slot < MIN(isa_named_src_count(isa_info(inst->op)), 2) && is_short;
         slot++) {
        mods->neg |= (uint8_t)(field_of(word, isa_dpp.neg[slot]) << slot);
        mods->abs |= (uint8_t)(field_of(word, isa_dpp.abs[slot]) << slot);
    }
    u->is_invalid |= !isa_find_dpp_control(u->chip, mods->dpp.control);
    return true;
}

static void decode_short_sources(unpacker *u, isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (u->layout->src[1].width && info->src_count) {
        /* The lane accesses of GFX6 and GFX7 have a scalar in the VGPR's field. */
        unsigned base = info->properties & ISA_READS_EXEC ? ISA_VGPR0 : 0;
        inst->srcs[isa_second_slot(info)] =
            operand_from_number(u, base + unpack(u, u->layout->src[1]));
    }
    if (info->src_types[2] == ISA_LANE_MASK)
        inst->srcs[2] = vcc;
    if (unpack(u, u->layout->src[0]) == ISA_SRC_SDWA) {
        decode_sdwa(u, inst);
    } else if (!decode_dpp(u, inst) && info->src_count) {
        inst->srcs[0] = unpack_operand(u, u->layout->src[0]);
        take_literal(u, inst);
    }
}

static void decode_short_valu(unpacker *u, isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->format == ISA_VOPC)
        inst->defs[0] = vcc;
    else if (info->properties & ISA_SCALAR_RESULT)
        inst->defs[0] = unpack_operand(u, u->layout->dst);
    else
        inst->defs[0] = unpack_vgpr(u, u->layout->dst);
    if (isa_has_carry_out(info))
        inst->defs[1] = vcc;
    decode_short_sources(u, inst);

    if (u->chip->has_true16) {
        split_half(inst, &inst->defs[0], info->def_types[0], ISA_OPSEL_DEF);
        for (unsigned slot = 0; slot < isa_named_src_count(info); slot++)
            split_half(inst, &inst->srcs[slot], info->src_types[slot], 1u << slot);
    }
}

static void decode_attribute(const unpacker *u, isa_inst *inst)
{
    isa_valu_mods *mods = &inst->mods.valu;
    mods->interp.attribute = (uint8_t)unpack(u, u->layout->attribute);
    mods->interp.channel = (uint8_t)unpack(u, u->layout->channel);
    mods->interp.high = unpack(u, u->layout->high) && isa_info(inst->op)->format == ISA_VOP3;
}

static void decode_parameter(unpacker *u, isa_inst *inst, isa_field field)
{
    if (inst->op != v_interp_mov_f32)
        return;
    inst->mods.valu.interp.parameter = unpack(u, field) & 3;
    u->is_invalid |= unpack(u, field) > 2;
}

static void decode_vintrp(unpacker *u, isa_inst *inst)
{
    isa_valu_mods *mods = &inst->mods.valu;
    inst->defs[0] = unpack_vgpr(u, u->layout->dst);
    inst->srcs[0] = unpack_vgpr(u, u->layout->src[0]);
    if (inst->op != lds_direct_load)
        decode_attribute(u, inst);
    decode_parameter(u, inst, u->layout->src[0]);
    mods->interp.wait_vdst = unpack(u, u->layout->wait) & 15;
    mods->interp.wait_vsrc = unpack(u, u->layout->wait_vsrc) & 1;
}

/* `shift` is 1 where an attribute takes the first source's place. */
static void decode_long_mods(unpacker *u, isa_inst *inst, unsigned shift)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    isa_valu_mods *mods = &inst->mods.valu;
    unsigned sources = (1u << isa_named_src_count(info)) - 1;
    mods->neg = (uint8_t)(unpack(u, layout->neg) >> shift & sources);
    mods->omod = (uint8_t)unpack(u, layout->omod);
    if (!isa_has_carry_out(info) || u->chip->generation >= GFX8)
        mods->clamp = unpack(u, layout->clamp);
    if (!isa_has_carry_out(info)) {
        mods->abs = (uint8_t)(unpack(u, layout->abs) >> shift & sources);
        mods->opsel = (uint8_t)(unpack(u, layout->opsel) & isa_opsel_mask(u->chip, inst->op));
    }
    if (layout->opsel_hi.width) {
        unsigned opsel_hi = unpack(u, layout->opsel_hi) | unpack(u, layout->opsel_hi2) << 2;
        mods->opsel_hi = (uint8_t)((opsel_hi | ~isa_opsel_hi_mask(u->chip, inst->op)) & sources);
    }
    mods->interp.wait_exp = unpack(u, layout->wait) & 7;
}

static void decode_long_valu(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    const isa_op_info *info = isa_info(inst->op);
    unsigned shift = isa_reads_attribute(info);
    bool is_scalar = info->format == ISA_VOPC || (info->properties & ISA_SCALAR_RESULT);
    inst->defs[0] = is_scalar ? unpack_operand(u, layout->dst) : unpack_vgpr(u, layout->dst);
    if (isa_has_carry_out(info))
        inst->defs[1] = unpack_operand(u, layout->carry);
    decode_long_mods(u, inst, shift);
    if (shift) {
        decode_attribute(u, inst);
        decode_parameter(u, inst, layout->src[1]);
    }
    bool is_dpp = !shift && decode_dpp(u, inst);
    for (unsigned slot = is_dpp; slot < isa_named_src_count(info); slot++)
        inst->srcs[slot] = unpack_operand(u, layout->src[slot + shift]);
    take_literal(u, inst);
}

static void move_to_agprs(isa_operand *operand)
{
    if (isa_is_vgpr(operand->reg))
        operand->reg += ISA_AGPR0 - ISA_VGPR0;
}

/* MFMA has the fields of VOP3P and gives them other meanings. */
static void decode_mfma(unpacker *u, isa_inst *inst)
{
    const isa_layout *layout = u->layout;
    isa_valu_mods *mods = &inst->mods.valu;
    bool is_sparse = isa_info(inst->op)->properties & ISA_TIED;
    bool to_agprs = u->chip->column != ISA_COLUMN_CDNA || unpack(u, layout->clamp);
    unsigned agpr_sources = unpack(u, layout->opsel_hi) | (unsigned)(to_agprs && !is_sparse) << 2;
    inst->defs[0] = unpack_vgpr(u, layout->dst);
    if (to_agprs)
        move_to_agprs(&inst->defs[0]);
    for (unsigned slot = 0; slot < 3; slot++) {
        inst->srcs[slot] = unpack_operand(u, layout->src[slot]);
        if (agpr_sources >> slot & 1)
            move_to_agprs(&inst->srcs[slot]);
    }
    mods->mfma.cbsz = (uint8_t)unpack(u, layout->abs);
    mods->mfma.abid = (uint8_t)(unpack(u, layout->opsel) | unpack(u, layout->opsel_hi2) << 3);
    mods->mfma.blgp = (uint8_t)unpack(u, layout->neg);
}

static void decode_operands(unpacker *u, isa_inst *inst, isa_format format)
{
    if (isa_format_is_salu(format))
        decode_salu(u, inst);
    else if (format >= ISA_VOP1 && format <= ISA_VOPC)
        decode_short_valu(u, inst);
    else if (format == ISA_VINTRP || format == ISA_LDSDIR)
        decode_vintrp(u, inst);
    else if (isa_is_mfma(isa_info(inst->op)))
        decode_mfma(u, inst);
    else if (isa_format_is_valu(format))
        decode_long_valu(u, inst);
    else
        isa_decode_memory(u, inst);

    if (inst->op == v_accvgpr_write_b32 || inst->op == v_accvgpr_mov_b32)
        move_to_agprs(&inst->defs[0]);
    if (inst->op == v_accvgpr_read_b32 || inst->op == v_accvgpr_mov_b32)
        move_to_agprs(&inst->srcs[0]);
}

static void decode_vopd_half(unpacker *u, isa_inst *inst, unsigned half)
{
    *inst = isa_new_inst(isa_vopd_op(unpack(u, isa_vopd[half].op)));
    const isa_op_info *info = isa_info(inst->op);
    unsigned dst = unpack(u, isa_vopd[half].dst);
    u->is_invalid |= inst->op == isa_no_op;
    inst->encoding = half ? ISA_AS_VOPD_Y : ISA_AS_VOPD_X;
    inst->defs[0] =
        isa_reg(ISA_VGPR0 + (half ? dst << 1 | (~unpack(u, isa_vopd[0].dst) & 1) : dst), 0);
    inst->srcs[0] = unpack_operand(u, isa_vopd[half].src[0]);
    inst->srcs[isa_second_slot(info)] = unpack_vgpr(u, isa_vopd[half].src[1]);
    if (inst->op == v_cndmask_b32)
        inst->srcs[2] = vcc;
    take_literal(u, inst);
}

static void set_size(unpacker *u, isa_operand *operand, unsigned dwords)
{
    if (!dwords || operand->reg == ISA_NONE) {
        *operand = isa_reg(ISA_NONE, 0);
        return;
    }
    *operand = isa_reg(operand->reg, dwords);
    u->is_invalid |= !isa_operand_is_valid(u->chip, *operand);
}

/* Also empties the slots that the opcode, with these modifiers, does not have. */
static void set_sizes(unpacker *u, unsigned wave_size, isa_inst *inst)
{
    isa_fill_implied_slots(u->chip, wave_size, inst);
    for (unsigned slot = 0; slot < COUNT_OF(inst->defs); slot++)
        set_size(u, &inst->defs[slot], isa_def_dwords(u->chip, wave_size, inst, slot));
    for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
        set_size(u, &inst->srcs[slot], isa_src_dwords(u->chip, wave_size, inst, slot));
}

/* Where one signature begins with another, the longer one wins. */
static unsigned find_layout(const isa_chip *chip, uint32_t word)
{
    const isa_layout *const *layouts = isa_layouts[chip->column];
    unsigned found = ISA_PSEUDO;
    for (unsigned format = 0; format < ISA_LAYOUT_COUNT; format++) {
        const isa_layout *layout = layouts[format];
        if (layout && (word & layout->signature_mask) == layout->signature &&
            (!found || layout->signature_mask > layouts[found]->signature_mask))
            found = format;
    }
    return found;
}

static isa_inst find_vop3_op(const isa_chip *chip, unsigned number)
{
    static const uint8_t short_formats[] = {ISA_VOPC, ISA_VOP2, ISA_VOP1, ISA_VINTRP};
    isa_inst inst = isa_new_inst(isa_op_by_number(chip, ISA_VOP3, number));
    for (unsigned i = 0; i < COUNT_OF(short_formats) && !inst.op; i++) {
        unsigned base = isa_vop3_base(chip, short_formats[i]);
        isa_op op =
            number < base ? isa_no_op : isa_op_by_number(chip, short_formats[i], number - base);
        if (op && isa_takes_vop3(chip, op)) {
            inst.op = (uint16_t)op;
            inst.encoding = ISA_AS_VOP3;
        }
    }
    return inst;
}

static void decode_single(unpacker *u, unsigned layout_index, isa_inst *inst)
{
    isa_format format = layout_index == ISA_VSAMPLE ? ISA_MIMG : layout_index;
    unsigned number = unpack(u, u->layout->op) | unpack(u, u->layout->op_high)
                                                     << u->layout->op.width;
    *inst = format == ISA_VOP3 ? find_vop3_op(u->chip, number)
                               : isa_new_inst(isa_op_by_number(u->chip, format, number));
    if (inst->op)
        decode_operands(u, inst, format);
}

/* What cannot be encoded again, such as SDWA on an opcode without it, is no instruction. */
static bool encodes_alike(const unpacker *u, const isa_inst *inst)
{
    uint32_t words[ISA_MAX_DWORDS];
    return !isa_modifier_problem(u->chip, inst) && isa_encode(u->chip, inst, words) &&
           (words[0] & u->layout->signature_mask) == u->layout->signature;
}

unsigned isa_decode(const isa_chip *chip, unsigned wave_size, const uint32_t *words,
                    size_t word_count, isa_inst out[2])
{
    unsigned layout_index = word_count ? find_layout(chip, words[0]) : ISA_PSEUDO;
    if (layout_index == ISA_PSEUDO)
        return 0;
    unpacker u = {.chip = chip, .layout = isa_layouts[chip->column][layout_index]};
    u.dwords = u.layout->dwords;
    memcpy(u.words, words, MIN(word_count, ISA_MAX_DWORDS) * sizeof *words);

    if (layout_index == ISA_VOPD) {
        for (unsigned half = 0; half < 2; half++) {
            decode_vopd_half(&u, &out[half], half);
            set_sizes(&u, wave_size, &out[half]);
        }
    } else {
        decode_single(&u, layout_index, out);
        set_sizes(&u, wave_size, out);
    }
    return !u.is_invalid && u.dwords <= word_count && encodes_alike(&u, out) ? u.dwords : 0;
}
