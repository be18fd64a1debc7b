/* The GPU's limits and properties. It has AMD's vendor ID and the chip's figures, so that programs
 * take the paths that they would on a card. */
#include "capabilities.h"

#include <stdio.h>

enum { AMD_VENDOR_ID = 0x1002, MAX_DESCRIPTORS = 1 << 20, MAX_INVOCATIONS = 1024 };
enum { SAMPLE_COUNTS = 1 | 2 | 4 | 8 };

static void add_stage_limits(VkPhysicalDeviceLimits *l)
{
    enum { COMPONENTS = 4 * WAVEC_MAX_VARYINGS };
    l->maxVertexInputAttributes = WAVEC_MAX_ATTRIBUTES;
    l->maxVertexInputBindings = MAX_VERTEX_BUFFERS;
    l->maxVertexInputAttributeOffset = 2047;
    l->maxVertexInputBindingStride = 2048;
    l->maxVertexOutputComponents = l->maxFragmentInputComponents = COMPONENTS;
    l->maxTessellationGenerationLevel = 64;
    l->maxTessellationPatchSize = 32;
    l->maxTessellationControlPerVertexInputComponents = COMPONENTS;
    l->maxTessellationControlPerVertexOutputComponents = COMPONENTS;
    l->maxTessellationControlPerPatchOutputComponents = 120;
    l->maxTessellationControlTotalOutputComponents = 4096;
    l->maxTessellationEvaluationInputComponents = COMPONENTS;
    l->maxTessellationEvaluationOutputComponents = COMPONENTS;
    l->maxGeometryShaderInvocations = 32;
    l->maxGeometryInputComponents = 64;
    l->maxGeometryOutputComponents = COMPONENTS;
    l->maxGeometryOutputVertices = 256;
    l->maxGeometryTotalOutputComponents = 1024;
    l->maxClipDistances = l->maxCullDistances = l->maxCombinedClipAndCullDistances = 8;
    l->maxFragmentOutputAttachments = l->maxColorAttachments = MAX_TARGETS;
    l->maxFragmentDualSrcAttachments = 1;
    l->maxFragmentCombinedOutputResources = MAX_DESCRIPTORS;
    l->maxPerStageDescriptorInputAttachments = MAX_DESCRIPTORS;
    l->maxDescriptorSetInputAttachments = MAX_DESCRIPTORS;
    l->maxDrawIndexedIndexValue = l->maxDrawIndirectCount = UINT32_MAX;
}

static void add_raster_limits(VkPhysicalDeviceLimits *l)
{
    l->subPixelPrecisionBits = 8;
    l->maxViewports = MAX_VIEWPORTS;
    l->maxViewportDimensions[0] = l->maxFramebufferWidth = l->maxImageDimension2D;
    l->maxViewportDimensions[1] = l->maxFramebufferHeight = l->maxImageDimension2D;
    l->maxFramebufferLayers = 1024;
    l->viewportBoundsRange[0] = INT16_MIN;
    l->viewportBoundsRange[1] = INT16_MAX;
    l->minInterpolationOffset = -0.5f;
    l->maxInterpolationOffset = 0.5f;
    l->subPixelInterpolationOffsetBits = 4;
    l->framebufferColorSampleCounts = l->framebufferDepthSampleCounts = SAMPLE_COUNTS;
    l->framebufferStencilSampleCounts = l->framebufferNoAttachmentsSampleCounts = SAMPLE_COUNTS;
    l->sampledImageStencilSampleCounts = SAMPLE_COUNTS;
    l->maxSampleMaskWords = 1;
    l->standardSampleLocations = true;
    l->pointSizeRange[0] = l->lineWidthRange[0] = 1;
    l->pointSizeRange[1] = l->lineWidthRange[1] = 64;
    l->pointSizeGranularity = l->lineWidthGranularity = 0.125f;
}

