/* The lowest level of building, for the builder's own files and the parser: nothing is folded. */
#ifndef WAVEC_IR_APPEND_H
#define WAVEC_IR_APPEND_H

#include "ir/builder.h"

/* The sources must not lie in the function's own array. */
static inline ir_value ir_append(ir_function *f, ir_inst inst, const ir_value *srcs)
{
    ARRAY_RESERVE(f->arena, &f->insts, 1);
    ARRAY_RESERVE(f->arena, &f->srcs, inst.src_count);
    inst.first_src = f->srcs.count;
    for (uint32_t i = 0; i < inst.src_count; i++)
        f->srcs.items[inst.first_src + i] = srcs[i];
    f->srcs.count += inst.src_count;
    f->insts.items[f->insts.count] = inst;
    return f->insts.count++;
}

/* With its tables in `tables`, and sized for about so many instructions. */
void ir_builder_init_in(ir_builder *b, ir_function *f, arena *tables, uint32_t expected);

#endif
