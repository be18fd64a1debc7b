/* Compute pipelines, and what they tell of themselves. */
#include "driver.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

struct VkShaderModule_T {
    size_t size;
    uint32_t code[];
};

/* Compiling is quick enough that a cache holds nothing. */
struct VkPipelineCache_T {
    VkPipelineCacheHeaderVersionOne header;
};

VkResult drv_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    CREATE_OR_RETURN(module, info->codeSize);
    (*module)->size = info->codeSize;
    memcpy((*module)->code, info->pCode, info->codeSize);
    return VK_SUCCESS;
}

void drv_DestroyShaderModule(VkDevice device, VkShaderModule module,
                             const VkAllocationCallbacks *allocator)
{
    free(module);
}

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

static FILE *open_dump(VkDevice device, VkPipeline pipeline, const char *extension)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.%s", device->dump_folder, pipeline->name, extension);
    mkdir(device->dump_folder, 0777);
    FILE *file = fopen(path, "wb");
    if (!file)
        fprintf(stderr, "wavec: cannot write %s: %s\n", path, strerror(errno));
    return file;
}

static void dump(VkDevice device, VkPipeline pipeline, const char *extension, const void *data,
                 size_t size)
{
    FILE *file = open_dump(device, pipeline, extension);
    if (file) {
        fwrite(data, 1, size, file);
        fclose(file);
    }
}

static void dump_result(VkDevice device, VkPipeline pipeline, const wavec_options *options)
{
    const wavec_shader *shader = &pipeline->shader;
    dump(device, pipeline, "s", shader->listing, strlen(shader->listing));
    FILE *file = open_dump(device, pipeline, "json");
    if (!file)
        return;
    fprintf(file, "{\"target\": \"%s\", \"wave_size\": %u, \"specializations\": {",
            device->gpu->info.name, shader->wave_size);
    for (uint32_t i = 0; i < options->specialization_count; i++)
        fprintf(file, "%s\"%u\": %" PRIu64, i ? ", " : "", options->specializations[i].id,
                options->specializations[i].bits);
    fputs("}", file);
    for (uint32_t i = 0; i < shader->statistic_count; i++)
        fprintf(file, ", \"%s\": %" PRIu64, shader->statistics[i].name,
                shader->statistics[i].value);
    fputs("}\n", file);
    fclose(file);
}

static wavec_specialization *read_specializations(const VkSpecializationInfo *info, uint32_t *count)
{
    *count = info ? info->mapEntryCount : 0;
    wavec_specialization *constants = calloc(*count + 1, sizeof *constants);
    for (uint32_t i = 0; constants && i < *count; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        constants[i].id = entry->constantID;
        memcpy(&constants[i].bits, (const char *)info->pData + entry->offset, MIN(entry->size, 8));
    }
    return constants;
}

static wavec_options options_for(VkDevice device, const VkComputePipelineCreateInfo *info)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = drv_find_in_chain(
        info->stage.pNext, STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO));
    bool may_vary =
        info->stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    bool lists = device->dump_folder ||
                 info->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    bool counts =
        device->dump_folder || info->flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    return (wavec_options){
        .size = sizeof(wavec_options),
        .target = device->gpu->target,
        .wave_size = required   ? required->requiredSubgroupSize
                     : may_vary ? 0
                                : 64,
        .level = info->flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT ? WAVEC_O0 : WAVEC_O2,
        .flags = WAVEC_VERIFY | (lists ? WAVEC_WANT_LISTING : 0) |
                 (counts ? WAVEC_WANT_STATISTICS : 0) |
                 (device->is_robust ? WAVEC_ROBUST_BUFFERS : 0),
        .entry = info->stage.pName,
        .bindings = info->layout->bindings,
        .binding_count = info->layout->binding_count,
        .address_high = ADDRESS_HIGH,
    };
}

static void *copy_of(const void *data, size_t size, bool *failed)
{
    void *copy = data ? malloc(size + 1) : NULL;
    *failed |= data && !copy;
    return copy ? memcpy(copy, data, size) : NULL;
}

