/* Clears, resolves and blits, which the host does texel by texel. */
#include "driver.h"

#include <math.h>

typedef union color {
    uint32_t bits[4];
    float values[4];
} color;

/* The pixel's other samples follow. */
static uint8_t *pixel_at(const surface *s, int64_t x, int64_t y, int64_t layer)
{
    return s->host + layer * (int64_t)s->layout.layer_stride +
           (y * s->layout.width + x) * s->samples * wavec_sim_texel_bytes(s->layout.format);
}

static void add_weighted(color *sum, const surface *s, const uint8_t *texel, float weight)
{
    color c;
    wavec_sim_unpack_texel(s->layout.format, texel, c.bits);
    for (unsigned i = 0; i < 4; i++)
        sum->values[i] += weight * c.values[i];
}

/* Clears */

void drv_clear_surface(const surface *s, VkRect2D area, uint32_t layer, const uint32_t value[4])
{
    uint8_t texel[16];
    size_t bytes = wavec_sim_texel_bytes(s->layout.format);
    wavec_sim_pack_texel(s->layout.format, value, texel);
    for (int64_t y = 0; y < area.extent.height; y++) {
        uint8_t *row = pixel_at(s, area.offset.x, area.offset.y + y, layer);
        for (size_t i = 0; i < (size_t)area.extent.width * s->samples; i++)
            memcpy(row + i * bytes, texel, bytes);
    }
}

typedef struct clearing {
    surface whole;
    VkClearColorValue value;
} clearing;

static void clear(execution *e, const void *arguments)
{
    const clearing *c = arguments;
    VkRect2D all = {.extent = {c->whole.layout.width, c->whole.layout.height}};
    for (uint32_t layer = 0; layer < c->whole.layout.layers; layer++)
        drv_clear_surface(&c->whole, all, layer, c->value.uint32);
}

static void record_clear(VkCommandBuffer buffer, VkImage image, const VkImageSubresourceRange *r,
                         VkImageAspectFlags aspect, VkClearColorValue value)
{
    const wavec_sim_image *layout = &drv_plane(image, aspect)->layout;
    uint32_t levels = MIN(r->levelCount, layout->levels - r->baseMipLevel);
    for (uint32_t i = 0; r->aspectMask & aspect && i < levels; i++) {
        VkImageSubresourceLayers part = {aspect, r->baseMipLevel + i, r->baseArrayLayer,
                                         MAX(r->layerCount, layout->depth)};
        RECORD(buffer, clear, clearing, drv_surface(buffer->device, image, part), value);
    }
}

void drv_CmdClearColorImage(VkCommandBuffer buffer, VkImage image, VkImageLayout layout,
                            const VkClearColorValue *value, uint32_t count,
                            const VkImageSubresourceRange *ranges)
{
    for (uint32_t i = 0; i < count; i++)
        record_clear(buffer, image, &ranges[i], VK_IMAGE_ASPECT_COLOR_BIT, *value);
}

void drv_CmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage image, VkImageLayout layout,
                                   const VkClearDepthStencilValue *value, uint32_t count,
                                   const VkImageSubresourceRange *ranges)
{
    for (uint32_t i = 0; i < count; i++) {
        record_clear(buffer, image, &ranges[i], VK_IMAGE_ASPECT_DEPTH_BIT,
                     (VkClearColorValue){.float32 = {value->depth}});
        record_clear(buffer, image, &ranges[i], VK_IMAGE_ASPECT_STENCIL_BIT,
                     (VkClearColorValue){.uint32 = {value->stencil & UINT8_MAX}});
    }
}

/* Resolves */

static void resolve_pixel(const surface *s, const uint8_t *from, uint8_t *to, bool averages)
{
    size_t bytes = wavec_sim_texel_bytes(s->layout.format);
    if (!averages || drv_is_integer(s->layout.format)) {
        memcpy(to, from, bytes);
        return;
    }
    color sum = {0};
    for (uint32_t i = 0; i < s->samples; i++)
        add_weighted(&sum, s, from + i * bytes, 1 / (float)s->samples);
    wavec_sim_pack_texel(s->layout.format, sum.bits, to);
}

void drv_resolve_surface(const surface *to, VkOffset2D at, const surface *from, VkRect2D area,
                         uint32_t layer, bool averages)
{
    for (int64_t y = 0; y < area.extent.height; y++) {
        for (int64_t x = 0; x < area.extent.width; x++)
            resolve_pixel(from, pixel_at(from, area.offset.x + x, area.offset.y + y, layer),
                          pixel_at(to, at.x + x, at.y + y, layer), averages);
    }
}

typedef struct resolving {
    surface to, from;
    VkOffset2D at;
    VkRect2D area;
} resolving;

static void resolve(execution *e, const void *arguments)
{
    const resolving *r = arguments;
    for (uint32_t layer = 0; layer < r->from.layout.layers; layer++)
        drv_resolve_surface(&r->to, r->at, &r->from, r->area, layer, true);
}

void drv_CmdResolveImage(VkCommandBuffer buffer, VkImage from, VkImageLayout from_layout,
                         VkImage to, VkImageLayout to_layout, uint32_t count,
                         const VkImageResolve *regions)
{
    for (const VkImageResolve *r = regions; r != regions + count; r++)
        RECORD(buffer, resolve, resolving, drv_surface(buffer->device, to, r->dstSubresource),
               drv_surface(buffer->device, from, r->srcSubresource),
               {r->dstOffset.x, r->dstOffset.y},
               {{r->srcOffset.x, r->srcOffset.y}, {r->extent.width, r->extent.height}});
}

