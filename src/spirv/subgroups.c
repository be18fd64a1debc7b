/* Subgroup operations. A subgroup is a wave. Whatever is asked of booleans is answered from a
 * ballot, and a fixed pattern of lanes is a swizzle. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

enum { QUAD = 4 };

static ir_value lane_id(spirv_translator *t)
{
    return spirv_built_in(t, SpvBuiltInSubgroupLocalInvocationId, 0);
}

static ir_value ballot(ir_builder *b, ir_value condition)
{
    return ir_unary(b, ir_op_ballot, condition);
}

static ir_value all_true(ir_builder *b, ir_value condition)
{
    return invert(b, ir_unary(b, ir_op_any, invert(b, condition)));
}

/* Tells the compiler what the shader has promised. */
static ir_value uniform(ir_builder *b, ir_value x)
{
    return ir_is(b->function, x, ir_op_const) ? x : ir_unary(b, ir_op_read_first, x);
}

/* The bits of a 64-bit mask that stand for lanes. */
static ir_value lanes_of(spirv_translator *t, ir_value mask)
{
    return ir_extract(t->b, mask, 0, t->f->target.wave_size / 8);
}

static ir_value mask_operand(spirv_translator *t, uint32_t word)
{
    return ir_concat(t->b, spirv_sized_operand(t, word, 4, 4), 2);
}

static ir_value bool_operand(spirv_translator *t, uint32_t word)
{
    return *spirv_sized_operand(t, word, 1, IR_BOOL);
}

static spirv_value vector_operand(spirv_translator *t, uint32_t word)
{
    spirv_value x = *spirv_value_of(t, spirv_word(t, word));
    if (!x.type->scalar_kind)
        spirv_invalid(t, "operand %%%u is not a scalar or a vector", t->inst[word]);
    return x;
}

static ir_value bit_of(spirv_translator *t, ir_value mask, ir_value lane)
{
    ir_builder *b = t->b;
    ir_value bits = ir_extract(b, ir_binary(b, ir_op_ushr, lanes_of(t, mask), lane), 0, 4);
    return with_int(b, ir_op_ine, with_int(b, ir_op_and, bits, 1), 0);
}

/* Votes and ballots */

static void translate_ballot(spirv_translator *t, uint32_t word)
{
    spirv_type *type = spirv_result_type(t);
    ir_value mask = ballot(t->b, bool_operand(t, word));

    if (type->leaves != 4 || type->scalar_size != 4)
        spirv_invalid(t, "the result has the wrong type");
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < 4; i++)
        result[i] =
            i < t->f->target.wave_size / 32u ? ir_extract(t->b, mask, 4 * i, 4) : ir_u32(t->b, 0);
}

static ir_value as_bits(ir_builder *b, ir_value x)
{
    return size_of(b, x) == IR_BOOL ? ir_convert(b, ir_op_zext, 4, x) : x;
}

static ir_value all_equal(spirv_translator *t, uint32_t word)
{
    ir_builder *b = t->b;
    spirv_value x = vector_operand(t, word);
    ir_op compare = x.type->scalar_kind == SPIRV_FLOAT ? ir_op_feq : ir_op_ieq;
    ir_value equal = ir_bool(b, true);

    b->float_flags |= IR_KEEP_SPECIAL;
    for (uint32_t i = 0; i < x.type->leaves; i++) {
        ir_value own = as_bits(b, x.leaves[i]);
        ir_value first = ir_unary(b, ir_op_read_first, own);
        equal = ir_binary(b, ir_op_and, equal, ir_binary(b, compare, own, first));
    }
    return all_true(b, equal);
}

static ir_value count_bits(spirv_translator *t, uint32_t operation, ir_value mask)
{
    ir_builder *b = t->b;
    if (operation == SpvGroupOperationReduce)
        return ir_unary(b, ir_op_bit_count, lanes_of(t, mask));

    ir_value below = ir_unary(b, ir_op_count_below, mask);
    if (operation == SpvGroupOperationExclusiveScan)
        return below;
    ir_value own =
        ir_is(t->f, mask, ir_op_ballot) ? ir_src(t->f, mask, 0) : bit_of(t, mask, lane_id(t));
    return ir_binary(b, ir_op_iadd, below, as_bits(b, own));
}

static void set_integer_result(spirv_translator *t, ir_value word)
{
    unsigned size = spirv_numeric_result(t, SPIRV_INT)->scalar_size;
    spirv_set_scalar_result(t, ir_convert(t->b, ir_op_zext, size, word));
}

