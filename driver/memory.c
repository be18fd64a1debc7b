/* Memory, buffers and their views. Addresses are never used twice and have gaps between them, so
 * that a stale or stray pointer faults. */
#include "driver.h"

#define ADDRESS_GAP (UINT64_C(1) << 20)

static uint64_t round_up(uint64_t bytes, uint64_t granule)
{
    return (bytes + granule - 1) / granule * granule;
}

VkDeviceMemory drv_allocate(VkDevice device, uint64_t size)
{
    uint64_t bytes = round_up(size, MEMORY_ALIGNMENT);
    VkDeviceMemory memory =
        size <= MAX_ALLOCATION_BYTES ? calloc(1, sizeof *memory + bytes + MEMORY_ALIGNMENT) : NULL;
    if (!memory)
        return NULL;
    uint8_t *after = (uint8_t *)(memory + 1);
    memory->at = (place){after + -(uintptr_t)after % MEMORY_ALIGNMENT, device->next_address};
    device->next_address += round_up(bytes, ADDRESS_GAP) + ADDRESS_GAP;
    if (wavec_sim_map(device->simulator, memory->at.address, memory->at.host, bytes, 0)) {
        free(memory);
        return NULL;
    }
    return memory;
}

VkResult drv_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                            const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    pthread_mutex_lock(&device->lock);
    *out = drv_allocate(device, info->allocationSize);
    pthread_mutex_unlock(&device->lock);
    return *out ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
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

/* The first type of memory is for sparse resources alone. */
void drv_describe_memory(VkMemoryRequirements2 *out, uint64_t bytes, bool is_sparse)
{
    uint64_t alignment = is_sparse ? SPARSE_BLOCK_BYTES : MEMORY_ALIGNMENT;
    out->memoryRequirements =
        (VkMemoryRequirements){round_up(bytes, alignment), alignment, is_sparse ? 1 : 2};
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
    if (!(info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT))
        return VK_SUCCESS;
    VkMemoryAllocateInfo storage = {.allocationSize = info->size};
    if (drv_AllocateMemory(device, &storage, NULL, &(*buffer)->storage) == VK_SUCCESS)
        return drv_BindBufferMemory(device, *buffer, (*buffer)->storage, 0);
    free(*buffer);
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void drv_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    if (buffer)
        drv_FreeMemory(device, buffer->storage, NULL);
    free(buffer);
}

void drv_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out)
{
    VkMemoryRequirements2 all = {0};
    drv_describe_memory(&all, buffer->size, buffer->storage);
    *out = all.memoryRequirements;
}

void drv_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                      VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, info->buffer->size, info->buffer->storage);
}

void drv_GetDeviceBufferMemoryRequirements(VkDevice device,
                                           const VkDeviceBufferMemoryRequirements *info,
                                           VkMemoryRequirements2 *out)
{
    drv_describe_memory(out, info->pCreateInfo->size,
                        info->pCreateInfo->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT);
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
    uint64_t texels =
        drv_range(info->buffer, info->offset, info->range) / wavec_sim_texel_bytes(format);
    struct VkBufferView_T made;
    if (wavec_sim_write_texel_buffer_descriptor(device->simulator,
                                                info->buffer->at.address + info->offset,
                                                (uint32_t)texels, format, made.descriptor))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    CREATE_OR_RETURN(view, 0);
    **view = made;
    return VK_SUCCESS;
}

void drv_DestroyBufferView(VkDevice device, VkBufferView view,
                           const VkAllocationCallbacks *allocator)
{
    free(view);
}
