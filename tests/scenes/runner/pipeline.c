/* A pass's pipeline, made whole or linked from libraries. */
#include "renderer.h"

#define STATE(name) INFO(PIPELINE_##name##_STATE_CREATE_INFO)

/* All that a pipeline's description points to. */
typedef struct pipeline_state {
    VkPipelineShaderStageCreateInfo stages[STAGE_COUNT];
    VkVertexInputBindingDescription buffers[MAX_ATTRIBUTES];
    VkVertexInputBindingDivisorDescriptionEXT divisors[MAX_ATTRIBUTES];
    VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
    VkPipelineVertexInputDivisorStateCreateInfoEXT division;
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineTessellationStateCreateInfo tessellation;
    VkViewport viewports[MAX_VIEWPORTS];
    VkRect2D scissors[MAX_VIEWPORTS];
    VkPipelineViewportStateCreateInfo viewport;
    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking;
    VkPipelineRasterizationStateCreateInfo rasterisation;
    VkPipelineFragmentShadingRateStateCreateInfoKHR rate;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineColorBlendStateCreateInfo blend;
    VkFormat formats[MAX_COLOURS];
    VkPipelineRenderingCreateInfo rendering;
} pipeline_state;

static uint32_t describe_stages(gpu *g, const pass *p, pipeline_state *s)
{
    uint32_t count = 0;
    for (stage i = VERTEX; i < STAGE_COUNT; i++) {
        if (p->spirv[i].size)
            s->stages[count++] = (VkPipelineShaderStageCreateInfo){
                INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = 1u << i,
                .module = gpu_new_shader(g, p->spirv[i].bytes, p->spirv[i].size),
                .pName = p->entry_points[i] ? p->entry_points[i] : "main"};
    }
    return count;
}

static void describe_input(const pass *p, pipeline_state *s)
{
    uint32_t divided = 0;

    for (uint32_t i = 0; i < p->buffer_count; i++) {
        const vertex_buffer *b = &p->buffers[i];
        s->buffers[i] = (VkVertexInputBindingDescription){i, b->stride, b->is_per_instance};
        if (b->is_per_instance && b->divisor != 1)
            s->divisors[divided++] = (VkVertexInputBindingDivisorDescriptionEXT){i, b->divisor};
    }
    for (uint32_t i = 0; i < p->attribute_count; i++) {
        const attribute *a = &p->attributes[i];
        s->attributes[i] = (VkVertexInputAttributeDescription){a->location, a->buffer,
                                                               a->format.vulkan, a->offset};
    }
    s->division = (VkPipelineVertexInputDivisorStateCreateInfoEXT){
        INFO(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT), NULL, divided, s->divisors};
    s->input = (VkPipelineVertexInputStateCreateInfo){
        STATE(VERTEX_INPUT),
        .pNext = divided ? &s->division : NULL,
        .vertexBindingDescriptionCount = p->buffer_count,
        .pVertexBindingDescriptions = s->buffers,
        .vertexAttributeDescriptionCount = p->attribute_count,
        .pVertexAttributeDescriptions = s->attributes};
    s->assembly = (VkPipelineInputAssemblyStateCreateInfo){
        STATE(INPUT_ASSEMBLY), .topology = p->topology, .primitiveRestartEnable = p->restarts};
    s->tessellation = (VkPipelineTessellationStateCreateInfo){STATE(TESSELLATION),
                                                              .patchControlPoints = p->patch_size};
}

/* Several viewports each have a quarter of the picture. */
static void describe_viewports(const scene *whole, const pass *p, pipeline_state *s)
{
    uint32_t across = p->viewport_count > 1 ? 2 : 1;
    VkExtent2D size = {whole->width / across, whole->height / across};

    for (uint32_t i = 0; i < p->viewport_count; i++) {
        VkOffset2D at = {(int32_t)(i % 2 * size.width), (int32_t)(i / 2 * size.height)};
        s->scissors[i] = (VkRect2D){at, size};
        s->viewports[i] = (VkViewport){
            at.x + whole->shift[0], at.y + whole->shift[1], size.width, size.height, 0, 1};
    }
    s->viewport = (VkPipelineViewportStateCreateInfo){
        STATE(VIEWPORT), .viewportCount = p->viewport_count, .pViewports = s->viewports,
        .scissorCount = p->viewport_count, .pScissors = s->scissors};
}

