/* Runs passes, all of them or those named, with validation and dumps in between. */
#include "api/pipeline.h"

#include "ir/text.h"
#include "mir/text.h"
#include "select/select.h"

static const char *const form_names[] = {"SPIR-V", "ir", "mir", "assembly"};

/* Takes the next name off a list. False at its end. */
static bool next_name(const char **list, span *name)
{
    if (!*list)
        return false;
    *list += strspn(*list, ", ");
    *name = (span){*list, strcspn(*list, ", ")};
    *list += name->length;
    return name->length != 0;
}

static bool is_listed(const char *list, const char *wanted)
{
    for (span name; next_name(&list, &name);) {
        if (span_is(name, wanted))
            return true;
    }
    return false;
}

static wavec_form form_taken(const api_pass *pass)
{
    if (pass->on_compilation)
        return pass->takes;
    return pass->on_ir ? WAVEC_FORM_IR : pass->on_mir ? WAVEC_FORM_MIR : WAVEC_FORM_ASSEMBLY;
}

/* Of passes with one name, prefers that which takes the program's present form. */
static const api_pass *find_pass(const compilation *c, span name)
{
    const api_pass *found = NULL;
    for (const api_pass *pass = api_passes; pass < api_passes + api_pass_count; pass++) {
        if (span_is(name, pass->name) && (!found || form_taken(pass) == c->form))
            found = pass;
    }
    if (!found)
        fail_with(&c->context->failure, WAVEC_INVALID_ARGUMENT, "there is no pass named '%.*s'",
                  (int)name.length, name.chars);
    return found;
}

static void check_pass_names(const compilation *c)
{
    const char *skipped = c->options.skipped_passes, *dumped = c->options.dumped_passes;
    for (span name; next_name(&skipped, &name);) {
        const api_pass *pass = find_pass(c, name);
        bool has_optional_run = false;
        for (uint32_t i = 0; i < api_pass_count; i++)
            has_optional_run |= api_passes[i].optional && span_is(name, api_passes[i].name);
        if (!has_optional_run)
            fail_with(&c->context->failure, WAVEC_INVALID_ARGUMENT,
                      "the pass '%s' cannot be skipped", pass->name);
    }
    for (span name; next_name(&dumped, &name);) {
        if (!span_is(name, "all"))
            find_pass(c, name);
    }
}

static const char *find_wrong_option(const wavec_options *o)
{
    if (!o->target)
        return "there is no target";
    if ((unsigned)o->level > WAVEC_O3 || (unsigned)o->abi > WAVEC_ABI_HSA ||
        (unsigned)o->format > WAVEC_FORMAT_HSACO || o->flags >= WAVEC_ROBUST_BUFFERS << 1)
        return "the level, ABI, format or a flag is unknown";
    if (o->format != WAVEC_FORMAT_RAW &&
        (o->format == WAVEC_FORMAT_HSACO) != (o->abi == WAVEC_ABI_HSA))
        return "the elf format needs the vulkan ABI, and hsaco the hsa ABI";
    if ((o->specialization_count && !o->specializations) || (o->binding_count && !o->bindings))
        return "an array of options has a count but is null";
    for (uint32_t i = 0; i < o->binding_count; i++) {
        if ((unsigned)o->bindings[i].type > WAVEC_COMBINED_IMAGE_SAMPLER ||
            o->bindings[i].flags >= WAVEC_PARTIALLY_BOUND << 1)
            return "a binding's type or one of its flags is unknown";
    }
    return NULL;
}

void api_begin_function(compilation *c, unsigned wave_size)
{
    wavec_context *context = c->context;
    ir_target target = select_describe_target(c->chip, wave_size);
    ir_function_init(&c->function, &context->arena, &context->scratch, &target);
    c->function.robust_buffers = c->options.flags & WAVEC_ROBUST_BUFFERS;
    c->code = (code_program){.arena = &context->arena, .scratch = &context->scratch};
}

void api_begin_program(compilation *c, const isa_launch *launch)
{
    mir_program_init(&c->program, &c->context->arena, &c->context->scratch, launch);
    c->program.starve_registers = c->options.flags & WAVEC_STARVE_REGISTERS;
    c->program.spares_no_time = c->options.level == WAVEC_O3;
}

void api_begin_compilation(compilation *c, wavec_context *context, const void *input,
                           size_t input_bytes, const wavec_options *options)
{
    *c = (compilation){.context = context, .input = {input, input_bytes}};
    API_READ_STRUCT(context, wavec_options, &c->options, options);
    const char *wrong = input ? find_wrong_option(&c->options) : "the input is null";
    if (wrong)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "%s", wrong);
    api_check_wave_size(context, c->options.wave_size);
    check_pass_names(c);
    api_read_graphics_state(c);
    if (context->trial.is_trial) {
        c->options.flags &= ~(uint32_t)WAVEC_VERIFY;
        c->options.after_pass = NULL;
    }

    c->chip = api_chip(c->options.target);
    api_begin_function(c, c->chip->has_wave32 && c->options.wave_size == 32 ? 32 : 64);
}

