/* One load on its way up, with the instructions that compute its address. */
#include "backend/schedule/scheduler.h"

enum { MAX_COMPANIONS = 64 };

typedef struct climb {
    uint32_t load, region;
    uint32_t floor;    /* the earliest slot that it may have */
    small_demand rise; /* of the demand at the instructions that it passes */
    uint32_t companions[MAX_COMPANIONS], companion_count;
    mir_demand limit;
    bool writes_scc, starved;
} climb;

static inline small_demand sum(small_demand a, small_demand b)
{
    return (small_demand){(int16_t)(a.sgprs + b.sgprs), (int16_t)(a.vgprs + b.vgprs)};
}

static inline small_demand demand_of(const scheduler *s, mir_operand temp, int sign)
{
    mir_demand size = backend_demand_of(s->program->launch.chip, temp.bank, temp.bytes);
    return (small_demand){(int16_t)(size.sgprs * sign), (int16_t)(size.vgprs * sign)};
}

static bool can_accompany(const scheduler *s, const climb *up, uint32_t position)
{
    const mir_inst *inst = s->nodes[position].inst;
    if (up->companion_count == MAX_COMPANIONS || s->nodes[position].region != up->region ||
        schedule_kind_of(s, mir_info(inst->op)) || mir_has_effect(inst) ||
        (mir_has_property(inst, ISA_READS_SCC) && !schedule_ends_scc_pair(s, position)))
        return false;
    MIR_EACH_DEF (def, inst) {
        if (def->bank == MIR_SCC) {
            bool reader_comes = up->companions[up->companion_count - 1] == position + 1 &&
                                mir_has_property(s->nodes[position + 1].inst, ISA_READS_SCC);
            if (!def->kill && !reader_comes)
                return false;
        } else if (def->fixed) {
            return false;
        }
    }
    MIR_EACH_SRC (src, inst) {
        if (src->bank == MIR_LINEAR_VGPR)
            return false;
    }
    return true;
}

/* A value whose last use climbs dies earlier, but not before its previous use. */
static void credit_kill(scheduler *s, climb *up, mir_operand src, uint32_t position)
{
    const temp_positions *temp = &s->temps[src.value];
    if (temp->last_use != position)
        return;
    up->rise = sum(up->rise, demand_of(s, src, -1));
    node *user = &s->nodes[temp->previous_use];
    small_demand size = demand_of(s, src, 1);
    user->revoked = user->revoked_by == up->load ? sum(user->revoked, size) : size;
    user->revoked_by = up->load;
}

static void take_along(scheduler *s, climb *up, uint32_t position)
{
    const mir_inst *inst = s->nodes[position].inst;
    up->companions[up->companion_count++] = position;
    up->writes_scc |= mir_has_property(inst, ISA_WRITES_SCC);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && !def->kill)
            up->rise = sum(up->rise, demand_of(s, *def, 1));
    }
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src))
            continue;
        if (src->first_kill)
            credit_kill(s, up, *src, position);
        node *producer = &s->nodes[s->temps[src->value].def];
        if (producer->slot == STAYS)
            producer->needed_by = up->load;
        else
            up->floor = MAX(up->floor, producer->slot);
    }
}

static inline bool has_room(const climb *up, const node *passed)
{
    small_demand rise = up->rise;
    return (passed->demand.vgprs + rise.vgprs <= up->limit.vgprs || rise.vgprs <= 0) &&
           (passed->demand.sgprs + rise.sgprs <= up->limit.sgprs || rise.sgprs <= 0);
}

static uint32_t find_slot(scheduler *s, climb *up)
{
    uint32_t best = up->load;
    for (uint32_t position = up->load; position > up->floor;) {
        node *passed = &s->nodes[--position];
        if (passed->revoked_by == up->load)
            up->rise = sum(up->rise, passed->revoked);
        passed->rise = up->rise;
        up->starved = !has_room(up, passed);
        if (up->starved)
            break;
        if (passed->needed_by == up->load) {
            if (!can_accompany(s, up, position))
                break;
            take_along(s, up, position);
            /* It gains no ground by this, but joins the loads that have this slot. */
            best = passed->scc_is_live ? best : position;
        } else if (passed->region == up->region && !(up->writes_scc && passed->scc_is_live)) {
            best = position;
        }
    }
    return best;
}

/* A wide result needs room to spare, or the allocator would have to shuffle to fit it in. A look-up
 * in LDS by what a vector load gave leaves room for the next vector loads, which gain far more. */
static mir_demand limit_for(const scheduler *s, const node *load)
{
    enum { FOR_VECTOR_LOADS = 16 };
    small_demand size = demand_of(s, mir_defs(load->inst)[0], 1);
    mir_demand spare = {size.sgprs, MAX(size.vgprs - 1, 0)};
    if (load->load == LDS_LOAD && load->depth >= VECTOR_LOAD_DEPTH)
        spare.vgprs += FOR_VECTOR_LOADS;
    return demand_sub(s->limit, spare);
}

uint32_t schedule_climb(scheduler *s, uint32_t load, uint32_t floor, bool *starved)
{
    climb up;
    up.load = load;
    up.region = s->nodes[load].region;
    up.floor = floor;
    up.limit = limit_for(s, &s->nodes[load]);
    up.rise = (small_demand){0};
    up.companion_count = 0;
    up.writes_scc = up.starved = false;
    take_along(s, &up, load);

    uint32_t slot = find_slot(s, &up);
    for (uint32_t i = 0; i < up.companion_count && up.companions[i] >= slot; i++)
        s->nodes[up.companions[i]].slot = slot;
    for (node *passed = &s->nodes[slot]; passed != &s->nodes[load]; passed++)
        passed->demand = sum(passed->demand, passed->rise);
    *starved = up.starved;
    return slot;
}
