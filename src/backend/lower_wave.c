/* Expand reductions, scans and the shuffles that no one instruction can do.
 *
 * A reduction enables every lane, gives the inactive ones the operation's identity, and then
 * doubles the number of lanes combined with each step. Within a row of 16 lanes the values move by
 * DPP, folded into the operation where that has a DPP form. Between rows they move by row
 * broadcasts on GFX8 and GFX9, and by v_permlanex16 and SGPRs later. GFX6 and GFX7 have only
 * ds_swizzle. */
#include "backend/lower_wave.h"

#include "mir/wave_op.h"

enum {
    DPP_QUAD_IDENTITY = 0xe4,
    DPP_QUAD_SWAP_NEIGHBOURS = 0xb1,
    DPP_QUAD_SWAP_PAIRS = 0x4e,
    DPP_ROW_SHIFT_RIGHT = 0x110,
    DPP_WAVE_SHIFT_RIGHT_1 = 0x138,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BROADCAST_15 = 0x142,
    DPP_ROW_BROADCAST_31 = 0x143,
    ALL_ROWS = 0xf,
    ODD_ROWS = 0xa,
    UPPER_ROWS = 0xc
};

/* For 2, 4 and 8 bytes. Of 64-bit integers, a minimum or maximum lists its compare. */
static const struct {
    uint16_t ops[3];
    uint64_t identities[3];
} combiners[MIR_COMBINER_COUNT] = {
    [MIR_COMBINE_ADD] = {{0, v_add_nc_u32, v_add_co_u32}, {0}},
    [MIR_COMBINE_MUL] = {{0, v_mul_lo_u32, v_mul_lo_u32}, {0, 1, 1}},
    [MIR_COMBINE_UMIN] = {{0, v_min_u32, v_cmp_gt_u64}, {0, UINT32_MAX, UINT64_MAX}},
    [MIR_COMBINE_UMAX] = {{0, v_max_u32, v_cmp_lt_u64}, {0}},
    [MIR_COMBINE_SMIN] = {{0, v_min_i32, v_cmp_gt_i64}, {0, INT32_MAX, INT64_MAX}},
    [MIR_COMBINE_SMAX] = {{0, v_max_i32, v_cmp_lt_i64}, {0, 1u << 31, 1ull << 63}},
    [MIR_COMBINE_AND] = {{0, v_and_b32, v_and_b32}, {0, UINT32_MAX, UINT64_MAX}},
    [MIR_COMBINE_OR] = {{0, v_or_b32, v_or_b32}, {0}},
    [MIR_COMBINE_XOR] = {{0, v_xor_b32, v_xor_b32}, {0}},
    [MIR_COMBINE_FADD] = {{v_add_f16, v_add_f32, v_add_f64}, {0}},
    [MIR_COMBINE_FMUL] = {{v_mul_f16, v_mul_f32, v_mul_f64}, {0x3c00, 0x3f800000, 0x3ffull << 52}},
    [MIR_COMBINE_FMIN] = {{v_min_f16, v_min_f32, v_min_f64}, {0x7c00, 0x7f800000, 0x7ffull << 52}},
    [MIR_COMBINE_FMAX] = {{v_max_f16, v_max_f32, v_max_f64}, {0xfc00, 0xff800000, 0xfffull << 52}},
};

/* Registers are named by the number of their first dword. */
typedef struct sequence {
    const mir_program *program;
    const isa_chip *chip;
    isa_inst_array *out;
    uint32_t line;
    unsigned wave_size, dwords;

    isa_op op;
    uint64_t identity;
    bool op_takes_dpp;

    unsigned total; /* VGPRs that hold what has been combined so far */
    unsigned home;  /* where the total is being built; it starts out in the source if it can */
    unsigned other, spare, scalars, saved_exec;
    uint64_t exec;
} sequence;

static unsigned register_of(mir_operand operand)
{
    return operand.reg / 4;
}

