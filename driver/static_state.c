/* Reading the state of a graphics pipeline. A pointer that Vulkan says is ignored may hold
 * anything, so each is followed only where it counts. */
#include "driver.h"

static void read_vertex_input(input_state *s, const VkPipelineVertexInputStateCreateInfo *info)
{
    const VkPipelineVertexInputDivisorStateCreateInfoEXT *divisors =
        drv_find_in_chain(info->pNext, STYPE(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT));
    wavec_attribute by_binding[MAX_VERTEX_BUFFERS] = {0};
    for (uint32_t i = 0; i < info->vertexBindingDescriptionCount; i++) {
        const VkVertexInputBindingDescription *b = &info->pVertexBindingDescriptions[i];
        by_binding[b->binding] =
            (wavec_attribute){.binding = b->binding, .per_instance = b->inputRate, .divisor = 1};
        s->strides[b->binding] = b->stride;
    }
    for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount; i++)
        by_binding[divisors->pVertexBindingDivisors[i].binding].divisor =
            divisors->pVertexBindingDivisors[i].divisor;
    for (uint32_t i = 0; i < info->vertexAttributeDescriptionCount; i++) {
        const VkVertexInputAttributeDescription *a = &info->pVertexAttributeDescriptions[i];
        wavec_attribute *attribute = &s->key.attributes[a->location];
        *attribute = by_binding[a->binding];
        attribute->format = a->format;
        attribute->offset = a->offset;
    }
}

static void read_input(input_state *s, const input_state *dynamic,
                       const VkGraphicsPipelineCreateInfo *info)
{
    if (!dynamic->key.attributes[0].format)
        read_vertex_input(s, info->pVertexInputState);
    s->topology = info->pInputAssemblyState->topology;
    s->restarts_primitives = info->pInputAssemblyState->primitiveRestartEnable;
}

static void read_raster(raster_state *s, const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRasterizationStateCreateInfo *r = info->pRasterizationState;
    const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT *provoking = drv_find_in_chain(
        r->pNext, STYPE(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT));
    const VkPipelineFragmentShadingRateStateCreateInfoKHR *rate =
        drv_find_in_chain(info->pNext, STYPE(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR));
    *s = (raster_state){
        .discards_primitives = r->rasterizerDiscardEnable,
        .clamps_depth = r->depthClampEnable,
        .biases_depth = r->depthBiasEnable,
        .provoking_last =
            provoking && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT,
        .cull_mode = r->cullMode,
        .front_face = r->frontFace,
        .polygon_mode = r->polygonMode,
        .line_width = r->lineWidth,
        .bias = {r->depthBiasConstantFactor, r->depthBiasClamp, r->depthBiasSlopeFactor}};
    if (rate)
        s->rate = (shading_rate){rate->fragmentSize, {rate->combinerOps[0], rate->combinerOps[1]}};
}

static void read_viewports(raster_state *s, const raster_state *dynamic,
                           const VkPipelineViewportStateCreateInfo *info)
{
    s->viewport_count = info->viewportCount;
    if (dynamic->viewports[0].width == 0)
        memcpy(s->viewports, info->pViewports, info->viewportCount * sizeof *s->viewports);
    if (dynamic->scissors[0].extent.width == 0)
        memcpy(s->scissors, info->pScissors, info->scissorCount * sizeof *s->scissors);
}

static void read_tests(test_state *s, const VkPipelineDepthStencilStateCreateInfo *info)
{
    s->tests_depth = info->depthTestEnable;
    s->writes_depth = info->depthWriteEnable;
    s->depth_compare_op = info->depthCompareOp;
    s->tests_stencil = info->stencilTestEnable;
    for (unsigned face = 0; face < 2; face++) {
        const VkStencilOpState *f = face ? &info->back : &info->front;
        s->stencil_ops[face] =
            (struct stencil_ops){f->failOp, f->passOp, f->depthFailOp, f->compareOp};
        s->compare_masks[face] = f->compareMask;
        s->write_masks[face] = f->writeMask;
        s->references[face] = f->reference;
    }
}

static bool reads_alpha(VkBlendFactor factor)
{
    return factor == VK_BLEND_FACTOR_SRC_ALPHA || factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA ||
           factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE || factor >= VK_BLEND_FACTOR_SRC1_ALPHA;
}

static uint32_t color_flags(const VkPipelineColorBlendAttachmentState *b)
{
    bool by_alpha = reads_alpha(b->srcColorBlendFactor) || reads_alpha(b->dstColorBlendFactor);
    return b->blendEnable ? WAVEC_COLOR_BLENDS | (by_alpha ? WAVEC_COLOR_BLENDS_BY_ALPHA : 0) : 0;
}

static bool reads_second_source(const VkPipelineColorBlendAttachmentState *b)
{
    VkBlendFactor color = MAX(b->srcColorBlendFactor, b->dstColorBlendFactor);
    VkBlendFactor alpha = MAX(b->srcAlphaBlendFactor, b->dstAlphaBlendFactor);
    return b->blendEnable && MAX(color, alpha) >= VK_BLEND_FACTOR_SRC1_COLOR;
}

static void read_output(output_state *s, const VkGraphicsPipelineCreateInfo *info,
                        const target_formats *formats)
{
    const VkPipelineMultisampleStateCreateInfo *multisample = info->pMultisampleState;
    s->samples = multisample ? multisample->rasterizationSamples : 1;
    s->sample_mask = multisample && multisample->pSampleMask ? *multisample->pSampleMask : ~0u;
    s->key.flags = multisample && multisample->alphaToCoverageEnable ? WAVEC_ALPHA_TO_COVERAGE : 0;
    for (uint32_t i = 0; i < formats->color_count; i++) {
        if (!formats->colors[i])
            continue;
        const VkPipelineColorBlendAttachmentState *b = &info->pColorBlendState->pAttachments[i];
        s->blends[i] = *b;
        s->key.targets[i] =
            (wavec_color_target){formats->colors[i], b->colorWriteMask, color_flags(b)};
        s->key.flags |= reads_second_source(b) ? WAVEC_DUAL_SOURCE_BLEND : 0;
        memcpy(s->blend_constants, info->pColorBlendState->blendConstants,
               sizeof s->blend_constants);
    }
}

void drv_read_state(pipeline_state *state, uint32_t parts, const VkGraphicsPipelineCreateInfo *info,
                    const target_formats *formats)
{
    graphics_state *s = &state->values;
    state->parts |= parts;
    if (parts & INPUT_PART)
        read_input(&s->input, &state->dynamic.input, info);
    if (parts & RASTER_PART)
        read_raster(&s->raster, info);
    if (drv_always_discards(state))
        return;
    if (parts & RASTER_PART)
        read_viewports(&s->raster, &state->dynamic.raster, info->pViewportState);
    if (parts & FRAGMENT_PART && formats->has_depth_or_stencil && info->pDepthStencilState)
        read_tests(&s->tests, info->pDepthStencilState);
    if (parts & OUTPUT_PART)
        read_output(&s->output, info, formats);
}
