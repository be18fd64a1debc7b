/* Sparse resources: enough to test how shaders read them.
 *
 * Each has storage of its own, so the memory that is bound only says which texels are resident.
 * Nobody can tell, as that memory can be neither mapped nor shared with another resource. */
#include "driver.h"

static VkExtent3D block_shape(wavec_sim_format format)
{
    VkExtent3D shape = {256, 256, 1};
    for (uint32_t bytes = 1; bytes < wavec_sim_texel_bytes(format); bytes *= 2)
        *(shape.width == shape.height ? &shape.height : &shape.width) /= 2;
    return shape;
}

static VkSparseImageFormatProperties properties_of(wavec_sim_format format)
{
    return (VkSparseImageFormatProperties){VK_IMAGE_ASPECT_COLOR_BIT, block_shape(format), 0};
}

bool drv_can_be_partly_resident(VkFormat format, VkImageType type, VkImageUsageFlags usage)
{
    return drv_aspects(format) == VK_IMAGE_ASPECT_COLOR_BIT && type == VK_IMAGE_TYPE_2D &&
           !(usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
}

void drv_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice gpu, VkFormat format,
                                                      VkImageType type,
                                                      VkSampleCountFlagBits samples,
                                                      VkImageUsageFlags usage, VkImageTiling tiling,
                                                      uint32_t *count,
                                                      VkSparseImageFormatProperties *out)
{
    VkImageFormatProperties limits;
    VkResult result = drv_GetPhysicalDeviceImageFormatProperties(
        gpu, format, type, tiling, usage, VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT, &limits);
    drv_list_length(count, out, result == VK_SUCCESS && samples == 1);
    if (out && *count)
        *out = properties_of(drv_format(format));
}

void drv_GetPhysicalDeviceSparseImageFormatProperties2(
    VkPhysicalDevice gpu, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
    VkSparseImageFormatProperties2 *out)
{
    drv_GetPhysicalDeviceSparseImageFormatProperties(gpu, info->format, info->type, info->samples,
                                                     info->usage, info->tiling, count,
                                                     out ? &out->properties : NULL);
}

/* There is no mip tail: even the smallest level is a block of its own. */
static void list_requirements(bool has_residency, wavec_sim_format format, uint32_t levels,
                              uint32_t *count, VkSparseImageMemoryRequirements *out)
{
    drv_list_length(count, out, has_residency);
    if (out && *count)
        *out = (VkSparseImageMemoryRequirements){.formatProperties = properties_of(format),
                                                 .imageMipTailFirstLod = levels};
}

void drv_GetImageSparseMemoryRequirements(VkDevice device, VkImage image, uint32_t *count,
                                          VkSparseImageMemoryRequirements *out)
{
    list_requirements(image->is_resident, image->main.layout.format, image->main.layout.levels,
                      count, out);
}

void drv_GetImageSparseMemoryRequirements2(VkDevice device,
                                           const VkImageSparseMemoryRequirementsInfo2 *info,
                                           uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
    drv_GetImageSparseMemoryRequirements(device, info->image, count,
                                         out ? &out->memoryRequirements : NULL);
}

void drv_GetDeviceImageSparseMemoryRequirements(VkDevice device,
                                                const VkDeviceImageMemoryRequirements *info,
                                                uint32_t *count,
                                                VkSparseImageMemoryRequirements2 *out)
{
    const VkImageCreateInfo *image = info->pCreateInfo;
    list_requirements(image->flags & VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT,
                      drv_format(image->format), image->mipLevels, count,
                      out ? &out->memoryRequirements : NULL);
}

static uint64_t texel_count(VkImage image)
{
    const wavec_sim_image *layout = &image->main.layout;
    return wavec_sim_image_bytes(layout) / wavec_sim_texel_bytes(layout->format);
}

/* Each run of texels that are alike in residency is one mapping. */
static void change_mappings(VkDevice device, VkImage image, bool maps)
{
    uint64_t bytes = wavec_sim_texel_bytes(image->main.layout.format), count = texel_count(image);
    for (uint64_t start = 0, end; start < count; start = end) {
        bool is_resident = image->is_resident[start];
        const bool *other = memchr(image->is_resident + start, !is_resident, count - start);
        uint64_t address = image->main.layout.address + start * bytes;
        end = other ? (uint64_t)(other - image->is_resident) : count;
        if (maps)
            device->is_lost |= wavec_sim_map(
                device->simulator, address, is_resident ? image->main.host + start * bytes : NULL,
                (end - start) * bytes, is_resident ? 0 : WAVEC_SIM_MAP_NON_RESIDENT);
        else
            wavec_sim_unmap(device->simulator, address);
    }
}

VkResult drv_start_residency(VkDevice device, VkImage image)
{
    image->is_resident = calloc(texel_count(image), sizeof(bool));
    if (!image->is_resident)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pthread_mutex_lock(&device->lock);
    change_mappings(device, image, false);
    change_mappings(device, image, true);
    pthread_mutex_unlock(&device->lock);
    return VK_SUCCESS;
}

void drv_end_residency(VkDevice device, VkImage image)
{
    pthread_mutex_lock(&device->lock);
    change_mappings(device, image, false);
    pthread_mutex_unlock(&device->lock);
    free(image->is_resident);
}

residency_change drv_change_of_blocks(VkDevice device, VkImage image,
                                      const VkSparseImageMemoryBind *bind)
{
    uint64_t bytes = wavec_sim_texel_bytes(image->main.layout.format);
    VkSubresourceLayout l;
    drv_GetImageSubresourceLayout(device, image, &bind->subresource, &l);
    return (residency_change){.image = image,
                              .first = (l.offset + (uint64_t)bind->offset.y * l.rowPitch) / bytes +
                                       (uint64_t)bind->offset.x,
                              .width = bind->extent.width,
                              .height = bind->extent.height,
                              .pitch = l.rowPitch / bytes,
                              .is_resident = bind->memory};
}

residency_change drv_change_of_bytes(VkImage image, const VkSparseMemoryBind *bind)
{
    if (!image->is_resident)
        return (residency_change){.image = image};
    uint64_t bytes = wavec_sim_texel_bytes(image->main.layout.format);
    uint64_t first = bind->resourceOffset / bytes;
    return (residency_change){.image = image,
                              .first = first,
                              .width = MIN(bind->size / bytes, texel_count(image) - first),
                              .height = 1,
                              .is_resident = bind->memory};
}

void drv_change_residency(VkDevice device, const residency_change *c)
{
    if (!c->image->is_resident)
        return;
    change_mappings(device, c->image, false);
    for (uint64_t row = 0; row < c->height; row++)
        memset(c->image->is_resident + c->first + row * c->pitch, c->is_resident, c->width);
    change_mappings(device, c->image, true);
}
