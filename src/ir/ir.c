/* The table of operations, and what every pass may do to a whole function. */
#include "ir/ir.h"

/* The short names that ops.def uses. */
enum {
    ANY = IR_ANY_SOURCES,

    NEVER = 0,
    S1 = IR_SIZES_BOOL,
    S8 = IR_SIZES_8,
    S16 = IR_SIZES_16,
    S32 = IR_SIZES_32,
    S64 = IR_SIZES_64,
    FLOATS = S16 | S32 | S64,
    ALL = S1 | S8 | FLOATS | IR_SIZES_OTHER,

    PURE = IR_IS_PURE,
    COMMUTATIVE = IR_IS_COMMUTATIVE,
    FLOAT = IR_IS_FLOAT,
    CONTROL = IR_IS_CONTROL,
    MEMORY = IR_IS_MEMORY,
    EFFECT = IR_IS_EFFECT,
    CONVERGENT = IR_IS_CONVERGENT,
    PER_LANE = IR_IS_PER_LANE,
    UNIFORM = IR_IS_UNIFORM,
    MOVES = IR_IS_MOVES
};

const ir_op_info ir_op_table[IR_OP_COUNT] = {
#define IR_OP(name, sources, result, selectable, properties)                                       \
    {#name, properties, sources, IR_RESULT_##result, selectable},
#include "ir/ops.def"
#undef IR_OP
};

void ir_function_init(ir_function *f, arena *lasting, arena *scratch, const ir_target *target)
{
    *f = (ir_function){
        .arena = lasting,
        .scratch = scratch,
        .target = *target,
        .workgroup_size = {1, 1, 1},
        .scratch_base_argument = -1,
        .scratch_offset_argument = -1,
    };
    ARRAY_RESERVE(lasting, &f->insts, 256);
    ARRAY_RESERVE(lasting, &f->srcs, 512);
    f->insts.items[f->insts.count++] = (ir_inst){.op = ir_op_nop};
}

uint32_t *ir_number_edges(const ir_function *f)
{
    uint32_t *edges = ARENA_NEW(f->scratch, uint32_t, f->insts.count);
    bool reachable = true;
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        if (!ir_has_property(inst, IR_IS_CONTROL))
            continue;
        if (inst->op == ir_op_if || inst->op == ir_op_block || inst->op == ir_op_loop) {
            edges[at] = 0;
            continue;
        }
        ir_value opener = inst->imm.opener;
        bool goes_back = inst->op == ir_op_end && ir_is(f, opener, ir_op_loop);
        edges[at] = !reachable ? IR_NO_EDGE : goes_back ? 1 : edges[opener]++;
        reachable = inst->op == ir_op_else || (inst->op == ir_op_end && edges[opener]);
    }
    return edges;
}

static void renumber_structure(ir_inst *inst, const ir_value *renamed)
{
    if (inst->op == ir_op_else || inst->op == ir_op_end || inst->op == ir_op_break) {
        inst->imm.opener = renamed[inst->imm.opener];
    } else {
        inst->imm.construct.middle = renamed[inst->imm.construct.middle];
        inst->imm.construct.end = renamed[inst->imm.construct.end];
    }
}

void ir_reorder(ir_function *f, const ir_value *order, uint32_t count)
{
    arena_mark mark = arena_save(f->scratch);
    uint32_t old_count = f->insts.count;
    ir_inst *old =
        memcpy(ARENA_NEW(f->scratch, ir_inst, old_count), f->insts.items, old_count * sizeof *old);
    ir_value *renamed = ARENA_ZEROED(f->scratch, ir_value, old_count);

    ir_value next = 1;
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *inst = &old[order[i]];
        const ir_value *srcs = ir_srcs(f, inst);
        for (uint32_t s = 0; s < inst->src_count; s++) {
            if (srcs[s] && ir_is_placeless(&old[srcs[s]]) && !renamed[srcs[s]]) {
                renamed[srcs[s]] = next;
                f->insts.items[next++] = old[srcs[s]];
            }
        }
    }
    ir_value first_placed = next;
    for (uint32_t i = 0; i < count; i++) {
        if (!ir_is_placeless(&old[order[i]])) {
            renamed[order[i]] = next;
            f->insts.items[next++] = old[order[i]];
        }
    }
    f->insts.count = next;

    for (ir_value at = first_placed; at < next; at++) {
        ir_inst *inst = ir_def(f, at);
        ir_value *srcs = ir_srcs(f, inst);
        for (uint32_t s = 0; s < inst->src_count; s++)
            srcs[s] = renamed[srcs[s]];
        if (ir_has_property(inst, IR_IS_CONTROL))
            renumber_structure(inst, renamed);
    }
    arena_restore(f->scratch, mark);
}