static VkPhysicalDeviceLimits limits_of(VkPhysicalDevice gpu)
{
    return (VkPhysicalDeviceLimits){
        .maxImageDimension1D = 16384,
        .maxImageDimension2D = 16384,
        .maxImageDimension3D = 2048,
        .maxImageDimensionCube = 16384,
        .maxImageArrayLayers = 2048,
        .maxTexelBufferElements = 1 << 27,
        .maxUniformBufferRange = UINT32_MAX,
        .maxStorageBufferRange = UINT32_MAX,
        .maxPushConstantsSize = MAX_PUSH_BYTES,
        .maxMemoryAllocationCount = 1 << 16,
        .maxSamplerAllocationCount = 1 << 16,
        .bufferImageGranularity = 1,
        .sparseAddressSpaceSize = MAX_ALLOCATION_BYTES,
        .maxBoundDescriptorSets = WAVEC_MAX_SETS,
        .maxPerStageDescriptorSamplers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorUniformBuffers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorStorageBuffers = MAX_DESCRIPTORS,
        .maxPerStageDescriptorSampledImages = MAX_DESCRIPTORS,
        .maxPerStageDescriptorStorageImages = MAX_DESCRIPTORS,
        .maxPerStageResources = MAX_DESCRIPTORS,
        .maxDescriptorSetSamplers = MAX_DESCRIPTORS,
        .maxDescriptorSetUniformBuffers = MAX_DESCRIPTORS,
        .maxDescriptorSetUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
        .maxDescriptorSetStorageBuffers = MAX_DESCRIPTORS,
        .maxDescriptorSetStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
        .maxDescriptorSetSampledImages = MAX_DESCRIPTORS,
        .maxDescriptorSetStorageImages = MAX_DESCRIPTORS,
        .maxComputeSharedMemorySize = gpu->info.max_lds_bytes,
        .maxComputeWorkGroupCount = {UINT32_MAX, UINT16_MAX, UINT16_MAX},
        .maxComputeWorkGroupInvocations = MAX_INVOCATIONS,
        .maxComputeWorkGroupSize = {MAX_INVOCATIONS, MAX_INVOCATIONS, MAX_INVOCATIONS},
        .subTexelPrecisionBits = 8,
        .mipmapPrecisionBits = 8,
        .maxSamplerLodBias = 15,
        .maxSamplerAnisotropy = 1,
        .minMemoryMapAlignment = MEMORY_ALIGNMENT,
        .minTexelBufferOffsetAlignment = 4,
        .minUniformBufferOffsetAlignment = 4,
        .minStorageBufferOffsetAlignment = 4,
        .minTexelOffset = -32,
        .maxTexelOffset = 31,
        .minTexelGatherOffset = -32,
        .maxTexelGatherOffset = 31,
        .sampledImageColorSampleCounts = SAMPLE_COUNTS,
        .sampledImageIntegerSampleCounts = SAMPLE_COUNTS,
        .sampledImageDepthSampleCounts = SAMPLE_COUNTS,
        .storageImageSampleCounts = SAMPLE_COUNTS,
        .timestampComputeAndGraphics = true,
        .timestampPeriod = 1,
        .discreteQueuePriorities = 2,
        .optimalBufferCopyOffsetAlignment = 1,
        .optimalBufferCopyRowPitchAlignment = 1,
        .nonCoherentAtomSize = 1,
    };
}

void drv_GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *out)
{
    *out = (VkPhysicalDeviceProperties){
        .apiVersion = API_VERSION,
        .driverVersion = DRIVER_VERSION,
        .vendorID = AMD_VENDOR_ID,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .limits = limits_of(gpu),
        .sparseProperties = {.residencyStandard2DBlockShape = true},
    };
    if (gpu->info.has_graphics) {
        add_stage_limits(&out->limits);
        add_raster_limits(&out->limits);
    }
    snprintf(out->deviceName, sizeof out->deviceName, "AMD %s (wavec simulator)", gpu->info.name);
}

