/* One forward walk carries the current name of each value that has had several.
 *
 * A join gets a phi for a value that is live there and whose predecessors disagree about its name.
 * A loop header cannot wait for its back edge, so it gets one for each live value that is redefined
 * anywhere in the loop. Blocks where no value has another name are not even read. */
#include "backend/repair_ssa.h"

#include "mir/build.h"

typedef struct renaming {
    uint32_t original, name;
} renaming;

typedef ARRAY(renaming) renaming_array;

typedef struct value_state {
    uint32_t name; /* in the current block; 0 if still its own */
    uint32_t agreeing_preds;
    mir_inst *phi; /* that the current block starts with, for this value */
} value_state;

typedef struct repair {
    mir_program *program;
    const redefinition_array *redefinitions;
    const live_block *live;
    uint32_t temp_count; /* before the repair */
    uint32_t *state_of;  /* by original or other name: an index into `states`, or 0 */
    value_state *states; /* of the values that are redefined */
    uint32_t *originals; /* by index into `states` */
    /* The block of a value's next redefinition, or UINT32_MAX: from here, and after each one. */
    uint32_t *next_block, *later_block;
    u32_array renamed;       /* the states that have a name */
    renaming_array *at_exit; /* by block */
    mir_inst_array new_phis;
    uint32_t block, next_redefinition;
} repair;

static value_state *state_of(const repair *r, uint32_t id)
{
    return &r->states[r->state_of[id]];
}

static mir_cfg cfg_of(const repair *r, uint32_t id)
{
    return mir_cfg_of(r->program->temps.items[id].bank);
}

static void set_name(repair *r, uint32_t id, uint32_t name)
{
    if (!state_of(r, id)->name)
        ARRAY_PUSH(r->program->scratch, &r->renamed, r->state_of[id]);
    state_of(r, id)->name = name;
}

static void rename_source(const repair *r, mir_operand *src)
{
    if (mir_is_temp(*src) && src->value < r->temp_count && state_of(r, src->value)->name &&
        r->originals[r->state_of[src->value]] == src->value)
        src->value = state_of(r, src->value)->name;
}

static bool is_redefinition(const repair *r, const mir_operand *def)
{
    return mir_is_temp(*def) && def->value < r->temp_count && r->state_of[def->value] &&
           r->originals[r->state_of[def->value]] != def->value;
}

static bool needs_name(const repair *r, uint32_t original, mir_cfg cfg)
{
    return cfg_of(r, original) == cfg && !state_of(r, original)->phi &&
           temp_set_has(r->live[r->block].in[cfg], original);
}

/* Its sources name the original, until the predecessors' names are filled in. */
static void add_phi(repair *r, uint32_t original, mir_cfg cfg)
{
    mir_program *program = r->program;
    mir_operand value = mir_temp(program, original);
    uint32_t pred_count = mir_preds(&program->blocks.items[r->block], cfg)->count;
    mir_inst *phi = mir_new_inst(program, cfg == MIR_LOGICAL ? p_phi : p_linear_phi, 1, pred_count);
    mir_defs(phi)[0] = mir_new_temp(program, value.bank, value.bytes);
    MIR_EACH_SRC (src, phi)
        *src = value;
    set_name(r, original, mir_defs(phi)[0].value);
    state_of(r, original)->phi = phi;
    ARRAY_PUSH(program->scratch, &r->new_phis, phi);
}

static void add_loop_phis(repair *r, mir_cfg cfg, uint32_t latch)
{
    if (r->next_redefinition == r->redefinitions->count ||
        r->redefinitions->items[r->next_redefinition].block > latch)
        return;
    TEMP_SET_EACH(id, r->live[r->block].in[cfg])
    {
        if (r->next_block[r->state_of[id]] <= latch && !state_of(r, id)->phi)
            add_phi(r, id, cfg);
    }
}

static void join_names(repair *r, mir_cfg cfg)
{
    const mir_block *block = &r->program->blocks.items[r->block];
    const u32_array *preds = mir_preds(block, cfg);
    uint32_t earlier_preds = preds->count, first_renamed = r->renamed.count;
    if (mir_is_loop_header(block, r->block, cfg))
        add_loop_phis(r, cfg, preds->items[--earlier_preds]);

    for (uint32_t edge = 0; edge < earlier_preds; edge++) {
        ARRAY_EACH (const renaming, entry, &r->at_exit[preds->items[edge]]) {
            value_state *state = state_of(r, entry->original);
            if (!state->name && needs_name(r, entry->original, cfg))
                set_name(r, entry->original, entry->name);
            state->agreeing_preds += state->name == entry->name && cfg_of(r, entry->name) == cfg;
        }
    }
    for (uint32_t i = first_renamed; i < r->renamed.count; i++) {
        const value_state *state = &r->states[r->renamed.items[i]];
        if (!state->phi && state->agreeing_preds != earlier_preds)
            add_phi(r, r->originals[r->renamed.items[i]], cfg);
    }
    for (uint32_t edge = 0; edge < earlier_preds && r->new_phis.count; edge++) {
        ARRAY_EACH (const renaming, entry, &r->at_exit[preds->items[edge]]) {
            mir_inst *phi = state_of(r, entry->original)->phi;
            if (phi && mir_cfg_of_phi(phi) == cfg)
                mir_srcs(phi)[edge].value = entry->name;
        }
    }
}

