/* Loading HSA code objects, whoever compiled them. */
#ifndef WAVEC_KERNEL_H
#define WAVEC_KERNEL_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add fields at the end of each of these structs. */

typedef struct wavec_kernel_argument {
    const char *kind; /* as the metadata has it: "global_buffer", "by_value", "hidden_grid_dims" */
    uint32_t offset, bytes;
    uint32_t pointee_alignment; /* of a "dynamic_shared_pointer" */
} wavec_kernel_argument;

typedef struct wavec_kernel {
    const char *name;
    uint64_t descriptor_address;
    uint32_t lds_bytes, scratch_bytes_per_lane, argument_bytes;
    bool has_dynamic_stack;
    uint32_t max_workgroup_size; /* 0 if the object has no metadata */
    uint32_t workgroup_size[3];  /* zero unless the kernel requires one */
    const wavec_kernel_argument *const *arguments;
    uint32_t argument_count;
} wavec_kernel;

typedef struct wavec_code_object {
    const wavec_target *target;
    const void *image; /* what to copy to the load address */
    size_t image_bytes;
    const wavec_kernel *const *kernels;
    uint32_t kernel_count;
} wavec_code_object;

/* Lays out and relocates a code object for an address that is a multiple of 4096. The target may
 * be null, unless it has to pick from an offload bundle. */
WAVEC_API wavec_status wavec_load_code_object(wavec_context *context, const void *input,
                                              size_t input_bytes, const wavec_target *target,
                                              uint64_t address, const wavec_code_object **object);

#ifdef __cplusplus
}
#endif

#endif
