/* Memory, buffers and their views. Addresses are never used twice and have gaps between them, so
 * that a stale or stray pointer faults. */
#include "driver.h"

#define ADDRESS_GAP (UINT64_C(1) << 20)

static uint64_t round_up(uint64_t bytes, uint64_t granule)
{
    return (bytes + granule - 1) / granule * granule;
}

static wavec_sim_status map_for_shaders(VkDevice device, place *at, uint64_t bytes)
{
    pthread_mutex_lock(&device->lock);
    at->address = device->next_address;
    device->next_address += round_up(bytes, ADDRESS_GAP) + ADDRESS_GAP;
    wavec_sim_status status = wavec_sim_map(device->simulator, at->address, at->host, bytes, 0);
    pthread_mutex_unlock(&device->lock);
    return status;
}

VkResult drv_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                            const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    if (info->allocationSize > MAX_ALLOCATION_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    uint64_t bytes = round_up(info->allocationSize, MEMORY_ALIGNMENT);
    CREATE_OR_RETURN(out, bytes + MEMORY_ALIGNMENT);
    uint8_t *after = (uint8_t *)(*out + 1);
    (*out)->at.host = after + -(uintptr_t)after % MEMORY_ALIGNMENT;
    if (map_for_shaders(device, &(*out)->at, bytes) == WAVEC_SIM_OK)
        return VK_SUCCESS;
    free(*out);
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void drv_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    if (!memory)
        return;
    pthread_mutex_lock(&device->lock);
    wavec_sim_unmap(device->simulator, memory->at.address);
    pthread_mutex_unlock(&device->lock);
    free(memory);
}

VkResult drv_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                       VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    *data = memory->at.host + offset;
    return VK_SUCCESS;
}

/* All memory is the host's own, so it stays mapped and is always coherent. */

void drv_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
}

VkResult drv_FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                     const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

VkResult drv_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                          const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

void drv_describe_memory(VkMemoryRequirements2 *out, uint64_t bytes)
{
    out->memoryRequirements =
        (VkMemoryRequirements){round_up(bytes, MEMORY_ALIGNMENT), MEMORY_ALIGNMENT, 1};
    VkMemoryDedicatedRequirements *dedicated =
        drv_find_in_chain(out->pNext, STYPE(MEMORY_DEDICATED_REQUIREMENTS));
    if (dedicated)
        dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

VkResult drv_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    CREATE_OR_RETURN(buffer, 0);
    (*buffer)->size = info->size;
    return VK_SUCCESS;
}

void drv_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    free(buffer);
}

void drv_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 all = {0};
    drv_describe_memory(&all, buffer->size);
    *out = all.memoryRequirements;
}

void drv_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                      VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, info->buffer->size);
}

void drv_GetDeviceBufferMemoryRequirements(VkDevice device,
                                           const VkDeviceBufferMemoryRequirements *info,
                                           VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, info->pCreateInfo->size);
}

VkResult drv_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                              VkDeviceSize offset)
{
    buffer->at = (place){memory->at.host + offset, memory->at.address + offset};
    return VK_SUCCESS;
}

VkResult drv_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        drv_BindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

VkDeviceAddress drv_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    return info->buffer->at.address;
}

VkResult drv_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBufferView *view)
{
    wavec_sim_format format = drv_format(info->format);
    if (!format.layout)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(view, 0);
    uint64_t texels =
        drv_range(info->buffer, info->offset, info->range) / wavec_sim_texel_bytes(format);
    wavec_sim_write_texel_buffer_descriptor(device->simulator,
                                            info->buffer->at.address + info->offset,
                                            (uint32_t)texels, format, (*view)->descriptor);
    return VK_SUCCESS;
}

void drv_DestroyBufferView(VkDevice device, VkBufferView view,
                           const VkAllocationCallbacks *allocator)
{
    free(view);
}
