/* The passes of the compiler, and the state that they hand on. */
#ifndef WAVEC_API_PIPELINE_H
#define WAVEC_API_PIPELINE_H

#include "analysis/report.h"
#include "api/context.h"
#include "mir/mir.h"
#include "spirv/spirv.h"
#include "stage/stage.h"
#include "wavec_passes.h"

typedef struct compilation {
    wavec_context *context;
    wavec_options options;
    const isa_chip *chip;
    span input;
    bool keeps_sources;
    const char *last_pass; /* that was started */
    wavec_form form;       /* which of the following holds the program */

    spirv_reflection reflection;
    ir_function function;
    stage_interface interface;
    mir_program program;
    code_program code;
} compilation;

/* Exactly one of the functions is set. One on the compilation says which form it takes, and sets
 * the form that it leaves. */
typedef struct api_pass {
    const char *name;
    void (*on_ir)(ir_function *f);
    void (*on_mir)(mir_program *program);
    void (*on_code)(code_program *code);
    void (*on_compilation)(compilation *c);
    wavec_form takes;
    bool optional;
    void (*check)(const mir_program *program); /* further to the validator */
} api_pass;

extern const api_pass api_passes[];
extern const uint32_t api_pass_count;

/* Checks the options, and readies an empty function. */
void api_begin_compilation(compilation *c, wavec_context *context, const void *input,
                           size_t input_bytes, const wavec_options *options);

/* From SPIR-V, or from a function that the caller has built, to finished code. */
void api_run_pipeline(compilation *c);

/* Runs the pipeline, encodes, and describes the result as the options ask. */
const wavec_shader *api_compile(compilation *c);

/* The statistics that machine code cannot tell. */
analysis_statistics api_compiler_statistics(const compilation *c, const wavec_shader *shader);
byte_array api_write_object(const compilation *c, const wavec_shader *shader);
void api_find_warnings(const compilation *c, wavec_shader *shader);

/* Adds the pass to the message of an internal error. Returns the status. */
wavec_status api_name_failed_pass(wavec_status status, const compilation *c);

#endif
