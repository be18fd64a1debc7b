/* Build sums of products again, with fewer multiplications.
 *
 *   a * s * t, b * s * t     =>  a * (s * t), b * (s * t)    a pair that recurs is multiplied once
 *   a * b * s + c * d * s    =>  (a * b + c * d) * s         a common factor leaves its sum
 *
 * Each new instruction stands where its last term joined the old sum, so that the factors live no
 * longer than they did. */
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/facts.h"
#include "opt/reassociate/terms.h"

#include <float.h>
#include <math.h>

/* With more, there are too many pairs to look at. */
enum { MAX_PAIRED_FACTORS = 6 };

static ir_value insert(opt_sums *s, ir_value anchor, ir_op op, ir_value x, ir_value y, ir_value z)
{
    bool swap = y && ir_is(s->r->f, x, ir_op_const);
    return opt_insert_before(&s->r->editor, anchor, op, 4,
                             (ir_value[]){swap ? y : x, swap ? x : y, z},
                             ir_op_table[op].src_count);
}

static void remove_factor(opt_term *term, unsigned index)
{
    term->factors[index] = term->factors[--term->count];
}

/* The count, if it has none. */
static unsigned find_factor(const opt_term *term, ir_value factor)
{
    unsigned index = 0;
    while (index < term->count && term->factors[index] != factor)
        index++;
    return index;
}

/* Pairs */

/* NaN unless both are constants. */
static double multiply_constants(const ir_function *f, ir_value x, ir_value y)
{
    uint64_t x_bits, y_bits;
    if (!ir_match_const(f, x, &x_bits) || !ir_match_const(f, y, &y_bits))
        return NAN;
    return ir_float_value(x_bits, 4) * ir_float_value(y_bits, 4);
}

static bool is_normal(double x)
{
    return fabs(x) >= FLT_MIN && fabs(x) <= FLT_MAX;
}

static bool has_pairs(const opt_term *term)
{
    return term->count > 2 && term->count <= MAX_PAIRED_FACTORS;
}

static bool may_recur(const opt_sums *s, ir_value factor)
{
    return s->r->usages[factor].count > 1;
}

static void count_pairs(opt_sums *s)
{
    /* the pairs that are counted, and those that come to be made */
    uint32_t most = s->dissolved.count;
    ARRAY_EACH (const opt_term, term, &s->terms)
        most += has_pairs(term) ? term->count * (term->count + 1u) / 2 - 2 : 0;
    opt_clear_pairs(s, most);
    ARRAY_EACH (const opt_term, term, &s->terms) {
        for (unsigned i = 1; has_pairs(term) && i < term->count; i++) {
            for (unsigned j = 0; j < i; j++) {
                if (may_recur(s, term->factors[i]) && may_recur(s, term->factors[j]))
                    opt_find_pair(s, term->factors[i], term->factors[j])->count++;
            }
        }
    }
    ARRAY_EACH (const opt_pair, pair, &s->dissolved)
        opt_find_pair(s, pair->x, pair->y)->count = 1;
}

/* About how many multiplications the pair saves. One that its loop does not change saves most. */
static uint32_t rate_pair(opt_sums *s, ir_value root, ir_value x, ir_value y)
{
    const opt_usage *usages = s->r->usages;
    double constant = multiply_constants(s->r->f, x, y);
    if (!isnan(constant))
        return is_normal(constant) ? UINT32_MAX : 0;
    if (MAX(usages[x].level, usages[y].level) < usages[root].level)
        return UINT32_MAX - 1;
    return may_recur(s, x) && may_recur(s, y) ? opt_find_pair(s, x, y)->count - 1 : 0;
}

static ir_value multiply_once(opt_sums *s, ir_value anchor, ir_value x, ir_value y)
{
    double constant = multiply_constants(s->r->f, x, y);
    if (is_normal(constant))
        return opt_insert_constant(&s->r->editor, 4, ir_float_bits(constant, 4));
    opt_pair *pair = opt_find_pair(s, x, y);
    if (!pair->product)
        pair->product = insert(s, anchor, ir_op_fmul, x, y, IR_NONE);
    else if (pair->anchor > anchor)
        opt_move_before(&s->r->editor, pair->product, anchor);
    else
        return pair->product;
    pair->anchor = anchor;
    return pair->product;
}

/* A product that is made here is rated as the rarer of its factors, which `old` keeps. */
static bool join_pairs(opt_sums *s, ir_value root, opt_term *term)
{
    const opt_usage *usages = s->r->usages;
    opt_term old = *term;
    unsigned count = term->count;
    while (has_pairs(term)) {
        uint32_t best = 0, first = 0, second = 0;
        for (unsigned i = 1; i < term->count; i++) {
            for (unsigned j = 0; j < i; j++) {
                uint32_t rate = rate_pair(s, root, old.factors[i], old.factors[j]);
                if (rate > best)
                    best = rate, first = j, second = i;
            }
        }
        if (!best)
            break;
        term->factors[first] =
            multiply_once(s, term->anchor, term->factors[first], term->factors[second]);
        if (usages[old.factors[second]].count < usages[old.factors[first]].count)
            old.factors[first] = old.factors[second];
        remove_factor(term, second);
        remove_factor(&old, second);
    }
    return term->count < count;
}

/* Common factors */

/* A term of two factors costs as much as one of one, unless it gets to start the inner chain. */
static int rate_factor(const opt_term *terms, unsigned count, ir_value factor)
{
    int longer = 0;
    bool starts_chain = false;
    for (const opt_term *term = terms; term != terms + count; term++) {
        if (find_factor(term, factor) < term->count) {
            longer += term->count > 2;
            starts_chain |= term->count == 2;
        }
    }
    return longer + starts_chain - 1;
}