/* Sources from ISA_CONST_ZERO on are inline constants; ISA_NONE ends them. */
static isa_inst *emit(sequence *q, isa_op op, unsigned def, unsigned x, unsigned y, unsigned z)
{
    const isa_op_info *info = isa_info(op);
    unsigned defs[2] = {def, ISA_VCC}, srcs[3] = {x, y, z};
    isa_inst inst = isa_new_inst(op);
    for (unsigned i = 0; i < info->def_count; i++)
        inst.defs[i] = isa_reg(defs[i], (isa_type_bytes(info->def_types[i], q->wave_size) + 3) / 4);
    for (unsigned i = 0; i < info->src_count && srcs[i] != ISA_NONE; i++)
        inst.srcs[i] = isa_reg(srcs[i], (isa_type_bytes(info->src_types[i], q->wave_size) + 3) / 4);
    inst.line = q->line;
    if (isa_format_is_valu(info->format))
        isa_choose_encoding(q->chip, &inst);
    ARRAY_PUSH(q->program->arena, q->out, inst);
    return &ARRAY_LAST(q->out);
}

static isa_inst *unary(sequence *q, isa_op op, unsigned def, unsigned x)
{
    return emit(q, op, def, x, ISA_NONE, ISA_NONE);
}

static isa_inst *binary(sequence *q, isa_op op, unsigned def, unsigned x, unsigned y)
{
    return emit(q, op, def, x, y, ISA_NONE);
}

static unsigned small_constant(const sequence *q, int value)
{
    return isa_inline_constant(q->chip, ISA_B32, (uint32_t)value);
}

static void load_constant(sequence *q, isa_op move, unsigned def, uint32_t bits)
{
    isa_set_constant(q->chip, unary(q, move, def, ISA_CONST_ZERO), 0, bits);
}

static void copy(sequence *q, unsigned to, unsigned from)
{
    for (unsigned i = 0; i < q->dwords && to != from; i++)
        unary(q, v_mov_b32, to + i, from + i);
}

static void fill_with_identity(sequence *q, unsigned vgprs)
{
    for (unsigned i = 0; i < q->dwords; i++)
        load_constant(q, v_mov_b32, vgprs + i, (uint32_t)(q->identity >> 32 * i));
}

static void enable_lanes(sequence *q, uint64_t lanes)
{
    lanes &= low_bits(q->wave_size);
    if (lanes == UINT64_MAX && q->exec != lanes) {
        unary(q, s_mov_b64, ISA_EXEC, small_constant(q, -1));
    } else {
        for (unsigned half = 0; half < 2; half++) {
            if ((uint32_t)((lanes ^ q->exec) >> 32 * half))
                load_constant(q, s_mov_b32, ISA_EXEC + half, (uint32_t)(lanes >> 32 * half));
        }
    }
    q->exec = lanes;
}

static void enable_all_saving_exec(sequence *q)
{
    unary(q, q->wave_size == 32 ? s_or_saveexec_b32 : s_or_saveexec_b64, q->saved_exec,
          small_constant(q, -1));
}

static void restore_exec(sequence *q)
{
    unary(q, q->wave_size == 32 ? s_mov_b32 : s_mov_b64, ISA_EXEC, q->saved_exec);
}

static void multiply64(sequence *q, unsigned to, unsigned x, unsigned y)
{
    isa_op add = isa_has_op(q->chip, v_add_nc_u32) ? v_add_nc_u32 : v_add_co_u32;
    binary(q, v_mul_lo_u32, to + 1, x + 1, y);
    binary(q, v_mul_lo_u32, y + 1, x, y + 1);
    binary(q, add, to + 1, to + 1, y + 1);
    binary(q, v_mul_hi_u32, y + 1, x, y);
    binary(q, add, to + 1, to + 1, y + 1);
    binary(q, v_mul_lo_u32, to, x, y);
}

/* Combines the total with `other`, which does not survive. */
static void combine(sequence *q)
{
    unsigned to = q->home, x = q->total, y = q->other;
    const isa_op_info *info = isa_info(q->op);
    q->total = to;
    if (q->dwords == 1 || info->src_types[0] == ISA_F64) {
        binary(q, q->op, to, y, x);
    } else if (info->format == ISA_VOPC) {
        binary(q, q->op, ISA_VCC, x, y);
        for (unsigned i = 0; i < 2; i++)
            emit(q, v_cndmask_b32, to + i, x + i, y + i, ISA_VCC);
    } else if (q->op == v_mul_lo_u32) {
        multiply64(q, to, x, y);
    } else {
        binary(q, q->op, to, y, x);
        emit(q, q->op == v_add_co_u32 ? v_add_co_ci_u32 : q->op, to + 1, y + 1, x + 1, ISA_VCC);
    }
}

