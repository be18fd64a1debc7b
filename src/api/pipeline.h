/* The passes of the compiler, and the state that they hand on. */
#ifndef WAVEC_API_PIPELINE_H
#define WAVEC_API_PIPELINE_H

#include "analysis/report.h"
#include "api/context.h"
#include "mir/mir.h"
#include "private/wavec_passes.h"
#include "spirv/spirv.h"
#include "stage/graphics.h"

typedef struct compilation {
    wavec_context *context;
    wavec_options options;
    const isa_chip *chip;
    wavec_graphics_state state;
    span input;
    wavec_stage stage; /* of the entry point to take, or zero for any */
    bool keeps_sources;
    wavec_form form; /* which of the function, the program and the code holds the shader */

    /* Of a graphics stage, once it is linked. */
    stage_pipeline *pipeline;
    stage_shader *shader;
    const spirv_reflection *resources; /* of all the stages */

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
    api_choice skipped_by;
    bool follows_linking; /* from here on, passes see a hardware shader and not a module */
    void (*check)(const mir_program *program); /* further to the validator */
} api_pass;

extern const api_pass api_passes[];
extern const uint32_t api_pass_count;

/* Checks the options, and readies an empty function. */
void api_begin_compilation(compilation *c, wavec_context *context, const void *input,
                           size_t input_bytes, const wavec_options *options);

/* Starts again with an empty function. */
void api_begin_function(compilation *c, unsigned wave_size);
void api_begin_program(compilation *c, const isa_launch *launch);

/* From SPIR-V, or from a function that the caller has built, to where stages are linked. */
void api_run_passes_on_module(compilation *c);

/* From there to finished code. */
void api_run_passes_on_shader(compilation *c);

/* Runs the latter, encodes, and describes the result as the options ask. */
wavec_shader *api_compile_shader(compilation *c);

/* Two of its steps. The extras are the object, the listing, the statistics and the warnings. */
wavec_shader *api_encode_shader(compilation *c);
void api_add_extras(compilation *c, wavec_shader *shader);

/* All of it, for one module. The compilation is left as that of the first hardware shader. */
const wavec_shader *api_compile(compilation *c);

/* search.c */

/* As api_call, for work that compiles with these options. At -O3 it is done several times. */
wavec_status api_call_compiler(wavec_context *context, const wavec_options *options, api_work *work,
                               void *user);

/* Adds a finished shader to the trial. */
void api_note_cost(compilation *c);

/* graphics.c */

/* Checks the options' graphics state, and fills the compilation's. */
void api_read_graphics_state(compilation *c);

void api_check_graphics_target(const compilation *c);
void api_check_color_key(wavec_context *context, const wavec_color_key *key); /* or null */

/* Links the modules, each of a graphics stage, and compiles every hardware shader. */
const wavec_shader *api_compile_stages(compilation *modules, uint32_t count);

/* Makes a module that is compiled pass by pass the first hardware shader of a pipeline. */
void api_link_alone(compilation *c);

/* The statistics that machine code cannot tell. */
analysis_statistics api_compiler_statistics(const compilation *c, const wavec_shader *shader);
byte_array api_write_object(const compilation *c, const wavec_shader *shader);
void api_find_warnings(const compilation *c, wavec_shader *shader);

#endif
