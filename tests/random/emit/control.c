/* Structured control flow.
 *
 * A routed variable is loaded on each edge to a join, and stored there from an OpPhi. That changes
 * nothing, and gives a module the phis that it would have after an optimiser. */
#include "state.h"

typedef struct join {
    const node *construct;
    uint32_t label;
    u32_array edges[MAX_ROUTED]; /* pairs of a value and a label */
    bool is_reached;
} join;

void begin_block(emitter *e, uint32_t label)
{
    PUT(e, code, SpvOpLabel, label);
    e->label = label;
}

static join new_join(emitter *e, const node *construct)
{
    return (join){construct, .label = e->next_id++};
}

static uint32_t load_routed(emitter *e, const variable *v)
{
    uint32_t id = e->next_id++, pointer = variable_id(e, v);
    PUT(e, code, SpvOpLoad, type_id(e, v->type), id, pointer);
    return id;
}

/* Returns the label, for the open block to branch to. */
static uint32_t add_edge(emitter *e, join *j)
{
    j->is_reached = true;
    for (unsigned i = 0; i < MAX_ROUTED; i++) {
        if (!j->construct->routed[i])
            continue;
        ARRAY_PUSH(e->p->arena, &j->edges[i], load_routed(e, j->construct->routed[i]));
        ARRAY_PUSH(e->p->arena, &j->edges[i], e->label);
    }
    return j->label;
}

static void branch_to(emitter *e, join *j)
{
    if (e->label)
        PUT(e, code, SpvOpBranch, add_edge(e, j));
    e->label = 0;
}

/* If given, `ends` receives where each phi ends in the code. */
static void begin_join(emitter *e, const join *j, uint32_t *ends)
{
    const variable *const *routed = j->construct->routed;
    uint32_t ids[MAX_ROUTED] = {0};
    begin_block(e, j->label);
    for (unsigned i = 0; i < MAX_ROUTED; i++) {
        if (!routed[i])
            continue;
        ids[i] = e->next_id++;
        PUT(e, code, SpvOpPhi, type_id(e, routed[i]->type), ids[i]);
        e->code.items[e->code.count - 3] += j->edges[i].count << SpvWordCountShift;
        ARRAY_EACH (uint32_t, word, &j->edges[i])
            ARRAY_PUSH(e->p->arena, &e->code, *word);
        if (ends)
            ends[i] = e->code.count;
    }
    for (unsigned i = 0; i < MAX_ROUTED; i++) {
        if (routed[i])
            PUT(e, code, SpvOpStore, variable_id(e, routed[i]), ids[i]);
    }
}

static void end_construct(emitter *e, const join *end)
{
    if (end->is_reached) {
        begin_join(e, end, NULL);
        return;
    }
    begin_block(e, end->label);
    put_words(e, &e->code, SpvOpUnreachable, NULL, 0);
    e->label = 0;
}

static join *target_of(const emitter *e, const node *jump)
{
    return jump->op == OP_LEAVE_LOOP ? e->loop_end
           : jump->op == OP_CONTINUE ? e->loop_step
                                     : e->switch_end;
}

static bool is_empty(const node *n)
{
    return n->op == OP_BLOCK && !n->count;
}

/* An if that only leaves or continues a loop needs no construct. */
static bool emit_bare_branch(emitter *e, const node *n, uint32_t condition)
{
    unsigned taken = is_empty(n->operands[1]);
    const node *arm = n->operands[1 + taken];
    if (!is_empty(n->operands[2 - taken]) || arm->op != OP_BLOCK || arm->count != 1 ||
        !is_jump(arm->operands[0]->op) || arm->operands[0]->op == OP_LEAVE_SWITCH)
        return false;
    uint32_t labels[2];
    labels[taken] = add_edge(e, target_of(e, arm->operands[0]));
    labels[!taken] = e->next_id++;
    PUT(e, code, SpvOpBranchConditional, condition, labels[0], labels[1]);
    begin_block(e, labels[!taken]);
    return true;
}

static uint32_t emit_if(emitter *e, const node *n)
{
    uint32_t condition = emit_node(e, n->operands[0]), labels[2], values[2] = {0}, lasts[2] = {0};
    if (n->flags & IS_TERSE && emit_bare_branch(e, n, condition))
        return 0;
    join end = new_join(e, n);
    labels[0] = e->next_id++;
    labels[1] = n->flags & IS_TERSE && is_empty(n->operands[2]) ? add_edge(e, &end) : e->next_id++;
    PUT(e, code, SpvOpSelectionMerge, end.label, n->literals[0]);
    PUT(e, code, SpvOpBranchConditional, condition, labels[0], labels[1]);
    for (unsigned i = 0; i < 2 && labels[i] != end.label; i++) {
        begin_block(e, labels[i]);
        values[i] = emit_node(e, n->operands[1 + i]);
        lasts[i] = e->label;
        branch_to(e, &end);
    }
    end_construct(e, &end);
    if (!n->type)
        return 0;
    uint32_t id = e->next_id++;
    PUT(e, code, SpvOpPhi, type_id(e, n->type), id, values[0], lasts[0], values[1], lasts[1]);
    return id;
}

/* Its phis take their first values from the back edge too, until those are known. */
static uint32_t begin_header(emitter *e, const node *n, uint32_t step, uint32_t *phi_ends)
{
    join header = new_join(e, n);
    branch_to(e, &header);
    for (unsigned i = 0; i < MAX_ROUTED; i++) {
        if (!n->routed[i])
            continue;
        uint32_t first = header.edges[i].items[0];
        ARRAY_PUSH(e->p->arena, &header.edges[i], first);
        ARRAY_PUSH(e->p->arena, &header.edges[i], step);
    }
    begin_join(e, &header, phi_ends);
    return header.label;
}

