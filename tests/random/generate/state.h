/* What the parts of the generator share.
 *
 * No call has two arguments that both draw random numbers, so that a seed means the same shader
 * under every C compiler. */
#ifndef WAVEC_TESTS_RANDOM_GENERATE_STATE_H
#define WAVEC_TESTS_RANDOM_GENERATE_STATE_H

#include "random/generator.h"
#include "random/program.h"

enum { MAX_PALETTE = 12, SHARED_COUNTERS = 8 };

/* Each shader uses only some, so that those meet often. */
typedef enum feature {
    USES_FLOATS = 1 << 0,
    USES_VECTORS = 1 << 1,
    USES_AGGREGATES = 1 << 2,
    USES_SUBGROUPS = 1 << 3,
    USES_LDS = 1 << 4,
    USES_BARRIERS = 1 << 5,
    USES_ATOMICS = 1 << 6,
    USES_CALLS = 1 << 7,
    USES_SWITCHES = 1 << 8,
    USES_DIVISION = 1 << 9,
    USES_PHIS = 1 << 10,
    USES_MUCH_CONTROL = 1 << 11
} feature;

/* A variable that is in scope. */
typedef struct name {
    const variable *variable;
    bool is_uniform;  /* it is given only uniform values, though control flow may yet part them */
    bool is_assigned; /* by any statement that likes */
    uint32_t bound;   /* a loop's counter is below this */
} name;

typedef struct surroundings {
    unsigned nesting, trips; /* the latter of all loops together */
    bool may_leave_loop, may_leave_switch, may_return;
    bool is_converged;          /* the whole workgroup is here */
    bool has_loose_convergence; /* SPIR-V does not say which lanes are active together */
} surroundings;

typedef struct generator {
    program *p;
    uint64_t random;
    uint32_t features;
    unsigned depth;      /* of expressions: shallow ones make the short blocks that lose branches */
    unsigned statements; /* that may yet be made */
    bool uniform;        /* only uniform values are wanted */
    surroundings in;
    const function *function;
    const type *palette[MAX_PALETTE], *word, *truth; /* the palette has the variables' types */
    unsigned palette_size;
    ARRAY(name) names;
    ARRAY(node *) seen; /* values in scope, to compute again */
    const variable *inputs[3], *lds;
    const variable *local_index, *local_id, *group_id, *lane, *subgroup_size;
} generator;

static inline unsigned below(generator *g, unsigned bound)
{
    return (unsigned)(next_random(&g->random) % bound);
}

static inline bool one_in(generator *g, unsigned odds)
{
    return below(g, odds) == 0;
}

#define PICK(g, array) ((array)[below(g, COUNT_OF(array))])

static inline bool uses(const generator *g, feature f)
{
    return g->features & f;
}

static inline const type *with_kind(generator *g, const type *t, kind k)
{
    return leaf_type(g->p, k, t->count);
}

/* nodes.c */

node *make_node(generator *g, uint32_t op, const type *t, node *const *operands, uint32_t count);
#define MAKE(g, op, t, ...)                                                                        \
    make_node(g, op, t, (node *[]){__VA_ARGS__}, sizeof((node *[]){__VA_ARGS__}) / sizeof(node *))

node *with_literal(node *n, uint32_t literal);
node *fixed(node *n);
node *constant(generator *g, const type *t, uint64_t bits); /* in every scalar */
node *word(generator *g, uint32_t bits);
node *fixed_word(generator *g, uint32_t bits);
node *masked(generator *g, node *x, uint64_t mask); /* fixed */
node *extract(generator *g, node *x, uint32_t index);
node *splat(generator *g, node *x, uint32_t count);
node *pointer_to(generator *g, const variable *v);
node *pointer_to_part(generator *g, node *pointer, node *index);
node *load(generator *g, node *pointer);
node *read_variable(generator *g, const variable *v);
node *store(generator *g, node *pointer, node *value);

/* values.c */

kind random_kind(generator *g, bool wants_float);
const type *random_leaf_type(generator *g);
node *random_constant(generator *g, const type *t);
node *random_value(generator *g, const type *t, unsigned depth);
node *random_operation(generator *g, uint32_t op, const type *t, unsigned count, unsigned depth);
node *random_call(generator *g, const type *result, unsigned depth); /* null if none fits */
node *convert(generator *g, node *x, const type *to);                /* between any leaves */

/* integers.c */

uint64_t random_integer_bits(generator *g, unsigned width);
node *random_integer(generator *g, const type *t, unsigned depth);
node *random_boolean(generator *g, const type *t, unsigned depth);

/* floats.c */

float_range stored_range(kind k);
uint64_t random_float_bits(generator *g, kind k);
node *fit_for_storing(generator *g, node *x); /* of any type */
node *random_float(generator *g, const type *t, unsigned depth);
node *convert_float(generator *g, node *x, const type *to); /* from or to a float */
node *random_special_test(generator *g, const type *t, unsigned depth);
node *random_rounded_bits(generator *g, const type *t, unsigned depth);

/* places.c. Those that look for a type give null if there is none. */

variable *new_variable(generator *g, const type *t, SpvStorageClass storage);
node *random_unknown_word(generator *g); /* one that a compiler cannot fold */
node *random_index(generator *g, uint32_t bound);
node *random_part(generator *g, node *pointer, const type *wanted);
node *random_read(generator *g, const type *t);
node *random_input(generator *g, const type *t);
node *own_output(generator *g);
node *own_lds(generator *g);
node *random_own_place(generator *g, const type *wanted); /* in the output or in LDS */
node *random_atomic(generator *g, const type *t, unsigned depth);
node *random_contended_atomic(generator *g);

/* Gives the place an index that may be out of range. Returns the test that it is not, or null. */
node *let_index_stray(generator *g, node *place);

/* subgroups.c */

node *random_subgroup_value(generator *g, const type *t, unsigned depth);

/* statements.c */

typedef ARRAY(node *) node_array;

node *make_block(generator *g, const node_array *statements);
void declare_variable(generator *g, const type *t, node_array *statements);
void add_random_statements(generator *g, unsigned count, node_array *statements);
node *random_return(generator *g);

#endif
