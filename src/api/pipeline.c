/* The passes of the compiler, in the order that they run. */
#include "api/pipeline.h"

#include "backend/backend.h"
#include "finish/finish.h"
#include "opt/opt.h"
#include "select/select.h"

static bool chooses(const compilation *c, api_choice choice)
{
    return c->context->trial.choices & choice;
}

static void offer(const compilation *c, uint32_t choices, bool is_open)
{
    c->context->trial.open_choices |= is_open ? choices : 0;
}

static void offer_ir_choices(const compilation *c)
{
    ARRAY_EACH (const ir_inst, inst, &c->function.insts) {
        offer(c, API_KEEP_BREAKS, inst->op == ir_op_break);
        offer(c, API_KEEP_IFS, inst->op == ir_op_if);
        offer(c, API_KEEP_IN_LOOPS, inst->op == ir_op_loop);
        offer(c, API_KEEP_ORDER, inst->op == ir_op_fadd || inst->op == ir_op_ffma);
    }
}

static void translate(compilation *c)
{
    const wavec_options *options = &c->options;
    spirv_specialization *constants =
        ARENA_NEW(&c->context->arena, spirv_specialization, options->specialization_count);
    for (uint32_t i = 0; i < options->specialization_count; i++) {
        const wavec_specialization *given = &options->specializations[i];
        constants[i] = (spirv_specialization){given->id, given->bits, given->text};
    }
    spirv_options module = {
        .bytes = c->input.chars,
        .size = c->input.length,
        .entry = options->entry,
        .stage = c->stage,
        .is_multiview = c->state.view_mask != 0,
        .specializations = constants,
        .specialization_count = options->specialization_count,
        .unroll_loops = options->level != WAVEC_O0,
        .unroll_bias = chooses(c, API_UNROLL_MORE) - chooses(c, API_UNROLL_LESS),
        .keep_sources = c->keeps_sources || options->flags & WAVEC_WANT_WARNINGS,
        .wave32_if_small = c->chip->has_wave32 && !options->wave_size,
        .wave32_if_unseen = c->chip->has_wave32 && !options->wave_size && chooses(c, API_WAVE32),
    };
    spirv_translate(&module, &c->function, &c->reflection);
    c->form = WAVEC_FORM_IR;
    if (!c->context->trial.is_trial)
        return;
    offer(c, API_UNROLL_MORE, c->reflection.outgrew_unroll_budget);
    offer(c, API_WAVE32,
          module.wave32_if_small && c->function.target.wave_size == 64 &&
              c->reflection.hides_wave_size);
    offer_ir_choices(c);
}

static stage_options describe_resources(const compilation *c, const spirv_reflection *reflection)
{
    wavec_binding *declared =
        ARENA_NEW(&c->context->arena, wavec_binding, reflection->resources.count);
    stage_options options = {
        .chip = c->chip,
        .abi = c->options.abi,
        .declared = declared,
        .push_constant_bytes = reflection->push_constant_bytes,
        .layout = c->options.bindings,
        .layout_count = c->options.binding_count,
        .address_high = c->options.address_high,
    };
    ARRAY_EACH (const spirv_resource, resource, &reflection->resources) {
        declared[options.declared_count++] = (wavec_binding){
            .set = resource->set,
            .binding = resource->binding,
            .type = resource->kind,
            .count = resource->count,
        };
    }
    return options;
}

static void lower_stage(compilation *c)
{
    if (c->function.graphics && !c->shader)
        api_link_alone(c);
    stage_options options = describe_resources(c, c->shader ? c->resources : &c->reflection);
    if (!c->shader)
        stage_lower_compute(&c->function, &options, &c->interface);
    else if (c->shader->hardware_stage == WAVEC_HARDWARE_PS)
        stage_lower_fragment(c->pipeline, c->shader, &options, &c->function, &c->interface);
    else
        stage_lower_geometry(c->pipeline, c->shader, &options, &c->function, &c->interface);
}

static void join_ifs(compilation *c)
{
    bool has_left_some = opt_join_ifs(&c->function, chooses(c, API_JOIN_LONG_IFS));
    offer(c, API_JOIN_LONG_IFS, has_left_some);
}

static void select_all(compilation *c)
{
    isa_launch launch = c->shader ? c->shader->launch : stage_compute_launch(&c->function, c->chip);
    api_begin_program(c, &launch);
    select_instructions(&c->function, &c->program);
    c->form = WAVEC_FORM_MIR;
}

