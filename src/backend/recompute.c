/* Compute cheap values again where keeping them would cost occupancy.
 *
 * Value numbering and hoisting share an index plus a constant, its bounds test, or a byte of a
 * dword between uses that lie far apart, and an unrolled loop has dozens of each. One instruction
 * brings such a value back, from sources that live on anyway or that many such values have in
 * common. We take lifetimes to be intervals in layout order, and first work out the demand if every
 * long gap between uses were freed. If that wins enough waves, we free the gaps that stand in the
 * way of those waves, by putting a copy of the def before the use that ends the gap.
 *
 * Requires: liveness, before spilling.
 * Ensures:  the same.
 * Cost:     nothing at a good occupancy; else two walks, and if it pays a third and liveness again.
 */
#include "backend/backend.h"
#include "backend/liveness.h"
#include "backend/scope.h"
#include "mir/build.h"

enum { LONG_GAP = 24, MAX_CHAIN = 4, NO_LOOP = 0 };

/* Positions count instructions in layout order. */
typedef struct lifetime {
    const mir_inst *def;
    uint32_t block;
    uint32_t end;              /* the last use, or the end of a loop that it must outlast */
    uint32_t needed;           /* the same, once its readers are recomputed */
    uint32_t previous;         /* in a walk: the def, or the latest use */
    uint32_t copy, copy_block; /* the latest recomputation, or 0 */
    uint8_t cheap_readers;     /* counted up to 255 */
    uint8_t chain;             /* instructions that recompute it; 0 if it is to be kept */
    bool is_pinned;
} lifetime;

typedef struct block_span {
    uint32_t start;
    uint32_t loop, outer_loop; /* headers: of its innermost loop, and for a header the next one */
} block_span;

typedef struct planner {
    mir_program *program;
    backend_scopes scopes;
    block_span *blocks;
    lifetime *temps;
    uint32_t position_count;
    mir_demand *change;  /* by position: how the demand differs from here on */
    mir_demand *crowded; /* by position: how many earlier ones are short of registers */
    mir_inst_array stream;
} planner;

static void find_spans(planner *p)
{
    const mir_program *program = p->program;
    uint32_t loop = NO_LOOP;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_block *block = &program->blocks.items[index];
        while (p->scopes.loop_end[loop] < index)
            loop = p->blocks[loop].outer_loop;
        bool is_header = block->linear_preds.count && ARRAY_LAST(&block->linear_preds) >= index;
        p->blocks[index] = (block_span){p->position_count, is_header ? index : loop, loop};
        loop = p->blocks[index].loop;
        p->position_count += block->insts.count;
    }
    p->blocks[program->blocks.count].start = p->position_count;
}

/* How long a use keeps a value: to the end of every loop that it is in and the def is not. */
static uint32_t kept_until(const planner *p, uint32_t def_block, uint32_t block, uint32_t position)
{
    for (uint32_t loop = p->blocks[block].loop; loop > def_block; loop = p->blocks[loop].outer_loop)
        position = p->blocks[p->scopes.loop_end[loop] + 1].start - 1;
    return position;
}

static bool is_cheap(const mir_inst *inst)
{
    const isa_op_info *info = mir_info(inst->op);
    bool is_copy = inst->op == p_copy && mir_defs(inst)[0].bank == MIR_VGPR;
    if (inst->def_count != 1 || (info->cycle_class != ISA_CLASS_VALU && !is_copy) ||
        info->properties & (ISA_CROSS_LANE | ISA_TIED | ISA_SIDE_EFFECT | ISA_WRITES_EXEC) ||
        inst->flags & (MIR_DPP16 | MIR_DPP8))
        return false;
    for (unsigned i = 0; i <= inst->src_count; i++) {
        if (inst->operands[i].fixed || inst->operands[i].bank == MIR_LINEAR_VGPR)
            return false;
    }
    return true;
}

/* A compare under other lanes differs in the bits of inactive ones, which these do not read. */
static bool reads_only_active_bits(const mir_inst *user, const mir_operand *mask)
{
    const isa_op_info *info = mir_info(user->op);
    const mir_operand *srcs = mir_srcs(user);
    unsigned slot = (unsigned)(mask - srcs);
    switch (user->op) {
    case s_and_saveexec_b32:
    case s_and_saveexec_b64: return true;
    case s_and_b32:
    case s_and_b64: return srcs[!slot].kind == MIR_REGISTER && srcs[!slot].reg == ISA_EXEC * 4;
    default: return slot < info->src_count && info->src_types[slot] == ISA_LANE_MASK;
    }
}