static VkPhysicalDeviceVulkan11Properties properties11(VkPhysicalDevice gpu)
{
    VkSubgroupFeatureFlags up_to_quads = 2 * VK_SUBGROUP_FEATURE_QUAD_BIT - 1;
    VkPhysicalDeviceVulkan11Properties p = {
        .driverUUID = "wavec",
        .subgroupSize = 64,
        .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT |
                                   (gpu->info.has_graphics ? VK_SHADER_STAGE_ALL_GRAPHICS : 0),
        .subgroupSupportedOperations = up_to_quads | VK_SUBGROUP_FEATURE_ROTATE_BIT_KHR |
                                       VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT_KHR,
        .subgroupQuadOperationsInAllStages = true,
        .maxMultiviewViewCount = MAX_VIEWS,
        .maxMultiviewInstanceIndex = INT32_MAX,
        .maxPerSetDescriptors = MAX_DESCRIPTORS,
        .maxMemoryAllocationSize = MAX_ALLOCATION_BYTES,
    };
    snprintf((char *)p.deviceUUID, sizeof p.deviceUUID, "wavec %s", gpu->info.name);
    return p;
}

static const VkPhysicalDeviceVulkan12Properties properties12 = {
    .driverName = "wavec",
    .driverInfo = "wavec " WAVEC_VERSION,
    .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .shaderSignedZeroInfNanPreserveFloat16 = true,
    .shaderSignedZeroInfNanPreserveFloat32 = true,
    .shaderSignedZeroInfNanPreserveFloat64 = true,
    .shaderDenormPreserveFloat16 = true,
    .shaderDenormPreserveFloat32 = true,
    .shaderDenormPreserveFloat64 = true,
    .shaderDenormFlushToZeroFloat32 = true,
    .shaderRoundingModeRTEFloat16 = true,
    .shaderRoundingModeRTEFloat32 = true,
    .shaderRoundingModeRTEFloat64 = true,
    .shaderRoundingModeRTZFloat16 = true,
    .shaderRoundingModeRTZFloat32 = true,
    .shaderRoundingModeRTZFloat64 = true,
    .maxUpdateAfterBindDescriptorsInAllPools = MAX_DESCRIPTORS,
    .robustBufferAccessUpdateAfterBind = true,
    .maxPerStageDescriptorUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxPerStageUpdateAfterBindResources = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
    .maxDescriptorSetUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS / 2,
    .maxDescriptorSetUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindInputAttachments = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindInputAttachments = MAX_DESCRIPTORS,
    .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_AVERAGE_BIT,
    .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
    .independentResolveNone = true,
    .independentResolve = true,
    .framebufferIntegerColorSampleCounts = SAMPLE_COUNTS,
    .filterMinmaxSingleComponentFormats = true,
    .filterMinmaxImageComponentMapping = true,
    .maxTimelineSemaphoreValueDifference = UINT64_MAX,
};

static VkPhysicalDeviceVulkan13Properties properties13(VkPhysicalDevice gpu)
{
    return (VkPhysicalDeviceVulkan13Properties){
        .minSubgroupSize = gpu->info.has_wave32 ? 32 : 64,
        .maxSubgroupSize = 64,
        .maxComputeWorkgroupSubgroups = MAX_INVOCATIONS / 32,
        .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT |
                                      (gpu->info.has_graphics ? VK_SHADER_STAGE_FRAGMENT_BIT : 0),
        .integerDotProduct4x8BitPackedUnsignedAccelerated = gpu->info.has_dot_products,
        .integerDotProduct4x8BitPackedSignedAccelerated = gpu->info.has_dot_products,
        .integerDotProduct4x8BitPackedMixedSignednessAccelerated =
            gpu->info.has_mixed_sign_dot_products,
        .storageTexelBufferOffsetAlignmentBytes = 4,
        .uniformTexelBufferOffsetAlignmentBytes = 4,
        .maxBufferSize = MAX_ALLOCATION_BYTES,
    };
}

