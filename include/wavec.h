/* wavec: a compiler from SPIR-V to AMD GPU machine code.
 *
 * Keep one context for each thread: once warm, it compiles without allocating. The library has no
 * global state, and never prints or exits. A call that fails leaves its context ready for the next.
 *
 * Set the `size` of a struct that has one to its sizeof, and leave zero what you do not need. Later
 * versions add fields at its end, and zero will keep today's behaviour. Results that say so grow
 * too. Every other struct is closed, and is safe to hold in arrays. Any enum may gain values.
 *
 * A function that returns a status checks its arguments. Any other trusts them, and takes no null
 * pointer unless it says so. */
#ifndef WAVEC_H
#define WAVEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define WAVEC_API __attribute__((visibility("default")))
#else
#define WAVEC_API
#endif

#define WAVEC_VERSION "0.1.0"

/* The version of the library that is linked, which may be newer than the header. */
WAVEC_API const char *wavec_version(void);

/* Contexts ------------------------------------------------------------------------------------- */

typedef enum wavec_status {
    WAVEC_OK,
    WAVEC_INVALID_INPUT,    /* the input is malformed */
    WAVEC_UNSUPPORTED,      /* the input is valid, but wavec or the target lacks what it needs */
    WAVEC_INVALID_ARGUMENT, /* the call itself is wrong */
    WAVEC_OUT_OF_MEMORY,
    WAVEC_INTERNAL_ERROR /* a fault in wavec */
} wavec_status;

/* The caller's memory. allocate returns storage aligned as malloc's is, or NULL. */
typedef struct wavec_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} wavec_allocator;

/* A context owns all that its calls return. That lasts until its next call that returns a status,
 * so it cannot be that call's input. */
typedef struct wavec_context wavec_context;

/* A null allocator means malloc and free. Returns null if memory runs out. */
WAVEC_API wavec_context *wavec_create_context(const wavec_allocator *allocator);
WAVEC_API void wavec_destroy_context(wavec_context *context); /* which may be null */

/* Why the last call failed, as one line for people to read. Empty if it did not. */
WAVEC_API const char *wavec_error(const wavec_context *context);

/* Targets -------------------------------------------------------------------------------------- */

/* A target is constant, and any thread may use it. */
typedef struct wavec_target wavec_target;

/* By processor ("gfx1100"), chip ("navi31") or product ("RX 7900 XTX"), in any letter case. Null
 * if there is none. */
WAVEC_API const wavec_target *wavec_find_target(const char *name);

/* Null past the last. */
WAVEC_API const wavec_target *wavec_target_at(uint32_t index);

typedef struct wavec_target_info {
    size_t size;
    const char *name;       /* LLVM's: "gfx1100" */
    const char *generation; /* "GFX11" */
    const char *chips;      /* separated by commas, as are the products */
    const char *products;
    bool has_wave32;
    uint32_t max_waves_per_simd, simds_per_cu;
    uint32_t max_sgprs, max_vgprs; /* that one wave can address */
    uint32_t max_lds_bytes;        /* of one workgroup */
    /* VGPRs are counted as for wave64. Where SGPRs never limit the waves, each has a full set. */
    uint32_t sgprs_per_simd, sgpr_granule, vgprs_per_simd, vgpr_granule;
    bool has_samplers;
    bool has_dot_products, has_mixed_sign_dot_products; /* of four bytes, in one instruction */
    bool has_graphics, has_barycentrics, has_shading_rate;
} wavec_target_info;

WAVEC_API void wavec_describe_target(const wavec_target *target, wavec_target_info *info);

/* A product of cooperative matrices, with subgroup scope. Types are values of VkComponentTypeKHR,
 * and the addend has the result's. */
typedef struct wavec_matrix_shape {
    size_t size;
    uint32_t m, n, k;
    uint32_t a_type, b_type, result_type;
} wavec_matrix_shape;

/* The products that the target has. False past the last. */
WAVEC_API bool wavec_matrix_shape_at(const wavec_target *target, uint32_t index,
                                     wavec_matrix_shape *shape);

/* Descriptors ---------------------------------------------------------------------------------- */

typedef enum wavec_descriptor_type {
    WAVEC_UNIFORM_BUFFER,
    WAVEC_STORAGE_BUFFER,
    /* A layout may have these for the two above. Their descriptors, with the dynamic offset added,
     * lie `offset` bytes into the push constants' memory and not in the set. */
    WAVEC_DYNAMIC_UNIFORM_BUFFER,
    WAVEC_DYNAMIC_STORAGE_BUFFER,
    WAVEC_UNIFORM_TEXEL_BUFFER,
    WAVEC_STORAGE_TEXEL_BUFFER,
    WAVEC_SAMPLER,
    WAVEC_SAMPLED_IMAGE, /* or an input attachment */
    WAVEC_STORAGE_IMAGE,
    WAVEC_COMBINED_IMAGE_SAMPLER /* the image, then the sampler; serves for either alone too */
} wavec_descriptor_type;

