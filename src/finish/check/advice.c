/* Find the waits that could be weaker, or could go.
 *
 * A count is raised by one at a time, and the rest of the block is tried with it. The weaker wait
 * is as good if nothing comes to need more before a later wait, or the program's end, makes up the
 * difference. The walk goes on with the weaker wait, so all of the advice can be taken together.
 * A wait that may be there to order memory is left alone. */
#include "finish/check/check.h"

#include "finish/kinds.h"

static const finish_rule redundant = {"redundant-wait", "waits for nothing that is needed"};
static const finish_rule too_strong = {"strong-wait", "waits for more than is needed"};

typedef struct adviser {
    wait_walk walk, trial; /* the trial has the weaker wait */
    wait_walk control;     /* and this, the written one */
    finish_counters counters;
    bool hides_flat_lds;
} adviser;

static bool orders_memory(const isa_inst *inst, uint32_t awaited_events)
{
    isa_format format = isa_info(inst->op)->format;
    if (isa_format_is_vmem(format) && finish_is_cache_control(inst))
        return true;
    if (finish_has(inst, ISA_STORE) && awaited_events & EVENT_BIT(SMEM))
        return true;
    return finish_has(inst, ISA_ATOMIC) || finish_is_barrier(inst) || finish_is_message(inst) ||
           finish_is_jump(inst) || format == ISA_EXP;
}

static bool may_wait(const isa_inst *inst)
{
    return isa_info(inst->op)->cycle_class == ISA_CLASS_WAIT ||
           isa_info(inst->op)->format == ISA_VINTERP;
}

static void pass(wait_walk *walk, finish_site site)
{
    const isa_inst *inst = finish_inst_at(walk->code, site);
    if (may_wait(inst))
        finish_retire_in_flight(&walk->state, finish_decode_wait(walk->code->launch.chip, inst));
    else
        finish_issue(walk, site);
}

static bool needs_a_wait(const wait_walk *walk, finish_site site)
{
    wait_demand demand = {.wait = FINISH_NO_WAIT};
    finish_demand_for(walk, site, &demand);
    return finish_waits(demand.wait);
}

static bool is_as_good(adviser *a, finish_site site, finish_wait weaker, finish_wait written)
{
    enum { REACH = 64 };
    uint32_t count = a->walk.code->blocks.items[site.block].insts.count;
    uint32_t end = MIN(count, site.index + REACH);

    finish_load_in_flight(&a->trial.state, &a->walk.state.accesses);
    finish_load_in_flight(&a->control.state, &a->walk.state.accesses);
    finish_retire_in_flight(&a->trial.state, weaker);
    finish_retire_in_flight(&a->control.state, written);
    while (a->trial.state.accesses.count != a->control.state.accesses.count) {
        if (++site.index >= end)
            return false;
        const isa_inst *inst = finish_inst_at(a->walk.code, site);
        if (inst->op == s_endpgm)
            return true;
        if (orders_memory(inst, a->walk.state.events) || needs_a_wait(&a->trial, site))
            return false;
        pass(&a->trial, site);
        pass(&a->control, site);
    }
    return true;
}

/* The age of the oldest load on the counter, plus one. NO_WAIT if the counter may also have other
 * work: a store, of which only the youngest is tracked, or an export. */
static unsigned count_that_awaits_nothing(const adviser *a, finish_counter counter)
{
    unsigned count = 0;
    ARRAY_EACH (const pending_access, access, &a->walk.state.accesses) {
        if (a->counters.counter_of[access->event] != counter)
            continue;
        if (!finish_pending_registers(access).dwords || EVENTS_LATE_READS >> access->event & 1)
            return NO_WAIT;
        count = MAX(count, access->younger + 1u);
    }
    return count;
}

static bool may_be_a_hazard_cure(const isa_chip *chip, finish_counter counter)
{
    return chip->generation == GFX10_1 ? counter == COUNTER_STORE
                                       : chip->generation == GFX11_5 && counter == COUNTER_EXPORT;
}

/* What the instructions just after the wait need. Mostly that is the wait, and no trial is called
 * for. */
