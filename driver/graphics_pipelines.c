/* Graphics pipelines and their libraries.
 *
 * The shaders of one create info are compiled together, against all the state known by then. Where
 * that lacks the vertex input or the colour targets, a prolog or an epilog makes up for it when the
 * pipeline draws. So linking libraries only copies them. */
#include "pipelines.h"

static void copy_parts(graphics_state *to, const graphics_state *from, uint32_t parts)
{
    if (parts & INPUT_PART)
        to->input = from->input;
    if (parts & RASTER_PART)
        to->raster = from->raster;
    if (parts & FRAGMENT_PART)
        to->tests = from->tests;
    if (parts & OUTPUT_PART)
        to->output = from->output;
}

static VkResult link_library(VkPipeline pipeline, VkPipeline library)
{
    pipeline->name += library->name;
    pipeline->used_sets |= library->used_sets;
    pipeline->needs_prolog |= library->needs_prolog;
    pipeline->needs_epilog |= library->needs_epilog;
    pipeline->state.parts |= library->state.parts;
    copy_parts(&pipeline->state.values, &library->state.values, library->state.parts);
    copy_parts(&pipeline->state.dynamic, &library->state.dynamic, library->state.parts);

    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < library->executable_count; i++)
        result = drv_keep_executable(&pipeline->executables[pipeline->executable_count++],
                                     &library->executables[i].shader);
    return result;
}

static target_formats formats_of(const VkGraphicsPipelineCreateInfo *info, uint32_t parts)
{
    if (!(parts & ~(uint32_t)INPUT_PART))
        return (target_formats){0};
    if (info->renderPass)
        return drv_subpass_formats(info->renderPass, info->subpass);
    const VkPipelineRenderingCreateInfo *given =
        drv_find_in_chain(info->pNext, STYPE(PIPELINE_RENDERING_CREATE_INFO));
    target_formats formats = {.view_mask = given ? given->viewMask : 0,
                              .has_depth_or_stencil = !(parts & OUTPUT_PART)};
    if (given && parts & OUTPUT_PART) {
        formats.color_count = given->colorAttachmentCount;
        for (uint32_t i = 0; i < formats.color_count; i++)
            formats.colors[i] = given->pColorAttachmentFormats[i];
        formats.has_depth_or_stencil =
            given->depthAttachmentFormat || given->stencilAttachmentFormat;
    }
    return formats;
}

typedef struct stage_list {
    VkPipelineShaderStageCreateInfo items[MAX_STAGES];
    uint32_t count;
    VkShaderStageFlags present;
} stage_list;

static stage_list stages_of(const VkGraphicsPipelineCreateInfo *info, uint32_t parts)
{
    stage_list list = {0};
    for (uint32_t i = 0; parts & (RASTER_PART | FRAGMENT_PART) && i < info->stageCount; i++) {
        VkShaderStageFlagBits stage = info->pStages[i].stage;
        if (parts & (stage == VK_SHADER_STAGE_FRAGMENT_BIT ? FRAGMENT_PART : RASTER_PART)) {
            list.items[list.count++] = info->pStages[i];
            list.present |= stage;
        }
    }
    return list;
}

uint32_t drv_primitive_vertices(VkPrimitiveTopology topology)
{
    switch (topology) {
    case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return 1;
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return 2;
    default: return 3;
    }
}

static void describe_vertex_stage(VkPipeline pipeline, wavec_graphics_state *out)
{
    const pipeline_state *state = &pipeline->state;
    bool has_input = state->parts & INPUT_PART;
    pipeline->needs_prolog = !has_input || state->dynamic.input.key.attributes[0].format;
    out->flags |= (pipeline->needs_prolog ? WAVEC_WITH_PROLOG : 0) |
                  (state->values.raster.provoking_last ? WAVEC_PROVOKING_LAST : 0);
    out->vertex = pipeline->needs_prolog ? NULL : &state->values.input.key;
    /* A dynamic topology stays in the class of the static one. */
    out->primitive_vertices = has_input ? drv_primitive_vertices(state->values.input.topology) : 0;
}

