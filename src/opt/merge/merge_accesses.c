/* Merge loads, and stores, of neighbouring bytes into wider ones.
 *
 * Within a stretch of straight code, accesses whose addresses differ only by a constant are sorted
 * by it and gathered greedily. Loads meet at the first of them and stores at the last, so each has
 * a limit: the nearest access in that direction that it must not pass. Stores are settled first, so
 * that loads can mind where those have gone.
 *
 * Narrow loads from a buffer merge even if they may straddle words: the words around them are
 * loaded, and shifted into place.
 *
 * Requires: constants moved into the accesses, as the builder does.
 * Ensures:  no access is less aligned than its size needs, unless it was so before.
 * Cost:     a sort and bounded scans for each stretch; a rewrite if anything merged. */
#include "base/hash.h"
#include "ir/facts.h"
#include "opt/access.h"
#include "opt/merge/plan.h"
#include "opt/opt.h"

enum {
    MAX_BATCH = 1024, /* accesses considered together */
    MAX_SCAN = 24,    /* accesses looked at for a limit */
    MAX_MEMBERS = 32,
    MAX_VECTOR_BYTES = 16,
    MIN_STRADDLING_BYTES = 8,
    MAX_SCALAR_HOLE = 16,
    MAX_VECTOR_HOLE = 4
};

typedef struct access {
    opt_location location;
    ir_value at, limit;
    ir_value final; /* where it is done in the end */
    uint8_t op;     /* `barrier` for all that no access may pass, such as images */
    uint8_t align, scope, guard;
    bool is_scalar, is_taken, may_read_more, may_straddle;
} access;

typedef struct merger {
    ir_function *f;
    access *batch;
    uint32_t count, capacity;
    uint64_t *keys;
    uint16_t *scratch_indices;
    opt_merge_plan plan;
} merger;

/* What a run of accesses adds up to. */
typedef struct run {
    access *members[MAX_MEMBERS];
    unsigned count, size, used, align;
    ir_value first, last, limit;
} run;

static bool is_ordered(const access *a)
{
    return a->location.access & IR_ACCESS_VOLATILE;
}

static bool conflict(const merger *m, const access *x, const access *y)
{
    return x->op == ir_op_barrier || opt_may_overlap(m->f, &x->location, &y->location);
}

static void limit_stores(merger *m)
{
    for (uint32_t i = 0; i < m->count; i++) {
        access *store = &m->batch[i];
        if (store->op != ir_op_store)
            continue;
        uint32_t next = i + 1;
        while (next < m->count && next - i < MAX_SCAN && !conflict(m, &m->batch[next], store))
            next++;
        store->limit = next < m->count ? m->batch[next].at : UINT32_MAX;
    }
}

static void limit_loads(merger *m)
{
    uint16_t *writes = m->scratch_indices;
    uint32_t count = 0;
    ir_value forgotten = 0; /* the last place of any write that is too far back to look at */
    for (uint32_t i = 0; i < m->count; i++) {
        access *a = &m->batch[i];
        if (a->op != ir_op_load) {
            writes[count++] = (uint16_t)i;
            if (count > MAX_SCAN)
                forgotten = MAX(forgotten, m->batch[writes[count - MAX_SCAN - 1]].final);
        } else if (!(a->location.access & IR_ACCESS_READ_ONLY)) {
            a->limit = forgotten;
            for (uint32_t w = count; w-- > count - MIN(count, MAX_SCAN);) {
                const access *write = &m->batch[writes[w]];
                if (write->final > a->limit && conflict(m, write, a))
                    a->limit = write->final;
            }
            a->limit = MIN(a->limit, a->at - 1);
        }
    }
}

static bool are_alike(const access *x, const access *y)
{
    return opt_differ_by_constant(&x->location, &y->location) && x->scope == y->scope &&
           !((x->location.access ^ y->location.access) & ~IR_ACCESS_NO_WRAP);
}

static void sort_keys(uint64_t *keys, uint32_t count)
{
    static const uint8_t gaps[] = {132, 57, 23, 10, 4, 1};
    for (unsigned g = 0; g < COUNT_OF(gaps); g++) {
        for (uint32_t i = gaps[g]; i < count; i++) {
            uint64_t key = keys[i];
            uint32_t j = i;
            for (; j >= gaps[g] && keys[j - gaps[g]] > key; j -= gaps[g])
                keys[j] = keys[j - gaps[g]];
            keys[j] = key;
        }
    }
}

/* A key holds the group's first member, the signed constant and the index, in 16, 32 and 16 bits.
 * Returns how many there are. */
