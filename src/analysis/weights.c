/* Guess how often each block runs, from nothing but the branches.
 *
 * A backward branch closes a loop, which runs 8 times, or 4 and then 2 times if it is nested. A
 * conditional branch forward within its loop skips one side of an `if`. The wave runs a side half
 * of the time if the condition is uniform, and otherwise three times in four. */
#include "analysis/cycles.h"

static bool is_conditional_branch(const isa_inst *inst)
{
    return (isa_info(inst->op)->properties & (ISA_BRANCH | ISA_ENDS_PATH)) == ISA_BRANCH;
}

/* The changes of weight at the start of each block, as powers. */
typedef struct step {
    int32_t loops, uniform, divergent;
    uint32_t loop_end;  /* of a header: the block after its loop */
    uint32_t outer_end; /* the same for the innermost loop around this block */
} step;

/* A loop whose last block was moved to its top may end in an inner loop, which jumps there. */
static void find_loop_ends(const code_program *code, step *steps)
{
    for (uint32_t index = code->blocks.count; index--;) {
        uint32_t end = 0;
        ARRAY_EACH (const uint32_t, pred, &code->blocks.items[index].preds) {
            if (*pred >= index)
                end = MAX(end, *pred + 1);
        }
        for (uint32_t inner = index + 1; inner < end; inner = MAX(inner + 1, steps[inner].loop_end))
            end = MAX(end, steps[inner].loop_end);
        steps[index].loop_end = end;
    }
}

static void nest_loops(const code_program *code, step *steps)
{
    uint32_t count = code->blocks.count, depth = 0;
    uint32_t *open_ends = ARENA_NEW(code->scratch, uint32_t, count + 1);
    open_ends[0] = count;
    for (uint32_t index = 0; index < count; index++) {
        while (open_ends[depth] <= index)
            depth--;
        if (steps[index].loop_end) {
            open_ends[++depth] = steps[index].loop_end;
            steps[index].loops++;
            steps[steps[index].loop_end].loops--;
        }
        steps[index].outer_end = open_ends[depth];
    }
}

/* Where the `else` ends, if the side from `first` to `target` does not fall through: where its last
 * jump beyond that leads. */
static uint32_t end_of_else(const code_program *code, uint32_t first, uint32_t target,
                            uint32_t limit)
{
    const isa_inst_array *last = &code->blocks.items[target - 1].insts;
    if (!last->count || ARRAY_LAST(last).op != s_branch)
        return target;
    for (uint32_t index = target; index-- > first;) {
        ARRAY_EACH (const uint32_t, succ, &code->blocks.items[index].succs) {
            if (*succ > target && *succ < limit)
                return *succ;
        }
    }
    return target;
}

static void note_skip(const code_program *code, step *steps, uint32_t from, const isa_inst *branch)
{
    uint32_t target = branch->mods.target, limit = steps[from].outer_end;
    if (target <= from + 1 || target >= limit)
        return;
    if (isa_info(branch->op)->properties & ISA_READS_EXEC) {
        steps[from + 1].divergent++;
        steps[target].divergent--;
    } else {
        steps[from + 1].uniform++;
        steps[end_of_else(code, from + 1, target, limit)].uniform--;
    }
}

static double power(double base, int32_t exponent)
{
    enum { DEEPEST = 64 };
    double result = 1;
    for (int32_t i = 0; i < MIN(exponent, DEEPEST); i++)
        result *= base;
    return result;
}

const double *analysis_weigh_blocks(const code_program *code, arena *memory)
{
    uint32_t count = code->blocks.count;
    double *weights = ARENA_NEW(memory, double, count);
    arena_mark mark = arena_save(code->scratch);
    step *steps = ARENA_ZEROED(code->scratch, step, count + 1);
    find_loop_ends(code, steps);
    nest_loops(code, steps);
    step sum = {0};
    for (uint32_t index = 0; index < count; index++) {
        sum.loops += steps[index].loops;
        sum.uniform += steps[index].uniform;
        sum.divergent += steps[index].divergent;
        double trips = !sum.loops ? 1 : sum.loops == 1 ? 8 : 8 * power(2, sum.loops);
        weights[index] = trips * power(0.5, sum.uniform) * power(0.75, sum.divergent);
        ARRAY_EACH (const isa_inst, inst, &code->blocks.items[index].insts) {
            if (is_conditional_branch(inst))
                note_skip(code, steps, index, inst);
        }
    }
    arena_restore(code->scratch, mark);
    return weights;
}
