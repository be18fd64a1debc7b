/* wavec_analyze_shader and wavec_analyze_code. */
#include "api/pipeline.h"

#include "analysis/liveness.h"
#include "object/load.h"

typedef struct analyze_call {
    compilation compilation;
    span input;
    const wavec_options *compile;
    const wavec_analysis_options *options;
    const wavec_analysis *analysis;
} analyze_call;

static wavec_analysis_options read_options(wavec_context *context, const analyze_call *call)
{
    wavec_analysis_options options;
    API_READ_STRUCT(context, wavec_analysis_options, &options, call->options);
    if (!call->input.chars || (unsigned)options.detail > WAVEC_DETAIL_REGISTERS)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the input is null, or the detail is unknown");
    api_check_wave_size(context, options.wave_size);
    return options;
}

static void describe_sources(const compilation *c, wavec_analysis *analysis)
{
    wavec_source *sources = ARENA_NEW(c->code.arena, wavec_source, c->reflection.sources.count);
    ARRAY_EACH (const spirv_source, source, &c->reflection.sources)
        sources[analysis->source_count++] =
            (wavec_source){source->name ? source->name : "", source->text};
    analysis->sources = sources;

    wavec_analyzed_instruction *all = (wavec_analyzed_instruction *)analysis->instructions;
    for (uint32_t i = 0; i < analysis->instruction_count; i++) {
        all[i].source = all[i].line >> SPIRV_LINE_BITS;
        all[i].line &= low_bits(SPIRV_LINE_BITS);
    }
}

static void analyze_shader(wavec_context *context, void *user)
{
    analyze_call *call = user;
    compilation *c = &call->compilation;
    wavec_analysis_options options = read_options(context, call);
    api_begin_compilation(c, context, call->input.chars, call->input.length, call->compile);
    c->keeps_sources = true;
    const wavec_shader *shader = api_compile(c);

    wavec_analysis *analysis = analysis_report(&c->code, api_compiler_statistics(c, shader),
                                               options.waves_per_simd, options.detail);
    analysis->target = c->options.target;
    memcpy(analysis->workgroup_size, shader->workgroup_size, sizeof shader->workgroup_size);
    analysis->shader = shader;
    describe_sources(c, analysis);
    call->analysis = analysis;
}

wavec_status wavec_analyze_shader(wavec_context *context, const void *spirv, size_t spirv_bytes,
                                  const wavec_options *compile,
                                  const wavec_analysis_options *options,
                                  const wavec_analysis **analysis)
{
    if (!analysis)
        return api_refuse_null_result(context);
    analyze_call call = {.input = {spirv, spirv_bytes}, .compile = compile, .options = options};
    wavec_status status = api_call_compiler(context, compile, analyze_shader, &call);
    *analysis = status == WAVEC_OK ? call.analysis : NULL;
    return status;
}

static uint32_t count_invocations(wavec_context *context, const uint32_t size[3])
{
    uint32_t invocations = MIN(size[0], STAGE_MAX_INVOCATIONS + 1) *
                           MIN(size[1], STAGE_MAX_INVOCATIONS + 1) *
                           MIN(size[2], STAGE_MAX_INVOCATIONS + 1);
    if (invocations > STAGE_MAX_INVOCATIONS || (!invocations && (size[0] || size[1] || size[2])))
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "a workgroup has 1 to %d invocations, not %u x %u x %u", STAGE_MAX_INVOCATIONS,
                  size[0], size[1], size[2]);
    return invocations;
}

/* Where AGPRs have a file of their own, it is the fuller of the two that counts. */
static isa_register_count count_registers(const code_program *code)
{
    analysis_extent extent = analysis_find_extent(code);
    unsigned vgprs = extent.agprs && code->launch.chip->aligns_vgpr_tuples
                         ? align_up(extent.vgprs, 4) + extent.agprs
                         : MAX(extent.vgprs, extent.agprs);
    return (isa_register_count){(uint16_t)extent.sgprs, (uint16_t)vgprs};
}

