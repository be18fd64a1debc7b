/* Vulkan's formats as the hardware's, and what each can be used for. */
#include "driver.h"

enum { X = WAVEC_SIM_X, Y, Z, W, ONE = WAVEC_SIM_ONE };

/* Vulkan lists the formats of one layout in a row, with their kinds of number in this order. */
static const uint8_t narrow_numbers[] = {WAVEC_SIM_UNORM,   WAVEC_SIM_SNORM, WAVEC_SIM_USCALED,
                                         WAVEC_SIM_SSCALED, WAVEC_SIM_UINT,  WAVEC_SIM_SINT,
                                         WAVEC_SIM_SRGB};
static const uint8_t half_numbers[] = {WAVEC_SIM_UNORM,   WAVEC_SIM_SNORM, WAVEC_SIM_USCALED,
                                       WAVEC_SIM_SSCALED, WAVEC_SIM_UINT,  WAVEC_SIM_SINT,
                                       WAVEC_SIM_FLOAT};
static const uint8_t wide_numbers[] = {WAVEC_SIM_UINT, WAVEC_SIM_SINT, WAVEC_SIM_FLOAT};

static const struct format_run {
    const uint8_t *numbers;
    VkFormat first;
    uint8_t count, layout, selects[4];
} runs[] = {
    {half_numbers, VK_FORMAT_R4G4B4A4_UNORM_PACK16, 1, WAVEC_SIM_4_4_4_4, {W, Z, Y, X}},
    {half_numbers, VK_FORMAT_B4G4R4A4_UNORM_PACK16, 1, WAVEC_SIM_4_4_4_4, {Y, Z, W, X}},
    {half_numbers, VK_FORMAT_R5G6B5_UNORM_PACK16, 1, WAVEC_SIM_5_6_5, {Z, Y, X, ONE}},
    {half_numbers, VK_FORMAT_B5G6R5_UNORM_PACK16, 1, WAVEC_SIM_5_6_5, {X, Y, Z, ONE}},
    {half_numbers, VK_FORMAT_R5G5B5A1_UNORM_PACK16, 1, WAVEC_SIM_5_5_5_1, {W, Z, Y, X}},
    {half_numbers, VK_FORMAT_A1R5G5B5_UNORM_PACK16, 1, WAVEC_SIM_1_5_5_5, {Z, Y, X, W}},
    {narrow_numbers, VK_FORMAT_R8_UNORM, 7, WAVEC_SIM_8, {X, 0, 0, ONE}},
    {narrow_numbers, VK_FORMAT_R8G8_UNORM, 7, WAVEC_SIM_8_8, {X, Y, 0, ONE}},
    {narrow_numbers, VK_FORMAT_R8G8B8A8_UNORM, 7, WAVEC_SIM_8_8_8_8, {X, Y, Z, W}},
    {narrow_numbers, VK_FORMAT_B8G8R8A8_UNORM, 7, WAVEC_SIM_8_8_8_8, {Z, Y, X, W}},
    {narrow_numbers, VK_FORMAT_A8B8G8R8_UNORM_PACK32, 7, WAVEC_SIM_8_8_8_8, {X, Y, Z, W}},
    {narrow_numbers, VK_FORMAT_A2R10G10B10_UNORM_PACK32, 6, WAVEC_SIM_2_10_10_10, {Z, Y, X, W}},
    {narrow_numbers, VK_FORMAT_A2B10G10R10_UNORM_PACK32, 6, WAVEC_SIM_2_10_10_10, {X, Y, Z, W}},
    {half_numbers, VK_FORMAT_R16_UNORM, 7, WAVEC_SIM_16, {X, 0, 0, ONE}},
    {half_numbers, VK_FORMAT_R16G16_UNORM, 7, WAVEC_SIM_16_16, {X, Y, 0, ONE}},
    {half_numbers, VK_FORMAT_R16G16B16A16_UNORM, 7, WAVEC_SIM_16_16_16_16, {X, Y, Z, W}},
    {wide_numbers, VK_FORMAT_R32_UINT, 3, WAVEC_SIM_32, {X, 0, 0, ONE}},
    {wide_numbers, VK_FORMAT_R32G32_UINT, 3, WAVEC_SIM_32_32, {X, Y, 0, ONE}},
    {wide_numbers, VK_FORMAT_R32G32B32_UINT, 3, WAVEC_SIM_32_32_32, {X, Y, Z, ONE}},
    {wide_numbers, VK_FORMAT_R32G32B32A32_UINT, 3, WAVEC_SIM_32_32_32_32, {X, Y, Z, W}},
    {wide_numbers, VK_FORMAT_R64_UINT, 2, WAVEC_SIM_32_32, {X, Y, 0, ONE}},
    {wide_numbers + 2, VK_FORMAT_B10G11R11_UFLOAT_PACK32, 1, WAVEC_SIM_10_11_11, {X, Y, Z, ONE}},
    {half_numbers, VK_FORMAT_D16_UNORM, 1, WAVEC_SIM_16, {X, 0, 0, ONE}},
    {wide_numbers + 2, VK_FORMAT_D32_SFLOAT, 1, WAVEC_SIM_32, {X, 0, 0, ONE}},
    {half_numbers, VK_FORMAT_D16_UNORM_S8_UINT, 1, WAVEC_SIM_16, {X, 0, 0, ONE}},
    {wide_numbers + 2, VK_FORMAT_D32_SFLOAT_S8_UINT, 1, WAVEC_SIM_32, {X, 0, 0, ONE}},
};

