/* The features and extensions that work. */
#include "capabilities.h"

/* clang-format off */
static const char *const extensions[] = {
    "VK_AMD_gpu_shader_half_float",
    "VK_AMD_shader_core_properties",
    "VK_EXT_descriptor_indexing",
    "VK_EXT_host_query_reset",
    "VK_EXT_private_data",
    "VK_EXT_sampler_filter_minmax",
    "VK_EXT_scalar_block_layout",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_image_atomic_int64",
    "VK_EXT_subgroup_size_control",
    "VK_KHR_16bit_storage",
    "VK_KHR_8bit_storage",
    "VK_KHR_bind_memory2",
    "VK_KHR_buffer_device_address",
    "VK_KHR_copy_commands2",
    "VK_KHR_descriptor_update_template",
    "VK_KHR_driver_properties",
    "VK_KHR_get_memory_requirements2",
    "VK_KHR_maintenance1",
    "VK_KHR_maintenance3",
    "VK_KHR_maintenance4",
    "VK_KHR_pipeline_executable_properties",
    "VK_KHR_relaxed_block_layout",
    "VK_KHR_sampler_mirror_clamp_to_edge",
    "VK_KHR_shader_atomic_int64",
    "VK_KHR_shader_bfloat16",
    "VK_KHR_shader_clock",
    "VK_KHR_shader_float16_int8",
    "VK_KHR_shader_float_controls",
    "VK_KHR_shader_integer_dot_product",
    "VK_KHR_shader_maximal_reconvergence",
    "VK_KHR_shader_non_semantic_info",
    "VK_KHR_shader_subgroup_extended_types",
    "VK_KHR_shader_subgroup_rotate",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_spirv_1_4",
    "VK_KHR_storage_buffer_storage_class",
    "VK_KHR_synchronization2",
    "VK_KHR_timeline_semaphore",
    "VK_KHR_uniform_buffer_standard_layout",
    "VK_KHR_variable_pointers",
    "VK_KHR_vulkan_memory_model",
    "VK_KHR_workgroup_memory_explicit_layout",
    "VK_KHR_zero_initialize_workgroup_memory",
};

static const char *const graphics_extensions[] = {
    "VK_EXT_extended_dynamic_state",
    "VK_EXT_extended_dynamic_state2",
    "VK_EXT_graphics_pipeline_library",
    "VK_EXT_index_type_uint8",
    "VK_EXT_provoking_vertex",
    "VK_EXT_shader_demote_to_helper_invocation",
    "VK_EXT_shader_stencil_export",
    "VK_EXT_shader_viewport_index_layer",
    "VK_EXT_vertex_attribute_divisor",
    "VK_EXT_vertex_input_dynamic_state",
    "VK_KHR_create_renderpass2",
    "VK_KHR_depth_stencil_resolve",
    "VK_KHR_draw_indirect_count",
    "VK_KHR_dynamic_rendering",
    "VK_KHR_imageless_framebuffer",
    "VK_KHR_maintenance2",
    "VK_KHR_multiview",
    "VK_KHR_pipeline_library",
    "VK_KHR_separate_depth_stencil_layouts",
    "VK_KHR_shader_draw_parameters",
    "VK_KHR_shader_terminate_invocation",
};
/* clang-format on */

static bool has_matrices(VkPhysicalDevice gpu)
{
    return wavec_matrix_shape_at(gpu->target, 0,
                                 &(wavec_matrix_shape){.size = sizeof(wavec_matrix_shape)});
}

/* It compiles anywhere, but programs tell GFX12 by it. */
static bool has_float8(VkPhysicalDevice gpu)
{
    return strcmp(gpu->info.generation, "GFX12") == 0;
}

typedef struct extension_list {
    uint32_t count;
    const char *names[COUNT_OF(extensions) + COUNT_OF(graphics_extensions) + 4];
} extension_list;

static extension_list extensions_of(VkPhysicalDevice gpu)
{
    extension_list list = {.count = COUNT_OF(extensions)};
    memcpy(list.names, extensions, sizeof extensions);
    for (size_t i = 0; gpu->info.has_graphics && i < COUNT_OF(graphics_extensions); i++)
        list.names[list.count++] = graphics_extensions[i];
    if (has_matrices(gpu))
        list.names[list.count++] = "VK_KHR_cooperative_matrix";
    if (has_float8(gpu))
        list.names[list.count++] = "VK_EXT_shader_float8";
    if (gpu->info.has_barycentrics)
        list.names[list.count++] = "VK_KHR_fragment_shader_barycentric";
    if (gpu->info.has_shading_rate)
        list.names[list.count++] = "VK_KHR_fragment_shading_rate";
    return list;
}

