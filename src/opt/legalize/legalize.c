/* Replace what the target cannot select with what it can.
 *
 * The legaliser is a hook that the builder calls after its rules and before it appends. So rules
 * see each operation whole before it is taken apart, the parts are simplified and shared like any
 * other code, and no later pass can bring back what is not selectable.
 *
 * Requires: nothing.
 * Ensures:  only selectable operations, apart from those that the stage lowers.
 * Cost:     one rewrite, which can be that of another pass. */
#include "opt/legalize/expand.h"
#include "opt/opt.h"

static bool is_float_arithmetic(ir_op op)
{
    return ir_op_table[op].properties & IR_IS_FLOAT;
}

static bool is_native_atomic(const ir_function *f, const ir_expr *e)
{
    ir_memory memory = e->imm.memory;
    if (e->size < 4)
        return false;
    return memory.atomic_op < IR_ATOMIC_FADD ||
           f->target.float_atomic_spaces[memory.atomic_op != IR_ATOMIC_FADD][e->size == 8] >>
                   memory.space &
               1;
}

static bool is_native_conversion(const ir_target *target, unsigned integer, unsigned real)
{
    return integer == 4 ? real != 2 : integer == 2 && real == 2 && target->has_16bit_alu;
}

/* What the rows of ops.def that say IF leave to comments. `size` is that of the operands. */
static bool meets_conditions(const ir_function *f, const ir_expr *e, unsigned size)
{
    const ir_target *target = &f->target;
    switch (e->op) {
    case ir_op_zext:
    case ir_op_sext: return e->size == 4;
    case ir_op_udot4x8:
    case ir_op_sdot4x8: return target->has_dot4x8;
    case ir_op_sudot4x8: return target->has_sudot4x8;
    case ir_op_ffloor:
    case ir_op_fceil:
    case ir_op_ftrunc:
    case ir_op_fround_even:
    case ir_op_ffract: return size != 8 || target->has_f64_rounding;
    case ir_op_fsin_turns:
    case ir_op_fcos_turns: return target->has_full_range_sin || ir_is(f, e->src[0], ir_op_ffract);
    case ir_op_fadd2x16:
    case ir_op_fmul2x16:
    case ir_op_ffma2x16:
    case ir_op_fmin2x16:
    case ir_op_fmax2x16: return target->has_packed_math;
    case ir_op_fdot2x16: return target->has_fdot2x16;
    case ir_op_f2f: return size == 4 || e->size == 4;
    case ir_op_f2u:
    case ir_op_f2s: return is_native_conversion(target, e->size, size);
    case ir_op_u2f:
    case ir_op_s2f: return is_native_conversion(target, size, e->size);
    case ir_op_atomic: return is_native_atomic(f, e);
    case ir_op_reduce:
    case ir_op_inclusive_scan:
    case ir_op_exclusive_scan: return size != 2 || is_float_arithmetic(e->imm.reduce.op);
    default: return true;
    }
}

static bool is_selectable(const ir_function *f, const ir_expr *e)
{
    const ir_op_info *info = &ir_op_table[e->op];
    if (info->selectable & IR_SIZES_OTHER)
        return true;
    bool by_result = e->op == ir_op_select || e->op == ir_op_atomic;
    unsigned size = by_result ? e->size : ir_size(f, e->src[0]);
    if (!(info->selectable & ir_size_set_of(size)) ||
        (size == 2 && !f->target.has_16bit_alu && !(info->properties & IR_IS_MOVES)))
        return false;
    return !(info->selectable & IR_SIZES_CONDITIONAL) || meets_conditions(f, e, size);
}

static ir_value expand_by_family(ir_builder *b, const ir_expr *e)
{
    if (e->op == ir_op_atomic)
        return opt_expand_atomic(b, e);
    if (ir_op_table[e->op].properties & IR_IS_CONVERGENT)
        return opt_expand_subgroup(b, e);
    if (e->op >= ir_op_udiv && e->op <= ir_op_smod)
        return opt_expand_division(b, e);
    if (e->op >= ir_op_f2f && e->op <= ir_op_s2f)
        return opt_expand_conversion(b, e);
    return is_float_arithmetic(e->op) ? opt_expand_float(b, e) : opt_expand_integer(b, e);
}

static ir_value expand(ir_builder *b, const ir_expr *e)
{
    if (is_selectable(b->function, e) || e->op == ir_op_system_value || e->op == ir_op_descriptor ||
        e->op == ir_op_buffer_size)
        return IR_NONE;
    uint8_t float_flags = b->float_flags; /* expansions that need exact steps change them */
    ir_value value = expand_by_family(b, e);
    b->float_flags = float_flags;
    return value;
}

void opt_legalize_from_now_on(ir_function *f)
{
    f->expand = expand;
}

void opt_legalize(ir_function *f)
{
    opt_legalize_from_now_on(f);
    if (!f->is_legal)
        ir_rewrite(f, NULL, NULL);
}

bool opt_is_selectable(const ir_function *f, ir_value value)
{
    const ir_inst *inst = ir_def(f, value);
    ir_expr e = {
        inst->op, inst->size, 0, {inst->src_count ? ir_src(f, value, 0) : IR_NONE}, inst->imm};
    return is_selectable(f, &e);
}
