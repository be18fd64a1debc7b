/* The lowest level of building, for the builder's own files and the parser: nothing is folded. */
#ifndef WAVEC_IR_APPEND_H
#define WAVEC_IR_APPEND_H

#include "ir/builder.h"

/* Makes room for more instructions, as far as the limit on a function's size allows. Fails if the
 * function is at that limit. */
void ir_reserve(ir_function *f, uint32_t extra);

/* The first sources are those of every instruction that has none. */
static inline void ir_start_sources(ir_function *f)
{
    memset(f->srcs.items, 0, IR_USUAL_SOURCES * sizeof(ir_value));
    f->srcs.count = IR_USUAL_SOURCES;
}

/* Adds an instruction of which only the operation and the sources are set. These are padded, and
 * may not lie in the function. */
static inline ir_inst *ir_append_blank(ir_function *f, ir_op op, const ir_value *srcs,
                                       uint32_t count)
{
    uint32_t room = MAX(count, IR_USUAL_SOURCES);
    if (f->insts.count == f->insts.capacity)
        ir_reserve(f, 1);
    ARRAY_RESERVE(f->arena, &f->srcs, room);
    uint32_t first = f->srcs.count;
    ir_inst *inst = &f->insts.items[f->insts.count++];
    ir_value *placed = f->srcs.items + first;
    f->srcs.count = first + room;
    f->may_have[op] = true;
    placed[0] = srcs[0];
    placed[1] = srcs[1];
    placed[2] = srcs[2];
    for (uint32_t i = IR_USUAL_SOURCES; i < count; i++)
        placed[i] = srcs[i];
    inst->op = op;
    inst->src_count = count;
    inst->first_src = first;
    return inst;
}

/* Neither `like` nor its padded sources may lie in the function. Copying field by field lets the C
 * compiler build the instruction in place; a copy of the whole stalls the processor. */
static inline ir_value ir_append_padded(ir_function *f, const ir_inst *like, const ir_value *srcs)
{
    ir_inst *inst = ir_append_blank(f, like->op, srcs, like->src_count);
    inst->size = like->size;
    inst->flags = like->flags;
    inst->line = like->line;
    inst->imm = like->imm;
    inst->bounds = like->bounds;
    return f->insts.count - 1;
}

/* The same, with no more sources than it has. */
static inline ir_value ir_append(ir_function *f, const ir_inst *like, const ir_value *srcs)
{
    uint32_t count = like->src_count;
    ir_value padded[IR_USUAL_SOURCES] = {count > 0 ? srcs[0] : IR_NONE,
                                         count > 1 ? srcs[1] : IR_NONE};
    return ir_append_padded(f, like, count < IR_USUAL_SOURCES ? padded : srcs);
}

/* False for most of what needs no legalising. `first` is the first source. */
static inline bool ir_may_need_expanding(const ir_function *f, ir_op op, ir_value first)
{
    unsigned sizes = ir_op_table[op].selectable;
    return f->expand && !(sizes & IR_SIZES_OTHER) &&
           ((sizes & (IR_SIZES_32 | IR_SIZES_CONDITIONAL)) != IR_SIZES_32 ||
            ir_size(f, first) != 4);
}

/* Adds a repeatable instruction with all that is known of it, unless an equal one is in scope. */
static inline ir_value ir_number_copy(ir_builder *b, const ir_inst *inst, const ir_value *srcs)
{
    ir_function *f = b->function;
    ir_key key = {inst->op, inst->size, inst->src_count, inst->imm, srcs};
    uint32_t hash = ir_hash_key(key);
    ir_value value = ir_table_find(&b->values, f, hash, key);
    if (value) {
        ir_def(f, value)->flags |= inst->flags & IR_FLOAT_FLAGS;
        return value;
    }
    value = ir_append_padded(f, inst, srcs);
    ir_table_add(&b->values, b->arena, hash, value);
    return value;
}

/* With its tables in `tables`, and sized for about so many instructions. */
void ir_builder_init_in(ir_builder *b, ir_function *f, arena *tables, uint32_t expected);

#endif
