/* Carries out a plan for merging accesses. */
#include "ir/builder.h"
#include "ir/facts.h"
#include "opt/editor.h"
#include "opt/merge/plan.h"

typedef struct merge_builder {
    const opt_merge_plan *plan;
    ir_function old;
    ir_value *rounded; /* by old descriptor: what its accesses use instead */
} merge_builder;

/* The last word of a buffer must pass the range check even if the buffer ends within it. */
static ir_value round_size_up(ir_builder *b, ir_value descriptor)
{
    ir_value words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = ir_extract(b, descriptor, 4 * i, 4);
    words[2] = ir_binary_imm(b, ir_op_and, ir_binary_imm(b, ir_op_uadd_sat, words[2], 3), ~3u);
    return ir_concat(b, words, 4);
}

static ir_value shift_down(ir_builder *b, ir_value high, ir_value low, ir_value address)
{
    if (ir_is_likely_divergent(b->function, address))
        return ir_ternary(b, ir_op_align_bytes, high, low, address);
    ir_value shift = ir_binary_imm(b, ir_op_shl, ir_binary_imm(b, ir_op_and, address, 3), 3);
    return ir_extract(b, ir_binary(b, ir_op_ushr, ir_pair(b, low, high), shift), 0, 4);
}

static ir_value load_straddling(ir_builder *b, const opt_whole *whole, const ir_value *srcs)
{
    ir_imm imm = {.memory = whole->memory};
    unsigned loaded_words = div_round_up(whole->size + 4 - imm.memory.align, 4);
    ir_value address = ir_binary_imm(b, ir_op_iadd, srcs[1], imm.memory.offset % 4);
    if (imm.memory.offset % 4)
        imm.memory.access &= ~IR_ACCESS_NO_WRAP;
    imm.memory.offset &= ~3u;
    imm.memory.align = 4;
    ir_value place[2] = {srcs[0], ir_binary_imm(b, ir_op_and, address, ~3u)};
    ir_value around = ir_build(b, ir_op_load, 4 * loaded_words, place, 2, imm);

    ir_value words[OPT_MAX_STRADDLING_BYTES / 4];
    unsigned count = div_round_up(whole->size, 4);
    for (unsigned i = 0; i < count; i++) {
        ir_value low = ir_extract(b, around, 4 * i, 4);
        words[i] =
            shift_down(b, ir_extract(b, around, 4 * MIN(i + 1, loaded_words - 1), 4), low, address);
    }
    return ir_concat(b, words, count);
}

static ir_value load_part(ir_builder *b, opt_whole *whole, const ir_inst *inst,
                          const ir_value *srcs)
{
    if (b->origin == whole->place && whole->straddles)
        whole->value = load_straddling(b, whole, srcs);
    else if (b->origin == whole->place)
        whole->value =
            ir_build(b, ir_op_load, whole->size, srcs, 2, (ir_imm){.memory = whole->memory});
    return ir_extract(b, whole->value, inst->imm.memory.offset - whole->memory.offset, inst->size);
}

static ir_value store_part(ir_builder *b, opt_whole *whole, const ir_inst *inst,
                           const ir_value *srcs)
{
    whole->data[inst->imm.memory.offset - whole->memory.offset] = srcs[2];
    if (b->origin != whole->place)
        return IR_NONE;
    unsigned count = 0;
    for (unsigned byte = 0; byte < whole->size; byte += ir_size(b->function, whole->data[count++]))
        whole->data[count] = whole->data[byte];
    ir_value joined[3] = {srcs[0], srcs[1], ir_concat(b, whole->data, count)};
    return ir_build(b, ir_op_store, IR_VOID, joined, 3, (ir_imm){.memory = whole->memory});
}

static ir_value rebuild(ir_builder *b, const ir_inst *inst, const ir_value *srcs, void *user)
{
    merge_builder *m = user;
    opt_whole *whole = m->plan->wholes[b->origin];
    ir_value moved[2], value;
    /* All loads take the rounded descriptor, so that the other need not stay in registers. */
    if (inst->op == ir_op_load && m->plan->needs_rounding[ir_srcs(&m->old, inst)[0]]) {
        moved[0] = m->rounded[ir_srcs(&m->old, inst)[0]];
        moved[1] = srcs[1];
        srcs = moved;
    }
    if (!whole)
        value = ir_build_copy(b, inst, srcs);
    else
        value = inst->op == ir_op_load ? load_part(b, whole, inst, srcs)
                                       : store_part(b, whole, inst, srcs);
    if (m->plan->needs_rounding[b->origin])
        m->rounded[b->origin] = round_size_up(b, value);
    return value;
}

/* Whether the plan only cuts loads from wider ones, and no rule could make more of that. */
static bool leaves_nothing_to_fold(const ir_function *f, const opt_merge_plan *plan)
{
    for (ir_value at = 1; at < f->insts.count; at++) {
        const ir_inst *inst = ir_def(f, at);
        const opt_whole *whole = plan->wholes[at];
        if (whole && (inst->op != ir_op_load || whole->straddles || inst->size % 4 ||
                      inst->size == whole->size))
            return false;
        for (uint32_t i = 0; inst->op == ir_op_concat && i < inst->src_count; i++) {
            if (plan->wholes[ir_srcs(f, inst)[i]])
                return false;
        }
    }
    return true;
}

static void cut_from_whole(opt_editor *editor, ir_value at, opt_whole *whole)
{
    ir_function *f = editor->f;
    if (at == whole->place) {
        ir_value address[] = {ir_src(f, at, 0), ir_src(f, at, 1)};
        whole->value = opt_insert_before(editor, at, ir_op_load, whole->size, address, 2);
        ir_def(f, whole->value)->imm.memory = whole->memory;
        ir_derive_facts(f, whole->value);
    }
    uint32_t byte = ir_def(f, at)->imm.memory.offset - whole->memory.offset;
    opt_redefine(f, at, ir_op_extract, &whole->value, 1);
    ir_def(f, at)->imm.index = byte;
}

/* This is several times as fast as a rewrite, and serves most graphics shaders. */
static void merge_in_place(ir_function *f, const opt_merge_plan *plan)
{
    opt_editor editor = {.f = f};
    for (ir_value at = 1, count = f->insts.count; at < count; at++) {
        if (plan->wholes[at]) {
            cut_from_whole(&editor, at, plan->wholes[at]);
        } else if (ir_is(f, at, ir_op_extract) && plan->wholes[ir_src(f, at, 0)]) {
            ir_value part = ir_src(f, at, 0);
            ir_def(f, at)->imm.index += ir_def(f, part)->imm.index;
            ir_srcs(f, ir_def(f, at))[0] = ir_src(f, part, 0);
        }
    }
    opt_finish_edit(&editor);
    f->needs_folding = false;
}

void opt_build_merged(ir_function *f, const opt_merge_plan *plan)
{
    if (!f->needs_folding && leaves_nothing_to_fold(f, plan)) {
        merge_in_place(f, plan);
        return;
    }
    ir_lower(f, rebuild,
             &(merge_builder){plan, *f, ARENA_NEW(f->scratch, ir_value, f->insts.count)});
}
