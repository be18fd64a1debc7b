/* What the hardware demands of where operands lie, and what that costs in registers. */
#include "backend/constraints.h"

#include "backend/subdword.h"

static void mark_late(mir_inst *inst, unsigned first_count)
{
    for (unsigned i = 0; i < MIN(first_count, inst->src_count); i++)
        mir_srcs(inst)[i].late = mir_is_temp(mir_srcs(inst)[i]);
}

/* The first half of the wave writes its part of a mask before the second has read its sources.
 * A mask source is safe, since each half reads only its own part. */
static void mark_scalars_late(mir_inst *inst, const isa_op_info *info)
{
    if (info->def_types[0] != ISA_LANE_MASK && info->def_types[1] != ISA_LANE_MASK)
        return;
    for (unsigned i = 0; i < MIN(info->src_count, inst->src_count); i++) {
        mir_operand *src = &mir_srcs(inst)[i];
        if (mir_is_temp(*src) && src->bank == MIR_SGPR && info->src_types[i] != ISA_LANE_MASK)
            src->late = true;
    }
}

void backend_mark_late_sources(const mir_program *program, mir_inst *inst)
{
    const isa_chip *chip = program->launch.chip;
    const isa_op_info *info = mir_info(inst->op);
    switch (inst->op) {
    case p_reduce:
    case p_inclusive_scan:
    case p_exclusive_scan:
    case p_shuffle:
    case p_scratch_setup:
    case v_mqsad_u32_u8: mark_late(inst, inst->src_count); break;
    case p_concat:
    case p_split:
    case p_extract:
        if (!backend_shares_dwords(chip) && backend_moves_partial_dwords(inst))
            mark_late(inst, inst->src_count);
        break;
    case v_interp_p1_f32: /* which then runs in two steps */
        if (chip->has_16_lds_banks)
            mark_late(inst, 1);
        break;
    case v_mad_u64_u32:
    case v_mad_i64_i32:
        if (chip->generation == GFX11)
            mark_late(inst, inst->src_count);
        break;
    default:
        if (backend_multiplies_matrices(info))
            mark_late(inst, 2);
    }
    if (chip->has_wave32 && program->launch.wave_size == 64)
        mark_scalars_late(inst, info);
}

static mir_demand demand_of(const isa_chip *chip, const mir_operand *operand)
{
    return backend_demand_of(chip, operand->bank, operand->bytes);
}

/* The registers for the copies that bring sources to where the instruction needs them. */
static mir_demand demand_of_copies(const isa_chip *chip, const mir_inst *inst, mir_demand *during)
{
    mir_demand copies = {0};
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src) && backend_is_fixed_within_budget(src))
            copies = demand_add(copies, demand_of(chip, src));
    }
    const mir_operand *tied = backend_tied_source(inst), *def = mir_defs(inst);
    if (tied) {
        mir_demand shared = backend_demand_of(chip, def->bank, MAX(def->bytes, tied->bytes));
        *during = demand_add(*during, demand_sub(shared, demand_of(chip, def)));
        if (backend_tie_needs_copy(inst, tied))
            copies = demand_add(copies, shared);
    }
    return copies;
}

live_effect backend_live_effect(const mir_program *program, const mir_inst *inst)
{
    const isa_chip *chip = program->launch.chip;
    mir_demand change = {0}, passing = {0};
    MIR_EACH_DEF (def, inst) {
        if (!mir_is_temp(*def))
            continue;
        if (def->kill)
            passing = demand_add(passing, demand_of(chip, def));
        else
            change = demand_add(change, demand_of(chip, def));
    }
    MIR_EACH_SRC (src, inst) {
        if (!mir_is_temp(*src) || !src->first_kill)
            continue;
        change = demand_sub(change, demand_of(chip, src));
        if (src->late)
            passing = demand_add(passing, demand_of(chip, src));
    }
    mir_demand during = demand_add(change, passing);
    mir_demand copies = demand_of_copies(chip, inst, &during);
    return (live_effect){change, demand_max(during, copies)};
}