static void print_program(const compilation *c, text *out)
{
    if (c->form == WAVEC_FORM_IR)
        ir_print(&c->function, out);
    else if (c->form == WAVEC_FORM_MIR)
        mir_print(&c->program, out);
    else if (c->form == WAVEC_FORM_ASSEMBLY)
        code_print(&c->code, out);
}

static void validate_program(const compilation *c)
{
    if (c->form == WAVEC_FORM_IR)
        ir_validate(&c->function);
    else if (c->form == WAVEC_FORM_MIR)
        mir_validate(&c->program);
}

/* Comes before validation, so that a dump shows what a validator is about to refuse. */
static void report_pass(const compilation *c, const api_pass *pass)
{
    const char *dumped = c->options.dumped_passes;
    text dump = {.arena = &c->context->arena};
    bool wanted = is_listed(dumped, pass->name) || is_listed(dumped, "all");
    if (wanted)
        print_program(c, &dump);
    c->options.after_pass(c->options.user, pass->name, wanted ? text_string(&dump) : NULL);
}

static void run_pass(compilation *c, const api_pass *pass)
{
    c->context->last_pass = pass->name;
    arena_reset(&c->context->scratch);
    if (pass->on_ir)
        pass->on_ir(&c->function);
    else if (pass->on_mir)
        pass->on_mir(&c->program);
    else if (pass->on_code)
        pass->on_code(&c->code);
    else
        pass->on_compilation(c);

    if (c->options.after_pass)
        report_pass(c, pass);
    if (c->options.flags & WAVEC_VERIFY) {
        validate_program(c);
        if (pass->check)
            pass->check(&c->program);
    }
}

static bool is_skipped(const compilation *c, const api_pass *pass)
{
    return c->options.level == WAVEC_O0 || pass->skipped_by & c->context->trial.choices ||
           is_listed(c->options.skipped_passes, pass->name);
}

static void run_passes(compilation *c, const api_pass *pass, const api_pass *end)
{
    for (; pass < end; pass++) {
        if (!pass->optional || !is_skipped(c, pass))
            run_pass(c, pass);
    }
}

static const api_pass *first_pass_after_linking(void)
{
    const api_pass *pass = api_passes;
    while (!pass->follows_linking)
        pass++;
    return pass;
}

void api_run_passes_on_module(compilation *c)
{
    run_passes(c, api_passes + (c->form != WAVEC_FORM_SPIRV), first_pass_after_linking());
}

void api_run_passes_on_shader(compilation *c)
{
    run_passes(c, first_pass_after_linking(), api_passes + api_pass_count);
}

bool wavec_pass_at(uint32_t index, wavec_pass_info *info)
{
    if (index >= api_pass_count)
        return false;
    const api_pass *pass = &api_passes[index];
    *info = (wavec_pass_info){pass->name, form_taken(pass), pass->optional};
    return true;
}

static void parse_program(compilation *c)
{
    isa_launch launch = stage_compute_launch(&c->function, c->chip);
    launch.workgroup_size = launch.wave_size;
    if (c->form == WAVEC_FORM_IR) {
        ir_parse(&c->function, c->input);
    } else if (c->form == WAVEC_FORM_MIR) {
        api_begin_program(c, &launch);
        mir_parse(&c->program, c->input);
    } else if (c->form == WAVEC_FORM_ASSEMBLY) {
        c->code.launch = launch;
        code_parse(&c->code, c->input);
    }
}

typedef struct passes_call {
    compilation compilation;
    span input;
    wavec_form form;
    const char *passes;
    const wavec_options *options;
    const char *output;
} passes_call;

static void run_named_passes(wavec_context *context, void *user)
{
    passes_call *call = user;
    compilation *c = &call->compilation;
    api_begin_compilation(c, context, call->input.chars, call->input.length, call->options);
    if ((unsigned)call->form > WAVEC_FORM_ASSEMBLY)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the form is unknown");
    c->form = call->form;
    parse_program(c);
    if (c->options.flags & WAVEC_VERIFY)
        validate_program(c);

    for (span name; next_name(&call->passes, &name);) {
        const api_pass *pass = find_pass(c, name);
        if (form_taken(pass) != c->form)
            fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the pass '%s' takes %s, not %s",
                      pass->name, form_names[form_taken(pass)], form_names[c->form]);
        run_pass(c, pass);
    }
    text out = {.arena = &context->arena};
    print_program(c, &out);
    call->output = text_string(&out);
}

wavec_status wavec_run_passes(wavec_context *context, const void *input, size_t input_bytes,
                              wavec_form form, const char *passes, const wavec_options *options,
                              const char **output)
{
    passes_call call = {
        .input = {input, input_bytes}, .form = form, .passes = passes, .options = options};
    wavec_status status = api_call(context, run_named_passes, &call);
    *output = call.output;
    /* Until a pass has run, what a validator refuses is the caller's text. */
    if (status == WAVEC_INTERNAL_ERROR && !context->last_pass)
        return WAVEC_INVALID_INPUT;
    return status;
}
