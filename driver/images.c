/* Images, their views, and samplers. */
#include "driver.h"

static plane plane_of(const VkImageCreateInfo *info, wavec_sim_format format)
{
    return (plane){.layout = {.size = sizeof(wavec_sim_image),
                              .format = format,
                              .width = info->extent.width,
                              .height = info->extent.height,
                              .depth = info->extent.depth,
                              .levels = info->mipLevels,
                              .layers = info->arrayLayers,
                              .samples = info->samples}};
}

static struct VkImage_T image_of(const VkImageCreateInfo *info)
{
    struct VkImage_T image = {.aspects = drv_aspects(info->format)};
    if (image.aspects & ~(VkFlags)VK_IMAGE_ASPECT_STENCIL_BIT)
        image.main = plane_of(info, drv_format(info->format));
    if (image.aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        image.stencil = plane_of(info, drv_format(VK_FORMAT_R8_UINT));
    return image;
}

static uint64_t plane_bytes(const plane *p)
{
    return (wavec_sim_image_bytes(&p->layout) + MEMORY_ALIGNMENT - 1) & -(uint64_t)MEMORY_ALIGNMENT;
}

static uint64_t image_bytes(VkImage image)
{
    return plane_bytes(&image->main) + plane_bytes(&image->stencil);
}

static VkResult make_sparse(VkDevice device, VkImage image, bool has_residency)
{
    VkMemoryAllocateInfo storage = {.allocationSize = image_bytes(image)};
    if (drv_AllocateMemory(device, &storage, NULL, &image->storage) != VK_SUCCESS)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    drv_BindImageMemory(device, image, image->storage, 0);
    return has_residency ? drv_start_residency(device, image) : VK_SUCCESS;
}

VkResult drv_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkImage *image)
{
    if (!drv_aspects(info->format))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(image, 0);
    **image = image_of(info);
    if (!(info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT))
        return VK_SUCCESS;
    VkResult result =
        make_sparse(device, *image, info->flags & VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT);
    if (result != VK_SUCCESS)
        drv_DestroyImage(device, *image, NULL);
    return result;
}

void drv_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    if (!image)
        return;
    if (image->is_resident)
        drv_end_residency(device, image);
    drv_FreeMemory(device, image->storage, NULL);
    free(image);
}

void drv_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 all = {0};
    drv_describe_memory(&all, image_bytes(image), image->storage);
    *out = all.memoryRequirements;
}

void drv_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                     VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, image_bytes(info->image), info->image->storage);
}

void drv_GetDeviceImageMemoryRequirements(VkDevice device,
                                          const VkDeviceImageMemoryRequirements *info,
                                          VkMemoryRequirements2 *out)
{
    struct VkImage_T image = image_of(info->pCreateInfo);
    drv_describe_memory(out, image_bytes(&image),
                        info->pCreateInfo->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT);
}

static void bind_plane(plane *p, VkDeviceMemory memory, uint64_t offset)
{
    if (p->layout.levels) {
        p->host = memory->at.host + offset;
        p->layout.address = memory->at.address + offset;
    }
}

VkResult drv_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                             VkDeviceSize offset)
{
    bind_plane(&image->main, memory, offset);
    bind_plane(&image->stencil, memory, offset + plane_bytes(&image->main));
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
    const wavec_sim_image *layout = &drv_plane(image, part->aspectMask)->layout;
    uint32_t level = part->mipLevel;
    out->offset = wavec_sim_image_offset(device->simulator, layout, level, part->arrayLayer);
    out->arrayPitch =
        wavec_sim_image_offset(device->simulator, layout, level, part->arrayLayer + 1) -
        out->offset;
    out->rowPitch = (uint64_t)MAX(layout->width >> level, 1) * layout->samples *
                    wavec_sim_texel_bytes(layout->format);
    out->depthPitch = out->rowPitch * MAX(layout->height >> level, 1);
    out->size = out->depthPitch * MAX(layout->depth >> level, 1);
    if (layout == &image->stencil.layout)
        out->offset += plane_bytes(&image->main);
}

surface drv_surface(VkDevice device, VkImage image, VkImageSubresourceLayers part)
{
    const plane *p = drv_plane(image, part.aspectMask);
    if (!p->host)
        return (surface){0};
    const wavec_sim_image *whole = &p->layout;
    VkSubresourceLayout first;
    drv_GetImageSubresourceLayout(device, image,
                                  &(VkImageSubresource){part.aspectMask, part.mipLevel, 0}, &first);
    uint64_t stride = whole->depth > 1 ? first.depthPitch : first.arrayPitch;
    uint64_t offset = wavec_sim_image_offset(device->simulator, whole, part.mipLevel, 0) +
                      part.baseArrayLayer * stride;
    uint32_t layers = MAX(whole->depth >> part.mipLevel, whole->layers) - part.baseArrayLayer;
    return (surface){p->host + offset,
                     {whole->address + offset, stride, MAX(whole->width >> part.mipLevel, 1),
                      MAX(whole->height >> part.mipLevel, 1), MIN(part.layerCount, layers),
                      whole->format},
                     whole->samples};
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
    wavec_sim_image view = drv_plane(info->image, range->aspectMask)->layout;
    if (range->aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
        view.format = drv_format(info->format);
    view.format = swizzled(view.format, info->components);
    view.type = types[info->viewType];
    if (view.samples > 1)
        view.type = view.type == WAVEC_SIM_2D ? WAVEC_SIM_2D_MSAA : WAVEC_SIM_2D_MSAA_ARRAY;
    view.first_level = range->baseMipLevel;
    view.level_count = MIN(range->levelCount, view.levels - view.first_level);
    /* Slices of a 3D image are layers only to an attachment, which has no use for a descriptor. */
    view.first_layer = view.depth > 1 ? 0 : range->baseArrayLayer;
    view.layer_count = MIN(range->layerCount, view.layers - view.first_layer);
    return view;
}

/* An attachment has all the aspects of its image, whichever the view names. */
static void find_surfaces(VkDevice device, const VkImageViewCreateInfo *info, VkImageView view)
{
    const VkImageSubresourceRange *range = &info->subresourceRange;
    VkImageSubresourceLayers part = {0, range->baseMipLevel, range->baseArrayLayer,
                                     range->layerCount};
    view->main = drv_surface(device, info->image, part);
    view->main.layout.format = drv_format(info->format);
    part.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    view->stencil = drv_surface(device, info->image, part);
}

VkResult drv_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImageView *out)
{
    wavec_sim_image view = view_of(info);
    struct VkImageView_T made;
    if (wavec_sim_write_image_descriptor(device->simulator, &view, made.descriptor))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(out, 0);
    find_surfaces(device, info, &made);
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
    struct VkSampler_T made;
    if (wavec_sim_write_sampler_descriptor(device->simulator, &sampler, made.descriptor))
        return VK_ERROR_UNKNOWN;
    CREATE_OR_RETURN(out, 0);
    **out = made;
    return VK_SUCCESS;
}

void drv_DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *allocator)
{
    free(sampler);
}
