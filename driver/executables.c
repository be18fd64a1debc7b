/* Compiled shaders: keeping them, and what they tell of themselves. */
#include "pipelines.h"

#include <stdio.h>

static void *copy_of(const void *data, size_t size, bool *failed)
{
    void *copy = data ? malloc(size + 1) : NULL;
    *failed |= data && !copy;
    return copy ? memcpy(copy, data, size) : NULL;
}

/* The result belongs to its context. The strings of statistics belong to the library. */
VkResult drv_keep_executable(executable *kept, const wavec_shader *result)
{
    bool failed = false;
    wavec_shader *shader = &kept->shader;
    *kept = (executable){.shader = *result};
    shader->binary = copy_of(result->binary, result->binary_bytes, &failed);
    shader->user_sgprs =
        copy_of(result->user_sgprs, result->user_sgpr_count * sizeof(wavec_input), &failed);
    shader->statistics =
        copy_of(result->statistics, result->statistic_count * sizeof(wavec_statistic), &failed);
    shader->listing =
        copy_of(result->listing, result->listing ? strlen(result->listing) + 1 : 0, &failed);
    shader->binding_count = 0;
    shader->next = NULL;
    if (result->graphics) {
        kept->graphics = *result->graphics;
        kept->graphics.registers =
            copy_of(result->graphics->registers,
                    result->graphics->register_count * sizeof(wavec_register), &failed);
        shader->graphics = &kept->graphics;
    }
    return failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

void drv_free_executable(executable *kept)
{
    free((void *)kept->shader.binary);
    free((void *)kept->shader.user_sgprs);
    free((void *)kept->shader.statistics);
    free((void *)kept->shader.listing);
    free((void *)kept->graphics.registers);
}

const char *drv_hardware_stage_name(wavec_hardware_stage stage)
{
    static const char *const names[] = {"ls", "hs", "es", "gs", "vs", "ngg", "ps"};
    return names[stage];
}

static void describe_executable(VkPipeline pipeline, const wavec_shader *shader,
                                VkPipelineExecutablePropertiesKHR *out)
{
    static const char *const titles[] = {
        "Compute",  "Vertex",  "Tessellation Control", "Tessellation Evaluation",
        "Geometry", "Fragment"};
    const wavec_graphics_info *graphics = shader->graphics;
    bool is_copy = graphics && !graphics->stages;
    snprintf(out->name, sizeof out->name, "%s Shader", is_copy ? "Copy" : titles[shader->stage]);
    snprintf(out->description, sizeof out->description, PIPELINE_NAME "%s%s", pipeline->name,
             graphics ? "." : "",
             graphics ? drv_hardware_stage_name(graphics->hardware_stage) : "");
    /* Vulkan's bits are in the same order, but start at the vertex stage. */
    out->stages = !graphics ? VK_SHADER_STAGE_COMPUTE_BIT
                  : is_copy ? VK_SHADER_STAGE_GEOMETRY_BIT
                            : graphics->stages >> WAVEC_STAGE_VERTEX;
    out->subgroupSize = shader->wave_size;
}

#define DESCRIBE(out, title, text)                                                                 \
    (snprintf((out)->name, sizeof(out)->name, "%s", title),                                        \
     snprintf((out)->description, sizeof(out)->description, "%s", text))

VkResult drv_GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR *info,
                                                uint32_t *count,
                                                VkPipelineExecutablePropertiesKHR *out)
{
    VkResult result = drv_list_length(count, out, info->pipeline->executable_count);
    for (uint32_t i = 0; out && i < *count; i++)
        describe_executable(info->pipeline, &info->pipeline->executables[i].shader, &out[i]);
    return result;
}

VkResult drv_GetPipelineExecutableStatisticsKHR(VkDevice device,
                                                const VkPipelineExecutableInfoKHR *info,
                                                uint32_t *count,
                                                VkPipelineExecutableStatisticKHR *out)
{
    const wavec_shader *shader = &info->pipeline->executables[info->executableIndex].shader;
    VkResult result = drv_list_length(count, out, shader->statistic_count);
    for (uint32_t i = 0; out && i < *count; i++) {
        DESCRIBE(&out[i], shader->statistics[i].title, shader->statistics[i].description);
        out[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        out[i].value.u64 = shader->statistics[i].value;
    }
    return result;
}

VkResult drv_GetPipelineExecutableInternalRepresentationsKHR(
    VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
    VkPipelineExecutableInternalRepresentationKHR *out)
{
    const char *listing = info->pipeline->executables[info->executableIndex].shader.listing;
    VkResult result = drv_list_length(count, out, listing != NULL);
    if (!out || !*count)
        return result;
    DESCRIBE(out, "Assembly", "The machine code, in LLVM's syntax");
    out->isText = true;
    size_t size = strlen(listing) + 1;
    out->dataSize = out->pData ? MIN(out->dataSize, size) : size;
    if (out->pData)
        snprintf(out->pData, out->dataSize, "%s", listing);
    return out->dataSize < size ? VK_INCOMPLETE : result;
}
