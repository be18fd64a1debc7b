/* Find how deep in divergent branches each instruction lies.
 *
 * Every compiler has its own idioms for the exec mask, and a model that matched them would favour
 * one. So the masks are computed instead, for an imaginary wave with many lanes, in which any value
 * that is not known is random. A new mask lies one level below the innermost earlier one that holds
 * all of its lanes. Lanes that leave a loop or the shader start no level: the rest go on as before.
 *
 * Cost: one walk. Registers carry over from block to block in the order, whatever the edges.
 */
#include "analysis/flow.h"

#include "base/bits.h"
#include "base/hash.h"

enum { LANE_WORDS = 16, SCALAR_REGISTERS = ISA_EXEC_HI + 1, VGPRS = 256, LANES = 64 };

typedef struct mask {
    uint64_t lanes[LANE_WORDS];
    bool has_level; /* it has been in exec */
    uint8_t depth;
    const struct mask *around;
} mask;

/* A function of two bits, as its results for (a, b) = 11, 10, 01, 00. */
enum { A = 0xc, B = 0xa, ALL = 0xf };

typedef struct logic_op {
    uint16_t op32, op64;
    uint8_t truth;
} logic_op;

/* Where exec is not named, it is b and takes the result. */
#define LOGIC(name, truth)                                                                         \
    {                                                                                              \
        name##_b32, name##_b64, (truth)&ALL                                                        \
    }
static const logic_op logic_ops[] = {
    LOGIC(s_and, A &B),
    LOGIC(s_or, A | B),
    LOGIC(s_xor, A ^ B),
    LOGIC(s_and_not1, A & ~B),
    LOGIC(s_or_not1, A | ~B),
    LOGIC(s_nand, ~(A &B)),
    LOGIC(s_nor, ~(A | B)),
    LOGIC(s_xnor, ~(A ^ B)),
    LOGIC(s_not, ~A),
    LOGIC(s_and_saveexec, A &B),
    LOGIC(s_or_saveexec, A | B),
    LOGIC(s_xor_saveexec, A ^ B),
    LOGIC(s_and_not0_saveexec, ~A &B),
    LOGIC(s_and_not1_saveexec, A & ~B),
    LOGIC(s_or_not0_saveexec, ~A | B),
    LOGIC(s_or_not1_saveexec, A | ~B),
    LOGIC(s_nand_saveexec, ~(A &B)),
    LOGIC(s_nor_saveexec, ~(A | B)),
    LOGIC(s_xnor_saveexec, ~(A ^ B)),
    LOGIC(s_and_not0_wrexec, ~A &B),
    LOGIC(s_and_not1_wrexec, A & ~B),
};

typedef struct wave {
    analysis_flow *flow;
    arena *scratch;
    uint64_t seed;
    mask *all, *none;
    mask *registers[SCALAR_REGISTERS]; /* a pair's is at its first; null if not known */
    mask **spilled;                    /* by VGPR and lane */
    mask *tested;                      /* what SCC says is not empty, if lanes were just removed */
    unsigned depth;
    mask **at_start, **at_end; /* exec, by block */
} wave;

static mask *new_mask(const wave *w)
{
    return ARENA_ZEROED(w->scratch, mask, 1);
}

static mask *random_mask(wave *w)
{
    mask *m = new_mask(w);
    for (unsigned i = 0; i < LANE_WORDS; i++) {
        uint64_t hash = hash_add(0, ++w->seed);
        hash = hash_add(hash ^ hash >> 31, 1);
        m->lanes[i] = hash ^ hash >> 29;
    }
    return m;
}

static mask *combine(const wave *w, unsigned truth, const mask *a, const mask *b)
{
    mask *m = new_mask(w);
    for (unsigned i = 0; i < LANE_WORDS; i++) {
        uint64_t x = a->lanes[i], y = b->lanes[i];
        m->lanes[i] = (truth & 8 ? x & y : 0) | (truth & 4 ? x & ~y : 0) |
                      (truth & 2 ? ~x & y : 0) | (truth & 1 ? ~x & ~y : 0);
    }
    return m;
}