wavec_sim_format drv_format(VkFormat format)
{
    for (const struct format_run *run = runs; run != runs + COUNT_OF(runs); run++) {
        uint32_t index = (uint32_t)format - run->first;
        if (index < run->count)
            return (wavec_sim_format){
                run->layout,
                run->numbers[index],
                {run->selects[0], run->selects[1], run->selects[2], run->selects[3]}};
    }
    return (wavec_sim_format){0};
}

VkImageAspectFlags drv_aspects(VkFormat format)
{
    switch (format) {
    case VK_FORMAT_S8_UINT: return VK_IMAGE_ASPECT_STENCIL_BIT;
    case VK_FORMAT_D16_UNORM:
    case VK_FORMAT_D32_SFLOAT: return VK_IMAGE_ASPECT_DEPTH_BIT;
    case VK_FORMAT_D16_UNORM_S8_UINT:
    case VK_FORMAT_D32_SFLOAT_S8_UINT:
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    default: return drv_format(format).layout ? VK_IMAGE_ASPECT_COLOR_BIT : 0;
    }
}

#define FEATURE(name) VK_FORMAT_FEATURE_##name##_BIT

enum {
    COPIED = FEATURE(TRANSFER_SRC) | FEATURE(TRANSFER_DST),
    BLITTED = FEATURE(BLIT_SRC) | FEATURE(BLIT_DST),
    FILTERED = FEATURE(SAMPLED_IMAGE_FILTER_LINEAR) | FEATURE(SAMPLED_IMAGE_FILTER_MINMAX)
};

static bool is_long(VkFormat format)
{
    return format == VK_FORMAT_R64_UINT || format == VK_FORMAT_R64_SINT;
}

static bool has_atomics(VkFormat format)
{
    return is_long(format) || format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT;
}

static bool is_scaled(wavec_sim_format f)
{
    return f.number == WAVEC_SIM_USCALED || f.number == WAVEC_SIM_SSCALED;
}

static VkFormatFeatureFlags image_features(VkFormat format)
{
    wavec_sim_format f = drv_format(format);
    VkImageAspectFlags aspects = drv_aspects(format);
    VkFormatFeatureFlags common = FEATURE(SAMPLED_IMAGE) | COPIED | BLITTED;
    VkFormatFeatureFlags atomics = has_atomics(format) ? FEATURE(STORAGE_IMAGE_ATOMIC) : 0;
    if (!aspects || is_scaled(f) || f.layout == WAVEC_SIM_32_32_32)
        return 0;
    if (aspects != VK_IMAGE_ASPECT_COLOR_BIT)
        return common | FEATURE(DEPTH_STENCIL_ATTACHMENT) | (f.layout ? FILTERED : 0);
    /* The hardware sees two channels, so a sampled view could not swizzle them as one. */
    if (is_long(format))
        return COPIED | FEATURE(STORAGE_IMAGE) | atomics;
    return common | FEATURE(COLOR_ATTACHMENT) | atomics |
           (drv_is_integer(f) ? 0 : FILTERED | FEATURE(COLOR_ATTACHMENT_BLEND)) |
           (f.number == WAVEC_SIM_SRGB ? 0 : FEATURE(STORAGE_IMAGE));
}