static ir_value highest_lane(spirv_translator *t, ir_value mask)
{
    ir_value zeros = ir_unary(t->b, ir_op_clz, lanes_of(t, mask));
    return with_int(t->b, ir_op_xor, zeros, t->f->target.wave_size - 1u);
}

/* Reductions and scans */

/* The part of a ballot that comes from the lane's cluster, moved down to bit 0. */
static ir_value cluster_bits(spirv_translator *t, ir_value mask, uint32_t cluster)
{
    ir_builder *b = t->b;
    ir_value first_lane = with_int(b, ir_op_and, lane_id(t), ~(cluster - 1));
    ir_value bits = ir_extract(b, ir_binary(b, ir_op_ushr, lanes_of(t, mask), first_lane), 0, 4);
    return with_int(b, ir_op_and, bits, low_bits(cluster));
}

/* And is "no lane is false", or is "some lane is true", and xor is the parity of those that are. */
static ir_value combine_booleans(spirv_translator *t, ir_op op, uint32_t operation,
                                 uint32_t cluster, ir_value x)
{
    ir_builder *b = t->b;
    ir_value counted = op == ir_op_and ? invert(b, x) : x;
    ir_value result;

    if (operation == SpvGroupOperationReduce && cluster == t->f->target.wave_size &&
        op != ir_op_xor) {
        result = ir_unary(b, ir_op_any, counted);
    } else {
        ir_value mask = ballot(b, counted);
        ir_value count = cluster < t->f->target.wave_size
                             ? ir_unary(b, ir_op_bit_count, cluster_bits(t, mask, cluster))
                             : count_bits(t, operation, mask);
        result =
            with_int(b, ir_op_ine, op == ir_op_xor ? with_int(b, ir_op_and, count, 1) : count, 0);
    }
    return op == ir_op_and ? invert(b, result) : result;
}

static ir_value combine(spirv_translator *t, ir_op op, uint32_t operation, uint32_t cluster,
                        ir_value x)
{
    static const ir_op kinds[] = {[SpvGroupOperationReduce] = ir_op_reduce,
                                  [SpvGroupOperationInclusiveScan] = ir_op_inclusive_scan,
                                  [SpvGroupOperationExclusiveScan] = ir_op_exclusive_scan};
    unsigned size = size_of(t->b, x);
    ir_imm imm = {0};

    if (cluster == 1)
        return x;
    if (size == IR_BOOL)
        return combine_booleans(t, op, operation, cluster, x);
    imm.reduce.op = (uint8_t)op;
    imm.reduce.cluster = (uint8_t)cluster;
    return ir_build(t->b, kinds[operation], size, &x, 1, imm);
}

static uint32_t cluster_operand(spirv_translator *t, uint32_t word)
{
    uint32_t cluster = spirv_constant_operand(t, word);
    if (!is_power_of_two(cluster))
        spirv_invalid(t, "the cluster size, %u, is not a power of two", cluster);
    return MIN(cluster, t->f->target.wave_size);
}

static uint32_t group_operation(const spirv_translator *t, uint32_t last_allowed)
{
    if (spirv_word(t, 4) > last_allowed)
        spirv_unsupported(t, "group operations of kind %u", t->inst[4]);
    return t->inst[4];
}

static void translate_arithmetic(spirv_translator *t, uint32_t opcode)
{
    static const struct {
        uint8_t op, kind;
    } rows[] = {{ir_op_iadd, SPIRV_INT},   {ir_op_fadd, SPIRV_FLOAT}, {ir_op_imul, SPIRV_INT},
                {ir_op_fmul, SPIRV_FLOAT}, {ir_op_smin, SPIRV_INT},   {ir_op_umin, SPIRV_INT},
                {ir_op_fmin, SPIRV_FLOAT}, {ir_op_smax, SPIRV_INT},   {ir_op_umax, SPIRV_INT},
                {ir_op_fmax, SPIRV_FLOAT}, {ir_op_and, SPIRV_INT},    {ir_op_or, SPIRV_INT},
                {ir_op_xor, SPIRV_INT},    {ir_op_and, SPIRV_BOOL},   {ir_op_or, SPIRV_BOOL},
                {ir_op_xor, SPIRV_BOOL}}; /* in the order of the opcodes */
    uint32_t row = opcode - SpvOpGroupNonUniformIAdd;
    spirv_type *type = spirv_numeric_result(t, rows[row].kind);
    uint32_t operation = group_operation(t, SpvGroupOperationClusteredReduce);
    const ir_value *x = spirv_operand(t, 5, type);
    uint32_t cluster = t->f->target.wave_size;

    if (operation == SpvGroupOperationClusteredReduce) {
        operation = SpvGroupOperationReduce;
        cluster = cluster_operand(t, 6);
    }
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = combine(t, rows[row].op, operation, cluster, x[i]);
}

