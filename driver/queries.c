/* What commands leave for the host to read: events, timestamps and counts of samples. */
#include "driver.h"

#include <stdatomic.h>
#include <time.h>

struct VkEvent_T {
    atomic_uint_fast64_t is_set;
};

/* Each holds one more than its result, and zero until it has one. Timestamps are the host's. */
struct VkQueryPool_T {
    uint32_t count;
    atomic_uint_fast64_t queries[];
};

uint64_t drv_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

typedef struct setting {
    atomic_uint_fast64_t *first;
    uint32_t count;
    bool is_set;
} setting;

static void set(execution *e, const void *arguments)
{
    const setting *s = arguments;
    for (uint32_t i = 0; i < s->count; i++)
        s->first[i] = s->is_set;
}

VkResult drv_CreateEvent(VkDevice device, const VkEventCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkEvent *event)
{
    CREATE_OR_RETURN(event, 0);
    return VK_SUCCESS;
}

void drv_DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *allocator)
{
    free(event);
}

VkResult drv_GetEventStatus(VkDevice device, VkEvent event)
{
    return event->is_set ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult drv_SetEvent(VkDevice device, VkEvent event)
{
    event->is_set = true;
    return VK_SUCCESS;
}

VkResult drv_ResetEvent(VkDevice device, VkEvent event)
{
    event->is_set = false;
    return VK_SUCCESS;
}

void drv_CmdSetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages)
{
    RECORD(buffer, set, setting, &event->is_set, 1, true);
}

void drv_CmdSetEvent2(VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo *info)
{
    drv_CmdSetEvent(buffer, event, 0);
}

void drv_CmdResetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages)
{
    RECORD(buffer, set, setting, &event->is_set, 1, false);
}

void drv_CmdResetEvent2(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags2 stages)
{
    drv_CmdResetEvent(buffer, event, 0);
}

VkResult drv_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    if (info->queryType != VK_QUERY_TYPE_TIMESTAMP && info->queryType != VK_QUERY_TYPE_OCCLUSION)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    CREATE_OR_RETURN(pool, info->queryCount * sizeof *(*pool)->queries);
    (*pool)->count = info->queryCount;
    return VK_SUCCESS;
}

void drv_DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator)
{
    free(pool);
}

void drv_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    set(NULL, &(setting){pool->queries + first, count, false});
}

void drv_CmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count)
{
    RECORD(buffer, set, setting, pool->queries + first, count, false);
}

/* With multiview each view has a query, of which the first may take the whole result. */
static void set_result(const execution *e, atomic_uint_fast64_t *query, uint64_t result)
{
    *query = result + 1;
    for (uint32_t views = e->rendering.view_mask; views & (views - 1); views &= views - 1)
        *++query = 1;
}

static void write_time(execution *e, const void *arguments)
{
    set_result(e, *(atomic_uint_fast64_t *const *)arguments, drv_nanoseconds());
}

static void write_samples(execution *e, const void *arguments)
{
    set_result(e, *(atomic_uint_fast64_t *const *)arguments, e->samples_passed);
}

void drv_CmdBeginQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t query,
                       VkQueryControlFlags flags)
{
    SET(buffer, samples_passed, 0);
}

void drv_CmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t query)
{
    RECORD(buffer, write_samples, atomic_uint_fast64_t *, pool->queries + query);
}

void drv_CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                           uint32_t query)
{
    RECORD(buffer, write_time, atomic_uint_fast64_t *, pool->queries + query);
}

void drv_CmdWriteTimestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2 stages, VkQueryPool pool,
                            uint32_t query)
{
    drv_CmdWriteTimestamp(buffer, 0, pool, query);
}

typedef struct reading {
    atomic_uint_fast64_t *first;
    uint32_t count;
    VkQueryResultFlags flags;
    uint8_t *to;
    uint64_t stride;
} reading;

static VkResult read_results(const reading *r)
{
    size_t bytes = r->flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < r->count; i++) {
        uint64_t value = r->first[i] - 1, is_available = value != UINT64_MAX;
        if (is_available || r->flags & VK_QUERY_RESULT_PARTIAL_BIT)
            memcpy(r->to + i * r->stride, &(uint64_t){is_available ? value : 0}, bytes);
        if (!is_available)
            result = VK_NOT_READY;
        if (r->flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            memcpy(r->to + i * r->stride + bytes, &is_available, bytes);
    }
    return result;
}

VkResult drv_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                 size_t size, void *data, VkDeviceSize stride,
                                 VkQueryResultFlags flags)
{
    if (flags & VK_QUERY_RESULT_WAIT_BIT && drv_DeviceWaitIdle(device) != VK_SUCCESS)
        return VK_ERROR_DEVICE_LOST;
    return read_results(&(reading){pool->queries + first, count, flags, data, stride});
}

static void copy_results(execution *e, const void *arguments)
{
    read_results(arguments);
}

void drv_CmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first,
                                 uint32_t count, VkBuffer to, VkDeviceSize offset,
                                 VkDeviceSize stride, VkQueryResultFlags flags)
{
    RECORD(buffer, copy_results, reading, pool->queries + first, count, flags, to->at.host + offset,
           stride);
}
