/* The state that waves start in, worked out from the register values as the hardware does it. */
#include "sim/registers.h"
#include "sim/trap.h"

enum {
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE = 1 << 23,
    RSRC2_SCRATCH = 1 << 0,
    RSRC2_GROUP_X = 1 << 7,
    RSRC2_GROUP_INFO = 1 << 10,
    MAX_INVOCATIONS = 1024,
    MAX_USER_SGPRS = 16,
    MAX_SCRATCH_BYTES = 1 << 26
};

static uint32_t field(uint32_t word, unsigned first, unsigned width)
{
    return word >> first & (uint32_t)low_bits(width);
}

static void count_registers(sim_job *job)
{
    const isa_chip *chip = job->chip;
    const wavec_sim_dispatch *dispatch = &job->dispatch;
    bool shares_with_agprs = chip->aligns_vgpr_tuples;
    unsigned unit = dispatch->wave_size == 32 || shares_with_agprs ? 8 : 4;
    uint32_t total = (field(dispatch->rsrc1, 0, 6) + 1) * unit;
    job->vgpr_count = MIN(total, 256);
    if (shares_with_agprs) {
        job->vgpr_count = MIN((field(dispatch->rsrc3, 0, 6) + 1) * 4, total);
        job->agpr_count = MIN(total - job->vgpr_count, 256);
    } else if (chip->has_agprs) {
        job->agpr_count = job->vgpr_count;
    }

    job->sgpr_count = ISA_VCC_HI + 1;
    if (chip->physical_sgprs)
        job->sgpr_count = align_up((field(dispatch->rsrc1, 6, 4) + 1) * 8, chip->sgpr_granule);
    job->user_sgpr_count = field(dispatch->rsrc2, 1, 5);
}

static const char *count_work(sim_job *job)
{
    const wavec_sim_dispatch *dispatch = &job->dispatch;
    uint64_t invocations = 1;
    job->group_total = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        invocations *= dispatch->workgroup_size[axis];
        if (!invocations || invocations > MAX_INVOCATIONS)
            return "a workgroup must have 1 to 1024 invocations";
        uint32_t count = dispatch->group_count[axis];
        if (count && job->group_total > INT64_MAX / count)
            return "there are too many workgroups";
        job->group_total *= count;
    }
    job->invocation_count = (uint32_t)invocations;
    job->wave_count = div_round_up(job->invocation_count, dispatch->wave_size);
    return NULL;
}

const char *sim_configure_job(sim_job *job)
{
    const isa_chip *chip = job->chip;
    const wavec_sim_dispatch *dispatch = &job->dispatch;
    if (dispatch->wave_size != 64 && !(dispatch->wave_size == 32 && chip->has_wave32))
        return "the chip lacks this wave size";
    if (dispatch->code_address % 256)
        return "the code address must be a multiple of 256";

    if (sim_check_trap_addresses(job))
        return sim_check_trap_addresses(job);

    count_registers(job);
    if (job->user_sgpr_count > MAX_USER_SGPRS)
        return "RSRC2 asks for more than 16 user SGPRs";
    job->wgp_mode = chip->has_wgp_mode && dispatch->rsrc1 & SIM_RSRC1_WGP_MODE;
    job->orders_samples = chip->generation < GFX10_1 ||
                          (!chip->has_split_counters && dispatch->rsrc1 & SIM_RSRC1_MEM_ORDERED);
    job->lds_bytes = field(dispatch->rsrc2, 15, 9) * chip->lds_encoding_unit;
    if (job->lds_bytes > chip->max_lds_bytes)
        return "RSRC2 asks for more LDS than a workgroup can have";
    if (dispatch->rsrc2 & RSRC2_SCRATCH) {
        if (dispatch->scratch_bytes_per_wave > MAX_SCRATCH_BYTES)
            return "a wave cannot have more than 64 MiB of scratch";
        job->scratch_bytes =
            align_up(dispatch->scratch_bytes_per_wave, chip->generation >= GFX11 ? 256 : 1024);
    }
    return count_work(job);
}

void sim_fill_with_garbage(sim_core *core, void *memory, size_t size)
{
    const uint32_t *garbage = core->job->device->garbage;
    for (uint8_t *next = memory; size;) {
        size_t start = sim_random(&core->random) % (SIM_GARBAGE_WORDS / 2);
        size_t length = MIN(size, (SIM_GARBAGE_WORDS - start) * sizeof *garbage);
        memcpy(next, garbage + start, length);
        next += length;
        size -= length;
    }
}

void sim_allocate_waves(sim_core *core)
{
    const sim_job *job = core->job;
    unsigned rows = job->agpr_count ? ISA_AGPR0 - ISA_VGPR0 + job->agpr_count : job->vgpr_count;
    core->lds = ARENA_NEW(&core->arena, uint8_t, job->lds_bytes);
    core->waves = ARENA_ZEROED(&core->arena, sim_wave, job->wave_count);
    for (uint32_t i = 0; i < job->wave_count; i++) {
        sim_wave *wave = &core->waves[i];
        wave->core = core;
        wave->chip = job->chip;
        wave->index = i;
        wave->size = job->dispatch.wave_size;
        uint8_t *file = arena_alloc(&core->arena, (rows + 1) * sizeof(sim_vgpr));
        wave->vgprs = (sim_vgpr *)(file + -(uintptr_t)file % 64); /* on a cache line */
        wave->scratch = ARENA_NEW(&core->arena, uint8_t, job->scratch_bytes);
        /* No wave has offset 0, so code that forgets to add the offset faults. */
        wave->scratch_address = WAVEC_SIM_SCRATCH_ADDRESS + (uint64_t)(i + 1) * job->scratch_bytes;
    }
    sim_start_race_check(core);
}