static void schedule(compilation *c)
{
    backend_schedule_options options = {
        .climbs_far = chooses(c, API_CLIMB_FAR),
        .wave_cuts = chooses(c, API_FEWER_WAVES) + 2u * chooses(c, API_FAR_FEWER_WAVES),
    };
    backend_schedule_limits met = backend_schedule(&c->program, options);
    offer(c, API_CLIMB_FAR, met.reach);
    /* A draw needs its waves to hide textures that take far longer than the model has it. */
    offer(c, API_FEWER_WAVES | API_FAR_FEWER_WAVES, met.registers && !c->shader);
}

static void lower_to_code(compilation *c)
{
    backend_lower_to_code(&c->program, &c->code);
    c->form = WAVEC_FORM_ASSEMBLY;
}

static void insert_waits(compilation *c)
{
    finish_insert_waits(&c->code, c->options.flags & WAVEC_FORCE_WAITS);
}

/* An optional pass can be skipped by name, and -O0 skips them all. */
const api_pass api_passes[] = {
    {"translate", .on_compilation = translate, .takes = WAVEC_FORM_SPIRV},

    {"blank-dead-code", .on_ir = opt_blank_dead_code},
    {"infer-read-only", .on_ir = opt_infer_read_only, .optional = true},
    {"nest-breaks", .on_ir = opt_nest_breaks, .optional = true, .skipped_by = API_KEEP_BREAKS},

    {"begin-legalizing", .on_ir = opt_legalize_from_now_on, .follows_linking = true},
    {"lower-stage", .on_compilation = lower_stage, .takes = WAVEC_FORM_IR},
    {"legalize", .on_ir = opt_legalize},
    {"blank-dead-code", .on_ir = opt_blank_dead_code},
    {"convert-ifs", .on_ir = opt_convert_ifs, .optional = true, .skipped_by = API_KEEP_IFS},
    {"forward-loads", .on_ir = opt_forward_loads, .optional = true},
    {"fold", .on_ir = opt_fold},
    {"join-ifs", .on_compilation = join_ifs, .takes = WAVEC_FORM_IR, .optional = true},
    {"simplify-uniform", .on_ir = opt_simplify_uniform_operations, .optional = true},
    {"reassociate", .on_ir = opt_reassociate, .optional = true, .skipped_by = API_KEEP_ORDER},
    {"hoist", .on_ir = opt_hoist, .optional = true, .skipped_by = API_KEEP_IN_LOOPS},
    {"merge-accesses", .on_ir = opt_merge_accesses, .optional = true},
    {"remove-dead-code", .on_ir = opt_remove_dead_code},
    {"pack-halves", .on_ir = opt_pack_halves, .optional = true},
    {"fold", .on_ir = opt_fold},
    {"analyze-divergence", .on_ir = opt_analyze_divergence},
    {"select", .on_compilation = select_all, .takes = WAVEC_FORM_IR},

    {"lower-bool-phis", .on_mir = backend_lower_bool_phis},
    {"remove-dead-code", .on_mir = backend_remove_dead_code},
    {"number-values", .on_mir = backend_number_values, .optional = true},
    {"combine", .on_mir = backend_combine, .optional = true},
    {"set-up-reductions", .on_mir = backend_set_up_reductions},
    {"insert-exec", .on_mir = backend_insert_exec},

    {"sink-splits", .on_mir = backend_sink_splits, .optional = true},
    {"find-liveness", .on_mir = backend_find_liveness},
    {"recompute", .on_mir = backend_recompute, .optional = true},
    {"spill", .on_mir = backend_spill},
    {"schedule", .on_compilation = schedule, .takes = WAVEC_FORM_MIR, .optional = true},
    {"allocate-registers", .on_mir = backend_allocate_registers, .check = backend_check_allocation},
    {"optimize-allocated", .on_mir = backend_optimize_allocated, .optional = true},
    {"leave-ssa", .on_mir = backend_leave_ssa},
    {"lower-to-code", .on_compilation = lower_to_code, .takes = WAVEC_FORM_MIR},
    {"tidy-branches", .on_code = backend_tidy_branches},
    {"interleave", .on_code = backend_interleave, .optional = true},
    {"rotate-loops", .on_code = backend_rotate_loops, .optional = true},

    {"insert-waits", .on_compilation = insert_waits, .takes = WAVEC_FORM_ASSEMBLY},
    {"cure-hazards", .on_code = finish_cure_hazards},
    {"insert-delays", .on_code = finish_insert_delays, .optional = true},
    {"mark-clauses", .on_code = finish_mark_clauses, .optional = true},
};

const uint32_t api_pass_count = COUNT_OF(api_passes);
