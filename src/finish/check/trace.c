#include "finish/check/trace.h"

#include "finish/check/lanes.h"
#include "finish/kinds.h"
#include "finish/open_hazards.h"
#include "finish/wait_rules.h"

#define NO_NODE UINT32_MAX

enum { FULL_SLACK = 255, MOST_NODES = 4096, MOST_STEPS = 1 << 16 };

/* A place that the search has reached, with what the path from there to the consumer implies. */
typedef struct node {
    lane_facts facts;
    finish_site site; /* the instructions before this one are yet to be seen */
    uint32_t parent, next_in_block;
    /* How much more may lie between the producer and here: accesses in its queue before a wait on
     * the path covers it, or units of a hazard's distance, counted down from FULL_SLACK. */
    uint8_t slack;
} node;

struct tracer {
    const code_program *code;
    finish_counters counters;
    bool lds_is_ordered;
    ARRAY(node) nodes; /* a queue, and the record of where the search has been */
    uint32_t *first_in_block;

    const finish_cause *cause;
    bool follows_lane, needs_active_producer, trusts_counts;
    uint32_t steps, found;
};

typedef enum verdict { GO_ON, FOUND, DEAD_END } verdict;
typedef enum outcome { PATH_FOUND, NO_PATH, GAVE_UP } outcome;

tracer *finish_new_tracer(const code_program *code, const finish_options *options)
{
    tracer *t = ARENA_ZEROED(code->scratch, tracer, 1);
    t->code = code;
    t->first_in_block = ARENA_NEW(code->scratch, uint32_t, code->blocks.count);
    memset(t->first_in_block, 0xff, code->blocks.count * sizeof(uint32_t));
    finish_init_counters(&t->counters, code->launch.chip, options->strict);
    t->lds_is_ordered = !options->strict && !options->spans_two_cus;
    return t;
}

/* What one instruction means to the search */

static bool touches(const tracer *t, const isa_inst *inst, finish_role role, isa_operand reg)
{
    if (!reg.dwords)
        return true;
    register_set registers;
    finish_registers(&t->code->launch, inst, role, &registers);
    if (finish_is_scalar(reg))
        return (reg.reg < 64 ? registers.scalars.low : registers.scalars.high) >> reg.reg % 64 &
               low_bits(reg.dwords);
    for (unsigned i = 0; i < registers.vector_count; i++)
        if (isa_overlap(registers.vectors[i], reg))
            return true;
    return isa_overlap(inst->defs[0], reg);
}

/* The waves of one CU reach their LDS in order, so ACO lets a barrier pass once the accesses have
 * been handed over. */
static bool orders_lds_enough(const tracer *t, const isa_inst *inst)
{
    return inst->op == s_waitcnt_depctr && !(inst->mods.imm & DEPCTR_VM_VSRC) &&
           t->cause->rule == &finish_wait_rules[WAIT_BARRIER] && t->lds_is_ordered;
}

static verdict inspect_for_wait(const tracer *t, const isa_inst *inst, node *n)
{
    const isa_chip *chip = t->code->launch.chip;
    finish_event event = lowest_bit(t->cause->events);
    uint32_t events = finish_events(chip, inst);
    finish_role role = t->cause->events & EVENTS_LATE_READS ? ROLE_READS : ROLE_WRITES;

    if (events & t->cause->events && touches(t, inst, role, t->cause->reg) &&
        (!t->needs_active_producer || finish_may_be_active(t->code, n->site, n->facts)))
        return FOUND;
    if (events & t->counters.in_order_with[event] && n->slack != FULL_SLACK)
        n->slack--;
    if (isa_info(inst->op)->cycle_class == ISA_CLASS_WAIT ||
        isa_info(inst->op)->format == ISA_VINTERP) {
        unsigned count = finish_decode_wait(chip, inst).counts[t->counters.counter_of[event]];
        if (!count || t->trusts_counts)
            n->slack = MIN(n->slack, count);
    }
    return n->slack && !finish_is_call(inst) && !orders_lds_enough(t, inst) ? GO_ON : DEAD_END;
}

static verdict inspect_for_hazard(const tracer *t, const isa_inst *inst, node *n)
{
    const hazard_rule *rule = &finish_hazard_rules[t->cause->hazard_row];
    const isa_chip *chip = t->code->launch.chip;
    if (inst->encoding == ISA_AS_VOPD_Y)
        return GO_ON;
    hazard_step step = {inst,
                        .traits = finish_traits(&t->code->launch, t->counters.strict, inst, NULL)};

    if (step.traits & rule->first.traits &&
        (rule->first.role == ROLE_NONE || touches(t, inst, rule->first.role, t->cause->reg))) {
        unsigned distance = rule->distance_for ? rule->distance_for(chip, inst) : rule->distance;
        if (!rule->unit || distance > (unsigned)(FULL_SLACK - n->slack))
            return FOUND;
    }
    n->slack -= MIN(n->slack, finish_hazard_units(chip, rule->unit, &step));
    return n->slack && !finish_ends_hazard(rule, t->counters.strict, step.traits) ? GO_ON
                                                                                  : DEAD_END;
}

/* The search */

