/* What the files behind render.h share. */
#ifndef WAVEC_TESTS_SCENES_RENDERER_H
#define WAVEC_TESTS_SCENES_RENDERER_H

#include "render.h"

/* A picture to be. It is in the image, if there is one, and else in the buffer. */
typedef struct result {
    picture picture;
    VkImage image;
    VkImageAspectFlags aspect;
    uint32_t layers;
    gpu_buffer buffer;
} result;

typedef struct renderer {
    gpu *gpu;
    const scene *scene;
    render_mode mode;
    VkImage targets[MAX_TARGETS];
    result results[MAX_PICTURES];
    uint32_t result_count;
} renderer;

typedef struct descriptors {
    VkPipelineLayout layout;
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
} descriptors;

/* resources.c */
void create_targets(renderer *r);
VkImageView view_attachment(renderer *r, uint32_t index, bool is_input);
descriptors create_resources(renderer *r, const pass *p);
void bind_resources(gpu *g, const pass *p, const descriptors *d);
album *collect_results(renderer *r);

/* pipeline.c. Without a render pass, the pipeline is for dynamic rendering. */
void bind_pipeline(renderer *r, const pass *p, VkPipelineLayout layout, VkRenderPass render_pass);

#endif
