/* The entry points of wavec_check.h. */
#include "api/check.h"

#include "api/context.h"
#include "finish/check/check.h"
#include "finish/check/rewrite.h"
#include "isa/syntax/syntax.h"
#include "object/load.h"
#include "stage/stage.h"
#include "wavec_check.h"

typedef ARRAY(const wavec_finding *) public_findings;

typedef struct check_call {
    span input;
    const wavec_check_options *given;
    wavec_check_options options;
    const wavec_check_report *report;
    span fixed;
} check_call;

static object_programs load(wavec_context *context, check_call *call, span input)
{
    enum {
        KNOWN_FLAGS = WAVEC_CHECK_STRICT | WAVEC_CHECK_ADVISE | WAVEC_CHECK_RAW | WAVEC_CHECK_XNACK
    };
    wavec_check_options *options = &call->options;

    API_READ_STRUCT(context, wavec_check_options, options, call->given);
    if (!input.chars || options->flags & ~(uint32_t)KNOWN_FLAGS)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the input is null, or a flag is unknown");
    api_check_wave_size(context, options->wave_size);

    object_source source = {(const uint8_t *)input.chars, input.length,
                            options->flags & WAVEC_CHECK_RAW, api_chip(options->target),
                            options->wave_size};
    return object_load(&context->arena, &context->scratch, &source);
}

finish_options api_check_options(const object_programs *loaded, const object_program *program,
                                 uint32_t flags)
{
    const isa_chip *chip = program->code.launch.chip;
    const object_file *file = &loaded->file;
    bool may_replay = flags & WAVEC_CHECK_XNACK || file->xnack == OBJECT_FEATURE_ON ||
                      (file->xnack == OBJECT_FEATURE_ANY && file->metadata.count);
    return (finish_options){
        .strict = flags & WAVEC_CHECK_STRICT,
        .xnack = may_replay && chip->has_xnack,
        .is_callee = !program->function.is_kernel,
        .callee_waits = file->metadata.count,
        .spans_two_cus =
            chip->has_wgp_mode && program->function.descriptor.rsrc1 & STAGE_RSRC1_WGP_MODE,
    };
}

/* Findings as text */

static const char *instruction_text(const code_program *code, const isa_inst *insts, uint32_t count)
{
    text out = {.arena = code->arena};
    for (uint32_t i = 0; i < count; i++) {
        text_append(&out, i ? "\n" : "");
        isa_print(code->launch.chip, code->launch.wave_size, &insts[i], &out);
    }
    return text_string(&out);
}

static const char *site_text(const code_program *code, finish_site site)
{
    const isa_inst *inst = finish_inst_at(code, site);
    return instruction_text(code, inst - (inst->encoding == ISA_AS_VOPD_Y), 1);
}

static const char *register_text(const code_program *code, isa_operand registers)
{
    text out = {.arena = code->arena};
    if (registers.dwords)
        isa_print_register(&out, registers);
    return text_string(&out);
}

static const char *message_text(arena *a, const char *fault, const char *registers)
{
    text out = {.arena = a};
    const char *gap = strstr(fault, "%s");
    if (!gap)
        return fault;
    text_append_bytes(&out, fault, (size_t)(gap - fault));
    text_printf(&out, "%s%s", *registers ? registers : "a register", gap + 2);
    return text_string(&out);
}

static const wavec_finding *publish(const object_program *program, const finish_finding *found)
{
    static const wavec_finding_kind kinds[] = {[FINDING_FAULT] = WAVEC_FINDING_FAULT,
                                               [FINDING_UNFOLLOWED] = WAVEC_FINDING_UNFOLLOWED,
                                               [FINDING_ADVICE] = WAVEC_FINDING_ADVICE};
    const code_program *code = &program->code;
    const char *registers = register_text(code, found->cause.reg);
    uint32_t *path = ARENA_NEW(code->arena, uint32_t, found->path.count);
    wavec_finding *finding = ARENA_NEW(code->arena, wavec_finding, 1);

    for (uint32_t i = 0; i < found->path.count; i++)
        path[i] = finish_inst_at(code, found->path.items[i])->line;
    *finding = (wavec_finding){
        .kind = kinds[found->kind],
        .rule = found->cause.rule->name,
        .message = message_text(code->arena, found->cause.rule->fault, registers),
        .function = program->function.name,
        .registers = registers,
        .consumer = site_text(code, found->site),
        .producer = found->path.count ? site_text(code, found->path.items[0]) : "",
        .cure = instruction_text(code, found->cure.items, found->cure.count),
        .position = finish_inst_at(code, found->site)->line,
        .path_length = found->path.count,
        .path = path,
    };
    return finding;
}

