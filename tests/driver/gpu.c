#include "gpu.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) assert_int_equal(call, VK_SUCCESS)

enum { MAX_OBJECTS = 64, STAGING_BYTES = 4096, SAMPLERS = COMPARING + 1 };

typedef struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
    VkBufferView view;
} buffer;

typedef struct image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
} image;

typedef struct gpu {
    bool is_reference;
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice device;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkSampler samplers[SAMPLERS];
    buffer buffers[MAX_OBJECTS];
    image images[MAX_OBJECTS];
    uint32_t buffer_count, image_count, random;
} gpu;

/* The last that computes: on a queue that can draw, RADV fills images by drawing. */
static uint32_t find_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_OBJECTS];
    uint32_t count = MAX_OBJECTS;

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (!(families[--count].queueFlags & VK_QUEUE_COMPUTE_BIT))
        assert_true(count);
    return count;
}

static void open_device(gpu *g)
{
    VkApplicationInfo application = {INFO(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {INFO(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    uint32_t count = 1;
    CHECK(vkCreateInstance(&instance, NULL, &g->instance));
    CHECK(vkEnumeratePhysicalDevices(g->instance, &count, &g->physical));
    g->family = find_family(g->physical);

    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT longs = {
        INFO(PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT),
        .shaderImageInt64Atomics = true};
    const char *extension = VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME;
    VkPhysicalDeviceVulkan13Features newest = {INFO(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                               .pNext = &longs, .robustImageAccess = true};
    VkPhysicalDeviceVulkan12Features newer = {INFO(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                              .pNext = &newest,
                                              .shaderSampledImageArrayNonUniformIndexing = true,
                                              .shaderStorageBufferArrayNonUniformIndexing = true,
                                              .runtimeDescriptorArray = true,
                                              .bufferDeviceAddress = true};
    VkPhysicalDeviceFeatures features = {.robustBufferAccess = true,
                                         .imageCubeArray = true,
                                         .shaderImageGatherExtended = true,
                                         .shaderStorageImageMultisample = true,
                                         .shaderInt64 = true};
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = g->family,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {INFO(DEVICE_CREATE_INFO),
                                 .pNext = g->is_reference ? NULL : &newer,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = !g->is_reference,
                                 .ppEnabledExtensionNames = &extension,
                                 .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(g->physical, &device, NULL, &g->device));

    VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = g->family,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    CHECK(vkCreateCommandPool(g->device, &pool, NULL, &g->command_pool));
    VkCommandBufferAllocateInfo commands = {INFO(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = g->command_pool,
                                            .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(g->device, &commands, &g->commands));
}

static void begin_commands(const gpu *g)
{
    CHECK(vkBeginCommandBuffer(g->commands,
                               &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN_INFO)}));
}

static void run_commands(const gpu *g)
{
    VkMemoryBarrier barrier = {INFO(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkSubmitInfo submit = {INFO(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &g->commands};
    VkQueue queue;

    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(g->commands));
    vkGetDeviceQueue(g->device, g->family, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

static VkDeviceMemory allocate(const gpu *g, VkMemoryRequirements needs)
{
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryAllocateFlagsInfo flags = {INFO(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {INFO(MEMORY_ALLOCATE_INFO),
                                 .pNext = g->is_reference ? NULL : &flags,
                                 .allocationSize = needs.size};
    VkDeviceMemory memory;

    vkGetPhysicalDeviceMemoryProperties(g->physical, &kinds);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           !(kinds.memoryTypes[info.memoryTypeIndex].propertyFlags &
             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        assert_true(++info.memoryTypeIndex < kinds.memoryTypeCount);
    CHECK(vkAllocateMemory(g->device, &info, NULL, &memory));
    return memory;
}

/* Full of floats between 0 and 1, or else of any bits that no format takes for a NaN. */
static buffer *new_buffer(gpu *g, VkDeviceSize size, VkFormat format)
{
    bool has_floats = format == VK_FORMAT_R32_SFLOAT || format == VK_FORMAT_R32G32_SFLOAT ||
                      format == VK_FORMAT_R32G32B32A32_SFLOAT || format == VK_FORMAT_D32_SFLOAT;
    VkBufferCreateInfo info = {
        INFO(BUFFER_CREATE_INFO), .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 (g->is_reference ? 0 : VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)};
    buffer *b = &g->buffers[g->buffer_count++];
    VkMemoryRequirements needs;

    CHECK(vkCreateBuffer(g->device, &info, NULL, &b->handle));
    vkGetBufferMemoryRequirements(g->device, b->handle, &needs);
    b->memory = allocate(g, needs);
    CHECK(vkBindBufferMemory(g->device, b->handle, b->memory, 0));
    CHECK(vkMapMemory(g->device, b->memory, 0, size, 0, &b->bytes));
    for (VkDeviceSize at = 0; at < size; at += 4) {
        g->random = g->random * 1664525 + 1013904223;
        uint32_t bits = (g->random ^ g->random >> 15) & 0xfbfffbff;
        float fraction = (float)(bits >> 8) / (1 << 24);
        memcpy((char *)b->bytes + at, has_floats ? (void *)&fraction : &bits, 4);
    }
    return b;
}

static void fill_image(gpu *g, const resource *r, VkImage handle, VkImageSubresourceRange all)
{
    VkImageMemoryBarrier barrier = {
        INFO(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = handle, .subresourceRange = all};
    const buffer *staging = new_buffer(g, STAGING_BYTES, r->format);

    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    if (r->is_multisampled) {
        VkClearColorValue colour = {.float32 = {0.2f, 0.4f, 0.6f, 0.8f}};
        vkCmdClearColorImage(g->commands, handle, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &all);
        return;
    }
    for (uint32_t level = 0; level < r->levels; level++) {
        VkBufferImageCopy copy = {.bufferOffset = 80 * level,
                                  .imageSubresource = {all.aspectMask, level, 0, r->layers},
                                  .imageExtent = {r->extent.width >> level,
                                                  ((r->extent.height - 1) >> level) + 1,
                                                  ((r->extent.depth - 1) >> level) + 1}};
        vkCmdCopyBufferToImage(g->commands, staging->handle, handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                               &copy);
    }
}

static VkImageView new_image(gpu *g, const resource *r)
{
    bool is_cube = r->view == VK_IMAGE_VIEW_TYPE_CUBE || r->view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        INFO(IMAGE_CREATE_INFO),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = r->extent.depth > 1    ? VK_IMAGE_TYPE_3D
                     : r->extent.height > 1 ? VK_IMAGE_TYPE_2D
                                            : VK_IMAGE_TYPE_1D,
        .format = r->format,
        .extent = r->extent,
        .mipLevels = r->levels,
        .arrayLayers = r->layers,
        .samples = r->is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (r->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                              : VK_IMAGE_USAGE_SAMPLED_BIT)};
    image *i = &g->images[g->image_count++];
    VkMemoryRequirements needs;

    CHECK(vkCreateImage(g->device, &info, NULL, &i->handle));
    vkGetImageMemoryRequirements(g->device, i->handle, &needs);
    i->memory = allocate(g, needs);
    CHECK(vkBindImageMemory(g->device, i->handle, i->memory, 0));

    VkImageAspectFlags aspect =
        r->sampler == COMPARING ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageViewCreateInfo view = {INFO(IMAGE_VIEW_CREATE_INFO), .image = i->handle,
                                  .viewType = r->view, .format = r->format,
                                  .subresourceRange = {aspect, 0, r->levels, 0, r->layers}};
    CHECK(vkCreateImageView(g->device, &view, NULL, &i->view));
    fill_image(g, r, i->handle, view.subresourceRange);
    return i->view;
}

static VkSampler new_sampler(const gpu *g, sampler_kind kind)
{
    static const VkSamplerAddressMode modes[] = {
        VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VkFilter filter = kind == NEAREST_MIRROR ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerCreateInfo info = {INFO(SAMPLER_CREATE_INFO),
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode = (VkSamplerMipmapMode)filter,
                                .addressModeU = modes[kind],
                                .addressModeV = modes[kind],
                                .addressModeW = modes[kind],
                                .compareEnable = kind == COMPARING,
                                .compareOp = VK_COMPARE_OP_LESS,
                                .maxLod = VK_LOD_CLAMP_NONE,
                                .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
    VkSampler sampler;
    CHECK(vkCreateSampler(g->device, &info, NULL, &sampler));
    return sampler;
}

/* Amber, for one, asks this before it runs even a compute shader. */
static void check_required_attachment(const gpu *g)
{
    VkFormatProperties p;
    vkGetPhysicalDeviceFormatProperties(g->physical, VK_FORMAT_B8G8R8A8_UNORM, &p);
    assert_true(p.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
}

static void create_layouts(gpu *g)
{
    VkDescriptorSetLayoutBinding bindings[MAX_OBJECTS];
    VkDescriptorPoolSize sizes[MAX_OBJECTS];
    for (uint32_t i = 0; i < resource_count; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, resources[i].type, resources[i].count,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){resources[i].type, resources[i].count};
    }

    VkDescriptorSetLayoutCreateInfo set_layout = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                  .bindingCount = resource_count,
                                                  .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(g->device, &set_layout, NULL, &g->set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
    VkPipelineLayoutCreateInfo layout = {INFO(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &g->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    CHECK(vkCreatePipelineLayout(g->device, &layout, NULL, &g->layout));
    VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = resource_count, .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(g->device, &pool, NULL, &g->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {INFO(DESCRIPTOR_SET_ALLOCATE_INFO),
                                       .descriptorPool = g->descriptor_pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &g->set_layout};
    CHECK(vkAllocateDescriptorSets(g->device, &set, &g->set));
}

static resource adapt(const gpu *g, resource r)
{
    if (g->is_reference && r.format == VK_FORMAT_R64_UINT)
        r.format = VK_FORMAT_R32G32_UINT;
    return r;
}

static void create_descriptor(gpu *g, uint32_t binding, uint32_t element)
{
    resource adapted = adapt(g, resources[binding]);
    const resource *r = &adapted;
    VkDescriptorImageInfo of_image = {g->samplers[r->sampler + element],
                                      .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo of_buffer = {.range = BUFFER_BYTES};
    VkWriteDescriptorSet write = {INFO(WRITE_DESCRIPTOR_SET), .dstSet = g->set,
                                  .dstBinding = binding,      .dstArrayElement = element,
                                  .descriptorCount = 1,       .descriptorType = r->type,
                                  .pImageInfo = &of_image,    .pBufferInfo = &of_buffer};

    if (r->levels) {
        of_image.imageView = new_image(g, r);
    } else if (r->type != VK_DESCRIPTOR_TYPE_SAMPLER) {
        buffer *b = new_buffer(g, BUFFER_BYTES + 2 * DYNAMIC_OFFSET, r->format);
        VkBufferViewCreateInfo view = {INFO(BUFFER_VIEW_CREATE_INFO), .buffer = b->handle,
                                       .format = r->format, .offset = DYNAMIC_OFFSET,
                                       .range = BUFFER_BYTES};
        CHECK(vkCreateBufferView(g->device, &view, NULL, &b->view));
        of_buffer.buffer = b->handle;
        write.pTexelBufferView = &b->view;
    }
    vkUpdateDescriptorSets(g->device, 1, &write, 0, NULL);
}

static void run_probe(const gpu *g, VkShaderModule shader, uint32_t index, probe_results *results)
{
    static const uint32_t offsets[] = {DYNAMIC_OFFSET, 2 * DYNAMIC_OFFSET};
    VkSpecializationInfo chosen = {1, &(VkSpecializationMapEntry){0, 0, sizeof index}, sizeof index,
                                   &index};
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE_INFO), .layout = g->layout,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader, .pName = "main", .pSpecializationInfo = &chosen}};
    VkBufferDeviceAddressInfo floats = {INFO(BUFFER_DEVICE_ADDRESS_INFO),
                                        .buffer = g->buffers[1].handle};
    VkDeviceAddress address = g->is_reference ? 0 : vkGetBufferDeviceAddress(g->device, &floats);
    VkPipeline pipeline;

    if (vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline))
        fail_msg("%s does not compile", probes[index].glsl);
    begin_commands(g);
    vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, g->layout, 0, 1, &g->set,
                            2, offsets);
    vkCmdPushConstants(g->commands, g->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address,
                       &address);
    vkCmdDispatch(g->commands, 1, 1, 1);
    run_commands(g);
    memcpy(results, g->buffers[0].bytes, sizeof *results);
    vkDestroyPipeline(g->device, pipeline, NULL);
}

static void close_device(const gpu *g)
{
    for (const buffer *b = g->buffers; b != g->buffers + g->buffer_count; b++) {
        vkDestroyBufferView(g->device, b->view, NULL);
        vkDestroyBuffer(g->device, b->handle, NULL);
        vkFreeMemory(g->device, b->memory, NULL);
    }
    for (const image *i = g->images; i != g->images + g->image_count; i++) {
        vkDestroyImageView(g->device, i->view, NULL);
        vkDestroyImage(g->device, i->handle, NULL);
        vkFreeMemory(g->device, i->memory, NULL);
    }
    for (uint32_t i = 0; i < SAMPLERS; i++)
        vkDestroySampler(g->device, g->samplers[i], NULL);
    vkDestroyDescriptorPool(g->device, g->descriptor_pool, NULL);
    vkDestroyPipelineLayout(g->device, g->layout, NULL);
    vkDestroyDescriptorSetLayout(g->device, g->set_layout, NULL);
    vkDestroyCommandPool(g->device, g->command_pool, NULL);
    vkDestroyDevice(g->device, NULL);
    vkDestroyInstance(g->instance, NULL);
}

void run_probes(const uint32_t *words, size_t size, bool is_reference, probe_results *results)
{
    gpu g = {.is_reference = is_reference};
    VkShaderModuleCreateInfo code = {INFO(SHADER_MODULE_CREATE_INFO), .codeSize = size,
                                     .pCode = words};
    VkShaderModule shader;

    open_device(&g);
    check_required_attachment(&g);
    create_layouts(&g);
    for (sampler_kind kind = LINEAR_REPEAT; kind <= COMPARING; kind++)
        g.samplers[kind] = new_sampler(&g, kind);
    begin_commands(&g);
    for (uint32_t binding = 0; binding < resource_count; binding++) {
        for (uint32_t element = 0; element < resources[binding].count; element++)
            create_descriptor(&g, binding, element);
    }
    run_commands(&g);

    CHECK(vkCreateShaderModule(g.device, &code, NULL, &shader));
    for (uint32_t i = 0; i < probe_count; i++)
        run_probe(&g, shader, i, &results[i]);
    vkDestroyShaderModule(g.device, shader, NULL);
    close_device(&g);
}