static VkFormatFeatureFlags texel_buffer_features(VkFormat format)
{
    wavec_sim_format f = drv_format(format);
    if (drv_aspects(format) != VK_IMAGE_ASPECT_COLOR_BIT || is_scaled(f) ||
        f.number == WAVEC_SIM_SRGB || f.layout >= WAVEC_SIM_5_6_5)
        return 0;
    return FEATURE(UNIFORM_TEXEL_BUFFER) | FEATURE(STORAGE_TEXEL_BUFFER) |
           (has_atomics(format) ? FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC) : 0);
}

/* The compiler fetches attributes, so they need no format of the hardware's. */
static bool is_vertex_format(VkFormat format)
{
    enum { NARROW_RUN = COUNT_OF(narrow_numbers) };
    if (format >= VK_FORMAT_R8_UNORM && format <= VK_FORMAT_A8B8G8R8_SRGB_PACK32)
        return narrow_numbers[(format - VK_FORMAT_R8_UNORM) % NARROW_RUN] != WAVEC_SIM_SRGB;
    return format >= VK_FORMAT_A2R10G10B10_UNORM_PACK32 &&
           format <= VK_FORMAT_B10G11R11_UFLOAT_PACK32;
}

void drv_GetPhysicalDeviceFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                           VkFormatProperties *out)
{
    *out = (VkFormatProperties){0};
    if (gpu->info.has_samplers)
        *out = (VkFormatProperties){image_features(format), image_features(format),
                                    texel_buffer_features(format)};
    if (gpu->info.has_graphics && is_vertex_format(format))
        out->bufferFeatures |= FEATURE(VERTEX_BUFFER);
}

void drv_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice gpu, VkFormat format,
                                            VkFormatProperties2 *out)
{
    const VkFormatProperties *p = &out->formatProperties;
    drv_GetPhysicalDeviceFormatProperties(gpu, format, &out->formatProperties);
    VkFormatProperties3 *more = drv_find_in_chain(out->pNext, STYPE(FORMAT_PROPERTIES_3));
    if (!more)
        return;
    VkFormatFeatureFlags2 unformatted = VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
                                        VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    VkFormatFeatureFlags2 image = p->optimalTilingFeatures;
    image |= image & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT ? unformatted : 0;
    if (image && drv_aspects(format) & VK_IMAGE_ASPECT_DEPTH_BIT)
        image |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    more->linearTilingFeatures = more->optimalTilingFeatures = image;
    more->bufferFeatures =
        p->bufferFeatures | (p->bufferFeatures & FEATURE(STORAGE_TEXEL_BUFFER) ? unformatted : 0);
}

static VkImageUsageFlags usage_allowed_by(VkFormatFeatureFlags features)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImageUsageFlags attached =
        VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    if (features & FEATURE(SAMPLED_IMAGE))
        usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (features & FEATURE(STORAGE_IMAGE))
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (features & FEATURE(COLOR_ATTACHMENT))
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | attached;
    if (features & FEATURE(DEPTH_STENCIL_ATTACHMENT))
        usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | attached;
    return usage;
}

VkResult drv_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                                    VkImageType type, VkImageTiling tiling,
                                                    VkImageUsageFlags usage,
                                                    VkImageCreateFlags flags,
                                                    VkImageFormatProperties *out)
{
    VkFormatProperties p;
    drv_GetPhysicalDeviceFormatProperties(gpu, format, &p);
    VkImageUsageFlags usable = usage_allowed_by(
        flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT ? UINT32_MAX : p.optimalTilingFeatures);
    *out = (VkImageFormatProperties){0};
    if (!p.optimalTilingFeatures || usage & ~usable ||
        (flags & VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT &&
         !drv_can_be_partly_resident(format, type, usage)))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;

    static const VkImageFormatProperties by_type[] = {
        [VK_IMAGE_TYPE_1D] = {{16384, 1, 1}, 15, 2048, 1, MAX_ALLOCATION_BYTES},
        [VK_IMAGE_TYPE_2D] = {{16384, 16384, 1}, 15, 2048, 0xf, MAX_ALLOCATION_BYTES},
        [VK_IMAGE_TYPE_3D] = {{2048, 2048, 2048}, 12, 1, 1, MAX_ALLOCATION_BYTES}};
    *out = by_type[type];
    return VK_SUCCESS;
}

VkResult drv_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice gpu,
                                                     const VkPhysicalDeviceImageFormatInfo2 *info,
                                                     VkImageFormatProperties2 *out)
{
    return drv_GetPhysicalDeviceImageFormatProperties(gpu, info->format, info->type, info->tiling,
                                                      info->usage, info->flags,
                                                      &out->imageFormatProperties);
}