/* Reading other lanes */

typedef struct lane_choice {
    ir_op op;
    ir_value lane;
    ir_imm imm;
} lane_choice;

static lane_choice by_swizzle(const spirv_translator *t, uint32_t keep, uint32_t set, uint32_t flip)
{
    lane_choice choice = {.op = ir_op_swizzle};
    choice.imm.swizzle.keep = (uint8_t)(keep % t->f->target.wave_size);
    choice.imm.swizzle.set = (uint8_t)set;
    choice.imm.swizzle.flip = (uint8_t)flip;
    return choice;
}

static lane_choice by_index(spirv_translator *t, ir_value lane)
{
    uint64_t constant;
    if (ir_match_const(t->f, lane, &constant))
        return (lane_choice){.op = ir_op_read_lane,
                             .lane = ir_u32(t->b, (uint32_t)(constant % t->f->target.wave_size))};
    return (lane_choice){.op = ir_op_shuffle, .lane = lane};
}

static lane_choice by_broadcast(spirv_translator *t, ir_value lane)
{
    lane_choice choice = by_index(t, lane);
    return (lane_choice){.op = ir_op_read_lane, .lane = uniform(t->b, choice.lane)};
}

/* A lane of the same cluster: the low bits of `within` choose it. */
static lane_choice within_cluster(spirv_translator *t, uint32_t cluster, ir_value within)
{
    ir_value low = ir_u32(t->b, cluster - 1);
    return by_index(t, ir_ternary(t->b, ir_op_bit_select, low, within, lane_id(t)));
}

static lane_choice choose_lane(spirv_translator *t, uint32_t opcode)
{
    ir_builder *b = t->b;
    ir_value operand = spirv_index_operand(t, 5);
    uint64_t constant = UINT64_MAX;

    ir_match_const(t->f, operand, &constant);
    switch (opcode) {
    case SpvOpGroupNonUniformBroadcast: return by_broadcast(t, operand);
    case SpvOpGroupNonUniformShuffle: return by_index(t, operand);
    case SpvOpGroupNonUniformShuffleXor:
        return by_index(t, ir_binary(b, ir_op_xor, lane_id(t), operand));
    case SpvOpGroupNonUniformShuffleUp:
        return by_index(t, ir_binary(b, ir_op_isub, lane_id(t), operand));
    case SpvOpGroupNonUniformShuffleDown:
        return by_index(t, ir_binary(b, ir_op_iadd, lane_id(t), operand));
    case SpvOpGroupNonUniformQuadBroadcast:
        if (constant < QUAD)
            return by_swizzle(t, ~(QUAD - 1u), (uint32_t)constant, 0);
        return within_cluster(t, QUAD, operand);
    case SpvOpGroupNonUniformQuadSwap:
        if (constant > 2)
            spirv_invalid(t, "the direction of a swap must be 0, 1 or 2");
        return by_swizzle(t, ~0u, 0, (uint32_t)constant + 1);
    default: {
        uint32_t cluster =
            spirv_length(t->inst) > 6 ? cluster_operand(t, 6) : t->f->target.wave_size;
        return within_cluster(t, cluster, ir_binary(b, ir_op_iadd, lane_id(t), operand));
    }
    }
}

static void read_lanes(spirv_translator *t, uint32_t word, lane_choice choice)
{
    ir_builder *b = t->b;
    spirv_value x = vector_operand(t, word);
    ir_value *result = spirv_new_result(t, x.type);

    for (uint32_t i = 0; i < x.type->leaves; i++) {
        ir_value srcs[] = {as_bits(b, x.leaves[i]), choice.lane};
        result[i] =
            ir_build(b, choice.op, size_of(b, srcs[0]), srcs, choice.lane ? 2 : 1, choice.imm);
        if (x.type->scalar_kind == SPIRV_BOOL)
            result[i] = with_int(b, ir_op_ine, result[i], 0);
    }
}

static ir_value vote(spirv_translator *t, ir_op op, uint32_t cluster, uint32_t word)
{
    return combine_booleans(t, op, SpvGroupOperationReduce, cluster, bool_operand(t, word));
}

static ir_value inverse_ballot(spirv_translator *t)
{
    ir_value mask = mask_operand(t, 4);
    return ir_unary(t->b, ir_op_lane_bit,
                    ir_is(t->f, mask, ir_op_ballot) ? mask : uniform(t->b, mask));
}

