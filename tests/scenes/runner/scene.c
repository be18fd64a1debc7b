#include "scene.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SIZE = 48, SMALLEST_PUSH_LIMIT = 128 };

typedef struct scene_memory {
    struct scene_memory *older;
    max_align_t bytes[];
} scene_memory;

void *allocate(size_t size)
{
    void *memory = calloc(1, size + 1);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

blob read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    blob content = {0};

    if (!file)
        return content;
    long size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    if (size >= 0 && !fseek(file, 0, SEEK_SET)) {
        content.bytes = allocate((size_t)size);
        content.size = fread(content.bytes, 1, (size_t)size, file);
    }
    fclose(file);
    return content;
}

scene *scene_create(void)
{
    scene *s = allocate(sizeof *s);
    s->width = s->height = DEFAULT_SIZE;
    s->tolerance = 1e-5;
    return s;
}

void scene_destroy(scene *s)
{
    while (s->memory) {
        scene_memory *older = s->memory->older;
        free(s->memory);
        s->memory = older;
    }
    free(s);
}

blob scene_allocate(scene *s, size_t size)
{
    scene_memory *memory = allocate(sizeof *memory + size);
    memory->older = s->memory;
    s->memory = memory;
    return (blob){memory->bytes, size};
}

pass *scene_add_pass(scene *s)
{
    pass *p = &s->passes[s->pass_count++];
    p->topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    p->viewport_count = p->layers = p->samples = 1;
    p->depth = NO_TARGET;
    p->push_size = SMALLEST_PUSH_LIMIT;
    p->tests.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
    return p;
}

uint32_t scene_add_target(scene *s, const pass *p, texel_format format)
{
    s->targets[s->target_count] = (target){format, .samples = p->samples, .layers = p->layers};
    return s->target_count++;
}

void pass_add_colour(pass *p, uint32_t index)
{
    p->blends[p->colour_count].colorWriteMask = 0xf;
    p->colours[p->colour_count++] = index;
}

resource *pass_add_resource(pass *p, VkDescriptorType type, uint32_t set, uint32_t binding)
{
    resource *r = &p->resources[p->resource_count];
    bool continues = p->resource_count++ && r[-1].set == set && r[-1].binding == binding;

    *r = (resource){.set = set,
                    .binding = binding,
                    .element = continues ? r[-1].element + 1 : 0,
                    .type = type,
                    .target = NO_TARGET,
                    .view = VK_IMAGE_VIEW_TYPE_2D,
                    .layers = 1,
                    .levels = 1,
                    .samples = 1,
                    .filter = VK_FILTER_LINEAR};
    return r;
}

double scene_random(scene *s)
{
    s->random = s->random * 6364136223846793005u + 1442695040888963407u;
    return ldexp((double)((s->random ^ s->random >> 29) >> 11), -53);
}

void scene_random_texel(scene *s, const texel_format *f, void *texel)
{
    double values[4] = {0};
    for (uint32_t i = 0; i < f->channel_count; i++)
        values[i] = format_spread(f, i, scene_random(s));
    format_encode(f, values, texel);
}

VkExtent3D resource_level_extent(const resource *r, uint32_t level)
{
    VkExtent3D e = {r->extent.width >> level, r->extent.height >> level, r->extent.depth >> level};
    return (VkExtent3D){e.width + !e.width, e.height + !e.height, e.depth + !e.depth};
}

size_t resource_level_size(const resource *r, uint32_t level)
{
    VkExtent3D e = resource_level_extent(r, level);
    return (size_t)e.width * e.height * e.depth * r->layers * r->format.size;
}

/* Each channel has one period along each axis, so the image has no seam where it repeats. */
static char *paint_layer(const texel_format *f, VkExtent3D e, const double phases[4], char *texel)
{
    const double turn = 2 * acos(-1);

    for (uint32_t i = 0; i < e.width * e.height * e.depth; i++, texel += f->size) {
        uint32_t column = i % e.width, row = i / e.width % e.height, slice = i / e.width / e.height;
        double x = (column + 0.5) / e.width, y = (row + 0.5) / e.height;
        double z = (slice + 0.5) / e.depth;
        double along[4] = {x + z, y - z, x + y, x - y}, values[4] = {0};
        for (uint32_t c = 0; c < f->channel_count; c++)
            values[c] = format_spread(f, c, 0.55 + 0.4 * sin(turn * (along[c] + phases[c])));
        format_encode(f, values, texel);
    }
    return texel;
}

void scene_paint(scene *s, resource *r)
{
    double start[4], phases[4];
    size_t size = 0;

    for (uint32_t level = 0; level < r->levels; level++)
        size += resource_level_size(r, level);
    r->data = scene_allocate(s, size);
    for (uint32_t c = 0; c < 4; c++)
        start[c] = scene_random(s);

    char *texel = r->data.bytes;
    for (uint32_t level = 0; level < r->levels; level++) {
        for (uint32_t layer = 0; layer < r->layers; layer++) {
            for (uint32_t c = 0; c < 4; c++)
                phases[c] = start[c] + 0.03 * level + 0.07 * layer;
            texel = paint_layer(&r->format, resource_level_extent(r, level), phases, texel);
        }
    }
}
