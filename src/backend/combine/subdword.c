/* Combiner rules that let an instruction pick its bytes, halves and lanes itself. */
#include "backend/combine/combiner.h"

/* One or two bytes of a temporary, extended to a dword. No bytes means that there is no field. */
typedef struct field {
    mir_operand whole;
    unsigned offset, bytes;
    bool is_signed;
} field;

/* Where a narrow value lies: in the dword that it was extracted from, or else by itself. */
static field place_of(const combiner *c, mir_operand narrow)
{
    if (combine_op_of(c, narrow) == p_extract && narrow.bytes <= 2) {
        const mir_inst *extract = combine_producer(c, narrow);
        if (extract && mir_is_temp(mir_srcs(extract)[0]) && mir_srcs(extract)[0].bytes == 4)
            return (field){mir_srcs(extract)[0], extract->mods.imm, narrow.bytes, false};
    }
    return (field){narrow, 0, narrow.bytes, false};
}

static field bit_field(mir_operand whole, mir_operand offset, uint32_t width, bool is_signed)
{
    bool is_aligned = offset.kind == MIR_CONST && (width == 8 || width == 16) &&
                      offset.value % width == 0 && offset.value < whole.bytes * 8u &&
                      offset.value + width <= whole.bytes * 8u;
    if (!is_aligned || !mir_is_temp(whole) || whole.bytes > 4)
        return (field){0};
    return (field){whole, offset.value / 8, width / 8, is_signed};
}

static field field_of(const combiner *c, mir_operand operand)
{
    const mir_inst *producer = combine_producer(c, operand);
    if (!producer || operand.bytes != 4 ||
        (producer->op < ISA_OP_COUNT && !has_only_sign_modifiers(producer)))
        return (field){0};
    const mir_operand *srcs = mir_srcs(producer);
    switch (producer->op) {
    case p_zext:
    case p_sext: {
        field place = place_of(c, srcs[0]);
        place.is_signed = producer->op == p_sext;
        return mir_is_temp(place.whole) ? place : (field){0};
    }
    case v_and_b32: {
        unsigned mask = mir_is_const(srcs[1]);
        unsigned width = is_constant(srcs[mask], 0xff) ? 8 : is_constant(srcs[mask], 0xffff) * 16;
        return bit_field(srcs[!mask], mir_u32(0), width, false);
    }
    case v_lshrrev_b32:
    case v_ashrrev_i32:
        return bit_field(srcs[1], srcs[0], 32 - srcs[0].value, producer->op == v_ashrrev_i32);
    case v_bfe_u32:
    case v_bfe_i32:
        return bit_field(srcs[0], srcs[1], srcs[2].kind == MIR_CONST ? srcs[2].value : 0,
                         producer->op == v_bfe_i32);
    default: return (field){0};
    }
}

bool combine_is_field(const combiner *c, mir_operand operand)
{
    return c->chip->has_sdwa && field_of(c, operand).bytes;
}

/* The loads that extend what they read: unsigned, then signed. */
static const struct {
    uint16_t ops[2];
    uint8_t bytes;
} extending_loads[] = {
    {{buffer_load_u8, buffer_load_i8}, 1},   {{buffer_load_u16, buffer_load_i16}, 2},
    {{global_load_u8, global_load_i8}, 1},   {{global_load_u16, global_load_i16}, 2},
    {{ds_load_u8, ds_load_i8}, 1},           {{ds_load_u16, ds_load_i16}, 2},
    {{flat_load_u8, flat_load_i8}, 1},       {{flat_load_u16, flat_load_i16}, 2},
    {{scratch_load_u8, scratch_load_i8}, 1}, {{scratch_load_u16, scratch_load_i16}, 2},
};

static size_t row_of_load(const mir_inst *inst)
{
    size_t row = mir_has_property(inst, ISA_LOAD) ? 0 : COUNT_OF(extending_loads);
    while (row < COUNT_OF(extending_loads) && inst->op != extending_loads[row].ops[0] &&
           inst->op != extending_loads[row].ops[1])
        row++;
    return row;
}

