/* Turn a switch into a row of ifs, inside a block that its breaks leave.
 *
 * Cases that fall through to each other form a chain. Each case runs if the selector matches it or
 * a case before it in its chain, and to fall through is to fall out of its `if`:
 *
 *     block
 *         if a        A       end
 *         if a or b   B break end
 *         default
 *     end
 *
 * The chain with the default comes last, where it needs no test against the others. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

/* Up to this many chains are put in each other's `else`, which makes them easier to flatten. More
 * would hold too many lane masks at once. */
enum { MAX_NESTED_CHAINS = 4 };

typedef struct switch_case {
    uint32_t label;
    u32_array literals;       /* where each starts in the instruction */
    struct switch_case *next; /* that it falls through to */
    bool is_fallen_into;
} switch_case;

typedef struct switch_plan {
    uint32_t header, merge;
    spirv_inst inst;
    ir_value selector;
    switch_case *cases; /* the default first */
    uint32_t count;
    uint32_t first_visit; /* a case's label is marked with this plus its index */
    uint32_t open_ifs;
    bool is_done; /* a chain has taken all invocations that were left */
} switch_plan;

static switch_case *find_case(const spirv_translator *t, const switch_plan *plan, uint32_t label)
{
    uint32_t index = t->ids[label].visit - plan->first_visit;
    return index < plan->count ? &plan->cases[index] : NULL;
}

static switch_case *add_case(spirv_translator *t, switch_plan *plan, uint32_t label)
{
    spirv_block_at(t, label);
    switch_case *known = find_case(t, plan, label);
    if (known)
        return known;
    t->ids[label].visit = ++t->last_visit;
    plan->cases[plan->count] = (switch_case){.label = label};
    return &plan->cases[plan->count++];
}

static void list_cases(spirv_translator *t, switch_plan *plan)
{
    plan->inst = t->inst;
    plan->selector = *spirv_numeric_operand(t, 1, SPIRV_INT, 1).leaves;
    uint32_t literal_words = size_of(t->b, plan->selector) == 8 ? 2 : 1;

    spirv_spend(t, 4 * (size_t)spirv_length(t->inst));
    plan->cases = ARENA_NEW(t->arena, switch_case, spirv_length(t->inst) / 2);
    plan->first_visit = t->last_visit + 1;
    add_case(t, plan, spirv_word(t, 2));
    for (uint32_t word = 3; word < spirv_length(t->inst); word += literal_words + 1) {
        switch_case *c = add_case(t, plan, spirv_word(t, word + literal_words));
        if (c != plan->cases)
            ARRAY_PUSH(t->arena, &c->literals, word);
    }
}

/* Whether the selector equals one of the case's literals. */
static ir_value matches(spirv_translator *t, const switch_plan *plan, const switch_case *c)
{
    ir_value any = ir_bool(t->b, false);
    uint32_t last = size_of(t->b, plan->selector) == 8;
    ARRAY_EACH (const uint32_t, word, &c->literals) {
        uint64_t literal = plan->inst[*word] | (uint64_t)plan->inst[*word + last] << 32;
        any = ir_binary(t->b, ir_op_or, any, with_int(t->b, ir_op_ieq, plan->selector, literal));
    }
    return any;
}

static bool nests_chains(const switch_plan *plan)
{
    return plan->count <= MAX_NESTED_CHAINS + 1;
}

/* Looks only at the case's own level: no inner construct may branch to another case. */
static switch_case *find_fall_through(spirv_translator *t, const switch_plan *plan,
                                      const switch_case *from)
{
    uint32_t visit = ++t->last_visit;

    t->worklist.count = 0;
    ARRAY_PUSH(t->arena, &t->worklist, from->label);
    while (t->worklist.count) {
        uint32_t label = t->worklist.items[--t->worklist.count];
        const spirv_block *block = spirv_block_at(t, label);
        switch_case *other = find_case(t, plan, label);

        spirv_spend(t, 1);
        if (block->target || t->ids[label].visit == visit)
            continue;
        if (other && other != from)
            return other;
        if (!other)
            t->ids[label].visit = visit;
        if (block->merge)
            ARRAY_PUSH(t->arena, &t->worklist, block->merge[1]);
        else
            spirv_push_successors(t, block);
    }
    return NULL;
}

