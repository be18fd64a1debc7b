/* Distances to the next use, read off the layout order and the loops.
 *
 * Branches are ignored: both sides of a divergent one run anyway. That makes a distance a look-up
 * in the temporary's list of uses, where an analysis would need a map for every block. */
#include "backend/spill/spiller.h"

static bool makes_constant(const mir_inst *inst)
{
    bool moves = inst->op == p_copy || inst->op == p_concat || inst->op == s_mov_b32 ||
                 inst->op == s_mov_b64 || inst->op == v_mov_b32;
    if (!moves || inst->def_count != 1 || inst->src_count > 4 || inst->flags & MIR_SDWA)
        return false;
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_const(*src) && src->kind != MIR_UNDEF)
            return false;
    }
    return true;
}

static void number_blocks(spiller *s)
{
    const mir_program *program = s->program;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        s->blocks[index].start = s->position_count;
        s->position_count += 2 * program->blocks.items[index].insts.count;
        s->blocks[index].end = s->position_count - 2;
    }
}

/* Two shortcuts of one length make the next, as in a skew binary number. */
static uint32_t add_loop(spiller *s, uint32_t start, uint32_t end, uint32_t parent)
{
    const spill_loop *loops = s->loops.items, *near = &loops[parent], *far = &loops[near->shortcut];
    bool are_equal = near->depth - far->depth == far->depth - loops[far->shortcut].depth;
    spill_loop loop = {start, end, parent, near->depth + 1, are_equal ? far->shortcut : parent, 0};
    ARRAY_PUSH(s->program->scratch, &s->loops, loop);
    return s->loops.count - 1;
}

static void find_loops(spiller *s)
{
    const mir_program *program = s->program;
    ARRAY_PUSH(program->scratch, &s->loops, (spill_loop){.end = UINT32_MAX});
    for (uint32_t index = 0, loop = 0; index < program->blocks.count; index++) {
        const mir_block *block = &program->blocks.items[index];
        while (s->loops.items[loop].end < s->blocks[index].start)
            loop = s->loops.items[loop].parent;
        if (mir_is_loop_header(block, index, s->cfg)) {
            uint32_t end = s->blocks[ARRAY_LAST(mir_preds(block, s->cfg))].end;
            loop = add_loop(s, s->blocks[index].start, end, loop);
        }
        s->blocks[index].loop = loop;
        int32_t peak = spill_share(s, program->liveness->blocks[index].peak);
        s->loops.items[loop].peak = MAX(s->loops.items[loop].peak, peak);
    }
    for (const spill_loop *loop = &ARRAY_LAST(&s->loops); loop != s->loops.items; loop--)
        s->loops.items[loop->parent].peak = MAX(s->loops.items[loop->parent].peak, loop->peak);
}

/* Counts it while there is no array yet. */
static void note_use(spiller *s, const mir_operand *src, uint32_t position)
{
    if (!spill_is_ours(s, src))
        return;
    uint32_t index = s->temps[src->value].end_of_uses++;
    if (s->uses)
        s->uses[index] = position;
}

static void note_phi_uses(spiller *s, uint32_t index)
{
    ARRAY_EACH (const uint32_t, succ, mir_succs(&s->program->blocks.items[index], s->cfg)) {
        const mir_block *block = &s->program->blocks.items[*succ];
        uint32_t edge =
            mir_is_phi(block->insts.items[0]) ? mir_pred_index(block, s->cfg, index) : 0;
        for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
            if (mir_cfg_of_phi(*phi) == s->cfg)
                note_use(s, &mir_srcs(*phi)[edge], s->blocks[index].end);
        }
    }
}

static void note_operands(spiller *s)
{
    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        uint32_t position = s->blocks[index].start;
        ARRAY_EACH (mir_inst *const, entry, &s->program->blocks.items[index].insts) {
            const mir_inst *inst = *entry;
            for (unsigned i = 0; i < inst->src_count && !mir_is_phi(inst); i++)
                note_use(s, &mir_srcs(inst)[i], position);
            MIR_EACH_DEF (def, inst) {
                if (!s->uses || !spill_is_ours(s, def))
                    continue;
                s->temps[def->value].def_position = s->temps[def->value].slot_from = position;
                s->temps[def->value].def_block = index;
                s->temps[def->value].size =
                    (uint8_t)spill_share(s, backend_demand_of(s->chip, def->bank, def->bytes));
                s->temps[def->value].constant = makes_constant(inst) ? inst : NULL;
            }
            position += 2;
        }
        note_phi_uses(s, index);
    }
}

void spill_survey(spiller *s)
{
    number_blocks(s);
    find_loops(s);
    note_operands(s);
    uint32_t total = 0;
    for (spill_temp *temp = s->temps; temp != s->temps + s->temp_count; temp++) {
        uint32_t count = temp->end_of_uses;
        temp->first_use = temp->next_use = temp->end_of_uses = total;
        total += count;
    }
    s->uses = ARENA_NEW(s->program->scratch, uint32_t, total);
    note_operands(s);
}

/* UINT32_MAX if there is none. */
static uint32_t first_use_from(const spiller *s, const spill_temp *temp, uint32_t position)
{
    uint32_t low = temp->first_use, high = temp->end_of_uses;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (s->uses[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < temp->end_of_uses ? s->uses[low] : UINT32_MAX;
}

bool spill_outlives_def(const spiller *s, uint32_t id, const spill_temp *other)
{
    return temp_set_has(s->program->liveness->blocks[other->def_block].out[s->cfg], id) ||
           first_use_from(s, &s->temps[id], other->def_position + 1) <=
               s->blocks[other->def_block].end;
}

static bool lacks(const spill_loop *loop, uint32_t position)
{
    return position < loop->start || position > loop->end;
}

uint32_t spill_loop_without(const spiller *s, uint32_t block, uint32_t position)
{
    const spill_loop *loops = s->loops.items;
    uint32_t loop = s->blocks[block].loop;
    if (!lacks(&loops[loop], position))
        return 0;
    while (lacks(&loops[loops[loop].parent], position))
        loop = lacks(&loops[loops[loop].shortcut], position) ? loops[loop].shortcut
                                                             : loops[loop].parent;
    return loop;
}

/* The innermost loop that has both the block and the position. */
static const spill_loop *loop_with(const spiller *s, uint32_t block, uint32_t position)
{
    uint32_t inner = spill_loop_without(s, block, position);
    return &s->loops.items[inner ? s->loops.items[inner].parent : s->blocks[block].loop];
}

uint64_t spill_distance(spiller *s, uint32_t id, uint32_t block, uint32_t position)
{
    uint32_t next = spill_next_use(s, id, position);
    const spill_loop *here = &s->loops.items[s->blocks[block].loop];
    if (next <= here->end)
        return next - position;

    const spill_temp *temp = &s->temps[id];
    const spill_loop *loop = loop_with(s, block, next), *again = s->loops.items;
    uint64_t distance = next - position;
    if (temp->next_use > temp->first_use)
        again = loop_with(s, block, s->uses[temp->next_use - 1]);
    /* An earlier use may come round again before that. */
    if (again->depth > loop->depth && temp->def_position < again->start) {
        loop = again;
        distance = loop->end - position + first_use_from(s, temp, loop->start) - loop->start;
    }
    return distance + (uint64_t)(here->depth - loop->depth) * SPILL_LEAVES_LOOP;
}