unsigned combine_loaded_bytes(const mir_inst *inst)
{
    size_t row = row_of_load(inst);
    return row < COUNT_OF(extending_loads) ? extending_loads[row].bytes : 0;
}

/* ext(a narrow load)  =>  the load that extends so. If it has other readers, it must be that one.
 */
static bool extend_by_loading(combiner *c, field place)
{
    mir_inst *load = facts_of(c, place.whole)->def;
    mir_operand def = mir_defs(c->inst)[0], narrow = place.whole;
    if (combine_loaded_bytes(load) != place.bytes || place.offset || def.fixed)
        return false;
    isa_op extending = extending_loads[row_of_load(load)].ops[place.is_signed];
    if (narrow.bytes == 4) {
        if (load->op == extending)
            combine_alias(c, def, narrow);
        return load->op == extending;
    }
    load->op = (uint16_t)extending;
    combine_widen_def(c, load, def, p_extract, MIR_LIST(narrow));
    combine_remove(c, c->inst);
    return true;
}

/* Extending a piece of a dword needs no copy of the piece. */
void combine_extension(combiner *c)
{
    field place = place_of(c, combine_src(c, 0));
    place.is_signed = c->inst->op == p_sext;
    if (!mir_is_temp(place.whole) || extend_by_loading(c, place) || place.whole.bytes != 4)
        return;
    mir_operand offset = mir_u32(place.offset * 8), width = mir_u32(place.bytes * 8);
    if (place.offset + place.bytes == 4)
        combine_begin(c, place.is_signed ? v_ashrrev_i32 : v_lshrrev_b32,
                      MIR_LIST(offset, place.whole));
    else
        combine_begin(c, place.is_signed ? v_bfe_i32 : v_bfe_u32,
                      MIR_LIST(place.whole, offset, width));
    combine_commit(c);
}

static bool has_lane_mask_operand(const isa_op_info *info)
{
    return info->def_types[1] == ISA_LANE_MASK || info->src_types[2] == ISA_LANE_MASK;
}

/* SDWA has no room to name a mask, nor on GFX8 a compare's result or omod. */
static bool select_with_sdwa(combiner *c, unsigned slot, field f)
{
    const mir_inst *inst = c->inst;
    const isa_op_info *info = mir_info(inst->op);
    if (!c->chip->has_sdwa || slot > 1 || inst->flags & (MIR_DPP16 | MIR_DPP8) ||
        inst->mods.valu.opsel || !isa_takes_sdwa(c->chip, inst->op) ||
        has_lane_mask_operand(info) || info->properties & ISA_TIED ||
        (!c->chip->has_sdwa_scalar && (info->format == ISA_VOPC || inst->mods.valu.omod)) ||
        (inst->flags & MIR_SDWA && inst->mods.valu.sdwa.src_sel[slot]))
        return false;
    mir_inst *draft = combine_edit(c);
    draft->flags |= MIR_SDWA;
    mir_srcs(draft)[slot] = f.whole;
    draft->mods.valu.sdwa.src_sel[slot] =
        (uint8_t)(f.bytes == 1 ? ISA_SEL_BYTE0 + f.offset : ISA_SEL_WORD0 + f.offset / 2);
    draft->mods.valu.sdwa.sext |= f.is_signed << slot;
    return combine_commit(c);
}

static bool is_mix(mir_op op)
{
    return mir_info(op)->format == ISA_VOP3P && mir_info(op)->src_types[0] == ISA_F32;
}