static void describe_tessellation(const VkPipelineTessellationStateCreateInfo *info,
                                  wavec_graphics_state *out)
{
    const VkPipelineTessellationDomainOriginStateCreateInfo *origin = drv_find_in_chain(
        info->pNext, STYPE(PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO));
    out->primitive_vertices = info->patchControlPoints;
    if (origin && origin->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT)
        out->flags |= WAVEC_DOMAIN_LOWER_LEFT;
}

static void describe_fragment_stage(VkPipeline pipeline,
                                    const VkPipelineMultisampleStateCreateInfo *multisample,
                                    wavec_graphics_state *out)
{
    const output_state *output = &pipeline->state.values.output;
    pipeline->needs_epilog = !(pipeline->state.parts & OUTPUT_PART);
    out->flags |= pipeline->needs_epilog ? WAVEC_WITH_EPILOG : 0;
    out->color = pipeline->needs_epilog ? NULL : &output->key;
    out->samples = multisample ? multisample->rasterizationSamples : output->samples;
    if (multisample && multisample->sampleShadingEnable &&
        multisample->minSampleShading * (float)out->samples > 1)
        out->flags |= WAVEC_SAMPLE_SHADING;
}

static VkResult compile_stages(VkDevice device, VkPipeline pipeline,
                               const VkGraphicsPipelineCreateInfo *info, uint32_t parts,
                               uint32_t view_mask)
{
    bool discards = drv_always_discards(&pipeline->state);
    stage_list stages = stages_of(info, discards ? parts & RASTER_PART : parts);
    if (!stages.count)
        return VK_SUCCESS;
    wavec_graphics_state state = {.size = sizeof state,
                                  .flags = device->avoids_ngg ? WAVEC_NO_NGG : 0,
                                  .view_mask = view_mask};
    if (stages.present & VK_SHADER_STAGE_VERTEX_BIT)
        describe_vertex_stage(pipeline, &state);
    if (stages.present & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
        describe_tessellation(info->pTessellationState, &state);
    state.flags |= state.primitive_vertices ? 0 : WAVEC_UNKNOWN_TOPOLOGY;
    if (stages.present & VK_SHADER_STAGE_FRAGMENT_BIT)
        describe_fragment_stage(pipeline, info->pMultisampleState, &state);
    else if (discards || parts & FRAGMENT_PART)
        state.flags |= WAVEC_NO_FRAGMENT_SHADER;

    wavec_options options = drv_options(device, info->flags, info->layout);
    options.graphics = &state;
    return drv_compile(device, pipeline, &options, stages.items, stages.count);
}

static VkResult build(VkDevice device, const VkGraphicsPipelineCreateInfo *info,
                      VkPipeline pipeline)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        drv_find_in_chain(info->pNext, STYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR));
    const VkGraphicsPipelineLibraryCreateInfoEXT *subset =
        drv_find_in_chain(info->pNext, STYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT));
    uint32_t library_count = libraries ? libraries->libraryCount : 0;
    bool is_whole = !library_count && !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    uint32_t parts = subset ? subset->flags : is_whole ? ALL_PARTS : 0;

    drv_mark_dynamic_state(&pipeline->state.dynamic, info->pDynamicState);
    for (uint32_t i = 0; i < library_count; i++) {
        VkResult result = link_library(pipeline, libraries->pLibraries[i]);
        if (result != VK_SUCCESS)
            return result;
    }
    target_formats formats = formats_of(info, parts);
    drv_read_state(&pipeline->state, parts, info, &formats);
    return compile_stages(device, pipeline, info, parts, formats.view_mask);
}

VkResult drv_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                     const VkGraphicsPipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkResult all = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        pipelines[i] = calloc(1, sizeof *pipelines[i]);
        VkResult result =
            pipelines[i] ? build(device, &infos[i], pipelines[i]) : VK_ERROR_OUT_OF_HOST_MEMORY;
        if (drv_finish_pipeline(result, infos[i].pNext, &pipelines[i]) != VK_SUCCESS)
            all = result;
    }
    return all;
}
