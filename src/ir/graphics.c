#include "ir/graphics.h"

static void mark(uint8_t *masks, ir_io io)
{
    for (unsigned slot = io.slot; slot < io.slot + MAX(io.slot_count, 1u); slot++)
        masks[slot] |= 1u << io.component;
}

void ir_find_io_usage(const ir_function *f, ir_io_usage *usage)
{
    *usage = (ir_io_usage){0};
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (inst->op == ir_op_input || inst->op == ir_op_interpolate)
            mark(usage->inputs, inst->imm.io);
        else if (inst->op == ir_op_store_output)
            mark(usage->outputs, inst->imm.io);
        else if (inst->op == ir_op_load_output)
            mark(usage->loaded_outputs, inst->imm.io);
    }
}
