/* Nothing is known of what a value means, so each is one that would do for most things. Matrices
 * are near the identity, floats are positive and below 1, and integers are small. Any attribute
 * might be the position, so in each the corners of a triangle lie well apart. Seeds differ in how
 * large the floats are, and in whether attributes can be negative. */
#include "generate.h"

#include <math.h>

enum {
    PICTURE_SIZE = 64,
    TRIANGLES = 8,
    TEXTURE_SIZE = 16,
    TEXTURE_LEVELS = 3,
    SMALL_INTEGERS = 3,
    OPEN_ARRAY_LENGTH = 8,
    BUFFER_BYTES = 65536,
};

typedef struct generator {
    scene *scene;
    pass *pass;
    const shader *shader;
    uint32_t seed;
    const char *reason;
} generator;

static double between(generator *g, double low, double high)
{
    return low + (high - low) * scene_random(g->scene);
}

static bool is_float(spvc_type type)
{
    spvc_basetype base = spvc_type_get_basetype(type);
    return base == SPVC_BASETYPE_FP16 || base == SPVC_BASETYPE_FP32 || base == SPVC_BASETYPE_FP64;
}

static texel_format scalar_format(spvc_type type)
{
    static const char *const names[2][4] = {{"r8_uint", "r16_uint", "r32_uint", "r64_uint"},
                                            {"r8_uint", "r16_sfloat", "r32_sfloat", "r64_sfloat"}};
    return format_named(names[is_float(type)][ilogb(spvc_type_get_bit_width(type) / 8.0) & 3]);
}

static texel_format vector_format(spvc_type type)
{
    return format_named(is_float(type) ? "r32g32b32a32_sfloat"
                        : spvc_type_get_basetype(type) == SPVC_BASETYPE_INT32
                            ? "r32g32b32a32_sint"
                            : "r32g32b32a32_uint");
}

static double any_number(generator *g, spvc_type type)
{
    static const double largest[] = {1, 0.5, 4, 0.125};
    double most = largest[g->seed / 2 % COUNT_OF(largest)];
    return is_float(type) ? between(g, most / 4, most) : floor(between(g, 0, SMALL_INTEGERS));
}

static double matrix_element(generator *g, uint32_t row, uint32_t column)
{
    return (row == column) + between(g, -0.1, 0.1);
}

/* Buffers */

static void fill_struct(generator *g, spvc_type type, blob into, size_t at);

static void fill_numbers(generator *g, spvc_type type, uint32_t columns, uint32_t matrix_stride,
                         blob into, size_t at)
{
    texel_format f = scalar_format(type);

    for (uint32_t column = 0; column < columns; column++) {
        for (uint32_t row = 0; row < spvc_type_get_vector_size(type); row++) {
            double value[4] = {columns > 1 ? matrix_element(g, row, column) : any_number(g, type)};
            size_t offset = at + column * matrix_stride + row * f.size;
            if (offset + f.size <= into.size)
                format_encode(&f, value, (char *)into.bytes + offset);
        }
    }
}

static spvc_type base_of(const generator *g, spvc_type type)
{
    return spvc_compiler_get_type_handle(g->shader->compiler, spvc_type_get_base_type_id(type));
}

static void fill_pointer(generator *g, spvc_type type, blob into, size_t at)
{
    if (into.bytes != g->pass->push || at >= PUSH_BYTES) {
        g->reason = "it has addresses in a buffer";
        return;
    }
    g->pass->pointers_pushed |= (uint64_t)1 << at / 8;
    g->pass->pointee = scene_allocate(g->scene, BUFFER_BYTES);
    if (spvc_type_get_basetype(type) == SPVC_BASETYPE_STRUCT)
        fill_struct(g, base_of(g, type), g->pass->pointee, 0);
    else
        fill_numbers(g, type, spvc_type_get_columns(type), 4 * spvc_type_get_vector_size(type),
                     g->pass->pointee, 0);
}

static void fill_member(generator *g, spvc_type parent, unsigned index, blob into, size_t at)
{
    spvc_compiler compiler = g->shader->compiler;
    spvc_type type =
        spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(parent, index));
    unsigned dimensions = spvc_type_get_num_array_dimensions(type);
    unsigned offset = 0, stride = 0, matrix_stride = 0, count = 1;

    spvc_compiler_type_struct_member_offset(compiler, parent, index, &offset);
    if (spvc_type_get_columns(type) > 1)
        spvc_compiler_type_struct_member_matrix_stride(compiler, parent, index, &matrix_stride);
    if (dimensions)
        spvc_compiler_type_struct_member_array_stride(compiler, parent, index, &stride);
    for (unsigned i = 0; i < dimensions; i++) {
        uint32_t length = shader_array_length(g->shader, type, i);
        count *= length ? length : BUFFER_BYTES;
        stride /= i + 1 < dimensions && length ? length : 1;
    }
    /* Slang lays a matrix out as a structure that holds just an array of vectors. */
    if (spvc_type_get_num_member_types(parent) == 1 && dimensions && count <= 4 && is_float(type) &&
        spvc_type_get_columns(type) == 1) {
        fill_numbers(g, type, count, stride, into, at + offset);
        return;
    }
    for (at += offset; count-- && at < into.size; at += stride) {
        if (spvc_type_get_storage_class(type) == SpvStorageClassPhysicalStorageBuffer)
            fill_pointer(g, type, into, at);
        else if (spvc_type_get_basetype(type) == SPVC_BASETYPE_STRUCT)
            fill_struct(g, base_of(g, type), into, at);
        else
            fill_numbers(g, type, spvc_type_get_columns(type), matrix_stride, into, at);
    }
}

