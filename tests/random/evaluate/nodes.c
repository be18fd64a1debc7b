/* Control flow, calls and memory. Every scalar of every variable has a cell. */
#include "state.h"

static value evaluate(machine *m, const node *n);

static value new_value(const machine *m, uint32_t scalars)
{
    return ARENA_NEW(m->p->arena, uint64_t, (size_t)scalars * m->lane_count);
}

static value in_every_lane(const machine *m, const uint64_t *bits, uint32_t scalars)
{
    value x = new_value(m, scalars);
    for (uint32_t c = 0; c < scalars; c++) {
        for (unsigned lane = 0; lane < m->lane_count; lane++)
            scalar_of(m, x, c)[lane] = bits[c];
    }
    return x;
}

static void merge(const machine *m, value to, value from, uint32_t scalars)
{
    for (uint32_t c = 0; c < scalars; c++) {
        EACH_LANE (lane, m->active)
            scalar_of(m, to, c)[lane] = scalar_of(m, from, c)[lane];
    }
}

static lanes lanes_with(const machine *m, const uint64_t *x, uint64_t bits)
{
    lanes found = 0;
    EACH_LANE (lane, m->active)
        found |= x[lane] == bits ? one_lane(lane) : 0;
    return found;
}

static void read_cells(machine *m, const uint64_t *pointer, value x, uint32_t scalars)
{
    for (uint32_t c = 0; c < scalars; c++) {
        EACH_LANE (lane, m->active) {
            scalar_of(m, x, c)[lane] = m->cells[pointer[lane] + c];
            m->read_unwritten |= !m->is_written[pointer[lane] + c];
        }
    }
}

static void write_cells(machine *m, const uint64_t *pointer, value x, uint32_t scalars)
{
    for (uint32_t c = 0; c < scalars; c++) {
        EACH_LANE (lane, m->active) {
            m->cells[pointer[lane] + c] = scalar_of(m, x, c)[lane];
            m->is_written[pointer[lane] + c] = true;
        }
    }
}

static void run_atomic(machine *m, const node *n, const value *operands, value old)
{
    static const uint32_t from_add_on[] = {SpvOpIAdd,       SpvOpISub,      GLSL(SMin),
                                           GLSL(UMin),      GLSL(SMax),     GLSL(UMax),
                                           SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor};
    kind k = n->type->kind;
    EACH_LANE (lane, m->active) {
        uint64_t *cell = &m->cells[operands[0][lane]], last = operands[n->count - 1][lane];
        m->read_unwritten |= !m->is_written[operands[0][lane]];
        old[lane] = *cell;
        if (n->op == SpvOpAtomicExchange)
            *cell = last;
        else if (n->op == SpvOpAtomicCompareExchange)
            *cell = *cell == last ? operands[4][lane] : *cell;
        else
            *cell =
                calculate(from_add_on[n->op - SpvOpAtomicIAdd], k, k, (uint64_t[]){*cell, last, 0});
    }
}

static void initialize(machine *m, const variable *v)
{
    size_t scalars = v->type->scalars;
    EACH_LANE (lane, v->storage == SpvStorageClassWorkgroup || is_buffer(v) ? 1 : m->active) {
        uint64_t first = m->bound[v->index][lane];
        memset(&m->is_written[first], v->initial || is_buffer(v), scalars);
        if (v->initial)
            memcpy(&m->cells[first], v->initial, scalars * sizeof *v->initial);
    }
}

static void call(machine *m, const function *f, const value *arguments, value result)
{
    lanes callers = m->active;
    value outer_result = m->returned;
    ARRAY_EACH (variable *, v, &m->p->variables) {
        if ((*v)->owner == f && !(*v)->is_parameter)
            initialize(m, *v);
    }
    for (uint32_t i = 0; i < f->parameter_count; i++)
        m->bound[f->parameters[i]->index] = arguments[i];
    m->returned = result;
    evaluate(m, f->body);
    m->returned = outer_result;
    m->active = callers;
}

static void run_if(machine *m, const node *n, value result)
{
    lanes taken = lanes_with(m, evaluate(m, n->operands[0]), 1), after = 0;
    lanes arms[] = {taken, m->active & ~taken};
    for (unsigned i = 0; i < 2; i++) {
        m->active = arms[i];
        value x = evaluate(m, n->operands[1 + i]);
        if (n->type)
            merge(m, result, x, n->type->scalars);
        after |= m->active;
    }
    m->active = after;
}

static void run_loop(machine *m, const node *n)
{
    lanes outer_left = m->left_loop, outer_continued = m->continued;
    m->left_loop = 0;
    evaluate(m, n->operands[0]);
    for (bool tests = !(n->flags & TESTS_LAST); m->active; tests = true) {
        m->left_loop |= tests ? lanes_with(m, evaluate(m, n->operands[1]), 0) : 0;
        m->active &= ~m->left_loop;
        m->continued = 0;
        evaluate(m, n->operands[2]);
        m->active |= m->continued;
        evaluate(m, n->operands[3]);
    }
    m->active = m->left_loop;
    m->left_loop = outer_left;
    m->continued = outer_continued;
}

