/* Select the operations that look across the lanes of a wave. */
#include "mir/wave_op.h"
#include "select/selector.h"

enum { DPP_ROW_SHARE = 0x150, DPP_ROW_XMASK = 0x160 };

static mir_operand count_below(selector *s, mir_operand low, mir_operand high)
{
    mir_operand count = SEL_VALU(s, v_mbcnt_lo_u32_b32, 4, low, mir_u32(0));
    if (s->program->launch.wave_size == 32)
        return count;
    return SEL_VALU(s, v_mbcnt_hi_u32_b32, 4, high, count);
}

static mir_operand lane_id(selector *s)
{
    return count_below(s, mir_u32(UINT32_MAX), mir_u32(UINT32_MAX));
}

static mir_operand select_elect(selector *s)
{
    unsigned bytes = mir_mask_bytes(s->program);
    if (sel_all_lanes_active(s))
        return sel_to_sgprs(s, mir_const(bytes, 1));
    mir_operand first = SEL_SALU(s, MIR_MASK_OP(s->program, s_ctz_i32), 4, mir_exec(s->program));
    return SEL_SALU(s, MIR_MASK_OP(s->program, s_lshl), bytes, mir_const(bytes, 1), first);
}

static mir_operand select_ballot(selector *s, ir_value value, ir_value condition)
{
    mir_operand any;
    mir_operand mask = sel_active_bits(s, sel_operand(s, condition), &any);
    if (ir_size(s->f, value) == mask.bytes)
        return mask;
    if (mask.bytes == 8)
        return sel_split(s, mask)[0];
    return sel_from_dwords(s, value, MIR_LIST(mask, mir_u32(0)));
}

static mir_operand read_lane(selector *s, ir_value value, ir_value lane)
{
    if (!sel_is_divergent(s, value))
        return sel_operand(s, value);
    mir_operand index = sel_scalar(s, lane);
    if (!mir_is_temp(index))
        index = mir_u32(index.value % s->program->launch.wave_size);
    mir_operand result = mir_new_temp(s->program, MIR_SGPR, 4);
    sel_emit(s, v_readlane_b32, MIR_LIST(result), MIR_LIST(sel_vector(s, value), index));
    return result;
}

/* `work_bytes` of linear VGPR, and `scalar_bytes` of SGPRs, are the sequence's to use. */
static mir_inst *emit_wave_op(selector *s, mir_op op, mir_operand result, mir_list values,
                              unsigned work_bytes, unsigned scalar_bytes, bool clobbers_vcc)
{
    mir_program *program = s->program;
    mir_inst *inst = mir_new_inst(program, op, 4 + clobbers_vcc, values.count + 1);
    mir_operand *def = mir_defs(inst);
    def[MIR_WAVE_RESULT] = result;
    def[MIR_WAVE_SAVED_EXEC] = mir_new_mask(program);
    def[MIR_WAVE_SCALARS] = mir_new_temp(program, MIR_SGPR, scalar_bytes);
    if (clobbers_vcc)
        def[MIR_WAVE_SCALARS + 1] = mir_fixed(mir_new_mask(program), ISA_VCC);
    def[inst->def_count - 1] = mir_new_scc(program);
    memcpy(mir_srcs(inst), values.items, values.count * sizeof *values.items);
    mir_srcs(inst)[values.count] = mir_undef(MIR_LINEAR_VGPR, work_bytes);
    return sel_append(s, inst);
}

/* A DS instruction that only passes values between lanes. */
static mir_inst *emit_lane_exchange(selector *s, isa_op op, mir_list srcs)
{
    mir_inst *inst = mir_new_inst(s->program, op, 1, isa_info(op)->src_count);
    mir_defs(inst)[0] = mir_new_temp(s->program, MIR_VGPR, 4);
    memcpy(mir_srcs(inst), srcs.items, srcs.count * sizeof *srcs.items);
    return sel_append(s, inst);
}

static mir_operand shuffle(selector *s, mir_operand value, mir_operand lane)
{
    bool one_permute = s->chip->has_wave64_bpermute || s->program->launch.wave_size == 32;
    mir_operand result = mir_new_temp(s->program, MIR_VGPR, 4);
    if (!isa_has_op(s->chip, one_permute ? ds_bpermute_b32 : v_permlane64_b32)) {
        emit_wave_op(s, p_shuffle, result, MIR_LIST(value, lane), 4, 16, false);
        return result;
    }

    mir_operand address = SEL_VALU(s, v_lshlrev_b32, 4, mir_u32(2), lane);
    mir_operand near =
        mir_defs(emit_lane_exchange(s, ds_bpermute_b32, MIR_LIST(address, value)))[0];
    if (one_permute)
        return near;
    /* The permute stays within each half of the wave; p_shuffle fetches from the other half. */
    emit_wave_op(s, p_shuffle, result, MIR_LIST(value, address), 4, 4, false);
    mir_operand distance = SEL_VALU(s, v_xor_b32, 4, lane, lane_id(s));
    mir_operand is_far = SEL_VALU(s, v_cmp_lt_u32, 0, mir_u32(31), distance);
    return SEL_VALU(s, v_cndmask_b32, 4, near, result, is_far);
}

