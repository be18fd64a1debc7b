/* Build a fragment epilog: the code that takes the main shader's outputs from v0 and up, and
 * exports them to suit the colour targets.
 *
 * Like a prolog, it is written as physical instructions at once. Every result has a register of its
 * own, which the main shader has allocated.
 *
 * Ensures: the code lacks only its waits and hazard cures.
 * Cost:    a few instructions for each target. */
#include "stage/fragment/fragment.h"
#include "stage/part_code.h"

enum { SAVED_EXEC = ISA_SGPR0, SWAP_PAIRS = 1 | 0 << 2 | 3 << 4 | 2 << 6 };

typedef struct epilog {
    code_program *code;
    uint64_t written;
    unsigned next_vgpr;
} epilog;

/* Two for each packed target. Two sources of a blend need as many again, or eight if not packed. */
isa_register_count stage_count_epilog_registers(const fragment_outputs *outputs)
{
    unsigned targets = 0;
    for (unsigned index = 0; index < WAVEC_MAX_COLOR_TARGETS; index++)
        targets += (outputs->written >> 4 * index & 15) != 0;
    return (isa_register_count){2, (uint16_t)(count_ones(outputs->written) + MAX(2 * targets, 8))};
}

static unsigned find_output(const epilog *e, fragment_output output)
{
    return output == FRAGMENT_NO_OUTPUT ? ISA_NONE
                                        : ISA_VGPR0 + count_ones(e->written & low_bits(output));
}

static void clamp_integer(epilog *e, unsigned reg, unsigned bits, bool is_signed)
{
    uint32_t most = (uint32_t)low_bits(bits - is_signed);
    EMIT(e, is_signed ? v_min_i32 : v_min_u32, reg, constant(most), in(reg));
    if (is_signed)
        EMIT(e, v_max_i32, reg, constant(~most), in(reg));
}

static unsigned pack_channels(epilog *e, const fragment_export *planned, unsigned first)
{
    unsigned regs[2];
    for (unsigned i = 0; i < 2; i++) {
        regs[i] = find_output(e, planned->outputs[first + i]);
        if (regs[i] != ISA_NONE && planned->bits[first + i])
            clamp_integer(e, regs[i], planned->bits[first + i],
                          planned->format == ISA_EXPORT_SINT16);
    }
    unsigned any = MIN(regs[0], regs[1]);
    if (any == ISA_NONE)
        return ISA_NONE;
    EMIT(e, isa_packing_opcode(planned->format), e->next_vgpr, in(any),
         in(regs[1] == ISA_NONE ? any : regs[1]));
    return e->next_vgpr++;
}

static void gather_sources(epilog *e, const fragment_export *planned, unsigned sources[4])
{
    for (unsigned i = 0; i < 4; i++) {
        if (stage_export_is_packed(planned))
            sources[i] = i < 2 ? pack_channels(e, planned, 2 * i) : ISA_NONE;
        else
            sources[i] = find_output(e, planned->outputs[i]);
    }
}

/* The lanes in VCC keep their own value, and the others take their partner's other one. */
static unsigned trade(epilog *e, unsigned own, unsigned partners)
{
    if (own == ISA_NONE)
        return ISA_NONE;
    isa_inst *choice = EMIT(e, v_cndmask_b32, e->next_vgpr, in(partners), in(own), in(ISA_VCC));
    choice->encoding = ISA_AS_DPP16;
    choice->mods.valu.dpp.control = SWAP_PAIRS;
    choice->mods.valu.dpp.row_mask = choice->mods.valu.dpp.bank_mask = 0xf;
    return e->next_vgpr++;
}

/* The first export takes both colours of each even lane, and the second those of the odd one. */
static void interleave(epilog *e, unsigned sources[2][4])
{
    const uint32_t even_lanes = UINT32_MAX / 3;
    bool is_wide = e->code->launch.wave_size == 64;
    unsigned before[2][4];
    memcpy(before, sources, sizeof before);
    EMIT(e, is_wide ? s_mov_b64 : s_mov_b32, SAVED_EXEC, in(ISA_EXEC));
    EMIT(e, is_wide ? s_wqm_b64 : s_wqm_b32, ISA_EXEC, in(ISA_EXEC));
    for (unsigned which = 0; which < 2; which++) {
        for (unsigned half = 0; half <= is_wide; half++)
            EMIT(e, s_mov_b32, ISA_VCC + half, constant(even_lanes << which));
        for (unsigned i = 0; i < 4; i++)
            sources[which][i] = trade(e, before[which][i], before[!which][i]);
    }
    EMIT(e, is_wide ? s_mov_b64 : s_mov_b32, ISA_EXEC, in(SAVED_EXEC));
}

static void emit_export(epilog *e, const fragment_export *planned, const unsigned sources[4],
                        bool is_last)
{
    bool is_old = e->code->launch.chip->generation < GFX11;
    EMIT(e, export, ISA_NONE, in(sources[0]), in(sources[1]), in(sources[2]), in(sources[3]))
        ->mods.exp = (isa_export_mods){.target = planned->target,
                                       .compressed = is_old && stage_export_is_packed(planned),
                                       .done = is_last,
                                       .valid_mask = is_old && is_last};
}

void stage_build_epilog(code_program *code, const wavec_linkage *main_shader,
                        const wavec_color_key *key, wavec_graphics_info *info)
{
    const isa_chip *chip = code->launch.chip;
    fragment_linkage linkage;
    memcpy(&linkage, main_shader, sizeof linkage);
    linkage.outputs.written &= low_bits(FRAGMENT_OUTPUT_COUNT);
    fragment_export_plan plan;
    stage_plan_exports(code->arena->failure, chip, &linkage.outputs, key, &plan);

    epilog e = {code, linkage.outputs.written, ISA_VGPR0 + count_ones(linkage.outputs.written)};
    unsigned sources[COUNT_OF(plan.exports)][4];
    for (uint32_t i = 0; i < plan.count; i++)
        gather_sources(&e, &plan.exports[i], sources[i]);
    if (plan.interleaves)
        interleave(&e, sources + plan.count - 2);
    for (uint32_t i = 0; i < plan.count; i++)
        emit_export(&e, &plan.exports[i], sources[i], i + 1 == plan.count);
    stage_append(code, isa_new_inst(s_endpgm));

    wavec_register *registers = ARENA_NEW(code->arena, wavec_register, FRAGMENT_EXPORT_REGISTERS);
    stage_describe_exports(chip, &linkage.outputs, &plan, registers);
    info->hardware_stage = WAVEC_HARDWARE_PS;
    info->registers = registers;
    info->register_count = FRAGMENT_EXPORT_REGISTERS;
}

unsigned stage_epilog_wave_size(const wavec_linkage *main_shader)
{
    fragment_linkage linkage;
    memcpy(&linkage, main_shader, sizeof linkage);
    return linkage.epilog_wave_size;
}