/* For a step that writes only some lanes. */
static void bring_total_home(sequence *q)
{
    copy(q, q->home, q->total);
    q->total = q->home;
}

static void combine_in_lanes(sequence *q, uint64_t lanes)
{
    bring_total_home(q);
    enable_lanes(q, lanes);
    combine(q);
}

static void add_dpp(const sequence *q, isa_inst *inst, unsigned control, unsigned rows, bool zero)
{
    inst->encoding = ISA_AS_DPP16;
    inst->mods.valu.dpp.control = (uint16_t)control;
    inst->mods.valu.dpp.row_mask = (uint8_t)rows;
    inst->mods.valu.dpp.bank_mask = 0xf;
    inst->mods.valu.bound_ctrl = zero;
    isa_choose_encoding(q->chip, inst);
}

/* A lane with no source lane reads zero, which will do if that is the identity. */
static bool writes_every_lane(const sequence *q, unsigned control, unsigned rows)
{
    bool permutes = control <= 0xff || control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR;
    return rows == ALL_ROWS && (permutes || q->identity == 0);
}

/* Lanes that get nothing get the identity. */
static void move_by_dpp(sequence *q, unsigned to, unsigned from, unsigned control, unsigned rows)
{
    bool complete = writes_every_lane(q, control, rows);
    if (!complete)
        fill_with_identity(q, to);
    for (unsigned i = 0; i < q->dwords; i++)
        add_dpp(q, unary(q, v_mov_b32, to + i, from + i), control, rows, complete);
}

static void combine_by_dpp(sequence *q, unsigned from, unsigned control, unsigned rows)
{
    bool complete = writes_every_lane(q, control, rows);
    if (!q->op_takes_dpp) {
        move_by_dpp(q, q->other, from, control, rows);
        combine(q);
        return;
    }
    if (!complete)
        bring_total_home(q);
    add_dpp(q, binary(q, q->op, q->home, from, q->total), control, rows, complete);
    q->total = q->home;
}

static void combine_in_rows(sequence *q, unsigned rows, uint64_t lanes)
{
    if (q->op_takes_dpp)
        combine_by_dpp(q, q->other, DPP_QUAD_IDENTITY, rows);
    else
        combine_in_lanes(q, lanes);
}

/* Within each 32 lanes, lane i gets the total of lane ((i & keep) | set) ^ flip. */
static void fetch_by_swizzle(sequence *q, unsigned keep, unsigned set, unsigned flip)
{
    enable_lanes(q, UINT64_MAX);
    for (unsigned i = 0; i < q->dwords; i++)
        unary(q, ds_swizzle_b32, q->other + i, q->total + i)->mods.memory.offset =
            (int32_t)(keep | set << 5 | flip << 10);
}

/* Each lane gets the total of the last lane in the other row of its pair. */
static void fetch_from_other_row(sequence *q)
{
    unsigned last = small_constant(q, -1);
    for (unsigned i = 0; i < q->dwords; i++)
        emit(q, v_permlanex16_b32, q->other + i, q->total + i, last, last);
}

static void read_lane(sequence *q, unsigned sgprs, unsigned lane)
{
    for (unsigned i = 0; i < q->dwords; i++)
        binary(q, v_readlane_b32, sgprs + i, q->total + i, small_constant(q, (int)lane));
}

static void broadcast_lane_31(sequence *q)
{
    read_lane(q, q->scalars, 31);
    enable_lanes(q, UINT64_MAX);
    copy(q, q->other, q->scalars);
}

/* The last lane of each row has its row's total; afterwards, that of all rows up to its own. */
static void carry_by_row_broadcasts(sequence *q)
{
    combine_by_dpp(q, q->total, DPP_ROW_BROADCAST_15, ODD_ROWS);
    combine_by_dpp(q, q->total, DPP_ROW_BROADCAST_31, UPPER_ROWS);
}

