/* What the parts of the evaluator share. A whole workgroup runs in step, under a mask. */
#ifndef WAVEC_TESTS_RANDOM_EVALUATE_STATE_H
#define WAVEC_TESTS_RANDOM_EVALUATE_STATE_H

#include "evaluate.h"

__extension__ typedef unsigned __int128 lanes;

/* Scalar i of a value is at i * lane_count + lane. A pointer is the number of a cell. */
typedef uint64_t *value;

typedef struct machine {
    const program *p;
    unsigned lane_count, subgroup_size;
    lanes active, left_loop, left_switch, continued;
    value returned;
    value *bound; /* by variable: its pointer, or an argument */
    uint64_t *cells;
    bool *is_written;
    bool read_unwritten;
} machine;

static inline lanes one_lane(unsigned lane)
{
    return (lanes)1 << lane;
}

static inline unsigned first_lane(lanes set)
{
    return (uint64_t)set ? lowest_bit((uint64_t)set) : 64 + lowest_bit((uint64_t)(set >> 64));
}

#define EACH_LANE(lane, set)                                                                       \
    for (lanes lane##_rest = (set); lane##_rest; lane##_rest = 0)                                  \
        for (unsigned lane; lane##_rest && ((lane) = first_lane(lane##_rest), true);               \
             lane##_rest &= lane##_rest - 1)

static inline value scalar_of(const machine *m, value x, uint32_t index)
{
    return x + (size_t)index * m->lane_count;
}

static inline uint32_t scalars_in(const node *n)
{
    return !n->type || n->flags & IS_POINTER ? 1 : n->type->scalars;
}

/* As evaluate_program, but gives the output's scalars. */
bool run_program(const program *p, unsigned subgroup_size, const uint64_t **output);

/* scalars.c: an operation on one scalar of each operand. The first is of the kind `from`. */
uint64_t calculate(uint32_t op, kind to, kind from, const uint64_t *operands);

/* These fill in the active lanes of the result. */
void evaluate_operation(const machine *m, const node *n, const value *operands, value result);
void evaluate_subgroup(const machine *m, const node *n, const value *operands, value result);

#endif
