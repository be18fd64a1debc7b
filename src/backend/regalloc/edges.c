/* Carry the register file from block to block.
 *
 * Each CFG has its own part of the file, which passes from one of its blocks to the next in layout
 * order and changes only by the difference of their live sets. A block starts with things where one
 * of its predecessors, its model, left them. Where another predecessor left a value elsewhere it
 * has another name there, so the repair of SSA gives it a phi, which will become a copy on that
 * edge. Linear VGPRs start, move and end only where every path passes, so they need none of this.
 */
#include "backend/regalloc/allocator.h"
#include "backend/subdword.h"
#include "mir/build.h"

mir_operand ra_new_temp(ra_state *ra, mir_bank bank, unsigned bytes)
{
    ARRAY_PUSH(ra->program->scratch, &ra->temps, (ra_temp){0});
    return mir_new_temp(ra->program, bank, bytes);
}

mir_operand ra_name_after_move(ra_state *ra, const ra_move *move)
{
    mir_class class = ra->program->temps.items[move->id];
    mir_operand name = ra_new_temp(ra, class.bank, class.bytes);
    name.reg = ra_temp_of(ra, name.value)->home = move->to;
    ARRAY_PUSH(ra->program->scratch, &ra->redefinitions,
               (redefinition){name.value, move->id, ra->block});
    return name;
}

void ra_apply_moves(ra_state *ra)
{
    ARRAY_EACH (const ra_move, move, &ra->moves)
        ra_vacate(ra->file, move->from, ra_bytes_of(ra, move->id));
    ARRAY_EACH (const ra_move, move, &ra->moves) {
        mir_class class = ra->program->temps.items[move->id];
        ra_temp *temp = ra_temp_of(ra, move->id);
        if (class.bank != MIR_LINEAR_VGPR)
            ARRAY_PUSH(ra->program->scratch, &ra->moved[mir_cfg_of(class.bank)], move->id);
        temp->reg = move->to;
        ra_occupy(ra->file, move->to, class.bytes, move->id);
        ra_set_add(&ra->touched, move->to / 4, ra_dwords(class.bytes));
    }
}

/* Occupies or vacates the registers of what is in one set and not in the other. */
static inline void change_difference(ra_state *ra, temp_set set, temp_set other, bool occupy)
{
    uint32_t k = 0;
    for (uint32_t i = 0; i < set.count; i++) {
        temp_chunk chunk = set.chunks[i];
        while (k < other.count && other.chunks[k].word < chunk.word)
            k++;
        if (k < other.count && other.chunks[k].word == chunk.word)
            chunk.bits &= ~other.chunks[k].bits;
        for (; chunk.bits; chunk.bits &= chunk.bits - 1) {
            uint32_t id = chunk.word * 64 + lowest_bit(chunk.bits);
            mir_class class = ra->program->temps.items[id];
            if (class.bank == MIR_LINEAR_VGPR)
                continue;
            if (occupy)
                ra_occupy(ra->file, ra_temp_of(ra, id)->reg, class.bytes, id);
            else
                ra_vacate(ra->file, ra_temp_of(ra, id)->reg, class.bytes);
        }
    }
}

/* The model is the predecessor that has moved least, as far as age tells. */
static ra_layout choose_model(ra_state *ra, mir_cfg cfg)
{
    const u32_array *preds = mir_preds(&ra->program->blocks.items[ra->block], cfg);
    ra_layout oldest = {0};
    for (uint32_t edge = 0; edge < preds->count && preds->items[edge] < ra->block; edge++) {
        ra_layout layout = ra->blocks[preds->items[edge]].at_exit[cfg];
        if (!edge || layout.serial < oldest.serial) {
            oldest = layout;
            ra->blocks[ra->block].model_edge[cfg] = edge;
        }
    }
    return oldest;
}

