/* Compute pipelines, and what all pipelines share. */
#include "pipelines.h"

/* Compiling is quick enough that a cache holds nothing. */
struct VkPipelineCache_T {
    VkPipelineCacheHeaderVersionOne header;
};

VkResult drv_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkPipelineCache *cache)
{
    VkPhysicalDeviceProperties gpu;
    drv_GetPhysicalDeviceProperties(device->gpu, &gpu);
    CREATE_OR_RETURN(cache, 0);
    (*cache)->header = (VkPipelineCacheHeaderVersionOne){
        sizeof **cache, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, gpu.vendorID, gpu.deviceID, {0}};
    return VK_SUCCESS;
}

void drv_DestroyPipelineCache(VkDevice device, VkPipelineCache cache,
                              const VkAllocationCallbacks *allocator)
{
    free(cache);
}

VkResult drv_GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size, void *data)
{
    *size = data && *size < sizeof *cache ? 0 : sizeof *cache;
    if (data)
        memcpy(data, cache, *size);
    return *size ? VK_SUCCESS : VK_INCOMPLETE;
}

VkResult drv_MergePipelineCaches(VkDevice device, VkPipelineCache into, uint32_t count,
                                 const VkPipelineCache *caches)
{
    return VK_SUCCESS;
}

/* The program reads these whether or not a driver has anything to say. */
static void give_no_feedback(const void *chain)
{
    const VkPipelineCreationFeedbackCreateInfo *wanted =
        drv_find_in_chain(chain, STYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO));
    if (!wanted)
        return;
    *wanted->pPipelineCreationFeedback = (VkPipelineCreationFeedback){0};
    for (uint32_t i = 0; i < wanted->pipelineStageCreationFeedbackCount; i++)
        wanted->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){0};
}

VkResult drv_finish_pipeline(VkResult result, const void *chain, VkPipeline *pipeline)
{
    give_no_feedback(chain);
    if (result != VK_SUCCESS) {
        drv_DestroyPipeline(NULL, *pipeline, NULL);
        *pipeline = VK_NULL_HANDLE;
    }
    return result;
}

static VkResult create_pipeline(VkDevice device, const VkComputePipelineCreateInfo *info,
                                VkPipeline *pipeline)
{
    CREATE_OR_RETURN(pipeline, 0);
    wavec_options options = drv_options(device, info->flags, info->layout);
    return drv_finish_pipeline(drv_compile(device, *pipeline, &options, &info->stage, 1),
                               info->pNext, pipeline);
}

VkResult drv_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                    const VkComputePipelineCreateInfo *infos,
                                    const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkResult all = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = create_pipeline(device, &infos[i], &pipelines[i]);
        all = result == VK_SUCCESS ? all : result;
    }
    return all;
}

void drv_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                         const VkAllocationCallbacks *allocator)
{
    for (uint32_t i = 0; pipeline && i < pipeline->executable_count; i++)
        drv_free_executable(&pipeline->executables[i]);
    free(pipeline);
}
