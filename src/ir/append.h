/* The lowest level of building, for the builder's own files and the parser: nothing is folded. */
#ifndef WAVEC_IR_APPEND_H
#define WAVEC_IR_APPEND_H

#include "ir/builder.h"

/* Neither `like` nor the sources may lie in the function's own arrays. Copying field by field lets
 * the C compiler build the instruction in place; a copy of the whole stalls the processor. */
static inline ir_value ir_append(ir_function *f, const ir_inst *like, const ir_value *srcs)
{
    uint32_t count = like->src_count;
    ARRAY_RESERVE(f->arena, &f->insts, 1);
    ARRAY_RESERVE(f->arena, &f->srcs, count);
    uint32_t first = f->srcs.count;
    ir_value *placed = f->srcs.items;
    for (uint32_t i = 0; i < count; i++)
        placed[first + i] = srcs[i];
    f->srcs.count = first + count;
    ir_inst *inst = &f->insts.items[f->insts.count++];
    inst->src_count = count;
    inst->first_src = first;
    inst->op = like->op;
    inst->size = like->size;
    inst->flags = like->flags;
    inst->line = like->line;
    inst->imm = like->imm;
    inst->bounds = like->bounds;
    return f->insts.count - 1;
}

/* With its tables in `tables`, and sized for about so many instructions. */
void ir_builder_init_in(ir_builder *b, ir_function *f, arena *tables, uint32_t expected);

#endif