static finish_wait plain_need(const adviser *a, finish_site site)
{
    const isa_inst_array *insts = &a->walk.code->blocks.items[site.block].insts;
    uint32_t end = MIN(insts->count, site.index + 8);
    wait_demand demand = {.wait = FINISH_NO_WAIT};

    while (++site.index < end) {
        const isa_inst *inst = &insts->items[site.index];
        if (finish_is_call(inst) ||
            (may_wait(inst) && finish_waits(finish_decode_wait(a->counters.chip, inst))))
            break;
        finish_demand_for(&a->walk, site, &demand);
        if (finish_events(a->counters.chip, inst))
            break;
    }
    return demand.wait;
}

static finish_wait weakest_wait(adviser *a, finish_site site, finish_wait written)
{
    finish_wait weakest = written, need = plain_need(a, site);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        if (written.counts[counter] >= need.counts[counter])
            continue;
        unsigned idle = count_that_awaits_nothing(a, counter);
        bool callers_stores = a->walk.options->is_callee && counter == COUNTER_STORE;
        if (idle == NO_WAIT || callers_stores || may_be_a_hazard_cure(a->counters.chip, counter))
            continue;
        while (weakest.counts[counter] != NO_WAIT) {
            finish_wait weaker = weakest;
            unsigned next = weakest.counts[counter] + 1u;
            weaker.counts[counter] =
                next >= MIN(idle, a->counters.maximum[counter]) ? NO_WAIT : next;
            if (!is_as_good(a, site, weaker, written))
                break;
            weakest = weaker;
        }
    }
    return weakest;
}

static void advise_on_wait(adviser *a, finish_site site, finding_array *out)
{
    const code_program *code = a->walk.code;
    finish_wait written = finish_decode_wait(a->counters.chip, finish_inst_at(code, site));
    if (!finish_waits(written))
        return;
    /* Where flat accesses are taken to be global, their author may know better. */
    bool may_be_for_flat = a->hides_flat_lds && !written.counts[COUNTER_DS];
    finish_wait weakest = may_be_for_flat ? written : weakest_wait(a, site, written);

    finish_retire_in_flight(&a->walk.state, weakest);
    if (weakest.all == written.all)
        return;
    finish_finding finding = {
        FINDING_ADVICE, {.rule = finish_waits(weakest) ? &too_strong : &redundant}, .site = site};
    while (finish_waits(weakest))
        ARRAY_PUSH(code->arena, &finding.cure, finish_encode_wait(a->counters.chip, &weakest));
    ARRAY_PUSH(code->arena, out, finding);
}

static void advise_on_block(adviser *a, uint32_t block, finding_array *out)
{
    const isa_inst_array *insts = &a->walk.code->blocks.items[block].insts;
    bool awaits_caller = block == 0 && a->walk.options->is_callee;

    for (finish_site site = {block, 0}; site.index < insts->count; site.index++) {
        const isa_inst *inst = &insts->items[site.index];
        bool is_wait = isa_info(inst->op)->cycle_class == ISA_CLASS_WAIT && inst->op != s_wait_idle;
        awaits_caller &= is_wait;
        if (is_wait && !awaits_caller)
            advise_on_wait(a, site, out);
        else
            pass(&a->walk, site);
    }
}

static bool uses_flat(const code_program *code)
{
    ARRAY_EACH (const code_block, block, &code->blocks)
        ARRAY_EACH (const isa_inst, inst, &block->insts)
            if (isa_info(inst->op)->format == ISA_FLAT)
                return true;
    return false;
}

void finish_advise(const code_program *code, const finish_options *options,
                   const wait_solution *waits, finding_array *out)
{
    finish_options strict = {.strict = true, .is_callee = options->is_callee};
    adviser a = {.walk = {code, &strict, {.counters = &a.counters, .arena = code->scratch}}};
    a.hides_flat_lds = !code->launch.chip->has_global && uses_flat(code);
    a.trial = a.control = a.walk;
    finish_init_counters(&a.counters, code->launch.chip, options->strict);

    for (uint32_t block = 0; block < code->blocks.count; block++) {
        if (waits->edits[block].count)
            continue;
        finish_load_in_flight(&a.walk.state, &waits->at_entry[block]);
        advise_on_block(&a, block, out);
    }
}
