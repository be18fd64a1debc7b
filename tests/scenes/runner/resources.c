/* A scene's images, buffers and descriptors, and the way back from them to pictures. */
#include "renderer.h"

#include <stdio.h>
#include <string.h>

enum { WORDS_PER_ROW = 16, DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1 };

static const VkClearColorValue background = {.float32 = {0.125f, 0.125f, 0.25f, 0.75f}};
static const VkImageUsageFlags transfers =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

static result *add_result(renderer *r, const char *kind, uint32_t number, texel_format format,
                          uint32_t width, uint32_t height)
{
    if (r->result_count == MAX_PICTURES)
        gpu_fail(r->gpu, "the scene has more than %d pictures", MAX_PICTURES);

    result *added = &r->results[r->result_count++];
    added->picture = (picture){.format = format, .width = width, .height = height};
    snprintf(added->picture.name, sizeof added->picture.name, "%s%u", kind, number);
    return added;
}

static void clear_image(const gpu *g, VkImage image, const texel_format *f, uint32_t layers)
{
    VkImageSubresourceRange all = {f->aspects, 0, 1, 0, layers};

    if (f->aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        vkCmdClearColorImage(g->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                             format_is_integer(f) ? &(VkClearColorValue){{0}} : &background, 1,
                             &all);
    else
        vkCmdClearDepthStencilImage(g->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                                    &(VkClearDepthStencilValue){1, 0}, 1, &all);
}

static void upload(gpu *g, const resource *from, VkImage image)
{
    VkBuffer staging = gpu_new_buffer(g, from->data.bytes, from->data.size).handle;
    VkBufferImageCopy copy = {0};

    for (uint32_t level = 0; level < from->levels; level++) {
        copy.imageSubresource =
            (VkImageSubresourceLayers){from->format.aspects, level, 0, from->layers};
        copy.imageExtent = resource_level_extent(from, level);
        vkCmdCopyBufferToImage(g->commands, staging, image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        copy.bufferOffset += resource_level_size(from, level);
    }
}

static VkImage new_target_image(renderer *r, const target *t, uint32_t samples)
{
    bool is_colour = t->format.aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo info = {INFO(IMAGE_CREATE_INFO),
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = t->format.vulkan,
                              .extent = {r->scene->width, r->scene->height, 1},
                              .mipLevels = 1,
                              .arrayLayers = t->layers,
                              .samples = samples,
                              .usage = transfers | VK_IMAGE_USAGE_SAMPLED_BIT |
                                       VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                                       (is_colour ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                  : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)};
    return gpu_new_image(r->gpu, &info, t->format.aspects);
}

void create_targets(renderer *r)
{
    for (uint32_t i = 0; i < r->scene->target_count; i++) {
        const target *t = &r->scene->targets[i];
        resource content = {.data = t->content,
                            .format = t->format,
                            .extent = {r->scene->width, r->scene->height, 1},
                            .layers = t->layers,
                            .levels = 1};

        r->targets[i] = new_target_image(r, t, t->samples);
        if (t->content.size)
            upload(r->gpu, &content, r->targets[i]);
        else
            clear_image(r->gpu, r->targets[i], &t->format, t->layers);
    }
}

static VkImageView new_view(gpu *g, VkImage image, VkImageViewType type, VkFormat format,
                            VkImageSubresourceRange range)
{
    VkImageViewCreateInfo info = {INFO(IMAGE_VIEW_CREATE_INFO), .image = image, .viewType = type,
                                  .format = format, .subresourceRange = range};
    VkImageView view;
    CREATE(g, ImageView, IMAGE_VIEW, &info, &view);
    return view;
}

VkImageView view_attachment(renderer *r, uint32_t index, bool is_input)
{
    const target *t = &r->scene->targets[index];
    VkImageAspectFlags all = t->format.aspects, first = all & -all;

    return new_view(r->gpu, r->targets[index],
                    t->layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                    t->format.vulkan,
                    (VkImageSubresourceRange){is_input ? first : all, 0, 1, 0, t->layers});
}

static void bind_alternate_tiles(gpu *g, VkImage image, VkExtent3D extent)
{
    VkSparseImageMemoryRequirements sparse;
    VkMemoryRequirements needs;
    uint32_t count = 1;

    vkGetImageMemoryRequirements(g->device, image, &needs);
    vkGetImageSparseMemoryRequirements(g->device, image, &count, &sparse);
    needs.size = needs.alignment;

    VkExtent3D tile = sparse.formatProperties.imageGranularity;
    for (uint32_t row = 0; row < extent.height / tile.height; row++) {
        for (uint32_t column = row % 2; column < extent.width / tile.width; column += 2) {
            VkSparseImageMemoryBind bind = {
                .subresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT},
                .offset = {(int32_t)(column * tile.width), (int32_t)(row * tile.height), 0},
                .extent = tile,
                .memory = gpu_allocate(g, needs, 0)};
            VkBindSparseInfo info = {INFO(BIND_SPARSE_INFO), .imageBindCount = 1,
                                     .pImageBinds =
                                         &(VkSparseImageMemoryBindInfo){image, 1, &bind}};
            CHECK(g, vkQueueBindSparse(g->queue, 1, &info, VK_NULL_HANDLE));
        }
    }
    CHECK(g, vkQueueWaitIdle(g->queue));
}

static VkImageType image_type(VkImageViewType view)
{
    if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

static VkImageView create_image(renderer *r, const resource *from)
{
    bool is_cube =
        from->view == VK_IMAGE_VIEW_TYPE_CUBE || from->view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    bool is_storage = from->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    VkImageCreateFlags sparse =
        VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT;
    VkImageCreateInfo info = {
        INFO(IMAGE_CREATE_INFO),
        .flags = (is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0) | (from->is_sparse * sparse),
        .imageType = image_type(from->view),
        .format = from->format.vulkan,
        .extent = from->extent,
        .mipLevels = from->levels,
        .arrayLayers = from->layers,
        .samples = from->samples,
        .usage =
            transfers | (is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)};
    VkImage image = gpu_new_image(r->gpu, &info, from->format.aspects);

    if (from->is_sparse)
        bind_alternate_tiles(r->gpu, image, from->extent);
    if (from->samples > 1)
        clear_image(r->gpu, image, &from->format, from->layers);
    else
        upload(r->gpu, from, image);
    if (from->is_result) {
        result *kept = add_result(r, "image", from->binding, from->format, from->extent.width,
                                  from->extent.height * from->layers);
        kept->image = image;
        kept->aspect = from->format.aspects;
        kept->layers = from->layers;
    }
    return new_view(
        r->gpu, image, from->view, from->format.vulkan,
        (VkImageSubresourceRange){from->format.aspects, 0, from->levels, 0, from->layers});
}

static VkSampler create_sampler(gpu *g, const resource *from, float bias)
{
    VkSamplerCreateInfo info = {
        INFO(SAMPLER_CREATE_INFO),       .magFilter = from->filter,
        .minFilter = from->filter,       .mipmapMode = (VkSamplerMipmapMode)from->filter,
        .addressModeU = from->wrap,      .addressModeV = from->wrap,
        .addressModeW = from->wrap,      .mipLodBias = bias,
        .compareEnable = from->compares, .compareOp = VK_COMPARE_OP_LESS,
        .maxLod = VK_LOD_CLAMP_NONE};
    VkSampler sampler;
    CREATE(g, Sampler, SAMPLER, &info, &sampler);
    return sampler;
}

static VkBuffer create_buffer(renderer *r, const resource *from)
{
    gpu_buffer buffer = gpu_new_buffer(r->gpu, from->data.bytes, from->data.size);
    uint32_t rows = (uint32_t)from->data.size / 4 / WORDS_PER_ROW;

    if (from->is_result)
        add_result(r, "buffer", from->binding, from->format, WORDS_PER_ROW, rows)->buffer = buffer;
    return buffer.handle;
}

static void write_descriptor(renderer *r, const resource *from, VkDescriptorSet set)
{
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {INFO(WRITE_DESCRIPTOR_SET),  .dstSet = set,
                                  .dstBinding = from->binding, .dstArrayElement = from->element,
                                  .descriptorCount = 1,        .descriptorType = from->type,
                                  .pImageInfo = &image,        .pBufferInfo = &buffer};

    if (from->type == VK_DESCRIPTOR_TYPE_SAMPLER ||
        from->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        image.sampler = create_sampler(r->gpu, from, r->scene->shift[2]);
    if (from->target != NO_TARGET)
        image.imageView = view_attachment(r, from->target, true);
    else if (from->extent.width)
        image.imageView = create_image(r, from);
    else if (from->data.size)
        buffer.buffer = create_buffer(r, from);
    vkUpdateDescriptorSets(r->gpu->device, 1, &write, 0, NULL);
}

static VkDescriptorSetLayout create_set_layout(gpu *g, const pass *p, uint32_t set)
{
    VkDescriptorSetLayoutBinding bindings[MAX_RESOURCES];
    VkDescriptorSetLayoutCreateInfo info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = bindings};
    VkDescriptorSetLayout layout;

    for (const resource *r = p->resources; r != p->resources + p->resource_count; r++) {
        bool is_input = r->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        if (r->set != set)
            continue;
        info.bindingCount += !r->element;
        bindings[info.bindingCount - 1] = (VkDescriptorSetLayoutBinding){
            r->binding, r->type, r->element + 1,
            is_input ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL_GRAPHICS, NULL};
    }
    CREATE(g, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &info, &layout);
    return layout;
}

static void allocate_sets(gpu *g, uint32_t count, const VkDescriptorSetLayout *layouts,
                          VkDescriptorSet *sets)
{
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPES];
    VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = count,
                                       .poolSizeCount = DESCRIPTOR_TYPES, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {INFO(DESCRIPTOR_SET_ALLOCATE_INFO),
                                        .descriptorSetCount = count, .pSetLayouts = layouts};

    for (uint32_t type = 0; type < DESCRIPTOR_TYPES; type++)
        sizes[type] = (VkDescriptorPoolSize){type, MAX_RESOURCES};
    CREATE(g, DescriptorPool, DESCRIPTOR_POOL, &pool, &info.descriptorPool);
    CHECK(g, vkAllocateDescriptorSets(g->device, &info, sets));
}

descriptors create_resources(renderer *r, const pass *p)
{
    descriptors d = {.set_count = 1};
    VkDescriptorSetLayout set_layouts[MAX_SETS];

    for (uint32_t i = 0; i < p->resource_count; i++) {
        if (p->resources[i].set >= d.set_count)
            d.set_count = p->resources[i].set + 1;
    }
    for (uint32_t set = 0; set < d.set_count; set++)
        set_layouts[set] = create_set_layout(r->gpu, p, set);

    VkPushConstantRange push = {VK_SHADER_STAGE_ALL_GRAPHICS, 0, p->push_size};
    VkPipelineLayoutCreateInfo info = {INFO(PIPELINE_LAYOUT_CREATE_INFO),
                                       .setLayoutCount = d.set_count, .pSetLayouts = set_layouts,
                                       .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    CREATE(r->gpu, PipelineLayout, PIPELINE_LAYOUT, &info, &d.layout);
    allocate_sets(r->gpu, d.set_count, set_layouts, d.sets);
    for (uint32_t i = 0; i < p->resource_count; i++)
        write_descriptor(r, &p->resources[i], d.sets[p->resources[i].set]);
    return d;
}

void bind_resources(gpu *g, const pass *p, const descriptors *d)
{
    uint64_t words[PUSH_BYTES / 8];

    memcpy(words, p->push, sizeof words);
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        if (p->pointers_pushed >> i & 1)
            words[i] = gpu_address(g, gpu_new_buffer(g, p->pointee.bytes, p->pointee.size).handle);
    }
    vkCmdPushConstants(g->commands, d->layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, p->push_size,
                       words);
    vkCmdBindDescriptorSets(g->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, d->layout, 0,
                            d->set_count, d->sets, 0, NULL);
}

static VkImage resolve(renderer *r, const target *t, VkImage samples)
{
    VkImage image = new_target_image(r, t, 1);
    VkImageSubresourceLayers all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, t->layers};
    VkImageResolve region = {.srcSubresource = all,
                             .dstSubresource = all,
                             .extent = {r->scene->width, r->scene->height, 1}};

    vkCmdResolveImage(r->gpu->commands, samples, VK_IMAGE_LAYOUT_GENERAL, image,
                      VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    return image;
}

/* Multisampled colours are resolved. Multisampled depth shows only in what it hides. */
static void add_target_results(renderer *r, uint32_t index)
{
    static const char *const names[] = {"colour", "depth", "stencil"};
    const target *t = &r->scene->targets[index];

    for (uint32_t bit = 0; bit < (t->samples > 1 ? 1 : COUNT_OF(names)); bit++) {
        VkImageAspectFlags aspect = t->format.aspects & 1u << bit;
        if (!aspect)
            continue;
        result *added = add_result(r, names[bit], index, format_of_aspect(&t->format, aspect),
                                   r->scene->width, r->scene->height * t->layers);
        added->image = t->samples > 1 ? resolve(r, t, r->targets[index]) : r->targets[index];
        added->aspect = aspect;
        added->layers = t->layers;
    }
}

static void download(gpu *g, result *from)
{
    const picture *p = &from->picture;
    VkBufferImageCopy copy = {.imageSubresource = {from->aspect, 0, 0, from->layers},
                              .imageExtent = {p->width, p->height / from->layers, 1}};

    from->buffer = gpu_new_buffer(g, NULL, (size_t)p->width * p->height * p->format.size);
    vkCmdCopyImageToBuffer(g->commands, from->image, VK_IMAGE_LAYOUT_GENERAL, from->buffer.handle,
                           1, &copy);
}

album *collect_results(renderer *r)
{
    gpu_barrier(r->gpu);
    for (uint32_t i = 0; i < r->scene->target_count; i++)
        add_target_results(r, i);
    gpu_barrier(r->gpu);
    for (uint32_t i = 0; i < r->result_count; i++) {
        if (r->results[i].image)
            download(r->gpu, &r->results[i]);
    }
    gpu_run(r->gpu);

    album *a = album_create();
    for (uint32_t i = 0; i < r->result_count; i++)
        a = album_add(a, r->results[i].picture, r->results[i].buffer.bytes);
    return a;
}
