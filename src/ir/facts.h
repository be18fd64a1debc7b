/* What can be told of a value from its sources alone, at the moment it is made. */
#ifndef WAVEC_IR_FACTS_H
#define WAVEC_IR_FACTS_H

#include "ir/ir.h"

/* Sets the instruction's bounds, and adds IR_NO_WRAP and IR_LIKELY_DIVERGENT where they hold. A
 * source of a phi that does not come before `at` is taken to be anything. */
void ir_derive_facts(const ir_function *f, ir_value at);

static inline ir_bounds ir_bounds_of(const ir_function *f, ir_value value)
{
    return ir_def(f, value)->bounds;
}

/* Adds knowledge from elsewhere. */
static inline void ir_tighten(ir_bounds *bounds, ir_bounds known)
{
    bounds->mask &= known.mask;
    bounds->max = MIN(bounds->max, known.max);
}

static inline bool ir_is_likely_divergent(const ir_function *f, ir_value value)
{
    return ir_def(f, value)->flags & IR_LIKELY_DIVERGENT;
}

/* Whether it is an `if` that some lane is sure to enter. */
static inline bool ir_is_always_entered(const ir_function *f, ir_value at)
{
    if (!ir_is(f, at, ir_op_if))
        return false;
    const ir_inst *condition = ir_def(f, ir_src(f, at, 0));
    return condition->op == ir_op_lanes_below && condition->imm.index;
}

/* Whether a piece of an extract or a concat may start at this byte. */
static inline bool ir_can_lie_at(unsigned byte, unsigned size)
{
    return byte % (size > 2 ? 4 : size) == 0;
}

/* How many of the lowest bits are known to be zero, up to 32. */
static inline unsigned ir_low_zeros(ir_bounds bounds)
{
    return lowest_bit(bounds.mask | (uint64_t)1 << 32);
}

#endif