static void add_lower_half(sequence *q)
{
    if (q->dwords == 1) {
        read_lane(q, q->scalars, 31);
        binary(q, q->op, q->home, q->scalars, q->total);
    } else {
        broadcast_lane_31(q);
        combine(q);
    }
}

/* Every lane gets its cluster's total; but of 64 lanes, only the last is sure to. */
static void reduce(sequence *q, unsigned cluster)
{
    static const uint16_t in_row[] = {DPP_QUAD_SWAP_NEIGHBOURS, DPP_QUAD_SWAP_PAIRS,
                                      DPP_ROW_HALF_MIRROR, DPP_ROW_MIRROR};
    for (unsigned step = 0; 1u << step < MIN(cluster, 32); step++) {
        if (q->chip->has_dpp && step < COUNT_OF(in_row)) {
            combine_by_dpp(q, q->total, in_row[step], ALL_ROWS);
            continue;
        }
        if (cluster == 64 && q->chip->has_dpp_row_broadcast) {
            carry_by_row_broadcasts(q);
            return;
        }
        if (isa_has_op(q->chip, v_permlanex16_b32))
            fetch_from_other_row(q);
        else
            fetch_by_swizzle(q, 31, 0, 1u << step);
        combine(q);
    }
    if (cluster == 64)
        add_lower_half(q);
}

/* The lanes whose index has this bit set. */
static uint64_t lanes_with_bit(unsigned bit)
{
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < 64; lane++)
        lanes |= (uint64_t)(lane >> bit & 1) << lane;
    return lanes;
}

static void scan(sequence *q)
{
    for (unsigned step = 0; step < 4 && q->chip->has_dpp; step++)
        combine_by_dpp(q, q->total, DPP_ROW_SHIFT_RIGHT + (1u << step), ALL_ROWS);
    if (q->chip->has_dpp_row_broadcast) {
        carry_by_row_broadcasts(q);
        return;
    }
    if (q->chip->has_dpp) {
        fetch_from_other_row(q);
        combine_in_rows(q, ODD_ROWS, lanes_with_bit(4));
    }
    /* The upper half of each group adds the last lane of the lower half. */
    for (unsigned step = 0; step < 5 && !q->chip->has_dpp; step++) {
        fetch_by_swizzle(q, 31 & ~(uint32_t)low_bits(step + 1), (uint32_t)low_bits(step), 0);
        combine_in_lanes(q, lanes_with_bit(step));
    }
    if (q->wave_size == 64) {
        broadcast_lane_31(q);
        combine_in_rows(q, UPPER_ROWS, lanes_with_bit(5));
    }
}

/* Lane i - 1 differs from lane i in the bits up to the lowest one that i has set. */
static void shift_by_swizzles(sequence *q, unsigned to)
{
    enable_lanes(q, UINT64_MAX);
    fill_with_identity(q, to);
    uint64_t done = 0;
    for (unsigned bit = 0; bit < 5; done |= lanes_with_bit(bit++)) {
        fetch_by_swizzle(q, 31, 0, (uint32_t)low_bits(bit + 1));
        enable_lanes(q, lanes_with_bit(bit) & ~done);
        copy(q, to, q->other);
    }
}

/* Each lane gets the total of the lane before it, and the first the identity. */
static void shift_by_one_lane(sequence *q)
{
    unsigned to = q->chip->has_dpp ? q->other : q->spare;
    unsigned reach = q->chip->has_dpp_row_broadcast ? 64 : q->chip->has_dpp ? 16 : 32;
    if (q->chip->has_dpp) {
        enable_lanes(q, UINT64_MAX);
        move_by_dpp(q, to, q->total, reach == 64 ? DPP_WAVE_SHIFT_RIGHT_1 : DPP_ROW_SHIFT_RIGHT + 1,
                    ALL_ROWS);
    } else {
        shift_by_swizzles(q, to);
    }
    for (unsigned lane = reach; lane < q->wave_size; lane += reach) {
        read_lane(q, q->scalars, lane - 1);
        for (unsigned i = 0; i < q->dwords; i++)
            emit(q, v_writelane_b32, to + i, q->scalars + i, small_constant(q, (int)lane), to + i);
    }
    q->total = to;
}

