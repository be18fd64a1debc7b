/* Dynamic rendering, and clearing and resolving attachments. They are drawn to in place, so that
 * loading and storing them takes no work. */
#include "driver.h"

static surface surface_of(VkImageView view, uint32_t index)
{
    return !view ? (surface){0} : index == STENCIL_ATTACHMENT ? view->stencil : view->main;
}

static const VkRenderingAttachmentInfo *attachment_info(const VkRenderingInfo *info, uint32_t index)
{
    if (index >= MAX_TARGETS)
        return index == DEPTH_ATTACHMENT ? info->pDepthAttachment : info->pStencilAttachment;
    return index < info->colorAttachmentCount ? &info->pColorAttachments[index] : NULL;
}

static void describe_rendering(const VkRenderingInfo *info, rendering *out)
{
    *out = (rendering){
        .area = info->renderArea, .layers = info->layerCount, .view_mask = info->viewMask};
    for (uint32_t i = 0; i < ATTACHMENT_COUNT; i++) {
        const VkRenderingAttachmentInfo *given = attachment_info(info, i);
        if (!given || !given->imageView)
            continue;
        bool resolves = given->resolveMode && !(info->flags & VK_RENDERING_SUSPENDING_BIT);
        out->attachments[i] = (attachment){surface_of(given->imageView, i),
                                           surface_of(resolves ? given->resolveImageView : NULL, i),
                                           given->resolveMode == VK_RESOLVE_MODE_AVERAGE_BIT};
    }
}

/* With multiview, the views stand for the layers. */
static bool has_layer(uint32_t view_mask, uint32_t first, uint32_t count, uint32_t layer)
{
    return view_mask ? layer < MAX_VIEWS && view_mask >> layer & 1 : layer - first < count;
}

typedef struct clearing {
    uint32_t index;
    VkClearValue value;
    VkClearRect where;
} clearing;

static void clear(execution *e, const void *arguments)
{
    const clearing *c = arguments;
    const surface *s = &e->rendering.attachments[c->index].drawn;
    VkClearColorValue value = c->value.color;
    if (c->index == STENCIL_ATTACHMENT)
        value.uint32[0] = c->value.depthStencil.stencil & UINT8_MAX;
    for (uint32_t layer = 0; s->host && layer < s->layout.layers; layer++) {
        if (has_layer(e->rendering.view_mask, c->where.baseArrayLayer, c->where.layerCount, layer))
            drv_clear_surface(s, c->where.rect, layer, value.uint32);
    }
}

void drv_CmdClearAttachments(VkCommandBuffer buffer, uint32_t count,
                             const VkClearAttachment *attachments, uint32_t rect_count,
                             const VkClearRect *rects)
{
    for (const VkClearAttachment *a = attachments; a != attachments + count; a++) {
        for (uint32_t i = 0; i < rect_count; i++) {
            if (a->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT && a->colorAttachment < MAX_TARGETS)
                RECORD(buffer, clear, clearing, a->colorAttachment, a->clearValue, rects[i]);
            if (a->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
                RECORD(buffer, clear, clearing, DEPTH_ATTACHMENT, a->clearValue, rects[i]);
            if (a->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
                RECORD(buffer, clear, clearing, STENCIL_ATTACHMENT, a->clearValue, rects[i]);
        }
    }
}

void drv_CmdBeginRendering(VkCommandBuffer buffer, const VkRenderingInfo *info)
{
    rendering r;
    describe_rendering(info, &r);
    SET(buffer, rendering, r);
    for (uint32_t i = 0; !(info->flags & VK_RENDERING_RESUMING_BIT) && i < ATTACHMENT_COUNT; i++) {
        const VkRenderingAttachmentInfo *given = attachment_info(info, i);
        if (given && given->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
            RECORD(buffer, clear, clearing, i, given->clearValue, {r.area, 0, r.layers});
    }
}

static void resolve_attachments(execution *e, const void *arguments)
{
    const rendering *r = &e->rendering;
    for (const attachment *a = r->attachments; a != r->attachments + ATTACHMENT_COUNT; a++) {
        for (uint32_t layer = 0; a->resolved.host && layer < a->resolved.layout.layers; layer++) {
            if (has_layer(r->view_mask, 0, r->layers, layer))
                drv_resolve_surface(&a->resolved, r->area.offset, &a->drawn, r->area, layer,
                                    a->averages);
        }
    }
}

void drv_CmdEndRendering(VkCommandBuffer buffer)
{
    RECORD(buffer, resolve_attachments, char, 0);
    SET(buffer, rendering.view_mask, 0);
}