/* 16 for a buffer or a sampler, 32 for an image, 48 for an image with its sampler. */
WAVEC_API uint32_t wavec_descriptor_bytes(wavec_descriptor_type type);

#define WAVEC_MAX_SETS 32
#define WAVEC_BUFFER_DESCRIPTOR_BYTES 16 /* also of a vertex buffer or a ring */

typedef enum wavec_binding_flag {
    WAVEC_PARTIALLY_BOUND = 1 << 0 /* a descriptor that no invocation uses may hold anything */
} wavec_binding_flag;

/* Descriptor i of a binding lies offset + i * stride bytes into its set, or under the hsa ABI into
 * the kernel arguments. Both are multiples of 4. */
typedef struct wavec_binding {
    uint32_t set, binding;
    wavec_descriptor_type type;
    uint32_t count;
    uint32_t offset, stride;
    uint32_t flags; /* wavec_binding_flag */
} wavec_binding;

/* The hardware descriptor of `bytes` bytes at a GPU address. Zeroes make a null descriptor. */
WAVEC_API void wavec_write_buffer_descriptor(const wavec_target *target, uint64_t address,
                                             uint32_t bytes, uint32_t descriptor[4]);

/* Options -------------------------------------------------------------------------------------- */

typedef enum wavec_level {
    WAVEC_O2, /* the default */
    WAVEC_O0, /* only the passes that correct code needs */
    WAVEC_O3  /* may spend more time for better code */
} wavec_level;

/* How a shader gets its resources: see docs/abi.md. */
typedef enum wavec_abi { WAVEC_ABI_VULKAN, WAVEC_ABI_HSA } wavec_abi;

typedef enum wavec_format {
    WAVEC_FORMAT_RAW,  /* no object file */
    WAVEC_FORMAT_ELF,  /* an amdgcn-mesa-mesa3d object, for the vulkan ABI */
    WAVEC_FORMAT_HSACO /* a loadable code object, for the hsa ABI */
} wavec_format;

typedef enum wavec_flag {
    WAVEC_WANT_LISTING = 1 << 0,
    WAVEC_WANT_STATISTICS = 1 << 1,
    WAVEC_WANT_WARNINGS = 1 << 2,
    WAVEC_VERIFY = 1 << 3,           /* validate after every pass, and check the final bytes */
    WAVEC_FORCE_WAITS = 1 << 4,      /* to find a fault: wait for every memory access at once */
    WAVEC_STARVE_REGISTERS = 1 << 5, /* to find a fault: allocate as few as will work */
    WAVEC_ROBUST_BUFFERS = 1 << 6    /* every access to a buffer is checked against its size */
} wavec_flag;

typedef struct wavec_specialization {
    uint32_t id;
    uint64_t bits;
    /* If not null, this is read as the constant's type instead: "12", "-0x3", "1.5", "true". */
    const char *text;
} wavec_specialization;

typedef struct wavec_options {
    size_t size;
    const wavec_target *target;
    /* 32 or 64; ignored where the chip has only wave64. Zero leaves it to wavec, and the result
     * says which it chose. */
    uint32_t wave_size;
    wavec_level level;
    wavec_abi abi;
    wavec_format format;
    uint32_t flags; /* wavec_flag */

    const char *entry; /* null: the only entry point, or else "main" */
    const wavec_specialization *specializations;
    uint32_t specialization_count;

    /* The layout, in any order. If null, each set is packed in binding order and a runtime array
     * gets 1,024 descriptors. The hsa ABI takes only the counts from it. */
    const wavec_binding *bindings;
    uint32_t binding_count;
    /* Sets and push constants have 32-bit addresses. This is the high half of them all. */
    uint32_t address_high;

    /* For looking into the compiler. Names of passes are separated by commas. Both the names and
     * the text of a dump may change from one version to the next. */
    const char *skipped_passes;
    const char *dumped_passes; /* or "all" */
    /* Called after each pass. `dump` is the program as text, or null unless the pass is dumped. */
    void (*after_pass)(void *user, const char *pass, const char *dump);
    void *user;

    /* For the stages other than compute: see wavec_graphics.h. Null is a state of all zeroes. */
    const struct wavec_graphics_state *graphics;
} wavec_options;

/* Results -------------------------------------------------------------------------------------- */

typedef enum wavec_stage {
    WAVEC_STAGE_COMPUTE,
    WAVEC_STAGE_VERTEX,
    WAVEC_STAGE_TESSELLATION_CONTROL,
    WAVEC_STAGE_TESSELLATION_EVALUATION,
    WAVEC_STAGE_GEOMETRY,
    WAVEC_STAGE_FRAGMENT
} wavec_stage;

