/* The registers that launch a pixel shader, and those that bring it its varyings. */
#include "stage/fragment/fragment.h"
#include "stage/linkage.h"

static wavec_register named(const isa_chip *chip, isa_register reg, uint32_t value)
{
    return (wavec_register){isa_register_address(chip, reg), value};
}

static uint32_t encode_rsrc1(const fragment_shader *shader, const code_program *code)
{
    const isa_chip *chip = code->launch.chip;
    return stage_encode_rsrc1(code) | isa_field_bits(chip, ISA_PS_MEM_ORDERED, 1) |
           isa_field_bits(chip, ISA_PS_LOAD_PROVOKING_VTX, shader->reads_provoking_vertex);
}

static uint32_t encode_rsrc2(const stage_interface *interface, const code_program *code)
{
    const isa_chip *chip = code->launch.chip;
    return isa_field_bits(chip, ISA_RSRC2_SCRATCH_EN, code->scratch_bytes != 0) |
           isa_field_bits(chip, ISA_RSRC2_USER_SGPR, interface->user_sgpr_count) |
           isa_field_bits(chip, ISA_RSRC2_USER_SGPR_MSB, interface->user_sgpr_count >> 5);
}

static bool has_centre_and_centroid(uint32_t inputs)
{
    const uint32_t centres = 1u << ISA_PERSP_CENTER | 1u << ISA_LINEAR_CENTER;
    return inputs & centres & inputs >> (ISA_PERSP_CENTROID - ISA_PERSP_CENTER);
}

/* Given both, the hardware would leave it to the shader to use the centre of a covered pixel. */
static uint32_t encode_input_control(const fragment_shader *shader, const isa_launch *launch)
{
    const isa_chip *chip = launch->chip;
    return isa_field_bits(chip, ISA_NUM_INTERP, shader->linkage.attribute_count) |
           isa_field_bits(chip, ISA_PS_W32_EN, launch->wave_size == 32) |
           isa_field_bits(chip, ISA_BC_OPTIMIZE_DISABLE,
                          has_centre_and_centroid(shader->pixel_inputs));
}

void stage_describe_fragment(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info)
{
    const isa_chip *chip = p->chip;
    const fragment_shader *own = shader->details;
    result->rsrc1 = encode_rsrc1(own, code);
    result->rsrc2 = encode_rsrc2(interface, code);
    result->scratch_bytes_per_wave = stage_count_scratch_bytes_per_wave(code);
    unsigned position = own->shades_samples ? ISA_AT_SAMPLE : ISA_AT_CENTER;
    const wavec_register launch[] = {
        named(chip, ISA_SPI_SHADER_PGM_RSRC1_PS, result->rsrc1),
        named(chip, ISA_SPI_SHADER_PGM_RSRC2_PS, result->rsrc2),
        named(chip, ISA_SPI_PS_INPUT_ENA, own->pixel_inputs),
        named(chip, ISA_SPI_PS_INPUT_ADDR, own->pixel_inputs),
        named(chip, ISA_SPI_PS_IN_CONTROL, encode_input_control(own, &code->launch)),
        named(chip, ISA_SPI_BARYC_CNTL, isa_field_bits(chip, ISA_POS_FLOAT_LOCATION, position)),
        named(chip, ISA_PA_SC_MODE_CNTL_1,
              isa_field_bits(chip, ISA_PS_ITER_SAMPLE, own->shades_samples)),
    };
    wavec_register *registers =
        ARENA_NEW(p->arena, wavec_register, COUNT_OF(launch) + FRAGMENT_EXPORT_REGISTERS);
    info->registers = memcpy(registers, launch, sizeof launch);
    info->register_count = COUNT_OF(launch);
    if (!own->has_epilog) {
        stage_describe_exports(chip, &own->linkage.outputs, &own->plan,
                               registers + COUNT_OF(launch));
        info->register_count += FRAGMENT_EXPORT_REGISTERS;
    }
    if (own->pixel_inputs >> ISA_SAMPLE_COVERAGE & 1 ||
        own->linkage.outputs.written >> FRAGMENT_DEPTH)
        info->demands = WAVEC_NEEDS_FULL_RATE;
    info->program_register = isa_register_address(chip, ISA_SPI_SHADER_PGM_LO_PS);
    info->program_high_register = isa_register_address(chip, ISA_SPI_SHADER_PGM_HI_PS);
    info->user_data_register = isa_register_address(chip, ISA_SPI_SHADER_USER_DATA_PS_0);
}

/* What no earlier stage writes reads as zero. */
static uint32_t connect(const isa_chip *chip, const stage_output_linkage *outputs,
                        fragment_attribute attribute)
{
    unsigned parameter = attribute.slot < IR_IO_COUNT ? outputs->parameters[attribute.slot] : 0;
    if (!parameter)
        return isa_field_bits(chip, ISA_INPUT_OFFSET, ISA_INPUT_IS_SPECIAL) |
               isa_field_bits(chip, ISA_INPUT_PT_SPRITE_TEX, attribute.slot == IR_IO_POINT_COORD);
    unsigned mode = attribute.mode, special = mode >= FRAGMENT_VERTICES ? ISA_INPUT_IS_SPECIAL : 0;
    return isa_field_bits(chip, ISA_INPUT_OFFSET, (parameter - 1) | special) |
           isa_field_bits(chip, ISA_INPUT_FLAT_SHADE, mode >= FRAGMENT_FLAT) |
           isa_field_bits(chip, ISA_INPUT_ROTATE_PC_PTR, mode == FRAGMENT_API_VERTICES) |
           isa_field_bits(chip, ISA_INPUT_FP16_INTERP_MODE, mode == FRAGMENT_HALVES) |
           isa_field_bits(chip, ISA_INPUT_ATTR0_VALID, mode == FRAGMENT_HALVES);
}

/* On GFX12 one register counts both what is exported and what is read. */
static uint32_t count_both_sides(const isa_chip *chip, const stage_output_linkage *outputs,
                                 unsigned attribute_count)
{
    unsigned count = 0;
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++)
        count = MAX(count, outputs->parameters[slot]);
    return isa_field_bits(chip, ISA_VS_EXPORT_COUNT, MAX(count, 1) - 1) |
           isa_field_bits(chip, ISA_NO_PC_EXPORT, !count) |
           isa_field_bits(chip, ISA_OUT_CONFIG_NUM_INTERP, attribute_count);
}

uint32_t stage_connect_varyings(const isa_chip *chip, const wavec_linkage *outputs,
                                const wavec_linkage *inputs, wavec_register *registers)
{
    stage_output_linkage written;
    fragment_linkage read;
    memcpy(&written, outputs, sizeof written);
    memcpy(&read, inputs, sizeof read);
    uint32_t count = MIN(read.attribute_count, WAVEC_MAX_VARYINGS);
    uint32_t first = isa_register_address(chip, ISA_SPI_PS_INPUT_CNTL_0);
    for (uint32_t i = 0; i < count; i++)
        registers[i] = (wavec_register){first + 4 * i, connect(chip, &written, read.attributes[i])};
    if (!isa_field_bits(chip, ISA_OUT_CONFIG_NUM_INTERP, 1))
        return count;
    registers[count] = named(chip, ISA_SPI_VS_OUT_CONFIG, count_both_sides(chip, &written, count));
    return count + 1;
}
