#include "directives.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERTICES_PER_BUFFER = 512 };

/* The names of Vulkan's values, in order. */
static const char topologies[] = "points lines line-strip triangles triangle-strip triangle-fan "
                                 "lines-adjacency line-strip-adjacency triangles-adjacency "
                                 "triangle-strip-adjacency";
static const char comparisons[] =
    "never less equal less-or-equal greater not-equal greater-or-equal always";
static const char stencil_operations[] = "keep zero replace increment decrement invert";
static const char blend_operations[] = "add subtract reverse-subtract min max";
static const char blend_factors[] =
    "0 1 source 1-source target 1-target source.a 1-source.a target.a 1-target.a constant "
    "1-constant constant.a 1-constant.a saturate second 1-second second.a 1-second.a";
static const char view_types[] = "1d 2d 3d cube 1d-array 2d-array cube-array";

/* Words */

void reader_fail(const reader *r, const char *problem, const char *word)
{
    fprintf(stderr, "%s:%u: %s %s\n", r->path, r->line, problem, word);
    exit(EXIT_FAILURE);
}

static char *take(reader *r, uint32_t index)
{
    if (index >= r->word_count)
        reader_fail(r, "the line ends", "too soon");
    char *word = r->words[index];
    memmove(&r->words[index], &r->words[index + 1], (--r->word_count - index) * sizeof word);
    return word;
}

/* Takes KEY=VALUE, or a bare KEY, from anywhere in the line. */
static const char *option(reader *r, const char *key, const char *otherwise)
{
    size_t length = strlen(key);
    for (uint32_t i = 0; i < r->word_count; i++) {
        if (strcspn(r->words[i], "=") == length && !strncmp(r->words[i], key, length)) {
            const char *rest = take(r, i) + length;
            return rest + (*rest == '=');
        }
    }
    return otherwise;
}

static bool flag(reader *r, const char *key)
{
    return option(r, key, NULL);
}

static double real(const reader *r, const char *word)
{
    char *end;
    double value = strtod(word, &end);
    if (end == word || *end)
        reader_fail(r, "expected a number, not", word);
    return value;
}

static uint32_t below(const reader *r, const char *word, double limit)
{
    double value = real(r, word);
    if (!(value >= 0 && value < limit) || value != floor(value))
        reader_fail(r, "out of range:", word);
    return (uint32_t)value;
}

static uint32_t whole(const reader *r, const char *word)
{
    return below(r, word, 0x1p32);
}

static uint32_t choice(const reader *r, const char *word, const char *names)
{
    const char *name = names;
    for (uint32_t index = 0; *name; index++) {
        size_t length = strcspn(name, " ");
        if (length == strlen(word) && !strncmp(name, word, length))
            return index;
        name += length + (name[length] == ' ');
    }
    reader_fail(r, "expected one of:", names);
}

static texel_format format(const reader *r, const char *word)
{
    texel_format f = format_named(word);
    if (!f.vulkan)
        reader_fail(r, "unknown format", word);
    return f;
}

static void need_room(const reader *r, uint32_t count, uint32_t limit, const char *things)
{
    if (count >= limit)
        reader_fail(r, "too many", things);
}

static blob random_floats(scene *s, uint32_t count)
{
    blob data = scene_allocate(s, count * sizeof(float));
    for (uint32_t i = 0; i < count; i++)
        ((float *)data.bytes)[i] = (float)scene_random(s);
    return data;
}

/* The scene as a whole */

static void read_size(reader *r)
{
    r->scene->width = whole(r, take(r, 0));
    r->scene->height = whole(r, take(r, 0));
}

static void read_tolerance(reader *r)
{
    r->scene->outliers = whole(r, option(r, "outliers", "0"));
    if (r->word_count)
        r->scene->tolerance = real(r, take(r, 0));
}

static void read_since(reader *r)
{
    const char *chip = take(r, 0);
    r->scene->since = whole(r, chip + strspn(chip, "gfx"));
}

static void read_robust(reader *r)
{
    r->scene->is_robust = true;
}

/* Vertices */

static void read_topology(reader *r)
{
    r->pass->last_vertex_provokes = flag(r, "last-provokes");
    r->pass->topology = choice(r, take(r, 0), topologies);
}

