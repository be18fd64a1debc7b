/* Bring the demand for registers within what the shader may have.
 *
 * SGPRs go first, to lanes of linear VGPRs, and then VGPRs to scratch. A walk in block order evicts
 * the value whose next use is furthest and reloads it there (evict.c, next_use.c). In SSA a value
 * never changes, so it is stored once, at its def: an eviction needs no code, and none can land
 * where the lanes that own the value are inactive. Constants are made again instead. Slots are
 * shared where their lifetimes allow (slots.c), and the reloads get names of their own (rewrite.c).
 *
 * Requires: SSA with the exec mask inserted, and valid liveness.
 * Ensures:  liveness is valid and its peak fits program->budget.
 * Cost:     none for a shader that fits. Otherwise a few walks for each bank, and for each block
 *           and each eviction as much as there are registers.
 */
#include "backend/backend.h"
#include "backend/moves.h"
#include "backend/spill/spiller.h"
#include "mir/build.h"

/* Phis */

/* With one predecessor, which may lead elsewhere too, there is no edge to put code on. */
static bool turn_lone_phis_into_copies(mir_program *program, mir_block *block)
{
    mir_inst **insts = block->insts.items;
    uint32_t count = mir_phi_count(block), end = count;
    for (uint32_t i = count; i--;) {
        mir_inst *phi = insts[i];
        mir_cfg cfg = mir_cfg_of_phi(phi);
        if (mir_succs(&program->blocks.items[mir_preds(block, cfg)->items[0]], cfg)->count == 1)
            continue;
        memmove(insts + i, insts + i + 1, sizeof *insts * (--end - i));
        insts[end] = phi;
        phi->op = p_copy;
    }
    return end != count;
}

/* An edge can read any number of values only if they are of the phi's own bank, and it can fill the
 * slots of phis one by one only if it reads none of them. Other sources are copied beforehand. */
static void isolate_phi_sources(mir_program *program, uint32_t index, uint32_t *phi_block)
{
    uint32_t count = mir_phi_count(&program->blocks.items[index]);
    for (uint32_t i = 0; i < count; i++)
        phi_block[mir_defs(program->blocks.items[index].insts.items[i])->value] = index + 1;
    for (uint32_t i = 0; i < count; i++) {
        const mir_block *block = &program->blocks.items[index];
        const mir_inst *phi = block->insts.items[i];
        mir_operand def = mir_defs(phi)[0];
        for (uint32_t edge = 0; edge < phi->src_count; edge++) {
            mir_operand *src = &mir_srcs(phi)[edge];
            if (!mir_is_temp(*src) || src->value == def.value ||
                (src->bank == def.bank && phi_block[src->value] != index + 1))
                continue;
            mir_block *pred =
                &program->blocks.items[mir_preds(block, mir_cfg_of_phi(phi))->items[edge]];
            mir_operand copy = mir_new_temp(program, def.bank, def.bytes);
            mir_insert(program, pred, backend_end_of_body(pred),
                       mir_make(program, p_copy, MIR_LIST(copy), MIR_LIST(*src)));
            *src = copy;
        }
    }
}

static void simplify_phis(mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    uint32_t *phi_block = ARENA_ZEROED(program->scratch, uint32_t, program->temps.count);
    uint32_t temp_count = program->temps.count;
    bool changed = false;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        changed |= turn_lone_phis_into_copies(program, &program->blocks.items[index]);
        isolate_phi_sources(program, index, phi_block);
    }
    arena_restore(program->scratch, mark);
    if (changed || program->temps.count != temp_count)
        backend_find_liveness(program);
}

/* Banks */

static void spill_bank(mir_program *program, mir_bank bank, int32_t limit)
{
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    spiller s = {.program = program,
                 .chip = program->launch.chip,
                 .bank = bank,
                 .cfg = mir_cfg_of(bank),
                 .limit = limit,
                 .temp_count = program->temps.count,
                 .temps = ARENA_ZEROED(scratch, spill_temp, program->temps.count),
                 .blocks = ARENA_ZEROED(scratch, spill_block, program->blocks.count),
                 .resident = ARENA_ZEROED(scratch, live_block, program->blocks.count)};
    spill_survey(&s);
    spill_evict(&s);
    spill_assign_slots(&s);
    spill_rewrite(&s);
    arena_restore(scratch, mark);

    backend_remove_dead_code(program);
    backend_find_liveness(program);
}

/* What the accesses to scratch take: an offset, and a descriptor on the chips that need one. */
static int32_t sgprs_for_scratch(const isa_chip *chip)
{
    return chip->has_flat_scratch ? 1 : 5;
}

/* A vector that no one access can store goes in pieces, each of which is copied out first. */
static int32_t vgprs_for_pieces(const mir_program *program)
{
    unsigned most = program->launch.chip->has_flat_scratch ? 16 : 4;
    ARRAY_EACH (const mir_class, class, &program->temps) {
        if (class->bank == MIR_VGPR && class->bytes > most)
            return 4;
    }
    return 0;
}

static void spill_to(mir_program *program, mir_demand limit)
{
    enum { FOR_SCC = 1 };
    int32_t sgprs = limit.sgprs - sgprs_for_scratch(program->launch.chip);
    simplify_phis(program);
    if (program->liveness->peak.sgprs > sgprs)
        spill_bank(program, MIR_SGPR, sgprs - FOR_SCC);
    if (program->liveness->peak.vgprs > limit.vgprs)
        spill_bank(program, MIR_VGPR, limit.vgprs - vgprs_for_pieces(program));
}

static isa_register_count as_count(mir_demand demand)
{
    return (isa_register_count){(uint16_t)demand.sgprs, (uint16_t)demand.vgprs};
}

void backend_spill(mir_program *program)
{
    if (!program->liveness)
        backend_find_liveness(program);
    isa_register_count limit = backend_register_limit(program);
    mir_demand peak = program->liveness->peak;
    if (program->starve_registers) {
        /* An instruction that needs more than this by itself still gets it. */
        spill_to(program, (mir_demand){MIN(peak.sgprs * 2 / 3 + 2, limit.sgprs),
                                       MIN(peak.vgprs * 2 / 3, limit.vgprs)});
    } else if (!demand_fits(peak, limit)) {
        spill_to(program, (mir_demand){limit.sgprs, limit.vgprs});
    }

    peak = program->liveness->peak;
    if (!demand_fits(peak, limit))
        fail_with(program->arena->failure, WAVEC_UNSUPPORTED,
                  "even after spilling the shader needs %d SGPRs and %d VGPRs, of %u and %u",
                  peak.sgprs, peak.vgprs, limit.sgprs, limit.vgprs);
    program->before_scheduling = as_count(peak);
    program->budget = program->starve_registers ? as_count(peak) : limit;
    program->launch.uses_flat_scratch |=
        program->scratch_bytes && program->launch.chip->has_flat_scratch;
}