/* The simulator has no fixed number of compute units, so this describes one. */
static VkPhysicalDeviceShaderCorePropertiesAMD shader_core(VkPhysicalDevice gpu)
{
    const wavec_target_info *info = &gpu->info;
    return (VkPhysicalDeviceShaderCorePropertiesAMD){
        .shaderEngineCount = 1,
        .shaderArraysPerEngineCount = 1,
        .computeUnitsPerShaderArray = 1,
        .simdPerComputeUnit = info->simds_per_cu,
        .wavefrontsPerSimd = info->max_waves_per_simd,
        .wavefrontSize = 64,
        .sgprsPerSimd = info->sgprs_per_simd,
        .minSgprAllocation = info->sgpr_granule,
        .maxSgprAllocation = info->max_sgprs,
        .sgprAllocationGranularity = info->sgpr_granule,
        .vgprsPerSimd = info->vgprs_per_simd,
        .minVgprAllocation = info->vgpr_granule,
        .maxVgprAllocation = info->max_vgprs,
        .vgprAllocationGranularity = info->vgpr_granule,
    };
}

static const VkPhysicalDeviceFragmentShadingRatePropertiesKHR shading_rates = {
    .primitiveFragmentShadingRateWithMultipleViewports = true,
    .maxFragmentSize = {2, 2},
    .maxFragmentSizeAspectRatio = 2,
    .maxFragmentShadingRateCoverageSamples = 16,
    .maxFragmentShadingRateRasterizationSamples = VK_SAMPLE_COUNT_4_BIT,
    .fragmentShadingRateWithSampleMask = true,
};

VkResult drv_GetPhysicalDeviceFragmentShadingRatesKHR(VkPhysicalDevice gpu, uint32_t *count,
                                                      VkPhysicalDeviceFragmentShadingRateKHR *out)
{
    static const VkExtent2D sizes[] = {{2, 2}, {2, 1}, {1, 2}, {1, 1}};
    VkResult result = drv_list_length(count, out, COUNT_OF(sizes));
    for (uint32_t i = 0; out && i < *count; i++) {
        out[i].fragmentSize = sizes[i];
        out[i].sampleCounts = i == COUNT_OF(sizes) - 1 ? UINT32_MAX : 1 | 2 | 4;
    }
    return result;
}

#define CORE(type, whole, first, last)                                                             \
    DRV_SLICE(STYPE(PHYSICAL_DEVICE_##type##_PROPERTIES), whole, first, last)

void drv_GetPhysicalDeviceProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *out)
{
    VkPhysicalDeviceVulkan11Properties p11 = properties11(gpu);
    VkPhysicalDeviceVulkan13Properties p13 = properties13(gpu);
    VkPhysicalDeviceShaderCorePropertiesAMD core = shader_core(gpu);
    VkPhysicalDeviceMaintenance3Properties sizes = {0, NULL, MAX_DESCRIPTORS, MAX_ALLOCATION_BYTES};
    const drv_slice slices[] = {
        CORE(VULKAN_1_1, p11, deviceUUID, maxMemoryAllocationSize),
        CORE(ID, p11, deviceUUID, deviceLUIDValid),
        CORE(SUBGROUP, p11, subgroupSize, subgroupQuadOperationsInAllStages),
        CORE(MAINTENANCE_3, sizes, maxPerSetDescriptors, maxMemoryAllocationSize),
        CORE(VULKAN_1_2, properties12, driverID, framebufferIntegerColorSampleCounts),
        CORE(DRIVER, properties12, driverID, conformanceVersion),
        CORE(FLOAT_CONTROLS, properties12, denormBehaviorIndependence,
             shaderRoundingModeRTZFloat64),
        CORE(DESCRIPTOR_INDEXING, properties12, maxUpdateAfterBindDescriptorsInAllPools,
             maxDescriptorSetUpdateAfterBindInputAttachments),
        CORE(SAMPLER_FILTER_MINMAX, properties12, filterMinmaxSingleComponentFormats,
             filterMinmaxImageComponentMapping),
        CORE(TIMELINE_SEMAPHORE, properties12, maxTimelineSemaphoreValueDifference,
             maxTimelineSemaphoreValueDifference),
        CORE(VULKAN_1_3, p13, minSubgroupSize, maxBufferSize),
        CORE(SUBGROUP_SIZE_CONTROL, p13, minSubgroupSize, requiredSubgroupSizeStages),
        CORE(SHADER_INTEGER_DOT_PRODUCT, p13, integerDotProduct8BitUnsignedAccelerated,
             integerDotProductAccumulatingSaturating64BitMixedSignednessAccelerated),
        CORE(TEXEL_BUFFER_ALIGNMENT, p13, storageTexelBufferOffsetAlignmentBytes,
             uniformTexelBufferOffsetSingleTexelAlignment),
        CORE(MAINTENANCE_4, p13, maxBufferSize, maxBufferSize),
        DRV_SLICE(STYPE(PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD), core, shaderEngineCount,
                  vgprAllocationGranularity),
        CORE(MULTIVIEW, p11, maxMultiviewViewCount, maxMultiviewInstanceIndex),
        CORE(DEPTH_STENCIL_RESOLVE, properties12, supportedDepthResolveModes, independentResolve),
        DRV_SLICE(STYPE(PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR), shading_rates,
                  minFragmentShadingRateAttachmentTexelSize,
                  fragmentShadingRateStrictMultiplyCombiner),
        DRV_WORDS(COOPERATIVE_MATRIX_PROPERTIES_KHR, VK_SHADER_STAGE_COMPUTE_BIT),
        DRV_WORDS(FRAGMENT_SHADER_BARYCENTRIC_PROPERTIES_KHR, false),
        DRV_WORDS(GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT, true, true),
        DRV_WORDS(POINT_CLIPPING_PROPERTIES, VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES),
        DRV_WORDS(PROVOKING_VERTEX_PROPERTIES_EXT, true, false),
        DRV_WORDS(VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT, UINT32_MAX),
    };
    drv_GetPhysicalDeviceProperties(gpu, &out->properties);
    drv_fill_from_slices(out->pNext, slices, COUNT_OF(slices));
}

void drv_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu, uint32_t *count,
                                                VkQueueFamilyProperties *out)
{
    VkQueueFlags flags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT |
                         (gpu->info.has_graphics ? VK_QUEUE_GRAPHICS_BIT : 0) |
                         (gpu->info.has_samplers ? VK_QUEUE_SPARSE_BINDING_BIT : 0);
    drv_list_length(count, out, 1);
    if (out && *count)
        *out = (VkQueueFamilyProperties){flags, 1, 64, {1, 1, 1}};
}

