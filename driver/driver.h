/* A Vulkan compute driver that compiles with wavec and runs on its simulator.
 *
 * It sees only the public headers, as any other driver would. Handles point at the structs here.
 * Work runs on the thread that submits it, or that signals what it was waiting for. */
#ifndef WAVEC_DRIVER_DRIVER_H
#define WAVEC_DRIVER_DRIVER_H

#include "newer_vulkan.h"
#include "wavec.h"
#include "wavec_sim_image.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#define COMMAND(name) __typeof__(*(PFN_vk##name)0) drv_##name;
#include "entry_points.def"
#undef COMMAND

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define STYPE(name) VK_STRUCTURE_TYPE_##name

enum {
    API_VERSION = VK_API_VERSION_1_3,
    MAX_PUSH_BYTES = 256,
    MAX_DYNAMIC_BUFFERS = 32,
    MAX_SET_BYTES = 1 << 26,
    ADDRESS_HIGH = 1, /* of code, sets and push constants */
    MEMORY_ALIGNMENT = 256
};
#define MAX_ALLOCATION_BYTES (UINT64_C(1) << 31)

/* Vulkan's two-call protocol: with no array, count; otherwise fill as much as fits. */
static inline VkResult drv_list_length(uint32_t *count, const void *array, uint32_t available)
{
    *count = array ? MIN(*count, available) : available;
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

static inline void *drv_find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *next = chain;
    while (next && next->sType != type)
        next = next->pNext;
    return (void *)next;
}

/* Sets the handle to a zeroed object with `extra` bytes after it, or returns from the caller. */
#define CREATE_OR_RETURN(handle, extra)                                                            \
    if (!(*(handle) = calloc(1, sizeof **(handle) + (extra))))                                     \
    return VK_ERROR_OUT_OF_HOST_MEMORY

/* For the lists of a pool, whose members point at the next one and at what points at them. */
#define LINK(head, item)                                                                           \
    ((item)->next = *(head), (item)->link = (head), *(head) = (item),                              \
     (item)->next ? (void)((item)->next->link = &(item)->next) : (void)0)
#define UNLINK(item)                                                                               \
    (*(item)->link = (item)->next,                                                                 \
     (item)->next ? (void)((item)->next->link = (item)->link) : (void)0)

struct VkPhysicalDevice_T {
    VK_LOADER_DATA loader;
    const wavec_target *target;
    wavec_target_info info;
};

struct VkInstance_T {
    VK_LOADER_DATA loader;
    struct VkPhysicalDevice_T gpu;
};

struct VkQueue_T {
    VK_LOADER_DATA loader;
    VkDevice device;
    struct step *waiting; /* oldest first */
};

struct VkDevice_T {
    VK_LOADER_DATA loader;
    VkPhysicalDevice gpu;
    bool is_robust;
    uint32_t skipped_checks;
    const char *dump_folder;

    pthread_mutex_t lock; /* guards the rest, and all fences and semaphores */
    pthread_cond_t progress;
    wavec_sim *simulator;
    uint64_t next_address;
    bool is_lost;
    struct VkQueue_T queue;
};

/* Where something lies, for the host and for the shaders. */
typedef struct place {
    uint8_t *host;
    uint64_t address;
} place;

struct VkDeviceMemory_T {
    place at;
};

struct VkBuffer_T {
    place at;
    uint64_t size;
};

struct VkBufferView_T {
    uint32_t descriptor[4];
};

struct VkImage_T {
    uint8_t *host;
    wavec_sim_image layout;
};

struct VkImageView_T {
    uint32_t descriptor[8];
};

struct VkSampler_T {
    uint32_t descriptor[4];
};

static inline uint64_t drv_range(VkBuffer buffer, uint64_t offset, uint64_t size)
{
    return size == VK_WHOLE_SIZE ? buffer->size - offset : size;
}

/* The layout is 0 for a format that the driver lacks. */
wavec_sim_format drv_format(VkFormat format);
void drv_describe_memory(VkMemoryRequirements2 *out, uint64_t bytes);

/* A dynamic buffer's descriptor is kept in its set as this, and written when it is bound. */
typedef struct buffer_range {
    uint64_t address, bytes;
} buffer_range;

void drv_write_buffer_descriptor(VkDevice device, buffer_range range, uint8_t *to);

struct VkDescriptorSetLayout_T {
    uint32_t set_bytes, binding_count;
    struct set_binding {
        wavec_binding place;
        bool has_fixed_samplers;
    } bindings[]; /* by number, and then the initial contents of a set */
};

struct VkDescriptorSet_T {
    VkDescriptorSet next, *link;  /* in its pool's list */
    VkDescriptorSetLayout layout; /* a copy, as the application may destroy its own */
    _Alignas(16) uint8_t memory[];
};

struct VkPipelineLayout_T {
    uint32_t first_dynamic[WAVEC_MAX_SETS];
    uint32_t binding_count;
    wavec_binding bindings[];
};

static inline bool drv_is_dynamic(wavec_descriptor_type type)
{
    return type == WAVEC_DYNAMIC_UNIFORM_BUFFER || type == WAVEC_DYNAMIC_STORAGE_BUFFER;
}

/* What follows the push constants in their memory. */
static inline uint32_t drv_dynamic_offset(uint32_t index)
{
    return MAX_PUSH_BYTES + index * WAVEC_BUFFER_DESCRIPTOR_BYTES;
}

static inline uint8_t *drv_initial_contents(VkDescriptorSetLayout layout)
{
    return (uint8_t *)(layout->bindings + layout->binding_count);
}

/* A copy of the compiler's result, with the arrays that it points at. */
struct VkPipeline_T {
    wavec_shader shader;
    uint32_t used_sets;
    char name[17]; /* the start of its cache key */
};

/* What is bound while a command buffer runs. */
typedef struct execution {
    VkDevice device;
    VkPipeline pipeline;
    VkDescriptorSet sets[WAVEC_MAX_SETS];
    _Alignas(16) uint8_t push[MAX_PUSH_BYTES + MAX_DYNAMIC_BUFFERS * WAVEC_BUFFER_DESCRIPTOR_BYTES];
} execution;

struct VkCommandBuffer_T {
    VK_LOADER_DATA loader;
    VkDevice device;
    VkCommandBuffer next, *link; /* in its pool's list */
    struct command *first, **end;
    VkResult status;
};

typedef void command_function(execution *e, const void *arguments);

/* Records a call of `run` with a copy of the arguments and of `extra` after them. */
void drv_record(VkCommandBuffer buffer, command_function *run, const void *arguments, size_t size,
                const void *extra, size_t extra_size);
#define RECORD(buffer, run, type, ...)                                                             \
    drv_record(buffer, run, &(type){__VA_ARGS__}, sizeof(type), NULL, 0)

uint64_t drv_nanoseconds(void);

/* With the device locked. */
void drv_execute(VkCommandBuffer buffer);
void drv_discard_waiting_work(VkQueue queue);

#endif
