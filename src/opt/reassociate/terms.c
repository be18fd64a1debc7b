/* Read float expressions as sums of products.
 *
 * A sum takes in the additions, multiplications and negations that have no other use. A product
 * with several uses is taken in as well if they can all do without it for less than it costs. That
 * is so for a scaled vector, such as a normalised one: a dot product can apply the scale once, to
 * its result, and an addition can fuse it. */
#include "opt/reassociate/terms.h"

#include "base/hash.h"

/* A shared product may then double the factors. */
enum { MAX_PRIVATE_FACTORS = OPT_MAX_FACTORS / 2 };

/* The price of one instruction, of which each of up to four sharers can pay a whole part. */
enum { WHOLE = 12 };

void opt_clear_pairs(opt_sums *s, uint32_t most)
{
    uint32_t size = 4u << highest_bit(most | 1);
    s->pairs = ARENA_ZEROED(s->r->f->scratch, opt_pair, size);
    s->pair_mask = size - 1;
}

opt_pair *opt_find_pair(opt_sums *s, ir_value x, ir_value y)
{
    ir_value low = MIN(x, y), high = MAX(x, y);
    for (uint32_t at = (uint32_t)(hash_add(hash_add(0, low), high) >> 32);; at++) {
        opt_pair *pair = &s->pairs[at & s->pair_mask];
        if (!pair->x)
            *pair = (opt_pair){.x = low, .y = high};
        if (pair->x == low && pair->y == high)
            return pair;
    }
}

/* Halves are left alone, as another order could well leave their range. */
static bool is_loose(const ir_inst *inst)
{
    return inst->size == 4 && !(inst->flags & IR_FLOAT_FLAGS);
}

static bool is_arithmetic(const ir_inst *inst)
{
    return inst->op >= ir_op_fadd && inst->op <= ir_op_ffma && is_loose(inst);
}

static inline bool can_take_in(const opt_sums *s, ir_value value, ir_op op)
{
    return opt_is_private(s->r, value, op) && is_loose(ir_def(s->r->f, value));
}

static void take_in(opt_sums *s, ir_value value)
{
    s->r->usages[value].is_inner = true;
    ARRAY_PUSH(s->r->f->scratch, &s->nodes, value);
}

/* The source of a shared product that its siblings have too, or IR_NONE. */
static inline ir_value find_scale(const opt_sums *s, ir_value value)
{
    const opt_regrouper *r = s->r;
    const ir_inst *inst = ir_def(r->f, value);
    if (inst->op != ir_op_fmul || value < r->stretch || !is_loose(inst) ||
        r->usages[value].count == 1)
        return IR_NONE;
    ir_value x = ir_srcs(r->f, inst)[0], y = ir_srcs(r->f, inst)[1];
    if (ir_is(r->f, x, ir_op_fmul) || ir_is(r->f, y, ir_op_fmul) || ir_is(r->f, x, ir_op_fneg) ||
        ir_is(r->f, y, ir_op_fneg))
        return IR_NONE;
    ir_value scale = r->usages[x].count > r->usages[y].count ? x : y;
    return r->usages[scale].count > 1 ? scale : IR_NONE;
}

/* Returns whether there is more to the term than a fused multiplication does. */
static bool expand_factors(opt_sums *s, opt_term *term)
{
    const ir_function *f = s->r->f;
    bool is_scaled = false;
    for (unsigned i = 0; i < term->count;) {
        ir_value factor = term->factors[i];
        if (can_take_in(s, factor, ir_op_fneg)) {
            term->is_negative ^= true;
        } else if (term->count < MAX_PRIVATE_FACTORS && can_take_in(s, factor, ir_op_fmul)) {
            term->factors[term->count++] = ir_src(f, factor, 1);
        } else {
            is_scaled |= find_scale(s, factor) != IR_NONE;
            i++;
            continue;
        }
        take_in(s, factor);
        term->factors[i] = ir_src(f, factor, 0);
    }
    return is_scaled || term->count > 2;
}

/* Puts the parts of an addition or a multiplication in the place of its term. */
static void split_term(const ir_function *f, opt_term *terms, uint32_t *count, opt_term *term)
{
    ir_value node = term->factors[0];
    const ir_inst *inst = ir_def(f, node);
    const ir_value *srcs = ir_srcs(f, inst);
    term->anchor = node;
    if (inst->op != ir_op_fmul) {
        opt_term *addend = &terms[(*count)++];
        addend->factors[0] = srcs[inst->src_count - 1];
        addend->anchor = node;
        addend->count = 1;
        addend->is_negative = term->is_negative;
    }
    term->factors[0] = srcs[0];
    if (inst->op != ir_op_fadd)
        term->factors[term->count++] = srcs[1];
}

static void read_sum(opt_sums *s, ir_value root)
{
    const ir_function *f = s->r->f;
    ARRAY_RESERVE(f->scratch, &s->terms, OPT_MAX_TERMS);
    opt_sum sum = {root, s->terms.count, 1, s->nodes.count, 0, false};
    opt_term *terms = opt_terms_of(s, &sum);
    terms[0] = (opt_term){.factors = {root}, .count = 1};
    split_term(f, terms, &sum.term_count, terms);

    bool is_promising = false;
    for (opt_term *term = terms; term != terms + sum.term_count;) {
        bool is_rich = expand_factors(s, term);
        ir_value node = term->factors[0];
        if (term->count == 1 && sum.term_count < OPT_MAX_TERMS &&
            (can_take_in(s, node, ir_op_fadd) || can_take_in(s, node, ir_op_ffma))) {
            take_in(s, node);
            split_term(f, terms, &sum.term_count, term);
        } else {
            is_promising |= is_rich;
            term++;
        }
    }
    if (!is_promising) {
        s->nodes.count = sum.first_node;
        return;
    }
    sum.node_count = s->nodes.count - sum.first_node;
    s->terms.count += sum.term_count;
    ARRAY_PUSH(f->scratch, &s->sums, sum);
}

