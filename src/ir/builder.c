/* The way from a request to a value: fold, simplify, expand, look up, and at last append. */
#include "base/hash.h"
#include "ir/append.h"
#include "ir/evaluate.h"
#include "ir/facts.h"
#include "ir/rules/rules.h"

/* Rules only simplify, so they end anyway; this bounds the stack on long chains. */
enum { MAX_RULE_DEPTH = 12 };

void ir_builder_init_in(ir_builder *b, ir_function *f, arena *tables, uint32_t expected)
{
    *b = (ir_builder){.function = f, .reachable = true, .arena = tables};
    ir_table_init(&b->values, tables, expected);
    ir_table_init(&b->constants, tables, expected / 8);
}

void ir_builder_init(ir_builder *b, ir_function *f)
{
    ir_builder_init_in(b, f, f->arena, 255);
}

static ir_value placeless(ir_builder *b, ir_op op, unsigned size, uint64_t bits)
{
    ir_function *f = b->function;
    uint32_t hash = (uint32_t)(hash_add(size, bits ^ bits >> 32) >> 32);
    IR_TABLE_EACH (entry, &b->constants, hash) {
        const ir_inst *inst = ir_def(f, entry->value);
        if (inst->imm.bits == bits && inst->size == size && inst->op == op)
            return entry->value;
    }
    ir_value value = ir_append(f, &(ir_inst){.op = op, .size = size, .imm.bits = bits}, NULL);
    ir_derive_facts(f, value);
    ir_table_add(&b->constants, b->arena, hash, value);
    return value;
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

static ir_value append(ir_builder *b, const ir_expr *e, const ir_value *srcs)
{
    ir_inst inst = {
        .op = e->op, .size = e->size, .src_count = e->src_count, .line = b->line, .imm = e->imm};
    if (ir_op_table[e->op].properties & IR_IS_FLOAT)
        inst.flags = b->float_flags & IR_FLOAT_FLAGS;
    inst.flags |= IR_SETTLED;
    ir_value value = ir_append(b->function, &inst, srcs);
    ir_derive_facts(b->function, value);
    return value;
}

static bool is_same(const ir_function *f, const ir_inst *inst, const ir_expr *e,
                    const ir_value *srcs)
{
    if (inst->op != e->op || inst->size != e->size || inst->imm.bits != e->imm.bits ||
        inst->src_count != e->src_count)
        return false;
    for (uint32_t i = 0; i < e->src_count; i++) {
        if (ir_srcs(f, inst)[i] != srcs[i])
            return false;
    }
    return true;
}

static uint32_t hash_of(const ir_expr *e, const ir_value *srcs)
{
    return ir_hash_value(e->op, e->size, e->imm, srcs, e->src_count);
}

static inline ir_value find(const ir_builder *b, uint32_t hash, const ir_expr *e,
                            const ir_value *srcs)
{
    IR_TABLE_EACH (entry, &b->values, hash) {
        if (entry->hash == hash && is_same(b->function, ir_def(b->function, entry->value), e, srcs))
            return entry->value;
    }
    return IR_NONE;
}

static ir_value find_or_append(ir_builder *b, const ir_expr *e, const ir_value *srcs)
{
    ir_function *f = b->function;
    uint32_t hash = hash_of(e, srcs);
    ir_value value = find(b, hash, e, srcs);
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

static ir_value build(ir_builder *b, ir_expr *e)
{
    ir_function *f = b->function;
    if (ir_op_table[e->op].properties & IR_IS_COMMUTATIVE)
        order_sources(f, e);
    ir_value value = ir_is(f, e->src[0], ir_op_const) ? fold_constants(b, e) : IR_NONE;
    if (!value && b->rule_depth < MAX_RULE_DEPTH) {
        b->rule_depth++;
        value = ir_apply_rules(b, e);
        b->rule_depth--;
    }
    if (!value && f->expand)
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
    return find(b, hash_of(&e, e.src), &e, e.src);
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
    return build(b, &e);
}

ir_value ir_concat(ir_builder *b, const ir_value *parts, unsigned count)
{
    ir_value simpler[IR_MAX_SIZE];
    ir_expr e = {.op = ir_op_concat};
    for (unsigned i = 0; i < count; i++)
        e.size += ir_size(b->function, parts[i]);
    e.src_count = ir_simplify_parts(b, parts, count, simpler);
    return e.src_count == 1 ? simpler[0] : find_or_append(b, &e, simpler);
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

static bool needs_expanding(const ir_function *f, const ir_inst *inst)
{
    return f->expand && !f->is_legal && !(ir_op_table[inst->op].selectable & IR_SIZES_OTHER);
}

/* The way round the rules, for an instruction of which they know nothing new. */
static ir_value copy_settled(ir_builder *b, const ir_inst *inst, const ir_value *srcs)
{
    ir_function *f = b->function;
    ir_expr e = {inst->op, inst->size, inst->src_count, {0}, inst->imm};
    if (needs_expanding(f, inst)) {
        memcpy(e.src, srcs, inst->src_count * sizeof *srcs);
        ir_value value = f->expand(b, &e);
        if (value)
            return value;
    }
    if (!is_repeatable(inst->op, inst->imm))
        return ir_append(f, inst, srcs);
    uint32_t hash = hash_of(&e, srcs);
    ir_value value = find(b, hash, &e, srcs);
    if (value) {
        ir_def(f, value)->flags |= b->float_flags;
        return value;
    }
    value = ir_append(f, inst, srcs);
    ir_table_add(&b->values, b->arena, hash, value);
    return value;
}

ir_value ir_build_copy(ir_builder *b, const ir_inst *inst, const ir_value *srcs)
{
    b->float_flags = inst->flags & IR_FLOAT_FLAGS;
    if (inst == b->settled && srcs == b->settled_srcs)
        return copy_settled(b, inst, srcs);
    return ir_build(b, inst->op, inst->size, srcs, inst->src_count, inst->imm);
}