/* Queues the node, unless one that asks for less has been at that place. */
static void add_node(tracer *t, node added)
{
    uint32_t *first = &t->first_in_block[added.site.block];
    for (uint32_t i = *first; i != NO_NODE; i = t->nodes.items[i].next_in_block) {
        const node *seen = &t->nodes.items[i];
        if (seen->site.index == added.site.index && seen->slack >= added.slack &&
            finish_facts_imply(&added.facts, &seen->facts))
            return;
    }
    added.next_in_block = *first;
    *first = t->nodes.count;
    ARRAY_PUSH(t->code->scratch, &t->nodes, added);
}

static void add_predecessors(tracer *t, node n)
{
    uint32_t block = n.site.block;
    ARRAY_EACH (const uint32_t, pred, &t->code->blocks.items[block].preds) {
        const code_block *from = &t->code->blocks.items[*pred];
        node before = n;
        before.site = (finish_site){*pred, from->insts.count};
        if (!t->follows_lane || finish_assume_edge(&before.facts, t->code, *pred, block))
            add_node(t, before);
    }
}

/* Walks back from a node to the top of its block. True if that finds the producer. */
static bool expand(tracer *t, uint32_t index)
{
    node n = t->nodes.items[index];
    n.parent = index;
    while (n.site.index) {
        n.site.index--;
        t->steps++;
        const isa_inst *inst = finish_inst_at(t->code, n.site);
        verdict v =
            t->cause->events ? inspect_for_wait(t, inst, &n) : inspect_for_hazard(t, inst, &n);
        if (v == FOUND) {
            t->found = t->nodes.count;
            ARRAY_PUSH(t->code->scratch, &t->nodes, n);
        }
        if (v != GO_ON)
            return v == FOUND;
        if (!t->follows_lane)
            continue;

        lane_facts alternatives[4];
        unsigned count = finish_lane_before(&t->code->launch, inst, n.facts, alternatives);
        if (count != 1) {
            for (unsigned i = 0; i < count; i++)
                add_node(t, (node){alternatives[i], n.site, index, NO_NODE, n.slack});
            return false;
        }
        n.facts = alternatives[0];
    }
    add_predecessors(t, n);
    return false;
}

static outcome search(tracer *t, finish_site consumer)
{
    ARRAY_EACH (const node, n, &t->nodes)
        t->first_in_block[n->site.block] = NO_NODE;
    t->nodes.count = t->steps = 0;

    node start = {.site = consumer, .parent = NO_NODE, .slack = FULL_SLACK};
    if (t->follows_lane)
        finish_assume_active(&start.facts);
    add_node(t, start);
    for (uint32_t next = 0; next < t->nodes.count; next++) {
        if (t->nodes.count > MOST_NODES || t->steps > MOST_STEPS)
            return GAVE_UP;
        if (expand(t, next))
            return PATH_FOUND;
    }
    return NO_PATH;
}

/* From GFX11 on, only another load may use the idle lanes of a load's destination. */
static bool conflicts_only_within_a_lane(const tracer *t, finish_site consumer)
{
    const isa_inst *inst = finish_inst_at(t->code, consumer);
    if (!finish_is_vector(t->cause->reg) || inst->op == v_readlane_b32 ||
        inst->op == v_writelane_b32)
        return false;
    if (t->code->launch.chip->generation < GFX11 ||
        t->cause->events & (EVENTS_LATE_READS | EVENT_BIT(LDS_DIRECT)))
        return true;
    return finish_events(t->code->launch.chip, inst) & t->cause->events & EVENTS_VMEM_LOADS &&
           isa_overlap(inst->defs[0], t->cause->reg);
}

static outcome search_by_lane(tracer *t, finish_site consumer, const finish_cause *cause)
{
    t->cause = cause;
    t->follows_lane = t->trusts_counts = true;
    t->needs_active_producer = conflicts_only_within_a_lane(t, consumer);
    return search(t, consumer);
}

bool finish_reaches_a_lane(void *t, finish_site consumer, const finish_cause *cause)
{
    return search_by_lane(t, consumer, cause) != NO_PATH;
}

/* A path that a lane takes is the most telling. Failing that take any, and last of all one on
 * which a count proves nothing because the counter is out of order. */
static bool find_path(tracer *t, finish_site consumer, const finish_cause *cause)
{
    if (cause->events && search_by_lane(t, consumer, cause) == PATH_FOUND)
        return true;
    t->cause = cause;
    t->follows_lane = t->needs_active_producer = false;
    if (search(t, consumer) == PATH_FOUND)
        return true;
    t->trusts_counts = false;
    return cause->events && search(t, consumer) == PATH_FOUND;
}

site_array finish_trace(tracer *t, finish_site consumer, const finish_cause *cause)
{
    site_array path = {0};
    bool has_producer = cause->events || finish_hazard_rules[cause->hazard_row].first.traits;
    if (!has_producer || !find_path(t, consumer, cause))
        return path;

    const node *n = &t->nodes.items[t->found];
    ARRAY_PUSH(t->code->arena, &path, n->site);
    for (; n->parent != NO_NODE; n = &t->nodes.items[n->parent]) {
        const code_block *blocks = t->code->blocks.items;
        uint32_t entered = t->nodes.items[n->parent].site.block;
        bool crosses_edge = n->site.index == blocks[n->site.block].insts.count;
        if (crosses_edge && blocks[entered].insts.count)
            ARRAY_PUSH(t->code->arena, &path, (finish_site){entered, 0});
    }
    return path;
}