static void measure_block(planner *p, uint32_t index)
{
    const mir_block *block = &p->program->blocks.items[index];
    bool can_compute = block->logical;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const mir_inst *inst = block->insts.items[i];
        uint32_t position = p->blocks[index].start + i;
        bool cheap = is_cheap(inst), is_phi = mir_is_phi(inst);
        MIR_EACH_SRC (src, inst) {
            if (!mir_is_temp(*src))
                continue;
            lifetime *life = &p->temps[src->value];
            if (life->end < position) /* else it is kept for these very loops */
                life->end = kept_until(p, life->block, index, position);
            life->cheap_readers += cheap && life->cheap_readers < UINT8_MAX;
            life->is_pinned |= is_phi; /* perhaps over a back edge, before its def */
            if (life->chain &&
                (is_phi || !can_compute || !scope_reaches_wave(&p->scopes, life->block, index) ||
                 !scope_reaches_lanes(&p->scopes, life->block, index) ||
                 (src->bank == MIR_SGPR && !reads_only_active_bits(inst, src))))
                life->chain = 0;
        }
        MIR_EACH_DEF (def, inst) {
            if (!mir_is_temp(*def))
                continue;
            lifetime *life = &p->temps[def->value];
            *life =
                (lifetime){inst, index, .previous = position, .chain = cheap && !life->is_pinned};
        }
        can_compute &= !mir_writes_exec(inst);
    }
}

static mir_demand size_of(const planner *p, mir_operand temp)
{
    return backend_demand_of(p->program->launch.chip, temp.bank, temp.bytes);
}

static void add_demand(const planner *p, uint32_t from, uint32_t to, mir_demand size)
{
    p->change[from] = demand_add(p->change[from], size);
    p->change[to] = demand_sub(p->change[to], size);
}

/* Decides whether a cheap value's sources are worth keeping in its stead, and if so keeps them. */
static void choose_sources(const planner *p, lifetime *life)
{
    MIR_EACH_SRC (src, life->def) {
        const lifetime *source = &p->temps[mir_is_temp(*src) ? src->value : 0];
        if (source->chain)
            life->chain = MAX(life->chain, source->chain + 1);
        else if (src->bank == MIR_VGPR && mir_is_temp(*src) && source->end < life->end &&
                 source->cheap_readers < 2)
            life->chain = UINT8_MAX;
    }
    if (life->chain > MAX_CHAIN) {
        life->chain = 0;
        return;
    }
    MIR_EACH_SRC (src, life->def) {
        lifetime *source = &p->temps[mir_is_temp(*src) ? src->value : 0];
        uint32_t kept = MAX(source->end, source->needed);
        if (mir_is_temp(*src) && !source->chain && kept < life->end) {
            add_demand(p, kept, life->end, size_of(p, *src));
            source->needed = life->end;
        }
    }
}

static void free_gap(const planner *p, mir_operand temp, uint32_t from, uint32_t to)
{
    if (to - from >= LONG_GAP)
        add_demand(p, from, to, demand_sub((mir_demand){0}, size_of(p, temp)));
}

static void plan_block(const planner *p, uint32_t index)
{
    const mir_inst_array *insts = &p->program->blocks.items[index].insts;
    for (uint32_t i = 0; i < insts->count; i++) {
        const mir_inst *inst = insts->items[i];
        uint32_t position = p->blocks[index].start + i;
        MIR_EACH_SRC (src, inst) {
            lifetime *life = &p->temps[mir_is_temp(*src) ? src->value : 0];
            if (!life->chain)
                continue;
            free_gap(p, *src, life->previous, position);
            life->previous = position;
        }
        if (inst->def_count && mir_is_temp(mir_defs(inst)[0]) &&
            p->temps[mir_defs(inst)[0].value].chain)
            choose_sources(p, &p->temps[mir_defs(inst)[0].value]);
    }
}

/* The peak if every long gap were freed. */
static mir_demand plan(const planner *p)
{
    const mir_program *program = p->program;
    for (uint32_t index = 0; index < program->blocks.count; index++)
        plan_block(p, index);
    for (uint32_t id = 1; id < program->temps.count; id++) {
        const lifetime *life = &p->temps[id];
        if (life->chain && life->end > life->previous)
            free_gap(p, mir_temp(program, id), life->previous, life->end);
    }
    mir_demand peak = {0}, change = {0};
    for (uint32_t index = 0, position = 0; index < program->blocks.count; index++) {
        const mir_demand *demand = program->liveness->blocks[index].demand;
        for (; position < p->blocks[index + 1].start; position++) {
            change = demand_add(change, p->change[position]);
            peak = demand_max(peak, demand_add(*demand++, change));
        }
    }
    return peak;
}

