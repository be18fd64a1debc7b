/* The passes against the interpreter, on random programs with nested control flow, breaks of any
 * depth, and accesses that often overlap. */
#include "differential.h"
#include "opt/opt.h"

enum { LANES = 40, WORDS = 4, VARIABLES = WORDS + 2, MAX_DEPTH = 4, MAX_EDGES = 64 };

typedef struct variables {
    ir_value values[VARIABLES];
} variables;

/* An open construct, and the variables on each edge that has arrived at its end. */
typedef struct join {
    ir_value opener;
    variables edges[MAX_EDGES];
    unsigned count;
} join;

typedef struct author {
    ir_builder b;
    dice dice;
    variables now;
    join *targets[MAX_DEPTH + 1];
    unsigned target_count, budget;
    ir_value row, buffers[2], uniform;
} author;

static void write_statements(author *a, unsigned depth);

static ir_value *variable(author *a)
{
    return &a->now.values[roll(&a->dice, WORDS)];
}

/* Values that recur give the passes something to hoist and share. */
static ir_value operand(author *a)
{
    const ir_value choices[] = {*variable(a), a->row, a->uniform, ir_u32(&a->b, roll(&a->dice, 4))};
    unsigned choice = roll(&a->dice, 7);
    return choices[choice < 4 ? choice : 0];
}

static ir_value expression(author *a)
{
    static const uint8_t ops[] = {ir_op_iadd, ir_op_iadd, ir_op_isub,
                                  ir_op_imul, ir_op_xor,  ir_op_ushr};
    ir_op op = ops[roll(&a->dice, COUNT_OF(ops))];
    ir_value x = roll(&a->dice, 3) ? operand(a) : expression(a);
    return ir_binary(&a->b, op, x, operand(a));
}

static ir_value range_check(author *a)
{
    return ir_binary_imm(&a->b, ir_op_ult, a->row, roll(&a->dice, LANES - 1) * ROW_BYTES + 2);
}

static ir_value condition(author *a)
{
    static const uint8_t tests[] = {ir_op_ieq, ir_op_ine, ir_op_ult, ir_op_uge,
                                    ir_op_slt, ir_op_sge, ir_op_flt, ir_op_fge};
    ir_builder *b = &a->b;
    if (!roll(&a->dice, 4))
        return range_check(a);
    if (roll(&a->dice, 3)) {
        ir_value x = expression(a);
        return ir_binary_imm(b, ir_op_ieq, ir_binary_imm(b, ir_op_and, x, 1u << roll(&a->dice, 9)),
                             0);
    }
    ir_op test = tests[roll(&a->dice, COUNT_OF(tests))];
    ir_value shared = operand(a), halves[2];
    bool shares_first = roll(&a->dice, 2), is_negated = !roll(&a->dice, 3);
    for (unsigned i = 0; i < 2; i++) {
        ir_value own = expression(a);
        halves[i] =
            shares_first ? ir_binary(b, test, shared, own) : ir_binary(b, test, own, shared);
        halves[i] = is_negated ? ir_unary(b, ir_op_not, halves[i]) : halves[i];
    }
    return ir_binary(b, roll(&a->dice, 2) ? ir_op_and : ir_op_or, halves[0], halves[1]);
}

/* Within the invocation's own row, or for a read-only load sometimes in the first. */
static void write_accesses(author *a)
{
    ir_builder *b = &a->b;
    bool is_store = roll(&a->dice, 2), is_input = !is_store && roll(&a->dice, 2);
    bool is_shared = !is_input && roll(&a->dice, 2);
    ir_value offset = is_input && roll(&a->dice, 2) ? ir_u32(b, 0) : a->row;
    unsigned size = roll(&a->dice, 2) ? 4 : 1 + roll(&a->dice, 2), byte = roll(&a->dice, 6) * size;
    if (!roll(&a->dice, size == 4 ? 4 : 2))
        offset =
            ir_binary(b, ir_op_iadd, offset, ir_binary_imm(b, ir_op_and, operand(a), 16 - size));
    for (unsigned count = 1 + roll(&a->dice, size == 4 ? 3 : 7); count--;
         byte += size << !roll(&a->dice, 4)) {
        ir_imm imm = {.memory = {byte,
                                 is_shared ? IR_SPACE_SHARED : IR_SPACE_BUFFER,
                                 0,
                                 is_input ? IR_ACCESS_READ_ONLY : 0,
                                 size,
                                 {0}}};
        ir_value *v = variable(a);
        ir_value srcs[3] = {is_shared ? IR_NONE : a->buffers[!is_input], offset,
                            ir_extract(b, *v, 0, size)};
        if (is_store)
            ir_build(b, ir_op_store, IR_VOID, srcs, 3, imm);
        else
            *v = ir_binary(
                b, ir_op_iadd, *v,
                ir_convert(b, ir_op_zext, 4, ir_build(b, ir_op_load, size, srcs, 2, imm)));
    }
}

