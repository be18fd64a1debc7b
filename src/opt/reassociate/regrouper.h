/* The rewrites that pay only if what they look through has no other use. */
#ifndef WAVEC_OPT_REASSOCIATE_REGROUPER_H
#define WAVEC_OPT_REASSOCIATE_REGROUPER_H

#include "opt/editor.h"

typedef struct opt_usage {
    ir_value user; /* the last */
    uint32_t count;
    uint8_t level; /* the depth of the innermost loop in which the value changes */
    /* For terms.c: it is part of a larger sum; what so many uses would pay to do without it. */
    bool is_inner;
    uint8_t priced_uses, price;
} opt_usage;

typedef struct opt_regrouper {
    ir_function *f;
    opt_editor editor;
    opt_usage *usages; /* of the values that there were at first */
    uint32_t old_count;
    ir_value stretch; /* the latest control instruction */
} opt_regrouper;

/* Whether the value is made by `op` in the current stretch of straight code, for one use alone. */
static inline bool opt_is_private(const opt_regrouper *r, ir_value value, ir_op op)
{
    return ir_is(r->f, value, op) && value > r->stretch && value < r->old_count &&
           r->usages[value].count == 1;
}

/* Of the current stretch, which stops before `end`. */
void opt_factor_sums(opt_regrouper *r, ir_value end);

void opt_start_chain(opt_regrouper *r, ir_value sum);

/* Of a boolean `and` or `or`. Returns whether it has become something else. */
bool opt_join_tests(opt_regrouper *r, ir_value logic);

#endif
