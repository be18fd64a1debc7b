/* Command buffers: lists of calls to make later. */
#include "driver.h"

struct VkCommandPool_T {
    VkCommandBuffer buffers;
};

typedef struct command {
    struct command *next;
    command_function *run;
    max_align_t arguments[];
} command;

void drv_record(VkCommandBuffer buffer, command_function *run, const void *arguments, size_t size,
                const void *extra, size_t extra_size)
{
    command *c = malloc(sizeof *c + size + extra_size);
    if (!c) {
        buffer->status = VK_ERROR_OUT_OF_HOST_MEMORY;
        return;
    }
    c->next = NULL;
    c->run = run;
    memcpy(c->arguments, arguments, size);
    if (extra_size)
        memcpy((char *)c->arguments + size, extra, extra_size);
    *buffer->end = c;
    buffer->end = &c->next;
}

/* The bytes follow. */
typedef struct setting {
    size_t offset, size;
} setting;

static void set(execution *e, const void *arguments)
{
    const setting *s = arguments;
    memcpy((char *)e + s->offset, s + 1, s->size);
}

void drv_record_setting(VkCommandBuffer buffer, size_t offset, const void *data, size_t size)
{
    drv_record(buffer, set, &(setting){offset, size}, sizeof(setting), data, size);
}

static void run_buffer(execution *e, const void *arguments)
{
    VkCommandBuffer buffer = *(const VkCommandBuffer *)arguments;
    for (const command *c = buffer->first; c && !e->device->is_lost; c = c->next)
        c->run(e, c->arguments);
}

void drv_execute(VkCommandBuffer buffer)
{
    run_buffer(&(execution){.device = buffer->device}, &buffer);
}

VkResult drv_ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags flags)
{
    while (buffer->first) {
        command *c = buffer->first;
        buffer->first = c->next;
        free(c);
    }
    free(buffer->pass);
    buffer->pass = NULL;
    buffer->end = &buffer->first;
    return buffer->status = VK_SUCCESS;
}

VkResult drv_BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info)
{
    return drv_ResetCommandBuffer(buffer, 0);
}

VkResult drv_EndCommandBuffer(VkCommandBuffer buffer)
{
    return buffer->status;
}

void drv_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                            const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        VkCommandBuffer buffer = buffers[i];
        if (buffer) {
            drv_ResetCommandBuffer(buffer, 0);
            UNLINK(buffer);
        }
        free(buffer);
    }
}

VkResult drv_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                    VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        VkCommandBuffer buffer = buffers[i] = calloc(1, sizeof *buffer);
        if (!buffer) {
            drv_FreeCommandBuffers(device, info->commandPool, i, buffers);
            memset(buffers, 0, info->commandBufferCount * sizeof *buffers);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        set_loader_magic_value(buffer);
        buffer->device = device;
        buffer->end = &buffer->first;
        LINK(&info->commandPool->buffers, buffer);
    }
    return VK_SUCCESS;
}

VkResult drv_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    CREATE_OR_RETURN(pool, 0);
    return VK_SUCCESS;
}

void drv_DestroyCommandPool(VkDevice device, VkCommandPool pool,
                            const VkAllocationCallbacks *allocator)
{
    while (pool && pool->buffers)
        drv_FreeCommandBuffers(device, pool, 1, &pool->buffers);
    free(pool);
}

VkResult drv_ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
    for (VkCommandBuffer buffer = pool->buffers; buffer; buffer = buffer->next)
        drv_ResetCommandBuffer(buffer, 0);
    return VK_SUCCESS;
}

void drv_CmdExecuteCommands(VkCommandBuffer buffer, uint32_t count,
                            const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        RECORD(buffer, run_buffer, VkCommandBuffer, secondaries[i]);
}

/* Each command finishes before the next starts, images have one layout, there is one GPU, and a
 * pool keeps no spare memory. So these have nothing to do. */

void drv_CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags before,
                            VkPipelineStageFlags after, VkDependencyFlags flags,
                            uint32_t memory_count, const VkMemoryBarrier *memory,
                            uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                            uint32_t image_count, const VkImageMemoryBarrier *images)
{
}

void drv_CmdPipelineBarrier2(VkCommandBuffer buffer, const VkDependencyInfo *info)
{
}

void drv_CmdWaitEvents(VkCommandBuffer buffer, uint32_t count, const VkEvent *events,
                       VkPipelineStageFlags before, VkPipelineStageFlags after,
                       uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count,
                       const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                       const VkImageMemoryBarrier *images)
{
}

void drv_CmdWaitEvents2(VkCommandBuffer buffer, uint32_t count, const VkEvent *events,
                        const VkDependencyInfo *infos)
{
}

void drv_CmdSetDeviceMask(VkCommandBuffer buffer, uint32_t mask)
{
}

void drv_TrimCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolTrimFlags flags)
{
}
