/* The queue, fences and semaphores. Submissions become a list of steps, which run as far as they
 * can whenever work is submitted or the host signals. */
#include "driver.h"

#include <time.h>

/* A fence, or a semaphore that is not a timeline, counts between 0 and 1. */
typedef struct counter {
    uint64_t value;
    bool is_timeline;
} counter;

struct VkFence_T {
    counter counter;
};

struct VkSemaphore_T {
    counter counter;
};

typedef enum step_kind { WAIT, EXECUTE, BIND, SIGNAL } step_kind;

typedef struct step {
    struct step *next;
    step_kind kind;
    void *object; /* a counter or a command buffer */
    uint64_t value;
    residency_change change;
} step;

static bool try_step(VkDevice device, const step *s)
{
    if (s->kind == BIND) {
        drv_change_residency(device, &s->change);
        return true;
    }
    if (s->kind == EXECUTE) {
        drv_execute(s->object);
        return true;
    }
    counter *c = s->object;
    uint64_t value = c->is_timeline ? s->value : 1;
    if (s->kind == WAIT && c->value < value)
        return false;
    if (s->kind == SIGNAL || !c->is_timeline)
        c->value = s->kind == SIGNAL ? value : 0;
    return true;
}

static void drop_step(VkQueue queue)
{
    step *s = queue->waiting;
    queue->waiting = s->next;
    free(s);
}

void drv_discard_waiting_work(VkQueue queue)
{
    while (queue->waiting)
        drop_step(queue);
}

static VkResult status_of(VkDevice device, VkResult otherwise)
{
    return device->is_lost ? VK_ERROR_DEVICE_LOST : otherwise;
}

/* Also releases the device. */
static VkResult make_progress(VkDevice device)
{
    while (device->queue.waiting && try_step(device, device->queue.waiting))
        drop_step(&device->queue);
    VkResult result = status_of(device, VK_SUCCESS);
    pthread_cond_broadcast(&device->progress);
    pthread_mutex_unlock(&device->lock);
    return result;
}

/* A submission that cannot be recorded whole loses the device. */
typedef struct submission {
    VkDevice device;
    step **end;
} submission;

static submission begin_submission(VkQueue queue)
{
    pthread_mutex_lock(&queue->device->lock);
    submission s = {queue->device, &queue->waiting};
    while (*s.end)
        s.end = &(*s.end)->next;
    return s;
}

static void add(submission *s, step next)
{
    step *added = *s->end = malloc(sizeof *added);
    s->device->is_lost |= !added;
    if (added) {
        *added = next;
        s->end = &added->next;
    }
}

static void add_step(submission *s, step_kind kind, void *object, uint64_t value)
{
    add(s, (step){.kind = kind, .object = object, .value = value});
}

static void add_semaphores(submission *s, step_kind kind, const void *chain, uint32_t count,
                           const VkSemaphore *semaphores)
{
    const VkTimelineSemaphoreSubmitInfo *timeline =
        drv_find_in_chain(chain, STYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO));
    for (uint32_t i = 0; i < count; i++) {
        counter *c = &semaphores[i]->counter;
        add_step(s, kind, c,
                 !c->is_timeline ? 1
                 : kind == WAIT  ? timeline->pWaitSemaphoreValues[i]
                                 : timeline->pSignalSemaphoreValues[i]);
    }
}

static VkResult end_submission(submission *s, VkFence fence)
{
    if (fence)
        add_step(s, SIGNAL, &fence->counter, 1);
    return make_progress(s->device);
}

VkResult drv_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    submission s = begin_submission(queue);
    for (uint32_t n = 0; n < count; n++) {
        const VkSubmitInfo *info = &infos[n];
        add_semaphores(&s, WAIT, info->pNext, info->waitSemaphoreCount, info->pWaitSemaphores);
        for (uint32_t i = 0; i < info->commandBufferCount; i++)
            add_step(&s, EXECUTE, info->pCommandBuffers[i], 0);
        add_semaphores(&s, SIGNAL, info->pNext, info->signalSemaphoreCount,
                       info->pSignalSemaphores);
    }
    return end_submission(&s, fence);
}

/* Sparse buffers are always resident. */
static void add_binds(submission *s, const VkBindSparseInfo *info)
{
    for (uint32_t n = 0; n < info->imageOpaqueBindCount; n++) {
        const VkSparseImageOpaqueMemoryBindInfo *of = &info->pImageOpaqueBinds[n];
        for (uint32_t i = 0; i < of->bindCount; i++)
            add(s, (step){.kind = BIND, .change = drv_change_of_bytes(of->image, &of->pBinds[i])});
    }
    for (uint32_t n = 0; n < info->imageBindCount; n++) {
        const VkSparseImageMemoryBindInfo *of = &info->pImageBinds[n];
        for (uint32_t i = 0; i < of->bindCount; i++)
            add(s, (step){.kind = BIND,
                          .change = drv_change_of_blocks(s->device, of->image, &of->pBinds[i])});
    }
}