/* The calls */

static uint32_t count_instructions(const code_program *code)
{
    uint32_t count = 0;
    ARRAY_EACH (const code_block, block, &code->blocks)
        ARRAY_EACH (const isa_inst, inst, &block->insts)
            count += inst->encoding != ISA_AS_VOPD_Y;
    return count;
}

static void check(wavec_context *context, void *user)
{
    check_call *call = user;
    object_programs loaded = load(context, call, call->input);
    wavec_check_report *report = ARENA_ZEROED(&context->arena, wavec_check_report, 1);
    public_findings findings = {0};

    ARRAY_EACH (object_program, program, &loaded.programs) {
        finding_array found =
            finish_check(&program->code, api_check_options(&loaded, program, call->options.flags),
                         call->options.flags & WAVEC_CHECK_ADVISE);
        ARRAY_EACH (const finish_finding, finding, &found)
            ARRAY_PUSH(&context->arena, &findings, publish(program, finding));
        report->instruction_count += count_instructions(&program->code);
        report->target = api_target(program->code.launch.chip);
    }
    if (!report->instruction_count)
        fail_with(&context->failure, WAVEC_INVALID_INPUT, "there is no code to check");
    report->findings = findings.items;
    report->finding_count = findings.count;
    report->positions_are_lines = loaded.is_assembly;
    call->report = report;
}

static bool has_fault(const object_programs *loaded, uint32_t flags)
{
    ARRAY_EACH (object_program, program, &loaded->programs) {
        finding_array found =
            finish_check(&program->code, api_check_options(loaded, program, flags), false);
        ARRAY_EACH (const finish_finding, finding, &found)
            if (finding->cure.count)
                return true;
    }
    return false;
}

/* The default rules mix two compilers' allowances, which is fair to code that one of them wrote but
 * no way to write any. So what needs a repair gets a strict one. */
static void fix(wavec_context *context, void *user)
{
    check_call *call = user;
    object_programs loaded = load(context, call, call->input);
    uint32_t flags = call->options.flags;
    finish_rewriter rewriter = {{&context->arena, {0}}, .rest = call->input};

    if (!loaded.is_assembly)
        fail_with(&context->failure, WAVEC_INVALID_INPUT, "only assembly can be fixed");
    if (has_fault(&loaded, flags))
        flags |= WAVEC_CHECK_STRICT;
    ARRAY_EACH (object_program, program, &loaded.programs) {
        finish_repair(&program->code, api_check_options(&loaded, program, flags));
        finish_write_repairs(&rewriter, &program->code);
    }
    finish_end_rewrite(&rewriter);

    span fixed = {text_string(&rewriter.out), rewriter.out.chars.count};
    object_programs reloaded = load(context, call, fixed);
    for (uint32_t i = 0; i < MIN(loaded.programs.count, reloaded.programs.count); i++)
        finish_confirm_rewrite(&loaded.programs.items[i].code, &reloaded.programs.items[i].code);
    call->fixed = fixed;
}

wavec_status wavec_check(wavec_context *context, const void *input, size_t input_bytes,
                         const wavec_check_options *options, const wavec_check_report **report)
{
    check_call call = {{input, input_bytes}, .given = options};
    if (!report)
        return api_refuse_null_result(context);
    wavec_status status = api_call(context, check, &call);
    *report = call.report;
    return status;
}

wavec_status wavec_fix(wavec_context *context, const char *assembly, size_t length,
                       const wavec_check_options *options, const char **fixed, size_t *fixed_length)
{
    check_call call = {{assembly, length}, .given = options};
    if (!fixed || !fixed_length)
        return api_refuse_null_result(context);
    wavec_status status = api_call(context, fix, &call);
    *fixed = call.fixed.chars;
    *fixed_length = call.fixed.length;
    return status;
}
