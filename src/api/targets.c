/* What a target has, and its descriptors. */
#include "api/context.h"

#include "base/sized.h"
#include "ir/matrix.h"
#include "select/select.h"
#include "stage/graphics.h"
#include "wavec_graphics.h"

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
    enum { FULL_SGPR_SET = 128 };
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
        .sgprs_per_simd =
            chip->physical_sgprs ? chip->physical_sgprs : FULL_SGPR_SET * chip->max_waves_per_simd,
        .sgpr_granule = chip->physical_sgprs ? chip->sgpr_granule : FULL_SGPR_SET,
        .vgprs_per_simd = chip->physical_vgprs,
        .vgpr_granule = chip->vgpr_granule,
        .has_samplers = isa_has_op(chip, image_sample_l),
        .has_dot_products = isa_has_op(chip, v_dot4_u32_u8),
        .has_mixed_sign_dot_products = isa_has_op(chip, v_dot4_i32_iu8),
        .has_graphics = !chip->has_agprs,
        .has_barycentrics = chip->generation >= GFX10_3,
        .has_shading_rate = chip->generation >= GFX10_3,
    };
    sized_write(info, &ours, sizeof ours);
}

bool wavec_matrix_shape_at(const wavec_target *target, uint32_t index, wavec_matrix_shape *shape)
{
    enum { F16 = 0, F32 = 1, I8 = 3, I32 = 5, U8 = 7, U32 = 9, BF16 = 1000141000 };
    enum { MFMA_PRODUCTS = 3 }; /* the first; WMMA has them all */
    static const uint32_t types[][3] = {{F16, F16, F32}, {BF16, BF16, F32},  {I8, I8, I32},
                                        {F16, F16, F16}, {BF16, BF16, BF16}, {U8, U8, U32},
                                        {U8, I8, I32},   {I8, U8, I32}};
    ir_matrix_unit unit = select_describe_target(api_chip(target), 64).matrix_unit;
    if (unit == IR_NO_MATRIX_UNIT || index >= (unit == IR_MFMA ? MFMA_PRODUCTS : COUNT_OF(types)))
        return false;
    wavec_matrix_shape ours = {
        .m = IR_MATRIX_ORDER,
        .n = IR_MATRIX_ORDER,
        .k = IR_MATRIX_ORDER,
        .a_type = types[index][0],
        .b_type = types[index][1],
        .result_type = types[index][2],
    };
    sized_write(shape, &ours, sizeof ours);
    return true;
}

uint32_t wavec_descriptor_bytes(wavec_descriptor_type type)
{
    return stage_descriptor_bytes(type);
}

/* With a stride, the range is checked by index, in whole vertices but on GFX8. */
void wavec_write_vertex_buffer_descriptor(const wavec_target *target, uint64_t address,
                                          uint32_t bytes, uint32_t stride, uint32_t descriptor[4])
{
    enum { STRIDE_SHIFT = 16, STRIDE_MASK = 0x3fff, BYTES_RATHER_THAN_INDEX = 2 << 28 };
    isa_generation generation = api_chip(target)->generation;
    bool counts_vertices = stride && generation != GFX8;
    uint32_t records = counts_vertices ? bytes / stride + (bytes % stride != 0) : bytes;
    wavec_write_buffer_descriptor(target, address, records, descriptor);
    descriptor[1] |= (stride & STRIDE_MASK) << STRIDE_SHIFT;
    if (stride && generation >= GFX10_1)
        descriptor[3] &= ~(uint32_t)BYTES_RATHER_THAN_INDEX;
}

void wavec_write_ring_descriptor(const wavec_target *target, wavec_ring ring, uint64_t address,
                                 uint32_t bytes, uint32_t descriptor[4])
{
    wavec_write_buffer_descriptor(target, address, bytes, descriptor);
    stage_swizzle_ring(api_chip(target), ring, descriptor);
}

void wavec_write_buffer_descriptor(const wavec_target *target, uint64_t address, uint32_t bytes,
                                   uint32_t descriptor[4])
{
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32) & STAGE_BUFFER_ADDRESS_HIGH_MASK;
    descriptor[2] = bytes;
    descriptor[3] = stage_raw_buffer_word(api_chip(target));
}
