#include "api/context.h"

#include "stage/stage.h"

const wavec_target *wavec_find_target(const char *name)
{
    return name ? api_target(isa_find_chip(name)) : NULL;
}

const wavec_target *wavec_target_at(uint32_t index)
{
    return api_target(isa_chip_at(index));
}

void wavec_describe_target(const wavec_target *target, wavec_target_info *info)
{
    static const char *const generations[] = {
        [GFX6] = "GFX6",   [GFX7] = "GFX7",       [GFX8] = "GFX8",
        [GFX9] = "GFX9",   [GFX10_1] = "GFX10.1", [GFX10_3] = "GFX10.3",
        [GFX11] = "GFX11", [GFX11_5] = "GFX11.5", [GFX12] = "GFX12",
    };
    const isa_chip *chip = api_chip(target);
    wavec_target_info ours = {
        .name = chip->name,
        .generation = generations[chip->generation],
        .chips = chip->chip_names,
        .products = chip->products,
        .has_wave32 = chip->has_wave32,
        .max_waves_per_simd = chip->max_waves_per_simd,
        .simds_per_cu = chip->simds_per_cu,
        .max_sgprs = chip->addressable_sgprs,
        .max_vgprs = 256,
        .max_lds_bytes = chip->max_lds_bytes,
    };
    api_write_struct(info, &ours, sizeof ours);
}

uint32_t wavec_descriptor_bytes(wavec_descriptor_type type)
{
    return stage_descriptor_bytes(type);
}

void wavec_write_buffer_descriptor(const wavec_target *target, uint64_t address, uint32_t bytes,
                                   uint32_t descriptor[4])
{
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32) & STAGE_BUFFER_ADDRESS_HIGH_MASK;
    descriptor[2] = bytes;
    descriptor[3] = stage_raw_buffer_word(api_chip(target));
}