static uint32_t sort_by_address(merger *m, ir_op op)
{
    uint16_t *slots = m->scratch_indices;
    uint32_t mask = (2u << highest_bit(m->count)) - 1, count = 0;
    memset(slots, 0xff, (mask + 1) * sizeof *slots);
    for (uint32_t i = 0; i < m->count; i++) {
        const access *a = &m->batch[i];
        if (a->op != op || is_ordered(a))
            continue;
        uint32_t slot = hash_add(a->location.base, a->location.offset) >> 40 & mask;
        while (slots[slot] != UINT16_MAX && !are_alike(&m->batch[slots[slot]], a))
            slot = (slot + 1) & mask;
        slots[slot] = MIN(slots[slot], i);
        m->keys[count++] =
            (uint64_t)slots[slot] << 48 | (uint64_t)(a->location.first ^ 1u << 31) << 16 | i;
    }
    sort_keys(m->keys, count);
    return count;
}

static bool may_straddle(const run *r)
{
    return r->align < 4 && r->members[0]->may_straddle;
}

static unsigned max_size(const run *r)
{
    return may_straddle(r)            ? OPT_MAX_STRADDLING_BYTES
           : r->members[0]->is_scalar ? IR_MAX_SIZE
                                      : MAX_VECTOR_BYTES;
}

/* The size of the one instruction that would do the run, or 0 if there is none worth having. */
static unsigned instruction_size(const run *r)
{
    const access *lead = r->members[0];
    if (may_straddle(r) && r->used == r->size && r->size >= MIN_STRADDLING_BYTES)
        return r->size;
    if (r->size <= lead->location.size)
        return r->size;
    if (r->size % 4)
        return r->size == 2 && r->align >= 2 ? 2 : 0;
    if (r->align < 4)
        return 0;
    if (lead->is_scalar) {
        unsigned size = 2u << highest_bit(r->size - 1);
        return r->used * 2 >= size && (size == r->size || lead->may_read_more) ? size : 0;
    }
    if (lead->location.space == IR_SPACE_SHARED && r->size > 8)
        return r->align >= (r->size == 12 ? 16 : 8) ? r->size : 0;
    return r->size;
}

static unsigned max_hole(const access *a)
{
    if (a->is_scalar)
        return MAX_SCALAR_HOLE;
    return a->location.access & IR_ACCESS_READ_ONLY ? MAX_VECTOR_HOLE : 0;
}

/* A speculated load may be out of range, and must not spoil one that is wanted. The range check
 * takes each word as a whole, and fails all those of an access that starts below zero. */
static bool is_safe_to_join(const ir_function *f, const access *lead, const access *a, uint32_t end)
{
    if (lead->guard == a->guard && a->guard != IR_UNKNOWN_GUARD)
        return true;
    if ((lead->location.size | a->location.size) % 4)
        return false;
    uint64_t block = (uint64_t)1 << ir_low_zeros(ir_bounds_of(f, lead->location.offset));
    return !lead->guard || lead->location.first % block + end <= block;
}

static bool try_to_add(const ir_function *f, run *r, access *a)
{
    uint32_t byte = a->location.first - r->members[0]->location.first,
             end = byte + a->location.size;
    bool is_load = a->op == ir_op_load;
    ir_value first = MIN(r->first, a->at), last = MAX(r->last, a->at);
    ir_value limit = is_load ? MAX(r->limit, a->limit) : MIN(r->limit, a->limit);
    if (a->is_taken || !ir_can_lie_at(byte, a->location.size) ||
        (is_load ? limit >= first : limit <= last) || end > max_size(r) ||
        (is_load ? !is_safe_to_join(f, r->members[0], a, end) : byte < r->size))
        return false;
    r->members[r->count++] = a;
    r->used += end > r->size ? MIN(end - r->size, a->location.size) : 0;
    r->size = MAX(r->size, end);
    r->align = MAX(r->align, 1u << lowest_bit(a->align | byte));
    r->first = first;
    r->last = last;
    r->limit = limit;
    return true;
}

