/* wavec_analyze_shader and wavec_analyze_code. */
#include "api/pipeline.h"

#include "analysis/liveness.h"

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
    api_read_struct(context, &options, sizeof options, call->options);
    if (!call->input.chars || (unsigned)options.detail > WAVEC_DETAIL_REGISTERS ||
        (options.wave_size && options.wave_size != 32 && options.wave_size != 64))
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the input is null, or the detail or the wave size is unknown");
    return options;
}

static void analyze_shader(wavec_context *context, void *user)
{
    analyze_call *call = user;
    compilation *c = &call->compilation;
    wavec_analysis_options options = read_options(context, call);
    api_begin_compilation(c, context, call->input.chars, call->input.length, call->compile);
    const wavec_shader *shader = api_compile(c);

    wavec_analysis *analysis = analysis_report(&c->code, api_compiler_statistics(c, shader),
                                               options.waves_per_simd, options.detail);
    analysis->target = c->options.target;
    memcpy(analysis->workgroup_size, shader->workgroup_size, sizeof shader->workgroup_size);
    analysis->shader = shader;
    call->analysis = analysis;
}

wavec_status wavec_analyze_shader(wavec_context *context, const void *spirv, size_t spirv_bytes,
                                  const wavec_options *compile,
                                  const wavec_analysis_options *options,
                                  const wavec_analysis **analysis)
{
    analyze_call call = {.input = {spirv, spirv_bytes}, .compile = compile, .options = options};
    wavec_status status = api_call(context, analyze_shader, &call);
    *analysis = call.analysis;
    return api_name_failed_pass(status, &call.compilation);
}

static uint32_t count_invocations(wavec_context *context, const uint32_t size[3])
{
    enum { MOST = 1024 };
    uint32_t invocations = MIN(size[0], MOST + 1) * MIN(size[1], MOST + 1) * MIN(size[2], MOST + 1);
    if (invocations > MOST || (!invocations && (size[0] || size[1] || size[2])))
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "a workgroup has 1 to %d invocations, not %u x %u x %u", MOST, size[0], size[1],
                  size[2]);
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

static void analyze_code(wavec_context *context, void *user)
{
    analyze_call *call = user;
    wavec_analysis_options options = read_options(context, call);
    const isa_chip *chip = api_chip(options.target);
    if (!chip)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "there is no target");
    uint32_t wave_size = chip->has_wave32 && options.wave_size != 64 ? 32 : 64;
    uint32_t invocations = count_invocations(context, options.workgroup_size);
    code_program code = {&context->arena, &context->scratch,
                         .launch = {chip, wave_size, invocations ? invocations : wave_size}};
    code_decode(&code, (const uint8_t *)call->input.chars, (uint32_t)call->input.length);
    code.registers = count_registers(&code);

    analysis_statistics statistics = {0};
    analysis_set(&statistics, statistic_code_size, call->input.length);
    wavec_analysis *analysis =
        analysis_report(&code, statistics, options.waves_per_simd, options.detail);
    analysis->target = options.target;
    call->analysis = analysis;
}

wavec_status wavec_analyze_code(wavec_context *context, const void *input, size_t input_bytes,
                                const wavec_analysis_options *options,
                                const wavec_analysis **analysis)
{
    analyze_call call = {.input = {input, input_bytes}, .options = options};
    wavec_status status = api_call(context, analyze_code, &call);
    *analysis = call.analysis;
    return status;
}
