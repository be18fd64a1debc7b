/* Render passes. Each subpass is recorded as an instance of dynamic rendering, and the attachments
 * are all cleared before the first. */
#include "driver.h"

typedef struct subpass {
    uint32_t view_mask, color_count;
    uint32_t colors[MAX_TARGETS], resolves[MAX_TARGETS];
    uint32_t depth_stencil, depth_stencil_resolve;
    VkResolveModeFlagBits depth_mode, stencil_mode;
} subpass;

typedef struct pass_attachment {
    VkFormat format;
    VkAttachmentLoadOp load, stencil_load;
    bool is_used;
    uint32_t view_mask; /* of all the subpasses that use it */
} pass_attachment;

struct VkRenderPass_T {
    uint32_t attachment_count;
    pass_attachment *attachments;
    subpass subpasses[]; /* and then the attachments */
};

struct VkFramebuffer_T {
    uint32_t layers;
    VkImageView views[];
};

static VkResult allocate_pass(uint32_t subpass_count, uint32_t attachment_count, VkRenderPass *out)
{
    CREATE_OR_RETURN(out,
                     subpass_count * sizeof(subpass) + attachment_count * sizeof(pass_attachment));
    (*out)->attachment_count = attachment_count;
    (*out)->attachments = (pass_attachment *)((*out)->subpasses + subpass_count);
    return VK_SUCCESS;
}

static uint32_t use(VkRenderPass pass, const subpass *s, uint32_t index)
{
    if (index != VK_ATTACHMENT_UNUSED) {
        pass->attachments[index].is_used = true;
        pass->attachments[index].view_mask |= s->view_mask;
    }
    return index;
}

/* The two versions of these structs name their members alike. */
#define USE(pass, s, references, i)                                                                \
    use(pass, s, (references) ? (references)[i].attachment : VK_ATTACHMENT_UNUSED)
#define ATTACHMENT_OF(given)                                                                       \
    (pass_attachment)                                                                              \
    {                                                                                              \
        .format = (given).format, .load = (given).loadOp, .stencil_load = (given).stencilLoadOp    \
    }
#define READ_REFERENCES(pass, s, given)                                                            \
    do {                                                                                           \
        (s)->color_count = (given).colorAttachmentCount;                                           \
        for (uint32_t n = 0; n < (s)->color_count; n++) {                                          \
            (s)->colors[n] = USE(pass, s, (given).pColorAttachments, n);                           \
            (s)->resolves[n] = USE(pass, s, (given).pResolveAttachments, n);                       \
        }                                                                                          \
        for (uint32_t n = 0; n < (given).inputAttachmentCount; n++)                                \
            use(pass, s, (given).pInputAttachments[n].attachment);                                 \
        (s)->depth_stencil = USE(pass, s, (given).pDepthStencilAttachment, 0);                     \
        (s)->depth_stencil_resolve = VK_ATTACHMENT_UNUSED;                                         \
    } while (0)

VkResult drv_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    const VkRenderPassMultiviewCreateInfo *views =
        drv_find_in_chain(info->pNext, STYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO));
    if (allocate_pass(info->subpassCount, info->attachmentCount, out) != VK_SUCCESS)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->attachmentCount; i++)
        (*out)->attachments[i] = ATTACHMENT_OF(info->pAttachments[i]);
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        subpass *s = &(*out)->subpasses[i];
        s->view_mask = views && views->subpassCount ? views->pViewMasks[i] : 0;
        READ_REFERENCES(*out, s, info->pSubpasses[i]);
    }
    return VK_SUCCESS;
}

VkResult drv_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                               const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    if (allocate_pass(info->subpassCount, info->attachmentCount, out) != VK_SUCCESS)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->attachmentCount; i++)
        (*out)->attachments[i] = ATTACHMENT_OF(info->pAttachments[i]);
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        const VkSubpassDescriptionDepthStencilResolve *resolve = drv_find_in_chain(
            info->pSubpasses[i].pNext, STYPE(SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE));
        subpass *s = &(*out)->subpasses[i];
        s->view_mask = info->pSubpasses[i].viewMask;
        READ_REFERENCES(*out, s, info->pSubpasses[i]);
        if (resolve) {
            s->depth_stencil_resolve = USE(*out, s, resolve->pDepthStencilResolveAttachment, 0);
            s->depth_mode = resolve->depthResolveMode;
            s->stencil_mode = resolve->stencilResolveMode;
        }
    }
    return VK_SUCCESS;
}

void drv_DestroyRenderPass(VkDevice device, VkRenderPass pass,
                           const VkAllocationCallbacks *allocator)
{
    free(pass);
}

void drv_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *out)
{
    *out = (VkExtent2D){1, 1};
}

target_formats drv_subpass_formats(VkRenderPass pass, uint32_t index)
{
    const subpass *s = &pass->subpasses[index];
    target_formats formats = {.view_mask = s->view_mask,
                              .color_count = s->color_count,
                              .has_depth_or_stencil = s->depth_stencil != VK_ATTACHMENT_UNUSED};
    for (uint32_t i = 0; i < s->color_count; i++) {
        if (s->colors[i] != VK_ATTACHMENT_UNUSED)
            formats.colors[i] = pass->attachments[s->colors[i]].format;
    }
    return formats;
}

