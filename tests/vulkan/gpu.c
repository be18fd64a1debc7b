#include "vulkan/gpu.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXTENSIONS = 512, MAX_FAMILIES = 16, MAX_BINDINGS = 64 };

typedef struct gpu_object {
    struct gpu_object *older;
    VkObjectType type;
    void *handle;
} gpu_object;

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static const struct {
    const char *name;
    VkStructureType features;
} known_extensions[] = {
    {.name = "VK_AMD_gpu_shader_half_float"},
    {.name = "VK_AMD_shader_explicit_vertex_parameter"},
    {"VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)},
    {"VK_EXT_provoking_vertex", FEATURES(PROVOKING_VERTEX_FEATURES_EXT)},
    {"VK_EXT_shader_image_atomic_int64", FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT)},
    {.name = "VK_EXT_shader_stencil_export"},
    {.name = "VK_EXT_shader_viewport_index_layer"},
    {"VK_EXT_vertex_attribute_divisor", FEATURES(VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT)},
    {"VK_EXT_vertex_input_dynamic_state", FEATURES(VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT)},
    {"VK_KHR_fragment_shader_barycentric", FEATURES(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {"VK_KHR_fragment_shading_rate", FEATURES(FRAGMENT_SHADING_RATE_FEATURES_KHR)},
    {.name = "VK_KHR_pipeline_library"},
};

/* Room for the features of any of those. */
typedef struct extension_features {
    VkStructureType type;
    void *next;
    VkBool32 flags[8];
} extension_features;

void gpu_fail(gpu *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(g->error, sizeof g->error, format, arguments);
    va_end(arguments);
    if (g->recovery)
        longjmp(*g->recovery, 1);
    fprintf(stderr, "%s\n", g->error);
    exit(EXIT_FAILURE);
}

void gpu_check(gpu *g, VkResult result, const char *call)
{
    if (result == VK_ERROR_DEVICE_LOST)
        gpu_fail(g, "the device was lost");
    if (result != VK_SUCCESS)
        gpu_fail(g, "%.*s gave %d", (int)strcspn(call, "("), call, result);
}

void gpu_use_driver(const char *manifest)
{
    setenv("VK_ICD_FILENAMES", manifest, true);
    setenv("VK_DRIVER_FILES", manifest, true);
}

void gpu_create_instance(gpu *g)
{
    VkApplicationInfo application = {INFO(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {INFO(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    uint32_t count = 1;

    CHECK(g, vkCreateInstance(&info, NULL, &g->instance));
    if (vkEnumeratePhysicalDevices(g->instance, &count, &g->physical) < 0 || !count)
        gpu_fail(g, "the driver has no device");
}

void gpu_destroy_instance(gpu *g)
{
    vkDestroyInstance(g->instance, NULL);
}

/* The last that will do: on a queue that can draw, RADV fills images by drawing. */
static uint32_t find_family(gpu *g, VkQueueFlags abilities)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;

    vkGetPhysicalDeviceQueueFamilyProperties(g->physical, &count, families);
    while (count--) {
        if ((families[count].queueFlags & abilities) == abilities)
            return count;
    }
    gpu_fail(g, "the device has no queue with the flags %#x", abilities);
}

bool gpu_has_extension(gpu *g, const char *name)
{
    VkExtensionProperties offered[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;

    CHECK(g, vkEnumerateDeviceExtensionProperties(g->physical, NULL, &count, offered));
    while (count--) {
        if (!strcmp(offered[count].extensionName, name))
            return true;
    }
    return false;
}

/* Lists the known extensions that the device has, and puts their features on the chain. */
static uint32_t choose_extensions(gpu *g, const char **names, extension_features *features,
                                  void **chain)
{
    uint32_t count = 0;

    for (size_t i = 0; i < COUNT_OF(known_extensions); i++) {
        if (!gpu_has_extension(g, known_extensions[i].name))
            continue;
        names[count++] = known_extensions[i].name;
        features[i] = (extension_features){known_extensions[i].features, *chain, {0}};
        if (features[i].type)
            *chain = &features[i];
    }
    return count;
}

static void create_device(gpu *g, uint32_t family, bool is_robust)
{
    const char *names[COUNT_OF(known_extensions)];
    extension_features features[COUNT_OF(known_extensions)];
    VkPhysicalDeviceVulkan13Features of_1_3 = {.sType = FEATURES(VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features of_1_2 = {FEATURES(VULKAN_1_2_FEATURES), .pNext = &of_1_3};
    VkPhysicalDeviceVulkan11Features of_1_1 = {FEATURES(VULKAN_1_1_FEATURES), .pNext = &of_1_2};
    VkPhysicalDeviceFeatures2 all = {FEATURES(FEATURES_2), .pNext = &of_1_1};
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {INFO(DEVICE_CREATE_INFO),
                               .pNext = &all,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount =
                                   choose_extensions(g, names, features, &of_1_3.pNext),
                               .ppEnabledExtensionNames = names};

    vkGetPhysicalDeviceFeatures2(g->physical, &all);
    all.features.robustBufferAccess &= is_robust;
    of_1_3.robustImageAccess &= is_robust;
    CHECK(g, vkCreateDevice(g->physical, &info, NULL, &g->device));
}

static void begin_commands(gpu *g)
{
    VkCommandBufferBeginInfo info = {INFO(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(g, vkBeginCommandBuffer(g->commands, &info));
}

void gpu_open(gpu *g, VkQueueFlags abilities, bool is_robust)
{
    uint32_t family = find_family(g, abilities);
    VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {INFO(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandBufferCount = 1};

    create_device(g, family, is_robust);
    vkGetDeviceQueue(g->device, family, 0, &g->queue);
    CREATE(g, CommandPool, COMMAND_POOL, &pool, &commands.commandPool);
    CHECK(g, vkAllocateCommandBuffers(g->device, &commands, &g->commands));
    begin_commands(g);
}

void gpu_own(gpu *g, VkObjectType type, void *handle)
{
    gpu_object *object = malloc(sizeof *object);
    if (!object)
        gpu_fail(g, "out of memory");
    *object = (gpu_object){g->objects, type, handle};
    g->objects = object;
}

static void destroy(VkDevice device, VkObjectType type, void *handle)
{
    switch (type) {
    case VK_OBJECT_TYPE_BUFFER: vkDestroyBuffer(device, handle, NULL); break;
    case VK_OBJECT_TYPE_BUFFER_VIEW: vkDestroyBufferView(device, handle, NULL); break;
    case VK_OBJECT_TYPE_COMMAND_POOL: vkDestroyCommandPool(device, handle, NULL); break;
    case VK_OBJECT_TYPE_DESCRIPTOR_POOL: vkDestroyDescriptorPool(device, handle, NULL); break;
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT:
        vkDestroyDescriptorSetLayout(device, handle, NULL);
        break;
    case VK_OBJECT_TYPE_DEVICE_MEMORY: vkFreeMemory(device, handle, NULL); break;
    case VK_OBJECT_TYPE_FRAMEBUFFER: vkDestroyFramebuffer(device, handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE: vkDestroyImage(device, handle, NULL); break;
    case VK_OBJECT_TYPE_IMAGE_VIEW: vkDestroyImageView(device, handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE: vkDestroyPipeline(device, handle, NULL); break;
    case VK_OBJECT_TYPE_PIPELINE_LAYOUT: vkDestroyPipelineLayout(device, handle, NULL); break;
    case VK_OBJECT_TYPE_QUERY_POOL: vkDestroyQueryPool(device, handle, NULL); break;
    case VK_OBJECT_TYPE_RENDER_PASS: vkDestroyRenderPass(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SAMPLER: vkDestroySampler(device, handle, NULL); break;
    case VK_OBJECT_TYPE_SHADER_MODULE: vkDestroyShaderModule(device, handle, NULL); break;
    default: abort();
    }
}

void gpu_close(gpu *g)
{
    while (g->objects) {
        gpu_object *object = g->objects;
        g->objects = object->older;
        destroy(g->device, object->type, object->handle);
        free(object);
    }
    if (g->device)
        vkDestroyDevice(g->device, NULL);
    g->device = VK_NULL_HANDLE;
}

VkDeviceMemory gpu_allocate(gpu *g, VkMemoryRequirements needs, VkMemoryPropertyFlags properties)
{
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryAllocateFlagsInfo flags = {INFO(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {INFO(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                 .allocationSize = needs.size};
    VkDeviceMemory memory;

    vkGetPhysicalDeviceMemoryProperties(g->physical, &kinds);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (properties & ~kinds.memoryTypes[info.memoryTypeIndex].propertyFlags)) {
        if (++info.memoryTypeIndex == kinds.memoryTypeCount)
            gpu_fail(g, "the device has no suitable memory");
    }
    CHECK(g, vkAllocateMemory(g->device, &info, NULL, &memory));
    gpu_own(g, VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
    return memory;
}

gpu_buffer gpu_new_buffer(gpu *g, const void *bytes, VkDeviceSize size)
{
    /* The indirect use is the last of Vulkan 1.0's. */
    VkBufferCreateInfo info = {INFO(BUFFER_CREATE_INFO), .size = size,
                               .usage = (2 * VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1) |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkMemoryRequirements needs;
    gpu_buffer buffer;

    CREATE(g, Buffer, BUFFER, &info, &buffer.handle);
    vkGetBufferMemoryRequirements(g->device, buffer.handle, &needs);
    VkDeviceMemory memory = gpu_allocate(g, needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(g, vkBindBufferMemory(g->device, buffer.handle, memory, 0));
    CHECK(g, vkMapMemory(g->device, memory, 0, size, 0, &buffer.bytes));
    if (bytes)
        memcpy(buffer.bytes, bytes, size);
    else
        memset(buffer.bytes, 0, size);
    return buffer;
}

VkDeviceAddress gpu_address(const gpu *g, VkBuffer buffer)
{
    VkBufferDeviceAddressInfo info = {INFO(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer};
    return vkGetBufferDeviceAddress(g->device, &info);
}

VkImage gpu_new_image(gpu *g, const VkImageCreateInfo *info, VkImageAspectFlags aspects)
{
    VkImageMemoryBarrier barrier = {
        INFO(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .subresourceRange = {aspects, 0, info->mipLevels, 0, info->arrayLayers}};
    VkMemoryRequirements needs;

    CREATE(g, Image, IMAGE, info, &barrier.image);
    vkGetImageMemoryRequirements(g->device, barrier.image, &needs);
    if (!(info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT))
        CHECK(g, vkBindImageMemory(g->device, barrier.image, gpu_allocate(g, needs, 0), 0));
    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return barrier.image;
}

VkShaderModule gpu_new_shader(gpu *g, const void *words, size_t size)
{
    VkShaderModuleCreateInfo info = {INFO(SHADER_MODULE_CREATE_INFO), .codeSize = size,
                                     .pCode = words};
    VkShaderModule module;
    CREATE(g, ShaderModule, SHADER_MODULE, &info, &module);
    return module;
}

VkDescriptorSet gpu_new_compute_set(gpu *g, const VkDescriptorSetLayoutBinding *bindings,
                                    uint32_t count, uint32_t push_bytes, VkPipelineLayout *layout)
{
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkDescriptorPoolSize sizes[MAX_BINDINGS];
    if (count > MAX_BINDINGS)
        gpu_fail(g, "a set has too many bindings");
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, bindings[i].descriptorCount};

    VkDescriptorSetLayoutCreateInfo of_set = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                              .bindingCount = count, .pBindings = bindings};
    CREATE(g, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &of_set, &set_layout);
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
    VkPipelineLayoutCreateInfo of_pipeline = {
        INFO(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    CREATE(g, PipelineLayout, PIPELINE_LAYOUT, &of_pipeline, layout);
    VkDescriptorPoolCreateInfo of_pool = {INFO(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                          .poolSizeCount = count, .pPoolSizes = sizes};
    CREATE(g, DescriptorPool, DESCRIPTOR_POOL, &of_pool, &pool);
    VkDescriptorSetAllocateInfo wanted = {INFO(DESCRIPTOR_SET_ALLOCATE_INFO),
                                          .descriptorPool = pool, .descriptorSetCount = 1,
                                          .pSetLayouts = &set_layout};
    CHECK(g, vkAllocateDescriptorSets(g->device, &wanted, &set));
    return set;
}

void gpu_barrier(const gpu *g)
{
    VkMemoryBarrier barrier = {INFO(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void gpu_run(gpu *g)
{
    VkSubmitInfo submit = {INFO(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &g->commands};

    gpu_barrier(g);
    CHECK(g, vkEndCommandBuffer(g->commands));
    CHECK(g, vkQueueSubmit(g->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(g, vkQueueWaitIdle(g->queue));
    begin_commands(g);
}
