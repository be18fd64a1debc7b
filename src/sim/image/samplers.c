/* Descriptors of samplers, written and read. */
#include "sim/image/image.h"

#include "base/sized.h"

#include <math.h>

enum { LOD_UNIT = 256 };

enum {
    WRAPS,
    COMPARE,
    UNNORMALIZED,
    SEAMS,
    BLEND,
    MIN_LOD,
    MAX_LOD,
    BIAS,
    MAG_FILTER,
    MIN_FILTER,
    MIP_FILTER,
    BORDER,
    SAMPLER_FIELD_COUNT
};

static isa_bit_field sampler_field(const isa_chip *chip, unsigned field)
{
    static const isa_bit_field fields[SAMPLER_FIELD_COUNT] = {
        [WRAPS] = {0, 9},
        [COMPARE] = {12, 3},
        [UNNORMALIZED] = {ISA_SAMPLER_UNNORMALIZED_BIT, 1},
        [SEAMS] = {28, 1},
        [BLEND] = {29, 2},
        [MIN_LOD] = {32, 12},
        [MAX_LOD] = {44, 12},
        [BIAS] = {64, 14},
        [MAG_FILTER] = {84, 2},
        [MIN_FILTER] = {86, 2},
        [MIP_FILTER] = {90, 2},
        [BORDER] = {126, 2}};
    if (chip->generation >= GFX12 && (field == MIN_LOD || field == MAX_LOD))
        return (isa_bit_field){field == MIN_LOD ? 32 : 45, 13};
    return fields[field];
}

static uint64_t fixed_lod(float lod, float least)
{
    return (uint64_t)lroundf(fminf(fmaxf(lod, least), 15) * LOD_UNIT);
}

static const uint8_t vulkan_wraps[] = {SIM_WRAP_REPEAT, SIM_WRAP_MIRROR, SIM_WRAP_EDGE,
                                       SIM_WRAP_BORDER, SIM_WRAP_MIRROR_ONCE};

static bool is_sampler(const wavec_sim_sampler *sampler)
{
    enum { COMPARE_OPS = 8, BORDER_COLORS = 6 };
    for (unsigned axis = 0; axis < 3; axis++) {
        if (sampler->address_modes[axis] >= COUNT_OF(vulkan_wraps))
            return false;
    }
    return (sampler->mag_filter | sampler->min_filter | sampler->mip_filter) <= 1 &&
           sampler->compare_op < COMPARE_OPS && sampler->border_color < BORDER_COLORS &&
           sampler->reduction_mode <= SIM_BLEND_MAX;
}

static void encode_sampler(const isa_chip *chip, const wavec_sim_sampler *sampler,
                           uint32_t descriptor[4])
{
    uint64_t values[SAMPLER_FIELD_COUNT] = {
        [COMPARE] = sampler->compare_op,
        [UNNORMALIZED] = sampler->unnormalized,
        [SEAMS] = sampler->cube_has_seams,
        [BLEND] = sampler->reduction_mode,
        [MIN_LOD] = fixed_lod(sampler->min_lod, 0),
        [MAX_LOD] = fixed_lod(sampler->max_lod, 0),
        [BIAS] = fixed_lod(sampler->lod_bias, -16),
        [MAG_FILTER] = sampler->mag_filter,
        [MIN_FILTER] = sampler->min_filter,
        [MIP_FILTER] = sampler->mip_filter ? SIM_MIP_LINEAR : SIM_MIP_NEAREST,
        [BORDER] = sampler->border_color / 2, /* Vulkan has each as a float and as an integer */
    };
    for (unsigned axis = 0; axis < 3; axis++)
        values[WRAPS] |= (uint64_t)vulkan_wraps[sampler->address_modes[axis]] << 3 * axis;
    memset(descriptor, 0, 4 * sizeof *descriptor);
    for (unsigned field = 0; field < SAMPLER_FIELD_COUNT; field++)
        sim_put_field(descriptor, sampler_field(chip, field), values[field]);
}

wavec_sim_status wavec_sim_write_sampler_descriptor(const wavec_sim *device,
                                                    const wavec_sim_sampler *sampler,
                                                    uint32_t descriptor[4])
{
    wavec_sim_sampler ours;
    if (!device || !descriptor || sized_read(&ours, sizeof ours, sampler) != SIZED_OK ||
        !is_sampler(&ours))
        return WAVEC_SIM_INVALID_ARGUMENT;
    encode_sampler(device->chip, &ours, descriptor);
    return WAVEC_SIM_OK;
}

/* Anisotropic filters count as the plain ones that they build on. */
sim_sampler sim_decode_sampler(const isa_chip *chip, const uint32_t words[4])
{
    uint64_t v[SAMPLER_FIELD_COUNT];
    for (unsigned field = 0; field < SAMPLER_FIELD_COUNT; field++)
        v[field] = sim_get_field(words, sampler_field(chip, field));
    return (sim_sampler){
        .wraps = {v[WRAPS] & 7, v[WRAPS] >> 3 & 7, v[WRAPS] >> 6 & 7},
        .compare = (uint8_t)v[COMPARE],
        .blend = (uint8_t)v[BLEND],
        .mip_filter = (uint8_t)v[MIP_FILTER],
        .border = (uint8_t)v[BORDER],
        .magnifies_linearly = v[MAG_FILTER] & 1,
        .minifies_linearly = v[MIN_FILTER] & 1,
        .unnormalized = v[UNNORMALIZED],
        .cube_has_seams = v[SEAMS],
        .bias = (float)sign_extend(v[BIAS], 14) / LOD_UNIT,
        .min_lod = (float)v[MIN_LOD] / LOD_UNIT,
        .max_lod = (float)v[MAX_LOD] / LOD_UNIT,
    };
}
