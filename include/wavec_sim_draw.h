/* Draws on the simulator, off screen.
 *
 * All that concerns shaders comes as hardware registers: which stages run, what their waves start
 * with, and what their exports mean. The state that no compiler has a say in comes as plain fields,
 * whose enumerations are numbered as Vulkan numbers the same things. */
#ifndef WAVEC_SIM_DRAW_H
#define WAVEC_SIM_DRAW_H

#include "wavec_sim_image.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wavec_sim_register {
    uint32_t address, value;
} wavec_sim_register;

typedef struct wavec_sim_range {
    uint64_t address, bytes;
} wavec_sim_range;

/* The texels of one level, packed as in wavec_sim_image.h. An address of zero means none. */
typedef struct wavec_sim_surface {
    uint64_t address, layer_stride;
    uint32_t width, height, layers;
    wavec_sim_format format;
} wavec_sim_surface;

typedef struct wavec_sim_blend {
    uint32_t source, destination, op;
} wavec_sim_blend;

typedef struct wavec_sim_color_target {
    wavec_sim_surface surface;
    uint32_t write_mask;
    bool blends;
    wavec_sim_blend color, alpha;
} wavec_sim_color_target;

typedef struct wavec_sim_stencil_face {
    uint32_t fail_op, pass_op, depth_fail_op, compare_op;
    uint32_t compare_mask, write_mask, reference;
} wavec_sim_stencil_face;

typedef struct wavec_sim_viewport {
    float scale[3], offset[3];
    float min_depth, max_depth;       /* the range that depth is clamped to */
    int32_t left, top, right, bottom; /* the scissor, without its right and bottom */
} wavec_sim_viewport;

typedef struct wavec_sim_draw {
    size_t size;

    /* Shader and context registers, program addresses and user data among them. The last value
     * for an address counts, and those that the simulator does not know are passed over. */
    const wavec_sim_register *registers;
    uint32_t register_count;
    uint32_t scratch_bytes_per_wave; /* the most of any stage */
    wavec_sim_range es_ring, gs_ring, tess_factor_ring, patch_ring, attribute_ring;

    /* Indices count from 0, as do instances: a shader adds the first of each itself. */
    uint32_t topology; /* or 17, the hardware's list of rectangles */
    uint32_t vertex_count, instance_count;
    uint64_t index_address;
    uint32_t index_bytes; /* 1, 2 or 4; 0 if the draw has no indices */
    bool restarts_primitives, provoking_last;

    const wavec_sim_viewport *viewports;
    uint32_t viewport_count;
    bool discards_primitives, clamps_depth, front_is_clockwise;
    uint32_t cull_mode, polygon_mode;
    float line_width; /* 0 for 1 */
    float depth_bias, depth_bias_slope, depth_bias_clamp;
    uint32_t samples;     /* 0 for 1 */
    uint32_t sample_mask; /* only the samples whose bit is set are drawn, so 0 draws nothing */
    bool alpha_to_coverage;
    bool shades_samples;      /* each by itself, even without PS_ITER_SAMPLE */
    uint32_t shading_rate;    /* as the built-in has it */
    bool uses_primitive_rate; /* in its place */

    wavec_sim_surface depth, stencil;
    bool tests_depth, writes_depth, tests_stencil;
    uint32_t depth_compare_op;
    wavec_sim_stencil_face front, back;

    wavec_sim_color_target targets[8];
    float blend_constants[4];

    /* As in wavec_sim_dispatch. */
    uint32_t skipped_checks;
    uint64_t instruction_budget, seed;
    void (*trace)(void *user, const char *line);
    void *trace_user;
} wavec_sim_draw;

/* Runs the draw to its end, or until the first fault. The report may be null. */
WAVEC_SIM_API wavec_sim_status wavec_sim_run_draw(wavec_sim *device, const wavec_sim_draw *draw,
                                                  wavec_sim_report *report);

#ifdef __cplusplus
}
#endif

#endif
