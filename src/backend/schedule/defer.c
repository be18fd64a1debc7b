/* Put off what reads a vector load, until the work that does not need it is done.
 *
 * Climbing brings a load up to its address, but the first reader often follows at once, and the
 * wave would wait there with much else to do. So in each block the readers, and their readers, are
 * held back while the rest goes past. They are let go when the load has had time to arrive, when
 * registers run short, or where order matters. Each instruction is looked at once. */
#include "backend/schedule/scheduler.h"

typedef struct holding {
    mir_program *program;
    mir_demand limit;
    uint32_t patience; /* the instructions that fit in a load's latency */

    /* By temporary: the round in which it waits for a load, and in which a held one reads it. */
    uint32_t *waits_in, *read_in;
    uint32_t round;
    uint32_t since_load; /* instructions passed since the round's last load */

    mir_inst_array held;
    mir_demand before_held, peak_of_held;
    mir_demand peak; /* of all that has changed places */
    mir_inst **out;
    bool has_moved_kill; /* in this block, whose liveness must then be found again */
} holding;

static void let_go(holding *h)
{
    ARRAY_EACH (mir_inst *, inst, &h->held)
        *h->out++ = *inst;
    h->held.count = 0;
    h->round++;
    h->since_load = h->patience;
}

/* Its place matters for more than its sources. */
static bool is_anchored(const mir_inst *inst)
{
    if (mir_has_effect(inst) || mir_has_property(inst, ISA_READS_SCC))
        return true;
    MIR_EACH_DEF (def, inst) {
        if (def->bank == MIR_SCC ? !def->kill : def->fixed)
            return true;
    }
    return inst->src_count && mir_srcs(inst)[inst->src_count - 1].bank == MIR_LINEAR_VGPR;
}

static bool must_wait(const holding *h, const mir_inst *inst)
{
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src) && h->waits_in[src->value] == h->round)
            return true;
    }
    return false;
}

static void mark_results(const holding *h, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def))
            h->waits_in[def->value] = h->round;
    }
}

static void hold(holding *h, mir_inst *inst, mir_demand demand)
{
    if (!h->held.count) {
        h->before_held = demand_sub(demand, backend_live_effect(h->program, inst).extra);
        h->peak_of_held = demand;
    }
    h->peak_of_held = demand_max(h->peak_of_held, demand);
    ARRAY_PUSH(h->program->scratch, &h->held, inst);
    mark_results(h, inst);
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src))
            h->read_in[src->value] = h->round;
    }
}

/* Whether there are registers for it to go before those that are held. */
static bool try_to_pass(holding *h, const mir_inst *inst)
{
    live_effect effect = backend_live_effect(h->program, inst);
    mir_demand kept = {0}; /* sources that it no longer is the last to read */
    MIR_EACH_SRC (src, inst) {
        if (src->first_kill && h->read_in[src->value] == h->round)
            kept =
                demand_add(kept, backend_demand_of(h->program->launch.chip, src->bank, src->bytes));
    }
    mir_demand rise = demand_add(effect.change, kept);
    mir_demand peak = demand_max(demand_add(h->peak_of_held, rise),
                                 demand_add(h->before_held, demand_add(effect.extra, kept)));
    if (peak.sgprs > h->limit.sgprs || peak.vgprs > h->limit.vgprs)
        return false;
    h->before_held = demand_add(h->before_held, rise);
    h->peak_of_held = demand_add(h->peak_of_held, rise);
    h->peak = demand_max(h->peak, peak);
    h->has_moved_kill |= kept.sgprs || kept.vgprs;
    return true;
}

static void visit(holding *h, mir_inst *inst, mir_demand demand)
{
    const isa_op_info *info = mir_info(inst->op);
    bool is_load = info->properties & ISA_LOAD;
    if (h->since_load < h->patience) {
        bool waits = must_wait(h, inst);
        bool stays = (waits || h->held.count) && is_anchored(inst);
        if (waits && !stays && !is_load) {
            hold(h, inst, demand);
            return;
        }
        if (waits || stays || (h->held.count && !try_to_pass(h, inst)) ||
            ++h->since_load == h->patience)
            let_go(h);
    }
    *h->out++ = inst;
    if (is_load && isa_format_is_vmem(info->format)) {
        mark_results(h, inst);
        h->since_load = 0;
    }
}

void schedule_defer_readers(mir_program *program, mir_demand limit)
{
    enum { LOAD_CYCLES = 320 };
    const isa_launch *launch = &program->launch;
    holding h = {
        .program = program,
        .limit = limit,
        .patience = LOAD_CYCLES / (launch->chip->has_wave32 ? 2 : 4),
        .waits_in = ARENA_ZEROED(program->scratch, uint32_t, program->temps.count),
        .read_in = ARENA_ZEROED(program->scratch, uint32_t, program->temps.count),
    };
    uint32_t *changed = ARENA_NEW(program->scratch, uint32_t, program->blocks.count);
    bool any_changed = false;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_inst_array *insts = &program->blocks.items[index].insts;
        const mir_demand *demand = program->liveness->blocks[index].demand;
        h.out = insts->items;
        h.has_moved_kill = false;
        let_go(&h);
        for (uint32_t i = 0; i < insts->count; i++)
            visit(&h, insts->items[i], demand[i]);
        changed[index] = h.has_moved_kill ? insts->count - 1 : 0;
        any_changed |= h.has_moved_kill;
    }
    if (any_changed)
        backend_update_block_liveness(program, changed);
    program->liveness->peak = demand_max(program->liveness->peak, h.peak);
}
