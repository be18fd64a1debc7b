/* Graphics pipelines, and the parts that a driver joins to their shaders. docs/graphics.md has the
 * conventions. Formats and topologies are numbered as Vulkan numbers them. */
#ifndef WAVEC_GRAPHICS_H
#define WAVEC_GRAPHICS_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* State ---------------------------------------------------------------------------------------- */

#define WAVEC_MAX_ATTRIBUTES 32
#define WAVEC_MAX_COLOR_TARGETS 8
#define WAVEC_MAX_VARYINGS 32

typedef struct wavec_attribute {
    uint32_t format; /* VkFormat; 0 if there is none, which reads as 0, 0, 0, 1 */
    uint32_t binding, offset;
    uint32_t per_instance; /* 0 or 1 */
    uint32_t divisor;      /* of the instance; 0 gives every one the first's */
    /* A power of two that divides the buffer's address and stride; 0 for the size of a channel. */
    uint32_t alignment;
} wavec_attribute;

/* Both keys are closed and have no padding, so they may be hashed and compared as bytes. Strides
 * are in the buffers' descriptors. */
typedef struct wavec_vertex_key {
    wavec_attribute attributes[WAVEC_MAX_ATTRIBUTES]; /* by location */
} wavec_vertex_key;

typedef enum wavec_color_flag {
    WAVEC_COLOR_BLENDS = 1 << 0,
    WAVEC_COLOR_BLENDS_BY_ALPHA = 1 << 1 /* a factor reads the source's alpha */
} wavec_color_flag;

typedef struct wavec_color_target {
    uint32_t format;     /* VkFormat; 0 if there is none */
    uint32_t write_mask; /* red is bit 0 */
    uint32_t flags;      /* wavec_color_flag */
} wavec_color_target;

typedef enum wavec_color_key_flag {
    WAVEC_DUAL_SOURCE_BLEND = 1 << 0,
    WAVEC_ALPHA_TO_COVERAGE = 1 << 1
} wavec_color_key_flag;

typedef struct wavec_color_key {
    wavec_color_target targets[WAVEC_MAX_COLOR_TARGETS];
    uint32_t flags; /* wavec_color_key_flag */
} wavec_color_key;

typedef enum wavec_graphics_flag {
    WAVEC_WITH_PROLOG = 1 << 0, /* the vertex shader starts after a prolog, and takes no key */
    WAVEC_WITH_EPILOG = 1 << 1, /* the fragment shader ends in an epilog, and takes no key */
    WAVEC_NO_NGG = 1 << 2,      /* use the legacy stages on GFX10 and GFX10.3 */
    WAVEC_NO_FRAGMENT_SHADER = 1 << 3, /* none will follow, so no varying is needed */
    WAVEC_PROVOKING_LAST = 1 << 4,
    WAVEC_SAMPLE_SHADING = 1 << 5,    /* the fragment shader runs for each sample */
    WAVEC_DOMAIN_LOWER_LEFT = 1 << 6, /* the tessellator's origin */
    WAVEC_UNKNOWN_TOPOLOGY = 1 << 7   /* a shader that depends on it asks for it in a user SGPR */
} wavec_graphics_flag;

typedef struct wavec_graphics_state {
    size_t size;
    uint32_t flags;                 /* wavec_graphics_flag */
    const wavec_vertex_key *vertex; /* null: location L at byte 16 * L of binding 0, 32 bits each */
    const wavec_color_key *color;   /* null: RGBA8 UNORM for floats, and 32 bits for integers */
    uint32_t primitive_vertices;    /* 1 to 3 by the topology, or those of a patch; 0 for 3 */
    uint32_t samples;               /* 0 for 1 */
    uint32_t view_mask;             /* with multiview, draw once for each view */
} wavec_graphics_state;

/* Results -------------------------------------------------------------------------------------- */

typedef enum wavec_hardware_stage {
    WAVEC_HARDWARE_LS, /* up to GFX8, as is ES: later they are merged into HS and GS */
    WAVEC_HARDWARE_HS,
    WAVEC_HARDWARE_ES,
    WAVEC_HARDWARE_GS,
    WAVEC_HARDWARE_VS, /* also a geometry shader's copy shader */
    WAVEC_HARDWARE_NGG,
    WAVEC_HARDWARE_PS
} wavec_hardware_stage;

typedef struct wavec_register {
    uint32_t address; /* in bytes, as AMD's headers give it: 0xb028 */
    uint32_t value;
} wavec_register;