static void begin_body(emitter *e, const node *n, join *end, uint32_t step)
{
    bool tests_first = !(n->flags & TESTS_LAST);
    bool tests_in_header = tests_first && n->flags & IS_TERSE;
    if (!tests_in_header) {
        uint32_t next = e->next_id++;
        PUT(e, code, SpvOpLoopMerge, end->label, step, n->literals[0]);
        PUT(e, code, SpvOpBranch, next);
        begin_block(e, next);
    }
    if (!tests_first)
        return;
    uint32_t condition = emit_node(e, n->operands[1]), body = e->next_id++;
    add_edge(e, end);
    if (tests_in_header)
        PUT(e, code, SpvOpLoopMerge, end->label, step, n->literals[0]);
    PUT(e, code, SpvOpBranchConditional, condition, body, end->label);
    begin_block(e, body);
}

static void emit_step(emitter *e, const node *n, uint32_t header, const uint32_t *phi_ends)
{
    if (!e->loop_step->is_reached) {
        begin_block(e, e->loop_step->label);
        PUT(e, code, SpvOpBranch, header);
        return;
    }
    begin_join(e, e->loop_step, NULL);
    emit_node(e, n->operands[3]);
    for (unsigned i = 0; i < MAX_ROUTED; i++) {
        uint32_t value = n->routed[i] ? load_routed(e, n->routed[i]) : 0;
        if (value)
            e->code.items[phi_ends[i] - 2] = value;
    }
    if (!(n->flags & TESTS_LAST)) {
        PUT(e, code, SpvOpBranch, header);
        return;
    }
    uint32_t condition = emit_node(e, n->operands[1]);
    PUT(e, code, SpvOpBranchConditional, condition, header, add_edge(e, e->loop_end));
}

static void emit_loop(emitter *e, const node *n)
{
    join end = new_join(e, n), step = new_join(e, n);
    join *outer_end = e->loop_end, *outer_step = e->loop_step;
    uint32_t phi_ends[MAX_ROUTED] = {0};
    emit_node(e, n->operands[0]);
    e->loop_end = &end;
    e->loop_step = &step;
    uint32_t header = begin_header(e, n, step.label, phi_ends);
    begin_body(e, n, &end, step.label);
    emit_node(e, n->operands[2]);
    branch_to(e, &step);
    emit_step(e, n, header, phi_ends);
    e->loop_end = outer_end;
    e->loop_step = outer_step;
    end_construct(e, &end);
}

/* Operand i has the label `labels + i`. */
static void emit_selector(emitter *e, const node *n, uint32_t labels, join *end)
{
    u32_array words = {0};
    uint32_t selector = emit_node(e, n->operands[0]);
    ARRAY_PUSH(e->p->arena, &words, selector);
    ARRAY_PUSH(e->p->arena, &words, 0);
    for (uint32_t i = 1; i < n->count; i++) {
        const node *c = n->operands[i];
        words.items[1] = c->literal_count ? words.items[1] : labels + i;
        for (uint32_t value = 0; value < c->literal_count; value++) {
            ARRAY_PUSH(e->p->arena, &words, c->literals[value]);
            if (n->operands[0]->type->kind == U64)
                ARRAY_PUSH(e->p->arena, &words, 0);
            ARRAY_PUSH(e->p->arena, &words, labels + i);
        }
    }
    words.items[1] = words.items[1] ? words.items[1] : add_edge(e, end);
    PUT(e, code, SpvOpSelectionMerge, end->label, n->literals[0]);
    put_words(e, &e->code, SpvOpSwitch, words.items, words.count);
}

static void emit_switch(emitter *e, const node *n)
{
    join end = new_join(e, n), *outer_end = e->switch_end;
    uint32_t labels = e->next_id;
    e->next_id += n->count;
    emit_selector(e, n, labels, &end);
    e->switch_end = &end;
    for (uint32_t i = 1; i < n->count; i++) {
        begin_block(e, labels + i);
        emit_node(e, n->operands[i]->operands[0]);
        if (e->label && n->operands[i]->flags & FALLS_THROUGH && i + 1 < n->count)
            PUT(e, code, SpvOpBranch, labels + i + 1);
        else
            branch_to(e, &end);
    }
    e->switch_end = outer_end;
    end_construct(e, &end);
}

uint32_t emit_node(emitter *e, const node *n)
{
    switch (n->op) {
    case SpvOpConstant: return constant_id(e, n->type, n->bits);
    case OP_WORKGROUP_SIZE:
        return constant_id(e, n->type, &(uint64_t){(uint64_t)e->p->width * e->p->height});
    case SpvOpVariable:
    case SpvOpFunctionParameter: return variable_id(e, n->variable);
    case OP_IF: return emit_if(e, n);
    case OP_LOOP: emit_loop(e, n); return 0;
    case OP_SWITCH: emit_switch(e, n); return 0;
    case OP_LEAVE_LOOP:
    case OP_LEAVE_SWITCH:
    case OP_CONTINUE: branch_to(e, target_of(e, n)); return 0;
    case OP_BLOCK:
        for (uint32_t i = 0; i < n->count && e->label; i++)
            emit_node(e, n->operands[i]);
        return 0;
    case SpvOpReturn:
    case SpvOpReturnValue: emit_operation(e, n); return e->label = 0;
    default: return emit_operation(e, n);
    }
}