typedef struct lane_pattern {
    unsigned keep, set, flip;
} lane_pattern;

static unsigned source_lane(lane_pattern p, unsigned lane)
{
    return ((lane & p.keep) | p.set) ^ p.flip;
}

/* The size of the smallest aligned groups of lanes that the pattern does not leave. */
static unsigned reach(lane_pattern p, unsigned wave_size)
{
    unsigned changed = (~p.keep | p.set | p.flip) & (wave_size - 1);
    return changed ? 2u << highest_bit(changed) : 1;
}

static uint32_t pack_lanes(lane_pattern p, unsigned count, unsigned bits)
{
    uint32_t packed = 0;
    for (unsigned lane = 0; lane < count; lane++)
        packed |= source_lane(p, lane) % count << lane * bits;
    return packed;
}

static mir_inst *emit_dpp_move(selector *s, mir_operand value, mir_flag kind)
{
    mir_inst *move = sel_emit_valu(s, v_mov_b32, 4, MIR_LIST(value));
    move->flags |= kind;
    return move;
}

static mir_operand dpp16(selector *s, mir_operand value, unsigned control)
{
    mir_inst *move = emit_dpp_move(s, value, MIR_DPP16);
    move->mods.valu.bound_ctrl = true;
    move->mods.valu.dpp.control = (uint16_t)control;
    move->mods.valu.dpp.row_mask = move->mods.valu.dpp.bank_mask = 0xf;
    return mir_defs(move)[0];
}

static mir_operand swizzle(selector *s, mir_operand value, lane_pattern p)
{
    unsigned lanes = reach(p, s->program->launch.wave_size);
    unsigned kept = p.keep & ~p.set & 15;
    if (lanes == 1)
        return value;
    if (lanes <= 4 && s->chip->has_dpp)
        return dpp16(s, value, pack_lanes(p, 4, 2));
    if (lanes <= 16 && s->chip->has_dpp_row_share && (kept == 0 || kept == 15))
        return dpp16(s, value, (kept ? DPP_ROW_XMASK : DPP_ROW_SHARE) + source_lane(p, 0) % 16);
    if (lanes <= 8 && s->chip->has_dpp8) {
        mir_inst *move = emit_dpp_move(s, value, MIR_DPP8);
        move->mods.valu.fetch_inactive = true; /* so that every lane is written */
        move->mods.valu.dpp8_lanes = pack_lanes(p, 8, 3);
        return mir_defs(move)[0];
    }
    if (lanes <= 32) {
        mir_inst *exchange = emit_lane_exchange(s, ds_swizzle_b32, MIR_LIST(value));
        exchange->mods.memory.offset = (p.keep & 31) | (p.set & 31) << 5 | (p.flip & 31) << 10;
        return mir_defs(exchange)[0];
    }
    if ((p.keep & ~p.set & 63) == 63 && p.flip == 32 && isa_has_op(s->chip, v_permlane64_b32))
        return SEL_VALU(s, v_permlane64_b32, 4, value);

    mir_operand lane = SEL_VALU(s, v_and_b32, 4, mir_u32(p.keep & ~p.set & 63), lane_id(s));
    return shuffle(s, value, SEL_VALU(s, v_xor_b32, 4, mir_u32((p.set ^ p.flip) & 63), lane));
}

/* lane_id ^ constant is a fixed pattern, which is cheaper than a shuffle. */
static mir_operand select_shuffle(selector *s, ir_value value, ir_value lane)
{
    if (!sel_is_divergent(s, value) || !sel_is_divergent(s, lane))
        return read_lane(s, value, lane);
    uint64_t flip;
    if (sel_sees(s, lane, ir_op_xor) && ir_is(s->f, ir_src(s->f, lane, 0), ir_op_lane_id) &&
        sel_match_const(s, ir_src(s->f, lane, 1), &flip))
        return swizzle(s, sel_vector(s, value), (lane_pattern){63, 0, flip & 63});
    mir_operand index = sel_vector(s, lane);
    return shuffle(s, sel_vector(s, value), index);
}

static mir_combiner combiner_of(const selector *s, ir_value value)
{
    static const uint16_t ops[MIR_COMBINER_COUNT] = {
        ir_op_iadd, ir_op_imul, ir_op_umin, ir_op_umax, ir_op_smin, ir_op_smax, ir_op_and,
        ir_op_or,   ir_op_xor,  ir_op_fadd, ir_op_fmul, ir_op_fmin, ir_op_fmax};
    for (mir_combiner combiner = 0; combiner < MIR_COMBINER_COUNT; combiner++) {
        if (ops[combiner] == ir_def(s->f, value)->imm.reduce.op)
            return combiner;
    }
    sel_fail(s, value);
}