/* The last two variables are a pair of halves, kept finite and small. */
static void write_halves(author *a)
{
    static const uint8_t ops[] = {ir_op_fadd, ir_op_fmul, ir_op_fmin, ir_op_fmax};
    ir_builder *b = &a->b;
    ir_op op = ops[roll(&a->dice, COUNT_OF(ops))];
    ir_value word = ir_binary_imm(b, ir_op_and, operand(a), 0xb7ffb7ff),
             *pair = a->now.values + WORDS;
    unsigned order = roll(&a->dice, 4), kind = roll(&a->dice, 4);
    b->float_flags = IR_FLOAT_FLAGS;
    for (unsigned i = 0; i < 2; i++) {
        unsigned half = order ? i : !i;
        ir_value other = kind == 0 ? pair[!half] : ir_extract(b, word, kind == 1 ? 0 : 2 * half, 2);
        pair[half] =
            ir_binary(b, op, pair[half], kind == 2 ? ir_unary(b, ir_op_fneg, other) : other);
        pair[half] = ir_binary(b, ir_op_fmin, pair[half], ir_float(b, 2, 1));
        pair[half] = ir_binary(b, ir_op_fmax, pair[half], ir_float(b, 2, -1));
    }
    b->float_flags = IR_KEEP_SPECIAL;
}

/* Small whole numbers, so that every order of the sum gives the same. */
static ir_value small_float(author *a)
{
    return ir_convert(&a->b, ir_op_u2f, 4, ir_binary_imm(&a->b, ir_op_and, expression(a), 63));
}

static void write_sum_of_products(author *a)
{
    ir_builder *b = &a->b;
    ir_value sum = IR_NONE, early = small_float(a);
    for (unsigned count = 2 + roll(&a->dice, 4); count--;) {
        ir_value x = small_float(a), y = small_float(a);
        unsigned kind = sum ? roll(&a->dice, 4) : 0;
        if (kind == 3) {
            sum = ir_ternary(b, ir_op_ffma, x, y, sum);
        } else {
            ir_value term = kind < 2            ? ir_binary(b, ir_op_fmul, x, y)
                            : roll(&a->dice, 2) ? x
                                                : early;
            term = roll(&a->dice, 4) ? term : ir_unary(b, ir_op_fneg, term);
            sum = sum ? ir_binary(b, ir_op_fadd, sum, term) : term;
        }
    }
    ir_value whole = ir_convert(b, ir_op_f2s, 4, sum);
    *variable(a) = whole;
}

/* Sums do not depend on the order of the lanes, though what each atomic returns would. */
static void write_atomic(author *a)
{
    ir_imm imm = {.memory = {.offset = 8 * CELLS / 2, .align = 4, .atomic_op = roll(&a->dice, 2)}};
    ir_value srcs[3] = {a->buffers[1], ir_u32(&a->b, 0), operand(a)};
    ir_build(&a->b, ir_op_atomic, 4, srcs, 3, imm);
}

static void write_wave_operation(author *a)
{
    static const uint8_t ops[] = {ir_op_iadd, ir_op_xor, ir_op_umax};
    ir_imm imm = {0};
    imm.reduce.op = ops[roll(&a->dice, COUNT_OF(ops))];
    imm.reduce.cluster = a->b.function->target.wave_size;
    ir_value x = operand(a),
             result = ir_build(&a->b, ir_op_reduce + roll(&a->dice, 3), 4, &x, 1, imm);
    if (roll(&a->dice, 2))
        result = ir_binary(&a->b, ir_op_iadd, x, result);
    *variable(a) = result;
}