void drv_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice gpu, uint32_t *count,
                                                 VkQueueFamilyProperties2 *out)
{
    drv_GetPhysicalDeviceQueueFamilyProperties(gpu, count,
                                               out ? &out->queueFamilyProperties : NULL);
}

void drv_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice gpu,
                                           VkPhysicalDeviceMemoryProperties *out)
{
    VkMemoryPropertyFlags all =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    *out = (VkPhysicalDeviceMemoryProperties){
        2,
        {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}, {all, 0}},
        1,
        {{4 * MAX_ALLOCATION_BYTES, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void drv_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice gpu,
                                            VkPhysicalDeviceMemoryProperties2 *out)
{
    drv_GetPhysicalDeviceMemoryProperties(gpu, &out->memoryProperties);
}

/* Nothing can be shared with another process, and there are no tools. */

void drv_GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice gpu,
                                                   const VkPhysicalDeviceExternalBufferInfo *info,
                                                   VkExternalBufferProperties *out)
{
    out->externalMemoryProperties = (VkExternalMemoryProperties){0};
}

void drv_GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice gpu,
                                                  const VkPhysicalDeviceExternalFenceInfo *info,
                                                  VkExternalFenceProperties *out)
{
    *out = (VkExternalFenceProperties){.sType = out->sType, .pNext = out->pNext};
}

void drv_GetPhysicalDeviceExternalSemaphoreProperties(
    VkPhysicalDevice gpu, const VkPhysicalDeviceExternalSemaphoreInfo *info,
    VkExternalSemaphoreProperties *out)
{
    *out = (VkExternalSemaphoreProperties){.sType = out->sType, .pNext = out->pNext};
}

VkResult drv_GetPhysicalDeviceToolProperties(VkPhysicalDevice gpu, uint32_t *count,
                                             VkPhysicalDeviceToolProperties *out)
{
    return drv_list_length(count, out, 0);
}
