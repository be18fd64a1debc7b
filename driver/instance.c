/* The loader's way in, the instance, and its one GPU. */
#include "driver.h"

#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);
EXPORTED PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name);

static const struct {
    const char *name;
    PFN_vkVoidFunction function;
} commands[] = {
#define COMMAND(name) {"vk" #name, (PFN_vkVoidFunction)drv_##name},
#include "entry_points.def"
#undef COMMAND
};

/* A command that came from an extension also goes by its name there. */
static PFN_vkVoidFunction find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t length = strlen(commands[i].name);
        if (strncmp(name, commands[i].name, length) == 0 &&
            (!name[length] || strcmp(name + length, "KHR") == 0 ||
             strcmp(name + length, "EXT") == 0))
            return commands[i].function;
    }
    return NULL;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = MIN(*version, 5);
    return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return find_command(name);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    return strstr(name, "vkGetPhysicalDevice") == name ? find_command(name) : NULL;
}

PFN_vkVoidFunction drv_GetDeviceProcAddr(VkDevice device, const char *name)
{
    return find_command(name);
}

VkResult drv_EnumerateInstanceVersion(uint32_t *version)
{
    *version = API_VERSION;
    return VK_SUCCESS;
}

VkResult drv_EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                  VkExtensionProperties *out)
{
    VkResult result = drv_list_length(count, out, 1);
    if (out && *count)
        *out = (VkExtensionProperties){"VK_KHR_get_physical_device_properties2", 2};
    return result;
}

VkResult drv_CreateInstance(const VkInstanceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    const char *name = getenv("WAVEC_TARGET");
    const wavec_target *target = wavec_find_target(name && *name ? name : "gfx1100");
    if (!target) {
        fprintf(stderr, "wavec: WAVEC_TARGET is '%s', which is no target: see `wavec targets`\n",
                name);
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    CREATE_OR_RETURN(instance, 0);
    VkPhysicalDevice gpu = &(*instance)->gpu;
    gpu->target = target;
    gpu->info.size = sizeof gpu->info;
    wavec_describe_target(target, &gpu->info);
    set_loader_magic_value(*instance);
    set_loader_magic_value(gpu);
    return VK_SUCCESS;
}

void drv_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    free(instance);
}

VkResult drv_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count, VkPhysicalDevice *out)
{
    VkResult result = drv_list_length(count, out, 1);
    if (out && *count)
        *out = &instance->gpu;
    return result;
}

VkResult drv_EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                           VkPhysicalDeviceGroupProperties *out)
{
    VkResult result = drv_list_length(count, out, 1);
    if (out && *count) {
        out->physicalDeviceCount = 1;
        out->physicalDevices[0] = &instance->gpu;
        out->subsetAllocation = false;
    }
    return result;
}