VkResult drv_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
    uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    CREATE_OR_RETURN(out, count * sizeof(VkImageView));
    (*out)->layers = info->layers;
    for (uint32_t i = 0; i < count; i++)
        (*out)->views[i] = info->pAttachments[i];
    return VK_SUCCESS;
}

void drv_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                            const VkAllocationCallbacks *allocator)
{
    free(framebuffer);
}

typedef struct pass_instance {
    const subpass *current;
    VkRect2D area;
    uint32_t layers;
    VkImageView views[];
} pass_instance;

static VkRenderingAttachmentInfo attach(const pass_instance *p, uint32_t drawn, uint32_t resolved,
                                        VkResolveModeFlagBits mode)
{
    return (VkRenderingAttachmentInfo){
        .imageView = drawn == VK_ATTACHMENT_UNUSED ? NULL : p->views[drawn],
        .resolveImageView = resolved == VK_ATTACHMENT_UNUSED ? NULL : p->views[resolved],
        .resolveMode = mode};
}

static void begin_subpass(VkCommandBuffer buffer)
{
    const pass_instance *p = buffer->pass;
    const subpass *s = p->current;
    VkRenderingAttachmentInfo colors[MAX_TARGETS];
    VkRenderingAttachmentInfo depth =
        attach(p, s->depth_stencil, s->depth_stencil_resolve, s->depth_mode);
    VkRenderingAttachmentInfo stencil =
        attach(p, s->depth_stencil, s->depth_stencil_resolve, s->stencil_mode);
    for (uint32_t i = 0; i < s->color_count; i++)
        colors[i] = attach(p, s->colors[i], s->resolves[i], VK_RESOLVE_MODE_AVERAGE_BIT);
    drv_CmdBeginRendering(buffer, &(VkRenderingInfo){.renderArea = p->area,
                                                     .layerCount = p->layers,
                                                     .viewMask = s->view_mask,
                                                     .colorAttachmentCount = s->color_count,
                                                     .pColorAttachments = colors,
                                                     .pDepthAttachment = &depth,
                                                     .pStencilAttachment = &stencil});
}

/* The first colour attachment serves for depth too. */
static void clear_attachment(VkCommandBuffer buffer, const pass_attachment *a, VkImageView view,
                             VkClearValue value)
{
    VkRenderingAttachmentInfo main = {.imageView = view, .loadOp = a->load, .clearValue = value};
    VkRenderingAttachmentInfo stencil = main;
    stencil.loadOp = a->stencil_load;
    drv_CmdBeginRendering(buffer, &(VkRenderingInfo){.renderArea = buffer->pass->area,
                                                     .layerCount = buffer->pass->layers,
                                                     .viewMask = a->view_mask,
                                                     .colorAttachmentCount = 1,
                                                     .pColorAttachments = &main,
                                                     .pStencilAttachment = &stencil});
}

void drv_CmdBeginRenderPass(VkCommandBuffer buffer, const VkRenderPassBeginInfo *info,
                            VkSubpassContents contents)
{
    const VkRenderPassAttachmentBeginInfo *imageless =
        drv_find_in_chain(info->pNext, STYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO));
    const VkImageView *views = imageless && imageless->attachmentCount ? imageless->pAttachments
                                                                       : info->framebuffer->views;
    VkRenderPass pass = info->renderPass;
    free(buffer->pass);
    buffer->pass = malloc(sizeof(pass_instance) + pass->attachment_count * sizeof(VkImageView));
    if (!buffer->pass) {
        buffer->status = VK_ERROR_OUT_OF_HOST_MEMORY;
        return;
    }
    *buffer->pass = (pass_instance){pass->subpasses, info->renderArea, info->framebuffer->layers};
    for (uint32_t i = 0; i < pass->attachment_count; i++) {
        buffer->pass->views[i] = views[i];
        if (pass->attachments[i].is_used && i < info->clearValueCount && info->pClearValues)
            clear_attachment(buffer, &pass->attachments[i], views[i], info->pClearValues[i]);
    }
    begin_subpass(buffer);
}

void drv_CmdNextSubpass(VkCommandBuffer buffer, VkSubpassContents contents)
{
    drv_CmdEndRendering(buffer);
    if (buffer->pass) {
        buffer->pass->current++;
        begin_subpass(buffer);
    }
}

void drv_CmdEndRenderPass(VkCommandBuffer buffer)
{
    drv_CmdEndRendering(buffer);
}

void drv_CmdBeginRenderPass2(VkCommandBuffer buffer, const VkRenderPassBeginInfo *info,
                             const VkSubpassBeginInfo *begin)
{
    drv_CmdBeginRenderPass(buffer, info, begin->contents);
}

void drv_CmdNextSubpass2(VkCommandBuffer buffer, const VkSubpassBeginInfo *begin,
                         const VkSubpassEndInfo *end)
{
    drv_CmdNextSubpass(buffer, begin->contents);
}

void drv_CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo *end)
{
    drv_CmdEndRenderPass(buffer);
}
