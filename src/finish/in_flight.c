#include "finish/in_flight.h"

static uint64_t sort_key(const pending_access *access)
{
    return access->first | (uint64_t)access->count << 16 | (uint64_t)access->event << 32 |
           (uint64_t)access->halves << 40;
}

static inline void mark_busy(in_flight *state, pending_access access)
{
    isa_operand registers = finish_pending_registers(&access);
    uint64_t bits = (((uint64_t)1 << registers.dwords) - 1) << (registers.reg % 32);
    uint64_t *word = &state->busy[registers.reg / 32 + 1];

    word[-1] |= bits << 32;
    word[0] |= bits;
    word[1] |= bits >> 32;
}

/* Clears whole words, so the accesses that stay must be marked again. */
static inline void unmark_busy(in_flight *state, const pending_access *access)
{
    uint64_t *word = &state->busy[finish_pending_registers(access).reg / 32 + 1];
    word[-1] = word[0] = word[1] = 0;
}

static void derive_from_accesses(in_flight *state)
{
    uint32_t events = 0;
    ARRAY_EACH (const pending_access, access, &state->accesses) {
        mark_busy(state, *access);
        events |= 1u << access->event;
    }
    state->events = events;
}

void finish_load_in_flight(in_flight *state, const pending_list *accesses)
{
    ARRAY_EACH (const pending_access, access, &state->accesses)
        unmark_busy(state, access);
    state->accesses.count = 0;
    ARRAY_RESERVE(state->arena, &state->accesses, accesses->count);
    if (accesses->count)
        memcpy(state->accesses.items, accesses->items, accesses->count * sizeof(pending_access));
    state->accesses.count = accesses->count;
    derive_from_accesses(state);
}

/* Takes the smaller age for the accesses that both have, and counts those that `into` lacks. */
static uint32_t join_common(const pending_list *from, pending_list *into, bool *changed)
{
    uint32_t missing = 0, at = 0;
    ARRAY_EACH (const pending_access, access, from) {
        uint64_t key = sort_key(access), other = UINT64_MAX;
        while (at < into->count && (other = sort_key(&into->items[at])) < key)
            at++;
        if (other != key) {
            missing++;
            continue;
        }
        pending_access *known = &into->items[at++];
        *changed |= access->younger < known->younger;
        known->younger = MIN(known->younger, access->younger);
    }
    return missing;
}

bool finish_join_in_flight(const in_flight *state, pending_list *into)
{
    const pending_list *from = &state->accesses;
    bool changed = false;
    if (from->count && !into->count) {
        ARRAY_RESERVE(state->arena, into, from->count);
        memcpy(into->items, from->items, from->count * sizeof(pending_access));
        into->count = from->count;
        return true;
    }
    uint32_t missing = join_common(from, into, &changed);
    if (!missing)
        return changed;

    /* Merge from the back, in place. */
    ARRAY_RESERVE(state->arena, into, missing);
    uint32_t old = into->count, next = from->count;
    into->count += missing;
    for (uint32_t at = into->count; at > old;) {
        const pending_access *access = &from->items[next - 1];
        if (old && sort_key(&into->items[old - 1]) >= sort_key(access)) {
            next -= sort_key(&into->items[old - 1]) == sort_key(access);
            into->items[--at] = into->items[--old];
        } else {
            into->items[--at] = *access;
            next--;
        }
    }
    return true;
}

void finish_age_in_flight(in_flight *state, uint32_t events)
{
    uint32_t queues = 0;
    for (; events; events &= events - 1)
        queues |= state->counters->in_order_with[lowest_bit(events)];
    if (!(queues & state->events))
        return;

    /* No counter reaches past 63, so ages stop there. */
    ARRAY_EACH (pending_access, access, &state->accesses)
        access->younger += (queues >> access->event & 1) & (access->younger < 63);
}

void finish_add_in_flight(in_flight *state, pending_access access)
{
    pending_list *list = &state->accesses;
    uint64_t key = sort_key(&access);
    uint32_t at = list->count;
    while (at && sort_key(&list->items[at - 1]) > key)
        at--;

    if (at && sort_key(&list->items[at - 1]) == key) {
        list->items[at - 1] = access;
        return;
    }
    ARRAY_RESERVE(state->arena, list, 1);
    for (uint32_t moved = list->count++; moved > at; moved--)
        list->items[moved] = list->items[moved - 1];
    list->items[at] = access;
    mark_busy(state, access);
    state->events |= 1u << access.event;
}

void finish_retire_in_flight(in_flight *state, finish_wait wait)
{
    if (!state->events || !finish_waits(wait))
        return;
    for (unsigned rest = finish_disordered(state->counters, state->events); rest; rest &= rest - 1)
        if (wait.counts[lowest_bit(rest)])
            wait.counts[lowest_bit(rest)] = NO_WAIT;

    const uint8_t *counter_of = state->counters->counter_of;
    pending_access *kept = state->accesses.items;
    ARRAY_EACH (const pending_access, access, &state->accesses) {
        if (wait.counts[counter_of[access->event]] > access->younger)
            *kept++ = *access;
        else
            unmark_busy(state, access);
    }

    uint32_t count = (uint32_t)(kept - state->accesses.items);
    if (count != state->accesses.count) {
        state->accesses.count = count;
        derive_from_accesses(state);
    }
}

unsigned finish_count_for(const in_flight *state, const pending_access *access)
{
    const finish_counters *counters = state->counters;
    finish_counter counter = counters->counter_of[access->event];
    unsigned maximum = counters->maximum[counter];

    if (!access->younger || finish_disordered(counters, state->events) >> counter & 1)
        return 0;
    /* LLVM counts on a full export counter holding back the next export. */
    if (counter == COUNTER_EXPORT && access->younger >= maximum && !counters->strict)
        return NO_WAIT;
    return MIN(access->younger, maximum - 1);
}