static void arrive(author *a, join *j)
{
    if (a->b.reachable)
        j->edges[j->count++] = a->now;
}

static void close_join(author *a, join *j)
{
    assert_int_equal(ir_end(&a->b), j->count);
    for (unsigned v = 0; v < VARIABLES && j->count; v++) {
        ir_value srcs[MAX_EDGES];
        for (unsigned edge = 0; edge < j->count; edge++)
            srcs[edge] = j->edges[edge].values[v];
        a->now.values[v] = ir_phi(&a->b, srcs, j->count);
    }
}

static void write_break(author *a, join *target)
{
    arrive(a, target);
    ir_break(&a->b, target->opener);
}

static void write_if(author *a, unsigned depth)
{
    join j = {.opener = ir_begin_if(&a->b, condition(a))};
    variables before = a->now;
    for (unsigned arm = 0; arm < 2; arm++) {
        if (arm)
            ir_begin_else(&a->b);
        a->now = before;
        if (roll(&a->dice, 3) > arm)
            write_statements(a, depth + 1);
        if (a->b.reachable && a->target_count && !roll(&a->dice, 3 + arm * 3))
            write_break(a, a->targets[roll(&a->dice, 2) ? a->target_count - 1
                                                        : roll(&a->dice, a->target_count)]);
        arrive(a, &j);
    }
    close_join(a, &j);
}

static void write_lookup(author *a)
{
    ir_imm imm = {.memory = {.align = 4, .access = IR_ACCESS_READ_ONLY}};
    ir_value index = ir_binary_imm(&a->b, ir_op_and, expression(a), ROW_BYTES - 4);
    ir_value srcs[2] = {a->buffers[0], ir_binary(&a->b, ir_op_iadd, a->row, index)};
    *variable(a) = ir_build(&a->b, ir_op_load, 4, srcs, 2, imm);
}

/* As an unrolled loop leaves them. Accesses keep them from becoming selects. */
static void write_run_of_ifs(author *a)
{
    ir_value test = condition(a);
    for (unsigned count = 2 + roll(&a->dice, 3); count--;) {
        test = roll(&a->dice, 2) ? test : range_check(a);
        join j = {.opener = ir_begin_if(&a->b, test)};
        variables before = a->now;
        write_lookup(a);
        write_accesses(a);
        arrive(a, &j);
        ir_begin_else(&a->b);
        a->now = before;
        arrive(a, &j);
        close_join(a, &j);
        ir_value value = expression(a);
        *variable(a) = value;
    }
}

static void write_block(author *a, unsigned depth)
{
    join j = {.opener = ir_begin_block(&a->b)};
    a->targets[a->target_count++] = &j;
    write_statements(a, depth + 1);
    write_statements(a, depth + 1);
    a->target_count--;
    arrive(a, &j);
    close_join(a, &j);
}

static void write_loop(author *a, unsigned depth)
{
    ir_builder *b = &a->b;
    ir_value trips = ir_binary_imm(b, ir_op_and, operand(a), 3);
    join j = {.opener = ir_begin_loop(b)};
    ir_value counter = ir_loop_phi(b, ir_u32(b, 0));
    for (unsigned v = 0; v < VARIABLES; v++)
        a->now.values[v] = ir_loop_phi(b, a->now.values[v]);
    variables phis = a->now;
    ir_begin_if(b, ir_binary(b, ir_op_uge, counter, trips));
    write_break(a, &j);
    ir_end(b);

    a->targets[a->target_count++] = &j;
    write_statements(a, depth + 1);
    a->target_count--;
    if (b->reachable) {
        ir_set_back_edge(b, counter, ir_binary_imm(b, ir_op_iadd, counter, 1));
        for (unsigned v = 0; v < VARIABLES; v++)
            ir_set_back_edge(b, phis.values[v], a->now.values[v]);
    }
    close_join(a, &j);
}

