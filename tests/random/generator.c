/* Random statements: assignments to a set of variables, inside every shape of control flow. */
#include "state.h"

enum { MAX_NESTING = 6, MAX_TRIPS = 4 };

/* A block, loop or if that is being built, and the variables on each edge to its end. */
typedef struct construct {
    struct construct *outer;
    ir_value opener; /* IR_NONE if it cannot be left by a break */
    unsigned nesting;
    ARRAY(variables) edges;
} construct;

typedef struct budget {
    unsigned statements;
} budget;

static void add_edge(generator *g, construct *c)
{
    if (g->b->reachable)
        ARRAY_PUSH(g->b->function->arena, &c->edges, g->now);
}

static void end_construct(generator *g, const construct *c)
{
    ir_end(g->b);
    ir_value *srcs = ARENA_NEW(g->b->function->arena, ir_value, c->edges.count);
    for (unsigned v = 0; v < g->variable_count && c->edges.count; v++) {
        for (uint32_t i = 0; i < c->edges.count; i++)
            srcs[i] = c->edges.items[i].values[v];
        g->now.values[v] = ir_phi(g->b, srcs, c->edges.count);
    }
}

static void break_to(generator *g, construct *target)
{
    add_edge(g, target);
    ir_break(g->b, target->opener);
}

static void random_break(generator *g, construct *inner)
{
    construct *target = NULL;
    for (construct *c = inner; c && (!target || one_in(g, 3)); c = c->outer)
        target = c->opener ? c : target;
    break_to(g, target);
}

static ir_value random_condition(generator *g)
{
    uint64_t bits;
    g->uniform = one_in(g, 2);
    ir_value condition = random_value(g, IR_BOOL, g->depth - 1);
    while (ir_match_const(g->b->function, condition, &bits))
        condition = random_input(g, IR_BOOL);
    return condition;
}

static void random_statements(generator *g, construct *c, budget *left, unsigned count);

static void random_arm(generator *g, construct *c, budget *left, bool may_break)
{
    random_statements(g, c, left, below(g, 4));
    if (may_break && g->b->reachable && one_in(g, 3))
        random_break(g, c);
    add_edge(g, c);
}

static void random_if(generator *g, construct *c, budget *left)
{
    ir_begin_if(g->b, random_condition(g));
    variables before = g->now;
    random_arm(g, c, left, true);
    ir_begin_else(g->b);
    g->now = before;
    if (one_in(g, 2))
        random_arm(g, c, left, c->edges.count || one_in(g, 4));
    else
        add_edge(g, c);
    end_construct(g, c);
}

static void random_block(generator *g, construct *c, budget *left)
{
    c->opener = ir_begin_block(g->b);
    random_statements(g, c, left, 2 + below(g, 5));
    add_edge(g, c);
    end_construct(g, c);
}

static void leave_when_done(generator *g, construct *loop, ir_value counter, ir_value trips)
{
    if (!g->b->reachable)
        return;
    ir_begin_if(g->b, ir_binary(g->b, ir_op_uge, counter, trips));
    break_to(g, loop);
    ir_end(g->b);
}

static void random_loop(generator *g, construct *c, budget *left)
{
    ir_builder *b = g->b;
    g->uniform = one_in(g, 2);
    ir_value trips = ir_binary(b, ir_op_and, random_value(g, 4, 0), ir_u32(b, MAX_TRIPS - 1));
    ir_value zero = ir_u32(b, 0), one = ir_u32(b, 1);
    c->opener = ir_begin_loop(b);
    ir_value counter = ir_loop_phi(b, zero);
    for (unsigned v = 0; v < g->variable_count; v++)
        g->now.values[v] = ir_loop_phi(b, g->now.values[v]);
    variables header = g->now;

    bool tests_first = one_in(g, 2);
    if (tests_first)
        leave_when_done(g, c, counter, trips);
    random_statements(g, c, left, 1 + below(g, 5));
    if (!tests_first)
        leave_when_done(g, c, counter, trips);
    if (b->reachable) {
        ir_set_back_edge(b, counter, ir_binary(b, ir_op_iadd, counter, one));
        for (unsigned v = 0; v < g->variable_count; v++)
            ir_set_back_edge(b, header.values[v], g->now.values[v]);
    }
    end_construct(g, c);
}

static void random_assignment(generator *g)
{
    unsigned v = below(g, g->variable_count), size = ir_size(g->b->function, g->now.values[v]);
    g->uniform = v % 2 == 0;
    ir_value value = random_value(g, size, below(g, g->depth + 1));
    /* Keeping some of the old value keeps what made it from being dead. */
    g->now.values[v] = one_in(g, 2) ? ir_binary(g->b, ir_op_xor, value, g->now.values[v]) : value;
}

