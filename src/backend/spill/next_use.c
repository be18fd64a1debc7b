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
            ARRAY_PUSH(program->scratch, &s->loops,
                       (spill_loop){s->blocks[index].start, end, loop, 0});
            loop = s->loops.count - 1;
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

uint64_t spill_distance(spiller *s, uint32_t id, uint32_t block, uint32_t position)
{
    spill_temp *temp = &s->temps[id];
    while (temp->next_use < temp->end_of_uses && s->uses[temp->next_use] < position)
        temp->next_use++;
    uint32_t next = temp->next_use < temp->end_of_uses ? s->uses[temp->next_use] : UINT32_MAX;
    uint32_t previous = temp->next_use > temp->first_use ? s->uses[temp->next_use - 1] : 0;

    uint64_t penalty = 0;
    const spill_loop *loop = &s->loops.items[s->blocks[block].loop];
    for (; next > loop->end; loop = &s->loops.items[loop->parent]) {
        if (temp->def_position < loop->start && previous >= loop->start)
            return penalty + loop->end - position + first_use_from(s, temp, loop->start) -
                   loop->start;
        penalty += SPILL_LEAVES_LOOP;
    }
    return penalty + next - position;
}
