/* Find what each loop of a nest may write, with the functions that it calls. Its phis must be made
 * before its body is translated. */
#include "spirv/loop_survey.h"

enum { MAX_LOOPS_BEFORE_TEST = 8 };

/* Functions are listed among the roots at first, so that the list doubles as a worklist. A callee's
 * own variables are gone when it returns, and its parameters were counted as arguments. */
static void add_effects(spirv_translator *t, spirv_loop *loop, uint32_t first, uint32_t end,
                        bool is_in_callee)
{
    spirv_spend(t, end - first);
    for (uint32_t i = first; i < end; i++) {
        uint32_t id = t->effects.items[i];
        const spirv_id *info = &t->ids[id];
        bool is_global = info->kind == SPIRV_ID_FUNCTION ||
                         (info->kind == SPIRV_ID_VARIABLE && !info->variable->function);
        if (id == SPIRV_INDEXES_ARRAY)
            loop->indexes_array |= !is_in_callee;
        else if ((is_global || !is_in_callee) && spirv_first_visit(t, id, t->last_visit))
            ARRAY_PUSH(t->arena, &loop->roots, id);
    }
}

static void add_inner_loop(spirv_translator *t, spirv_loop *loop, const spirv_loop *inner)
{
    spirv_spend(t, inner->roots.count);
    ARRAY_EACH (const uint32_t, root, &inner->roots) {
        if (spirv_first_visit(t, *root, t->last_visit))
            ARRAY_PUSH(t->arena, &loop->roots, *root);
    }
    loop->indexes_array |= inner->indexes_array;
    loop->inner_loops += 1 + inner->inner_loops;
    ARRAY_PUSH(t->arena, &t->worklist, inner->merge);
}

/* Lists the headers of the inner loops that have not been surveyed, each before those within it. */
static void survey_blocks(spirv_translator *t, spirv_loop *loop, u32_array *unsurveyed)
{
    uint32_t visit = ++t->last_visit;

    t->ids[loop->merge].visit = visit;
    t->worklist.count = 0;
    ARRAY_PUSH(t->arena, &t->worklist, loop->header);
    while (t->worklist.count) {
        uint32_t label = t->worklist.items[--t->worklist.count];
        const spirv_block *block = spirv_block_at(t, label);
        if (!spirv_first_visit(t, label, visit))
            continue;
        if (block->loop) {
            add_inner_loop(t, loop, block->loop);
            continue;
        }
        add_effects(t, loop, block->first_effect, block->end_effect, false);
        spirv_push_successors(t, block);
        if (label != loop->header && block->merge && spirv_opcode(block->merge) == SpvOpLoopMerge) {
            loop->inner_loops++;
            ARRAY_PUSH(t->arena, unsurveyed, label);
        }
        if (spirv_opcode(block->terminator) == SpvOpBranch && block->terminator[1] == loop->header)
            loop->may_test_last = false;
    }
}

static void survey_loop(spirv_translator *t, uint32_t header, u32_array *unsurveyed)
{
    spirv_inst merge = t->ids[header].block->merge;
    spirv_loop *loop = ARENA_NEW(t->arena, spirv_loop, 1);

    t->inst = merge;
    *loop = (spirv_loop){
        .header = header, .merge = merge[1], .continue_target = merge[2], .may_test_last = true};
    spirv_block_at(t, loop->merge);
    spirv_block_at(t, loop->continue_target);
    if (loop->merge == header || loop->merge == loop->continue_target)
        spirv_invalid(t, "the loop's merge block is inside it");
    survey_blocks(t, loop, unsurveyed);
    /* A test at the end shows only after a walk of the whole nest, at each of its levels. */
    loop->has_failed = loop->may_test_last && loop->inner_loops > MAX_LOOPS_BEFORE_TEST &&
                       !(merge[3] & SpvLoopControlUnrollMask);
    for (uint32_t i = 0; i < loop->roots.count; i++) {
        const spirv_id *info = &t->ids[loop->roots.items[i]];
        if (info->kind == SPIRV_ID_FUNCTION)
            add_effects(t, loop, info->function->first_effect, info->function->end_effect, true);
    }
    t->ids[header].block->loop = loop;
}

/* The inner loops are taken from the inside out, so that each can sum up those within it. */
void spirv_survey_nest(spirv_translator *t, uint32_t header)
{
    u32_array unsurveyed = {0};
    survey_loop(t, header, &unsurveyed);
    while (unsurveyed.count) {
        header = unsurveyed.items[--unsurveyed.count];
        if (!t->ids[header].block->loop)
            survey_loop(t, header, &unsurveyed);
    }
}
