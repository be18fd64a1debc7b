/* What the passes need to know about memory accesses. */
#ifndef WAVEC_OPT_ACCESS_H
#define WAVEC_OPT_ACCESS_H

#include "ir/ir.h"

/* The bytes that an access touches. */
typedef struct opt_location {
    ir_value base, offset;
    uint32_t first, size;
    uint8_t space, access;
} opt_location;

static inline opt_location opt_location_of(const ir_function *f, const ir_inst *inst)
{
    const ir_value *srcs = ir_srcs(f, inst);
    ir_memory memory = inst->imm.memory;
    unsigned size = inst->op == ir_op_store ? ir_size(f, srcs[2]) : inst->size;
    return (opt_location){srcs[0], srcs[1], memory.offset, size, memory.space, memory.access};
}

static inline bool opt_differ_by_constant(const opt_location *x, const opt_location *y)
{
    return x->offset == y->offset && x->base == y->base && x->space == y->space;
}

/* As seen by one invocation: what others do is ordered by barriers alone. */
bool opt_may_overlap(const ir_function *f, const opt_location *x, const opt_location *y);

/* Whether the instruction may run, to no effect, in lanes and at times that it would not have. */
bool opt_can_speculate(const ir_function *f, const ir_inst *inst);

/* Notes that it now does. Instructions that were under one condition share `*guard`, which starts
 * at zero. */
void opt_speculate(ir_function *f, ir_inst *inst, uint8_t *guard);

/* Notes that a load's result is now also wanted under another guard. */
static inline void opt_share_load(ir_inst *load, uint8_t guard)
{
    if (load->op == ir_op_load && load->imm.memory.guard && load->imm.memory.guard != guard)
        load->imm.memory.guard = IR_UNKNOWN_GUARD;
}

static inline bool opt_is_read_only_load(const ir_inst *inst)
{
    return inst->op == ir_op_load &&
           (inst->imm.memory.access & (IR_ACCESS_READ_ONLY | IR_ACCESS_VOLATILE)) ==
               IR_ACCESS_READ_ONLY;
}

/* Whether reading beyond what the load asks for is harmless. One that is read-only may be scalar.
 */
static inline bool opt_is_range_checked(const ir_function *f, const ir_inst *load)
{
    return load->imm.memory.space == IR_SPACE_BUFFER &&
           (f->target.checks_scalar_loads || !opt_is_read_only_load(load));
}

#endif
