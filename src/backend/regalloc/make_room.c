/* Make room for defs that do not fit between the live values, by moving some of those.
 *
 * Around one instruction every value is an item that needs its registers before the instruction,
 * after it, or both. The largest item without a place takes the run of registers that is cheapest
 * to clear, and is pinned there; what it displaces joins the queue. Each step pins an item, so this
 * ends. Should the pinned items leave no run, all are packed afresh, the most aligned first. That
 * leaves no gaps, so it succeeds whenever the demand fits the budget. */
#include "backend/regalloc/allocator.h"

typedef enum side { BEFORE, AFTER, SIDE_COUNT } side;
enum { BOTH_SIDES = 1 << BEFORE | 1 << AFTER, BANK_DWORDS = 256 };

/* A live temporary, a dword of parts, or a def. Positions are in dwords. */
typedef struct item {
    mir_operand *def;
    uint16_t from; /* RA_NOWHERE for a def that is not tied */
    uint16_t to, wanted;
    uint8_t dwords, alignment, sides;
    uint8_t dying_parts;
    bool fixed, pinned, will_return, is_loading;
} item;

typedef struct room {
    ra_state *ra;
    const mir_inst *inst;
    bool vector;
    unsigned first; /* of the bank */
    ARRAY(item) items;
    u32_array queue;
    ra_set taken[SIDE_COUNT];
    uint16_t holders[SIDE_COUNT][BANK_DWORDS]; /* valid where taken */
} room;

static void put(room *r, item *it, unsigned dword)
{
    it->to = (uint16_t)dword;
    for (side s = 0; s < SIDE_COUNT; s++) {
        if (!(it->sides >> s & 1))
            continue;
        ra_set_add(&r->taken[s], dword, it->dwords);
        for (unsigned i = 0; i < it->dwords; i++)
            r->holders[s][dword - r->first + i] = (uint16_t)(it - r->items.items);
    }
}

static void lift(room *r, item *it)
{
    for (side s = 0; s < SIDE_COUNT && it->to != RA_NOWHERE; s++) {
        if (it->sides >> s & 1)
            ra_set_remove(&r->taken[s], it->to, it->dwords);
    }
    it->to = RA_NOWHERE;
    r->queue.items[r->queue.count++] = (uint32_t)(it - r->items.items);
}

static item *holder(room *r, side s, unsigned dword)
{
    return bitset_has(r->taken[s].words, dword) ? &r->items.items[r->holders[s][dword - r->first]]
                                                : NULL;
}

/* The items */

static item *add_item(room *r, mir_bank bank, unsigned bytes, unsigned sides)
{
    item *it = &r->items.items[r->items.count++];
    *it = (item){.from = RA_NOWHERE,
                 .to = RA_NOWHERE,
                 .wanted = RA_NOWHERE,
                 .dwords = (uint8_t)ra_dwords(bytes),
                 .alignment = (uint8_t)backend_alignment(r->ra->chip, bank, bytes),
                 .sides = (uint8_t)sides};
    return it;
}

static bool will_return(const ra_state *ra, uint32_t id, mir_bank bank)
{
    return ra_temp_of(ra, id)->parent ||
           (!ra->program->blocks.items[ra->block].top_level &&
            temp_set_has(ra->live[ra->block].out[mir_cfg_of(bank)], id));
}

static bool may_be_loading(const ra_state *ra, uint32_t id)
{
    enum { INSTRUCTIONS_IN_A_LOAD = 64 };
    uint32_t loaded_at = ra_temp_of(ra, id)->loaded_at;
    return loaded_at && ra_position(ra) - loaded_at < INSTRUCTIONS_IN_A_LOAD;
}

static void add_live_values(room *r)
{
    const ra_file *file = r->ra->file;
    unsigned end = r->vector ? RA_DWORDS : ISA_CONST_ZERO;
    for (unsigned dword = r->first; (dword = bitset_next(file->taken.words, end, dword)) < end;) {
        uint32_t id = ra_owner(file, dword);
        mir_class class = r->ra->program->temps.items[id];
        item *it = add_item(r, class.bank, class.bytes, BOTH_SIDES);
        it->from = (uint16_t)dword;
        it->will_return = will_return(r->ra, id, class.bank);
        it->is_loading = may_be_loading(r->ra, id);
        it->fixed = it->pinned = class.bank == MIR_LINEAR_VGPR;
        put(r, it, dword);
        dword += it->dwords;
    }
}

static bool is_in_bank(const room *r, const mir_operand *operand)
{
    return mir_is_temp(*operand) && operand->bank != MIR_SCC && mir_is_vgpr(*operand) == r->vector;
}

