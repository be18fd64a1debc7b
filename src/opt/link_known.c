/* Replace the inputs whose values the stage before gives away: see link.c.
 *
 * A component is constant if every store gives it the same constant. On a path without a store it
 * is undefined, so that constant will do there too. It is a copy of another if the two hold one
 * value in every vertex, and are read in the same way. */
#include "opt/link.h"

#include "opt/opt.h"

enum { COMPONENTS = 4 * IR_IO_COUNT };

typedef struct output {
    ir_value latest;
    uint32_t vertex; /* that the latest store was for */
    bool varies;
    uint8_t reading;   /* an opt_reading */
    uint16_t original; /* 1 + the component that it is a copy of, or 0 */
} output;

typedef struct knowledge {
    const ir_function *producer;
    uint8_t written[IR_IO_COUNT];
    output outputs[COMPONENTS];
    uint8_t located[OPT_LOCATED_COMPONENTS]; /* those that are read, in order of their stores */
    unsigned located_count, vertices;
} knowledge;

static void note_store(knowledge *k, const ir_inst *store)
{
    ir_io io = store->imm.io;
    ir_value value = ir_srcs(k->producer, store)[2];

    for (unsigned end = io.slot + MAX(io.slot_count, 1u); io.slot < end; io.slot++) {
        output *o = &k->outputs[opt_component_of(io)];
        if (!o->latest && o->reading && io.slot < OPT_LOCATED_SLOTS)
            k->located[k->located_count++] = (uint8_t)opt_component_of(io);
        o->varies |= !ir_is(k->producer, value, ir_op_const) || (o->latest && o->latest != value);
        o->latest = value;
        o->vertex = k->vertices;
        k->written[io.slot] |= 1u << io.component;
    }
}

static bool are_alike(const output *x, const output *y)
{
    return x->latest == y->latest && x->vertex == y->vertex && x->reading == y->reading;
}

static uint16_t find_original(const knowledge *k, unsigned position)
{
    const output *copy = &k->outputs[k->located[position]];
    for (unsigned i = 0; i < position; i++) {
        const output *o = &k->outputs[k->located[i]];
        if (are_alike(o, copy))
            return k->located[i] + 1;
    }
    return 0;
}

/* The first vertex proposes the copies, and any other may refute them. */
static void note_vertex(knowledge *k)
{
    for (unsigned i = 0; i < k->located_count; i++) {
        output *o = &k->outputs[k->located[i]];
        if (!k->vertices)
            o->original = find_original(k, i);
        else if (o->original && o->vertex == k->vertices &&
                 !are_alike(o, &k->outputs[o->original - 1]))
            o->original = 0;
    }
    k->vertices++;
}

static void study(knowledge *k, const ir_function *consumer)
{
    wavec_stage stage = k->producer->graphics->stage;

    ARRAY_EACH (const ir_inst, inst, &consumer->insts) {
        if (opt_reading_of(consumer, inst))
            k->outputs[opt_component_of(inst->imm.io)].reading = opt_reading_of(consumer, inst);
    }
    ARRAY_EACH (const ir_inst, inst, &k->producer->insts) {
        if (inst->op == ir_op_store_output)
            note_store(k, inst);
        else if (inst->op == ir_op_emit_vertex)
            note_vertex(k);
    }
    if (stage == WAVEC_STAGE_VERTEX || stage == WAVEC_STAGE_TESSELLATION_EVALUATION)
        note_vertex(k);
}

typedef enum verdict { UNKNOWN, ZERO, CONSTANT, COPY } verdict;

static verdict judge(const knowledge *k, const ir_inst *inst)
{
    if (inst->op != ir_op_input && inst->op != ir_op_interpolate)
        return UNKNOWN;
    ir_io io = inst->imm.io;
    if (io.slot >= IR_IO_PRIMITIVE_ID) /* the hardware may supply these */
        return UNKNOWN;
    if (!ir_reaches_any(io, k->written))
        return ZERO;

    const output *o = &k->outputs[opt_component_of(io)];
    if (io.slot_count > 1 || ir_size(k->producer, o->latest) != inst->size)
        return UNKNOWN;
    return !o->varies ? CONSTANT : o->original ? COPY : UNKNOWN;
}

static ir_value replace_input(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    const knowledge *k = user;
    verdict known = judge(k, inst);

    if (known == UNKNOWN)
        return ir_build_copy(b, inst, srcs);
    const output *o = &k->outputs[opt_component_of(inst->imm.io)];
    if (known != COPY)
        return ir_const(b, inst->size,
                        known == ZERO ? 0 : ir_def(k->producer, o->latest)->imm.bits);
    ir_imm imm = inst->imm;
    opt_move_to_component(&imm.io, o->original - 1u);
    return ir_build(b, inst->op, inst->size, srcs, inst->src_count, imm);
}

void opt_pass_on_known_outputs(const ir_function *producer, ir_function *consumer)
{
    knowledge k = {.producer = producer};

    study(&k, consumer);
    ARRAY_EACH (const ir_inst, inst, &consumer->insts) {
        if (judge(&k, inst) != UNKNOWN) {
            ir_lower(consumer, replace_input, &k);
            opt_remove_dead_code(consumer);
            return;
        }
    }
}