static void read_patches(reader *r)
{
    r->pass->topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    r->pass->patch_size = whole(r, take(r, 0));
}

static vertex_buffer *add_buffer(reader *r)
{
    need_room(r, r->pass->buffer_count, MAX_ATTRIBUTES, "vertex buffers");
    return &r->pass->buffers[r->pass->buffer_count++];
}

static void read_vertices(reader *r)
{
    vertex_buffer *b = add_buffer(r);
    const char *divisor = option(r, "divisor", NULL);

    b->is_raw = flag(r, "raw");
    b->is_per_instance = divisor;
    b->divisor = divisor ? whole(r, divisor) : 1;
    b->offset = whole(r, option(r, "offset", "0"));
    b->stride = whole(r, option(r, "stride", "0"));
    b->data.size = whole(r, option(r, "bytes", "0"));
}

/* An attribute follows the one before it in its buffer, at the alignment that Vulkan asks for. */
static uint32_t next_offset(const pass *p, const texel_format *f)
{
    const attribute *last = p->attribute_count ? &p->attributes[p->attribute_count - 1] : NULL;
    uint32_t alignment = f->is_packed ? f->size : f->channels[0].bits / 8;

    if (!last || last->buffer != p->buffer_count - 1)
        return 0;
    return (last->offset + last->format.size + alignment - 1) / alignment * alignment;
}

static void read_attribute(reader *r)
{
    pass *p = r->pass;
    uint32_t location = whole(r, take(r, 0));

    if (!p->buffer_count)
        add_buffer(r);
    do {
        texel_format f = format(r, take(r, 0));
        attribute a = {location, p->buffer_count - 1, next_offset(p, &f), f};
        need_room(r, p->attribute_count, MAX_ATTRIBUTES, "attributes");
        p->attributes[p->attribute_count++] = a;
        location += f.size > 16 ? 2 : 1;
    } while (r->word_count);
}

static void fill_vertex_buffer(scene *s, pass *p, uint32_t index)
{
    vertex_buffer *b = &p->buffers[index];
    uint32_t end = 0;

    for (const attribute *a = p->attributes; a != p->attributes + p->attribute_count; a++)
        end = a->buffer == index ? a->offset + a->format.size : end;
    if (!b->stride)
        b->stride = (end + 7) & ~7u;

    size_t size = b->data.size;
    b->data = scene_allocate(s, (size_t)VERTICES_PER_BUFFER * b->stride + end);
    for (size_t i = 0; b->is_raw && i < b->data.size; i++)
        ((uint8_t *)b->data.bytes)[i] = (uint8_t)(256 * scene_random(s));
    for (const attribute *a = p->attributes; a != p->attributes + p->attribute_count; a++) {
        for (size_t i = 0; a->buffer == index && !b->is_raw && i < VERTICES_PER_BUFFER; i++)
            scene_random_texel(s, &a->format, (char *)b->data.bytes + i * b->stride + a->offset);
    }
    if (size && size < b->data.size)
        b->data.size = size;
}

static void read_indices(reader *r)
{
    pass *p = r->pass;
    p->index_type = choice(r, take(r, 0), "u16 u32");

    size_t size = (size_t)2 << p->index_type;
    p->indices = scene_allocate(r->scene, r->word_count * size);
    for (char *at = p->indices.bytes; r->word_count; at += size) {
        const char *word = take(r, 0);
        uint32_t index = strcmp(word, "restart") != 0 ? whole(r, word) : UINT32_MAX;
        p->restarts |= index == UINT32_MAX;
        memcpy(at, &index, size);
    }
}

static void read_draw(reader *r)
{
    need_room(r, r->pass->draw_count, MAX_DRAWS, "draws");
    draw *d = &r->pass->draws[r->pass->draw_count++];

    r->pass->is_indirect |= flag(r, "indirect");
    d->instances = whole(r, option(r, "instances", "1"));
    d->first = whole(r, option(r, "first", "0"));
    d->first_instance = whole(r, option(r, "first-instance", "0"));
    d->vertex_offset = (int32_t)real(r, option(r, "vertex-offset", "0"));
    d->count = whole(r, take(r, 0));
}