bool drv_has_extension(VkPhysicalDevice gpu, const char *name)
{
    extension_list list = extensions_of(gpu);
    for (uint32_t i = 0; i < list.count; i++) {
        if (strcmp(list.names[i], name) == 0)
            return true;
    }
    return false;
}

VkResult drv_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer,
                                                uint32_t *count, VkExtensionProperties *out)
{
    extension_list list = extensions_of(gpu);
    VkResult result = drv_list_length(count, out, list.count);
    for (uint32_t i = 0; out && i < *count; i++) {
        out[i] = (VkExtensionProperties){.specVersion = 1};
        memcpy(out[i].extensionName, list.names[i], strlen(list.names[i]));
    }
    return result;
}

void drv_GetPhysicalDeviceFeatures(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures *out)
{
    bool images = gpu->info.has_samplers, draws = gpu->info.has_graphics;
    *out = (VkPhysicalDeviceFeatures){
        .robustBufferAccess = true,
        .imageCubeArray = images,
        .shaderImageGatherExtended = images,
        .shaderStorageImageExtendedFormats = images,
        .shaderStorageImageMultisample = images,
        .shaderStorageImageReadWithoutFormat = images,
        .shaderStorageImageWriteWithoutFormat = images,
        .shaderUniformBufferArrayDynamicIndexing = true,
        .shaderSampledImageArrayDynamicIndexing = images,
        .shaderStorageBufferArrayDynamicIndexing = true,
        .shaderStorageImageArrayDynamicIndexing = images,
        .shaderFloat64 = true,
        .shaderInt64 = true,
        .shaderInt16 = true,
        .shaderResourceMinLod = images,
        .fullDrawIndexUint32 = draws,
        .independentBlend = draws,
        .geometryShader = draws,
        .tessellationShader = draws,
        .sampleRateShading = draws,
        .dualSrcBlend = draws,
        .multiDrawIndirect = draws,
        .drawIndirectFirstInstance = draws,
        .depthClamp = draws,
        .depthBiasClamp = draws,
        .fillModeNonSolid = draws,
        .wideLines = draws,
        .largePoints = draws,
        .multiViewport = draws,
        .vertexPipelineStoresAndAtomics = draws,
        .fragmentStoresAndAtomics = draws,
        .shaderTessellationAndGeometryPointSize = draws,
        .shaderClipDistance = draws,
        .shaderCullDistance = draws,
        .occlusionQueryPrecise = draws,
        .shaderResourceResidency = images,
        .sparseBinding = images,
        .sparseResidencyImage2D = images,
    };
}

static VkPhysicalDeviceVulkan11Features features_of_11(bool draws)
{
    return (VkPhysicalDeviceVulkan11Features){
        .storageBuffer16BitAccess = true,
        .uniformAndStorageBuffer16BitAccess = true,
        .storagePushConstant16 = true,
        .variablePointersStorageBuffer = true,
        .variablePointers = true,
        .storageInputOutput16 = draws,
        .multiview = draws,
        .multiviewGeometryShader = draws,
        .multiviewTessellationShader = draws,
        .shaderDrawParameters = draws,
    };
}

