#include "programs.h"

#include "harness.h"

#include <stdbool.h>
#include <string.h>

/* Each function has scalars v0 to v3, of which v0 is `inout`, and a counter for each depth. The
 * small array fits in selects; the large one needs scratch when it is indexed dynamically. */
enum { FUNCTIONS = 3, SCALARS = 4, MAX_DEPTH = 4, SMALL = 4, LARGE = 80, CASES = 7 };

const char program_globals[] = "uint trace, small[4], large[80];\n";

typedef enum expression_kind {
    CONSTANT,
    SCALAR,
    COUNTER,
    TRACE,
    SMALL_ELEMENT,
    LARGE_ELEMENT,
    SUM,
    MIXTURE
} expression_kind;

typedef struct expression {
    expression_kind kind;
    uint32_t number;
    const struct expression *x, *y;
} expression;

typedef enum statement_kind {
    ASSIGN,
    RECORD,
    CALL,
    IF,
    FOR,
    DO,
    SWITCH,
    BREAK,
    CONTINUE,
    RETURN,
    NOTHING
} statement_kind;

typedef struct statement {
    statement_kind kind;
    uint32_t number; /* the callee, the loop's depth, or which case is the default */
    const expression *x, *y;
    uint32_t part_count;
    const struct statement *parts[CASES], *next;
} statement;

struct program {
    const statement *bodies[FUNCTIONS]; /* each calls only those after it */
};

typedef struct place {
    uint64_t *random;
    uint32_t function, depth, loops;
    bool may_break;
} place;

static uint32_t pick(place at, uint32_t limit)
{
    return random_below(at.random, limit);
}

static const expression *new_expression(place at, expression_kind kind, uint32_t depth)
{
    expression *e = ARENA_ZEROED(lasting_arena(), expression, 1);
    e->kind = kind == COUNTER && !at.loops ? SCALAR : kind;
    e->number = pick(at, e->kind == SCALAR ? SCALARS : e->kind == COUNTER ? at.loops : 6);
    uint32_t kinds = depth ? TRACE + 1 : MIXTURE + 1;
    if (e->kind >= SMALL_ELEMENT)
        e->x = new_expression(at, at.loops && pick(at, 2) ? COUNTER : pick(at, kinds), depth + 1);
    if (e->kind >= SUM)
        e->y = new_expression(at, pick(at, kinds), depth + 1);
    return e;
}

static const expression *any_expression(place at)
{
    return new_expression(at, pick(at, MIXTURE + 1), 0);
}

static const statement *new_list(place at);

static statement_kind pick_kind(place at, bool is_last)
{
    if (is_last && at.depth && pick(at, 2)) {
        statement_kind kind = BREAK + pick(at, 3);
        if (kind == BREAK ? at.may_break : kind == CONTINUE ? at.loops : !pick(at, 2))
            return kind;
    }
    statement_kind kind = pick(at, at.depth < MAX_DEPTH ? SWITCH + 2 : CALL + 1);
    if (kind == CALL && (at.function + 1 == FUNCTIONS || at.loops > 1 || pick(at, 2)))
        return RECORD;
    return kind > SWITCH ? IF : kind;
}

static statement *new_statement(place at, bool is_last)
{
    static const expression_kind targets[] = {SCALAR, SCALAR, SMALL_ELEMENT, LARGE_ELEMENT};
    statement *s = ARENA_ZEROED(lasting_arena(), statement, 1);

    s->kind = pick_kind(at, is_last);
    s->x = any_expression(at);
    if (s->kind == ASSIGN) {
        s->y = new_expression(at, targets[pick(at, COUNT_OF(targets))], 0);
    } else if (s->kind == CALL) {
        s->number = at.function + 1;
    } else if (s->kind == IF) {
        s->part_count = 1 + pick(at, 2);
    } else if (s->kind == FOR || s->kind == DO) {
        if (pick(at, 3))
            s->x = new_expression(at, CONSTANT, 0);
        s->number = at.loops++;
        s->part_count = 1;
        at.may_break = true;
    } else if (s->kind == SWITCH) {
        s->part_count = 1 + pick(at, pick(at, 4) ? 3 : CASES);
        s->number = pick(at, s->part_count + 1);
        at.may_break = true;
    }
    at.depth += s->part_count > 3 && at.depth + 1 < MAX_DEPTH ? 2 : 1;
    for (uint32_t i = 0; i < s->part_count; i++)
        s->parts[i] = new_list(at);
    return s;
}

