/* Prologs and epilogs: code that skips the compiler's passes, but for those that make it safe. */
#include "api/pipeline.h"

#include "finish/finish.h"
#include "stage/prolog.h"

typedef struct part_call {
    const wavec_linkage *linkage;
    const void *key;
    const wavec_options *options;
    const wavec_shader *part;
} part_call;

static void begin_part(compilation *c, wavec_context *context, const part_call *call)
{
    api_begin_compilation(c, context, "", 0, call->options);
    api_check_graphics_target(c);
    if (!call->linkage)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the main shader's linkage is null");
    c->code = (code_program){
        .arena = &context->arena,
        .scratch = &context->scratch,
        .launch = {.chip = c->chip, .has_partial_waves = true},
    };
}

/* `wave_size` is what the linkage says, where 0 means that the main shader takes no such part. */
static void take_wave_size(compilation *c, unsigned wave_size, const char *part)
{
    if (wave_size != 64 && (wave_size != 32 || !c->chip->has_wave32))
        fail_with(&c->context->failure, WAVEC_INVALID_ARGUMENT,
                  "the main shader was not compiled to take %s on %s", part, c->chip->name);
    c->code.launch.wave_size = c->code.launch.workgroup_size = wave_size;
}

static wavec_shader *finish_part(compilation *c, wavec_stage stage, wavec_graphics_info *info)
{
    finish_insert_waits(&c->code, c->options.flags & WAVEC_FORCE_WAITS);
    finish_cure_hazards(&c->code);
    finish_mark_clauses(&c->code);
    c->code.registers.vgprs = MAX(c->code.registers.vgprs, 1);
    wavec_shader *part = api_encode_shader(c);
    part->stage = stage;
    part->graphics = info;
    return part;
}

static void build_prolog(wavec_context *context, void *user)
{
    part_call *call = user;
    compilation c;
    begin_part(&c, context, call);
    stage_prolog_linkage linkage = stage_read_prolog_linkage(call->linkage);
    take_wave_size(&c, linkage.family == c.chip->family ? linkage.wave_size : 0, "a prolog");
    c.code.launch.is_prolog = true;
    c.code.launch.uses_flat_scratch = c.chip->has_flat_scratch; /* as its main shader may */
    stage_build_prolog(&c.code, &linkage, call->key, c.options.address_high);

    wavec_graphics_info *info = ARENA_ZEROED(&context->arena, wavec_graphics_info, 1);
    wavec_shader *prolog = finish_part(&c, WAVEC_STAGE_VERTEX, info);
    wavec_register *rsrc1 = ARENA_NEW(&context->arena, wavec_register, 1);
    *rsrc1 = stage_prolog_register(&c.code, &linkage);
    info->hardware_stage = linkage.hardware_stage;
    info->registers = rsrc1;
    info->register_count = 1;
    api_add_extras(&c, prolog);
    call->part = prolog;
}

static void build_epilog(wavec_context *context, void *user)
{
    part_call *call = user;
    compilation c;
    begin_part(&c, context, call);
    api_check_color_key(context, call->key);
    take_wave_size(&c, stage_epilog_wave_size(call->linkage), "an epilog");
    c.code.launch.follows_part = c.code.launch.is_pixel_shader = true;
    wavec_graphics_info *info = ARENA_ZEROED(&context->arena, wavec_graphics_info, 1);
    stage_build_epilog(&c.code, call->linkage, call->key, info);
    wavec_shader *epilog = finish_part(&c, WAVEC_STAGE_FRAGMENT, info);
    api_add_extras(&c, epilog);
    call->part = epilog;
}

static wavec_status build_part(wavec_context *context, void (*build)(wavec_context *, void *),
                               part_call call, const wavec_shader **part)
{
    if (!part)
        return api_refuse_null_result(context);
    /* The linkage may lie in the result of the last call, which this one releases. */
    wavec_linkage linkage = call.linkage ? *call.linkage : (wavec_linkage){0};
    call.linkage = call.linkage ? &linkage : NULL;
    wavec_status status = api_call(context, build, &call);
    *part = call.part;
    return status;
}

wavec_status wavec_build_prolog(wavec_context *context, const wavec_linkage *main_shader,
                                const wavec_vertex_key *key, const wavec_options *options,
                                const wavec_shader **prolog)
{
    return build_part(context, build_prolog, (part_call){main_shader, key, options, NULL}, prolog);
}

wavec_status wavec_build_epilog(wavec_context *context, const wavec_linkage *main_shader,
                                const wavec_color_key *key, const wavec_options *options,
                                const wavec_shader **epilog)
{
    return build_part(context, build_epilog, (part_call){main_shader, key, options, NULL}, epilog);
}

uint32_t wavec_connect_varyings(const wavec_target *target, const wavec_linkage *outputs,
                                const wavec_linkage *inputs,
                                wavec_register registers[WAVEC_MAX_CONNECTING_REGISTERS])
{
    static const wavec_linkage nothing;
    return stage_connect_varyings(api_chip(target), outputs ? outputs : &nothing,
                                  inputs ? inputs : &nothing, registers);
}