static VkPhysicalDeviceVulkan12Features features_of_12(bool draws)
{
    return (VkPhysicalDeviceVulkan12Features){
        .samplerMirrorClampToEdge = true,
        .storageBuffer8BitAccess = true,
        .uniformAndStorageBuffer8BitAccess = true,
        .storagePushConstant8 = true,
        .shaderBufferInt64Atomics = true,
        .shaderSharedInt64Atomics = true,
        .shaderFloat16 = true,
        .shaderInt8 = true,
        .descriptorIndexing = true,
        .shaderUniformTexelBufferArrayDynamicIndexing = true,
        .shaderStorageTexelBufferArrayDynamicIndexing = true,
        .shaderUniformBufferArrayNonUniformIndexing = true,
        .shaderSampledImageArrayNonUniformIndexing = true,
        .shaderStorageBufferArrayNonUniformIndexing = true,
        .shaderStorageImageArrayNonUniformIndexing = true,
        .shaderUniformTexelBufferArrayNonUniformIndexing = true,
        .shaderStorageTexelBufferArrayNonUniformIndexing = true,
        .descriptorBindingUniformBufferUpdateAfterBind = true,
        .descriptorBindingSampledImageUpdateAfterBind = true,
        .descriptorBindingStorageImageUpdateAfterBind = true,
        .descriptorBindingStorageBufferUpdateAfterBind = true,
        .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
        .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
        .descriptorBindingUpdateUnusedWhilePending = true,
        .descriptorBindingPartiallyBound = true,
        .descriptorBindingVariableDescriptorCount = true,
        .runtimeDescriptorArray = true,
        .samplerFilterMinmax = true,
        .scalarBlockLayout = true,
        .uniformBufferStandardLayout = true,
        .shaderSubgroupExtendedTypes = true,
        .hostQueryReset = true,
        .timelineSemaphore = true,
        .bufferDeviceAddress = true,
        .vulkanMemoryModel = true,
        .vulkanMemoryModelDeviceScope = true,
        .subgroupBroadcastDynamicId = true,
        .drawIndirectCount = draws,
        .shaderInputAttachmentArrayDynamicIndexing = draws,
        .shaderInputAttachmentArrayNonUniformIndexing = draws,
        .imagelessFramebuffer = draws,
        .separateDepthStencilLayouts = draws,
        .shaderOutputViewportIndex = draws,
        .shaderOutputLayer = draws,
    };
}

static VkPhysicalDeviceVulkan13Features features_of_13(bool draws)
{
    return (VkPhysicalDeviceVulkan13Features){
        .robustImageAccess = true,
        .privateData = true,
        .subgroupSizeControl = true,
        .computeFullSubgroups = true,
        .synchronization2 = true,
        .shaderZeroInitializeWorkgroupMemory = true,
        .shaderIntegerDotProduct = true,
        .maintenance4 = true,
        .shaderDemoteToHelperInvocation = draws,
        .shaderTerminateInvocation = draws,
        .dynamicRendering = draws,
    };
}

