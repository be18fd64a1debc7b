/* What the parts of the generator share. */
#ifndef WAVEC_TESTS_RANDOM_STATE_H
#define WAVEC_TESTS_RANDOM_STATE_H

#include "generator.h"
#include "ir/builder.h"

enum { MAX_VARIABLES = 320, PRIVATE_BYTES = 32 };

typedef struct variables {
    ir_value values[MAX_VARIABLES];
} variables;

typedef struct generator {
    ir_builder builder, *b;
    uint64_t random;
    unsigned variable_count;
    unsigned depth; /* of expressions: shallow ones make the short blocks that lose branches */
    variables now;
    /* Even variables take only uniform values, though control flow may yet make them diverge. */
    bool uniform;
    ir_value input, output; /* descriptors */
    ir_value local_index, output_offset;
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

/* An integer of 1, 2, 4 or 8 bytes, or a boolean. */
ir_value random_value(generator *g, unsigned size, unsigned depth);
ir_value random_input(generator *g, unsigned size);

/* A store or an atomic, to memory that only this invocation uses. */
void random_write(generator *g);

/* From that memory. */
ir_value random_private_load(generator *g, unsigned size);

ir_value build_access(generator *g, ir_op op, unsigned size, ir_memory memory, ir_value offset,
                      ir_value data);

#endif
