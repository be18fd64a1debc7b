#include "finish/matrix_timing.h"

#include <string.h>

bool finish_is_f64_mfma(isa_op op)
{
    return op == v_mfma_f64_4x4x4_4b_f64 || op == v_mfma_f64_16x16x4_f64;
}

static bool is_small_f64(const isa_inst *mfma)
{
    return mfma->op == v_mfma_f64_4x4x4_4b_f64;
}

/* From gfx942 on, all but the f32 and f64 products run on the faster XDL unit. */
static bool uses_xdl(const isa_chip *chip, const isa_inst *mfma)
{
    switch (mfma->op) {
    case v_mfma_f32_32x32x1_2b_f32:
    case v_mfma_f32_16x16x1_4b_f32:
    case v_mfma_f32_4x4x1_16b_f32:
    case v_mfma_f32_32x32x2_f32:
    case v_mfma_f32_16x16x4_f32: return false;
    default: return chip->family >= ISA_GFX942 && !finish_is_f64_mfma(mfma->op);
    }
}

unsigned finish_mfma_passes(const isa_chip *chip, const isa_inst *mfma)
{
    const char *name = isa_info(mfma->op)->name;
    if (strstr(name, "_4x4x"))
        return 2;
    bool large = strstr(name, "_32x32x");
    bool one_block = mfma->defs[0].dwords == (large ? 16 : 4);
    return (large ? 16 : 8) / (uses_xdl(chip, mfma) && one_block ? 2 : 1);
}

/* gfx950's XDL unit delivers one state later, except for the shortest products. */
static unsigned xdl_lag(const isa_chip *chip, const isa_inst *mfma)
{
    if (!uses_xdl(chip, mfma))
        return 0;
    return chip->family == ISA_GFX950 && finish_mfma_passes(chip, mfma) > 2 ? 2 : 1;
}

unsigned finish_states_until_result(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op))
        return is_small_f64(mfma) ? 6 : 11;
    return finish_mfma_passes(chip, mfma) + 2 +
           (chip->family == ISA_GFX90A ? 1 : xdl_lag(chip, mfma));
}

unsigned finish_states_until_agpr_write(const isa_chip *chip, const isa_inst *mfma)
{
    return finish_mfma_passes(chip, mfma) - 1;
}

unsigned finish_states_until_stored(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op))
        return is_small_f64(mfma) ? 9 : 18;
    return finish_states_until_result(chip, mfma);
}

unsigned finish_states_until_same_accumulator(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op))
        return is_small_f64(mfma) ? 4 : 0;
    return chip->family >= ISA_GFX942 && finish_mfma_passes(chip, mfma) == 2 ? 2 : 0;
}

unsigned finish_states_until_accumulator(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op))
        return chip->family < ISA_GFX942 ? 0 : finish_states_until_f64_accumulator(chip, mfma);
    return finish_mfma_passes(chip, mfma) + xdl_lag(chip, mfma);
}

unsigned finish_states_until_f64_accumulator(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op))
        return is_small_f64(mfma) ? 4 : 9;
    return finish_mfma_passes(chip, mfma) + (chip->family < ISA_GFX942 ? 1 : xdl_lag(chip, mfma));
}

unsigned finish_states_while_reading_accumulator(const isa_chip *chip, const isa_inst *mfma)
{
    if (finish_is_f64_mfma(mfma->op) || (chip->family >= ISA_GFX942 && !uses_xdl(chip, mfma)))
        return 0;
    unsigned passes = finish_mfma_passes(chip, mfma), early = chip->family == ISA_GFX908 ? 3 : 1;
    return passes > early ? passes - early : 0;
}

unsigned finish_states_after_f64_mfma(const isa_chip *chip, const isa_inst *mfma)
{
    (void)chip;
    return finish_is_f64_mfma(mfma->op) ? 2 : 0;
}

unsigned finish_states_after_plain_valu(const isa_chip *chip, const isa_inst *valu)
{
    (void)chip;
    return isa_info(valu->op)->cycle_class == ISA_CLASS_MFMA ? 0 : 2;
}
