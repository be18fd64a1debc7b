/* Descriptor sets, and writing to them. */
#include "driver.h"

struct VkDescriptorPool_T {
    VkDescriptorSet sets;
};

struct VkDescriptorUpdateTemplate_T {
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

VkResult drv_CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDescriptorPool *pool)
{
    CREATE_OR_RETURN(pool, 0);
    return VK_SUCCESS;
}

VkResult drv_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++) {
        VkDescriptorSet set = sets[i];
        if (set)
            UNLINK(set);
        free(set);
    }
    return VK_SUCCESS;
}

VkResult drv_ResetDescriptorPool(VkDevice device, VkDescriptorPool pool,
                                 VkDescriptorPoolResetFlags flags)
{
    while (pool->sets)
        drv_FreeDescriptorSets(device, pool, 1, &pool->sets);
    return VK_SUCCESS;
}

void drv_DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                               const VkAllocationCallbacks *allocator)
{
    if (pool)
        drv_ResetDescriptorPool(device, pool, 0);
    free(pool);
}

static VkResult create_set(VkDescriptorPool pool, VkDescriptorSetLayout layout,
                           VkDescriptorSet *out)
{
    size_t layout_bytes = sizeof *layout + layout->binding_count * sizeof *layout->bindings;
    CREATE_OR_RETURN(out, layout->set_bytes + layout_bytes);
    VkDescriptorSet set = *out;
    memcpy(set->memory, drv_initial_contents(layout), layout->set_bytes);
    set->layout = memcpy(set->memory + layout->set_bytes, layout, layout_bytes);
    LINK(&pool->sets, set);
    return VK_SUCCESS;
}

VkResult drv_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                    VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        if (create_set(info->descriptorPool, info->pSetLayouts[i], &sets[i]) != VK_SUCCESS) {
            drv_FreeDescriptorSets(device, info->descriptorPool, i, sets);
            memset(sets, 0, info->descriptorSetCount * sizeof *sets);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return VK_SUCCESS;
}

typedef struct slot {
    const struct set_binding *binding;
    uint8_t *memory;
} slot;

/* An index past the end of a binding runs on into the next ones. */
static slot find_slot(VkDescriptorSet set, uint32_t number, uint32_t index)
{
    const struct set_binding *binding = set->layout->bindings;
    while (binding->place.binding != number)
        binding++;
    for (; index >= binding->place.count; binding++)
        index -= binding->place.count;
    return (slot){binding,
                  set->memory + binding->place.offset + (size_t)index * binding->place.stride};
}

static void write_buffer(VkDevice device, slot to, const VkDescriptorBufferInfo *info)
{
    buffer_range range = {info->buffer->at.address + info->offset,
                          drv_range(info->buffer, info->offset, info->range)};
    if (drv_is_dynamic(to.binding->place.type))
        memcpy(to.memory, &range, sizeof range);
    else
        drv_write_buffer_descriptor(device, range, to.memory);
}

/* The size is rounded up, so that a load of whole dwords can reach a last partial one. */
void drv_write_buffer_descriptor(VkDevice device, buffer_range range, uint8_t *to)
{
    uint32_t words[4];
    wavec_write_buffer_descriptor(device->gpu->target, range.address,
                                  (uint32_t)(range.bytes + 3) & ~3u, words);
    memcpy(to, words, sizeof words);
}

static void write_image(slot to, const VkDescriptorImageInfo *info)
{
    const wavec_binding *binding = &to.binding->place;
    if (binding->type != WAVEC_SAMPLER)
        memcpy(to.memory, info->imageView->descriptor, sizeof info->imageView->descriptor);
    if ((binding->type == WAVEC_SAMPLER || binding->type == WAVEC_COMBINED_IMAGE_SAMPLER) &&
        !to.binding->has_fixed_samplers)
        memcpy(to.memory + binding->stride - sizeof *info->sampler, info->sampler,
               sizeof *info->sampler);
}

typedef enum info_kind { BUFFER_INFO, BUFFER_VIEW, IMAGE_INFO } info_kind;

static info_kind kind_of(slot to)
{
    wavec_descriptor_type type = to.binding->place.type;
    return type <= WAVEC_DYNAMIC_STORAGE_BUFFER ? BUFFER_INFO
           : type <= WAVEC_STORAGE_TEXEL_BUFFER ? BUFFER_VIEW
                                                : IMAGE_INFO;
}

static void write_descriptor(VkDevice device, slot to, const void *info)
{
    switch (kind_of(to)) {
    case BUFFER_INFO: write_buffer(device, to, info); break;
    case BUFFER_VIEW:
        memcpy(to.memory, *(const VkBufferView *)info, sizeof(struct VkBufferView_T));
        break;
    case IMAGE_INFO: write_image(to, info); break;
    }
}

static void apply_write(VkDevice device, const VkWriteDescriptorSet *write)
{
    for (uint32_t i = 0; i < write->descriptorCount; i++) {
        slot to = find_slot(write->dstSet, write->dstBinding, write->dstArrayElement + i);
        if (kind_of(to) == BUFFER_INFO)
            write_descriptor(device, to, &write->pBufferInfo[i]);
        else if (kind_of(to) == BUFFER_VIEW)
            write_descriptor(device, to, &write->pTexelBufferView[i]);
        else
            write_descriptor(device, to, &write->pImageInfo[i]);
    }
}

static void apply_copy(const VkCopyDescriptorSet *copy)
{
    for (uint32_t i = 0; i < copy->descriptorCount; i++) {
        slot to = find_slot(copy->dstSet, copy->dstBinding, copy->dstArrayElement + i);
        size_t kept = to.binding->has_fixed_samplers ? sizeof(struct VkSampler_T) : 0;
        memcpy(to.memory,
               find_slot(copy->srcSet, copy->srcBinding, copy->srcArrayElement + i).memory,
               to.binding->place.stride - kept);
    }
}

void drv_UpdateDescriptorSets(VkDevice device, uint32_t write_count,
                              const VkWriteDescriptorSet *writes, uint32_t copy_count,
                              const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < write_count; i++)
        apply_write(device, &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        apply_copy(&copies[i]);
}

VkResult drv_CreateDescriptorUpdateTemplate(VkDevice device,
                                            const VkDescriptorUpdateTemplateCreateInfo *info,
                                            const VkAllocationCallbacks *allocator,
                                            VkDescriptorUpdateTemplate *out)
{
    size_t bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    CREATE_OR_RETURN(out, bytes);
    (*out)->count = info->descriptorUpdateEntryCount;
    memcpy((*out)->entries, info->pDescriptorUpdateEntries, bytes);
    return VK_SUCCESS;
}

void drv_DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate update,
                                         const VkAllocationCallbacks *allocator)
{
    free(update);
}

void drv_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                         VkDescriptorUpdateTemplate update, const void *data)
{
    for (uint32_t e = 0; e < update->count; e++) {
        const VkDescriptorUpdateTemplateEntry *entry = &update->entries[e];
        for (uint32_t i = 0; i < entry->descriptorCount; i++)
            write_descriptor(device, find_slot(set, entry->dstBinding, entry->dstArrayElement + i),
                             (const char *)data + entry->offset + i * entry->stride);
    }
}