/* Rasterisation */

static void read_viewports(reader *r)
{
    r->pass->viewport_count = below(r, take(r, 0), MAX_VIEWPORTS + 1);
}

static void read_layers(reader *r)
{
    r->pass->view_mask = whole(r, option(r, "views", "0"));
    r->pass->layers = whole(r, take(r, 0));
}

static void read_cull(reader *r)
{
    r->pass->cull = choice(r, take(r, 0), "none front back");
}

static void read_polygons(reader *r)
{
    r->pass->polygon_mode = choice(r, take(r, 0), "filled lines");
}

static void read_samples(reader *r)
{
    r->pass->shades_samples = flag(r, "shade-each");
    r->pass->alpha_to_coverage = flag(r, "alpha-to-coverage");
    r->pass->samples = whole(r, take(r, 0));
}

static void read_shading_rate(reader *r)
{
    r->pass->takes_primitive_rate = flag(r, "per-primitive");
    r->pass->shading_rate.width = whole(r, take(r, 0));
    r->pass->shading_rate.height = whole(r, take(r, 0));
}

static void read_no_fragment_shader(reader *r)
{
    r->lacks_fragment_shader = true;
}

/* Targets */

/* A format for a new target, @N for an earlier one, or none. */
static uint32_t take_target(reader *r)
{
    const char *word = take(r, 0);
    if (!strcmp(word, "none"))
        return NO_TARGET;
    if (*word == '@')
        return below(r, word + 1, r->scene->target_count);
    need_room(r, r->scene->target_count, MAX_TARGETS, "targets");
    return scene_add_target(r->scene, r->pass, format(r, word));
}

static void read_colour(reader *r)
{
    uint32_t mask = below(r, option(r, "mask", "15"), 16);
    do {
        need_room(r, r->pass->colour_count, MAX_COLOURS, "colours");
        pass_add_colour(r->pass, take_target(r));
        r->pass->blends[r->pass->colour_count - 1].colorWriteMask = mask;
    } while (r->word_count);
}

static void read_blend(reader *r)
{
    if (!r->pass->colour_count)
        reader_fail(r, "blend must follow", "colour");
    VkPipelineColorBlendAttachmentState *b = &r->pass->blends[r->pass->colour_count - 1];

    b->blendEnable = true;
    b->srcAlphaBlendFactor = b->srcColorBlendFactor = choice(r, take(r, 0), blend_factors);
    b->alphaBlendOp = b->colorBlendOp = choice(r, take(r, 0), blend_operations);
    b->dstAlphaBlendFactor = b->dstColorBlendFactor = choice(r, take(r, 0), blend_factors);
}

static void read_depth(reader *r)
{
    VkPipelineDepthStencilStateCreateInfo *tests = &r->pass->tests;

    tests->depthTestEnable = true;
    tests->depthWriteEnable = !flag(r, "read-only");
    tests->depthCompareOp = choice(r, option(r, "test", "less"), comparisons);
    r->pass->depth = take_target(r);
}

static void read_stencil(reader *r)
{
    VkStencilOpState *face = &r->pass->tests.front;

    face->compareOp = choice(r, option(r, "test", "always"), comparisons);
    face->passOp = choice(r, option(r, "pass", "keep"), stencil_operations);
    face->depthFailOp = choice(r, option(r, "hidden", "keep"), stencil_operations);
    face->reference = whole(r, option(r, "reference", "0"));
    face->compareMask = face->writeMask = 0xff;
    r->pass->tests.back = *face;
    r->pass->tests.stencilTestEnable = true;
}

/* Resources, all in set 0. Naming a binding again makes it an array. */

static resource *add_resource(reader *r, VkDescriptorType type)
{
    need_room(r, r->pass->resource_count, MAX_RESOURCES, "resources");
    return pass_add_resource(r->pass, type, 0, whole(r, take(r, 0)));
}