/* op(extract(dword, 0 or 2))  =>  op(that half of the dword) */
static void read_piece_in_place(combiner *c, unsigned slot)
{
    const mir_inst *inst = c->inst;
    const isa_op_info *info = mir_info(inst->op);
    field place = place_of(c, combine_src(c, slot));
    bool is_selected = inst->flags & MIR_SDWA && slot < 2 && inst->mods.valu.sdwa.src_sel[slot];
    if (place.whole.bytes != 4 || place.bytes == 4 || is_selected ||
        inst->mods.valu.opsel >> slot & 1 || (info->format == ISA_VOP3P && !is_mix(inst->op)))
        return;
    bool reads_half = isa_type_bytes(info->src_types[slot], 0) == 2 ||
                      (is_mix(inst->op) && inst->mods.valu.opsel_hi >> slot & 1);
    bool by_opsel = place.offset == 2 && reads_half && !(inst->flags & MIR_SDWA) &&
                    isa_takes_opsel(c->chip, inst->op);
    if (place.offset && !by_opsel) {
        select_with_sdwa(c, slot, place);
        return;
    }
    mir_inst *draft = combine_edit(c);
    mir_srcs(draft)[slot] = place.whole;
    set_bit(&draft->mods.valu.opsel, slot, by_opsel);
    combine_commit(c);
}

/* pk(concat(a, b))  =>  pk(dword) with opsel, if the halves that it reads are of one dword. */
static void swizzle_halves(combiner *c, unsigned slot)
{
    const isa_op_info *info = mir_info(c->inst->op);
    const isa_valu_mods *mods = &c->inst->mods.valu;
    const mir_inst *concat = combine_producer(c, combine_src(c, slot));
    if (info->format != ISA_VOP3P || info->properties & ISA_DOT || is_mix(c->inst->op) || !concat ||
        concat->src_count != 2 || combine_src(c, slot).bytes != 4 || mir_srcs(concat)[0].bytes != 2)
        return;
    field low = place_of(c, mir_srcs(concat)[mods->opsel >> slot & 1]);
    field high = place_of(c, mir_srcs(concat)[mods->opsel_hi >> slot & 1]);
    if (!is_same_temp(low.whole, high.whole))
        return;
    mir_inst *draft = combine_edit(c);
    mir_srcs(draft)[slot] = low.whole;
    set_bit(&draft->mods.valu.opsel, slot, low.offset);
    set_bit(&draft->mods.valu.opsel_hi, slot, high.offset);
    combine_commit(c);
}

/* float(an unsigned byte)  =>  v_cvt_f32_ubyteN */
static bool convert_byte(combiner *c, field f)
{
    static const uint16_t by_offset[] = {v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2,
                                         v_cvt_f32_ubyte3};
    mir_op op = c->inst->op;
    if ((op != v_cvt_f32_u32 && op != v_cvt_f32_i32 && op != v_cvt_f32_ubyte0) || f.bytes != 1 ||
        f.is_signed || c->inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8))
        return false;
    mir_inst *draft = combine_edit(c);
    draft->op = by_offset[f.offset];
    mir_srcs(draft)[0] = f.whole;
    return combine_commit(c);
}

/* ext(x) << n  =>  x << n   if the shift drops the extension */
static bool shift_out_extension(combiner *c, unsigned slot, field f)
{
    mir_op op = c->inst->op;
    bool is_reversed = op == v_lshlrev_b32;
    if ((!is_reversed && op != v_lshl_or_b32 && op != v_lshl_add_u32) || slot != is_reversed ||
        f.offset || c->inst->flags & MIR_SDWA)
        return false;
    mir_operand count = combine_src(c, !slot);
    if (count.kind != MIR_CONST || count.value % 32 + f.bytes * 8 < 32)
        return false;
    mir_srcs(combine_edit(c))[slot] = f.whole;
    return combine_commit(c);
}

void combine_subdword_source(combiner *c, unsigned slot)
{
    enum { MAX_SDWA_USES = 4 }; /* each grows by a dword */
    const isa_op_info *info = mir_info(c->inst->op);
    mir_operand src = combine_src(c, slot);
    if (slot >= info->src_count || src.fixed || src.late ||
        (info->properties & ISA_TIED && slot + 1 == info->src_count))
        return;
    if (combine_op_of(c, src) == p_extract) {
        read_piece_in_place(c, slot);
    } else if (combine_op_of(c, src) == p_concat) {
        swizzle_halves(c, slot);
    } else if (info->src_types[slot] == ISA_B32) {
        field f = field_of(c, src);
        if (f.bytes && !convert_byte(c, f) && !shift_out_extension(c, slot, f) &&
            (facts_of(c, src)->uses <= MAX_SDWA_USES || c->inst->op == v_mul_i32_i24 ||
             c->inst->op == v_mul_u32_u24))
            select_with_sdwa(c, slot, f);
    }
}