static void write_statements(author *a, unsigned depth)
{
    for (unsigned count = 1 + roll(&a->dice, depth ? 3 : 8);
         count-- && a->b.reachable && a->budget;) {
        unsigned kind = roll(&a->dice, depth < MAX_DEPTH ? 16 : 8);
        a->budget--;
        if (kind == 0) {
            write_halves(a);
        } else if (kind == 1) {
            write_sum_of_products(a);
        } else if (kind < 4) {
            ir_value value = expression(a);
            *variable(a) = value;
        } else if (kind < 7) {
            write_accesses(a);
        } else if (kind < 8) {
            roll(&a->dice, 2) ? write_wave_operation(a) : write_atomic(a);
        } else if (kind < 13) {
            kind == 8 ? write_run_of_ifs(a) : write_if(a, depth);
        } else {
            kind < 15 ? write_block(a, depth) : write_loop(a, depth);
        }
    }
}

static ir_function *write_program(fixture *fx, uint64_t seed)
{
    ir_function *f = new_function(fx, seed % 2 ? &modern_target : &oldest_target);
    f->workgroup_size[0] = LANES;
    f->shared_bytes = LANES * ROW_BYTES;
    author a = {.dice = {seed}, .budget = MAX_EDGES / 2 - 2};
    ir_builder *b = &a.b;
    ir_builder_init(b, f);
    b->float_flags = IR_KEEP_SPECIAL;
    for (uint32_t i = 0; i < 2; i++)
        a.buffers[i] = ir_build(b, ir_op_descriptor, 16, (ir_value[]){ir_u32(b, 0)}, 1,
                                (ir_imm){.binding = {0, i}});
    ir_imm index = {0};
    index.index = IR_LOCAL_INDEX;
    a.row =
        ir_binary_imm(b, ir_op_imul, ir_build(b, ir_op_system_value, 4, NULL, 0, index), ROW_BYTES);
    ir_imm input = {.memory = {.align = 4, .access = IR_ACCESS_READ_ONLY}};
    a.uniform = ir_build(b, ir_op_load, 4, (ir_value[]){a.buffers[0], ir_u32(b, 0)}, 2, input);
    a.now.values[WORDS] = a.now.values[WORDS + 1] = ir_float(b, 2, 0.75);
    for (unsigned v = 0; v < WORDS; v++)
        a.now.values[v] = v % 2 ? a.uniform : raw_input(f, v, 4);
    write_statements(&a, 0);
    for (unsigned v = 0; v < VARIABLES; v++)
        raw_output(f, CELLS - 1 - v, a.now.values[v]);
    return f;
}

static void join_ifs(ir_function *f)
{
    opt_join_ifs(f, f->target.wave_size == 32);
}

static void (*const passes[])(ir_function *) = {
    opt_remove_dead_code,
    opt_nest_breaks,
    opt_legalize,
    opt_remove_dead_code,
    opt_convert_ifs,
    opt_forward_loads,
    opt_fold,
    join_ifs,
    opt_simplify_uniform_operations,
    opt_reassociate,
    opt_hoist,
    opt_merge_accesses,
    opt_remove_dead_code,
    opt_pack_halves,
    opt_fold,
    opt_remove_dead_code,
};

static void passes_keep_the_meaning(void **state)
{
    USE_FIXTURE(state);
    for (unsigned seed = 0; seed < rounds(300); seed++) {
        arena_reset(&fx->arena);
        ir_function *f = write_program(fx, seed);
        row inputs[LANES];
        dice d = {seed};
        for (unsigned i = 0; i < LANES * CELLS; i++)
            inputs[i / CELLS][i % CELLS] = roll_bits(&d);
        row *wanted = run_rows(f, inputs);
        const char *before = printed(f);
        for (unsigned i = 0; i < COUNT_OF(passes); i++) {
            passes[i](f);
            const char *after = printed(f);
            ir_value at;
            if (ir_find_fault(f, &at) || (strcmp(before, after) != 0 &&
                                          memcmp(run_rows(f, inputs), wanted, sizeof inputs) != 0))
                fail_with_change(seed, before, f);
            before = after;
        }
        assert_selectable(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(passes_keep_the_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
