/* The way from a request to a value: fold, simplify, expand, look up, and at last append. */
#include "base/hash.h"
#include "ir/append.h"
#include "ir/evaluate.h"
#include "ir/facts.h"
#include "ir/rules/rules.h"

/* Rules only simplify, so they end anyway; this bounds the stack on long chains. */
enum { MAX_RULE_DEPTH = 12 };

enum { USUAL_DEPTH = 16 }; /* of constructs */

void ir_builder_init_in(ir_builder *b, ir_function *f, arena *tables, uint32_t expected)
{
    *b = (ir_builder){.function = f, .reachable = true, .arena = tables};
    ARRAY_RESERVE(tables, &b->open, USUAL_DEPTH);
    ir_table_init(&b->values, tables, expected);
    ir_table_init(&b->constants, tables, expected / 8);
}

void ir_builder_init(ir_builder *b, ir_function *f)
{
    ir_builder_init_in(b, f, f->arena, f->insts.capacity - 1);
}

static ir_value append_placeless(ir_builder *b, ir_op op, unsigned size, uint64_t bits,
                                 uint32_t hash)
{
    ir_function *f = b->function;
    uint32_t known = size > 4 ? UINT32_MAX : op == ir_op_const ? bits : low_bits(size * 8);
    if (f->insts.count == f->insts.capacity)
        ir_reserve(f, 1);
    f->insts.items[f->insts.count++] =
        (ir_inst){.op = op, .size = size, .imm.bits = bits, .bounds = {known, known}};
    f->may_have[op] = true;
    ir_table_add(&b->constants, b->arena, hash, f->insts.count - 1);
    return f->insts.count - 1;
}

static inline ir_value placeless(ir_builder *b, ir_op op, unsigned size, uint64_t bits)
{
    uint32_t hash = (uint32_t)(hash_add(size, bits ^ bits >> 32) >> 32);
    IR_TABLE_EACH (entry, &b->constants, hash) {
        const ir_inst *inst = ir_def(b->function, entry->value);
        if (inst->imm.bits == bits && inst->size == size && inst->op == op)
            return entry->value;
    }
    return append_placeless(b, op, size, bits, hash);
}

ir_value ir_const(ir_builder *b, unsigned size, uint64_t bits)
{
    return placeless(b, ir_op_const, size, bits & low_bits(ir_width(size)));
}

ir_value ir_u32(ir_builder *b, uint32_t value)
{
    return placeless(b, ir_op_const, 4, value);
}

ir_value ir_bool(ir_builder *b, bool value)
{
    return placeless(b, ir_op_const, IR_BOOL, value);
}

ir_value ir_float(ir_builder *b, unsigned size, double value)
{
    return placeless(b, ir_op_const, size, ir_float_bits(value, size));
}

ir_value ir_undef(ir_builder *b, unsigned size)
{
    return placeless(b, ir_op_undef, size, 0);
}

static inline ir_value append(ir_builder *b, const ir_expr *e, const ir_value *srcs)
{
    ir_function *f = b->function;
    ir_value value = f->insts.count;
    ir_inst *inst = ir_append_blank(f, e->op, srcs, e->src_count);
    bool is_float = ir_op_table[e->op].properties & IR_IS_FLOAT;
    unsigned flags = IR_SETTLED | (is_float ? b->float_flags & IR_FLOAT_FLAGS : 0);
    inst->size = e->size;
    inst->line = b->line;
    inst->imm = e->imm;
    /* Most values are singles or words cut from vectors, whose bits can be anything. */
    if (e->size == 4 && (is_float || (e->op == ir_op_extract && ir_size(f, srcs[0]) > 4))) {
        inst->flags = flags | (ir_flags_of_sources(f, srcs) & IR_LIKELY_DIVERGENT);
        inst->bounds = (ir_bounds){UINT32_MAX, UINT32_MAX};
    } else {
        inst->flags = flags;
        ir_derive_facts(f, value);
    }
    return value;
}

static ir_key key_of(const ir_expr *e, const ir_value *srcs)
{
    return (ir_key){e->op, e->size, e->src_count, e->imm, srcs};
}

static ir_value find_or_append(ir_builder *b, const ir_expr *e, const ir_value *srcs)
{
    ir_function *f = b->function;
    uint32_t hash = ir_hash_key(key_of(e, srcs));
    ir_value value = ir_table_find(&b->values, f, hash, key_of(e, srcs));
    if (value) {
        if (ir_op_table[e->op].properties & IR_IS_FLOAT)
            ir_def(f, value)->flags |= b->float_flags & IR_FLOAT_FLAGS;
        return value;
    }
    value = append(b, e, srcs);
    if (!ir_bounds_of(f, value).mask) {
        f->insts.count--;
        return ir_const(b, e->size, 0);
    }
    ir_table_add(&b->values, b->arena, hash, value);
    return value;
}

