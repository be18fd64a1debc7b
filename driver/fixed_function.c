/* The state that no compiler has a say in, in the simulator's terms. */
#include "driver.h"

static wavec_sim_viewport viewport_of(VkViewport v, VkRect2D scissor, VkRect2D area)
{
    return (wavec_sim_viewport){.scale = {v.width / 2, v.height / 2, v.maxDepth - v.minDepth},
                                .offset = {v.x + v.width / 2, v.y + v.height / 2, v.minDepth},
                                .min_depth = MIN(v.minDepth, v.maxDepth),
                                .max_depth = MAX(v.minDepth, v.maxDepth),
                                .left = MAX(scissor.offset.x, area.offset.x),
                                .top = MAX(scissor.offset.y, area.offset.y),
                                .right = MIN(scissor.offset.x + (int32_t)scissor.extent.width,
                                             area.offset.x + (int32_t)area.extent.width),
                                .bottom = MIN(scissor.offset.y + (int32_t)scissor.extent.height,
                                              area.offset.y + (int32_t)area.extent.height)};
}

/* The second combiner may choose the rate of an attachment, which without one is 1 x 1. */
static void describe_rate(const shading_rate *rate, wavec_sim_draw *draw)
{
    enum { TWO_HIGH = 1, TWO_WIDE = 4 };
    if (rate->combiners[1] == VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR)
        return;
    draw->shading_rate =
        (rate->size.width > 1 ? TWO_WIDE : 0) | (rate->size.height > 1 ? TWO_HIGH : 0);
    draw->uses_primitive_rate =
        rate->combiners[0] == VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR;
}

static void describe_raster(const raster_state *s, wavec_sim_draw *draw)
{
    draw->provoking_last = s->provoking_last;
    draw->discards_primitives = s->discards_primitives;
    draw->clamps_depth = s->clamps_depth;
    draw->front_is_clockwise = s->front_face == VK_FRONT_FACE_CLOCKWISE;
    draw->cull_mode = s->cull_mode;
    draw->polygon_mode = s->polygon_mode;
    draw->line_width = s->line_width;
    if (s->biases_depth) {
        draw->depth_bias = s->bias.constant;
        draw->depth_bias_slope = s->bias.slope;
        draw->depth_bias_clamp = s->bias.clamp;
    }
    describe_rate(&s->rate, draw);
}

static wavec_sim_stencil_face stencil_face(const test_state *s, unsigned face)
{
    const struct stencil_ops *ops = &s->stencil_ops[face];
    return (wavec_sim_stencil_face){ops->fail,
                                    ops->pass,
                                    ops->depth_fail,
                                    ops->compare,
                                    s->compare_masks[face],
                                    s->write_masks[face],
                                    s->references[face]};
}

static void describe_tests(const test_state *s, const rendering *r, wavec_sim_draw *draw)
{
    draw->depth = r->attachments[DEPTH_ATTACHMENT].drawn.layout;
    draw->stencil = r->attachments[STENCIL_ATTACHMENT].drawn.layout;
    draw->tests_depth = s->tests_depth && draw->depth.address;
    draw->writes_depth = s->writes_depth && draw->tests_depth;
    draw->tests_stencil = s->tests_stencil && draw->stencil.address;
    draw->depth_compare_op = s->depth_compare_op;
    draw->front = stencil_face(s, 0);
    draw->back = stencil_face(s, 1);
}

static void describe_output(const output_state *s, const rendering *r, wavec_sim_draw *draw)
{
    draw->samples = MAX(s->samples, 1);
    draw->sample_mask = s->sample_mask;
    draw->alpha_to_coverage = s->key.flags & WAVEC_ALPHA_TO_COVERAGE;
    memcpy(draw->blend_constants, s->blend_constants, sizeof s->blend_constants);
    for (uint32_t i = 0; i < MAX_TARGETS; i++) {
        const VkPipelineColorBlendAttachmentState *b = &s->blends[i];
        draw->targets[i] = (wavec_sim_color_target){
            .surface = r->attachments[i].drawn.layout,
            .write_mask = b->colorWriteMask,
            .blends = b->blendEnable,
            .color = {b->srcColorBlendFactor, b->dstColorBlendFactor, b->colorBlendOp},
            .alpha = {b->srcAlphaBlendFactor, b->dstAlphaBlendFactor, b->alphaBlendOp}};
    }
}

void drv_describe_fixed_function(const graphics_state *state, const rendering *r,
                                 wavec_sim_viewport viewports[MAX_VIEWPORTS], wavec_sim_draw *draw)
{
    const raster_state *raster = &state->raster;
    for (uint32_t i = 0; i < raster->viewport_count; i++)
        viewports[i] = viewport_of(raster->viewports[i], raster->scissors[i], r->area);
    draw->viewports = viewports;
    draw->viewport_count = raster->viewport_count;
    describe_raster(raster, draw);
    describe_tests(&state->tests, r, draw);
    describe_output(&state->output, r, draw);
}
