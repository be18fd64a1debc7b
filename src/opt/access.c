#include "opt/access.h"

static bool is_device_memory(const opt_location *l)
{
    return l->space == IR_SPACE_BUFFER || l->space == IR_SPACE_GLOBAL;
}

/* One past the last byte that the access may touch. */
static uint64_t upper_limit(const ir_function *f, const opt_location *l)
{
    return (uint64_t)ir_def(f, l->offset)->bounds.max + l->first + l->size;
}

/* A load from a constant place in a table that the driver provides, as opposed to one through a
 * pointer of the shader's, which may be null. The stage completes only its own addresses with a
 * constant, or passes them whole. */
static bool reads_driver_table(const ir_function *f, const ir_inst *load)
{
    if (!opt_is_read_only_load(load) || load->imm.memory.space != IR_SPACE_GLOBAL ||
        load->imm.memory.access & IR_ACCESS_MAY_BE_UNBOUND ||
        !ir_is(f, ir_srcs(f, load)[1], ir_op_const))
        return false;
    ir_value base = ir_srcs(f, load)[0];
    if (ir_is(f, base, ir_op_concat) && ir_is(f, ir_src(f, base, 1), ir_op_const))
        base = ir_src(f, base, 0);
    return ir_is(f, base, ir_op_argument);
}

/* One that is alone in its binding. The ABI wants it valid whether or not it comes to be used. */
static bool is_fixed_descriptor(const ir_function *f, ir_value descriptor)
{
    if (ir_is(f, descriptor, ir_op_descriptor))
        return ir_is(f, ir_src(f, descriptor, 0), ir_op_const);
    while (ir_is(f, descriptor, ir_op_concat) || ir_is(f, descriptor, ir_op_extract))
        descriptor = ir_src(f, descriptor, 0);
    return reads_driver_table(f, ir_def(f, descriptor));
}

bool opt_may_overlap(const ir_function *f, const opt_location *x, const opt_location *y)
{
    if (opt_differ_by_constant(x, y))
        return x->first - y->first < y->size || y->first - x->first < x->size;
    if ((x->access | y->access) & IR_ACCESS_READ_ONLY)
        return false;
    if (x->space != y->space || x->base != y->base)
        return is_device_memory(x) && is_device_memory(y) &&
               !(x->access & y->access & IR_ACCESS_RESTRICT && is_fixed_descriptor(f, x->base) &&
                 is_fixed_descriptor(f, y->base));
    uint64_t x_end = upper_limit(f, x), y_end = upper_limit(f, y);
    return MAX(x_end, y_end) > UINT32_MAX || (x->first < y_end && y->first < x_end);
}

bool opt_can_speculate(const ir_function *f, const ir_inst *inst)
{
    if (inst->op != ir_op_load)
        return ir_has_property(inst, IR_IS_PURE);
    if (inst->imm.memory.access & IR_ACCESS_VOLATILE)
        return false;
    switch (inst->imm.memory.space) {
    case IR_SPACE_BUFFER:
        return opt_is_range_checked(f, inst) && is_fixed_descriptor(f, ir_srcs(f, inst)[0]);
    case IR_SPACE_GLOBAL: return reads_driver_table(f, inst);
    default: return false;
    }
}

/* Whole words that are far from wrapping pass or fail the range check alone, whatever they are
 * merged with. If they are read-only, a uniform offset goes to the scalar unit, which checks it. */
static bool needs_guard(const ir_function *f, const ir_inst *load)
{
    opt_location location = opt_location_of(f, load);
    return location.space == IR_SPACE_BUFFER &&
           (upper_limit(f, &location) > INT32_MAX || load->size % 4 || load->imm.memory.align < 4 ||
            !opt_is_read_only_load(load));
}

void opt_speculate(ir_function *f, ir_inst *inst, uint8_t *guard)
{
    if (inst->op != ir_op_load)
        return;
    /* What a load claims of its address holds only where it was meant to run. */
    ir_memory *memory = &inst->imm.memory;
    if (memory->offset > UINT32_MAX - ir_def(f, ir_srcs(f, inst)[1])->bounds.max)
        memory->access &= ~IR_ACCESS_NO_WRAP;
    if (memory->guard || !needs_guard(f, inst))
        return;
    if (!*guard)
        *guard = f->last_guard = MIN(f->last_guard + 1, IR_UNKNOWN_GUARD);
    memory->guard = *guard;
}
