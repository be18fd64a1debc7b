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

static bool is_depth(VkFormat format)
{
    return format == VK_FORMAT_D16_UNORM || format == VK_FORMAT_D32_SFLOAT;
}

void drv_GetPhysicalDeviceFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                           VkFormatProperties *out)
{
    wavec_sim_format f = drv_format(format);
    *out = (VkFormatProperties){0};
    if (!f.layout || !gpu->info.has_samplers || f.number == WAVEC_SIM_USCALED ||
        f.number == WAVEC_SIM_SSCALED)
        return;
    bool is_integer = f.number == WAVEC_SIM_UINT || f.number == WAVEC_SIM_SINT;
    bool is_plain = f.number != WAVEC_SIM_SRGB && !is_depth(format);
    VkFormatFeatureFlags image = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                                 VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                 VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    /* Vulkan requires this even where no queue can draw, and compute programs do check it. */
    if (!is_depth(format))
        image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
    if (!is_integer)
        image |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                 VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
    if (is_plain) {
        image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
        out->bufferFeatures =
            VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
    }
    /* The hardware sees two channels, so a sampled view could not swizzle them as one. */
    bool is_long = format == VK_FORMAT_R64_UINT || format == VK_FORMAT_R64_SINT;
    if (is_long)
        image &= ~(VkFlags)VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    if (is_long || (is_integer && f.layout == WAVEC_SIM_32)) {
        image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT;
        out->bufferFeatures |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
    }
    if (f.layout != WAVEC_SIM_32_32_32)
        out->linearTilingFeatures = out->optimalTilingFeatures = image;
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
    if (image && is_depth(format))
        image |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    more->linearTilingFeatures = more->optimalTilingFeatures = image;
    more->bufferFeatures = p->bufferFeatures ? p->bufferFeatures | unformatted : 0;
}

VkResult drv_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                                    VkImageType type, VkImageTiling tiling,
                                                    VkImageUsageFlags usage,
                                                    VkImageCreateFlags flags,
                                                    VkImageFormatProperties *out)
{
    VkFormatProperties p;
    drv_GetPhysicalDeviceFormatProperties(gpu, format, &p);
    VkImageUsageFlags usable = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (p.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT ||
        flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)
        usable |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (p.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT ||
        flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)
        usable |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (p.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
        usable |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    *out = (VkImageFormatProperties){0};
    if (!p.optimalTilingFeatures || usage & ~usable || flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT)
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

void drv_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                                      VkImageType type,
                                                      VkSampleCountFlagBits samples,
                                                      VkImageUsageFlags usage, VkImageTiling tiling,
                                                      uint32_t *count,
                                                      VkSparseImageFormatProperties *out)
{
    *count = 0;
}

void drv_GetPhysicalDeviceSparseImageFormatProperties2(
    VkPhysicalDevice gpu, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
    VkSparseImageFormatProperties2 *out)
{
    *count = 0;
}