static void fill_inactive_lanes(sequence *q)
{
    enable_all_saving_exec(q);
    for (unsigned i = 0; i < q->dwords; i++) {
        uint32_t bits = (uint32_t)(q->identity >> 32 * i);
        unsigned identity = isa_inline_constant(q->chip, ISA_B32, bits);
        if (identity == ISA_LITERAL && !q->chip->has_vop3_literal) {
            identity = q->home + i;
            load_constant(q, v_mov_b32, identity, bits);
        }
        isa_inst *choice =
            emit(q, v_cndmask_b32, q->home + i, identity, q->total + i, q->saved_exec);
        choice->literal = identity == ISA_LITERAL ? bits : 0;
    }
    q->total = q->home;
}

static void lower_reduction(sequence *q, const mir_inst *inst, unsigned work)
{
    mir_reduction r = mir_unpack_reduction(inst->mods.imm);
    mir_operand src = mir_srcs(inst)[0], result = mir_defs(inst)[MIR_WAVE_RESULT];
    q->op = combiners[r.combiner].ops[src.bytes / 4];
    q->op = isa_has_op(q->chip, q->op) ? q->op : v_add_co_u32;
    q->identity = combiners[r.combiner].identities[src.bytes / 4];
    q->op_takes_dpp =
        q->dwords == 1 && q->chip->has_dpp && isa_format_on(q->chip, q->op) == ISA_VOP2;
    q->total = register_of(src);
    q->home = r.all_active && mir_is_vgpr(result) ? register_of(result) : work;
    q->other = work + q->dwords;
    q->spare = work + 2 * q->dwords;

    if (!r.all_active)
        fill_inactive_lanes(q);
    if (inst->op == p_reduce)
        reduce(q, r.cluster);
    else
        scan(q);
    if (inst->op == p_exclusive_scan)
        shift_by_one_lane(q);

    if (r.all_active)
        enable_lanes(q, UINT64_MAX);
    else
        restore_exec(q);
    if (mir_is_vgpr(result))
        copy(q, register_of(result), q->total);
    else
        read_lane(q, register_of(result), q->wave_size - 1);
}

/* Without any permute that crosses the wave, each lane's value goes through an SGPR. Lanes go four
 * at a time, which covers the delay before a fresh SGPR may select a lane. */
static void shuffle_lane_by_lane(sequence *q, unsigned work, unsigned value, unsigned index)
{
    for (int first = 0; first < 64; first += 4) {
        for (int i = 0; i < 4; i++)
            binary(q, v_readlane_b32, q->scalars + i, index, small_constant(q, first + i));
        for (int i = 0; i < 4; i++)
            binary(q, v_readlane_b32, q->scalars + i, value, q->scalars + i);
        for (int i = 0; i < 4; i++)
            emit(q, v_writelane_b32, work, q->scalars + i, small_constant(q, first + i), work);
    }
}

static void lower_shuffle(sequence *q, const mir_inst *inst, unsigned work)
{
    unsigned value = register_of(mir_srcs(inst)[0]), index = register_of(mir_srcs(inst)[1]);
    if (isa_has_op(q->chip, v_permlane64_b32)) {
        enable_all_saving_exec(q);
        unary(q, v_permlane64_b32, work, value);
        binary(q, ds_bpermute_b32, work, index, work);
        restore_exec(q);
    } else {
        shuffle_lane_by_lane(q, work, value, index);
    }
    copy(q, register_of(mir_defs(inst)[MIR_WAVE_RESULT]), work);
}

void lower_wave_op(const mir_program *program, const mir_inst *inst, isa_inst_array *out)
{
    sequence q = {.program = program,
                  .chip = program->launch.chip,
                  .out = out,
                  .line = inst->line,
                  .wave_size = program->launch.wave_size,
                  .dwords = mir_dwords(mir_srcs(inst)[0]),
                  .scalars = register_of(mir_defs(inst)[MIR_WAVE_SCALARS]),
                  .saved_exec = register_of(mir_defs(inst)[MIR_WAVE_SAVED_EXEC]),
                  .exec = low_bits(program->launch.wave_size)};
    unsigned work = register_of(mir_srcs(inst)[inst->src_count - 1]);
    (inst->op == p_shuffle ? lower_shuffle : lower_reduction)(&q, inst, work);
}