static void read_uniform(reader *r)
{
    resource *added = add_resource(r, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    added->data = random_floats(r->scene, whole(r, take(r, 0)));
}

static void read_storage(reader *r)
{
    resource *added = add_resource(r, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    added->data = scene_allocate(r->scene, 4 * (size_t)whole(r, take(r, 0)));
    added->format = format_named("r32_uint");
    added->is_result = true;
}

static void read_texture(reader *r)
{
    resource *t = add_resource(r, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);

    t->filter = flag(r, "nearest") ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    t->wrap = choice(r, option(r, "wrap", "repeat"), "repeat mirror clamp");
    t->compares = flag(r, "compare");
    if (r->word_count && *r->words[0] == '@') {
        t->target = take_target(r);
        return;
    }
    uint32_t size = whole(r, option(r, "size", "32"));
    t->view = choice(r, option(r, "view", "2d"), view_types);
    t->extent = (VkExtent3D){size, size, t->view == VK_IMAGE_VIEW_TYPE_3D ? size : 1};
    if (t->view == VK_IMAGE_VIEW_TYPE_1D || t->view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        t->extent.height = 1;
    t->layers = whole(r, option(r, "layers", "1"));
    t->levels = below(r, option(r, "levels", "1"), 16);
    t->is_sparse = flag(r, "sparse");
    t->format = format(r, r->word_count ? take(r, 0) : "r8g8b8a8_unorm");
    scene_paint(r->scene, t);
}

static void read_image(reader *r)
{
    resource *image = add_resource(r, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    image->format = format(r, take(r, 0));
    image->extent = (VkExtent3D){r->scene->width, r->scene->height, 1};
    image->data = scene_allocate(r->scene, resource_level_size(image, 0));
    image->is_result = true;
}

static void read_input(reader *r)
{
    resource *input = add_resource(r, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
    input->target = take_target(r);
}

static const struct {
    const char *name;
    void (*read)(reader *r);
} directives[] = {
    {"attributes", read_attribute},
    {"blend", read_blend},
    {"colour", read_colour},
    {"cull", read_cull},
    {"depth", read_depth},
    {"draw", read_draw},
    {"image", read_image},
    {"indices", read_indices},
    {"input", read_input},
    {"layers", read_layers},
    {"no-fragment-shader", read_no_fragment_shader},
    {"patches", read_patches},
    {"polygons", read_polygons},
    {"robust", read_robust},
    {"samples", read_samples},
    {"shading-rate", read_shading_rate},
    {"since", read_since},
    {"size", read_size},
    {"stencil", read_stencil},
    {"storage", read_storage},
    {"texture", read_texture},
    {"tolerance", read_tolerance},
    {"topology", read_topology},
    {"uniform", read_uniform},
    {"vertices", read_vertices},
    {"viewports", read_viewports},
};

static void split(reader *r, char *line)
{
    char *comment = strstr(line, "//"), *rest;

    if (comment)
        *comment = 0;
    r->word_count = 0;
    for (char *word; (word = strtok_r(line, " \t\r", &rest)); line = NULL) {
        need_room(r, r->word_count, MAX_WORDS, "words");
        r->words[r->word_count++] = word;
    }
}

void read_directive(reader *r, char *line)
{
    split(r, line);
    if (!r->word_count)
        return;

    const char *name = take(r, 0);
    if (!strcmp(name, r->is_reference ? "ours" : "reference"))
        return;
    if (!strcmp(name, r->is_reference ? "reference" : "ours"))
        name = take(r, 0);

    size_t i = 0;
    while (strcmp(name, directives[i].name) != 0) {
        if (++i == COUNT_OF(directives))
            reader_fail(r, "unknown directive", name);
    }
    directives[i].read(r);
    if (r->word_count)
        reader_fail(r, "unexpected", r->words[0]);
}

void finish_directives(reader *r)
{
    pass *p = r->pass;

    if (!p->colour_count && !r->lacks_fragment_shader) {
        need_room(r, r->scene->target_count, MAX_TARGETS, "targets");
        pass_add_colour(p, scene_add_target(r->scene, p, format_named("r8g8b8a8_unorm")));
    }
    if (!p->draw_count)
        p->draws[p->draw_count++] = (draw){.count = 6, .instances = 1};
    for (uint32_t i = 0; i < p->buffer_count; i++)
        fill_vertex_buffer(r->scene, p, i);
    memcpy(p->push, random_floats(r->scene, PUSH_BYTES / 4).bytes, PUSH_BYTES);
}