/* Shared products */

typedef struct scaled_use {
    opt_sum *sum;
    opt_term *term;
    unsigned index;
    ir_value product, scale;
} scaled_use;

typedef ARRAY(scaled_use) scaled_uses;

static scaled_uses list_scaled_uses(const opt_sums *s)
{
    scaled_uses uses = {0};
    ARRAY_EACH (opt_sum, sum, &s->sums) {
        opt_term *term = opt_terms_of(s, sum);
        for (const opt_term *end = term + sum->term_count; term != end; term++) {
            for (unsigned i = 0; i < term->count; i++) {
                scaled_use use = {sum, term, i, term->factors[i], find_scale(s, term->factors[i])};
                if (use.scale)
                    ARRAY_PUSH(s->r->f->scratch, &uses, use);
            }
        }
    }
    return uses;
}

/* Adds `step` to the counts of the scale with its sum and with each other factor: it can leave the
 * first, or join one of the others. Returns the highest count. */
static uint32_t count_company(opt_sums *s, const scaled_use *use, uint32_t step)
{
    uint32_t most = 1;
    for (unsigned i = 0; i < use->term->count; i++) {
        ir_value other = i == use->index ? use->sum->root : use->term->factors[i];
        uint32_t count = opt_find_pair(s, use->scale, other)->count += step;
        most = MAX(most, count);
    }
    return most;
}

/* One term that is no product starts the chain, and so must stay as it is. */
static bool can_fuse(const opt_sums *s, const scaled_use *use)
{
    const opt_usage *usages = s->r->usages;
    const opt_term *term = opt_terms_of(s, use->sum);
    for (const opt_term *end = term + use->sum->term_count; term != end; term++) {
        ir_value other = term->factors[0];
        if (term->count == 1 &&
            (!find_scale(s, other) ||
             usages[other].count + (other < use->product) > usages[use->product].count))
            return true;
    }
    return false;
}

static unsigned price_use(opt_sums *s, const scaled_use *use)
{
    if (use->term->count == 1)
        return can_fuse(s, use) ? 0 : WHOLE;
    return div_round_up(WHOLE, count_company(s, use, 0));
}

static void spell_out(opt_sums *s, const scaled_use *use)
{
    opt_regrouper *r = s->r;
    ir_value x = ir_src(r->f, use->product, 0), y = ir_src(r->f, use->product, 1);
    use->term->factors[use->index] = x;
    use->term->factors[use->term->count++] = y;
    use->sum->has_changed = true;
    ARRAY_PUSH(r->f->scratch, &s->dissolved, (opt_pair){.x = x, .y = y});
    r->usages[x].count++;
    r->usages[y].count++;
}

static void dissolve_shared_products(opt_sums *s)
{
    scaled_uses uses = list_scaled_uses(s);
    if (uses.count < 2)
        return;
    uint32_t pairs = 0;
    ARRAY_EACH (const scaled_use, use, &uses)
        pairs += use->term->count;
    opt_clear_pairs(s, pairs);
    ARRAY_EACH (const scaled_use, use, &uses)
        count_company(s, use, 1);
    ARRAY_EACH (const scaled_use, use, &uses) {
        opt_usage *usage = &s->r->usages[use->product];
        usage->price = (uint8_t)MIN(usage->price + price_use(s, use), WHOLE);
        usage->priced_uses += usage->priced_uses < UINT8_MAX;
    }
    ARRAY_EACH (const scaled_use, use, &uses) {
        opt_usage *usage = &s->r->usages[use->product];
        usage->is_inner = usage->priced_uses == usage->count && usage->price < WHOLE;
        if (usage->is_inner)
            spell_out(s, use);
    }
    ARRAY_EACH (const scaled_use, use, &uses) {
        if (s->r->usages[use->product].is_inner)
            opt_remove(s->r->f, use->product);
    }
}

/* One instruction on plain values has nothing to factor. */
static bool may_be_root(const opt_regrouper *r, ir_value at)
{
    const ir_inst *inst = ir_def(r->f, at);
    if (!is_arithmetic(inst) || r->usages[at].is_inner || !r->usages[at].count)
        return false;
    for (unsigned i = 0; i < IR_USUAL_SOURCES; i++) {
        ir_op op = ir_def(r->f, ir_srcs(r->f, inst)[i])->op;
        if (op >= ir_op_fadd && op <= ir_op_fneg)
            return true;
    }
    return false;
}

void opt_find_sums(opt_sums *s, ir_value end)
{
    ARRAY_RESERVE(s->r->f->scratch, &s->nodes, end - s->r->stretch);
    for (ir_value at = end; --at > s->r->stretch;) {
        if (may_be_root(s->r, at))
            read_sum(s, at);
    }
    dissolve_shared_products(s);
}