static void note_sources(room *r, const mir_inst *inst, const mir_operand *tied)
{
    MIR_EACH_SRC (src, inst) {
        if (!is_in_bank(r, src))
            continue;
        item *it = holder(r, BEFORE, src->reg / 4);
        it->fixed = it->pinned = it->fixed || src->fixed;
        if (!src->first_kill || src->late || (tied && tied->value == src->value))
            continue;
        it->dying_parts |= ra_is_part(src->bytes) ? ra_byte_mask(src->reg, src->bytes) : 0;
        if (it->dying_parts == r->ra->file->parts[it->from]) {
            ra_set_remove(&r->taken[AFTER], it->from, it->dwords);
            it->sides = 1 << BEFORE;
        }
    }
}

static void add_def(room *r, mir_operand *def, const mir_operand *tied)
{
    if (tied) {
        holder(r, BEFORE, tied->reg / 4)->def = def;
        return;
    }
    item *it = add_item(r, def->bank, def->bytes, 1 << AFTER);
    it->def = def;
    it->fixed = def->fixed;
    if (def->reg != RA_NOWHERE)
        it->wanted = def->reg / 4;
    lift(r, it);
}

/* Eviction */

enum { WAIT = 32, NEVER = 1 << 20 };

/* Vectors are dear: they need a run in their turn. So is what will have to be moved back: a member
 * of a group, or a value that outlives a block in a branch or a loop. Dearest is what must first be
 * waited for. */
static int cost_of_lifting(const item *it)
{
    if (it->pinned)
        return NEVER;
    return it->dwords * ((it->dwords > 1 ? 6 : 4) + (it->will_return ? 4 : 0)) +
           (it->is_loading ? WAIT : 0);
}

/* In the same units, four to a copy: what a def saves by lying here. */
static int gain_at(const room *r, const item *it, unsigned first)
{
    bool joins = it->def && r->inst && r->inst->op == p_concat;
    return (first == it->wanted ? 2 * it->dwords : 0) +
           (joins ? (int)ra_bytes_in_place(r->inst, first * 4) : 0);
}

static int cost_of_run(room *r, const item *it, unsigned first)
{
    if (first % it->alignment || first < r->first || first + it->dwords > r->first + BANK_DWORDS ||
        (!it->fixed && ra_set_bits(&r->ra->allowed, first, it->dwords) != low_bits(it->dwords)))
        return NEVER;
    int cost = -gain_at(r, it, first);
    for (side s = SIDE_COUNT; s--;) {
        const item *last = NULL;
        for (unsigned i = 0; i < it->dwords && (it->sides >> s & 1); i++) {
            const item *other = holder(r, s, first + i);
            bool counted = s == BEFORE && other && (it->sides & other->sides) == BOTH_SIDES;
            if (other && other != last && !counted)
                cost += cost_of_lifting(other);
            last = other;
        }
    }
    return cost;
}

static unsigned find_free_run(const room *r, const item *it, const ra_set *allowed)
{
    const ra_set *one = &r->taken[lowest_bit(it->sides)],
                 *other = &r->taken[highest_bit(it->sides)];
    return ra_find_run(allowed, one, other, r->vector, it->dwords, it->alignment);
}

static unsigned find_cheapest_run(room *r, const item *it)
{
    int best_cost = it->wanted == RA_NOWHERE ? NEVER : cost_of_run(r, it, it->wanted);
    unsigned best = best_cost < NEVER / 2 ? it->wanted : RA_NOWHERE;
    if (it->fixed || best_cost < 0)
        return best;

    ra_set unreserved = r->ra->allowed;
    for (unsigned i = 0; i < COUNT_OF(unreserved.words); i++)
        unreserved.words[i] &= ~r->ra->reserved.words[i];
    unsigned free = find_free_run(r, it, &unreserved);
    if (free != RA_NOWHERE || (free = find_free_run(r, it, &r->ra->allowed)) != RA_NOWHERE)
        return free;

    best_cost = MIN(best_cost, NEVER / 2);
    for (unsigned first = r->first; bitset_has(r->ra->allowed.words, first);
         first += it->alignment) {
        int cost = cost_of_run(r, it, first);
        if (cost < best_cost) {
            best = first;
            best_cost = cost;
        }
    }
    return best;
}

static unsigned urgency(const item *it)
{
    return (unsigned)it->fixed << 10 | it->dwords << 2 | (it->sides == BOTH_SIDES) << 1 |
           (it->wanted != RA_NOWHERE);
}

static item *pop_most_urgent(room *r)
{
    uint32_t *best = r->queue.items;
    ARRAY_EACH (uint32_t, index, &r->queue) {
        if (urgency(&r->items.items[*index]) > urgency(&r->items.items[*best]))
            best = index;
    }
    item *it = &r->items.items[*best];
    *best = r->queue.items[--r->queue.count];
    return it;
}

/* To move one load in flight may displace the next, and wait for them all. Once, many of them are
 * worth more than a wave. */
