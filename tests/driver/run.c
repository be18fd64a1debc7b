#include "run.h"

#include "vulkan/gpu.h"

#include <string.h>

enum { MAX_OBJECTS = 64, STAGING_BYTES = 4096, SAMPLERS = COMPARING + 1 };

typedef struct prober {
    gpu *gpu;
    bool is_reference;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkSampler samplers[SAMPLERS];
    gpu_buffer buffers[MAX_OBJECTS]; /* by binding */
    uint32_t random;
} prober;

/* Full of floats between 0 and 1, or else of any bits that no format takes for a NaN. */
static gpu_buffer new_buffer(prober *p, VkDeviceSize size, VkFormat format)
{
    bool has_floats = format == VK_FORMAT_R32_SFLOAT || format == VK_FORMAT_R32G32_SFLOAT ||
                      format == VK_FORMAT_R32G32B32A32_SFLOAT || format == VK_FORMAT_D32_SFLOAT;
    gpu_buffer buffer = gpu_new_buffer(p->gpu, NULL, size);

    for (VkDeviceSize at = 0; at < size; at += 4) {
        p->random = p->random * 1664525 + 1013904223;
        uint32_t bits = (p->random ^ p->random >> 15) & 0xfbfffbff;
        float fraction = (float)(bits >> 8) / (1 << 24);
        memcpy((char *)buffer.bytes + at, has_floats ? (void *)&fraction : &bits, 4);
    }
    return buffer;
}

static void fill_image(prober *p, const resource *r, VkImage handle, VkImageSubresourceRange all)
{
    const gpu *g = p->gpu;
    VkBuffer staging = new_buffer(p, STAGING_BYTES, r->format).handle;

    if (r->is_multisampled) {
        VkClearColorValue colour = {.float32 = {0.2f, 0.4f, 0.6f, 0.8f}};
        vkCmdClearColorImage(g->commands, handle, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &all);
        return;
    }
    for (uint32_t level = 0; level < r->levels; level++) {
        VkBufferImageCopy copy = {.bufferOffset = 80 * level,
                                  .imageSubresource = {all.aspectMask, level, 0, r->layers},
                                  .imageExtent = {r->extent.width >> level,
                                                  ((r->extent.height - 1) >> level) + 1,
                                                  ((r->extent.depth - 1) >> level) + 1}};
        vkCmdCopyBufferToImage(g->commands, staging, handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    }
}

static VkImageView new_image(prober *p, const resource *r)
{
    bool is_cube = r->view == VK_IMAGE_VIEW_TYPE_CUBE || r->view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        INFO(IMAGE_CREATE_INFO),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = r->extent.depth > 1    ? VK_IMAGE_TYPE_3D
                     : r->extent.height > 1 ? VK_IMAGE_TYPE_2D
                                            : VK_IMAGE_TYPE_1D,
        .format = r->format,
        .extent = r->extent,
        .mipLevels = r->levels,
        .arrayLayers = r->layers,
        .samples = r->is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (r->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                              : VK_IMAGE_USAGE_SAMPLED_BIT)};
    VkImageAspectFlags aspect =
        r->sampler == COMPARING ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageViewCreateInfo view = {INFO(IMAGE_VIEW_CREATE_INFO),
                                  .image = gpu_new_image(p->gpu, &info, aspect),
                                  .viewType = r->view, .format = r->format,
                                  .subresourceRange = {aspect, 0, r->levels, 0, r->layers}};
    VkImageView handle;

    CREATE(p->gpu, ImageView, IMAGE_VIEW, &view, &handle);
    fill_image(p, r, view.image, view.subresourceRange);
    return handle;
}

