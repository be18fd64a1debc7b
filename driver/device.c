/* The logical device, which owns a simulator, and private data. */
#include "capabilities.h"

#include <time.h>

#define FIRST_MEMORY_ADDRESS (UINT64_C(1) << 40)

static bool wants_robustness(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceFeatures2 *chained =
        drv_find_in_chain(info->pNext, STYPE(PHYSICAL_DEVICE_FEATURES_2));
    const VkPhysicalDeviceFeatures *features =
        chained ? &chained->features : info->pEnabledFeatures;
    return features && features->robustBufferAccess;
}

static bool lists(const char *variable, const char *word)
{
    const char *value = getenv(variable);
    return value && strstr(value, word);
}

static uint32_t checks_to_skip(void)
{
    return (lists("WAVEC_ALLOW", "hazards") ? WAVEC_SIM_SKIP_HAZARDS : 0) |
           (lists("WAVEC_ALLOW", "races") ? WAVEC_SIM_SKIP_RACES : 0) |
           (lists("WAVEC_ALLOW", "unaligned") ? WAVEC_SIM_SKIP_ALIGNMENT : 0);
}

static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

static void init_locks(VkDevice device)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&device->progress, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&device->lock, NULL);
}

VkResult drv_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDevice *out)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (!drv_has_extension(gpu, info->ppEnabledExtensionNames[i]))
            return VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    CREATE_OR_RETURN(out, 0);
    VkDevice device = *out;
    *device = (struct VkDevice_T){.gpu = gpu,
                                  .is_robust = wants_robustness(info),
                                  .avoids_ngg = is_switched_on("WAVEC_NO_NGG"),
                                  .skips_optimising = lists("WAVEC_COMPILE", "O0"),
                                  .prefers_wave32 = lists("WAVEC_COMPILE", "wave32"),
                                  .starves_registers = lists("WAVEC_COMPILE", "starved"),
                                  .skipped_checks = checks_to_skip(),
                                  .dump_folder = getenv("WAVEC_DUMP"),
                                  .context = wavec_create_context(NULL),
                                  .next_address = FIRST_MEMORY_ADDRESS,
                                  .queue = {.device = device}};
    if (!device->context || wavec_sim_create(gpu->info.name, &device->simulator)) {
        wavec_destroy_context(device->context);
        free(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    init_locks(device);
    set_loader_magic_value(device);
    set_loader_magic_value(&device->queue);
    return VK_SUCCESS;
}

void drv_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    if (!device)
        return;
    drv_discard_waiting_work(&device->queue);
    for (uint32_t i = 0; i < RING_COUNT; i++)
        drv_FreeMemory(device, device->rings[i], NULL);
    wavec_destroy_context(device->context);
    wavec_sim_destroy(device->simulator);
    pthread_cond_destroy(&device->progress);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

void drv_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    *queue = &device->queue;
}

void drv_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    *queue = &device->queue;
}

typedef struct private_entry {
    struct private_entry *next;
    uint64_t object, data;
} private_entry;

struct VkPrivateDataSlot_T {
    private_entry *entries;
};

VkResult drv_CreatePrivateDataSlot(VkDevice device, const VkPrivateDataSlotCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPrivateDataSlot *slot)
{
    CREATE_OR_RETURN(slot, 0);
    return VK_SUCCESS;
}

void drv_DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot,
                                const VkAllocationCallbacks *allocator)
{
    while (slot && slot->entries) {
        private_entry *entry = slot->entries;
        slot->entries = entry->next;
        free(entry);
    }
    free(slot);
}

static private_entry **find_entry(VkPrivateDataSlot slot, uint64_t object)
{
    private_entry **link = &slot->entries;
    while (*link && (*link)->object != object)
        link = &(*link)->next;
    return link;
}

VkResult drv_SetPrivateData(VkDevice device, VkObjectType type, uint64_t object,
                            VkPrivateDataSlot slot, uint64_t data)
{
    pthread_mutex_lock(&device->lock);
    private_entry **link = find_entry(slot, object);
    private_entry *entry = *link = *link ? *link : calloc(1, sizeof *entry);
    if (entry)
        *entry = (private_entry){entry->next, object, data};
    pthread_mutex_unlock(&device->lock);
    return entry ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void drv_GetPrivateData(VkDevice device, VkObjectType type, uint64_t object, VkPrivateDataSlot slot,
                        uint64_t *data)
{
    pthread_mutex_lock(&device->lock);
    const private_entry *entry = *find_entry(slot, object);
    *data = entry ? entry->data : 0;
    pthread_mutex_unlock(&device->lock);
}