static void describe_rasterisation(const pass *p, pipeline_state *s)
{
    s->provoking = (VkPipelineRasterizationProvokingVertexStateCreateInfoEXT){
        INFO(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT),
        .provokingVertexMode = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
    s->rasterisation = (VkPipelineRasterizationStateCreateInfo){
        STATE(RASTERIZATION),
        .pNext = p->last_vertex_provokes ? &s->provoking : NULL,
        .depthClampEnable = p->clamps_depth,
        .polygonMode = p->polygon_mode,
        .cullMode = p->cull,
        .lineWidth = 1};
    s->rate = (VkPipelineFragmentShadingRateStateCreateInfoKHR){
        INFO(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR), .fragmentSize = p->shading_rate,
        .combinerOps = {p->takes_primitive_rate ? VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR
                                                : VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR}};
    s->multisample = (VkPipelineMultisampleStateCreateInfo){
        STATE(MULTISAMPLE), .rasterizationSamples = p->samples,
        .sampleShadingEnable = p->shades_samples, .minSampleShading = 1,
        .alphaToCoverageEnable = p->alpha_to_coverage};
}

static VkFormat format_with(const scene *whole, uint32_t index, VkImageAspectFlags aspect)
{
    bool has_it = index != NO_TARGET && whole->targets[index].format.aspects & aspect;
    return has_it ? whole->targets[index].format.vulkan : VK_FORMAT_UNDEFINED;
}

static void describe_output(const scene *whole, const pass *p, pipeline_state *s)
{
    for (uint32_t i = 0; i < p->colour_count; i++)
        s->formats[i] = format_with(whole, p->colours[i], VK_IMAGE_ASPECT_COLOR_BIT);
    s->blend = (VkPipelineColorBlendStateCreateInfo){
        STATE(COLOR_BLEND), .attachmentCount = p->colour_count, .pAttachments = p->blends,
        .blendConstants = {0.25f, 0.5f, 0.75f, 0.375f}};
    s->rendering = (VkPipelineRenderingCreateInfo){
        INFO(PIPELINE_RENDERING_CREATE_INFO),
        .viewMask = p->view_mask,
        .colorAttachmentCount = p->colour_count,
        .pColorAttachmentFormats = s->formats,
        .depthAttachmentFormat = format_with(whole, p->depth, VK_IMAGE_ASPECT_DEPTH_BIT),
        .stencilAttachmentFormat = format_with(whole, p->depth, VK_IMAGE_ASPECT_STENCIL_BIT)};
}

static VkPipeline create(gpu *g, const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    CHECK(g, vkCreateGraphicsPipelines(g->device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    gpu_own(g, VK_OBJECT_TYPE_PIPELINE, pipeline);
    return pipeline;
}

/* Each library is told only what belongs to it. */
static VkPipeline create_library(gpu *g, const VkGraphicsPipelineCreateInfo *all,
                                 VkGraphicsPipelineLibraryFlagsEXT part)
{
    static const VkDynamicState input = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
    VkPipelineDynamicStateCreateInfo dynamic = {STATE(DYNAMIC), .dynamicStateCount = 1,
                                                .pDynamicStates = &input};
    VkGraphicsPipelineLibraryCreateInfoEXT library = {
        INFO(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), (void *)all->pNext, part};
    VkGraphicsPipelineCreateInfo info = {INFO(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &library,
                                         .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                         .renderPass = all->renderPass};
    uint32_t fragments = all->pStages[all->stageCount - 1].stage == VK_SHADER_STAGE_FRAGMENT_BIT;

    switch (part) {
    case VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT:
        info.pInputAssemblyState = all->pInputAssemblyState;
        info.pDynamicState = &dynamic;
        break;
    case VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT:
        info.layout = all->layout;
        info.stageCount = all->stageCount - fragments;
        info.pStages = all->pStages;
        info.pTessellationState = all->pTessellationState;
        info.pViewportState = all->pViewportState;
        info.pRasterizationState = all->pRasterizationState;
        break;
    case VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT:
        info.layout = all->layout;
        info.stageCount = fragments;
        info.pStages = all->pStages + all->stageCount - 1;
        info.pMultisampleState = all->pMultisampleState;
        info.pDepthStencilState = all->pDepthStencilState;
        break;
    default:
        info.pMultisampleState = all->pMultisampleState;
        info.pColorBlendState = all->pColorBlendState;
    }
    return create(g, &info);
}

static VkPipeline link_libraries(gpu *g, const VkGraphicsPipelineCreateInfo *all)
{
    VkPipeline libraries[4];
    VkPipelineLibraryCreateInfoKHR list = {INFO(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL,
                                           COUNT_OF(libraries), libraries};

    for (uint32_t i = 0; i < COUNT_OF(libraries); i++)
        libraries[i] = create_library(g, all, 1u << i);
    return create(g, &(VkGraphicsPipelineCreateInfo){INFO(GRAPHICS_PIPELINE_CREATE_INFO),
                                                     .pNext = &list, .renderPass = all->renderPass,
                                                     .layout = all->layout});
}

static void set_vertex_input(gpu *g, const pass *p)
{
    VkVertexInputBindingDescription2EXT buffers[MAX_ATTRIBUTES];
    VkVertexInputAttributeDescription2EXT attributes[MAX_ATTRIBUTES];
    PFN_vkCmdSetVertexInputEXT set =
        (PFN_vkCmdSetVertexInputEXT)vkGetDeviceProcAddr(g->device, "vkCmdSetVertexInputEXT");

    if (!set)
        gpu_fail(g, "the driver has no dynamic vertex input");
    for (uint32_t i = 0; i < p->buffer_count; i++) {
        const vertex_buffer *b = &p->buffers[i];
        buffers[i] = (VkVertexInputBindingDescription2EXT){
            INFO(VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT), .binding = i, .stride = b->stride,
            .inputRate = b->is_per_instance, .divisor = b->is_per_instance ? b->divisor : 1};
    }
    for (uint32_t i = 0; i < p->attribute_count; i++) {
        const attribute *a = &p->attributes[i];
        attributes[i] = (VkVertexInputAttributeDescription2EXT){
            INFO(VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT), .location = a->location,
            .binding = a->buffer, .format = a->format.vulkan, .offset = a->offset};
    }
    set(g->commands, p->buffer_count, buffers, p->attribute_count, attributes);
}

void bind_pipeline(renderer *r, const pass *p, VkPipelineLayout layout, VkRenderPass render_pass)
{
    gpu *g = r->gpu;
    pipeline_state s;
    VkGraphicsPipelineCreateInfo info = {INFO(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = render_pass ? NULL : &s.rendering,
                                         .stageCount = describe_stages(g, p, &s),
                                         .pStages = s.stages,
                                         .pVertexInputState = &s.input,
                                         .pInputAssemblyState = &s.assembly,
                                         .pTessellationState =
                                             p->patch_size ? &s.tessellation : NULL,
                                         .pViewportState = &s.viewport,
                                         .pRasterizationState = &s.rasterisation,
                                         .pMultisampleState = &s.multisample,
                                         .pDepthStencilState = &p->tests,
                                         .pColorBlendState = &s.blend,
                                         .layout = layout,
                                         .renderPass = render_pass};

    describe_input(p, &s);
    describe_viewports(r->scene, p, &s);
    describe_rasterisation(p, &s);
    describe_output(r->scene, p, &s);
    if (p->shading_rate.width) {
        s.rate.pNext = info.pNext;
        info.pNext = &s.rate;
    }
    vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      r->mode == RENDER_PARTS ? link_libraries(g, &info) : create(g, &info));
    if (r->mode == RENDER_PARTS)
        set_vertex_input(g, p);
}