/* The result belongs to the context. The strings of statistics belong to the library. */
static VkResult keep_result(VkPipeline pipeline, const wavec_shader *result)
{
    bool failed = false;
    wavec_shader *kept = &pipeline->shader;
    *kept = *result;
    kept->binary = copy_of(result->binary, result->binary_bytes, &failed);
    kept->user_sgprs =
        copy_of(result->user_sgprs, result->user_sgpr_count * sizeof(wavec_input), &failed);
    kept->statistics =
        copy_of(result->statistics, result->statistic_count * sizeof(wavec_statistic), &failed);
    kept->listing =
        copy_of(result->listing, result->listing ? strlen(result->listing) + 1 : 0, &failed);
    for (uint32_t i = 0; i < result->binding_count; i++)
        pipeline->used_sets |= (uint32_t)result->binding_is_used[i]
                               << result->bindings[i].set % WAVEC_MAX_SETS;
    kept->binding_count = 0;
    return failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

static VkResult compile(VkDevice device, wavec_context *context, VkShaderModule module,
                        const wavec_options *options, VkPipeline pipeline)
{
    uint8_t key[WAVEC_CACHE_KEY_BYTES] = {0};
    wavec_cache_key(context, module->code, module->size, options, key);
    for (size_t i = 0; i < sizeof pipeline->name / 2; i++)
        snprintf(pipeline->name + 2 * i, 3, "%02x", key[i]);
    if (device->dump_folder)
        dump(device, pipeline, "comp.spv", module->code, module->size);

    const wavec_shader *result;
    wavec_status status = wavec_compile(context, module->code, module->size, options, &result);
    if (status != WAVEC_OK) {
        fprintf(stderr, "wavec: pipeline %s: %s\n", pipeline->name, wavec_error(context));
        return status == WAVEC_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_UNKNOWN;
    }
    VkResult kept = keep_result(pipeline, result);
    if (kept == VK_SUCCESS && device->dump_folder)
        dump_result(device, pipeline, options);
    return kept;
}

static VkResult create_pipeline(VkDevice device, const VkComputePipelineCreateInfo *info,
                                VkPipeline *pipeline)
{
    CREATE_OR_RETURN(pipeline, 0);
    wavec_options options = options_for(device, info);
    wavec_specialization *constants =
        read_specializations(info->stage.pSpecializationInfo, &options.specialization_count);
    options.specializations = constants;
    wavec_context *context = wavec_create_context(NULL);
    VkResult result = context && constants
                          ? compile(device, context, info->stage.module, &options, *pipeline)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    wavec_destroy_context(context);
    free(constants);
    if (result != VK_SUCCESS) {
        drv_DestroyPipeline(device, *pipeline, NULL);
        *pipeline = VK_NULL_HANDLE;
    }
    return result;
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
    if (!pipeline)
        return;
    free((void *)pipeline->shader.binary);
    free((void *)pipeline->shader.user_sgprs);
    free((void *)pipeline->shader.statistics);
    free((void *)pipeline->shader.listing);
    free(pipeline);
}

#define DESCRIBE(out, title, text)                                                                 \
    (snprintf((out)->name, sizeof(out)->name, "%s", title),                                        \
     snprintf((out)->description, sizeof(out)->description, "%s", text))

VkResult drv_GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR *info,
                                                uint32_t *count,
                                                VkPipelineExecutablePropertiesKHR *out)
{
    VkResult result = drv_list_length(count, out, 1);
    if (out && *count) {
        DESCRIBE(out, "Compute Shader", info->pipeline->name);
        out->stages = VK_SHADER_STAGE_COMPUTE_BIT;
        out->subgroupSize = info->pipeline->shader.wave_size;
    }
    return result;
}

VkResult drv_GetPipelineExecutableStatisticsKHR(VkDevice device,
                                                const VkPipelineExecutableInfoKHR *info,
                                                uint32_t *count,
                                                VkPipelineExecutableStatisticKHR *out)
{
    const wavec_shader *shader = &info->pipeline->shader;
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
    const char *listing = info->pipeline->shader.listing;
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