static uint32_t initial_mode(const sim_job *job)
{
    uint32_t rsrc1 = job->dispatch.rsrc1, mode = field(rsrc1, 12, 8);
    bool is_fixed = job->chip->generation >= GFX12;
    if (is_fixed || rsrc1 & RSRC1_DX10_CLAMP)
        mode |= SIM_MODE_DX10_CLAMP;
    if (!is_fixed && rsrc1 & RSRC1_IEEE)
        mode |= SIM_MODE_IEEE;
    if (job->chip->generation >= GFX9 && rsrc1 & SIM_RSRC1_HALF_OVERFLOW_CLAMPS)
        mode |= SIM_MODE_HALF_OVERFLOW_CLAMPS;
    return mode;
}

/* The field for ordered append doubles as the wave's index, which later chips also give outright.
 */
static uint32_t group_info(const sim_wave *wave)
{
    uint32_t info = wave->core->job->wave_count | wave->index << 6 | (uint32_t)!wave->index << 31;
    return wave->chip->generation >= GFX10_3 ? info | wave->index << 20 : info;
}

static void set_trap_temporaries(sim_wave *wave)
{
    const uint32_t *group = wave->core->group;
    uint32_t rsrc2 = wave->core->job->dispatch.rsrc2, *ttmp = &wave->sgprs[ISA_TTMP0];
    ttmp[9] = group[0];
    ttmp[8] = (ttmp[8] & ~(31u << 25)) | wave->index << 25;
    if (rsrc2 & (RSRC2_GROUP_X << 1 | RSRC2_GROUP_X << 2))
        ttmp[7] = (group[1] & 0xffff) | (rsrc2 & RSRC2_GROUP_X << 2 ? group[2] << 16 : 0);
}

static void set_sgprs(sim_wave *wave)
{
    const sim_job *job = wave->core->job;
    uint32_t rsrc2 = job->dispatch.rsrc2, *next = wave->sgprs + job->user_sgpr_count;
    memcpy(wave->sgprs, job->dispatch.user_sgprs, job->user_sgpr_count * sizeof *next);

    if (job->chip->has_workgroup_ids_in_ttmp) {
        set_trap_temporaries(wave);
    } else {
        for (unsigned axis = 0; axis < 3; axis++)
            if (rsrc2 & RSRC2_GROUP_X << axis)
                *next++ = wave->core->group[axis];
        if (rsrc2 & RSRC2_GROUP_INFO)
            *next++ = group_info(wave);
    }

    if (rsrc2 & RSRC2_SCRATCH && job->chip->has_architected_scratch)
        sim_write_special(wave, isa_reg(ISA_FLAT_SCRATCH, 2), wave->scratch_address);
    else if (rsrc2 & RSRC2_SCRATCH)
        *next = (uint32_t)(wave->scratch_address - WAVEC_SIM_SCRATCH_ADDRESS);
}

static void set_local_ids(sim_wave *wave, unsigned lane_count)
{
    const wavec_sim_dispatch *dispatch = &wave->core->job->dispatch;
    const uint32_t *size = dispatch->workgroup_size;
    unsigned axes = MIN(field(dispatch->rsrc2, 11, 2) + 1, 3), first = wave->index * wave->size;
    uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    for (unsigned lane = 0; lane < lane_count; lane++) {
        wave->vgprs[0][lane] = id[0];
        for (unsigned axis = 1; axis < axes; axis++) {
            if (wave->chip->has_packed_local_ids)
                wave->vgprs[0][lane] |= id[axis] << 10 * axis;
            else
                wave->vgprs[axis][lane] = id[axis];
        }
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
}

static void launch_wave(sim_wave *wave)
{
    sim_core *core = wave->core;
    const sim_job *job = core->job;
    sim_fill_with_garbage(core, wave->sgprs, sizeof wave->sgprs);
    sim_fill_with_garbage(core, wave->flat_scratch, sizeof wave->flat_scratch);
    sim_fill_with_garbage(core, wave->vgprs, job->vgpr_count * sizeof(sim_vgpr));
    if (job->agpr_count)
        sim_fill_with_garbage(core, sim_lanes(wave, ISA_AGPR0), job->agpr_count * sizeof(sim_vgpr));
    sim_fill_with_garbage(core, wave->scratch, job->scratch_bytes);
    wave->scc = sim_random(&core->random) & 1;

    unsigned lane_count = MIN(wave->size, job->invocation_count - wave->index * wave->size);
    sim_write_scalar(wave, isa_reg(ISA_EXEC, 2), low_bits(lane_count));
    if (!job->stage) {
        set_sgprs(wave);
        set_local_ids(wave, lane_count);
    }
    wave->mode = initial_mode(job);

    wave->state = SIM_RUNNING;
    wave->has_signalled = wave->is_in_trap = wave->has_violated = false;
    wave->barriers_to_pass = 0;
    wave->inst = wave->next = sim_inst_at(wave, job->dispatch.code_address);
    sim_reset_waits(wave);
    sim_reset_hazards(wave);
}

void sim_launch_workgroup(sim_core *core)
{
    sim_fill_with_garbage(core, core->lds, core->job->lds_bytes);
    for (uint32_t i = 0; i < core->job->wave_count; i++)
        launch_wave(&core->waves[i]);
    sim_forget_lds_accesses(core);
}