static VkSampler new_sampler(gpu *g, sampler_kind kind)
{
    static const VkSamplerAddressMode modes[] = {
        VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VkFilter filter = kind == NEAREST_MIRROR ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerCreateInfo info = {INFO(SAMPLER_CREATE_INFO),
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode = (VkSamplerMipmapMode)filter,
                                .addressModeU = modes[kind],
                                .addressModeV = modes[kind],
                                .addressModeW = modes[kind],
                                .compareEnable = kind == COMPARING,
                                .compareOp = VK_COMPARE_OP_LESS,
                                .maxLod = VK_LOD_CLAMP_NONE,
                                .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
    VkSampler sampler;
    CREATE(g, Sampler, SAMPLER, &info, &sampler);
    return sampler;
}

/* Amber, for one, asks this before it runs even a compute shader. */
static void check_required_attachment(gpu *g)
{
    VkFormatProperties p;
    vkGetPhysicalDeviceFormatProperties(g->physical, VK_FORMAT_B8G8R8A8_UNORM, &p);
    if (!(p.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT))
        gpu_fail(g, "the device lacks a required attachment format");
}

static void create_layouts(prober *p)
{
    VkDescriptorSetLayoutBinding bindings[MAX_OBJECTS];
    for (uint32_t i = 0; i < resource_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, resources[i].type, resources[i].count,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    p->set =
        gpu_new_compute_set(p->gpu, bindings, resource_count, sizeof(VkDeviceAddress), &p->layout);
}

static resource adapt(const prober *p, resource r)
{
    if (p->is_reference && r.format == VK_FORMAT_R64_UINT)
        r.format = VK_FORMAT_R32G32_UINT;
    return r;
}

static void create_descriptor(prober *p, uint32_t binding, uint32_t element)
{
    resource adapted = adapt(p, resources[binding]);
    const resource *r = &adapted;
    VkDescriptorImageInfo of_image = {p->samplers[r->sampler + element],
                                      .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo of_buffer = {.range = BUFFER_BYTES};
    VkBufferView of_texels;
    VkWriteDescriptorSet write = {
        INFO(WRITE_DESCRIPTOR_SET), .dstSet = p->set,          .dstBinding = binding,
        .dstArrayElement = element, .descriptorCount = 1,      .descriptorType = r->type,
        .pImageInfo = &of_image,    .pBufferInfo = &of_buffer, .pTexelBufferView = &of_texels};

    if (r->levels) {
        of_image.imageView = new_image(p, r);
    } else if (r->type != VK_DESCRIPTOR_TYPE_SAMPLER) {
        gpu_buffer buffer = new_buffer(p, BUFFER_BYTES + 2 * DYNAMIC_OFFSET, r->format);
        VkBufferViewCreateInfo view = {INFO(BUFFER_VIEW_CREATE_INFO), .buffer = buffer.handle,
                                       .format = r->format, .offset = DYNAMIC_OFFSET,
                                       .range = BUFFER_BYTES};
        CREATE(p->gpu, BufferView, BUFFER_VIEW, &view, &of_texels);
        of_buffer.buffer = buffer.handle;
        if (!element)
            p->buffers[binding] = buffer;
    }
    vkUpdateDescriptorSets(p->gpu->device, 1, &write, 0, NULL);
}

static void run_probe(const prober *p, VkShaderModule shader, uint32_t index,
                      probe_results *results)
{
    static const uint32_t offsets[] = {DYNAMIC_OFFSET, 2 * DYNAMIC_OFFSET};
    gpu *g = p->gpu;
    VkSpecializationInfo chosen = {1, &(VkSpecializationMapEntry){0, 0, sizeof index}, sizeof index,
                                   &index};
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE_INFO), .layout = p->layout,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader, .pName = "main", .pSpecializationInfo = &chosen}};
    VkDeviceAddress address = gpu_address(g, p->buffers[1].handle);
    VkPipeline pipeline;

    if (vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline))
        gpu_fail(g, "%s does not compile", probes[index].glsl);
    vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, p->layout, 0, 1, &p->set,
                            2, offsets);
    vkCmdPushConstants(g->commands, p->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address,
                       &address);
    vkCmdDispatch(g->commands, 1, 1, 1);
    gpu_run(g);
    memcpy(results, p->buffers[0].bytes, sizeof *results);
    vkDestroyPipeline(g->device, pipeline, NULL);
}

void run_probes(const uint32_t *words, size_t size, bool is_reference, probe_results *results)
{
    gpu g = {0};
    prober p = {.gpu = &g, .is_reference = is_reference};

    gpu_create_instance(&g);
    gpu_open(&g, VK_QUEUE_COMPUTE_BIT, true);
    check_required_attachment(&g);
    create_layouts(&p);
    for (sampler_kind kind = LINEAR_REPEAT; kind <= COMPARING; kind++)
        p.samplers[kind] = new_sampler(&g, kind);
    for (uint32_t binding = 0; binding < resource_count; binding++) {
        for (uint32_t element = 0; element < resources[binding].count; element++)
            create_descriptor(&p, binding, element);
    }
    gpu_run(&g);

    VkShaderModule shader = gpu_new_shader(&g, words, size);
    for (uint32_t i = 0; i < probe_count; i++)
        run_probe(&p, shader, i, &results[i]);
    gpu_close(&g);
    gpu_destroy_instance(&g);
}