/* Returns the first case of the chain that has the default. */
static switch_case *link_chains(spirv_translator *t, const switch_plan *plan)
{
    for (uint32_t i = 0; plan->count > 1 && i < plan->count; i++) {
        switch_case *next = find_fall_through(t, plan, &plan->cases[i]);
        if (next && next->is_fallen_into)
            spirv_invalid(t, "two cases fall through to %%%u", next->label);
        if (next)
            next->is_fallen_into = true;
        plan->cases[i].next = next;
    }
    for (switch_case *first = plan->cases; first != plan->cases + plan->count; first++) {
        for (const switch_case *c = first; c && !first->is_fallen_into; c = c->next) {
            if (c == plan->cases)
                return first;
        }
    }
    spirv_invalid(t, "cases fall through in a circle");
}

static void walk_case(spirv_translator *t, switch_plan *plan, const switch_case *c, ir_value runs)
{
    uint64_t always = 0;
    bool is_tested = !ir_match_const(t->f, runs, &always);
    bool nests = !c->next && nests_chains(plan);

    if (!is_tested && !always)
        return;
    if (is_tested)
        spirv_begin_if(t, runs);
    if (!c->is_fallen_into)
        spirv_pass_phi_values(t, plan->header, c->label);
    if (c->next)
        spirv_walk(t, c->label, c->next->label);
    else
        spirv_walk(t, c->label, nests || !is_tested ? plan->merge : 0);

    if (!is_tested) {
        plan->is_done = !c->next;
        return;
    }
    spirv_begin_else(t);
    if (nests)
        plan->open_ifs++;
    else
        spirv_end(t);
}

static ir_value matches_none_after(spirv_translator *t, const switch_plan *plan,
                                   const switch_case *c)
{
    ir_value any = ir_bool(t->b, false);
    for (c = c->next; c; c = c->next) {
        spirv_spend(t, 1 + c->literals.count);
        any = ir_binary(t->b, ir_op_or, any, matches(t, plan, c));
    }
    return invert(t->b, any);
}

static void walk_chain(spirv_translator *t, switch_plan *plan, const switch_case *first)
{
    bool is_past_default = false;

    if (plan->is_done || !spirv_is_flowing(t))
        return;
    /* A case that is fallen into gets its phis' values from the header unless that happens. */
    for (const switch_case *c = first->next; c; c = c->next)
        spirv_pass_phi_values(t, plan->header, c->label);

    ir_value runs = ir_bool(t->b, false);
    for (const switch_case *c = first; c && spirv_is_flowing(t); c = c->next) {
        is_past_default |= c == plan->cases;
        runs = is_past_default ? matches_none_after(t, plan, c)
                               : ir_binary(t->b, ir_op_or, runs, matches(t, plan, c));
        walk_case(t, plan, c, runs);
    }
}

void spirv_walk_switch(spirv_translator *t, uint32_t header)
{
    const spirv_block *block = t->ids[header].block;
    if (!block->merge || spirv_opcode(block->merge) != SpvOpSelectionMerge)
        spirv_invalid(t, "the switch has no OpSelectionMerge");

    switch_plan plan = {.header = header, .merge = block->merge[1]};
    spirv_block *merge = spirv_block_at(t, plan.merge);
    uint32_t outer_target = merge->target;

    list_cases(t, &plan);
    /* Tests that come first leave less to flatten. In a long row, all would be live throughout. */
    for (uint32_t i = 0; nests_chains(&plan) && i < plan.count; i++)
        matches(t, &plan, &plan.cases[i]);
    merge->target = 1 + spirv_begin_block(t);
    const switch_case *last = link_chains(t, &plan);

    for (const switch_case *c = plan.cases; c != plan.cases + plan.count; c++) {
        if (c != last && !c->is_fallen_into)
            walk_chain(t, &plan, c);
    }
    walk_chain(t, &plan, last);
    while (plan.open_ifs--)
        spirv_end(t);
    merge->target = outer_target;
    spirv_end(t);
}
