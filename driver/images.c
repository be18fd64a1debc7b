/* Images, their views, and samplers. */
#include "driver.h"

static wavec_sim_image layout_of(const VkImageCreateInfo *info)
{
    return (wavec_sim_image){.size = sizeof(wavec_sim_image),
                             .format = drv_format(info->format),
                             .width = info->extent.width,
                             .height = info->extent.height,
                             .depth = info->extent.depth,
                             .levels = info->mipLevels,
                             .layers = info->arrayLayers,
                             .samples = info->samples};
}

VkResult drv_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkImage *image)
{
    if (!drv_format(info->format).layout)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(image, 0);
    (*image)->layout = layout_of(info);
    return VK_SUCCESS;
}

void drv_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    free(image);
}

void drv_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 all = {0};
    drv_describe_memory(&all, wavec_sim_image_bytes(&image->layout));
    *out = all.memoryRequirements;
}

void drv_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                     VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, wavec_sim_image_bytes(&info->image->layout));
}

void drv_GetDeviceImageMemoryRequirements(VkDevice device,
                                          const VkDeviceImageMemoryRequirements *info,
                                          VkMemoryRequirements2 *out)
{
    wavec_sim_image layout = layout_of(info->pCreateInfo);
    drv_describe_memory(out, wavec_sim_image_bytes(&layout));
}

VkResult drv_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                             VkDeviceSize offset)
{
    image->host = memory->at.host + offset;
    image->layout.address = memory->at.address + offset;
    return VK_SUCCESS;
}

VkResult drv_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        drv_BindImageMemory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

void drv_GetImageSubresourceLayout(VkDevice device, VkImage image, const VkImageSubresource *part,
                                   VkSubresourceLayout *out)
{
    const wavec_sim_image *layout = &image->layout;
    uint32_t level = part->mipLevel;
    out->offset = wavec_sim_image_offset(device->simulator, layout, level, part->arrayLayer);
    out->arrayPitch =
        wavec_sim_image_offset(device->simulator, layout, level, part->arrayLayer + 1) -
        out->offset;
    out->rowPitch = (uint64_t)MAX(layout->width >> level, 1) * layout->samples *
                    wavec_sim_texel_bytes(layout->format);
    out->depthPitch = out->rowPitch * MAX(layout->height >> level, 1);
    out->size = out->depthPitch * MAX(layout->depth >> level, 1);
}

static wavec_sim_format swizzled(wavec_sim_format format, VkComponentMapping mapping)
{
    const VkComponentSwizzle swizzles[] = {mapping.r, mapping.g, mapping.b, mapping.a};
    wavec_sim_format result = format;
    for (unsigned i = 0; i < 4; i++) {
        if (swizzles[i] >= VK_COMPONENT_SWIZZLE_R)
            result.selects[i] = format.selects[swizzles[i] - VK_COMPONENT_SWIZZLE_R];
        else if (swizzles[i] != VK_COMPONENT_SWIZZLE_IDENTITY)
            result.selects[i] =
                swizzles[i] == VK_COMPONENT_SWIZZLE_ONE ? WAVEC_SIM_ONE : WAVEC_SIM_ZERO;
    }
    return result;
}

static wavec_sim_image view_of(const VkImageViewCreateInfo *info)
{
    static const wavec_sim_image_type types[] = {
        WAVEC_SIM_1D,       WAVEC_SIM_2D,       WAVEC_SIM_3D,  WAVEC_SIM_CUBE,
        WAVEC_SIM_1D_ARRAY, WAVEC_SIM_2D_ARRAY, WAVEC_SIM_CUBE};
    const VkImageSubresourceRange *range = &info->subresourceRange;
    wavec_sim_image view = info->image->layout;
    view.format = swizzled(drv_format(info->format), info->components);
    view.type = types[info->viewType];
    if (view.samples > 1)
        view.type = view.type == WAVEC_SIM_2D ? WAVEC_SIM_2D_MSAA : WAVEC_SIM_2D_MSAA_ARRAY;
    view.first_level = range->baseMipLevel;
    view.level_count = MIN(range->levelCount, view.levels - view.first_level);
    view.first_layer = range->baseArrayLayer;
    view.layer_count = MIN(range->layerCount, view.layers - view.first_layer);
    return view;
}

VkResult drv_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImageView *out)
{
    wavec_sim_image view = view_of(info);
    struct VkImageView_T made;
    if (wavec_sim_write_image_descriptor(device->simulator, &view, made.descriptor))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(out, 0);
    **out = made;
    return VK_SUCCESS;
}

void drv_DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *allocator)
{
    free(view);
}

VkResult drv_CreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkSampler *out)
{
    const VkSamplerReductionModeCreateInfo *reduction =
        drv_find_in_chain(info->pNext, STYPE(SAMPLER_REDUCTION_MODE_CREATE_INFO));
    wavec_sim_sampler sampler = {
        .size = sizeof sampler,
        .mag_filter = info->magFilter,
        .min_filter = info->minFilter,
        .mip_filter = info->mipmapMode,
        .address_modes = {info->addressModeU, info->addressModeV, info->addressModeW},
        .border_color = info->borderColor,
        .reduction_mode = reduction ? reduction->reductionMode : 0,
        .compare_op = info->compareEnable ? info->compareOp : 0,
        .lod_bias = info->mipLodBias,
        .min_lod = info->minLod,
        .max_lod = info->maxLod,
        .unnormalized = info->unnormalizedCoordinates,
    };
    CREATE_OR_RETURN(out, 0);
    wavec_sim_write_sampler_descriptor(device->simulator, &sampler, (*out)->descriptor);
    return VK_SUCCESS;
}

void drv_DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *allocator)
{
    free(sampler);
}