static void run_switch(machine *m, const node *n)
{
    lanes entering[1 + 8] = {0}, others = m->active, outer_left = m->left_switch;
    value selector = evaluate(m, n->operands[0]);
    for (uint32_t i = 1; i < n->count; i++) {
        for (uint32_t c = 0; c < n->operands[i]->literal_count; c++)
            entering[i] |= lanes_with(m, selector, n->operands[i]->literals[c]);
        others &= ~entering[i];
    }
    m->active = m->left_switch = 0;
    for (uint32_t i = 1; i < n->count; i++) {
        const node *c = n->operands[i];
        m->active |= c->literal_count ? entering[i] : others;
        others = c->literal_count ? others : 0;
        evaluate(m, c->operands[0]);
        if (!(c->flags & FALLS_THROUGH)) {
            m->left_switch |= m->active;
            m->active = 0;
        }
    }
    m->active |= m->left_switch | others;
    m->left_switch = outer_left;
}

static void run_block(machine *m, const node *n)
{
    for (uint32_t i = 0; i < n->count; i++) {
        arena_mark mark = arena_save(m->p->arena);
        evaluate(m, n->operands[i]);
        arena_restore(m->p->arena, mark);
    }
}

static void run_instruction(machine *m, const node *n, value result)
{
    value *operands = ARENA_NEW(m->p->arena, value, n->count);
    for (uint32_t i = 0; i < n->count; i++)
        operands[i] = evaluate(m, n->operands[i]);
    if (n->op == SpvOpLoad)
        read_cells(m, operands[0], result, n->type->scalars);
    else if (n->op == SpvOpStore)
        write_cells(m, operands[0], operands[1], n->operands[1]->type->scalars);
    else if (n->op == SpvOpReturnValue)
        merge(m, m->returned, operands[0], n->operands[0]->type->scalars);
    else if (n->callee)
        call(m, n->callee, operands, result);
    else if (is_atomic_op(n->op))
        run_atomic(m, n, operands, result);
    else if (is_subgroup_op(n->op))
        evaluate_subgroup(m, n, operands, result);
    else if (n->type)
        evaluate_operation(m, n, operands, result);
}

static void run_node(machine *m, const node *n, value result)
{
    switch (n->op) {
    case OP_BLOCK: run_block(m, n); break;
    case OP_IF: run_if(m, n, result); break;
    case OP_LOOP: run_loop(m, n); break;
    case OP_SWITCH: run_switch(m, n); break;
    case OP_LEAVE_LOOP: m->left_loop |= m->active; break;
    case OP_LEAVE_SWITCH: m->left_switch |= m->active; break;
    case OP_CONTINUE: m->continued |= m->active; break;
    default: run_instruction(m, n, result);
    }
    if (is_jump(n->op) || n->op == SpvOpReturn || n->op == SpvOpReturnValue)
        m->active = 0;
}

static value evaluate(machine *m, const node *n)
{
    if (n->op == SpvOpVariable || n->op == SpvOpFunctionParameter)
        return m->bound[n->variable->index];
    if (n->op == SpvOpConstant)
        return in_every_lane(m, n->bits, n->type->scalars);
    if (n->op == OP_WORKGROUP_SIZE)
        return in_every_lane(m, &(uint64_t){m->lane_count}, 1);
    value result = new_value(m, scalars_in(n));
    if (m->active)
        run_node(m, n, result);
    return result;
}

static void place_variables(machine *m)
{
    size_t cell_count = 0;
    m->bound = ARENA_NEW(m->p->arena, value, m->p->variables.count);
    for (uint32_t i = 0; i < m->p->variables.count; i++) {
        const variable *v = m->p->variables.items[i];
        bool is_common = v->storage == SpvStorageClassWorkgroup || is_buffer(v);
        m->bound[i] = new_value(m, 1);
        for (size_t lane = 0; lane < m->lane_count; lane++)
            m->bound[i][lane] = cell_count + (is_common ? 0 : lane * v->type->scalars);
        cell_count += (size_t)v->type->scalars * (is_common ? 1 : m->lane_count);
    }
    m->cells = ARENA_ZEROED(m->p->arena, uint64_t, cell_count);
    m->is_written = ARENA_NEW(m->p->arena, bool, cell_count);
}

static void set_built_in(machine *m, const variable *v, uint32_t group)
{
    value x = in_every_lane(m, (uint64_t[]){0, 0, 0}, 3);
    EACH_LANE (lane, m->active) {
        switch (v->binding) {
        case SpvBuiltInLocalInvocationIndex: x[lane] = lane; break;
        case SpvBuiltInWorkgroupId: x[lane] = group; break;
        case SpvBuiltInSubgroupLocalInvocationId: x[lane] = lane % m->subgroup_size; break;
        case SpvBuiltInSubgroupSize: x[lane] = m->subgroup_size; break;
        default: x[lane] = lane % m->p->width; scalar_of(m, x, 1)[lane] = lane / m->p->width;
        }
    }
    write_cells(m, m->bound[v->index], x, v->type->scalars);
}

bool run_program(const program *p, unsigned subgroup_size, const uint64_t **output)
{
    machine m = {p, .lane_count = p->width * p->height, .subgroup_size = subgroup_size};
    m.active = ~(lanes)0 >> (MAX_WORKGROUP_SIZE - m.lane_count);
    place_variables(&m);
    for (uint32_t group = 0; group < p->groups; group++) {
        ARRAY_EACH (variable *, v, &p->variables) {
            if ((*v)->storage == SpvStorageClassInput)
                set_built_in(&m, *v, group);
            else if (!(*v)->owner)
                initialize(&m, *v);
        }
        call(&m, ARRAY_LAST(&p->functions), NULL, NULL);
    }
    *output = &m.cells[m.bound[p->output->index][0]];
    return !m.read_unwritten;
}
