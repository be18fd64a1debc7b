/* Shader modules, and calling the compiler on them. */
#include "pipelines.h"

#include <stdio.h>

struct VkShaderModule_T {
    size_t size;
    uint32_t code[];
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

wavec_options drv_options(VkDevice device, VkPipelineCreateFlags flags, VkPipelineLayout layout)
{
    bool lists =
        device->dump_folder || flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    bool counts = device->dump_folder || flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    bool is_plain = device->skips_optimising || flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;
    return (wavec_options){
        .size = sizeof(wavec_options),
        .target = device->gpu->target,
        .level = is_plain ? WAVEC_O0 : WAVEC_O2,
        .flags = WAVEC_VERIFY | (lists ? WAVEC_WANT_LISTING : 0) |
                 (counts ? WAVEC_WANT_STATISTICS : 0) |
                 (device->starves_registers ? WAVEC_STARVE_REGISTERS : 0) |
                 (device->is_robust ? WAVEC_ROBUST_BUFFERS : 0),
        .bindings = layout ? layout->bindings : NULL,
        .binding_count = layout ? layout->binding_count : 0,
        .address_high = ADDRESS_HIGH,
    };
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

static uint32_t wave_size_of(VkDevice device, const VkPipelineShaderStageCreateInfo *info)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = drv_find_in_chain(
        info->pNext, STYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO));
    if (required)
        return required->requiredSubgroupSize;
    if (device->prefers_wave32)
        return 32;
    return info->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT ? 0 : 64;
}

static wavec_stage stage_of(VkShaderStageFlagBits bit)
{
    switch (bit) {
    case VK_SHADER_STAGE_VERTEX_BIT: return WAVEC_STAGE_VERTEX;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT: return WAVEC_STAGE_TESSELLATION_CONTROL;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT: return WAVEC_STAGE_TESSELLATION_EVALUATION;
    case VK_SHADER_STAGE_GEOMETRY_BIT: return WAVEC_STAGE_GEOMETRY;
    case VK_SHADER_STAGE_FRAGMENT_BIT: return WAVEC_STAGE_FRAGMENT;
    default: return WAVEC_STAGE_COMPUTE;
    }
}

/* The specialisations come from malloc, and are null if it failed. */
static wavec_module read_module(VkDevice device, const VkPipelineShaderStageCreateInfo *info)
{
    const VkShaderModuleCreateInfo *inlined =
        drv_find_in_chain(info->pNext, STYPE(SHADER_MODULE_CREATE_INFO));
    wavec_module module = {.size = sizeof module,
                           .spirv = info->module ? info->module->code : inlined->pCode,
                           .spirv_bytes = info->module ? info->module->size : inlined->codeSize,
                           .stage = stage_of(info->stage),
                           .entry = info->pName,
                           .wave_size = wave_size_of(device, info)};
    module.specializations =
        read_specializations(info->pSpecializationInfo, &module.specialization_count);
    return module;
}

static wavec_options options_for_one(wavec_options options, const wavec_module *module)
{
    options.entry = module->entry;
    options.specializations = module->specializations;
    options.specialization_count = module->specialization_count;
    options.wave_size = module->wave_size;
    return options;
}

static uint64_t name_of(wavec_context *context, wavec_options options, const wavec_module *module)
{
    uint8_t key[WAVEC_CACHE_KEY_BYTES] = {0};
    uint64_t name = 0;
    options = options_for_one(options, module);
    wavec_cache_key(context, module->spirv, module->spirv_bytes, &options, key);
    for (size_t i = 0; i < sizeof name; i++)
        name = name << 8 | key[i];
    return name;
}

VkResult drv_check_compilation(VkPipeline pipeline, const wavec_context *context,
                               wavec_status status)
{
    if (status == WAVEC_OK)
        return VK_SUCCESS;
    fprintf(stderr, "wavec: pipeline " PIPELINE_NAME ": %s\n", pipeline->name,
            wavec_error(context));
    return status == WAVEC_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_UNKNOWN;
}

typedef struct module_list {
    wavec_module items[MAX_STAGES];
    uint32_t count;
} module_list;

static VkResult add_shader(VkDevice device, VkPipeline pipeline, const wavec_shader *shader,
                           const module_list *modules)
{
    const char *label =
        shader->graphics ? drv_hardware_stage_name(shader->graphics->hardware_stage) : NULL;
    for (uint32_t i = 0; i < modules->count; i++) {
        if (modules->items[i].stage == shader->stage)
            drv_dump_shader(device, pipeline, label, shader, &modules->items[i]);
    }
    for (uint32_t i = 0; i < shader->binding_count; i++)
        pipeline->used_sets |= (uint32_t)shader->binding_is_used[i]
                               << shader->bindings[i].set % WAVEC_MAX_SETS;
    return drv_keep_executable(&pipeline->executables[pipeline->executable_count++], shader);
}

static VkResult compile_modules(VkDevice device, VkPipeline pipeline, wavec_context *context,
                                const wavec_options *options, const module_list *modules)
{
    const wavec_module *first = modules->items;
    for (uint32_t i = 0; i < modules->count; i++)
        pipeline->name += name_of(context, *options, &modules->items[i]);
    for (uint32_t i = 0; i < modules->count; i++)
        drv_dump_module(device, pipeline, &modules->items[i]);

    const wavec_shader *shader;
    wavec_options alone = options_for_one(*options, first);
    wavec_status status =
        options->graphics
            ? wavec_compile_pipeline(context, first, modules->count, options, &shader)
            : wavec_compile(context, first->spirv, first->spirv_bytes, &alone, &shader);
    VkResult result = drv_check_compilation(pipeline, context, status);
    for (; result == VK_SUCCESS && shader; shader = shader->next)
        result = add_shader(device, pipeline, shader, modules);
    return result;
}

VkResult drv_compile(VkDevice device, VkPipeline pipeline, const wavec_options *options,
                     const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count)
{
    module_list modules = {.count = stage_count};
    wavec_context *context = wavec_create_context(NULL);
    bool has_memory = context;
    for (uint32_t i = 0; i < stage_count; i++) {
        modules.items[i] = read_module(device, &stages[i]);
        has_memory &= modules.items[i].specializations != NULL;
    }
    VkResult result = has_memory ? compile_modules(device, pipeline, context, options, &modules)
                                 : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < stage_count; i++)
        free((void *)modules.items[i].specializations);
    wavec_destroy_context(context);
    return result;
}
