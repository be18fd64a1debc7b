/* How the stages of a graphics pipeline become hardware shaders. */
#ifndef WAVEC_STAGE_GRAPHICS_H
#define WAVEC_STAGE_GRAPHICS_H

#include "ir/graphics.h"
#include "stage/stage.h"
#include "wavec_graphics.h"

enum { STAGE_COUNT = WAVEC_STAGE_FRAGMENT + 1, STAGE_MAX_HARDWARE_SHADERS = 6 };

typedef ARRAY(wavec_register) stage_register_array;

typedef struct stage_shader {
    wavec_hardware_stage hardware_stage;
    uint32_t stages;    /* a bit for each wavec_stage in it */
    wavec_stage source; /* the last of them; for a copy shader, the geometry stage */
    uint32_t wave_size;

    /* Set by lowering. */
    isa_launch launch;
    uint32_t rings;
    wavec_linkage linkage;
    void *details; /* what lowering leaves for the registers */
} stage_shader;

typedef struct stage_pipeline {
    arena *arena;
    const isa_chip *chip;
    wavec_graphics_state state;          /* checked, and with its counts filled in */
    ir_function *functions[STAGE_COUNT]; /* linked; null where a stage is absent */

    stage_shader shaders[STAGE_MAX_HARDWARE_SHADERS];
    uint32_t shader_count;
    void *layouts; /* what the stages before the rasteriser have agreed on */
} stage_pipeline;

/* Lists the hardware shaders before the rasteriser, in order, and lays out what passes between. */
void stage_plan_geometry(stage_pipeline *p);

/* Each fills `f`, which is empty and has the shader's wave size, from the pipeline's functions.
 * They may take the function of a stage that no other hardware shader needs. */
void stage_lower_geometry(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface);
void stage_lower_fragment(stage_pipeline *p, stage_shader *shader, const stage_options *options,
                          ir_function *f, stage_interface *interface);

/* Once the code is finished. They fill the registers, their two addresses and the linkage. */
void stage_describe_geometry(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info);
void stage_describe_fragment(const stage_pipeline *p, const stage_shader *shader,
                             const stage_interface *interface, const code_program *code,
                             wavec_shader *result, wavec_graphics_info *info);

/* Turns a descriptor of plain bytes into that of a ring. */
void stage_swizzle_ring(const isa_chip *chip, wavec_ring ring, uint32_t descriptor[4]);

/* Fills a program whose arenas and launch are set. The wave size is 0 if it takes no epilog. */
unsigned stage_epilog_wave_size(const wavec_linkage *main_shader);
void stage_build_epilog(code_program *code, const wavec_linkage *main_shader,
                        const wavec_color_key *key, wavec_graphics_info *info);

uint32_t stage_connect_varyings(const isa_chip *chip, const wavec_linkage *outputs,
                                const wavec_linkage *inputs, wavec_register *registers);

/* The vertices of a primitive that reaches the rasteriser, or 0 if only the draw knows. */
uint32_t stage_count_rasterised_vertices(const stage_pipeline *p);

#endif