static bool give_up_a_wave(room *r)
{
    enum { MANY_DWORDS = 16, FEWEST_WAVES = 7 };
    ra_state *ra = r->ra;
    mir_program *program = ra->program;
    unsigned loading = 0, waves = backend_waves_for(program, program->liveness->peak) - 1;
    ARRAY_EACH (const item, it, &r->items)
        loading += it->is_loading ? it->dwords : 0;
    if (!r->vector || loading < MANY_DWORDS || program->starve_registers ||
        waves < MAX(FEWEST_WAVES, isa_min_waves_per_simd(&program->launch)))
        return false;
    program->budget.vgprs = isa_register_budget(&program->launch, waves).vgprs;
    ra_set_add_budget(&ra->allowed, program->budget);
    return true;
}

static bool evict(room *r)
{
    while (r->queue.count) {
        item *it = pop_most_urgent(r);
        unsigned first = find_cheapest_run(r, it);
        if ((first == RA_NOWHERE || cost_of_run(r, it, first) >= WAIT) && give_up_a_wave(r))
            first = find_cheapest_run(r, it);
        if (first == RA_NOWHERE)
            return false;
        for (side s = 0; s < SIDE_COUNT; s++) {
            for (unsigned i = 0; i < it->dwords && (it->sides >> s & 1); i++) {
                if (holder(r, s, first + i))
                    lift(r, holder(r, s, first + i));
            }
        }
        put(r, it, first);
        it->pinned = true;
    }
    return true;
}

/* Compaction */

static bool pack_items(room *r, unsigned alignment, bool on_both_sides)
{
    ARRAY_EACH (item, it, &r->items) {
        if (it->fixed || it->alignment != alignment || (it->sides == BOTH_SIDES) != on_both_sides)
            continue;
        unsigned first = find_free_run(r, it, &r->ra->allowed);
        if (first == RA_NOWHERE)
            return false;
        put(r, it, first);
    }
    return true;
}

static bool compact(room *r)
{
    memset(r->taken, 0, sizeof r->taken);
    ARRAY_EACH (item, it, &r->items) {
        if (it->fixed)
            put(r, it, it->from == RA_NOWHERE ? it->wanted : it->from);
    }
    for (unsigned alignment = 4; alignment; alignment /= 2) {
        if (!pack_items(r, alignment, true) || !pack_items(r, alignment, false))
            return false;
    }
    return true;
}

static void request_moves(const room *r, const item *it)
{
    ra_state *ra = r->ra;
    unsigned parts = ra->file->parts[it->from];
    for (unsigned rest = parts ? parts : 1; rest;) {
        unsigned byte = lowest_bit(rest);
        uint32_t id = ra->file->owners[it->from][byte];
        ra_move move = {id, (uint16_t)(it->from * 4 + byte), (uint16_t)(it->to * 4 + byte)};
        ARRAY_PUSH(ra->program->scratch, &ra->moves, move);
        rest &= parts ? ~ra_byte_mask(byte, ra_bytes_of(ra, id)) : 0;
    }
}

/* Fixed registers can leave gaps that defeat compaction. Then a wave per SIMD has to go. */
static void place_items(room *r)
{
    ra_state *ra = r->ra;
    bool tests_compaction = ra->program->starve_registers && ra->shortage_count++ % 2;
    if ((!tests_compaction && evict(r)) || compact(r))
        return;
    ra_set_add_budget(&ra->allowed, backend_register_limit(ra->program));
    if (!compact(r))
        fail_with(ra->program->arena->failure, WAVEC_INTERNAL_ERROR,
                  "b%u needs more %s than there are", ra->block, r->vector ? "VGPRs" : "SGPRs");
}

void ra_make_room(ra_state *ra, const mir_inst *inst, mir_operand *const *defs, unsigned def_count)
{
    const mir_operand *tied = inst ? backend_tied_source(inst) : NULL;
    ARRAY_RESERVE(ra->program->scratch, &ra->moves, 4 * RA_DWORDS);
    for (unsigned vector = 0; vector < 2; vector++) {
        room r = {
            .ra = ra, .inst = inst, .vector = vector, .first = vector ? ISA_VGPR0 : ISA_SGPR0};
        bool has_defs = false;
        for (unsigned i = 0; i < def_count; i++)
            has_defs |= is_in_bank(&r, defs[i]);
        if (!has_defs)
            continue;

        arena_mark mark = arena_save(ra->program->scratch);
        r.items.items = ARENA_NEW(ra->program->scratch, item, BANK_DWORDS + def_count);
        r.queue.items = ARENA_NEW(ra->program->scratch, uint32_t, BANK_DWORDS + def_count);
        add_live_values(&r);
        if (inst)
            note_sources(&r, inst, tied);
        for (unsigned i = 0; i < def_count; i++) {
            if (is_in_bank(&r, defs[i]))
                add_def(&r, defs[i], i ? NULL : tied);
        }
        place_items(&r);

        ARRAY_EACH (const item, it, &r.items) {
            if (it->def)
                it->def->reg = it->to * 4;
            if (it->from != RA_NOWHERE && it->from != it->to)
                request_moves(&r, it);
        }
        arena_restore(ra->program->scratch, mark);
    }
}