static ir_value choose_factor(const opt_term *terms, unsigned count)
{
    uint8_t tally[128] = {
        0}; /* by the low bits of a value: most are seen once, and need no rating */
    for (const opt_term *term = terms; term != terms + count; term++) {
        for (unsigned i = 0; i < term->count; i++)
            tally[term->factors[i] % sizeof tally]++;
    }
    ir_value chosen = IR_NONE;
    int best = 0;
    for (const opt_term *term = terms; term != terms + count; term++) {
        for (unsigned i = 0; term->count > 2 && i < term->count; i++) {
            ir_value factor = term->factors[i];
            int rate =
                tally[factor % sizeof tally] > best + 1 ? rate_factor(terms, count, factor) : 0;
            if (rate > best)
                best = rate, chosen = factor;
        }
    }
    return chosen;
}

/* Building */

/* Multiplies the factors until two are left: the uniform ones first, and then the oldest. */
static void shorten_term(opt_sums *s, opt_term *term)
{
    const ir_function *f = s->r->f;
    ir_value *factors = term->factors;
    for (unsigned i = 1; i < term->count; i++) {
        ir_value factor = factors[i];
        bool diverges = ir_is_likely_divergent(f, factor);
        unsigned at = i;
        for (; at &&
               ir_is_likely_divergent(f, factors[at - 1]) + (factors[at - 1] > factor) > diverges;
             at--)
            factors[at] = factors[at - 1];
        factors[at] = factor;
    }
    for (unsigned i = 1; i + 1 < term->count; i++)
        factors[0] = insert(s, term->anchor, ir_op_fmul, factors[0], factors[i], IR_NONE);
    factors[1] = factors[term->count - 1];
    term->count = MIN(term->count, 2);
    ir_value *signed_factor = &factors[term->count - 1];
    if (term->is_negative)
        *signed_factor = insert(s, term->anchor, ir_op_fneg, *signed_factor, IR_NONE, IR_NONE);
}

static void sort_by_anchor(opt_term *terms, unsigned count)
{
    for (unsigned i = 1; i < count; i++) {
        opt_term term = terms[i];
        unsigned at = i;
        for (; at && terms[at - 1].anchor + (terms[at - 1].count > term.count) > term.anchor; at--)
            terms[at] = terms[at - 1];
        terms[at] = term;
    }
}

/* A term that is no product goes first, if it is near, so that every product fuses. */
static ir_value build_chain(opt_sums *s, opt_term *terms, unsigned count)
{
    enum { NEAR = 4 };
    sort_by_anchor(terms, count);
    for (unsigned i = 1; i < MIN(count, NEAR + 1) && terms[0].count > 1; i++) {
        opt_term lone = terms[i];
        if (lone.count == 1) {
            memmove(terms + 1, terms, i * sizeof *terms);
            terms[0] = lone;
        }
    }
    ir_value sum = IR_NONE, anchor = IR_NONE;
    for (opt_term *term = terms; term != terms + count; term++) {
        anchor = term->anchor = MAX(anchor, term->anchor);
        shorten_term(s, term);
        const ir_value *x = term->factors;
        if (term->count == 1)
            sum = sum ? insert(s, anchor, ir_op_fadd, sum, x[0], IR_NONE) : x[0];
        else
            sum = insert(s, anchor, sum ? ir_op_ffma : ir_op_fmul, x[0], x[1], sum);
    }
    return sum;
}

/* Returns how many terms are left. Each level of recursion has a factor fewer in its terms. */
static unsigned extract_factors(opt_sums *s, opt_term *terms, unsigned count)
{
    for (ir_value factor; count > 1 && (factor = choose_factor(terms, count));) {
        unsigned outside = count;
        for (unsigned i = count; i--;) {
            opt_term term = terms[i];
            unsigned index = find_factor(&term, factor);
            if (term.count == 1 || index == term.count)
                continue;
            remove_factor(&term, index);
            terms[i] = terms[--outside];
            terms[outside] = term;
        }
        opt_term *inner = terms + outside;
        unsigned inside = extract_factors(s, inner, count - outside);
        if (inside > 1) {
            ir_value sum = build_chain(s, inner, inside);
            *inner = (opt_term){.factors = {sum}, .count = 1, .anchor = inner[inside - 1].anchor};
        }
        inner->factors[inner->count++] = factor;
        count = outside + 1;
    }
    return count;
}

static void rebuild(opt_sums *s, opt_sum *sum)
{
    ir_function *f = s->r->f;
    opt_term *terms = opt_terms_of(s, sum);
    for (opt_term *term = terms; term != terms + sum->term_count; term++)
        sum->has_changed |= has_pairs(term) && join_pairs(s, sum->root, term);
    unsigned count = extract_factors(s, terms, sum->term_count);
    if (!sum->has_changed && count == sum->term_count)
        return;
    ir_value last = build_chain(s, terms, count);
    *ir_def(f, sum->root) = *ir_def(f, last);
    opt_remove(f, last);
    for (uint32_t i = 0; i < sum->node_count; i++)
        opt_remove(f, s->nodes.items[sum->first_node + i]);
}

void opt_factor_sums(opt_regrouper *r, ir_value end)
{
    opt_sums s = {.r = r};
    opt_find_sums(&s, end);
    if (!s.sums.count)
        return;
    count_pairs(&s);
    for (uint32_t i = s.sums.count; i--;)
        rebuild(&s, &s.sums.items[i]);
}
