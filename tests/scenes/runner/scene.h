/* Everything that goes into some pictures, as plain data that any driver can draw. */
#ifndef WAVEC_TESTS_SCENES_SCENE_H
#define WAVEC_TESTS_SCENES_SCENE_H

#include "formats.h"

enum {
    MAX_PASSES = 4,
    MAX_COLOURS = 8,
    MAX_TARGETS = 16,
    MAX_ATTRIBUTES = 32,
    MAX_SETS = 8,
    MAX_RESOURCES = 128,
    MAX_DRAWS = 8,
    MAX_VIEWPORTS = 4,
    PUSH_BYTES = 256,
};

#define NO_TARGET VK_ATTACHMENT_UNUSED

/* In the order of Vulkan's stage bits. */
typedef enum stage { VERTEX, CONTROL, EVALUATION, GEOMETRY, FRAGMENT, STAGE_COUNT } stage;

typedef struct blob {
    void *bytes;
    size_t size;
} blob;

typedef struct target {
    texel_format format;
    uint32_t samples, layers;
    blob content; /* without any, it starts cleared */
} target;

typedef struct attribute {
    uint32_t location, buffer, offset;
    texel_format format;
} attribute;

typedef struct vertex_buffer {
    uint32_t stride, divisor;
    uint32_t offset; /* at which it is bound */
    bool is_per_instance;
    bool is_raw; /* its bytes are the same whatever its formats */
    blob data;
} vertex_buffer;

/* One descriptor, and what it describes. The elements of an array follow each other. */
typedef struct resource {
    uint32_t set, binding, element;
    VkDescriptorType type;
    blob data;       /* an image's has one level after another */
    bool is_result;  /* the shaders write it, so it is a picture too */
    uint32_t target; /* an earlier pass's, in place of the data */

    texel_format format;
    VkImageViewType view;
    VkExtent3D extent;
    uint32_t layers, levels, samples;
    bool is_sparse; /* only the tiles whose column and row have an even sum are there */

    VkFilter filter;
    VkSamplerAddressMode wrap;
    bool compares;
} resource;

typedef struct draw {
    uint32_t count, instances, first, first_instance;
    int32_t vertex_offset;
} draw;

/* One pipeline, and its draws. */
typedef struct pass {
    blob spirv[STAGE_COUNT];
    const char *entry_points[STAGE_COUNT]; /* main by default */

    attribute attributes[MAX_ATTRIBUTES];
    vertex_buffer buffers[MAX_ATTRIBUTES];
    resource resources[MAX_RESOURCES];
    draw draws[MAX_DRAWS];
    uint32_t attribute_count, buffer_count, resource_count, draw_count;
    blob indices;
    VkIndexType index_type;
    bool restarts, is_indirect;

    uint8_t push[PUSH_BYTES];
    uint32_t push_size;
    blob pointee;             /* a buffer that is reached by its address */
    uint64_t pointers_pushed; /* bit N: the address goes at byte 8N of the push constants */

    VkPrimitiveTopology topology;
    uint32_t patch_size, viewport_count, view_mask, layers, samples;
    VkCullModeFlags cull;
    VkPolygonMode polygon_mode;
    bool last_vertex_provokes, clamps_depth, shades_samples, alpha_to_coverage;
    VkExtent2D shading_rate; /* zero for none */
    bool takes_primitive_rate;

    uint32_t colours[MAX_COLOURS], colour_count, depth; /* indices of targets */
    VkPipelineColorBlendAttachmentState blends[MAX_COLOURS];
    VkPipelineDepthStencilStateCreateInfo tests;
} pass;

typedef struct scene {
    uint32_t width, height;
    float shift[3]; /* of the viewports, in pixels, and of the level that is sampled */
    bool is_robust;
    target targets[MAX_TARGETS];
    pass passes[MAX_PASSES];
    uint32_t target_count, pass_count;

    double tolerance;  /* beyond one step of the format: relative, or absolute below 1 */
    uint32_t outliers; /* how many pixels of a picture may be further off */
    uint32_t since;    /* the first chip that has the features, as the number in its name */

    uint64_t random;
    struct scene_memory *memory;
} scene;

/* Zeroed. The program ends if there is none. */
void *allocate(size_t size);
blob read_whole_file(const char *path); /* a null byte follows; no bytes if it cannot be read */

scene *scene_create(void);
void scene_destroy(scene *s);
blob scene_allocate(scene *s, size_t size);

/* These add one with the defaults. The caller has seen to it that there is room. */
pass *scene_add_pass(scene *s);
uint32_t scene_add_target(scene *s, const pass *p, texel_format format);
void pass_add_colour(pass *p, uint32_t index);
resource *pass_add_resource(pass *p, VkDescriptorType type, uint32_t set, uint32_t binding);

/* The next of a fixed sequence, from 0 up to 1. */
double scene_random(scene *s);
void scene_random_texel(scene *s, const texel_format *f, void *texel);

VkExtent3D resource_level_extent(const resource *r, uint32_t level);
size_t resource_level_size(const resource *r, uint32_t level);

/* Gives an image smooth waves of colour, which differ from layer to layer and level to level. */
void scene_paint(scene *s, resource *r);

#endif