static const statement *new_list(place at)
{
    statement *first = NULL;
    for (uint32_t left = at.depth ? 1 + pick(at, 2) : 2; left; left--) {
        statement *s = new_statement(at, !first);
        s->next = first;
        first = s;
    }
    return first;
}

program *program_generate(uint64_t seed)
{
    program *p = ARENA_NEW(lasting_arena(), program, 1);
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        p->bodies[i] = new_list((place){.random = &seed, .function = i});
    return p;
}

/* Printing */

typedef struct printer {
    text *out;
    const char *name;
} printer;

/* In the pattern, X and Y stand for the expressions, N for the number, and F for the name. */
static void print(printer p, const char *pattern, uint32_t number, const expression *x,
                  const expression *y)
{
    static const char *const expressions[] = {"Nu",
                                              "vN",
                                              "iN",
                                              "trace",
                                              "small[X % 4u]",
                                              "large[X % 80u]",
                                              "(X + Y)",
                                              "(X * 5u ^ Y >> 1)"};

    for (; *pattern; pattern++) {
        const expression *e = *pattern == 'X' ? x : *pattern == 'Y' ? y : NULL;
        if (e)
            print(p, expressions[e->kind], e->number, e->x, e->y);
        else if (*pattern == 'N')
            text_printf(p.out, "%u", number);
        else if (*pattern == 'F')
            text_append(p.out, p.name);
        else
            text_append_bytes(p.out, pattern, 1);
    }
}

static void print_list(printer p, const statement *s)
{
    static const char *const openings[] = {"Y = X;\n",
                                           "trace = trace * 31u + X;\n",
                                           "v2 = F_N(v3, X);\n",
                                           "if (X % 3u != 1u) {\n",
                                           "for (uint iN = 0u; iN < X % 4u; iN++) {\n",
                                           "{ uint iN = 0u; do {\n",
                                           "switch (X % 9u) {\n",
                                           "break;\n",
                                           "continue;\n",
                                           "return X;\n"};

    for (; s; s = s->next) {
        print(p, openings[s->kind], s->number, s->x, s->y);
        for (uint32_t i = 0; i < s->part_count; i++) {
            if (s->kind == SWITCH)
                print(p, i == s->number ? "default:\n" : "case Nu:\n", i, NULL, NULL);
            else if (i)
                text_append(p.out, "} else {\n");
            print_list(p, s->parts[i]);
        }
        if (s->part_count)
            print(p, s->kind == DO ? "} while (++iN < X % 4u); }\n" : "}\n", s->number, s->x, NULL);
    }
}

void program_print(const program *p, const char *name, text *out)
{
    printer to = {out, name};
    for (uint32_t i = FUNCTIONS; i--;) {
        print(to, "uint F_N(inout uint v0, uint v1) {\nuint v2 = 2u, v3 = 3u;\n", i, NULL, NULL);
        print_list(to, p->bodies[i]);
        text_append(out, "return v1 + v2 * 3u + v3 * 5u;\n}\n");
    }
    print(to,
          "uint F(uint argument) {\n"
          "trace = 1u; small = uint[4](0u, 0u, 0u, argument);\n"
          "for (uint i = 0u; i < 80u; i += 2u) large[i] = large[i + 1u] = i;\n"
          "uint result = F_0(argument, argument >> 2);\n"
          "return result + argument * 7u + trace * 11u + small[1] * 13u + large[2] * 17u;\n}\n",
          0, NULL, NULL);
}