/* What the driver must put in a user SGPR. */
typedef enum wavec_input_kind {
    WAVEC_INPUT_UNUSED,
    WAVEC_INPUT_SET,          /* the low half of the address of descriptor set `index` */
    WAVEC_INPUT_SET_TABLE,    /* that of an array, by set, of the low halves of their addresses */
    WAVEC_INPUT_PUSH_ADDRESS, /* that of the push constants */
    WAVEC_INPUT_ADDRESS_HIGH, /* wavec_options.address_high */
    WAVEC_INPUT_PUSH_DWORD,   /* dword `index` of the push constants */
    WAVEC_INPUT_GROUP_COUNT,  /* the dispatch's workgroups along axis `index` */
    /* Dword `index` of the scratch ring's 64-bit address. Any value will do without scratch. */
    WAVEC_INPUT_SCRATCH_ADDRESS,
    WAVEC_INPUT_KERNEL_ARGUMENTS, /* dword `index` of their 64-bit address */

    /* Of a draw. Each address is a low half, like a set's. */
    WAVEC_INPUT_VERTEX_BUFFERS,   /* the address of their descriptors, by binding */
    WAVEC_INPUT_RINGS,            /* that of the rings' descriptors, by wavec_ring */
    WAVEC_INPUT_SAMPLE_POSITIONS, /* that of two floats from 0 to 1 for each sample */
    WAVEC_INPUT_MAIN_SHADER,      /* that of the shader to which a prolog goes on */
    WAVEC_INPUT_EPILOG,           /* that of the epilog */
    WAVEC_INPUT_BASE_VERTEX,      /* the first vertex, or what is added to each index */
    WAVEC_INPUT_BASE_INSTANCE,
    WAVEC_INPUT_DRAW_INDEX,
    WAVEC_INPUT_VIEW_INDEX,
    WAVEC_INPUT_PRIMITIVE_VERTICES /* 1 to 3: those of each primitive that is rasterised */
} wavec_input_kind;

typedef struct wavec_input {
    wavec_input_kind kind;
    uint32_t index;
} wavec_input;

/* Fit for VK_KHR_pipeline_executable_properties, with the title as its name. */
typedef struct wavec_statistic {
    const char *name;  /* "vgprs" */
    const char *title; /* Mesa's name for it: "VGPRs" */
    const char *description;
    uint64_t value;
} wavec_statistic;

/* Something slow that the shader's author may be able to fix. */
typedef struct wavec_warning {
    const char *name; /* "spill", "scratch-array", "non-uniform-descriptor", "occupancy-cliff" */
    const char *message;
    const char *file; /* and line of the source; null and 0 if the module does not say */
    uint32_t line;
} wavec_warning;

/* Later versions may add fields at the end. */
typedef struct wavec_shader {
    wavec_stage stage; /* the later one, if two are merged */

    /* The code, then padding, then constant data. It runs at any multiple of 256 bytes. */
    const uint8_t *binary;
    uint32_t binary_bytes;
    uint32_t code_bytes;

    /* All that a dispatch needs. A draw takes its registers from `graphics` instead. */
    uint32_t wave_size;
    uint32_t workgroup_size[3];   /* of a compute shader */
    uint32_t rsrc1, rsrc2, rsrc3; /* likewise: COMPUTE_PGM_RSRC1 to 3 */
    uint32_t lds_bytes;
    uint32_t scratch_bytes_per_wave; /* a whole number of COMPUTE_TMPRING_SIZE's units */
    const wavec_input *user_sgprs;   /* from the stage's USER_DATA_0 on */
    uint32_t user_sgpr_count;

    /* The layout of each binding that the shader declares, by set and then binding. One that is
     * unused and that the caller's layout lacks has a count of 0. */
    const wavec_binding *bindings;
    const bool *binding_is_used;
    uint32_t binding_count;
    uint32_t push_constant_bytes; /* up to the last that the shader may read */

    /* Under the hsa ABI: the size of the kernel arguments, and where two of them lie. */
    uint32_t kernel_argument_bytes;
    uint32_t push_constant_offset;
    uint32_t group_count_offset; /* three dwords; if the shader needs none, the arguments' end */

    /* Null unless the options ask for them: the first by its format, the rest by a flag. */
    const uint8_t *object;
    size_t object_bytes;
    const char *listing;               /* llvm-mc assembles it to the binary */
    const wavec_statistic *statistics; /* look them up by name, as their order may change */
    uint32_t statistic_count;
    const wavec_warning *warnings;
    uint32_t warning_count;

    const struct wavec_graphics_info *graphics; /* what a draw needs; null for compute */
    const struct wavec_shader *next;            /* the next hardware shader of a pipeline */
} wavec_shader;

/* Compiling ------------------------------------------------------------------------------------ */

/* The module may have either byte order and any alignment. On failure *shader is null, as is what
 * any other call would have given. */
WAVEC_API wavec_status wavec_compile(wavec_context *context, const void *spirv, size_t spirv_bytes,
                                     const wavec_options *options, const wavec_shader **shader);

#define WAVEC_CACHE_KEY_BYTES 32

/* A SHA-256 of the module, the library's version and every option that affects the code. It does
 * not look into the module, so it succeeds even where compiling would fail. */
WAVEC_API wavec_status wavec_cache_key(wavec_context *context, const void *spirv,
                                       size_t spirv_bytes, const wavec_options *options,
                                       uint8_t key[WAVEC_CACHE_KEY_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
