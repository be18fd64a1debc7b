/* Rules for loads, stores and atomics: they improve the access in place. */
#include "ir/rules/match.h"

static bool cannot_wrap(const ir_function *f, ir_value offset, uint64_t constant)
{
    return constant <= UINT32_MAX - ir_bounds_of(f, offset).max;
}

/* base[x + c]  =>  base[x], with c in the access */
static void absorb_constant_term(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_memory *memory = &e->imm.memory;
    ir_value x;
    uint64_t c;
    if (ir_match_const(f, e->src[1], &c)) {
        e->src[1] = c ? ir_u32(b, 0) : e->src[1];
        memory->offset += c;
    } else if (ir_match_sum(f, e->src[1], &x, &c)) {
        if (!ir_sum_cannot_wrap(f, e->src[1]))
            memory->access &= ~IR_ACCESS_NO_WRAP;
        e->src[1] = x;
        memory->offset += c;
    }
}

/* (p + c)[x]  =>  p[x + c]    (p + zext(x))[0]  =>  p[x]   unless the 32-bit offset could wrap */
static void absorb_pointer_terms(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_memory *memory = &e->imm.memory;
    ir_value p, x;
    uint64_t c;
    if (ir_match_imm(f, e->src[0], ir_op_iadd, &p, &c) && c <= INT32_MAX &&
        cannot_wrap(f, e->src[1], c + memory->offset)) {
        e->src[0] = p;
        memory->offset += c;
    }
    if (!ir_is(f, e->src[0], ir_op_iadd) || !ir_is_const(f, e->src[1], 0))
        return;
    for (unsigned i = 0; i < 2; i++) {
        if (ir_match_widened(f, ir_src(f, e->src[0], i), &x) && cannot_wrap(f, x, memory->offset)) {
            e->src[0] = ir_src(f, e->src[0], !i);
            e->src[1] = x;
            absorb_constant_term(b, e);
            return;
        }
    }
}

static ir_value read_constant_data(ir_builder *b, const ir_expr *e)
{
    const byte_array *data = &b->function->constants;
    uint64_t first = e->imm.memory.offset, bits = 0;
    if (e->size > 8 || first + e->size > data->count || !ir_is_const(b->function, e->src[1], 0))
        return IR_NONE;
    for (unsigned i = e->size; i--;)
        bits = bits << 8 | data->items[first + i];
    return ir_const(b, e->size, bits);
}

ir_value ir_rule_access(ir_builder *b, ir_expr *e)
{
    /* What each space's base is known to be a multiple of. */
    static const uint8_t base_alignment[] = {
        [IR_SPACE_BUFFER] = 4,  [IR_SPACE_GLOBAL] = 1,   [IR_SPACE_SHARED] = 16,
        [IR_SPACE_SCRATCH] = 4, [IR_SPACE_CONSTANT] = 4, [IR_SPACE_PUSH] = 4,
    };
    const ir_function *f = b->function;
    ir_memory *memory = &e->imm.memory;
    absorb_constant_term(b, e);
    if (memory->space == IR_SPACE_GLOBAL)
        absorb_pointer_terms(b, e);
    if (cannot_wrap(f, e->src[1], memory->offset))
        memory->access |= IR_ACCESS_NO_WRAP;
    uint32_t bits =
        ir_bounds_of(f, e->src[1]).mask | memory->offset | base_alignment[memory->space];
    memory->align = MAX(memory->align, bits & -bits);
    return memory->space == IR_SPACE_CONSTANT ? read_constant_data(b, e) : IR_NONE;
}