static bool holds(const mask *outer, const mask *inner)
{
    for (unsigned i = 0; i < LANE_WORDS; i++) {
        if (inner->lanes[i] & ~outer->lanes[i])
            return false;
    }
    return true;
}

static void put_beside(mask *m, const mask *other)
{
    m->has_level = true;
    m->depth = other->depth;
    m->around = other->around;
}

static void put_inside(mask *m, const mask *around)
{
    m->has_level = true;
    m->depth = (uint8_t)MIN(around->depth + 1, UINT8_MAX);
    m->around = around;
}

static void find_level(const wave *w, mask *m)
{
    const mask *before = w->registers[ISA_EXEC], *around = before;
    /* A loop that goes on with more lanes than it started with can tie the levels in a ring. */
    for (unsigned step = 0;
         step < UINT8_MAX && around->around && around->depth < UINT8_MAX && !holds(around, m);
         step++)
        around = around->around;
    /* Lanes that come back end an arm, even if others have left for good. */
    bool is_rejoin = holds(m, before) && !holds(w->none, before);
    if (holds(m, around) || is_rejoin)
        put_beside(m, around);
    else
        put_inside(m, around);
}

static void write_mask(wave *w, unsigned reg, mask *m)
{
    if (reg == ISA_EXEC) {
        if (!m->has_level)
            find_level(w, m);
        w->depth = m->depth;
    }
    if (reg < SCALAR_REGISTERS)
        w->registers[reg] = m;
}

static mask *read_mask(wave *w, const isa_inst *inst, unsigned slot)
{
    unsigned reg = inst->srcs[slot].reg;
    if (reg < SCALAR_REGISTERS && reg != ISA_NULL)
        return w->registers[reg] ? w->registers[reg] : (w->registers[reg] = random_mask(w));
    if (reg == ISA_NULL || reg == ISA_NONE || reg == ISA_CONST_ZERO)
        return combine(w, 0, w->none, w->none);
    bool is_minus_one = reg == isa_inline_constant(w->flow->code->launch.chip, ISA_B32, UINT32_MAX);
    return is_minus_one ? w->all : random_mask(w);
}

static const logic_op *find_logic_op(isa_op op)
{
    for (const logic_op *logic = logic_ops; logic < logic_ops + COUNT_OF(logic_ops); logic++) {
        if (op == logic->op32 || op == logic->op64)
            return logic;
    }
    return NULL;
}

/* Deep in a nest the imaginary lanes run out, so the plainest way into an arm is taken on trust. */
static mask *apply_logic(const wave *w, const logic_op *logic, const mask *a, const mask *b,
                         bool sets_exec)
{
    mask *result = combine(w, logic->truth, a, b);
    if (sets_exec && logic->truth == (A & B) && a->has_level != b->has_level &&
        holds(w->none, result))
        put_inside(result, a->has_level ? a : b);
    return result;
}

static void follow_logic(wave *w, const isa_inst *inst, const logic_op *logic)
{
    mask *exec = w->registers[ISA_EXEC], *a = read_mask(w, inst, 0);
    unsigned def = inst->defs[0].reg;
    if (!(isa_info(inst->op)->properties & ISA_WRITES_EXEC)) {
        mask *result = apply_logic(w, logic, a, read_mask(w, inst, 1), def == ISA_EXEC);
        write_mask(w, def, result);
        if (logic->op32 == s_and_not1_b32 && a->has_level && def == inst->srcs[0].reg)
            w->tested = result;
        return;
    }
    mask *result = apply_logic(w, logic, a, exec, true);
    if (a == w->all && logic->op32 == s_or_saveexec_b32) /* all lanes, for a moment */
        put_beside(result, exec);
    write_mask(w, ISA_EXEC, result);
    bool keeps_result =
        logic->op32 == s_and_not0_wrexec_b32 || logic->op32 == s_and_not1_wrexec_b32;
    write_mask(w, def, keeps_result ? result : exec);
    w->tested = keeps_result ? result : NULL;
}