/* Memory through which stages hand on their outputs. The driver owns it. */
typedef enum wavec_ring {
    WAVEC_RING_ES_WRITE, /* two views of one ring, from ES to GS */
    WAVEC_RING_ES_READ,
    WAVEC_RING_GS_WRITE, /* and of one from GS to its copy shader */
    WAVEC_RING_GS_READ,
    WAVEC_RING_TESS_FACTORS,
    WAVEC_RING_PATCHES,
    WAVEC_RING_ATTRIBUTES
} wavec_ring;

#define WAVEC_MAX_RINGS 16 /* every wavec_ring will be less */

/* What a prolog or an epilog needs to know of its main shader, and wavec_connect_varyings of each
 * side. Copy it freely; its contents are the library's own, and hold for one version. */
typedef struct wavec_linkage {
    uint32_t words[64];
} wavec_linkage;

/* What a shader asks of registers that are the driver's. */
typedef enum wavec_demand {
    /* It uses the sample mask, or writes depth or stencil: no fragment may span several pixels. */
    WAVEC_NEEDS_FULL_RATE = 1 << 0,
    /* Some stage reads a patch's ID: before GFX10, set IA_MULTI_VGT_PARAM.SWITCH_ON_EOI. */
    WAVEC_NEEDS_PATCH_IDS = 1 << 1
} wavec_demand;

/* Later versions may add fields at the end. */
typedef struct wavec_graphics_info {
    wavec_hardware_stage hardware_stage;
    uint32_t stages; /* a bit for each wavec_stage in it; none in a copy shader or a part */

    /* Set these before a draw, and then those of a prolog or an epilog. */
    const wavec_register *registers;
    uint32_t register_count;
    /* The addresses of the registers that take the code's address from bit 8 on, the same from bit
     * 40 on, and the first of wavec_shader.user_sgprs. */
    uint32_t program_register, program_high_register, user_data_register;

    uint32_t rings; /* a bit for each wavec_ring that it uses */
    wavec_linkage linkage;
    uint32_t demands; /* wavec_demand */
    /* For WAVEC_INPUT_PRIMITIVE_VERTICES, in the last shader before the rasteriser, if a
     * tessellator or a geometry shader makes the primitives. Otherwise 0. */
    uint32_t primitive_vertices;
} wavec_graphics_info;

/* Compiling ------------------------------------------------------------------------------------ */

typedef struct wavec_module {
    size_t size;
    const void *spirv;
    size_t spirv_bytes;
    wavec_stage stage; /* or zero for that of the entry point */
    /* These stand for the options' own, if set. */
    const char *entry;
    const wavec_specialization *specializations;
    uint32_t specialization_count;
    uint32_t wave_size;
} wavec_module;

/* Compiles stages together, in any order. The result is the first hardware shader of a list.
 * Stages that are absent count as compiled elsewhere. If one of several modules is at fault, the
 * error starts with "module N: ". */
WAVEC_API wavec_status wavec_compile_pipeline(wavec_context *context, const wavec_module *modules,
                                              uint32_t module_count, const wavec_options *options,
                                              const wavec_shader **shaders);

/* Launch a prolog in place of its main shader, with that one's user SGPRs. Both parts and their
 * main shaders lie in the 4 GiB that address_high names. A null key is as in the state. */
WAVEC_API wavec_status wavec_build_prolog(wavec_context *context, const wavec_linkage *main_shader,
                                          const wavec_vertex_key *key, const wavec_options *options,
                                          const wavec_shader **prolog);
WAVEC_API wavec_status wavec_build_epilog(wavec_context *context, const wavec_linkage *main_shader,
                                          const wavec_color_key *key, const wavec_options *options,
                                          const wavec_shader **epilog);

#define WAVEC_MAX_CONNECTING_REGISTERS 40

/* The registers that lead the outputs of the last shader before the rasteriser to the inputs of a
 * fragment shader, however the two were compiled. Set them after the shaders' own. Returns how many
 * there are. The linkage of an absent side is null. */
WAVEC_API uint32_t wavec_connect_varyings(const wavec_target *target, const wavec_linkage *outputs,
                                          const wavec_linkage *inputs,
                                          wavec_register registers[WAVEC_MAX_CONNECTING_REGISTERS]);

/* Descriptors ---------------------------------------------------------------------------------- */

WAVEC_API void wavec_write_vertex_buffer_descriptor(const wavec_target *target, uint64_t address,
                                                    uint32_t bytes, uint32_t stride,
                                                    uint32_t descriptor[4]);
WAVEC_API void wavec_write_ring_descriptor(const wavec_target *target, wavec_ring ring,
                                           uint64_t address, uint32_t bytes,
                                           uint32_t descriptor[4]);

#ifdef __cplusplus
}
#endif

#endif
