/* Copies and fills, which the host does. */
#include "driver.h"

/* Rows of bytes, in slices, in layers. */
typedef struct box {
    uint8_t *start;
    uint64_t row_pitch, slice_pitch;
} box;

typedef struct box_copy {
    box to, from;
    uint64_t row_bytes;
    uint32_t rows, slices;
} box_copy;

static void copy_box(execution *e, const void *arguments)
{
    const box_copy *c = arguments;
    for (uint64_t slice = 0; slice < c->slices; slice++) {
        for (uint64_t row = 0; row < c->rows; row++)
            memmove(c->to.start + slice * c->to.slice_pitch + row * c->to.row_pitch,
                    c->from.start + slice * c->from.slice_pitch + row * c->from.row_pitch,
                    c->row_bytes);
    }
}

/* The pattern follows. */
typedef struct filling {
    uint8_t *start;
    uint64_t repeats, pattern_bytes;
} filling;

static void fill(execution *e, const void *arguments)
{
    const filling *f = arguments;
    for (uint64_t i = 0; i < f->repeats; i++)
        memcpy(f->start + i * f->pattern_bytes, f + 1, f->pattern_bytes);
}

static void record_fill(VkCommandBuffer buffer, uint8_t *start, uint64_t bytes, const void *pattern,
                        uint64_t pattern_bytes)
{
    drv_record(buffer, fill, &(filling){start, bytes / pattern_bytes, pattern_bytes},
               sizeof(filling), pattern, pattern_bytes);
}

void drv_CmdFillBuffer(VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset, VkDeviceSize size,
                       uint32_t data)
{
    record_fill(buffer, to->at.host + offset, drv_range(to, offset, size), &data, sizeof data);
}

void drv_CmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset,
                         VkDeviceSize size, const void *data)
{
    record_fill(buffer, to->at.host + offset, size, data, size);
}

void drv_CmdCopyBuffer(VkCommandBuffer buffer, VkBuffer from, VkBuffer to, uint32_t count,
                       const VkBufferCopy *regions)
{
    for (const VkBufferCopy *r = regions; r != regions + count; r++)
        RECORD(buffer, copy_box, box_copy, {.start = to->at.host + r->dstOffset},
               {.start = from->at.host + r->srcOffset}, r->size, 1, 1);
}

void drv_CmdCopyBuffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2 *info)
{
    for (const VkBufferCopy2 *r = info->pRegions; r != info->pRegions + info->regionCount; r++)
        drv_CmdCopyBuffer(buffer, info->srcBuffer, info->dstBuffer, 1,
                          &(VkBufferCopy){r->srcOffset, r->dstOffset, r->size});
}

static uint64_t pixel_bytes(VkImage image, VkImageAspectFlags aspect)
{
    const wavec_sim_image *layout = &drv_plane(image, aspect)->layout;
    return (uint64_t)wavec_sim_texel_bytes(layout->format) * layout->samples;
}

/* An image has slices or layers but never both, so a box's slices stand for either. */
static box box_in_image(VkDevice device, VkImage image, VkImageSubresourceLayers part,
                        VkOffset3D at)
{
    part.baseArrayLayer += (uint32_t)at.z;
    surface s = drv_surface(device, image, part);
    uint64_t pixel = pixel_bytes(image, part.aspectMask), row = s.layout.width * pixel;
    return (box){s.host + (uint64_t)at.y * row + (uint64_t)at.x * pixel, row,
                 s.layout.layer_stride};
}

static void record_image_copy(VkCommandBuffer buffer, VkImage from, VkImage to, VkImageCopy r,
                              VkImageAspectFlags aspects)
{
    r.dstSubresource.aspectMask = r.srcSubresource.aspectMask &= aspects;
    if (r.srcSubresource.aspectMask)
        RECORD(buffer, copy_box, box_copy,
               box_in_image(buffer->device, to, r.dstSubresource, r.dstOffset),
               box_in_image(buffer->device, from, r.srcSubresource, r.srcOffset),
               r.extent.width * pixel_bytes(from, aspects), r.extent.height,
               MAX(r.extent.depth, r.srcSubresource.layerCount));
}

void drv_CmdCopyImage(VkCommandBuffer buffer, VkImage from, VkImageLayout from_layout, VkImage to,
                      VkImageLayout to_layout, uint32_t count, const VkImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++) {
        record_image_copy(buffer, from, to, regions[i], MAIN_ASPECTS);
        record_image_copy(buffer, from, to, regions[i], VK_IMAGE_ASPECT_STENCIL_BIT);
    }
}

void drv_CmdCopyImage2(VkCommandBuffer buffer, const VkCopyImageInfo2 *info)
{
    for (const VkImageCopy2 *r = info->pRegions; r != info->pRegions + info->regionCount; r++)
        drv_CmdCopyImage(buffer, info->srcImage, 0, info->dstImage, 0, 1,
                         &(VkImageCopy){r->srcSubresource, r->srcOffset, r->dstSubresource,
                                        r->dstOffset, r->extent});
}

static void record_exchange(VkCommandBuffer buffer, VkBuffer linear, VkImage image,
                            VkBufferImageCopy r, bool to_image)
{
    VkExtent3D extent = r.imageExtent;
    uint64_t pixel = pixel_bytes(image, r.imageSubresource.aspectMask);
    uint64_t row_pitch = MAX(r.bufferRowLength, extent.width) * pixel;
    box in_buffer = {linear->at.host + r.bufferOffset, row_pitch,
                     row_pitch * MAX(r.bufferImageHeight, extent.height)};
    box in_image = box_in_image(buffer->device, image, r.imageSubresource, r.imageOffset);
    RECORD(buffer, copy_box, box_copy, to_image ? in_image : in_buffer,
           to_image ? in_buffer : in_image, extent.width * pixel, extent.height,
           MAX(extent.depth, r.imageSubresource.layerCount));
}

static VkBufferImageCopy older_region(const VkBufferImageCopy2 *r)
{
    return (VkBufferImageCopy){r->bufferOffset,     r->bufferRowLength, r->bufferImageHeight,
                               r->imageSubresource, r->imageOffset,     r->imageExtent};
}

void drv_CmdCopyBufferToImage(VkCommandBuffer buffer, VkBuffer from, VkImage to,
                              VkImageLayout layout, uint32_t count,
                              const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        record_exchange(buffer, from, to, regions[i], true);
}

void drv_CmdCopyBufferToImage2(VkCommandBuffer buffer, const VkCopyBufferToImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++)
        record_exchange(buffer, info->srcBuffer, info->dstImage, older_region(&info->pRegions[i]),
                        true);
}

void drv_CmdCopyImageToBuffer(VkCommandBuffer buffer, VkImage from, VkImageLayout layout,
                              VkBuffer to, uint32_t count, const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        record_exchange(buffer, to, from, regions[i], false);
}

void drv_CmdCopyImageToBuffer2(VkCommandBuffer buffer, const VkCopyImageToBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++)
        record_exchange(buffer, info->dstBuffer, info->srcImage, older_region(&info->pRegions[i]),
                        false);
}