static void prepend_new_phis(repair *r, mir_block *block)
{
    uint32_t count = r->new_phis.count;
    ARRAY_RESERVE(r->program->arena, &block->insts, count);
    memmove(block->insts.items + count, block->insts.items,
            sizeof(mir_inst *) * block->insts.count);
    memcpy(block->insts.items, r->new_phis.items, sizeof(mir_inst *) * count);
    block->insts.count += count;
    r->new_phis.count = 0;
}

static void rename_successor_phis(const repair *r, const mir_block *block, mir_cfg cfg)
{
    ARRAY_EACH (const uint32_t, index, mir_succs(block, cfg)) {
        const mir_block *succ = &r->program->blocks.items[*index];
        if (!mir_is_phi(succ->insts.items[0]))
            continue;
        uint32_t edge = mir_pred_index(succ, cfg, r->block);
        for (mir_inst **phi = succ->insts.items; mir_is_phi(*phi); phi++) {
            if (mir_cfg_of_phi(*phi) == cfg)
                rename_source(r, &mir_srcs(*phi)[edge]);
        }
    }
}

static void rename_body(repair *r, const mir_block *block, uint32_t first)
{
    for (uint32_t i = first; i < block->insts.count; i++) {
        const mir_inst *inst = block->insts.items[i];
        MIR_EACH_SRC (src, inst)
            rename_source(r, src);
        MIR_EACH_DEF (def, inst) {
            if (is_redefinition(r, def))
                set_name(r, def->value, def->value);
        }
    }
}

static void leave_block(repair *r)
{
    renaming_array *exit = &r->at_exit[r->block];
    exit->items = ARENA_NEW(r->program->scratch, renaming, r->renamed.count);
    ARRAY_EACH (const uint32_t, index, &r->renamed) {
        exit->items[exit->count++] = (renaming){r->originals[*index], r->states[*index].name};
        r->states[*index] = (value_state){0};
    }
    r->renamed.count = 0;
}

/* Returns whether the block has any. */
static bool pass_redefinitions(repair *r)
{
    const redefinition *items = r->redefinitions->items;
    uint32_t first = r->next_redefinition, i = first;
    for (; i < r->redefinitions->count && items[i].block == r->block; i++)
        r->next_block[r->state_of[items[i].original]] = r->later_block[i];
    r->next_redefinition = i;
    return i != first;
}

static void repair_block(repair *r, mir_block *block)
{
    uint32_t phi_count = 0;
    for (; mir_is_phi(block->insts.items[phi_count]); phi_count++) {
        const mir_operand *def = mir_defs(block->insts.items[phi_count]);
        if (is_redefinition(r, def)) {
            set_name(r, def->value, def->value);
            state_of(r, def->value)->phi = block->insts.items[phi_count];
        }
    }
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        join_names(r, cfg);

    if (!pass_redefinitions(r) && !r->renamed.count)
        return;

    rename_body(r, block, phi_count);
    if (r->new_phis.count)
        prepend_new_phis(r, block);
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        rename_successor_phis(r, block, cfg);
    leave_block(r);
}

static void list_redefined(repair *r)
{
    uint32_t state_count = 1;
    r->next_block[0] = UINT32_MAX;
    for (uint32_t i = r->redefinitions->count; i--;) {
        const redefinition *entry = &r->redefinitions->items[i];
        if (!r->state_of[entry->original]) {
            r->originals[state_count] = entry->original;
            r->next_block[state_count] = UINT32_MAX;
            r->state_of[entry->original] = state_count++;
        }
        uint32_t state = r->state_of[entry->name] = r->state_of[entry->original];
        r->later_block[i] = r->next_block[state];
        r->next_block[state] = entry->block;
    }
}

void backend_repair_ssa(mir_program *program, const redefinition_array *redefinitions,
                        const live_block *blocks)
{
    if (!redefinitions->count)
        return;
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    repair r = {.program = program,
                .redefinitions = redefinitions,
                .live = blocks,
                .temp_count = program->temps.count,
                .state_of = ARENA_ZEROED(scratch, uint32_t, program->temps.count),
                .states = ARENA_ZEROED(scratch, value_state, redefinitions->count + 1),
                .originals = ARENA_ZEROED(scratch, uint32_t, redefinitions->count + 1),
                .next_block = ARENA_NEW(scratch, uint32_t, redefinitions->count + 1),
                .later_block = ARENA_NEW(scratch, uint32_t, redefinitions->count),
                .at_exit = ARENA_ZEROED(scratch, renaming_array, program->blocks.count)};
    list_redefined(&r);
    for (; r.block < program->blocks.count; r.block++)
        repair_block(&r, &program->blocks.items[r.block]);
    arena_restore(scratch, mark);
}