/* The instructions that have no scope: SPV_KHR_shader_ballot, subgroup_vote and quad_control. */
static bool translate_unscoped(spirv_translator *t, uint32_t opcode)
{
    uint32_t wave = t->f->target.wave_size;

    switch (opcode) {
    case SpvOpSubgroupBallotKHR: translate_ballot(t, 3); break;
    case SpvOpSubgroupFirstInvocationKHR:
        read_lanes(t, 3, (lane_choice){.op = ir_op_read_first});
        break;
    case SpvOpSubgroupReadInvocationKHR:
        read_lanes(t, 3, by_broadcast(t, spirv_index_operand(t, 4)));
        break;
    case SpvOpSubgroupAllKHR: spirv_set_scalar_result(t, vote(t, ir_op_and, wave, 3)); break;
    case SpvOpSubgroupAnyKHR: spirv_set_scalar_result(t, vote(t, ir_op_or, wave, 3)); break;
    case SpvOpSubgroupAllEqualKHR: spirv_set_scalar_result(t, all_equal(t, 3)); break;
    case SPIRV_OP_QUAD_ALL: spirv_set_scalar_result(t, vote(t, ir_op_and, QUAD, 3)); break;
    case SPIRV_OP_QUAD_ANY: spirv_set_scalar_result(t, vote(t, ir_op_or, QUAD, 3)); break;
    default: return false;
    }
    return true;
}

static void translate_scoped(spirv_translator *t, uint32_t opcode)
{
    ir_builder *b = t->b;
    uint32_t wave = t->f->target.wave_size;

    switch (opcode) {
    case SpvOpGroupNonUniformElect:
        spirv_set_scalar_result(t, ir_build(b, ir_op_elect, IR_BOOL, NULL, 0, (ir_imm){0}));
        break;
    case SpvOpGroupNonUniformAll: spirv_set_scalar_result(t, vote(t, ir_op_and, wave, 4)); break;
    case SpvOpGroupNonUniformAny: spirv_set_scalar_result(t, vote(t, ir_op_or, wave, 4)); break;
    case SpvOpGroupNonUniformAllEqual: spirv_set_scalar_result(t, all_equal(t, 4)); break;
    case SpvOpGroupNonUniformBallot: translate_ballot(t, 4); break;
    case SpvOpGroupNonUniformInverseBallot: spirv_set_scalar_result(t, inverse_ballot(t)); break;
    case SpvOpGroupNonUniformBallotBitExtract: {
        ir_value mask = mask_operand(t, 4);
        spirv_set_scalar_result(t, bit_of(t, mask, spirv_index_operand(t, 5)));
        break;
    }
    case SpvOpGroupNonUniformBallotBitCount: {
        uint32_t operation = group_operation(t, SpvGroupOperationExclusiveScan);
        set_integer_result(t, count_bits(t, operation, mask_operand(t, 5)));
        break;
    }
    case SpvOpGroupNonUniformBallotFindLSB:
        set_integer_result(t, ir_unary(b, ir_op_ctz, lanes_of(t, mask_operand(t, 4))));
        break;
    case SpvOpGroupNonUniformBallotFindMSB:
        set_integer_result(t, highest_lane(t, mask_operand(t, 4)));
        break;
    case SpvOpGroupNonUniformBroadcastFirst:
        read_lanes(t, 4, (lane_choice){.op = ir_op_read_first});
        break;
    default:
        if (opcode >= SpvOpGroupNonUniformIAdd && opcode <= SpvOpGroupNonUniformLogicalXor)
            translate_arithmetic(t, opcode);
        else
            read_lanes(t, 4, choose_lane(t, opcode));
    }
}

bool spirv_translate_subgroup(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    bool is_scoped =
        (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap) ||
        opcode == SpvOpGroupNonUniformRotateKHR;

    if (is_scoped ||
        (opcode >= SpvOpSubgroupBallotKHR && opcode <= SpvOpSubgroupReadInvocationKHR) ||
        opcode == SPIRV_OP_QUAD_ALL || opcode == SPIRV_OP_QUAD_ANY)
        spirv_stop_discarded(t);
    if (!is_scoped)
        return translate_unscoped(t, opcode);
    if (spirv_scope_operand(t, 3) != IR_SCOPE_SUBGROUP)
        spirv_invalid(t, "Vulkan allows this only at subgroup scope");
    translate_scoped(t, opcode);
    return true;
}
