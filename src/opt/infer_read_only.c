/* Mark every buffer load as read-only if the shader writes to no buffer.
 *
 * Shaders that only write images or outputs seldom say so of their buffers, and a read-only load
 * can be shared, hoisted, and done by the scalar unit. Coherent memory is left alone, as the host
 * or another dispatch may write it. So is all memory if a barrier makes their writes visible.
 *
 * Requires: nothing.
 * Ensures:  the next rewrite shares equal loads.
 * Cost:     a walk up to the first write; if there is none, a second. */
#include "ir/image.h"
#include "opt/opt.h"

static bool is_in_device_memory(const ir_inst *inst)
{
    return ir_has_property(inst, IR_IS_MEMORY) && inst->imm.memory.space <= IR_SPACE_GLOBAL;
}

static bool may_change_buffers(const ir_function *f, const ir_inst *inst)
{
    if (!ir_has_property(inst, IR_IS_EFFECT))
        return false;
    if (inst->op == ir_op_barrier) {
        ir_barrier barrier = inst->imm.barrier;
        return barrier.acquire && barrier.orders_buffers && barrier.memory_scope == IR_SCOPE_DEVICE;
    }
    if (ir_is_image_op(inst))
        return ir_unpack_image(inst, ir_srcs(f, inst)).form.dim == IR_DIM_BUFFER;
    return is_in_device_memory(inst);
}

void opt_infer_read_only(ir_function *f)
{
    if (!f->may_have[ir_op_load])
        return;
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (!ir_is_calculation(inst) && may_change_buffers(f, inst))
            return;
    }
    ARRAY_EACH (ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_load && is_in_device_memory(inst) &&
            inst->imm.memory.scope == IR_SCOPE_INVOCATION &&
            !(inst->imm.memory.access & IR_ACCESS_VOLATILE))
            inst->imm.memory.access |= IR_ACCESS_READ_ONLY;
    }
}