static void random_statements(generator *g, construct *c, budget *left, unsigned count)
{
    for (; count && left->statements && g->b->reachable; count--) {
        left->statements--;
        construct inner = {.outer = c, .nesting = c->nesting + 1};
        unsigned choice = below(g, 16);
        g->uniform = one_in(g, 4);
        if (choice < 2)
            random_write(g);
        else if (choice < 10 || inner.nesting > MAX_NESTING)
            random_assignment(g);
        else
            (choice < 13 ? random_if : choice < 15 ? random_loop : random_block)(g, &inner, left);
    }
}

static ir_value system_value(generator *g, ir_system_value_kind kind)
{
    return ir_build(g->b, ir_op_system_value, 4, NULL, 0, (ir_imm){.bits = kind});
}

static ir_value descriptor(generator *g, uint32_t binding)
{
    ir_value index = ir_u32(g->b, 0);
    return ir_build(g->b, ir_op_descriptor, 16, &index, 1, (ir_imm){.binding = {0, binding}});
}

static void clear_private_memory(generator *g)
{
    ir_value zero = ir_const(g->b, 8, 0);
    ir_value own = ir_binary(g->b, ir_op_imul, g->local_index, ir_u32(g->b, PRIVATE_BYTES));
    for (uint32_t offset = 0; offset < PRIVATE_BYTES; offset += 8) {
        ir_memory memory = {.offset = offset, .space = IR_SPACE_SHARED, .align = 8};
        build_access(g, ir_op_store, IR_VOID, memory, own, zero);
        memory.space = IR_SPACE_SCRATCH;
        if (g->b->function->scratch_bytes)
            build_access(g, ir_op_store, IR_VOID, memory, ir_u32(g->b, 0), zero);
    }
}

static void begin_shader(generator *g, unsigned variable_count)
{
    static const unsigned sizes[] = {IR_BOOL, 1, 2, 2, 4, 4, 4, 4, 8};
    ir_builder *b = g->b;
    g->input = descriptor(g, 0);
    g->output = descriptor(g, 1);
    g->local_index = system_value(g, IR_LOCAL_INDEX);
    ir_value first = ir_binary(b, ir_op_imul, system_value(g, IR_WORKGROUP_ID_X),
                               ir_u32(b, b->function->workgroup_size[0]));
    g->output_offset = ir_binary(b, ir_op_imul, ir_binary(b, ir_op_iadd, first, g->local_index),
                                 ir_u32(b, OUTPUT_BYTES));
    clear_private_memory(g);
    for (unsigned v = 0; v < variable_count; v++) {
        g->uniform = v % 2 == 0;
        g->now.values[v] = random_input(g, PICK(g, sizes));
        g->variable_count++;
    }
}

/* Mixes every variable into the words that follow the invocation's own memory. */
static void store_variables(generator *g)
{
    enum { WORDS = (OUTPUT_BYTES - PRIVATE_BYTES) / 4 };
    ir_builder *b = g->b;
    for (unsigned word = 0; word < WORDS; word++) {
        ir_value sum = ir_u32(b, 0);
        for (unsigned v = word; v < g->variable_count; v += WORDS) {
            ir_value value = g->now.values[v];
            if (ir_size(b->function, value) == 8)
                value =
                    ir_binary(b, ir_op_xor, ir_extract(b, value, 0, 4), ir_extract(b, value, 4, 4));
            sum = ir_binary(b, ir_op_imul, sum, ir_u32(b, 33));
            sum = ir_binary(b, ir_op_iadd, sum, ir_convert(b, ir_op_zext, 4, value));
        }
        ir_memory memory = {.offset = PRIVATE_BYTES + 4 * word, .align = 4};
        build_access(g, ir_op_store, IR_VOID, memory, g->output_offset, sum);
    }
}

void generate_shader(ir_function *f, uint64_t seed, unsigned statement_limit)
{
    static const unsigned workgroup_sizes[] = {64, 64, MAX_WORKGROUP_SIZE, 32, 45, 100};
    static const unsigned variable_counts[] = {2, 2, 4, 8, 8, 12, 16, 24, 40};
    generator state = {.random = seed}, *g = &state;
    g->b = &g->builder;
    f->workgroup_size[0] = PICK(g, workgroup_sizes);
    f->workgroup_size[1] = f->workgroup_size[2] = 1;
    f->shared_bytes = f->workgroup_size[0] * PRIVATE_BYTES;
    f->scratch_bytes = one_in(g, 4) ? PRIVATE_BYTES : 0;
    f->float_mode.keep_denormals16_64 = true;
    g->depth = 1 + below(g, 3);
    ir_builder_init(g->b, f);
    begin_shader(g, one_in(g, 40) ? MAX_VARIABLES : PICK(g, variable_counts));

    construct body = {.opener = ir_begin_block(g->b)};
    random_statements(g, &body, &(budget){statement_limit}, 4 + below(g, 24));
    add_edge(g, &body);
    end_construct(g, &body);
    store_variables(g);
}
