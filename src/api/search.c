/* -O3: compile in several ways, and keep what the cycle model likes best.
 *
 * Each choice is tried once, on top of the best so far. A compile notes which choices it met, so
 * those that could change nothing cost nothing. The winner is then compiled again, with whatever
 * the options ask for beside the code.
 *
 * The model knows no trip counts, and so takes a loop to be cheaper than its many iterations laid
 * end to end. Less unrolling is therefore tried only to avoid a spill. */
#include "api/pipeline.h"

#include "analysis/cycles.h"

/* Every try costs a whole compile. */
enum { MAX_SEARCHED_OPERATIONS = 1 << 17 };

void api_note_cost(compilation *c)
{
    code_link_blocks(&c->code);
    api_trial *trial = &c->context->trial;
    analysis_flow flow = analysis_find_flow(&c->code);
    analysis_estimate estimate =
        analysis_estimate_cycles(&flow, isa_waves_per_simd(&c->code.launch, c->code.registers));
    trial->operations += c->function.insts.count;
    trial->latency += estimate.latency;
    trial->inverse_throughput += estimate.inverse_throughput;
    if (c->program.spilled.vgprs)
        trial->open_choices |= API_UNROLL_LESS;
}

/* A narrower wave is always done sooner, so it has to do as much work in the time as well. */
static bool is_better(const api_trial *x, const api_trial *y)
{
    if ((x->choices ^ y->choices) & API_WAVE32 && x->inverse_throughput > y->inverse_throughput)
        return false;
    return x->latency * x->inverse_throughput < y->latency * y->inverse_throughput;
}

static wavec_status try_choices(wavec_context *context, api_work *work, void *user,
                                uint32_t choices)
{
    context->trial = (api_trial){.choices = choices, .is_trial = true};
    return api_call(context, work, user);
}

static wavec_status find_best(wavec_context *context, api_work *work, void *user, api_trial *best)
{
    wavec_status status = try_choices(context, work, user, 0);
    *best = context->trial;
    for (uint32_t choice = 1; choice <= API_LAST_CHOICE && status == WAVEC_OK; choice <<= 1) {
        if (!(best->open_choices & choice) || best->operations > MAX_SEARCHED_OPERATIONS)
            continue;
        status = try_choices(context, work, user, best->choices | choice);
        if (status == WAVEC_OK && is_better(&context->trial, best))
            *best = context->trial;
        /* More unrolling, say, may pass a limit that the shader is otherwise within. */
        status = status == WAVEC_UNSUPPORTED ? WAVEC_OK : status;
    }
    return status;
}

wavec_status api_call_compiler(wavec_context *context, const wavec_options *options, api_work *work,
                               void *user)
{
    bool searches = context && options &&
                    options->size >= offsetof(wavec_options, level) + sizeof options->level &&
                    options->level == WAVEC_O3;
    if (!searches)
        return api_call(context, work, user);
    api_trial best;
    wavec_status status = find_best(context, work, user, &best);
    context->trial = (api_trial){.choices = best.choices};
    status = status == WAVEC_OK ? api_call(context, work, user) : status;
    context->trial = (api_trial){0};
    return status;
}