ir_value ir_read_argument(ir_builder *b, uint32_t index)
{
    bool is_cached = index < COUNT_OF(b->arguments);
    if (is_cached && b->arguments[index])
        return b->arguments[index];
    ir_expr e = {ir_op_argument, b->function->arguments.items[index].size, 0, {0}, {0}};
    e.imm.index = index;
    ir_value value = find_or_append(b, &e, e.src);
    if (is_cached && !b->open.count)
        b->arguments[index] = value;
    return value;
}

static ir_value fold_constants(ir_builder *b, const ir_expr *e)
{
    const ir_function *f = b->function;
    ir_calculation c = {.op = e->op, .size = e->size, .src_size = ir_size(f, e->src[0])};
    if (!ir_can_evaluate(e->op) || !ir_match_const(f, e->src[0], &c.x) ||
        (e->src_count > 1 && !ir_match_const(f, e->src[1], &c.y)) ||
        (e->src_count > 2 && !ir_match_const(f, e->src[2], &c.z)) || ir_width(e->size) > 64)
        return IR_NONE;
    return ir_const(b, e->size, ir_evaluate(&c, f->float_mode));
}

/* A constant goes last, and otherwise the older value first. */
static void order_sources(const ir_function *f, ir_expr *e)
{
    ir_value x = e->src[0], y = e->src[1];
    if (!ir_is(f, y, ir_op_const) && (x > y || ir_is(f, x, ir_op_const))) {
        e->src[0] = y;
        e->src[1] = x;
    }
}

static bool is_repeatable(ir_op op, ir_imm imm)
{
    if (op != ir_op_load && op != ir_op_load_element)
        return ir_op_table[op].properties & IR_IS_PURE;
    unsigned access = op == ir_op_load ? imm.memory.access : imm.element.access;
    return (access & (IR_ACCESS_READ_ONLY | IR_ACCESS_VOLATILE)) == IR_ACCESS_READ_ONLY;
}

static inline ir_value apply(ir_builder *b, ir_rule *rule, ir_expr *e)
{
    if (!rule || b->rule_depth >= MAX_RULE_DEPTH)
        return IR_NONE;
    b->rule_depth++;
    ir_value value = rule(b, e);
    b->rule_depth--;
    return value;
}

static ir_value build(ir_builder *b, ir_expr *e)
{
    ir_function *f = b->function;
    if (ir_op_table[e->op].properties & IR_IS_COMMUTATIVE)
        order_sources(f, e);
    ir_value value = IR_NONE;
    if (ir_is(f, e->src[0], ir_op_const))
        value = fold_constants(b, e);
    else if (ir_is(f, e->src[0], ir_op_select))
        value = apply(b, ir_rule_into_select, e);
    if (!value)
        value = apply(b, ir_rules[e->op], e);
    if (!value && ir_may_need_expanding(f, e->op, e->src[0]))
        value = f->expand(b, e);
    if (value)
        return value;
    return is_repeatable(e->op, e->imm) ? find_or_append(b, e, e->src) : append(b, e, e->src);
}

static unsigned result_size(const ir_function *f, ir_op op, ir_value x, ir_value y)
{
    switch (ir_op_table[op].result) {
    case IR_RESULT_SAME: return ir_size(f, x);
    case IR_RESULT_SECOND: return ir_size(f, y);
    case IR_RESULT_BOOL: return IR_BOOL;
    case IR_RESULT_WORD: return 4;
    default: return op == ir_op_ballot ? 8 : op == ir_op_f2f16_rtz ? 2 : IR_VOID;
    }
}

ir_value ir_unary(ir_builder *b, ir_op op, ir_value x)
{
    return build(b, &(ir_expr){op, result_size(b->function, op, x, x), 1, {x}, {0}});
}

ir_value ir_binary(ir_builder *b, ir_op op, ir_value x, ir_value y)
{
    return build(b, &(ir_expr){op, result_size(b->function, op, x, y), 2, {x, y}, {0}});
}

ir_value ir_binary_imm(ir_builder *b, ir_op op, ir_value x, uint64_t y)
{
    bool is_shift = op == ir_op_shl || op == ir_op_ushr || op == ir_op_sshr;
    return ir_binary(b, op, x, ir_const(b, is_shift ? 4 : ir_size(b->function, x), y));
}

ir_value ir_find_binary(const ir_builder *b, ir_op op, ir_value x, ir_value y)
{
    ir_expr e = {op, result_size(b->function, op, x, y), 2, {x, y}, {0}};
    if (ir_op_table[op].properties & IR_IS_COMMUTATIVE)
        order_sources(b->function, &e);
    ir_key key = key_of(&e, e.src);
    return ir_table_find(&b->values, b->function, ir_hash_key(key), key);
}

ir_value ir_ternary(ir_builder *b, ir_op op, ir_value x, ir_value y, ir_value z)
{
    return build(b, &(ir_expr){op, result_size(b->function, op, x, y), 3, {x, y, z}, {0}});
}