void drv_CmdResolveImage2(VkCommandBuffer buffer, const VkResolveImageInfo2 *info)
{
    for (const VkImageResolve2 *r = info->pRegions; r != info->pRegions + info->regionCount; r++)
        drv_CmdResolveImage(buffer, info->srcImage, 0, info->dstImage, 0, 1,
                            &(VkImageResolve){r->srcSubresource, r->srcOffset, r->dstSubresource,
                                              r->dstOffset, r->extent});
}

/* Blits */

/* Two opposite corners, by axis. Layers lie along the third, unscaled. */
typedef struct blit_box {
    surface texels;
    int32_t ends[3][2];
} blit_box;

typedef struct blitting {
    blit_box to, from;
    bool is_linear;
} blitting;

static const uint8_t *nearest_texel(const surface *s, const float at[3])
{
    uint32_t sizes[] = {s->layout.width, s->layout.height, s->layout.layers};
    int64_t clamped[3];
    for (unsigned axis = 0; axis < 3; axis++)
        clamped[axis] = (int64_t)fminf(fmaxf(at[axis], 0), (float)(sizes[axis] - 1));
    return pixel_at(s, clamped[0], clamped[1], clamped[2]);
}

static color filter_linearly(const surface *s, const float at[3])
{
    color sum = {0};
    for (unsigned corner = 0; corner < 8; corner++) {
        float texel[3], weight = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            texel[axis] = floorf(at[axis] - 0.5f) + (float)(corner >> axis & 1);
            weight *= 1 - fabsf(at[axis] - 0.5f - texel[axis]);
        }
        if (weight > 0)
            add_weighted(&sum, s, nearest_texel(s, texel), weight);
    }
    return sum;
}

static void blit_texel(const blitting *b, const int32_t target[3])
{
    float at[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        const int32_t *to = b->to.ends[axis], *from = b->from.ends[axis];
        at[axis] =
            (float)(from[0] + (target[axis] + 0.5 - to[0]) * (from[1] - from[0]) / (to[1] - to[0]));
    }
    const surface *from = &b->from.texels, *to = &b->to.texels;
    color c;
    if (b->is_linear)
        c = filter_linearly(from, at);
    else
        wavec_sim_unpack_texel(from->layout.format, nearest_texel(from, at), c.bits);
    wavec_sim_pack_texel(to->layout.format, c.bits, pixel_at(to, target[0], target[1], target[2]));
}

static void blit(execution *e, const void *arguments)
{
    const blitting *b = arguments;
    const int32_t *xs = b->to.ends[0], *ys = b->to.ends[1], *zs = b->to.ends[2];
    for (int32_t z = MIN(zs[0], zs[1]); z < MAX(zs[0], zs[1]); z++) {
        for (int32_t y = MIN(ys[0], ys[1]); y < MAX(ys[0], ys[1]); y++) {
            for (int32_t x = MIN(xs[0], xs[1]); x < MAX(xs[0], xs[1]); x++)
                blit_texel(b, (int32_t[]){x, y, z});
        }
    }
}

static blit_box box_of(VkDevice device, VkImage image, VkImageSubresourceLayers part,
                       VkImageAspectFlags aspects, const VkOffset3D ends[2])
{
    int32_t layers = (int32_t)part.layerCount;
    part.aspectMask &= aspects;
    part.layerCount = VK_REMAINING_ARRAY_LAYERS;
    return (blit_box){
        drv_surface(device, image, part),
        {{ends[0].x, ends[1].x}, {ends[0].y, ends[1].y}, {ends[0].z * layers, ends[1].z * layers}}};
}

void drv_CmdBlitImage(VkCommandBuffer buffer, VkImage from, VkImageLayout from_layout, VkImage to,
                      VkImageLayout to_layout, uint32_t count, const VkImageBlit *regions,
                      VkFilter filter)
{
    static const VkImageAspectFlags planes[] = {MAIN_ASPECTS, VK_IMAGE_ASPECT_STENCIL_BIT};
    for (const VkImageBlit *r = regions; r != regions + count; r++) {
        for (size_t i = 0; i < COUNT_OF(planes); i++) {
            if (r->srcSubresource.aspectMask & planes[i])
                RECORD(buffer, blit, blitting,
                       box_of(buffer->device, to, r->dstSubresource, planes[i], r->dstOffsets),
                       box_of(buffer->device, from, r->srcSubresource, planes[i], r->srcOffsets),
                       filter == VK_FILTER_LINEAR);
        }
    }
}

void drv_CmdBlitImage2(VkCommandBuffer buffer, const VkBlitImageInfo2 *info)
{
    for (const VkImageBlit2 *r = info->pRegions; r != info->pRegions + info->regionCount; r++) {
        VkImageBlit older = {r->srcSubresource,
                             {r->srcOffsets[0], r->srcOffsets[1]},
                             r->dstSubresource,
                             {r->dstOffsets[0], r->dstOffsets[1]}};
        drv_CmdBlitImage(buffer, info->srcImage, 0, info->dstImage, 0, 1, &older, info->filter);
    }
}
