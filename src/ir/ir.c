/* The table of operations, and what every pass may do to a whole function. */
#include "ir/ir.h"

#include "ir/append.h"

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
    IF = IR_SIZES_CONDITIONAL,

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
    ir_expect(f, 256);
    f->insts.items[f->insts.count++] = (ir_inst){.op = ir_op_nop};
    ir_start_sources(f);
}

void ir_reserve(ir_function *f, uint32_t extra)
{
    enum { MAX_INSTS = 1 << 20 };
    if (f->insts.count == MAX_INSTS)
        fail_with(f->arena->failure, WAVEC_UNSUPPORTED,
                  "shaders of more than %d operations, once inlined, unrolled and expanded, are "
                  "not supported",
                  MAX_INSTS);
    ARRAY_RESERVE(f->arena, &f->insts, MIN(extra, MAX_INSTS - f->insts.count));
    f->insts.capacity = MIN(f->insts.capacity, MAX_INSTS);
}

void ir_expect(ir_function *f, uint32_t count)
{
    ir_reserve(f, count);
    ARRAY_RESERVE(f->arena, &f->srcs, IR_USUAL_SOURCES * (size_t)count);
}

uint32_t *ir_number_edges(const ir_function *f)
{
    uint32_t *edges = ARENA_NEW(f->scratch, uint32_t, f->insts.count);
    const ir_inst *inst = f->insts.items + 1;
    bool reachable = true;
    for (ir_value at = 1, count = f->insts.count; at < count; at++, inst++) {
        if (!ir_is_control(inst))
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

void ir_set_aside(ir_function *f)
{
    ir_inst_array old = f->insts;
    f->insts = f->spare_insts;
    f->spare_insts = old;
    f->insts.count = 0;
    if (f->insts.capacity < old.count)
        ir_reserve(f, old.count + old.count / 2);
    f->insts.items[f->insts.count++] = old.items[IR_NONE];
}

/* An else or an end tells its opener where it now stands. */
static void renumber_structure(ir_function *f, ir_value at, const ir_value *renamed)
{
    ir_inst *inst = ir_def(f, at);
    if (inst->op != ir_op_else && inst->op != ir_op_end && inst->op != ir_op_break)
        return;
    ir_value opener = inst->imm.opener = renamed[inst->imm.opener];
    if (inst->op == ir_op_else)
        ir_def(f, opener)->imm.construct.middle = at;
    if (inst->op == ir_op_end)
        ir_def(f, opener)->imm.construct.end = at;
}

void ir_reorder(ir_function *f, const ir_value *order, uint32_t count)
{
    arena_mark mark = arena_save(f->scratch);
    ir_value *renamed = ARENA_NEW(f->scratch, ir_value, f->insts.count);
    ir_value *phis = ARENA_NEW(f->scratch, ir_value, count), *phis_end = phis;
    ir_set_aside(f);
    const ir_inst *old = f->spare_insts.items;
    ir_inst *next = f->insts.items + 1;
    ir_value *srcs = f->srcs.items, value = 1;
    renamed[IR_NONE] = IR_NONE;
    for (const ir_value *at = order; at != order + count; at++) {
        if (old[*at].op == ir_op_const || old[*at].op == ir_op_undef) {
            *next++ = old[*at];
            renamed[*at] = value++;
        }
    }
    for (const ir_value *at = order; at != order + count; at++) {
        const ir_inst *inst = &old[*at];
        if (ir_is_placeless(inst))
            continue;
        *next++ = *inst;
        renamed[*at] = value;
        if (inst->op == ir_op_phi) /* its sources may be yet to come */
            *phis_end++ = *at;
        else if (ir_is_control(inst) && inst->op != ir_op_if)
            renumber_structure(f, value, renamed);
        else
            ir_map_sources(srcs + inst->first_src, srcs + inst->first_src, inst->src_count,
                           renamed);
        value++;
    }
    for (const ir_value *phi = phis; phi != phis_end; phi++) {
        ir_value *first = srcs + old[*phi].first_src;
        ir_map_sources(first, first, old[*phi].src_count, renamed);
    }
    f->insts.count = value;
    arena_restore(f->scratch, mark);
}
