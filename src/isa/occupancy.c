#include "isa/occupancy.h"

#include "base/bits.h"

enum {
    ADDRESSABLE_VGPRS = 256,
    WORKGROUPS_PER_CU = 16,
    PIXEL_INPUT_BYTES = 48 /* four components at three vertices, for a wave of one primitive */
};

/* VCC, XNACK_MASK and FLAT_SCRATCH lie after the wave's own SGPRs, in that order. */
static unsigned special_sgprs(const isa_launch *launch)
{
    const isa_chip *chip = launch->chip;
    if (chip->generation >= GFX10_1)
        return 0;
    if (launch->uses_flat_scratch || chip->has_architected_scratch)
        return chip->generation >= GFX8 ? 6 : 4;
    return 2;
}

/* A wave32 register is half as wide, so there are twice as many. */
static unsigned vgpr_scale(const isa_launch *launch)
{
    return launch->wave_size == 32 ? 2 : 1;
}

static unsigned simds_per_workgroup(const isa_launch *launch)
{
    return launch->chip->simds_per_cu * (launch->wgp_mode ? 2u : 1u);
}

static unsigned waves_per_workgroup(const isa_launch *launch)
{
    return div_round_up(MAX(launch->workgroup_size, 1), launch->wave_size);
}

isa_register_count isa_allocated_registers(const isa_launch *launch, isa_register_count used)
{
    const isa_chip *chip = launch->chip;
    unsigned sgprs = align_up(MAX(used.sgprs + special_sgprs(launch), 1), chip->sgpr_granule);
    unsigned vgprs = align_up(MAX(used.vgprs, 1), chip->vgpr_granule * vgpr_scale(launch));
    return (isa_register_count){(uint16_t)sgprs, (uint16_t)vgprs};
}

/* Waves come in whole workgroups, of which LDS and the barrier slots allow only so many. */
static unsigned fit_workgroups(const isa_launch *launch, unsigned waves)
{
    const isa_chip *chip = launch->chip;
    unsigned cus = launch->wgp_mode ? 2 : 1;
    unsigned simds = simds_per_workgroup(launch), group_waves = waves_per_workgroup(launch);
    unsigned groups = waves * simds / group_waves;

    unsigned lds_bytes = align_up(launch->lds_bytes, chip->lds_granule) +
                         align_up(launch->pixel_inputs * PIXEL_INPUT_BYTES, chip->lds_granule);
    if (lds_bytes)
        groups = MIN(groups, chip->max_lds_bytes * cus / lds_bytes);
    if (group_waves > 1)
        groups = MIN(groups, WORKGROUPS_PER_CU * cus);
    return div_round_up(groups * group_waves, simds);
}

unsigned isa_waves_per_simd(const isa_launch *launch, isa_register_count used)
{
    const isa_chip *chip = launch->chip;
    isa_register_count allocated = isa_allocated_registers(launch, used);
    unsigned waves = chip->physical_vgprs * vgpr_scale(launch) / allocated.vgprs;

    waves = MIN(waves, chip->max_waves_per_simd);
    if (chip->physical_sgprs)
        waves = MIN(waves, (unsigned)chip->physical_sgprs / allocated.sgprs);
    return fit_workgroups(launch, waves);
}

unsigned isa_min_waves_per_simd(const isa_launch *launch)
{
    return div_round_up(waves_per_workgroup(launch), simds_per_workgroup(launch));
}

isa_register_count isa_register_budget(const isa_launch *launch, unsigned waves)
{
    const isa_chip *chip = launch->chip;
    unsigned granule = chip->vgpr_granule * vgpr_scale(launch);
    unsigned sgprs = chip->addressable_sgprs;

    waves = MAX(1, MIN(waves, chip->max_waves_per_simd));
    unsigned vgprs = chip->physical_vgprs * vgpr_scale(launch) / waves / granule * granule;
    if (chip->physical_sgprs) {
        unsigned granules = MAX(chip->physical_sgprs / waves / chip->sgpr_granule, 1);
        sgprs = MIN(sgprs, granules * chip->sgpr_granule - special_sgprs(launch));
    }
    return (isa_register_count){(uint16_t)sgprs, (uint16_t)MIN(vgprs, ADDRESSABLE_VGPRS)};
}
