/* The values of the hardware registers that launch a shader, and of its descriptors. */
#include "stage/stage.h"

enum {
    RSRC1_SGPRS_SHIFT = 6,
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_MEM_ORDERED = 1 << 30,

    RSRC2_SCRATCH = 1 << 0,
    RSRC2_USER_SGPRS_SHIFT = 1,
    RSRC2_WORKGROUP_ID_SHIFT = 7,
    RSRC2_WORKGROUP_INFO = 1 << 10,
    RSRC2_LOCAL_IDS_SHIFT = 11,

    RSRC3_PREFETCH_SHIFT = 4,
    PREFETCH_UNIT_BYTES = 128
};

uint32_t stage_raw_buffer_word(const isa_chip *chip)
{
    const uint32_t select_xyzw = 4 | 5 << 3 | 6 << 6 | 7 << 9;
    if (chip->generation < GFX10_1) {
        const uint32_t number_format_float = 7 << 12, data_format_32 = 4 << 15;
        return select_xyzw | number_format_float | data_format_32;
    }
    const uint32_t format_32_float = 22 << 12, resource_level = 1 << 24, check_bytes = 3u << 28;
    return select_xyzw | format_32_float | check_bytes |
           (chip->generation < GFX11 ? resource_level : 0);
}

void stage_count_input_registers(const stage_interface *interface, isa_register_count *used)
{
    used->sgprs = MAX(used->sgprs, interface->registers.sgprs);
    used->vgprs = MAX(used->vgprs, interface->registers.vgprs);
}

static uint32_t encode_float_mode(float_mode mode)
{
    const uint32_t keep = 3;
    return mode.round32 | (uint32_t)mode.round16_64 << 2 | (mode.keep_denormals32 ? keep << 4 : 0) |
           (mode.keep_denormals16_64 ? keep << 6 : 0);
}

uint32_t stage_encode_rsrc1(const code_program *code)
{
    const isa_launch *launch = &code->launch;
    const isa_chip *chip = launch->chip;
    uint32_t vgpr_unit = launch->wave_size == 32 || chip->aligns_vgpr_tuples ? 8 : 4;
    uint32_t rsrc1 = div_round_up(code->registers.vgprs, vgpr_unit) - 1;
    rsrc1 |= encode_float_mode(code->float_mode) << RSRC1_FLOAT_MODE_SHIFT;
    if (chip->generation < GFX12)
        rsrc1 |= RSRC1_DX10_CLAMP;
    if (chip->generation >= GFX10_1)
        return rsrc1;

    uint32_t sgprs = isa_allocated_registers(launch, code->registers).sgprs;
    uint32_t blocks =
        chip->generation == GFX9 ? 2 * (div_round_up(sgprs, 16) - 1) : div_round_up(sgprs, 8) - 1;
    return rsrc1 | blocks << RSRC1_SGPRS_SHIFT;
}

static uint32_t encode_rsrc1(const code_program *code)
{
    uint32_t rsrc1 = stage_encode_rsrc1(code);
    if (code->launch.chip->generation < GFX10_1)
        return rsrc1;
    return rsrc1 | RSRC1_MEM_ORDERED | (code->launch.wgp_mode ? STAGE_RSRC1_WGP_MODE : 0);
}

static uint32_t encode_rsrc2(const stage_interface *interface, const code_program *code)
{
    const isa_chip *chip = code->launch.chip;
    uint32_t lds_bytes = align_up(code->launch.lds_bytes, chip->lds_granule);
    uint32_t rsrc2 = (code->scratch_bytes ? RSRC2_SCRATCH : 0) |
                     interface->user_sgpr_count << RSRC2_USER_SGPRS_SHIFT |
                     (interface->has_workgroup_info ? RSRC2_WORKGROUP_INFO : 0) |
                     (interface->local_id_axes - 1) << RSRC2_LOCAL_IDS_SHIFT |
                     div_round_up(lds_bytes, chip->lds_encoding_unit) << STAGE_RSRC2_LDS_SHIFT;
    for (unsigned axis = 0; axis < 3; axis++)
        rsrc2 |= (uint32_t)interface->has_workgroup_id[axis] << (RSRC2_WORKGROUP_ID_SHIFT + axis);
    return rsrc2;
}

static uint32_t count_prefetch_units(const isa_chip *chip, uint32_t code_bytes)
{
    uint32_t most = chip->generation >= GFX12 ? 255 : 63;
    return MIN(div_round_up(code_bytes, PREFETCH_UNIT_BYTES), most);
}

static uint32_t encode_rsrc3(const code_program *code, uint32_t code_bytes)
{
    const isa_chip *chip = code->launch.chip;
    if (chip->aligns_vgpr_tuples) /* VGPRs and AGPRs share a file: this is where the AGPRs start */
        return div_round_up(code->registers.vgprs, 4) - 1;
    if (chip->generation < GFX11)
        return 0;
    return count_prefetch_units(chip, code_bytes) << RSRC3_PREFETCH_SHIFT;
}

uint32_t stage_count_scratch_bytes_per_wave(const code_program *code)
{
    const isa_chip *chip = code->launch.chip;
    uint32_t unit = chip->generation >= GFX11 ? 256 : 1024;
    unsigned field_bits = chip->generation >= GFX12 ? 18 : chip->generation >= GFX11 ? 15 : 13;
    uint32_t most_per_lane = (uint32_t)low_bits(field_bits) * unit / code->launch.wave_size;
    if (code->scratch_bytes > most_per_lane)
        fail_with(code->arena->failure, WAVEC_UNSUPPORTED,
                  "the shader needs %u bytes of scratch for each invocation, and %s allows %u",
                  code->scratch_bytes, chip->name, most_per_lane);
    return align_up(align_up(code->scratch_bytes, 4) * code->launch.wave_size, unit);
}

stage_registers stage_compute_registers(const stage_interface *interface, const code_program *code,
                                        uint32_t code_bytes)
{
    return (stage_registers){
        .rsrc1 = encode_rsrc1(code),
        .rsrc2 = encode_rsrc2(interface, code),
        .rsrc3 = encode_rsrc3(code, code_bytes),
        .scratch_bytes_per_wave = stage_count_scratch_bytes_per_wave(code),
    };
}