#define CORE(type, core, first, last)                                                              \
    DRV_SLICE(STYPE(PHYSICAL_DEVICE_##type##_FEATURES), core, first, last)
#define ONE(type, core, feature) CORE(type, core, feature, feature)

static void fill_chain(VkPhysicalDevice gpu, void *chain)
{
    bool matrices = has_matrices(gpu), draws = gpu->info.has_graphics;
    VkPhysicalDeviceVulkan11Features features11 = features_of_11(draws);
    VkPhysicalDeviceVulkan12Features features12 = features_of_12(draws);
    VkPhysicalDeviceVulkan13Features features13 = features_of_13(draws);
    const drv_slice slices[] = {
        CORE(VULKAN_1_1, features11, storageBuffer16BitAccess, shaderDrawParameters),
        CORE(16BIT_STORAGE, features11, storageBuffer16BitAccess, storageInputOutput16),
        CORE(VARIABLE_POINTERS, features11, variablePointersStorageBuffer, variablePointers),
        CORE(MULTIVIEW, features11, multiview, multiviewTessellationShader),
        ONE(SHADER_DRAW_PARAMETERS, features11, shaderDrawParameters),
        CORE(VULKAN_1_2, features12, samplerMirrorClampToEdge, subgroupBroadcastDynamicId),
        CORE(8BIT_STORAGE, features12, storageBuffer8BitAccess, storagePushConstant8),
        CORE(SHADER_ATOMIC_INT64, features12, shaderBufferInt64Atomics, shaderSharedInt64Atomics),
        CORE(SHADER_FLOAT16_INT8, features12, shaderFloat16, shaderInt8),
        CORE(DESCRIPTOR_INDEXING, features12, shaderInputAttachmentArrayDynamicIndexing,
             runtimeDescriptorArray),
        CORE(BUFFER_DEVICE_ADDRESS, features12, bufferDeviceAddress,
             bufferDeviceAddressMultiDevice),
        CORE(VULKAN_MEMORY_MODEL, features12, vulkanMemoryModel,
             vulkanMemoryModelAvailabilityVisibilityChains),
        ONE(SCALAR_BLOCK_LAYOUT, features12, scalarBlockLayout),
        ONE(UNIFORM_BUFFER_STANDARD_LAYOUT, features12, uniformBufferStandardLayout),
        ONE(SHADER_SUBGROUP_EXTENDED_TYPES, features12, shaderSubgroupExtendedTypes),
        ONE(HOST_QUERY_RESET, features12, hostQueryReset),
        ONE(TIMELINE_SEMAPHORE, features12, timelineSemaphore),
        ONE(IMAGELESS_FRAMEBUFFER, features12, imagelessFramebuffer),
        ONE(SEPARATE_DEPTH_STENCIL_LAYOUTS, features12, separateDepthStencilLayouts),
        CORE(VULKAN_1_3, features13, robustImageAccess, maintenance4),
        CORE(SUBGROUP_SIZE_CONTROL, features13, subgroupSizeControl, computeFullSubgroups),
        ONE(IMAGE_ROBUSTNESS, features13, robustImageAccess),
        ONE(PRIVATE_DATA, features13, privateData),
        ONE(SYNCHRONIZATION_2, features13, synchronization2),
        ONE(ZERO_INITIALIZE_WORKGROUP_MEMORY, features13, shaderZeroInitializeWorkgroupMemory),
        ONE(SHADER_INTEGER_DOT_PRODUCT, features13, shaderIntegerDotProduct),
        ONE(MAINTENANCE_4, features13, maintenance4),
        ONE(DYNAMIC_RENDERING, features13, dynamicRendering),
        ONE(SHADER_DEMOTE_TO_HELPER_INVOCATION, features13, shaderDemoteToHelperInvocation),
        ONE(SHADER_TERMINATE_INVOCATION, features13, shaderTerminateInvocation),
        DRV_WORDS(EXTENDED_DYNAMIC_STATE_FEATURES_EXT, draws),
        DRV_WORDS(EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT, draws, false, false),
        DRV_WORDS(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR, gpu->info.has_barycentrics),
        DRV_WORDS(FRAGMENT_SHADING_RATE_FEATURES_KHR, gpu->info.has_shading_rate,
                  gpu->info.has_shading_rate, false),
        DRV_WORDS(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, draws),
        DRV_WORDS(INDEX_TYPE_UINT8_FEATURES_EXT, draws),
        DRV_WORDS(PROVOKING_VERTEX_FEATURES_EXT, draws, false),
        DRV_WORDS(VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, draws, draws),
        DRV_WORDS(VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT, draws),
        DRV_WORDS(COOPERATIVE_MATRIX_FEATURES_KHR, matrices, false),
        DRV_WORDS(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, true),
        DRV_WORDS(SHADER_BFLOAT16_FEATURES_KHR, true, true, matrices),
        DRV_WORDS(SHADER_CLOCK_FEATURES_KHR, true, false),
        DRV_WORDS(SHADER_FLOAT8_FEATURES_EXT, has_float8(gpu), false),
        DRV_WORDS(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, gpu->info.has_samplers, false),
        DRV_WORDS(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, true),
        DRV_WORDS(SHADER_SUBGROUP_ROTATE_FEATURES_KHR, true, true),
        DRV_WORDS(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR, true),
        DRV_WORDS(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, true, true, true, true),
        /* Singles and doubles, in buffers and in workgroup memory but not in images. */
        DRV_WORDS(SHADER_ATOMIC_FLOAT_FEATURES_EXT, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0),
        DRV_WORDS(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0),
    };
    drv_fill_from_slices(chain, slices, COUNT_OF(slices));
}

void drv_fill_from_slices(void *chain, const drv_slice *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        VkBaseOutStructure *found = drv_find_in_chain(chain, slices[i].type);
        if (found)
            memcpy(found + 1, slices[i].members, slices[i].bytes);
    }
}

void drv_GetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *out)
{
    drv_GetPhysicalDeviceFeatures(gpu, &out->features);
    fill_chain(gpu, out->pNext);
}

VkResult drv_GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice gpu, uint32_t *count,
                                                             VkCooperativeMatrixPropertiesKHR *out)
{
    uint32_t found = 0;
    for (wavec_matrix_shape s = {.size = sizeof s}; wavec_matrix_shape_at(gpu->target, found, &s);
         found++) {
        if (out && found < *count)
            out[found] = (VkCooperativeMatrixPropertiesKHR){out[found].sType,
                                                            out[found].pNext,
                                                            s.m,
                                                            s.n,
                                                            s.k,
                                                            s.a_type,
                                                            s.b_type,
                                                            s.result_type,
                                                            s.result_type,
                                                            false,
                                                            VK_SCOPE_SUBGROUP_KHR};
    }
    return drv_list_length(count, out, found);
}