static void commit(merger *m, const run *r, unsigned count, unsigned size, unsigned align)
{
    ir_function *f = m->f;
    if (!m->plan.wholes) {
        m->plan.wholes = ARENA_ZEROED(f->scratch, opt_whole *, f->insts.count);
        m->plan.needs_rounding = ARENA_ZEROED(f->scratch, bool, f->insts.count);
    }
    const access *lead = r->members[0];
    bool is_load = lead->op == ir_op_load;
    opt_whole *whole = ARENA_NEW(f->scratch, opt_whole, 1);
    *whole = (opt_whole){ir_def(f, lead->at)->imm.memory, size, lead->at, IR_NONE, NULL, false};
    whole->straddles = align < 4 && size > MAX(lead->location.size, 4);
    m->plan.needs_rounding[lead->location.base] |= whole->straddles;
    whole->memory.align = (uint8_t)align;
    whole->data = is_load ? NULL : ARENA_NEW(f->scratch, ir_value, size);
    for (unsigned i = 0; i < count; i++)
        whole->place =
            is_load ? MIN(whole->place, r->members[i]->at) : MAX(whole->place, r->members[i]->at);
    for (unsigned i = 0; i < count; i++) {
        r->members[i]->is_taken = true;
        if (r->members[i]->guard != lead->guard)
            whole->memory.guard = IR_UNKNOWN_GUARD;
        r->members[i]->final = whole->place;
        m->plan.wholes[r->members[i]->at] = whole;
    }
}

/* Takes the longest run from the first key on that makes one instruction. */
static void gather_run(merger *m, const uint64_t *keys, uint32_t count)
{
    access *lead = &m->batch[keys[0] & UINT16_MAX];
    run r;
    r.members[0] = lead;
    r.count = 1;
    r.size = r.used = lead->location.size;
    r.align = lead->align;
    r.first = r.last = lead->at;
    r.limit = lead->limit;
    unsigned best_count = 1, best_size = 0, best_align = 0;
    for (uint32_t i = 1; i < MIN(count, MAX_MEMBERS) && keys[i] >> 48 == keys[0] >> 48; i++) {
        access *a = &m->batch[keys[i] & UINT16_MAX];
        if (a->location.first - lead->location.first > r.size + max_hole(lead))
            break;
        unsigned size = try_to_add(m->f, &r, a) ? instruction_size(&r) : 0;
        if (size) {
            best_count = r.count;
            best_size = size;
            best_align = r.align;
        }
    }
    if (best_size)
        commit(m, &r, best_count, best_size, best_align);
}

static void merge_all(merger *m, ir_op op)
{
    uint32_t count = sort_by_address(m, op);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (!m->batch[m->keys[i] & UINT16_MAX].is_taken)
            gather_run(m, m->keys + i, count - i);
    }
}

static void finish_batch(merger *m)
{
    if (m->count > 1) {
        limit_stores(m);
        merge_all(m, ir_op_store);
        limit_loads(m);
        merge_all(m, ir_op_load);
    }
    m->count = 0;
}

static void note_access(merger *m, ir_value at)
{
    const ir_inst *inst = ir_def(m->f, at);
    access *a = &m->batch[m->count++];
    bool stays = !ir_has_property(inst, IR_IS_MEMORY);
    *a = (access){.at = at, .final = at, .op = stays ? ir_op_barrier : inst->op};
    if (!stays) {
        a->location = opt_location_of(m->f, inst);
        a->align = inst->imm.memory.align;
        /* A robust access must pass or fail its range check alone. */
        a->is_taken = m->f->robust_buffers && a->location.space == IR_SPACE_BUFFER;
        a->scope = inst->imm.memory.scope;
        a->guard = inst->op == ir_op_load ? inst->imm.memory.guard : 0;
        a->may_read_more = opt_is_read_only_load(inst) && opt_is_range_checked(m->f, inst);
        a->may_straddle = a->may_read_more && !ir_is(m->f, a->location.base, ir_op_phi) &&
                          !ir_is_placeless(ir_def(m->f, a->location.base));
        a->is_scalar = opt_is_read_only_load(inst) && !(inst->flags & IR_LIKELY_DIVERGENT);
    }
    if (m->count == m->capacity)
        finish_batch(m);
}

void opt_merge_accesses(ir_function *f)
{
    arena_mark mark = arena_save(f->scratch);
    merger m = {.f = f, .capacity = MIN(f->insts.count, MAX_BATCH)};
    m.batch = ARENA_NEW(f->scratch, access, m.capacity);
    m.keys = ARENA_NEW(f->scratch, uint64_t, m.capacity);
    m.scratch_indices = ARENA_NEW(f->scratch, uint16_t, 2 * m.capacity);
    const ir_inst *inst = f->insts.items + 1;
    for (ir_value at = 1, count = f->insts.count; at < count; at++, inst++) {
        if (ir_is_calculation(inst))
            continue;
        if (ir_has_property(inst, IR_IS_MEMORY | IR_IS_EFFECT) || inst->op == ir_op_image_read)
            note_access(&m, at);
        else if (ir_is_control(inst))
            finish_batch(&m);
    }
    finish_batch(&m);
    if (m.plan.wholes)
        opt_build_merged(f, &m.plan);
    arena_restore(f->scratch, mark);
}
