/* What the waves of all graphics stages start with: their program, mode, user SGPRs and scratch. */
#include "sim/draw/draw.h"

#define NO_FIELD ISA_REGISTER_FIELD_COUNT

enum { FIRST_MERGED_SYSTEM_SGPR = 2, FIRST_MERGED_USER_SGPR = 8 };

static const struct stage_registers {
    const char *name;
    isa_register low, high, rsrc1, rsrc2, user_data;
    isa_register_field mem_ordered, wgp_mode, half_overflow;
} stages[] = {
#define REGISTERS_OF(s)                                                                            \
#s, ISA_SPI_SHADER_PGM_LO_##s, ISA_SPI_SHADER_PGM_HI_##s, ISA_SPI_SHADER_PGM_RSRC1_##s,        \
        ISA_SPI_SHADER_PGM_RSRC2_##s, ISA_SPI_SHADER_USER_DATA_##s##_0
    [SIM_LS] = {REGISTERS_OF(LS), NO_FIELD, NO_FIELD, NO_FIELD},
    [SIM_HS] = {REGISTERS_OF(HS), ISA_HS_MEM_ORDERED, ISA_HS_WGP_MODE, ISA_HS_FP16_OVFL},
    [SIM_ES] = {REGISTERS_OF(ES), NO_FIELD, NO_FIELD, NO_FIELD},
    [SIM_GS] = {REGISTERS_OF(GS), ISA_GS_MEM_ORDERED, ISA_GS_WGP_MODE, ISA_GS_FP16_OVFL},
    [SIM_VS] = {REGISTERS_OF(VS), ISA_VS_MEM_ORDERED, NO_FIELD, ISA_VS_FP16_OVFL},
    [SIM_PS] = {REGISTERS_OF(PS), ISA_PS_MEM_ORDERED, NO_FIELD, ISA_PS_FP16_OVFL},
#undef REGISTERS_OF
};

static uint32_t flag_if(const sim_draw *draw, isa_register_field field, uint32_t flag)
{
    return field != NO_FIELD && sim_field(draw, field) ? flag : 0;
}

/* A stage's RSRC1 differs from that of compute only in its top byte. */
static uint32_t rsrc1_as_compute(const sim_draw *draw, const struct stage_registers *own)
{
    return (draw->registers[own->rsrc1] & 0xffffff) |
           flag_if(draw, own->mem_ordered, SIM_RSRC1_MEM_ORDERED) |
           flag_if(draw, own->wgp_mode, SIM_RSRC1_WGP_MODE) |
           flag_if(draw, own->half_overflow, SIM_RSRC1_HALF_OVERFLOW_CLAMPS);
}

static uint64_t program_address(const sim_stage *stage)
{
    sim_draw *draw = stage->draw;
    const struct stage_registers *first_half = &stages[stage->id - stage->is_merged];
    uint32_t low;
    if (!sim_find_register(draw, first_half->low, 0, &low))
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "the %s stage runs, but SPI_SHADER_PGM_LO_%s is not set",
                      stages[stage->id].name, first_half->name);
    return (uint64_t)sign_extend(sim_join(low, draw->registers[first_half->high]) << 8, 48);
}

static void read_user_sgprs(sim_stage *stage, isa_register data, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (sim_find_register(stage->draw, data, i, &stage->user_sgprs[first + i]))
            stage->given_sgprs |= UINT64_C(1) << (first + i);
}

static void read_user_data(sim_stage *stage)
{
    sim_draw *draw = stage->draw;
    const struct stage_registers *own = &stages[stage->id];
    uint32_t rsrc2 = draw->registers[own->rsrc2];
    unsigned count = isa_field_value(draw->chip, ISA_RSRC2_USER_SGPR, rsrc2) +
                     32 * isa_field_value(draw->chip, ISA_RSRC2_USER_SGPR_MSB, rsrc2);
    unsigned most = draw->chip->generation >= GFX9 ? 32 : 16;
    if (count > most)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT,
                      "RSRC2 of the %s stage asks for more than %u user SGPRs", own->name, most);
    read_user_sgprs(stage, own->user_data, stage->is_merged ? FIRST_MERGED_USER_SGPR : 0, count);
    stage->first_system_sgpr = stage->is_merged ? FIRST_MERGED_SYSTEM_SGPR : count;
    if (stage->is_merged)
        read_user_sgprs(stage,
                        stage->id == SIM_HS ? ISA_SPI_SHADER_USER_DATA_ADDR_LO_HS
                                            : ISA_SPI_SHADER_USER_DATA_ADDR_LO_GS,
                        0, 2);
}

