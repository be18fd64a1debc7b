/* A float expression as a sum of products, which terms.c finds and factor.c builds again. */
#ifndef WAVEC_OPT_REASSOCIATE_TERMS_H
#define WAVEC_OPT_REASSOCIATE_TERMS_H

#include "opt/reassociate/regrouper.h"

enum { OPT_MAX_TERMS = 16, OPT_MAX_FACTORS = 10 };

typedef struct opt_term {
    ir_value factors[OPT_MAX_FACTORS];
    ir_value anchor; /* the instruction that took it into the sum: all its factors come before */
    uint8_t count;
    bool is_negative;
} opt_term;

/* The slices are of the arrays in opt_sums. A product that stands alone is a sum of one term. */
typedef struct opt_sum {
    ir_value root;
    uint32_t first_term, term_count, first_node, node_count;
    bool has_changed;
} opt_sum;

typedef struct opt_pair {
    ir_value x, y;
    uint32_t count;
    ir_value product, anchor; /* once it has been made, and what it stands before */
} opt_pair;

/* Those of one stretch of straight code, the last first. */
typedef struct opt_sums {
    opt_regrouper *r;
    ARRAY(opt_sum) sums;
    ARRAY(opt_term) terms;
    u32_array nodes;           /* the instructions that a sum is made of, but for its root */
    ARRAY(opt_pair) dissolved; /* the shared products that have been spelt out */
    opt_pair *pairs;
    uint32_t pair_mask;
} opt_sums;

/* Lists the sums before `end` that may be worth rebuilding, and spells out in them the shared
 * products that are cheaper to do without. */
void opt_find_sums(opt_sums *s, ir_value end);

/* Empties the table of pairs, and makes room for so many. */
void opt_clear_pairs(opt_sums *s, uint32_t most);

/* In either order. Adds it if it is new. */
opt_pair *opt_find_pair(opt_sums *s, ir_value x, ir_value y);

static inline opt_term *opt_terms_of(const opt_sums *s, const opt_sum *sum)
{
    return s->terms.items + sum->first_term;
}

#endif