static void count_crowded(const planner *p, isa_register_count limit)
{
    enum { HEADROOM = 4 }; /* for the sources that now live longer */
    const mir_program *program = p->program;
    mir_demand count = p->crowded[0] = (mir_demand){0};
    for (uint32_t index = 0, position = 0; index < program->blocks.count; index++) {
        const mir_demand *demand = program->liveness->blocks[index].demand;
        for (; position < p->blocks[index + 1].start; demand++) {
            count.sgprs += demand->sgprs + HEADROOM > limit.sgprs;
            count.vgprs += demand->vgprs + HEADROOM > limit.vgprs;
            p->crowded[++position] = count;
        }
    }
}

static bool should_free(const planner *p, mir_operand temp, uint32_t from, uint32_t to)
{
    mir_demand crowded = demand_sub(p->crowded[to], p->crowded[from]);
    return to - from >= LONG_GAP && (temp.bank == MIR_SGPR ? crowded.sgprs : crowded.vgprs);
}

/* Makes a source read the latest copy of its value, or a new one. Chains are short. */
static void serve_source(planner *p, mir_operand *src, uint32_t block, uint32_t position)
{
    lifetime *life = &p->temps[mir_is_temp(*src) ? src->value : 0];
    if (!life->chain)
        return;
    uint32_t holder = life->copy ? life->copy_block : life->block, since = life->previous;
    life->previous = position;
    if (should_free(p, *src, since, kept_until(p, holder, block, position)) ||
        !scope_reaches_wave(&p->scopes, holder, block) ||
        !scope_reaches_lanes(&p->scopes, holder, block)) {
        const mir_inst *def = life->def;
        mir_operand fresh = mir_new_temp(p->program, src->bank, src->bytes);
        mir_inst *again = mir_make(p->program, def->op, MIR_LIST(fresh),
                                   (mir_list){mir_srcs(def), def->src_count});
        *again = *def;
        MIR_EACH_SRC (inner, again)
            serve_source(p, inner, block, position);
        ARRAY_PUSH(p->program->arena, &p->stream, again);
        life->copy = fresh.value;
        life->copy_block = block;
    }
    src->value = life->copy ? life->copy : src->value;
}

/* Copies are made from a def as it was, before its own sources were served. */
static void begin_lifetime(const planner *p, const mir_inst *inst, uint32_t position)
{
    lifetime *life =
        &p->temps[inst->def_count && mir_is_temp(mir_defs(inst)[0]) ? mir_defs(inst)[0].value : 0];
    if (!life->chain)
        return;
    size_t size = sizeof *inst + sizeof(mir_operand) * (1u + inst->src_count);
    life->def = memcpy(arena_alloc(p->program->scratch, size), inst, size);
    life->previous = position;
}

static void rewrite_block(planner *p, uint32_t index)
{
    mir_inst_array *insts = &p->program->blocks.items[index].insts;
    p->stream = (mir_inst_array){0};
    ARRAY_RESERVE(p->program->arena, &p->stream, insts->count);
    for (uint32_t i = 0; i < insts->count; i++) {
        uint32_t position = p->blocks[index].start + i;
        begin_lifetime(p, insts->items[i], position);
        MIR_EACH_SRC (src, insts->items[i])
            serve_source(p, src, index, position);
        ARRAY_PUSH(p->program->arena, &p->stream, insts->items[i]);
    }
    *insts = p->stream;
}

/* Waves are worth instructions only while they are too few to keep the units busy, and if they get
 * noticeably more. Anything is better than spilling. */
static bool pays(const mir_program *program, mir_demand planned)
{
    mir_demand peak = program->liveness->peak;
    isa_register_count limit = backend_register_limit(program);
    unsigned waves = backend_waves_for(program, peak);
    bool are_few = waves * 4 <= program->launch.chip->max_waves_per_simd * 3u;
    return (are_few && backend_waves_for(program, planned) * 8 >= waves * 9) ||
           (peak.sgprs > limit.sgprs && planned.sgprs < peak.sgprs) ||
           (peak.vgprs > limit.vgprs && planned.vgprs < peak.vgprs);
}

void backend_recompute(mir_program *program)
{
    if (!pays(program, (mir_demand){0}))
        return;
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    planner p = {
        .program = program,
        .scopes = backend_find_scopes(program),
        .blocks = ARENA_NEW(scratch, block_span, program->blocks.count + 1),
        .temps = ARENA_ZEROED(scratch, lifetime, program->temps.count),
    };
    find_spans(&p);
    for (uint32_t index = 0; index < program->blocks.count; index++)
        measure_block(&p, index);
    p.change = ARENA_ZEROED(scratch, mir_demand, p.position_count + 1);
    mir_demand planned = plan(&p);
    if (pays(program, planned)) {
        p.crowded = p.change;
        count_crowded(&p,
                      isa_register_budget(&program->launch, backend_waves_for(program, planned)));
        for (uint32_t index = 0; index < program->blocks.count; index++)
            rewrite_block(&p, index);
        backend_remove_dead_code(program);
        backend_find_liveness(program);
    }
    arena_restore(scratch, mark);
}
