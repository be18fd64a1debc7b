/* What a draw depends on, besides shaders and descriptors. */
#ifndef WAVEC_DRIVER_GRAPHICS_H
#define WAVEC_DRIVER_GRAPHICS_H

#include "newer_vulkan.h"
#include "wavec_graphics.h"
#include "wavec_sim_draw.h"

enum { MAX_VIEWPORTS = 16, MAX_VERTEX_BUFFERS = 32, MAX_VIEWS = 8, MAX_TARGETS = 8 };

/* The state comes in the four parts that a pipeline library may hold. */

typedef struct input_state {
    wavec_vertex_key key;
    uint32_t strides[MAX_VERTEX_BUFFERS];
    VkPrimitiveTopology topology;
    VkBool32 restarts_primitives;
} input_state;

typedef struct shading_rate {
    VkExtent2D size;
    VkFragmentShadingRateCombinerOpKHR combiners[2];
} shading_rate;

typedef struct raster_state {
    uint32_t viewport_count;
    VkViewport viewports[MAX_VIEWPORTS];
    VkRect2D scissors[MAX_VIEWPORTS];
    VkBool32 discards_primitives, clamps_depth, biases_depth, provoking_last;
    VkCullModeFlags cull_mode;
    VkFrontFace front_face;
    VkPolygonMode polygon_mode;
    float line_width;
    struct depth_bias {
        float constant, clamp, slope;
    } bias;
    shading_rate rate;
} raster_state;

typedef struct test_state {
    VkBool32 tests_depth, writes_depth, tests_stencil;
    VkCompareOp depth_compare_op;
    /* By face, the front first. */
    struct stencil_ops {
        VkStencilOp fail, pass, depth_fail;
        VkCompareOp compare;
    } stencil_ops[2];
    uint32_t compare_masks[2], write_masks[2], references[2];
} test_state;

typedef struct output_state {
    wavec_color_key key;
    VkPipelineColorBlendAttachmentState blends[MAX_TARGETS];
    float blend_constants[4];
    uint32_t samples, sample_mask;
} output_state;

typedef struct graphics_state {
    input_state input;
    raster_state raster;
    test_state tests;
    output_state output;
} graphics_state;

enum {
    INPUT_PART = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
    RASTER_PART = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
    FRAGMENT_PART = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    OUTPUT_PART = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
    ALL_PARTS = INPUT_PART | RASTER_PART | FRAGMENT_PART | OUTPUT_PART
};

typedef struct pipeline_state {
    uint32_t parts;
    graphics_state values;
    graphics_state dynamic; /* all ones in the fields that commands set instead */
} pipeline_state;

/* The formats and views that a pipeline will draw to. */
typedef struct target_formats {
    uint32_t view_mask, color_count;
    VkFormat colors[MAX_TARGETS];
    bool has_depth_or_stencil;
} target_formats;

target_formats drv_subpass_formats(VkRenderPass pass, uint32_t index);

void drv_mark_dynamic_state(graphics_state *dynamic, const VkPipelineDynamicStateCreateInfo *info);
void drv_apply_static_state(graphics_state *current, const pipeline_state *pipeline);

/* Adds the parts that `info` describes to those that came from libraries. */
void drv_read_state(pipeline_state *state, uint32_t parts, const VkGraphicsPipelineCreateInfo *info,
                    const target_formats *formats);

static inline bool drv_always_discards(const pipeline_state *state)
{
    return state->values.raster.discards_primitives && !state->dynamic.raster.discards_primitives;
}

/* One aspect of one level of an image. The slices of a volume count as layers. */
typedef struct surface {
    uint8_t *host; /* null if there is none */
    wavec_sim_surface layout;
    uint32_t samples;
} surface;

/* These work at once, on the host. */
void drv_clear_surface(const surface *s, VkRect2D area, uint32_t layer, const uint32_t value[4]);
void drv_resolve_surface(const surface *to, VkOffset2D at, const surface *from, VkRect2D area,
                         uint32_t layer, bool averages);

typedef struct attachment {
    surface drawn, resolved;
    bool averages; /* and otherwise the first sample stands for all */
} attachment;

enum { DEPTH_ATTACHMENT = MAX_TARGETS, STENCIL_ATTACHMENT, ATTACHMENT_COUNT };

/* A subpass, or one instance of dynamic rendering. */
typedef struct rendering {
    VkRect2D area;
    uint32_t layers, view_mask;
    attachment attachments[ATTACHMENT_COUNT];
} rendering;

/* Fills in all that does not concern shaders or vertices. */
void drv_describe_fixed_function(const graphics_state *state, const rendering *r,
                                 wavec_sim_viewport viewports[MAX_VIEWPORTS], wavec_sim_draw *draw);

#endif