static void fill_struct(generator *g, spvc_type type, blob into, size_t at)
{
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++)
        fill_member(g, type, i, into, at);
}

/* Images */

static void shape_image(resource *r, spvc_type type)
{
    bool is_arrayed = spvc_type_get_image_arrayed(type);

    r->extent = (VkExtent3D){TEXTURE_SIZE, TEXTURE_SIZE, 1};
    r->layers = is_arrayed ? SMALL_INTEGERS : 1;
    switch (spvc_type_get_image_dimension(type)) {
    case SpvDim1D:
        r->view = is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
        r->extent.height = 1;
        break;
    case SpvDim3D:
        r->view = VK_IMAGE_VIEW_TYPE_3D;
        r->extent.depth = TEXTURE_SIZE;
        break;
    case SpvDimCube:
        r->view = is_arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
        r->layers *= 6;
        break;
    default: r->view = is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

static void make_image(generator *g, resource *r, spvc_type type)
{
    spvc_type texel =
        spvc_compiler_get_type_handle(g->shader->compiler, spvc_type_get_image_sampled_type(type));
    bool is_storage = spvc_type_get_image_is_storage(type);

    if (spvc_type_get_image_dimension(type) == SpvDimBuffer)
        g->reason = "it has a texel buffer";
    shape_image(r, type);
    /* Only glslang says so in the type, and DXC says "unknown" of every image. */
    r->compares = spvc_type_get_image_is_depth(type);
    r->samples = spvc_type_get_image_multisampled(type) ? 4 : 1;
    r->levels = is_storage || r->samples > 1 ? 1 : TEXTURE_LEVELS;
    r->filter = is_float(texel) ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    r->format = r->compares       ? format_named("d32_sfloat")
                : is_float(texel) ? format_named("r8g8b8a8_unorm")
                                  : scalar_format(texel);
    if (is_storage || r->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
        r->extent = (VkExtent3D){PICTURE_SIZE, r->extent.height > 1 ? PICTURE_SIZE : 1, 1};
    if (r->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
        r->levels = 1;
    scene_paint(g->scene, r);
}

static void make_input_attachment(generator *g, resource *r, spvc_type type)
{
    if (g->scene->target_count + MAX_COLOURS + 1 >= MAX_TARGETS) {
        g->reason = "it has too many input attachments";
        return;
    }
    make_image(g, r, type);
    r->target = scene_add_target(g->scene, g->pass, r->format);
    g->scene->targets[r->target].content = r->data;
}

/* Descriptors */

static const struct {
    spvc_resource_type kind;
    VkDescriptorType type;
} descriptor_kinds[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT},
};

static bool is_part_of_texture(VkDescriptorType type)
{
    return type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

/* Both stages may name a binding, and HLSL names an image and its sampler by one. */
static resource *find_or_add(generator *g, VkDescriptorType type, const variable *v,
                             uint32_t element)
{
    pass *p = g->pass;
    resource *found = NULL;

    for (resource *r = p->resources; r != p->resources + p->resource_count; r++) {
        if (r->set != v->set || r->binding != v->binding)
            continue;
        if (r->type != type && is_part_of_texture(r->type) && is_part_of_texture(type))
            r->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        else if (r->type != type)
            g->reason = "the stages disagree about a binding";
        if (r->element == element)
            found = r;
    }
    if (found)
        return found;
    if (p->resource_count < MAX_RESOURCES && v->set < MAX_SETS)
        return pass_add_resource(p, type, v->set, v->binding);
    g->reason = "it has too many descriptors";
    return NULL;
}

static void make_descriptor(generator *g, VkDescriptorType type, const variable *v,
                            uint32_t element)
{
    resource *r = find_or_add(g, type, v, element);

    if (g->reason || type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return;
    if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
        if (!r->data.size)
            r->data = scene_allocate(g->scene, BUFFER_BYTES);
        fill_struct(g, v->type, r->data, 0);
    } else if (type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
        make_input_attachment(g, r, v->type);
    } else {
        make_image(g, r, v->type);
    }
}

static void make_resources(generator *g, const shader *s)
{
    variable v;

    g->shader = s;
    if (shader_variable(s, SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, 0, &v))
        g->reason = "it traces rays";
    if (shader_variable(s, SPVC_RESOURCE_TYPE_PUSH_CONSTANT, 0, &v)) {
        size_t size = 0;
        spvc_compiler_get_declared_struct_size(s->compiler, v.type, &size);
        if (size > g->pass->push_size)
            g->pass->push_size = PUSH_BYTES;
        fill_struct(g, v.type, (blob){g->pass->push, PUSH_BYTES}, 0);
    }
    for (size_t kind = 0; kind < COUNT_OF(descriptor_kinds); kind++) {
        for (size_t i = 0; shader_variable(s, descriptor_kinds[kind].kind, i, &v); i++) {
            for (uint32_t e = 0; e < (v.count ? v.count : OPEN_ARRAY_LENGTH) && !g->reason; e++)
                make_descriptor(g, descriptor_kinds[kind].type, &v, e);
        }
    }
}

/* Attributes and targets */

static void fill_triangle(generator *g, spvc_type type, const texel_format *f, char *corners)
{
    double x = between(g, 0.35, 0.65), y = between(g, 0.35, 0.65), angle = between(g, 0, 7);
    double scale = g->seed % 2 ? 1 : 2, integer = any_number(g, type);

    for (uint32_t i = 0; i < 3; i++, angle += between(g, 1.7, 2.3)) {
        double values[4] = {1 + scale * (x + 0.33 * cos(angle) - 1),
                            1 + scale * (y + 0.33 * sin(angle) - 1), between(g, 0.3, 0.7),
                            between(g, 0.8, 1)};
        format_encode(f, is_float(type) ? values : (double[]){integer, 0, 1, integer},
                      corners + i * f->size);
    }
}

static void make_attribute(generator *g, spvc_type type, uint32_t location)
{
    pass *p = g->pass;
    texel_format f = vector_format(type);

    if (p->attribute_count == MAX_ATTRIBUTES || spvc_type_get_bit_width(type) > 32) {
        g->reason = "it has too many or too wide attributes";
        return;
    }
    blob data = scene_allocate(g->scene, 3 * TRIANGLES * (size_t)f.size);
    for (size_t at = 0; at < data.size; at += 3 * f.size)
        fill_triangle(g, type, &f, (char *)data.bytes + at);
    p->attributes[p->attribute_count++] = (attribute){location, p->buffer_count, 0, f};
    p->buffers[p->buffer_count++] = (vertex_buffer){.stride = f.size, .data = data};
}

static void make_attributes(generator *g, const shader *vertex)
{
    variable v;
    for (size_t i = 0; shader_variable(vertex, SPVC_RESOURCE_TYPE_STAGE_INPUT, i, &v); i++) {
        for (uint32_t slot = 0; slot < v.count * spvc_type_get_columns(v.type); slot++)
            make_attribute(g, v.type, v.location + slot);
    }
    /* A shader without any makes its corners from their numbers, and may know only three. */
    g->pass->draws[g->pass->draw_count++] =
        (draw){.count = g->pass->attribute_count ? 3 * TRIANGLES : 3, .instances = 1};
}

/* Targets hold 32 bits, so that nothing is clamped or rounded away. */
static void make_targets(generator *g, const shader *fragment)
{
    pass *p = g->pass;
    variable v;

    for (size_t i = 0; shader_variable(fragment, SPVC_RESOURCE_TYPE_STAGE_OUTPUT, i, &v); i++) {
        for (uint32_t at = v.location; at < v.location + v.count && at < MAX_COLOURS; at++) {
            while (p->colour_count <= at)
                pass_add_colour(p, NO_TARGET);
            if (p->colours[at] == NO_TARGET)
                p->colours[at] = scene_add_target(g->scene, p, vector_format(v.type));
            p->blends[at].colorWriteMask = shader_written_components(fragment, &v);
        }
    }
    p->depth = scene_add_target(g->scene, p, format_named("d32_sfloat"));
    p->tests.depthTestEnable = p->tests.depthWriteEnable = p->clamps_depth = true;
    p->tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
}

scene *generate_scene(const shader *vertex, const shader *fragment, uint32_t seed,
                      const char **reason)
{
    generator g = {.scene = scene_create(), .seed = seed};

    g.scene->width = g.scene->height = PICTURE_SIZE;
    g.scene->random = seed;
    g.scene->is_robust = true;
    g.pass = scene_add_pass(g.scene);
    g.pass->spirv[VERTEX] = vertex->spirv;
    g.pass->spirv[FRAGMENT] = fragment->spirv;
    g.pass->entry_points[VERTEX] = vertex->entry_point;
    g.pass->entry_points[FRAGMENT] = fragment->entry_point;
    if (shader_reads_built_in(fragment, SpvBuiltInPointCoord))
        g.pass->topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;

    /* Where the stages see one buffer differently, the vertex shader's view of it counts. */
    make_resources(&g, fragment);
    make_resources(&g, vertex);
    make_attributes(&g, vertex);
    make_targets(&g, fragment);
    *reason = g.reason;
    if (!g.reason)
        return g.scene;
    scene_destroy(g.scene);
    return NULL;
}
