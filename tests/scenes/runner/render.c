/* The commands of a scene. Every image stays in the general layout, and each pass waits for all
 * that came before it. */
#include "renderer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ATTACHMENTS = MAX_TARGETS + 1 };

typedef struct attachments {
    VkAttachmentDescription descriptions[MAX_ATTACHMENTS];
    VkImageView views[MAX_ATTACHMENTS];
    uint32_t count;
} attachments;

static VkAttachmentReference attach(renderer *r, attachments *list, uint32_t index)
{
    if (index == NO_TARGET)
        return (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
    if (list->count == MAX_ATTACHMENTS)
        gpu_fail(r->gpu, "a pass has more than %d attachments", MAX_ATTACHMENTS);

    const target *t = &r->scene->targets[index];
    list->views[list->count] = view_attachment(r, index, false);
    list->descriptions[list->count] =
        (VkAttachmentDescription){.format = t->format.vulkan,
                                  .samples = t->samples,
                                  .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                  .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    return (VkAttachmentReference){list->count++, VK_IMAGE_LAYOUT_GENERAL};
}

/* Input attachments are numbered in the order of their resources. */
static VkRenderPass create_render_pass(renderer *r, const pass *p, attachments *list)
{
    VkAttachmentReference colours[MAX_COLOURS], inputs[MAX_RESOURCES], depth;
    VkSubpassDescription subpass = {.pInputAttachments = inputs,
                                    .colorAttachmentCount = p->colour_count,
                                    .pColorAttachments = colours,
                                    .pDepthStencilAttachment = &depth};

    for (uint32_t i = 0; i < p->colour_count; i++)
        colours[i] = attach(r, list, p->colours[i]);
    depth = attach(r, list, p->depth);
    for (uint32_t i = 0; i < p->resource_count; i++) {
        if (p->resources[i].type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            inputs[subpass.inputAttachmentCount++] = attach(r, list, p->resources[i].target);
    }

    VkRenderPassMultiviewCreateInfo views = {INFO(RENDER_PASS_MULTIVIEW_CREATE_INFO),
                                             .subpassCount = 1, .pViewMasks = &p->view_mask};
    VkRenderPassCreateInfo info = {INFO(RENDER_PASS_CREATE_INFO),
                                   .pNext = p->view_mask ? &views : NULL,
                                   .attachmentCount = list->count,
                                   .pAttachments = list->descriptions,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    VkRenderPass render_pass;
    CREATE(r->gpu, RenderPass, RENDER_PASS, &info, &render_pass);
    return render_pass;
}

static VkRenderPass begin_render_pass(renderer *r, const pass *p)
{
    attachments list = {0};
    VkRenderPassBeginInfo begin = {INFO(RENDER_PASS_BEGIN_INFO),
                                   .renderPass = create_render_pass(r, p, &list),
                                   .renderArea.extent = {r->scene->width, r->scene->height}};
    VkFramebufferCreateInfo framebuffer = {INFO(FRAMEBUFFER_CREATE_INFO),
                                           .renderPass = begin.renderPass,
                                           .attachmentCount = list.count,
                                           .pAttachments = list.views,
                                           .width = r->scene->width,
                                           .height = r->scene->height,
                                           .layers = p->view_mask ? 1 : p->layers};

    CREATE(r->gpu, Framebuffer, FRAMEBUFFER, &framebuffer, &begin.framebuffer);
    vkCmdBeginRenderPass(r->gpu->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    return begin.renderPass;
}

static VkRenderingAttachmentInfo describe_attachment(renderer *r, uint32_t index)
{
    return (VkRenderingAttachmentInfo){
        INFO(RENDERING_ATTACHMENT_INFO), .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .imageView = index == NO_TARGET ? VK_NULL_HANDLE : view_attachment(r, index, false)};
}

static void begin_rendering(renderer *r, const pass *p)
{
    VkImageAspectFlags aspects =
        p->depth == NO_TARGET ? 0 : r->scene->targets[p->depth].format.aspects;
    VkRenderingAttachmentInfo colours[MAX_COLOURS], depth = describe_attachment(r, p->depth);
    VkRenderingInfo info = {INFO(RENDERING_INFO),
                            .renderArea.extent = {r->scene->width, r->scene->height},
                            .layerCount = p->layers,
                            .viewMask = p->view_mask,
                            .colorAttachmentCount = p->colour_count,
                            .pColorAttachments = colours,
                            .pDepthAttachment = aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? &depth : NULL,
                            .pStencilAttachment =
                                aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? &depth : NULL};

    for (uint32_t i = 0; i < p->colour_count; i++)
        colours[i] = describe_attachment(r, p->colours[i]);
    vkCmdBeginRendering(r->gpu->commands, &info);
}

static void bind_vertices(gpu *g, const pass *p)
{
    for (uint32_t i = 0; i < p->buffer_count; i++) {
        const vertex_buffer *b = &p->buffers[i];
        gpu_buffer buffer = gpu_new_buffer(g, NULL, b->offset + b->data.size);
        memcpy((char *)buffer.bytes + b->offset, b->data.bytes, b->data.size);
        vkCmdBindVertexBuffers(g->commands, i, 1, &buffer.handle, &(VkDeviceSize){b->offset});
    }
    if (p->indices.size) {
        VkBuffer indices = gpu_new_buffer(g, p->indices.bytes, p->indices.size).handle;
        vkCmdBindIndexBuffer(g->commands, indices, 0, p->index_type);
    }
}

static void draw_indirectly(gpu *g, const pass *p)
{
    union {
        VkDrawIndirectCommand plain;
        VkDrawIndexedIndirectCommand indexed;
    } commands[MAX_DRAWS] = {0};

    for (uint32_t i = 0; i < p->draw_count; i++) {
        draw d = p->draws[i];
        if (p->indices.size)
            commands[i].indexed = (VkDrawIndexedIndirectCommand){d.count, d.instances, d.first,
                                                                 d.vertex_offset, d.first_instance};
        else
            commands[i].plain =
                (VkDrawIndirectCommand){d.count, d.instances, d.first, d.first_instance};
    }
    (p->indices.size ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(
        g->commands, gpu_new_buffer(g, commands, sizeof commands).handle, 0, p->draw_count,
        sizeof *commands);
}

static void draw_directly(const gpu *g, const pass *p)
{
    for (const draw *d = p->draws; d != p->draws + p->draw_count; d++) {
        if (p->indices.size)
            vkCmdDrawIndexed(g->commands, d->count, d->instances, d->first, d->vertex_offset,
                             d->first_instance);
        else
            vkCmdDraw(g->commands, d->count, d->instances, d->first, d->first_instance);
    }
}

static bool has_input_attachments(const pass *p)
{
    for (uint32_t i = 0; i < p->resource_count; i++) {
        if (p->resources[i].type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            return true;
    }
    return false;
}

static void record_pass(renderer *r, const pass *p)
{
    descriptors d = create_resources(r, p);
    VkRenderPass render_pass = VK_NULL_HANDLE;

    gpu_barrier(r->gpu);
    if (r->mode == RENDER_WHOLE || has_input_attachments(p))
        render_pass = begin_render_pass(r, p);
    else
        begin_rendering(r, p);
    /* A pass with several views starts with nothing bound. */
    bind_resources(r->gpu, p, &d);
    bind_pipeline(r, p, d.layout, render_pass);
    bind_vertices(r->gpu, p);
    if (p->is_indirect)
        draw_indirectly(r->gpu, p);
    else
        draw_directly(r->gpu, p);
    (render_pass ? vkCmdEndRenderPass : vkCmdEndRendering)(r->gpu->commands);
}

static album *run_passes(gpu *g, const scene *s, render_mode mode)
{
    renderer r = {.gpu = g, .scene = s, .mode = mode};

    gpu_open(g, VK_QUEUE_GRAPHICS_BIT, s->is_robust);
    create_targets(&r);
    for (uint32_t i = 0; i < s->pass_count; i++)
        record_pass(&r, &s->passes[i]);
    return collect_results(&r);
}

album *render(gpu *g, const scene *s, render_mode mode)
{
    album *volatile pictures = NULL;
    jmp_buf recovery;

    g->recovery = &recovery;
    if (!setjmp(recovery))
        pictures = run_passes(g, s, mode);
    g->recovery = NULL;
    gpu_close(g);
    return pictures;
}

void render_configure_lavapipe(void)
{
    setenv("GALLIVM_PERF", "no_aos_sampling", true);
    setenv("LP_NUM_THREADS", "0", true);
}
