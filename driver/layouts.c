/* Set and pipeline layouts, in the terms that the compiler takes. */
#include "driver.h"

static wavec_descriptor_type type_of(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: return WAVEC_SAMPLER;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER: return WAVEC_COMBINED_IMAGE_SAMPLER;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return WAVEC_STORAGE_IMAGE;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return WAVEC_UNIFORM_TEXEL_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return WAVEC_STORAGE_TEXEL_BUFFER;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return WAVEC_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return WAVEC_STORAGE_BUFFER;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC: return WAVEC_DYNAMIC_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return WAVEC_DYNAMIC_STORAGE_BUFFER;
    default: return WAVEC_SAMPLED_IMAGE;
    }
}

static uint64_t set_bytes_of(const VkDescriptorSetLayoutCreateInfo *info)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++)
        bytes += (uint64_t)info->pBindings[i].descriptorCount *
                 wavec_descriptor_bytes(type_of(info->pBindings[i].descriptorType));
    return bytes;
}

static VkDescriptorBindingFlags flags_of(const VkDescriptorSetLayoutCreateInfo *info,
                                         uint32_t index)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        drv_find_in_chain(info->pNext, STYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO));
    return flags && flags->bindingCount ? flags->pBindingFlags[index] : 0;
}

/* How many descriptors the binding of variable size could have, or 0 if there is none. */
static uint32_t most_variable_descriptors(const VkDescriptorSetLayoutCreateInfo *info)
{
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        if (!(flags_of(info, i) & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT))
            continue;
        uint64_t stride = wavec_descriptor_bytes(type_of(binding->descriptorType));
        uint64_t others = set_bytes_of(info) - binding->descriptorCount * stride;
        return (uint32_t)((MAX_SET_BYTES - MIN(others, MAX_SET_BYTES)) / stride);
    }
    return 0;
}

void drv_GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                       VkDescriptorSetLayoutSupport *out)
{
    out->supported = set_bytes_of(info) <= MAX_SET_BYTES;
    VkDescriptorSetVariableDescriptorCountLayoutSupport *variable = drv_find_in_chain(
        out->pNext, STYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT));
    if (variable)
        variable->maxVariableDescriptorCount = most_variable_descriptors(info);
}

static int compare_bindings(const void *left, const void *right)
{
    uint32_t a = ((const struct set_binding *)left)->place.binding;
    uint32_t b = ((const struct set_binding *)right)->place.binding;
    return (a > b) - (a < b);
}

static void add_binding(VkDescriptorSetLayout layout, struct set_binding *binding,
                        const VkDescriptorSetLayoutBinding *given)
{
    wavec_descriptor_type type = type_of(given->descriptorType);
    uint32_t stride = wavec_descriptor_bytes(type);
    binding->place = (wavec_binding){
        0, given->binding, type, given->descriptorCount, layout->set_bytes, stride, 0};
    binding->has_fixed_samplers = (type == WAVEC_SAMPLER || type == WAVEC_COMBINED_IMAGE_SAMPLER) &&
                                  given->pImmutableSamplers;
    for (uint32_t i = 0; i < given->descriptorCount; i++) {
        layout->set_bytes += stride;
        if (binding->has_fixed_samplers)
            memcpy(drv_initial_contents(layout) + layout->set_bytes - sizeof(struct VkSampler_T),
                   given->pImmutableSamplers[i], sizeof(struct VkSampler_T));
    }
}

VkResult drv_CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                       const VkAllocationCallbacks *allocator,
                                       VkDescriptorSetLayout *out)
{
    if (set_bytes_of(info) > MAX_SET_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    CREATE_OR_RETURN(out, info->bindingCount * sizeof(struct set_binding) + set_bytes_of(info));
    VkDescriptorSetLayout layout = *out;
    layout->binding_count = info->bindingCount;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        add_binding(layout, &layout->bindings[i], &info->pBindings[i]);
        if (flags_of(info, i) & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT)
            layout->bindings[i].place.flags = WAVEC_PARTIALLY_BOUND;
    }
    qsort(layout->bindings, layout->binding_count, sizeof *layout->bindings, compare_bindings);
    return VK_SUCCESS;
}

void drv_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                    const VkAllocationCallbacks *allocator)
{
    free(layout);
}

static void add_set(VkPipelineLayout layout, uint32_t number, VkDescriptorSetLayout set)
{
    uint32_t dynamic = 0;
    for (uint32_t i = 0; i < set->binding_count; i++) {
        wavec_binding *binding = &layout->bindings[layout->binding_count++];
        *binding = set->bindings[i].place;
        binding->set = number;
        if (drv_is_dynamic(binding->type)) {
            binding->offset = drv_dynamic_offset(number, dynamic);
            dynamic += binding->count;
        }
    }
}

/* The layout of a pipeline library may leave sets out. */
VkResult drv_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    size_t count = 0;
    for (uint32_t set = 0; set < info->setLayoutCount; set++)
        count += info->pSetLayouts[set] ? info->pSetLayouts[set]->binding_count : 0;
    CREATE_OR_RETURN(out, count * sizeof(wavec_binding));
    for (uint32_t set = 0; set < info->setLayoutCount; set++) {
        if (info->pSetLayouts[set])
            add_set(*out, set, info->pSetLayouts[set]);
    }
    return VK_SUCCESS;
}

void drv_DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
                               const VkAllocationCallbacks *allocator)
{
    free(layout);
}