VkResult drv_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos,
                             VkFence fence)
{
    submission s = begin_submission(queue);
    for (uint32_t n = 0; n < count; n++) {
        const VkBindSparseInfo *info = &infos[n];
        add_semaphores(&s, WAIT, info->pNext, info->waitSemaphoreCount, info->pWaitSemaphores);
        add_binds(&s, info);
        add_semaphores(&s, SIGNAL, info->pNext, info->signalSemaphoreCount,
                       info->pSignalSemaphores);
    }
    return end_submission(&s, fence);
}

static void add_semaphore_steps(submission *s, step_kind kind, uint32_t count,
                                const VkSemaphoreSubmitInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        add_step(s, kind, &infos[i].semaphore->counter, infos[i].value);
}

VkResult drv_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    submission s = begin_submission(queue);
    for (uint32_t n = 0; n < count; n++) {
        add_semaphore_steps(&s, WAIT, infos[n].waitSemaphoreInfoCount,
                            infos[n].pWaitSemaphoreInfos);
        for (uint32_t i = 0; i < infos[n].commandBufferInfoCount; i++)
            add_step(&s, EXECUTE, infos[n].pCommandBufferInfos[i].commandBuffer, 0);
        add_semaphore_steps(&s, SIGNAL, infos[n].signalSemaphoreInfoCount,
                            infos[n].pSignalSemaphoreInfos);
    }
    return end_submission(&s, fence);
}

/* What the host waits for: fences, or semaphores and their values, or else an idle queue. */
typedef struct goal {
    uint32_t count;
    const VkFence *fences;
    const VkSemaphore *semaphores;
    const uint64_t *values;
    bool needs_all;
} goal;

static bool is_reached(VkDevice device, const goal *g)
{
    uint32_t reached = 0;
    for (uint32_t i = 0; i < g->count; i++)
        reached += g->fences ? g->fences[i]->counter.value != 0
                             : g->semaphores[i]->counter.value >= g->values[i];
    return g->count ? reached >= (g->needs_all ? g->count : 1) : !device->queue.waiting;
}

static VkResult wait_for(VkDevice device, goal g, uint64_t timeout)
{
    enum { BILLION = 1000000000 };
    uint64_t end = drv_nanoseconds() + MIN(timeout, INT64_MAX / 2);
    struct timespec deadline = {(time_t)(end / BILLION), (long)(end % BILLION)};
    pthread_mutex_lock(&device->lock);
    while (!device->is_lost && !is_reached(device, &g) &&
           pthread_cond_timedwait(&device->progress, &device->lock, &deadline) == 0)
        continue;
    VkResult result = status_of(device, is_reached(device, &g) ? VK_SUCCESS : VK_TIMEOUT);
    pthread_mutex_unlock(&device->lock);
    return result;
}

VkResult drv_DeviceWaitIdle(VkDevice device)
{
    return wait_for(device, (goal){0}, UINT64_MAX);
}

VkResult drv_QueueWaitIdle(VkQueue queue)
{
    return drv_DeviceWaitIdle(queue->device);
}

VkResult drv_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkFence *fence)
{
    CREATE_OR_RETURN(fence, 0);
    (*fence)->counter.value = info->flags & VK_FENCE_CREATE_SIGNALED_BIT;
    return VK_SUCCESS;
}

void drv_DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
    free(fence);
}

VkResult drv_ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    for (uint32_t i = 0; i < count; i++)
        fences[i]->counter.value = 0;
    return VK_SUCCESS;
}

VkResult drv_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                           uint64_t timeout)
{
    return wait_for(device, (goal){.count = count, .fences = fences, .needs_all = all}, timeout);
}

VkResult drv_GetFenceStatus(VkDevice device, VkFence fence)
{
    VkResult result = drv_WaitForFences(device, 1, &fence, true, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult drv_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    const VkSemaphoreTypeCreateInfo *type =
        drv_find_in_chain(info->pNext, STYPE(SEMAPHORE_TYPE_CREATE_INFO));
    CREATE_OR_RETURN(semaphore, 0);
    if (type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
        (*semaphore)->counter = (counter){type->initialValue, true};
    return VK_SUCCESS;
}

void drv_DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                          const VkAllocationCallbacks *allocator)
{
    free(semaphore);
}

VkResult drv_SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    pthread_mutex_lock(&device->lock);
    info->semaphore->counter.value = info->value;
    make_progress(device);
    return VK_SUCCESS;
}

VkResult drv_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    pthread_mutex_lock(&device->lock);
    *value = semaphore->counter.value;
    return make_progress(device);
}

VkResult drv_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    bool needs_all = !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT);
    return wait_for(device,
                    (goal){info->semaphoreCount, NULL, info->pSemaphores, info->pValues, needs_all},
                    timeout);
}
