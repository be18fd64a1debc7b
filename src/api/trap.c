/* The entry point of wavec_trap.h. */
#include "wavec_trap.h"

#include "api/pipeline.h"
#include "finish/finish.h"
#include "stage/trap_handler.h"

typedef struct trap_call {
    const wavec_options *options;
    wavec_shader *handler;
} trap_call;

static void build_handler(wavec_context *context, void *user)
{
    trap_call *call = user;
    compilation c;

    api_begin_compilation(&c, context, "", 0, call->options);
    if (c.options.format != WAVEC_FORMAT_RAW)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "a trap handler comes only as raw code");
    /* The hazards of wave64 include those of wave32. */
    c.code.launch = (isa_launch){.chip = c.chip, .wave_size = 64, .workgroup_size = 64};
    stage_build_trap_handler(&c.code);
    finish_cure_hazards(&c.code);
    wavec_shader *handler = api_encode_shader(&c);
    api_add_extras(&c, handler);
    call->handler = handler;
}

wavec_status wavec_build_trap_handler(wavec_context *context, const wavec_options *options,
                                      const wavec_shader **handler)
{
    if (!handler)
        return api_refuse_null_result(context);
    trap_call call = {options, NULL};
    wavec_status status = api_call(context, build_handler, &call);
    *handler = call.handler;
    return status;
}
