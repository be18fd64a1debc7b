#include "opt/pressure.h"

#include "opt/access.h"

/* Of about a hundred, the rest being for exec masks and constants. */
enum { SCALAR_LIMIT = 78 };

typedef struct weight {
    bool is_vector;
    int32_t registers;
} weight;

static inline weight weight_of(const ir_function *f, const ir_inst *inst)
{
    if (inst->size == IR_BOOL)
        return (weight){false, f->target.wave_size / 32};
    bool is_vector = inst->flags & IR_LIKELY_DIVERGENT || ir_has_property(inst, IR_IS_FLOAT) ||
                     (inst->op == ir_op_load && !opt_is_read_only_load(inst));
    return (weight){is_vector, (inst->size + 3) / 4};
}

/* A use keeps a value alive to the end of the outermost loop that lacks its definition. */
static void use_in_loops(opt_pressure *p, const u32_array *loops, ir_value at)
{
    const ir_function *f = p->f;
    const ir_inst *inst = ir_def(f, at);
    const ir_value *srcs = ir_srcs(f, inst);
    bool is_loop_phi =
        inst->op == ir_op_phi && loops->count && inst->src_count == 2 && srcs[1] >= at;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        p->lives[srcs[i]].uses++;
        if (srcs[i] < at && p->lives[srcs[i]].end > at)
            continue; /* an earlier use has kept it for these loops */
        ir_value end =
            srcs[i] >= at && loops->count ? ir_def(f, ARRAY_LAST(loops))->imm.construct.end : at;
        uint32_t depth = loops->count - is_loop_phi;
        while (depth && loops->items[depth - 1] > srcs[i])
            end = ir_def(f, loops->items[--depth])->imm.construct.end;
        p->lives[srcs[i]].end = MAX(p->lives[srcs[i]].end, end);
    }
}

static void use_last(opt_lifetime *life, ir_value at)
{
    life->end = at;
    life->uses++;
}

static void find_lifetimes(opt_pressure *p)
{
    const ir_function *f = p->f;
    opt_lifetime *lives = p->lives;
    u32_array loops = {0};
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        const ir_inst *inst = ir_def(f, at);
        lives[at].start = at;
        lives[at].end = MAX(lives[at].end, at);
        if (inst->op == ir_op_loop)
            ARRAY_PUSH(f->scratch, &loops, at);
        else if (loops.count && inst->op == ir_op_end && ARRAY_LAST(&loops) == inst->imm.opener)
            loops.count--;
        if (loops.count || inst->src_count > IR_USUAL_SOURCES) {
            use_in_loops(p, &loops, at);
            continue;
        }
        const ir_value *srcs = ir_srcs(f, inst);
        use_last(&lives[srcs[0]], at);
        use_last(&lives[srcs[1]], at);
        use_last(&lives[srcs[2]], at);
    }
}

static void find_demand(opt_pressure *p)
{
    const ir_function *f = p->f;
    uint32_t count = f->insts.count;
    int32_t(*released)[2] = arena_alloc_zeroed(f->scratch, count * sizeof *released);
    int32_t scalars = 0, vectors = 0;
    for (uint32_t slice = 0, at = 1; at < count; slice++) {
        int32_t most_scalars = 0, most_vectors = 0;
        for (ir_value end = MIN((slice + 1) << p->shift, count); at < end; at++) {
            if (ir_is_placeless(ir_def(f, at)))
                continue;
            weight w = weight_of(f, ir_def(f, at));
            released[p->lives[at].end][w.is_vector] += w.registers;
            scalars += (w.is_vector ? 0 : w.registers) - released[at][false];
            vectors += (w.is_vector ? w.registers : 0) - released[at][true];
            most_scalars = MAX(most_scalars, scalars);
            most_vectors = MAX(most_vectors, vectors);
        }
        p->demand[false][slice] = most_scalars;
        p->demand[true][slice] = most_vectors;
        p->limit[true] = MAX(p->limit[true], most_vectors);
    }
}

void opt_measure_pressure(opt_pressure *p, const ir_function *f)
{
    uint32_t count = f->insts.count;
    *p = (opt_pressure){.f = f,
                        .shift = highest_bit(count * 2 / OPT_SLICES | 1),
                        .limit = {SCALAR_LIMIT, f->target.vgprs_at_full_occupancy * 3 / 4}};
    p->lives = ARENA_ZEROED(f->scratch, opt_lifetime, count);
    find_lifetimes(p);
    find_demand(p);
}

bool opt_has_room(const opt_pressure *p, ir_value value, ir_value start, ir_value end)
{
    weight w = weight_of(p->f, ir_def(p->f, value));
    int32_t most = 0;
    for (uint32_t slice = start >> p->shift; slice <= end >> p->shift; slice++)
        most = MAX(most, p->demand[w.is_vector][slice]);
    return most + w.registers <= p->limit[w.is_vector];
}

/* Counts the value in the slices whose ends it crosses. */
static void add_demand(opt_pressure *p, weight w, ir_value start, ir_value end)
{
    for (uint32_t slice = start >> p->shift; slice < end >> p->shift; slice++)
        p->demand[w.is_vector][slice] += w.registers;
}

void opt_set_lifetime(opt_pressure *p, ir_value value, ir_value start, ir_value end)
{
    opt_lifetime *life = &p->lives[value];
    weight w = weight_of(p->f, ir_def(p->f, value));
    add_demand(p, w, start, end);
    w.registers = -w.registers;
    add_demand(p, w, life->start, life->end);
    life->start = start;
    life->end = end;
}
