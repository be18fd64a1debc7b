/* A Vulkan driver that compiles with wavec and runs on its simulator.
 *
 * It sees only the public headers, as any other driver would. Handles point at the structs here.
 * Work runs on the thread that submits it, or that signals what it was waiting for. */
#ifndef WAVEC_DRIVER_DRIVER_H
#define WAVEC_DRIVER_DRIVER_H

#include "graphics.h"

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
    MEMORY_ALIGNMENT = 256,
    SPARSE_BLOCK_BYTES = 1 << 16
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

/* Where something lies, for the host and for the shaders. */
typedef struct place {
    uint8_t *host;
    uint64_t address;
} place;

/* The memory through which stages hand on their outputs. */
enum { ES_RING, GS_RING, TESS_FACTOR_RING, PATCH_RING, ATTRIBUTE_RING, RING_COUNT };

struct VkDevice_T {
    VK_LOADER_DATA loader;
    VkPhysicalDevice gpu;
    bool is_robust, avoids_ngg;
    bool skips_optimising, prefers_wave32, starves_registers; /* as WAVEC_COMPILE asks */
    uint32_t skipped_checks;
    const char *dump_folder;

    pthread_mutex_t lock; /* guards the rest, and all fences and semaphores */
    pthread_cond_t progress;
    wavec_sim *simulator;
    wavec_context *context; /* for prologs and epilogs */
    uint64_t next_address;
    VkDeviceMemory rings[RING_COUNT]; /* each from the first draw that needs it */
    bool is_lost;
    struct VkQueue_T queue;
};

struct VkDeviceMemory_T {
    place at;
};

struct VkBuffer_T {
    place at;
    uint64_t size;
    VkDeviceMemory storage; /* its own, if it is sparse */
};

struct VkBufferView_T {
    uint32_t descriptor[4];
};

enum { MAIN_ASPECTS = VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT };

typedef struct plane {
    uint8_t *host;
    wavec_sim_image layout;
} plane;

/* Stencil lies apart from depth, after it. */
struct VkImage_T {
    VkImageAspectFlags aspects;
    plane main, stencil;
    VkDeviceMemory storage; /* its own, if it is sparse */
    bool *is_resident;      /* by texel; null if all always are */
};

static inline const plane *drv_plane(VkImage image, VkImageAspectFlags aspects)
{
    return aspects == VK_IMAGE_ASPECT_STENCIL_BIT ? &image->stencil : &image->main;
}

surface drv_surface(VkDevice device, VkImage image, VkImageSubresourceLayers part);

/* A rectangle of a sparse image, counted in texels from its start. */
typedef struct residency_change {
    VkImage image;
    uint64_t first, width, height, pitch;
    bool is_resident;
} residency_change;

bool drv_can_be_partly_resident(VkFormat format, VkImageType type, VkImageUsageFlags usage);
VkResult drv_start_residency(VkDevice device, VkImage image);
void drv_end_residency(VkDevice device, VkImage image);
residency_change drv_change_of_blocks(VkDevice device, VkImage image,
                                      const VkSparseImageMemoryBind *bind);
residency_change drv_change_of_bytes(VkImage image, const VkSparseMemoryBind *bind);
void drv_change_residency(VkDevice device, const residency_change *change); /* with it locked */

struct VkImageView_T {
    uint32_t descriptor[8];
    surface main, stencil;
};

struct VkSampler_T {
    uint32_t descriptor[4];
};

static inline uint64_t drv_range(VkBuffer buffer, uint64_t offset, uint64_t size)
{
    return size == VK_WHOLE_SIZE ? buffer->size - offset : size;
}

/* That of the colour or the depth. The layout is 0 if there is none that the driver has. */
wavec_sim_format drv_format(VkFormat format);
VkImageAspectFlags drv_aspects(VkFormat format);

static inline bool drv_is_integer(wavec_sim_format format)
{
    return format.number == WAVEC_SIM_UINT || format.number == WAVEC_SIM_SINT;
}

/* With the device locked. Null if memory runs out. */
VkDeviceMemory drv_allocate(VkDevice device, uint64_t size);
void drv_describe_memory(VkMemoryRequirements2 *out, uint64_t bytes, bool is_sparse);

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
    uint32_t binding_count;
    wavec_binding bindings[];
};

static inline bool drv_is_dynamic(wavec_descriptor_type type)
{
    return type == WAVEC_DYNAMIC_UNIFORM_BUFFER || type == WAVEC_DYNAMIC_STORAGE_BUFFER;
}

/* What follows the push constants in their memory. Each set has room of its own, as a pipeline
 * library may know nothing of the sets before. */
static inline uint32_t drv_dynamic_offset(uint32_t set, uint32_t index)
{
    return MAX_PUSH_BYTES + (set * MAX_DYNAMIC_BUFFERS + index) * WAVEC_BUFFER_DESCRIPTOR_BYTES;
}

static inline uint8_t *drv_initial_contents(VkDescriptorSetLayout layout)
{
    return (uint8_t *)(layout->bindings + layout->binding_count);
}

typedef struct bind_point {
    VkPipeline pipeline;
    VkDescriptorSet sets[WAVEC_MAX_SETS];
    _Alignas(16) uint32_t set_table[WAVEC_MAX_SETS];
    uint8_t
        push[MAX_PUSH_BYTES + WAVEC_MAX_SETS * MAX_DYNAMIC_BUFFERS * WAVEC_BUFFER_DESCRIPTOR_BYTES];
} bind_point;

/* What is bound while a command buffer runs. */
typedef struct execution {
    VkDevice device;
    bind_point compute, graphics;

    graphics_state state;
    buffer_range vertex_buffers[MAX_VERTEX_BUFFERS];
    struct index_buffer {
        uint64_t address;
        uint32_t bytes_each;
    } indices;
    rendering rendering;
    uint64_t samples_passed; /* since the last query began */
} execution;

struct VkCommandBuffer_T {
    VK_LOADER_DATA loader;
    VkDevice device;
    VkCommandBuffer next, *link; /* in its pool's list */
    struct command *first, **end;
    struct pass_instance *pass; /* the last that was begun */
    VkResult status;
};

typedef void command_function(execution *e, const void *arguments);

/* Records a call of `run` with a copy of the arguments and of `extra` after them. */
void drv_record(VkCommandBuffer buffer, command_function *run, const void *arguments, size_t size,
                const void *extra, size_t extra_size);
#define RECORD(buffer, run, type, ...)                                                             \
    drv_record(buffer, run, &(type){__VA_ARGS__}, sizeof(type), NULL, 0)

/* Records a copy of the data into a part of the execution. */
void drv_record_setting(VkCommandBuffer buffer, size_t offset, const void *data, size_t size);
#define SET(buffer, field, ...)                                                                    \
    drv_record_setting(buffer, offsetof(execution, field),                                         \
                       (__typeof__(((execution *)0)->field)[]){__VA_ARGS__},                       \
                       sizeof((execution *)0)->field)
#define SET_ELEMENTS(buffer, array, first, count, data)                                            \
    drv_record_setting(buffer, offsetof(execution, array) + (first) * sizeof *(data), data,        \
                       (count) * sizeof *(data))

uint64_t drv_nanoseconds(void);

/* With the device locked. */
void drv_execute(VkCommandBuffer buffer);
void drv_discard_waiting_work(VkQueue queue);

#endif