static mask **spill_slot(wave *w, isa_operand vgpr, isa_operand lane)
{
    unsigned row = vgpr.reg - ISA_VGPR0, column = lane.reg - ISA_CONST_ZERO;
    if (row >= VGPRS || column >= LANES)
        return NULL;
    if (!w->spilled)
        w->spilled = ARENA_ZEROED(w->scratch, mask *, VGPRS * LANES);
    return &w->spilled[row * LANES + column];
}

static void forget_results(wave *w, const isa_inst *inst)
{
    for (unsigned def = 0; def < COUNT_OF(inst->defs); def++) {
        unsigned reg = inst->defs[def].reg,
                 end = MIN(reg + inst->defs[def].dwords, SCALAR_REGISTERS);
        for (; reg < end; reg++)
            write_mask(w, reg, reg == ISA_EXEC ? random_mask(w) : NULL);
    }
}

static void follow_compare(wave *w, const isa_inst *inst)
{
    const mask *exec = w->registers[ISA_EXEC];
    mask *result = combine(w, A & B, random_mask(w), exec);
    if (isa_info(inst->op)->properties & ISA_WRITES_EXEC) {
        put_inside(result, exec);
        write_mask(w, ISA_EXEC, result);
    }
    write_mask(w, inst->defs[0].reg, result);
}

static void follow_lane_access(wave *w, const isa_inst *inst)
{
    bool is_write = inst->op == v_writelane_b32;
    mask **slot = spill_slot(w, is_write ? inst->defs[0] : inst->srcs[0], inst->srcs[1]);
    if (is_write && slot)
        *slot = read_mask(w, inst, 0);
    else if (slot && *slot)
        write_mask(w, inst->defs[0].reg, *slot);
    else
        forget_results(w, inst);
}

static void follow(wave *w, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    const logic_op *logic = isa_format_is_salu(info->format) ? find_logic_op(inst->op) : NULL;
    if (info->properties & ISA_WRITES_SCC)
        w->tested = NULL;
    if (logic)
        follow_logic(w, inst, logic);
    else if (inst->op == s_mov_b32 || inst->op == s_mov_b64 || inst->op == s_wqm_b32 ||
             inst->op == s_wqm_b64)
        write_mask(w, inst->defs[0].reg, read_mask(w, inst, 0));
    else if (info->format == ISA_VOPC)
        follow_compare(w, inst);
    else if (inst->op == v_writelane_b32 || inst->op == v_readlane_b32)
        follow_lane_access(w, inst);
    else
        forget_results(w, inst);
}

/* A pixel shader that has discarded all of its lanes jumps to a last export of its own. */
static bool is_early_end(const code_program *code, uint32_t index)
{
    if (!index || index >= code->blocks.count)
        return false;
    const code_block *block = &code->blocks.items[index], *before = block - 1;
    bool exports = false;
    for (uint32_t i = 0; i < MIN(block->insts.count, 4); i++)
        exports |= block->insts.items[i].op == export;
    return exports && !block->succs.count && !before->succs.count;
}

