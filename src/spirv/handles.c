/* The types of images and samplers. The value of one is its descriptor; a sampled image has both.
 */
#include "spirv/translator.h"

enum { SMALL_DESCRIPTOR = 16, IMAGE_DESCRIPTOR = 32 };

static spirv_type handle_type(spirv_type_kind kind, const uint8_t *sizes, uint32_t leaves)
{
    return (spirv_type){.kind = kind,
                        .has_wide_leaves = true,
                        .leaves = leaves,
                        .descriptors = 1,
                        .bytes = sizes[0] + (leaves > 1 ? sizes[1] : 0),
                        .align = 4,
                        .leaf_sizes = sizes};
}

spirv_type spirv_handle_type(spirv_translator *t)
{
    static const uint8_t small[] = {SMALL_DESCRIPTOR, SMALL_DESCRIPTOR};
    static const uint8_t large[] = {IMAGE_DESCRIPTOR, SMALL_DESCRIPTOR};

    if (spirv_opcode(t->inst) == SpvOpTypeSampler)
        return handle_type(SPIRV_SAMPLER, small, 1);

    spirv_type *inner = spirv_type_at(t, spirv_word(t, 2));
    if (spirv_opcode(t->inst) == SpvOpTypeSampledImage) {
        if (inner->kind != SPIRV_IMAGE)
            spirv_invalid(t, "a sampled image needs an image");
        spirv_type type = handle_type(SPIRV_SAMPLED_IMAGE, inner->leaf_sizes, 2);
        type.image = inner->image;
        type.unsupported = inner->unsupported;
        return type;
    }

    uint32_t dim = spirv_word(t, 3);
    spirv_type type = handle_type(SPIRV_IMAGE, dim == SpvDimBuffer ? small : large, 1);
    type.image = (spirv_image_type){.dim = dim == SpvDimBuffer ? IR_DIM_BUFFER
                                                               : (uint8_t)MIN(dim, IR_DIM_CUBE),
                                    .is_array = spirv_word(t, 5),
                                    .is_storage = spirv_word(t, 7) == 2,
                                    .has_samples = t->inst[6],
                                    .has_integers = inner->kind == SPIRV_INT,
                                    .has_64_bits = inner->scalar_size == 8,
                                    .is_signed = inner->is_signed};
    if (dim == SpvDimSubpassData) {
        type.image.dim = IR_DIM_2D;
        type.image.is_attachment = true;
        type.image.is_array = type.image.is_storage = false;
    } else if (dim > SpvDimCube && dim != SpvDimBuffer) {
        type.unsupported = "rectangle images";
    }
    return type;
}

wavec_descriptor_type spirv_descriptor_type(const spirv_type *handle)
{
    if (handle->kind == SPIRV_SAMPLER)
        return WAVEC_SAMPLER;
    if (handle->image.dim == IR_DIM_BUFFER)
        return handle->image.is_storage ? WAVEC_STORAGE_TEXEL_BUFFER : WAVEC_UNIFORM_TEXEL_BUFFER;
    if (handle->kind == SPIRV_SAMPLED_IMAGE)
        return WAVEC_COMBINED_IMAGE_SAMPLER;
    return handle->image.is_storage ? WAVEC_STORAGE_IMAGE : WAVEC_SAMPLED_IMAGE;
}

void spirv_load_handle(spirv_translator *t, const spirv_pointer *p, ir_value *leaves)
{
    const spirv_type *type = p->pointee;
    ir_imm imm = {.binding = {p->variable->set, p->variable->binding}};
    ir_value index = spirv_pointer_offset(t, p);

    if (p->index)
        spirv_stop_discarded(t);
    for (uint32_t i = 0; i < type->leaves; i++) {
        bool is_sampler = i || type->kind == SPIRV_SAMPLER;
        if (is_sampler && type->image.dim == IR_DIM_BUFFER)
            leaves[i] = ir_undef(t->b, SMALL_DESCRIPTOR);
        else
            leaves[i] = ir_build(t->b, is_sampler ? ir_op_sampler : ir_op_descriptor,
                                 type->leaf_sizes[i], &index, 1, imm);
    }
}