/* Running */

typedef struct globals {
    const program *program;
    uint32_t trace, small[SMALL], large[LARGE];
} globals;

typedef struct frame {
    globals *globals;
    uint32_t scalars[SCALARS], counters[MAX_DEPTH], result;
} frame;

static uint32_t evaluate(frame *f, const expression *e);

static uint32_t *locate(frame *f, const expression *e)
{
    switch (e->kind) {
    case SCALAR: return &f->scalars[e->number];
    case COUNTER: return &f->counters[e->number];
    case SMALL_ELEMENT: return &f->globals->small[evaluate(f, e->x) % SMALL];
    case LARGE_ELEMENT: return &f->globals->large[evaluate(f, e->x) % LARGE];
    default: return &f->globals->trace;
    }
}

static uint32_t evaluate(frame *f, const expression *e)
{
    switch (e->kind) {
    case CONSTANT: return e->number;
    case SUM: return evaluate(f, e->x) + evaluate(f, e->y);
    case MIXTURE: return evaluate(f, e->x) * 5 ^ evaluate(f, e->y) >> 1;
    default: return *locate(f, e);
    }
}

/* Each returns how it ended: BREAK, CONTINUE, RETURN or NOTHING. */
static statement_kind run_list(frame *f, const statement *s);

static uint32_t call(globals *g, uint32_t function, uint32_t *v0, uint32_t v1)
{
    frame f = {.globals = g, .scalars = {*v0, v1, 2, 3}};
    if (run_list(&f, g->program->bodies[function]) != RETURN)
        f.result = f.scalars[1] + f.scalars[2] * 3 + f.scalars[3] * 5;
    *v0 = f.scalars[0];
    return f.result;
}

static statement_kind run_loop(frame *f, const statement *s)
{
    uint32_t *i = &f->counters[s->number];
    for (*i = 0; (s->kind == DO && !*i) || *i < evaluate(f, s->x) % 4; ++*i) {
        statement_kind end = run_list(f, s->parts[0]);
        if (end == BREAK || end == RETURN)
            return end == RETURN ? RETURN : NOTHING;
    }
    return NOTHING;
}

static statement_kind run_switch(frame *f, const statement *s)
{
    uint32_t selector = evaluate(f, s->x) % 9;
    for (uint32_t i = selector < s->part_count ? selector : s->number; i < s->part_count; i++) {
        statement_kind end = run_list(f, s->parts[i]);
        if (end != NOTHING)
            return end == BREAK ? NOTHING : end;
    }
    return NOTHING;
}

static statement_kind run_statement(frame *f, const statement *s)
{
    uint32_t x = evaluate(f, s->x);
    switch (s->kind) {
    case ASSIGN: *locate(f, s->y) = x; return NOTHING;
    case RECORD: f->globals->trace = f->globals->trace * 31 + x; return NOTHING;
    case CALL: f->scalars[2] = call(f->globals, s->number, &f->scalars[3], x); return NOTHING;
    case IF: return run_list(f, s->parts[x % 3 == 1]);
    case FOR:
    case DO: return run_loop(f, s);
    case SWITCH: return run_switch(f, s);
    default: f->result = x; return s->kind;
    }
}

static statement_kind run_list(frame *f, const statement *s)
{
    statement_kind end = NOTHING;
    for (; s && end == NOTHING; s = s->next)
        end = run_statement(f, s);
    return end;
}

uint32_t program_run(const program *p, uint32_t argument)
{
    globals g = {.program = p, .trace = 1, .small = {0, 0, 0, argument}};
    for (uint32_t i = 0; i < LARGE; i++)
        g.large[i] = i & ~1u;
    uint32_t result = call(&g, 0, &argument, argument >> 2);
    return result + argument * 7 + g.trace * 11 + g.small[1] * 13 + g.large[2] * 17;
}
