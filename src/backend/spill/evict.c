/* Decide which values are in registers where, by evicting the one whose next use is furthest.
 *
 * A join keeps what all its predecessors kept, so only phis need code on its edges. A loop header
 * chooses afresh: it leaves out enough for the loop's peak to fit, beginning with what the loop
 * does not use, and both of its edges reload what they lack. A phi that is left out stays in
 * memory. */
#include "backend/spill/spiller.h"
#include "mir/build.h"

#include <stdlib.h>

typedef struct candidate {
    uint64_t score; /* the higher, the sooner it goes */
    uint32_t id;
    bool is_phi;
} candidate;

typedef struct evictor {
    spiller *s;
    uint32_t block;
    temp_set_builder residents;
    int32_t used;   /* by the residents */
    int32_t linear; /* VGPRs that linear ones have */
    ARRAY(candidate) candidates;
    mir_inst_array out;
} evictor;

static int32_t size_of(const spiller *s, uint32_t id)
{
    return s->temps[id].size;
}

static bool is_resident(const evictor *e, uint32_t id)
{
    return bitset_has(e->residents.words, id);
}

static void admit(evictor *e, uint32_t id)
{
    temp_set_add(&e->residents, id);
    e->used += size_of(e->s, id);
}

static void dismiss(evictor *e, uint32_t id)
{
    temp_set_remove(&e->residents, id);
    e->used -= size_of(e->s, id);
}

/* Making a constant again is cheaper than a reload, and that cheaper than a store and a reload. */
static uint64_t score_of(const evictor *e, uint32_t id, uint32_t position)
{
    const spill_temp *temp = &e->s->temps[id];
    uint64_t distance = spill_distance(e->s, id, e->block, position);
    uint64_t near = distance % SPILL_LEAVES_LOOP;
    return distance + near * (temp->constant ? 7 : temp->stored ? 1 : 0);
}

/* A slot that is read in a loop, and was filled before it, is needed until the loop ends. */
static mir_inst *make_reload(spiller *s, uint32_t id, uint32_t block, uint32_t position)
{
    spill_temp *temp = &s->temps[id];
    uint32_t loop = spill_loop_without(s, block, temp->def_position);
    temp->slot_until = MAX(temp->slot_until, loop ? s->loops.items[loop].end : position);
    temp->stored = !temp->constant;

    mir_operand value = mir_temp(s->program, id);
    mir_inst *reload =
        mir_make(s->program, p_reload, MIR_LIST(mir_new_temp(s->program, value.bank, value.bytes)),
                 MIR_EMPTY);
    reload->mods.imm = id;
    return reload;
}

/* The start of a block */

static uint64_t kept_by_all(const spiller *s, const u32_array *preds, temp_chunk chunk)
{
    for (uint32_t edge = 1; edge < preds->count && chunk.bits; edge++)
        chunk.bits &= temp_set_word(s->blocks[preds->items[edge]].at_exit, chunk.word);
    return chunk.bits;
}

/* Makes the residents those that are live, and that all these predecessors kept. */
static void inherit(evictor *e, const u32_array *preds, temp_set live_in)
{
    const spiller *s = e->s;
    if (!preds->count) {
        temp_set_load(&e->residents, (temp_set){0});
        e->used = 0;
        return;
    }
    const spill_block *first = &s->blocks[preds->items[0]];
    temp_set_load(&e->residents, first->at_exit);
    e->used = first->used;
    if (preds->count == 1 &&
        temp_set_is(s->program->liveness->blocks[preds->items[0]].out[s->cfg], live_in))
        return;
    for (uint32_t i = 0; i < first->at_exit.count; i++) {
        temp_chunk chunk = first->at_exit.chunks[i];
        uint64_t kept = kept_by_all(s, preds, chunk) & temp_set_word(live_in, chunk.word);
        for (uint64_t lost = chunk.bits & ~kept; lost; lost &= lost - 1)
            dismiss(e, chunk.word * 64 + lowest_bit(lost));
    }
}

/* Admits what the loop uses. Returns the demand of the live values that still are in no register.
 */
static int32_t admit_for_loop(evictor *e, const spill_loop *loop, temp_set live_in)
{
    spiller *s = e->s;
    int32_t left_out = 0;
    TEMP_SET_EACH(id, live_in)
    {
        if (!size_of(s, id) || is_resident(e, id))
            continue;
        if (spill_next_use(s, id, loop->start) <= loop->end)
            admit(e, id);
        else
            left_out += size_of(s, id);
    }
    return left_out;
}

static void propose(evictor *e, uint32_t id, bool is_phi)
{
    uint64_t score = score_of(e, id, e->s->blocks[e->block].start);
    ARRAY_PUSH(e->s->program->scratch, &e->candidates,
               (candidate){is_phi && score < SPILL_LEAVES_LOOP ? score / 4 : score, id, is_phi});
}

