/* A Vulkan device, whichever driver the environment names, that owns what is made on it. */
#ifndef WAVEC_TESTS_VULKAN_GPU_H
#define WAVEC_TESTS_VULKAN_GPU_H

#include <setjmp.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))
#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(g, call) gpu_check(g, call, #call)

/* Calls vkCreateKIND. The object lives until gpu_close. */
#define CREATE(g, kind, TYPE, info, handle)                                                        \
    (CHECK(g, vkCreate##kind((g)->device, info, NULL, handle)),                                    \
     gpu_own(g, VK_OBJECT_TYPE_##TYPE, *(handle)))

typedef struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands; /* always recording */
    struct gpu_object *objects;
    jmp_buf *recovery; /* where gpu_fail goes; without one it ends the program */
    char error[200];
} gpu;

typedef struct gpu_buffer {
    VkBuffer handle;
    void *bytes;
} gpu_buffer;

void gpu_use_driver(const char *manifest);

/* An instance can have one device after another. Each has every feature that the tests know and
 * the driver offers, but robust access only if asked. */
void gpu_create_instance(gpu *g);
void gpu_open(gpu *g, VkQueueFlags abilities, bool is_robust);
void gpu_close(gpu *g);
void gpu_destroy_instance(gpu *g);

bool gpu_has_extension(gpu *g, const char *name);

_Noreturn void gpu_fail(gpu *g, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gpu_check(gpu *g, VkResult result, const char *call);
void gpu_own(gpu *g, VkObjectType type, void *handle);

VkDeviceMemory gpu_allocate(gpu *g, VkMemoryRequirements needs, VkMemoryPropertyFlags properties);

/* For any use. It holds the bytes, or zeros if they are null. */
gpu_buffer gpu_new_buffer(gpu *g, const void *bytes, VkDeviceSize size);
VkDeviceAddress gpu_address(const gpu *g, VkBuffer buffer);

/* In the general layout, and with memory unless it is sparse. */
VkImage gpu_new_image(gpu *g, const VkImageCreateInfo *info, VkImageAspectFlags aspects);
VkShaderModule gpu_new_shader(gpu *g, const void *words, size_t size);

/* Also makes the layout of a compute pipeline that has this one set. */
VkDescriptorSet gpu_new_compute_set(gpu *g, const VkDescriptorSetLayoutBinding *bindings,
                                    uint32_t count, uint32_t push_bytes, VkPipelineLayout *layout);

/* Orders everything before it and everything after it. */
void gpu_barrier(const gpu *g);

/* Runs the recorded commands to their end. */
void gpu_run(gpu *g);

#endif
