/* Turn LLVM's long jumps into branches, so that the analyses follow them.
 *
 * A jump beyond a branch's reach is s_getpc_b64, a 64-bit addition of constants, and s_setpc_b64.
 * One that leaves the function, such as a tail call, stays as it is. */
#include "finish/check/check.h"

#include <stdlib.h>

typedef struct long_jump {
    isa_inst *inst;
    int64_t target; /* in bytes from the function's start */
} long_jump;

typedef ARRAY(long_jump) jump_array;

static bool adds_constant(const isa_inst *inst, isa_op op, unsigned reg, uint32_t *value)
{
    if (inst->op != op || inst->defs[0].reg != reg || inst->srcs[0].reg != reg ||
        !isa_is_constant(inst->srcs[1].reg))
        return false;
    *value = (uint32_t)isa_constant_bits(ISA_B32, inst->srcs[1].reg, inst->literal);
    return true;
}

/* The distance that the instructions between the two add to the program counter. */
static bool find_distance(const isa_inst *getpc, const isa_inst *setpc, int64_t *distance)
{
    isa_operand pair = getpc->defs[0];
    uint32_t low = 0, high = 0;
    unsigned additions = 0;

    for (const isa_inst *inst = getpc + 1; inst < setpc; inst++) {
        if (adds_constant(inst, s_add_u32, pair.reg, &low) ||
            adds_constant(inst, s_addc_u32, pair.reg + 1u, &high))
            additions++;
        else if (isa_overlap(inst->defs[0], pair) && inst->op != s_sext_i32_i16)
            return false;
    }
    *distance = (int64_t)((uint64_t)high << 32 | low);
    return additions == 2 && setpc->srcs[0].reg == pair.reg && *distance == (int32_t)low;
}

static jump_array find_long_jumps(const code_program *code)
{
    jump_array jumps = {0};
    int64_t offset = 0, pc = 0, distance;

    ARRAY_EACH (const code_block, block, &code->blocks) {
        const isa_inst *getpc = NULL;
        ARRAY_EACH (isa_inst, inst, &block->insts) {
            offset += 4 * isa_inst_dwords(code->launch.chip, inst);
            if (inst->op == s_getpc_b64) {
                getpc = inst;
                pc = offset;
            } else if (inst->op == s_setpc_b64 && getpc && find_distance(getpc, inst, &distance)) {
                ARRAY_PUSH(code->scratch, &jumps, (long_jump){inst, pc + distance});
            }
        }
    }
    return jumps;
}

static int compare_targets(const void *left, const void *right)
{
    const long_jump *a = left, *b = right;
    return (a->target > b->target) - (a->target < b->target);
}

/* The new block shares the instructions; without spare capacity, it copies them if it grows. */
static void add_part(code_program *code, isa_inst *from, const isa_inst *to)
{
    uint32_t count = (uint32_t)(to - from);
    ARRAY_PUSH(code->arena, &code->blocks, (code_block){.insts = {from, count, count}});
}

/* Starts a block at each target. A jump is left as s_setpc_b64, but with its block as target. */
static uint32_t *cut_at_targets(code_program *code, const jump_array *jumps)
{
    code_program old = *code;
    uint32_t *new_index = ARENA_NEW(code->scratch, uint32_t, old.blocks.count);
    const long_jump *next = jumps->items, *end = next + jumps->count;
    int64_t offset = 0;

    memset(&code->blocks, 0, sizeof code->blocks);
    for (uint32_t block = 0; block < old.blocks.count; block++) {
        isa_inst_array insts = old.blocks.items[block].insts;
        isa_inst *start = insts.items;
        new_index[block] = code->blocks.count;
        ARRAY_EACH (isa_inst, inst, &insts) {
            for (; next != end && next->target <= offset && inst->encoding != ISA_AS_VOPD_Y;
                 next++) {
                if (next->target == offset && inst != start) {
                    add_part(code, start, inst);
                    start = inst;
                }
                if (next->target == offset && inst == start)
                    next->inst->mods.target = code->blocks.count;
            }
            offset += 4 * isa_inst_dwords(code->launch.chip, inst);
        }
        add_part(code, start, start ? insts.items + insts.count : start);
    }
    return new_index;
}

static bool has_indirect_jump(const code_program *code)
{
    ARRAY_EACH (const code_block, block, &code->blocks)
        if (block->insts.count > 3 && ARRAY_LAST(&block->insts).op == s_setpc_b64)
            return true;
    return false;
}

void finish_follow_long_jumps(code_program *code)
{
    if (!has_indirect_jump(code))
        return;
    jump_array jumps = find_long_jumps(code);
    if (!jumps.count)
        return;
    qsort(jumps.items, jumps.count, sizeof *jumps.items, compare_targets);
    ARRAY_EACH (const long_jump, jump, &jumps)
        jump->inst->mods.target = ISA_NO_TARGET;

    const uint32_t *new_index = cut_at_targets(code, &jumps);
    ARRAY_EACH (const code_block, block, &code->blocks)
        ARRAY_EACH (isa_inst, inst, &block->insts)
            if (isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET)
                inst->mods.target = new_index[inst->mods.target];
    ARRAY_EACH (const long_jump, jump, &jumps) {
        if (jump->inst->mods.target != ISA_NO_TARGET) {
            jump->inst->op = s_branch;
            jump->inst->srcs[0] = isa_reg(ISA_NONE, 0);
        }
    }
}