/* Sets what an object says of the launch. Returns whether the workgroup size is known. */
static bool find_launch(wavec_context *context, object_program *program, const uint32_t given[3],
                        uint32_t size[3])
{
    isa_launch *launch = &program->code.launch;
    const object_function *function = &program->function;
    memcpy(size, count_invocations(context, given) ? given : function->workgroup_size,
           3 * sizeof *size);
    uint32_t invocations = MIN(size[0], STAGE_MAX_INVOCATIONS) *
                           MIN(size[1], STAGE_MAX_INVOCATIONS) *
                           MIN(size[2], STAGE_MAX_INVOCATIONS);
    launch->workgroup_size =
        invocations ? MIN(invocations, STAGE_MAX_INVOCATIONS) : launch->wave_size;
    launch->lds_bytes = MIN(function->descriptor.lds_bytes, launch->chip->max_lds_bytes);
    launch->wgp_mode =
        launch->chip->has_wgp_mode && function->descriptor.rsrc1 & STAGE_RSRC1_WGP_MODE;
    return invocations;
}

static uint32_t count_code_bytes(const code_program *code)
{
    uint32_t dwords = 0, words[ISA_MAX_DWORDS];
    ARRAY_EACH (const code_block, block, &code->blocks) {
        for (uint32_t i = 0; i < block->insts.count;
             i += finish_issue_length(&block->insts.items[i]))
            dwords += isa_encode(code->launch.chip, &block->insts.items[i], words);
    }
    return 4 * dwords;
}

static void forget_lines(code_program *code)
{
    ARRAY_EACH (code_block, block, &code->blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts)
            inst->line = 0;
    }
}

static wavec_analysis *analyze_program(wavec_context *context, object_program *program,
                                       const wavec_analysis_options *options)
{
    code_program *code = &program->code;
    const object_descriptor *descriptor = &program->function.descriptor;
    uint32_t workgroup_size[3];
    bool has_size = find_launch(context, program, options->workgroup_size, workgroup_size);
    code->registers = count_registers(code);

    analysis_statistics statistics = {0};
    analysis_set(&statistics, statistic_code_size, count_code_bytes(code));
    if (descriptor->rsrc1 || descriptor->rsrc2) {
        analysis_set(&statistics, statistic_lds_bytes,
                     align_up(code->launch.lds_bytes, code->launch.chip->lds_granule));
        analysis_set(&statistics, statistic_scratch_bytes,
                     (uint64_t)descriptor->scratch_bytes * code->launch.wave_size);
    }
    wavec_analysis *analysis =
        analysis_report(code, statistics, options->waves_per_simd, options->detail);
    analysis->target = api_target(code->launch.chip);
    if (has_size)
        memcpy(analysis->workgroup_size, workgroup_size, sizeof workgroup_size);
    return analysis;
}

static void analyze_code(wavec_context *context, void *user)
{
    analyze_call *call = user;
    wavec_analysis_options options = read_options(context, call);
    object_source source = {(const uint8_t *)call->input.chars, call->input.length, options.is_raw,
                            api_chip(options.target), options.wave_size};
    object_programs loaded = object_load(&context->arena, &context->scratch, &source);

    const wavec_analysis *first = NULL, **link = &first;
    ARRAY_EACH (object_program, program, &loaded.programs) {
        if (options.kernel && strcmp(options.kernel, program->function.name) != 0)
            continue;
        if (!loaded.is_assembly)
            forget_lines(&program->code);
        wavec_analysis *analysis = analyze_program(context, program, &options);
        if (loaded.programs.count > 1 || (!options.is_raw && !loaded.is_assembly))
            analysis->kernel = program->function.name;
        *link = analysis;
        link = &analysis->next;
    }
    if (!first && options.kernel)
        fail_with(&context->failure, WAVEC_INVALID_INPUT, "there is no function named '%s'",
                  options.kernel);
    if (!first)
        fail_with(&context->failure, WAVEC_INVALID_INPUT, "there is no code");
    call->analysis = first;
}

wavec_status wavec_analyze_code(wavec_context *context, const void *input, size_t input_bytes,
                                const wavec_analysis_options *options,
                                const wavec_analysis **analysis)
{
    if (!analysis)
        return api_refuse_null_result(context);
    analyze_call call = {.input = {input, input_bytes}, .options = options};
    wavec_status status = api_call(context, analyze_code, &call);
    *analysis = call.analysis;
    return status;
}