static mir_operand select_reduction(selector *s, ir_value value, mir_op op)
{
    const ir_inst *inst = ir_def(s->f, value);
    unsigned wave_size = s->program->launch.wave_size, bytes = align_up(inst->size, 4);
    unsigned cluster = op == p_reduce ? MIN(inst->imm.reduce.cluster, wave_size) : wave_size;
    mir_reduction r = {combiner_of(s, value), (uint8_t)cluster, sel_all_lanes_active(s)};
    if (cluster == 1)
        return sel_operand(s, ir_src(s->f, value, 0));

    bool is_integer = r.combiner < MIR_COMBINE_FADD;
    bool carries =
        r.combiner <= MIR_COMBINE_SMAX &&
        (bytes == 8 || (r.combiner == MIR_COMBINE_ADD && !isa_has_op(s->chip, v_add_nc_u32)));
    if (is_integer && inst->size < 4)
        sel_fail(s, value);
    unsigned work_values = op == p_exclusive_scan && !s->chip->has_dpp ? 3 : 2;
    mir_operand result = op == p_reduce && cluster == wave_size
                             ? mir_new_temp(s->program, MIR_SGPR, bytes)
                             : mir_new_temp(s->program, MIR_VGPR, inst->size);
    mir_operand src = sel_vector(s, ir_src(s->f, value, 0));
    emit_wave_op(s, op, result, MIR_LIST(src), work_values * bytes, bytes, carries)->mods.imm =
        mir_pack_reduction(r);
    return result;
}

/* Only s_bfe_u64 can make a mask of all 64 lanes. It has its width in bits 22:16, and its offset in
 * bits 5:0, so that a count in the second byte can be shifted straight there. */
static mir_operand select_lanes_below(selector *s, ir_value count)
{
    uint64_t shift;
    if (sel_sees(s, count, ir_op_ushr) && sel_match_const(s, ir_src(s->f, count, 1), &shift) &&
        shift == 8)
        count = ir_src(s->f, count, 0);
    else
        shift = 0;
    mir_operand word = sel_scalar(s, count), mask;
    if (!shift && s->program->launch.wave_size == 32) {
        mask = SEL_SALU(s, s_bfm_b64, 8, word, mir_u32(0));
    } else {
        mir_operand field = SEL_SALU(s, s_lshl_b32, 4, word, mir_u32(16 - (uint32_t)shift));
        mask = SEL_SALU(s, s_bfe_u64, 8, mir_const(8, UINT32_MAX), field);
    }
    return s->program->launch.wave_size == 32 ? sel_split(s, mask)[0] : mask;
}

mir_operand sel_subgroup_op(selector *s, ir_value value)
{
    s->program->lacks_wave_ops = false;
    const ir_inst *inst = ir_def(s->f, value);
    const ir_value *srcs = ir_srcs(s->f, inst);
    mir_operand any;
    switch (inst->op) {
    case ir_op_lane_id: return lane_id(s);
    case ir_op_count_below: {
        mir_operand low = sel_dword(s, srcs[0], 0);
        return count_below(s, low, sel_dword(s, srcs[0], 1));
    }
    case ir_op_lane_bit:
        return sel_to_sgprs(s, sel_piece(s, srcs[0], 0, mir_mask_bytes(s->program)));
    case ir_op_lanes_below: return select_lanes_below(s, srcs[0]);
    case ir_op_elect: return select_elect(s);
    case ir_op_ballot: return select_ballot(s, value, srcs[0]);
    case ir_op_any:
        sel_active_bits(s, sel_operand(s, srcs[0]), &any);
        return sel_mask_from_scc(s, value, any);
    case ir_op_read_first: return sel_scalar(s, srcs[0]);
    case ir_op_read_lane: return read_lane(s, srcs[0], srcs[1]);
    case ir_op_shuffle: return select_shuffle(s, srcs[0], srcs[1]);
    case ir_op_swizzle:
        if (!sel_is_divergent(s, srcs[0]))
            return sel_operand(s, srcs[0]);
        return swizzle(
            s, sel_vector(s, srcs[0]),
            (lane_pattern){inst->imm.swizzle.keep, inst->imm.swizzle.set, inst->imm.swizzle.flip});
    case ir_op_reduce: return select_reduction(s, value, p_reduce);
    case ir_op_inclusive_scan: return select_reduction(s, value, p_inclusive_scan);
    case ir_op_exclusive_scan: return select_reduction(s, value, p_exclusive_scan);
    default: sel_fail(s, value);
    }
}
