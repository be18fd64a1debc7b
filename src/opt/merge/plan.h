/* Which accesses are to become one. */
#ifndef WAVEC_OPT_MERGE_PLAN_H
#define WAVEC_OPT_MERGE_PLAN_H

#include "ir/ir.h"

enum { OPT_MAX_STRADDLING_BYTES = 32 };

typedef struct opt_whole {
    ir_memory memory;
    uint32_t size;
    ir_value place; /* the old instruction at which it is built */
    ir_value value; /* of a load, once built */
    ir_value *data; /* of a store, by byte, as its members go by */
    bool straddles; /* a load of words that may not be aligned */
} opt_whole;

/* Both by old instruction. */
typedef struct opt_merge_plan {
    opt_whole **wholes;
    bool *needs_rounding; /* the descriptors of straddling loads */
} opt_merge_plan;

void opt_build_merged(ir_function *f, const opt_merge_plan *plan);

#endif
