#include "finish/check/check.h"

#include "finish/hazards.h"
#include "finish/kinds.h"

#include <stdlib.h>

static void reject_drains(const code_program *code)
{
    ARRAY_EACH (const code_block, block, &code->blocks)
        ARRAY_EACH (const isa_inst, inst, &block->insts)
            if (inst->op == p_drain)
                fail_with(code->arena->failure, WAVEC_INVALID_INPUT,
                          "%u: p_drain is no machine instruction", inst->line);
}

/* Strict code needs every wait that any path needs. Other code, only those that a lane needs. */
static tracer *prepare(code_program *code, finish_options *options)
{
    reject_drains(code);
    finish_follow_long_jumps(code);
    code_link_blocks(code);
    tracer *t = finish_new_tracer(code, options);
    if (!options->strict) {
        options->confirms = finish_reaches_a_lane;
        options->confirmer = t;
    }
    return t;
}

static bool continues(const finish_edit *edit, const finish_edit *previous)
{
    return edit->index == previous->index && edit->cause.hazard_row &&
           edit->cause.hazard_row == previous->cause.hazard_row;
}

static void report_edits(const code_program *code, tracer *t, const finish_edits *by_block,
                         finding_array *out)
{
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        ARRAY_EACH (const finish_edit, edit, &by_block[block]) {
            if (edit == by_block[block].items || !continues(edit, edit - 1)) {
                finish_site site = {block, edit->index};
                finish_finding finding = {FINDING_FAULT, edit->cause, site,
                                          .path = finish_trace(t, site, &edit->cause)};
                ARRAY_PUSH(code->arena, out, finding);
            }
            ARRAY_PUSH(code->arena, &ARRAY_LAST(out).cure, edit->inst);
        }
    }
}

static int compare_findings(const void *left, const void *right)
{
    const finish_finding *a = left, *b = right;
    if (a->site.block != b->site.block)
        return a->site.block < b->site.block ? -1 : 1;
    if (a->site.index != b->site.index)
        return a->site.index < b->site.index ? -1 : 1;
    if (a->cause.events != b->cause.events)
        return a->cause.events > b->cause.events ? -1 : 1;
    return strcmp(a->cause.rule->name, b->cause.rule->name);
}

finding_array finish_check(code_program *code, finish_options options, bool advises)
{
    arena_mark mark = arena_save(code->scratch);
    finding_array findings = {0};

    tracer *t = prepare(code, &options);
    wait_solution waits = finish_solve_waits(code, &options);
    report_edits(code, t, waits.edits, &findings);
    report_edits(code, t, finish_solve_hazards(code, &options), &findings);
    finish_check_layout(code, &options, &findings);
    if (advises)
        finish_advise(code, &options, &waits, &findings);

    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, compare_findings);
    arena_restore(code->scratch, mark);
    return findings;
}

/* Repair */

static bool has_counter_waits(const code_program *code)
{
    ARRAY_EACH (const code_block, block, &code->blocks)
        ARRAY_EACH (const isa_inst, inst, &block->insts)
            if (isa_info(inst->op)->cycle_class == ISA_CLASS_WAIT &&
                finish_waits(finish_decode_wait(code->launch.chip, inst)))
                return true;
    return false;
}

static void insert_marked(code_program *code, finish_edits *by_block)
{
    for (uint32_t block = 0; block < code->blocks.count; block++)
        ARRAY_EACH (finish_edit, edit, &by_block[block])
            edit->inst.flags |= ISA_INST_INSERTED;
    finish_apply_edits(code, by_block);
}

void finish_repair(code_program *code, finish_options options)
{
    arena_mark mark = arena_save(code->scratch);

    prepare(code, &options);
    options.optimises = true;
    options.doubts_flat = options.strict;
    /* An author who writes no waits at all cannot have said which barriers are fences. */
    options.fences = !has_counter_waits(code);
    insert_marked(code, finish_solve_waits(code, &options).edits);
    insert_marked(code, finish_solve_hazards(code, &options));
    arena_restore(code->scratch, mark);
}