/* A narrow store reads the low or the high half of a dword as it is. */
void combine_subdword_store(combiner *c)
{
    static const uint16_t from_high_half[][2] = {
        {buffer_store_b8, buffer_store_d16_hi_b8},   {buffer_store_b16, buffer_store_d16_hi_b16},
        {global_store_b8, global_store_d16_hi_b8},   {global_store_b16, global_store_d16_hi_b16},
        {scratch_store_b8, scratch_store_d16_hi_b8}, {scratch_store_b16, scratch_store_d16_hi_b16},
        {ds_store_b8, ds_store_b8_d16_hi},           {ds_store_b16, ds_store_b16_d16_hi},
    };
    const isa_op_info *info = mir_info(c->inst->op);
    unsigned slot = info->src_count - 1;
    if (!info->src_count || combine_src(c, slot).bytes > 2 || info->properties & ISA_HIGH_HALF)
        return;
    field place = place_of(c, combine_src(c, slot));
    if (place.whole.bytes != 4)
        return;
    mir_inst *draft = combine_edit(c);
    mir_srcs(draft)[slot] = place.whole;
    for (size_t i = 0; i < COUNT_OF(from_high_half) && place.offset == 2; i++) {
        if (from_high_half[i][0] == draft->op)
            draft->op = from_high_half[i][1];
    }
    if (!place.offset || draft->op != c->inst->op)
        combine_commit(c);
}

/* Whether every lane of a DPP move gets a value, so that an operation on it writes them all too. */
static bool writes_every_lane(const mir_inst *move)
{
    const isa_valu_mods *mods = &move->mods.valu;
    if (move->flags & MIR_DPP8)
        return true;
    return move->flags & MIR_DPP16 && mods->bound_ctrl && mods->dpp.row_mask == 0xf &&
           mods->dpp.bank_mask == 0xf;
}

/* Integer opcodes with reversed sources are said to permute the other one. */
static bool is_reversed_integer(mir_op op)
{
    return op == v_subrev_nc_u32 || op == v_subrev_u16 || op == v_lshlrev_b32 ||
           op == v_lshrrev_b32 || op == v_ashrrev_i32;
}

/* op(mov(x) dpp, y)  =>  op(x, y) dpp.  Both must run under the same exec. */
void combine_dpp(combiner *c, unsigned slot)
{
    const mir_inst *move = combine_sole_producer(c, combine_src(c, slot));
    const isa_op_info *info = mir_info(c->inst->op);
    if (!move || slot > 1 || !writes_every_lane(move) ||
        facts_of(c, combine_src(c, slot))->block != c->block || !has_only_sign_modifiers(c->inst) ||
        info->format > ISA_VOP2 || has_lane_mask_operand(info) || info->properties & ISA_CROSS_LANE)
        return;
    for (unsigned i = 0; i < c->inst->def_count + c->inst->src_count; i++) {
        if (c->inst->operands[i].bytes != 4)
            return;
    }
    mir_inst *draft = combine_edit(c);
    const isa_valu_mods signs = draft->mods.valu;
    if ((move->flags & MIR_DPP8 && signs.neg | signs.abs) || mir_srcs(move)[0].bytes != 4)
        return;
    draft->mods = move->mods;
    draft->mods.valu.neg = signs.neg;
    draft->mods.valu.abs = signs.abs;
    draft->flags |= move->flags & (MIR_DPP16 | MIR_DPP8);
    mir_srcs(draft)[slot] = mir_srcs(move)[0];
    if ((!slot || combine_swap_sources(c)) && isa_takes_dpp(c->chip, draft->op) &&
        !is_reversed_integer(draft->op))
        combine_commit(c);
}