static void enter_on(ra_state *ra, mir_cfg cfg)
{
    temp_set in = ra->live[ra->block].in[cfg], held = ra->held[cfg];
    ra_layout old = ra->layout[cfg], new = ra->layout[cfg] = choose_model(ra, cfg);
    if (new.serial == old.serial) {
        if (!temp_set_is(in, held)) {
            change_difference(ra, held, in, false);
            change_difference(ra, in, held, true);
        }
        return;
    }
    change_difference(ra, held, (temp_set){0}, false);
    for (uint32_t i = 0; i < old.count; i++)
        ra_temp_of(ra, old.moves[i].id)->reg = old.moves[i].from;
    for (uint32_t i = 0; i < new.count; i++)
        ra_temp_of(ra, new.moves[i].id)->reg = new.moves[i].to;
    change_difference(ra, in, (temp_set){0}, true);
}

void ra_enter_block(ra_state *ra)
{
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(&ra->program->blocks.items[ra->block]); cfg++)
        enter_on(ra, cfg);
}

/* Sends the temporary home for now, so that it is listed only once. */
static void list_if_away(ra_state *ra, uint32_t id, temp_set out, ra_move *moves, uint32_t *count)
{
    ra_temp *temp = ra_temp_of(ra, id);
    if (temp->reg != temp->home && temp_set_has(out, id))
        moves[(*count)++] = (ra_move){id, temp->home, temp->reg};
    temp->reg = temp->home;
}

static void make_layout(ra_state *ra, mir_cfg cfg)
{
    ra_layout old = ra->layout[cfg];
    ra_move *moves = ARENA_NEW(ra->program->scratch, ra_move, old.count + ra->moved[cfg].count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < old.count; i++)
        list_if_away(ra, old.moves[i].id, ra->held[cfg], moves, &count);
    ARRAY_EACH (const uint32_t, id, &ra->moved[cfg])
        list_if_away(ra, *id, ra->held[cfg], moves, &count);
    for (uint32_t i = 0; i < count; i++)
        ra_temp_of(ra, moves[i].id)->reg = moves[i].to;
    ra->layout[cfg] = (ra_layout){moves, count, count ? ++ra->layout_count : 0};
    ra->moved[cfg].count = 0;
}

void ra_leave_block(ra_state *ra)
{
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(&ra->program->blocks.items[ra->block]); cfg++) {
        ra->held[cfg] = ra->live[ra->block].out[cfg];
        if (ra->moved[cfg].count)
            make_layout(ra, cfg);
        ra->blocks[ra->block].at_exit[cfg] = ra->layout[cfg];
    }
}

/* A phi from the repair lies where the block's model left the value. */
static void place_new_phis(ra_state *ra, uint32_t first_new)
{
    for (uint32_t index = 0; index < ra->program->blocks.count; index++) {
        for (mir_inst **phi = ra->program->blocks.items[index].insts.items; mir_is_phi(*phi);
             phi++) {
            mir_operand *def = mir_defs(*phi);
            if (def->value < first_new)
                break;
            uint32_t edge = ra->blocks[index].model_edge[mir_cfg_of_phi(*phi)];
            def->reg = ra_temp_of(ra, mir_srcs(*phi)[edge].value)->home;
            def->late = ra_is_part(def->bytes) && backend_shares_dwords(ra->chip);
            ra_temp_of(ra, def->value)->home = def->reg;
        }
    }
}

void ra_connect_blocks(ra_state *ra)
{
    mir_program *program = ra->program;
    uint32_t first_new = program->temps.count;
    backend_repair_ssa(program, &ra->redefinitions, ra->live);
    if (program->temps.count > first_new) {
        ARRAY_RESERVE(program->scratch, &ra->temps, program->temps.count - first_new);
        place_new_phis(ra, first_new);
    }
    ARRAY_EACH (const mir_block, block, &program->blocks) {
        for (mir_inst **phi = block->insts.items; mir_is_phi(*phi); phi++) {
            MIR_EACH_SRC (src, *phi) {
                if (mir_is_temp(*src))
                    src->reg = ra_temp_of(ra, src->value)->home;
            }
        }
    }
}