ir_value ir_convert(ir_builder *b, ir_op op, unsigned size, ir_value x)
{
    unsigned from = ir_size(b->function, x);
    if ((op == ir_op_zext || op == ir_op_sext) && from == IR_BOOL) {
        ir_value one = ir_const(b, size, op == ir_op_zext ? 1 : UINT64_MAX);
        return ir_ternary(b, ir_op_select, x, one, ir_const(b, size, 0));
    }
    if ((op == ir_op_zext || op == ir_op_sext) && size <= from)
        return ir_extract(b, x, 0, size);
    if (op == ir_op_f2f && size == from)
        return x;
    return build(b, &(ir_expr){op, size, 1, {x}, {0}});
}

ir_value ir_extract(ir_builder *b, ir_value x, unsigned byte, unsigned size)
{
    const ir_inst *whole = ir_def(b->function, x);
    if (size == whole->size)
        return x;
    if (whole->op == ir_op_const)
        return ir_const(b, size, whole->imm.bits >> byte * 8);
    ir_expr e = {ir_op_extract, size, 1, {x}, {0}};
    e.imm.index = byte;
    /* The parts of a vector that has just been read are the most common, and no rule has them. */
    if (whole->op == ir_op_load || whole->op == ir_op_image_read)
        return find_or_append(b, &e, e.src);
    return build(b, &e);
}

ir_value ir_concat(ir_builder *b, const ir_value *parts, unsigned count)
{
    ir_value simpler[IR_MAX_SIZE];
    ir_expr e = {.op = ir_op_concat};
    for (unsigned i = 0; i < count; i++)
        e.size += ir_size(b->function, parts[i]);
    e.src_count = ir_simplify_parts(b, parts, count, simpler);
    if (e.src_count == 1)
        return simpler[0];
    if (e.src_count < IR_USUAL_SOURCES)
        simpler[e.src_count] = IR_NONE;
    return find_or_append(b, &e, simpler);
}

ir_value ir_pair(ir_builder *b, ir_value low, ir_value high)
{
    return ir_concat(b, (ir_value[]){low, high}, 2);
}

ir_value ir_any_extend(ir_builder *b, ir_value x)
{
    const ir_function *f = b->function;
    if (ir_is(f, x, ir_op_extract)) {
        unsigned byte = ir_def(f, x)->imm.index;
        if (byte % 4 == 0 && byte + 4 <= ir_size(f, ir_src(f, x, 0)))
            return ir_extract(b, ir_src(f, x, 0), byte, 4);
    }
    return ir_convert(b, ir_op_zext, 4, x);
}

ir_value ir_build(ir_builder *b, ir_op op, unsigned size, const ir_value *srcs, unsigned count,
                  ir_imm imm)
{
    switch (op) {
    case ir_op_const: return ir_const(b, size, imm.bits);
    case ir_op_undef: return ir_undef(b, size);
    case ir_op_concat: return ir_concat(b, srcs, count);
    case ir_op_extract: return ir_extract(b, srcs[0], imm.index, size);
    case ir_op_zext:
    case ir_op_sext:
    case ir_op_f2f: return ir_convert(b, op, size, srcs[0]);
    default: break;
    }
    ir_expr e = {op, size, count, {0}, imm};
    if (count > COUNT_OF(e.src)) /* an access that no rule looks at */
        return append(b, &e, srcs);
    for (unsigned i = 0; i < count; i++)
        e.src[i] = srcs[i];
    return build(b, &e);
}

/* The way round the rules, for an instruction of which they know nothing new. */
static ir_value copy_settled(ir_builder *b, const ir_inst *inst, const ir_value *srcs)
{
    ir_function *f = b->function;
    if (!f->is_legal && ir_may_need_expanding(f, inst->op, srcs[0])) {
        ir_expr e = {inst->op, inst->size, inst->src_count, {0}, inst->imm};
        memcpy(e.src, srcs, inst->src_count * sizeof *srcs);
        ir_value value = f->expand(b, &e);
        if (value)
            return value;
    }
    return is_repeatable(inst->op, inst->imm) ? ir_number_copy(b, inst, srcs)
                                              : ir_append_padded(f, inst, srcs);
}

ir_value ir_build_copy(ir_builder *b, const ir_inst *inst, const ir_value *srcs)
{
    b->float_flags = inst->flags & IR_FLOAT_FLAGS;
    if (inst == b->settled && srcs == b->settled_srcs)
        return copy_settled(b, inst, srcs);
    /* A rewrite pads its sources, and arithmetic has no special cases. */
    if (srcs == b->settled_srcs && inst->op >= ir_op_select && inst->op <= ir_op_fordered)
        return build(
            b, &(ir_expr){
                   inst->op, inst->size, inst->src_count, {srcs[0], srcs[1], srcs[2]}, inst->imm});
    return ir_build(b, inst->op, inst->size, srcs, inst->src_count, inst->imm);
}