static int compare_candidates(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    if (x->score != y->score)
        return x->score < y->score ? -1 : 1;
    return x->id < y->id ? -1 : 1;
}

/* The sources of a phi in memory may pass through registers, so some are kept free for that. */
static void drop_candidates(evictor *e, const mir_block *block, int32_t demand, int32_t loop_excess)
{
    spiller *s = e->s;
    e->candidates.count = 0;
    temp_set residents = temp_set_peek(&e->residents);
    TEMP_SET_EACH(id, residents) propose(e, id, false);
    for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
        if (spill_is_ours(s, mir_defs(*phi)))
            propose(e, mir_defs(*phi)->value, true);
    }
    qsort(e->candidates.items, e->candidates.count, sizeof(candidate), compare_candidates);
    int32_t in_passing = 0;
    while (e->candidates.count && (loop_excess > 0 || demand + in_passing + e->linear > s->limit)) {
        candidate last = e->candidates.items[--e->candidates.count];
        demand -= size_of(s, last.id);
        loop_excess -= size_of(s, last.id);
        if (last.is_phi) {
            s->temps[last.id].phi_in_memory = true;
            in_passing = MAX(in_passing, size_of(s, last.id));
        } else {
            dismiss(e, last.id);
        }
    }
}

static void enter_block(evictor *e, const mir_block *block)
{
    spiller *s = e->s;
    const u32_array *preds = mir_preds(block, s->cfg);
    temp_set live_in = s->program->liveness->blocks[e->block].in[s->cfg];
    int32_t loop_excess = 0;
    if (mir_is_loop_header(block, e->block, s->cfg)) {
        const spill_loop *loop = &s->loops.items[s->blocks[e->block].loop];
        inherit(e, &(u32_array){preds->items, 1, 1}, live_in);
        loop_excess = loop->peak - s->limit - admit_for_loop(e, loop, live_in);
    } else {
        inherit(e, preds, live_in);
    }

    int32_t demand = e->used;
    for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++)
        demand += size_of(s, mir_defs(*phi)->value);
    if (demand && (loop_excess > 0 || demand + e->linear > s->limit))
        drop_candidates(e, block, demand, loop_excess);

    s->resident[e->block].in[s->cfg] = temp_set_freeze(&e->residents, s->program->scratch);
    for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
        const mir_operand *def = mir_defs(*phi);
        if (spill_is_ours(s, def) && !def->kill && !s->temps[def->value].phi_in_memory)
            admit(e, def->value);
    }
}

/* Instructions */

/* An instruction that needs more than the limit by itself gets all that there is. */
static void make_room(evictor *e, int32_t needed, uint32_t position)
{
    while (e->used + e->linear + needed > e->s->limit) {
        candidate furthest = {0};
        temp_set residents = temp_set_peek(&e->residents);
        TEMP_SET_EACH(id, residents)
        {
            uint64_t score = e->s->temps[id].in_use ? 0 : score_of(e, id, position) + 1;
            if (score > furthest.score)
                furthest = (candidate){.score = score, .id = id};
        }
        if (!furthest.id)
            return;
        dismiss(e, furthest.id);
    }
}

static void count_linear_vgprs(evictor *e, const mir_inst *inst)
{
    for (unsigned i = 0; i < inst->def_count + inst->src_count; i++) {
        const mir_operand *operand = &inst->operands[i];
        mir_demand size = backend_demand_of(e->s->chip, operand->bank, operand->bytes);
        if (mir_is_temp(*operand) && (inst->op == p_linear_end || !operand->kill))
            e->linear += (inst->op == p_linear_end ? -1 : 1) * spill_share(e->s, size);
    }
}

static void visit(evictor *e, mir_inst *inst, uint32_t position)
{
    spiller *s = e->s;
    int32_t needed = spill_share(s, backend_live_effect(s->program, inst).extra);
    MIR_EACH_SRC (src, inst) {
        if (!spill_is_ours(s, src) || s->temps[src->value].in_use)
            continue;
        s->temps[src->value].in_use = true;
        needed += is_resident(e, src->value) ? 0 : size_of(s, src->value);
    }
    make_room(e, needed, position);

    MIR_EACH_SRC (src, inst) {
        if (!spill_is_ours(s, src) || is_resident(e, src->value))
            continue;
        mir_inst *reload = make_reload(s, src->value, e->block, position);
        reload->line = inst->line;
        ARRAY_PUSH(s->program->scratch, &e->out, reload);
        admit(e, src->value);
    }
    MIR_EACH_SRC (src, inst) {
        if (!spill_is_ours(s, src))
            continue;
        s->temps[src->value].in_use = false;
        if (src->first_kill)
            dismiss(e, src->value);
    }
    MIR_EACH_DEF (def, inst) {
        if (spill_is_ours(s, def) && !def->kill)
            admit(e, def->value);
    }
    if (inst->op == p_linear_start || inst->op == p_linear_end)
        count_linear_vgprs(e, inst);
}

