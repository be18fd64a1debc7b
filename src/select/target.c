/* What the middle end must leave for selection on a given chip. */
#include "isa/occupancy.h"
#include "select/address.h"
#include "select/select.h"

ir_target select_describe_target(const isa_chip *chip, unsigned wave_size)
{
    isa_launch one_wave = {.chip = chip, .wave_size = wave_size, .workgroup_size = wave_size};
    ir_target target = {
        .wave_size = (uint8_t)wave_size,
        .vgprs_at_full_occupancy = isa_register_budget(&one_wave, chip->max_waves_per_simd).vgprs,
        .has_16bit_alu = chip->has_16bit_alu,
        .has_packed_math = chip->has_packed_math,
        .has_dot4x8 = isa_has_op(chip, v_dot4_u32_u8),
        .has_sudot4x8 = isa_has_op(chip, v_dot4_i32_iu8),
        .has_fdot2x16 = isa_has_op(chip, v_dot2_f32_f16),
        .has_f64_rounding = isa_has_op(chip, v_floor_f64),
        .matrix_unit = (uint8_t)sel_matrix_unit(chip),
        .checks_scalar_loads = chip->generation >= GFX8,
        .has_full_range_sin = chip->generation >= GFX9,
    };
    for (unsigned wide = 0; wide < 2; wide++) {
        target.float_atomic_spaces[0][wide] = sel_native_atomic_spaces(chip, IR_ATOMIC_FADD, wide);
        target.float_atomic_spaces[1][wide] = sel_native_atomic_spaces(chip, IR_ATOMIC_FMIN, wide);
    }
    return target;
}