/* A branch on the lanes that remain in a loop, or in the shader, shows which mask they are. */
static void follow_branch(wave *w, uint32_t index)
{
    const code_block *blocks = w->flow->code->blocks.items;
    const isa_inst *branch = analysis_find_condition(&blocks[index]);
    if (!branch)
        return;
    bool tests_exec = branch->op == s_cbranch_execz || branch->op == s_cbranch_execnz;
    bool tests_scc = branch->op == s_cbranch_scc0 || branch->op == s_cbranch_scc1;
    mask *remaining = tests_exec ? w->registers[ISA_EXEC] : tests_scc ? w->tested : NULL;
    const mask *level = is_early_end(w->flow->code, branch->mods.target) ? w->all : NULL;
    ARRAY_EACH (const uint32_t, succ, &blocks[index].succs) {
        uint32_t left = analysis_loop_left(w->flow, index, *succ);
        if (left != ANALYSIS_NO_BLOCK && w->at_start[left])
            level = w->at_start[left];
    }
    w->flow->blocks[index].tests_lanes = tests_exec || (remaining && level);
    if (remaining && level && remaining != w->all)
        put_beside(remaining, level);
}

static void enter_block(wave *w, uint32_t index)
{
    const analysis_flow *flow = w->flow;
    uint32_t latest = ANALYSIS_NO_BLOCK;
    unsigned depth = UINT8_MAX;
    ARRAY_EACH (const uint32_t, pred, &flow->code->blocks.items[index].preds) {
        if (!analysis_is_forward(flow, *pred, index))
            continue;
        if (latest == ANALYSIS_NO_BLOCK || analysis_is_forward(flow, latest, *pred))
            latest = *pred;
        /* A loop that is left, or an arm that is skipped, has ended even before exec is restored.
         */
        const isa_inst *branch = analysis_find_condition(&flow->code->blocks.items[*pred]);
        bool skips = branch && branch->op == s_cbranch_execz && branch->mods.target == index;
        uint32_t left = analysis_loop_left(flow, *pred, index);
        unsigned own = w->at_end[*pred]->depth;
        if (left != ANALYSIS_NO_BLOCK && w->at_start[left])
            depth = MIN(depth, w->at_start[left]->depth);
        else
            depth = MIN(depth, own - (skips && own));
    }
    mask *exec = latest == ANALYSIS_NO_BLOCK ? w->all : w->at_end[latest];
    w->at_start[index] = w->registers[ISA_EXEC] = exec;
    w->depth = MIN(depth, exec->depth);
}

/* What opens or closes an arm lies outside it, as does all up to a branch that may skip it. */
static void follow_block(wave *w, const code_block *block, uint8_t *depths)
{
    uint32_t last_change = UINT32_MAX;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        unsigned before = w->depth;
        const mask *exec = w->registers[ISA_EXEC];
        follow(w, &block->insts.items[i]);
        depths[i] = block->insts.items[i].op == s_endpgm ? 0 : (uint8_t)MIN(before, w->depth);
        if (w->registers[ISA_EXEC] == exec)
            continue;
        last_change = i;
        const mask *next = w->registers[ISA_EXEC];
        bool changes_arm = w->depth == before && !holds(exec, next) && !holds(next, exec);
        if (changes_arm && depths[i])
            depths[i]--;
    }
    const isa_inst *branch = analysis_find_condition(block);
    if (branch && branch->op == s_cbranch_execz && last_change != UINT32_MAX)
        memset(depths + last_change, depths[last_change], block->insts.count - last_change);
}

const uint8_t *analysis_follow_masks(analysis_flow *flow)
{
    const code_program *code = flow->code;
    wave w = {flow, code->scratch,
              .at_start = ARENA_ZEROED(code->scratch, mask *, code->blocks.count),
              .at_end = ARENA_ZEROED(code->scratch, mask *, code->blocks.count)};
    w.none = new_mask(&w);
    w.all = combine(&w, ALL, w.none, w.none);
    w.all->has_level = true;

    uint8_t *depths = ARENA_ZEROED(code->scratch, uint8_t, flow->inst_count);
    ARRAY_EACH (const uint32_t, index, &flow->order) {
        enter_block(&w, *index);
        follow_block(&w, &code->blocks.items[*index], depths + flow->blocks[*index].first_inst);
        follow_branch(&w, *index);
        w.at_end[*index] = w.registers[ISA_EXEC];
    }
    return depths;
}