static void visit_block(evictor *e, mir_block *block)
{
    spiller *s = e->s;
    enter_block(e, block);
    e->out.count = 0;
    uint32_t position = s->blocks[e->block].start;
    ARRAY_EACH (mir_inst *, inst, &block->insts) {
        if (!mir_is_phi(*inst) && (*inst)->def_count + (*inst)->src_count)
            visit(e, *inst, position);
        ARRAY_PUSH(s->program->scratch, &e->out, *inst);
        position += 2;
    }
    s->blocks[e->block].at_exit = temp_set_freeze(&e->residents, s->program->scratch);
    s->blocks[e->block].used = e->used;
    mir_replace_insts(s->program, block, &e->out);
}

/* Edges */

static mir_inst *add_to_tail(spiller *s, uint32_t block, mir_inst *inst)
{
    ARRAY_PUSH(s->program->scratch, &s->blocks[block].tail, inst);
    return inst;
}

static void store_phi_source(spiller *s, uint32_t pred, const mir_operand *def, mir_operand src,
                             bool is_at_hand)
{
    spill_temp *phi = &s->temps[def->value];
    uint32_t position = s->blocks[pred].end;
    phi->slot_from = MIN(phi->slot_from, position);
    if (!spill_is_ours(s, &src)) {
        mir_operand copy = mir_new_temp(s->program, def->bank, def->bytes);
        add_to_tail(s, pred, mir_make(s->program, p_copy, MIR_LIST(copy), MIR_LIST(src)));
        src = copy;
    } else if (!is_at_hand) {
        add_to_tail(s, pred, make_reload(s, src.value, pred, position))->mods.target = def->value;
    }
    mir_inst *store = add_to_tail(s, pred, mir_make(s->program, p_spill, MIR_EMPTY, MIR_LIST(src)));
    store->mods.imm = store->mods.target = def->value;
}

/* Those that are in registers go first, which frees the registers that the others pass through. */
static void store_phi_sources(spiller *s, const mir_block *block, uint32_t pred, uint32_t edge)
{
    for (unsigned turn = 0; turn < 2; turn++) {
        for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
            const mir_operand *def = mir_defs(*phi);
            if (!spill_is_ours(s, def) || !s->temps[def->value].phi_in_memory)
                continue;
            mir_operand src = mir_srcs(*phi)[edge];
            bool is_at_hand =
                spill_is_ours(s, &src) && temp_set_has(s->blocks[pred].at_exit, src.value);
            bool is_itself = mir_is_temp(src) && src.value == def->value;
            if (src.kind != MIR_UNDEF && !is_itself && is_at_hand == !turn)
                store_phi_source(s, pred, def, src, is_at_hand);
        }
    }
}

static void reload_on_edge(evictor *e, uint32_t pred, uint32_t id)
{
    if (is_resident(e, id))
        return;
    temp_set_add(&e->residents, id);
    add_to_tail(e->s, pred, make_reload(e->s, id, pred, e->s->blocks[pred].end));
}

static void connect_edge(evictor *e, uint32_t index, uint32_t edge)
{
    spiller *s = e->s;
    const mir_block *block = &s->program->blocks.items[index];
    uint32_t pred = mir_preds(block, s->cfg)->items[edge];
    bool is_header = mir_is_loop_header(block, index, s->cfg);
    if (!is_header && !mir_is_phi(block->insts.items[0]))
        return;
    store_phi_sources(s, block, pred, edge);

    temp_set_load(&e->residents, s->blocks[pred].at_exit);
    if (is_header) {
        TEMP_SET_EACH(id, s->resident[index].in[s->cfg])
        reload_on_edge(e, pred, (uint32_t)id);
    }
    for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
        const mir_operand *def = mir_defs(*phi);
        if (spill_is_ours(s, def) && !s->temps[def->value].phi_in_memory &&
            spill_is_ours(s, &mir_srcs(*phi)[edge]))
            reload_on_edge(e, pred, mir_srcs(*phi)[edge].value);
    }
}

void spill_evict(spiller *s)
{
    mir_program *program = s->program;
    evictor e = {.s = s, .residents = temp_set_begin(program->scratch, s->temp_count)};
    for (; e.block < program->blocks.count; e.block++) {
        if (spill_covers(s, &program->blocks.items[e.block]))
            visit_block(&e, &program->blocks.items[e.block]);
    }
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        for (uint32_t edge = 0; edge < mir_preds(&program->blocks.items[index], s->cfg)->count;
             edge++)
            connect_edge(&e, index, edge);
    }
}
