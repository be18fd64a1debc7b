/* Pipelines, and the compiled shaders in them. */
#ifndef WAVEC_DRIVER_PIPELINES_H
#define WAVEC_DRIVER_PIPELINES_H

#include "driver.h"

#include <inttypes.h>

enum { MAX_STAGES = 5, MAX_EXECUTABLES = 6 };

/* A copy of a result of the compiler, with the arrays that it points at. */
typedef struct executable {
    wavec_shader shader;
    wavec_graphics_info graphics;
} executable;

struct VkPipeline_T {
    uint64_t name; /* from the cache keys of its shaders */
    uint32_t used_sets, executable_count;
    executable executables[MAX_EXECUTABLES];
    bool needs_prolog, needs_epilog;
    pipeline_state state;
};

#define PIPELINE_NAME "%016" PRIx64

/* Free the copy even if this fails. */
VkResult drv_keep_executable(executable *kept, const wavec_shader *result);
void drv_free_executable(executable *kept);

/* The layout may be null. */
wavec_options drv_options(VkDevice device, VkPipelineCreateFlags flags, VkPipelineLayout layout);

/* Compiles the stages together, and adds the results to the pipeline. */
VkResult drv_compile(VkDevice device, VkPipeline pipeline, const wavec_options *options,
                     const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count);

/* Prints why, if the status is a failure. */
VkResult drv_check_compilation(VkPipeline pipeline, const wavec_context *context,
                               wavec_status status);

/* Destroys the pipeline if the result is a failure, and returns the result. The chain is that of
 * its create info. */
VkResult drv_finish_pipeline(VkResult result, const void *chain, VkPipeline *pipeline);

/* These do nothing without WAVEC_DUMP. The label tells the files of one pipeline apart, and may be
 * null, as may the module. */
void drv_dump_module(VkDevice device, VkPipeline pipeline, const wavec_module *module);
void drv_dump_shader(VkDevice device, VkPipeline pipeline, const char *label,
                     const wavec_shader *shader, const wavec_module *module);

/* "ngg", "ps" and so on. */
const char *drv_hardware_stage_name(wavec_hardware_stage stage);

uint32_t drv_primitive_vertices(VkPrimitiveTopology topology);

#endif
