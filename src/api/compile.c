/* wavec_compile: runs the pipeline, encodes, and describes the result. */
#include "api/pipeline.h"

#include "finish/finish.h"

/* Checks the bytes rather than what they were made from, so that the encoder is checked too. */
static void verify_binary(const compilation *c, const code_binary *binary)
{
    code_program decoded = {
        .arena = c->code.arena,
        .scratch = c->code.scratch,
        .launch = c->code.launch,
        .float_mode = c->code.float_mode,
    };
    code_decode(&decoded, binary->bytes.items, binary->code_size);
    finish_verify(&decoded);
}

static void describe_interface(const stage_interface *interface, wavec_shader *shader)
{
    shader->user_sgprs = interface->user_sgprs;
    shader->user_sgpr_count = interface->user_sgpr_count;
    shader->bindings = interface->bindings;
    shader->binding_is_used = interface->binding_is_used;
    shader->binding_count = interface->binding_count;
    shader->push_constant_bytes = interface->push_constant_bytes;
    shader->kernel_argument_bytes = interface->kernel_argument_bytes;
    shader->push_constant_offset = interface->push_constant_offset;
    shader->group_count_offset = interface->group_count_offset;
}

static void describe_dispatch(const compilation *c, wavec_shader *shader)
{
    stage_registers registers =
        stage_compute_registers(&c->interface, &c->code, shader->code_bytes);
    shader->rsrc1 = registers.rsrc1;
    shader->rsrc2 = registers.rsrc2;
    shader->rsrc3 = registers.rsrc3;
    shader->scratch_bytes_per_wave = registers.scratch_bytes_per_wave;
    memcpy(shader->workgroup_size, c->function.workgroup_size, sizeof shader->workgroup_size);
}

static void describe_draw(const compilation *c, wavec_shader *shader)
{
    wavec_graphics_info *info = ARENA_NEW(c->code.arena, wavec_graphics_info, 1);
    *info = (wavec_graphics_info){
        .hardware_stage = c->shader->hardware_stage,
        .stages = c->shader->stages,
        .rings = c->shader->rings,
        .linkage = c->shader->linkage,
    };
    shader->stage = c->shader->source;
    shader->graphics = info;
    if (info->hardware_stage == WAVEC_HARDWARE_PS)
        stage_describe_fragment(c->pipeline, c->shader, &c->interface, &c->code, shader, info);
    else
        stage_describe_geometry(c->pipeline, c->shader, &c->interface, &c->code, shader, info);
}

wavec_shader *api_encode_shader(compilation *c)
{
    c->context->last_pass = "encode";
    code_binary binary = code_encode(&c->code);
    if (c->options.after_pass)
        c->options.after_pass(c->options.user, c->context->last_pass, NULL);
    if (c->options.flags & WAVEC_VERIFY)
        verify_binary(c, &binary);

    wavec_shader *shader = ARENA_NEW(c->code.arena, wavec_shader, 1);
    *shader = (wavec_shader){
        .binary = binary.bytes.items,
        .binary_bytes = binary.bytes.count,
        .code_bytes = binary.code_size,
        .wave_size = c->code.launch.wave_size,
        .lds_bytes = c->code.launch.lds_bytes,
    };
    return shader;
}

analysis_statistics api_compiler_statistics(const compilation *c, const wavec_shader *shader)
{
    analysis_statistics s = {0};
    analysis_set(&s, statistic_code_size, shader->code_bytes);
    analysis_set(&s, statistic_spilled_sgprs, c->program.spilled.sgprs);
    analysis_set(&s, statistic_spilled_vgprs, c->program.spilled.vgprs);
    analysis_set(&s, statistic_lds_bytes, align_up(shader->lds_bytes, c->chip->lds_granule));
    analysis_set(&s, statistic_scratch_bytes, shader->scratch_bytes_per_wave);
    analysis_set(&s, statistic_copies, analysis_count_copies(&c->code));
    analysis_set(&s, statistic_presched_sgprs, c->program.before_scheduling.sgprs);
    analysis_set(&s, statistic_presched_vgprs, c->program.before_scheduling.vgprs);
    analysis_set(&s, statistic_hash, analysis_crc32(shader->binary, shader->binary_bytes));
    return s;
}

void api_add_extras(compilation *c, wavec_shader *shader)
{
    if (c->options.format != WAVEC_FORMAT_RAW) {
        byte_array object = api_write_object(c, shader);
        shader->object = object.items;
        shader->object_bytes = object.count;
    }
    if (c->options.flags & WAVEC_WANT_LISTING) {
        text listing = {.arena = c->code.arena};
        code_print(&c->code, &listing);
        shader->listing = text_string(&listing);
    }
    if (c->options.flags & WAVEC_WANT_STATISTICS) {
        const wavec_analysis *analysis =
            analysis_report(&c->code, api_compiler_statistics(c, shader), 0, WAVEC_DETAIL_SUMMARY);
        shader->statistics = analysis->statistics;
        shader->statistic_count = analysis->statistic_count;
    }
    if (c->options.flags & WAVEC_WANT_WARNINGS)
        api_find_warnings(c, shader);
}

wavec_shader *api_compile_shader(compilation *c)
{
    api_run_passes_on_shader(c);
    wavec_shader *shader = api_encode_shader(c);
    stage_count_input_registers(&c->interface, &c->code.registers);
    describe_interface(&c->interface, shader);
    if (c->shader)
        describe_draw(c, shader);
    else
        describe_dispatch(c, shader);
    if (c->context->trial.is_trial)
        api_note_cost(c);
    else
        api_add_extras(c, shader);
    return shader;
}

const wavec_shader *api_compile(compilation *c)
{
    api_run_passes_on_module(c);
    return c->function.graphics ? api_compile_stages(c, 1) : api_compile_shader(c);
}

typedef struct compile_call {
    compilation compilation;
    span spirv;
    const wavec_options *options;
    const wavec_shader *shader;
} compile_call;

static void compile(wavec_context *context, void *user)
{
    compile_call *call = user;
    api_begin_compilation(&call->compilation, context, call->spirv.chars, call->spirv.length,
                          call->options);
    call->shader = api_compile(&call->compilation);
}

wavec_status wavec_compile(wavec_context *context, const void *spirv, size_t spirv_bytes,
                           const wavec_options *options, const wavec_shader **shader)
{
    if (!shader)
        return api_refuse_null_result(context);
    compile_call call = {.spirv = {spirv, spirv_bytes}, .options = options};
    wavec_status status = api_call_compiler(context, options, compile, &call);
    *shader = status == WAVEC_OK ? call.shader : NULL;
    return status;
}