static void configure_job(sim_stage *stage, unsigned wave_size, unsigned max_wave_count,
                          uint32_t lds_bytes)
{
    sim_draw *draw = stage->draw;
    const struct stage_registers *own = &stages[stage->id];
    sim_job *job = &stage->job;
    job->device = draw->device;
    job->chip = draw->chip;
    job->stage = stage;
    job->stage_name = own->name;
    job->group_limit = UINT64_MAX;
    job->dispatch = (wavec_sim_dispatch){
        .code_address = program_address(stage),
        .rsrc1 = rsrc1_as_compute(draw, own),
        .rsrc2 = isa_field_value(draw->chip, ISA_RSRC2_SCRATCH_EN, draw->registers[own->rsrc2]),
        .scratch_bytes_per_wave = draw->state.scratch_bytes_per_wave,
        .wave_size = wave_size,
        .workgroup_size = {max_wave_count * wave_size, 1, 1},
        .skipped_checks = draw->state.skipped_checks,
        .instruction_budget = draw->state.instruction_budget,
        .seed = draw->state.seed,
        .trace = draw->state.trace,
        .trace_user = draw->state.trace_user};
    const char *problem = sim_configure_job(job);
    if (lds_bytes > draw->chip->max_lds_bytes)
        problem = "RSRC2 asks for more LDS than a workgroup can have";
    if (problem)
        sim_stop_draw(draw, WAVEC_SIM_INVALID_ARGUMENT, "%s stage: %s", own->name, problem);
    job->lds_bytes = lds_bytes;
}

sim_stage *sim_open_stage(sim_draw *draw, sim_stage_id id, unsigned wave_size,
                          unsigned max_wave_count, uint32_t lds_bytes)
{
    sim_stage *stage = draw->stages[id] = ARENA_ZEROED(&draw->arena, sim_stage, 1);
    stage->draw = draw;
    stage->id = id;
    stage->is_merged = (id == SIM_HS || id == SIM_GS) && draw->chip->generation >= GFX9;
    stage->core.job = &stage->job;
    stage->core.random = draw->state.seed ^ (uint64_t)id << 32;
    arena_init(&stage->core.arena, NULL, &draw->failure);
    arena_init(&stage->core.scratch_arena, NULL, &draw->failure);
    configure_job(stage, wave_size, max_wave_count, lds_bytes);
    read_user_data(stage);
    sim_allocate_waves(&stage->core);
    return stage;
}

sim_wave *sim_begin_group(sim_stage *stage, unsigned wave_count)
{
    sim_core *core = &stage->core;
    stage->job.wave_count = wave_count;
    stage->job.invocation_count = wave_count * stage->job.dispatch.wave_size;
    core->group[0] = (uint32_t)core->group_index++;
    sim_launch_workgroup(core);
    for (sim_wave *wave = core->waves; wave < core->waves + wave_count; wave++) {
        SIM_EACH_LANE (sgpr, stage->given_sgprs)
            sim_give_sgpr(wave, (unsigned)sgpr, stage->user_sgprs[sgpr]);
        if (stage->is_merged)
            sim_write_scalar(wave, isa_reg(ISA_EXEC, 2),
                             sim_random(&core->random) & low_bits(wave->size));
    }
    return core->waves;
}

static void check_allocation(sim_wave *wave, char file, unsigned reg, unsigned count)
{
    if (reg >= count)
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                  "the wave starts with a value in %c%u, beyond the %u registers allocated", file,
                  reg, count);
}

void sim_give_sgpr(sim_wave *wave, unsigned sgpr, uint32_t value)
{
    check_allocation(wave, 's', sgpr, wave->core->job->sgpr_count);
    wave->sgprs[sgpr] = value;
}

void sim_give_vgpr(sim_wave *wave, unsigned vgpr, unsigned lane, uint32_t value)
{
    check_allocation(wave, 'v', vgpr, wave->core->job->vgpr_count);
    wave->vgprs[vgpr][lane] = value;
}

void sim_give_scratch(sim_wave *wave, unsigned sgpr)
{
    if (!wave->core->job->dispatch.rsrc2)
        return;
    if (wave->chip->has_architected_scratch)
        sim_write_special(wave, isa_reg(ISA_FLAT_SCRATCH, 2), wave->scratch_address);
    else
        sim_give_sgpr(wave, sgpr, (uint32_t)(wave->scratch_address - WAVEC_SIM_SCRATCH_ADDRESS));
}

void sim_run_group(sim_stage *stage)
{
    sim_run_workgroup(&stage->core);
}
