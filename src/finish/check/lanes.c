#include "finish/check/lanes.h"

#include "finish/kinds.h"

/* SCC borrows the bit of the null register. Only "clear" is ever known of it. */
enum { SCC_BIT = ISA_NULL };

typedef enum lane_bit { BIT_CLEAR, BIT_SET, BIT_UNKNOWN } lane_bit;

static uint64_t *word_of(scalar_set *set, unsigned reg)
{
    return reg < 64 ? &set->low : &set->high;
}

static bool assume(lane_facts *facts, unsigned reg, lane_bit value)
{
    uint64_t bit = (uint64_t)1 << reg % 64;
    if (value == BIT_UNKNOWN)
        return true;
    *word_of(value ? &facts->set : &facts->clear, reg) |= bit;
    return !(*word_of(value ? &facts->clear : &facts->set, reg) & bit);
}

static lane_bit forget(lane_facts *facts, unsigned reg)
{
    uint64_t bit = (uint64_t)1 << reg % 64;
    uint64_t *set = word_of(&facts->set, reg), *clear = word_of(&facts->clear, reg);
    lane_bit value = *set & bit ? BIT_SET : *clear & bit ? BIT_CLEAR : BIT_UNKNOWN;
    *set &= ~bit;
    *clear &= ~bit;
    return value;
}

static bool assume_operand(lane_facts *facts, isa_operand operand, lane_bit value)
{
    enum { MINUS_ONE = ISA_CONST_ZERO + 65 };
    if (operand.reg == ISA_CONST_ZERO || operand.reg == ISA_NULL)
        return value != BIT_SET;
    if (operand.reg == MINUS_ONE)
        return value != BIT_CLEAR;
    return !finish_is_scalar(operand) || assume(facts, operand.reg, value);
}

bool finish_assume_active(lane_facts *facts)
{
    return assume(facts, ISA_EXEC, BIT_SET);
}

/* The branch that would be taken if control goes this way, or isa_no_op. */
static isa_op test_on_edge(const code_program *code, uint32_t from, uint32_t to)
{
    const isa_inst_array *insts = &code->blocks.items[from].insts;
    uint32_t count = insts->count, otherwise = from + 1;
    if (count && insts->items[count - 1].op == s_branch)
        otherwise = insts->items[--count].mods.target;
    if (!count || !finish_has(&insts->items[count - 1], ISA_BRANCH))
        return isa_no_op;

    const isa_inst *branch = &insts->items[count - 1];
    if (branch->mods.target == otherwise)
        return isa_no_op;
    return to == otherwise ? isa_info(branch->op)->inverse : branch->op;
}

bool finish_assume_edge(lane_facts *facts, const code_program *code, uint32_t from, uint32_t to)
{
    switch (test_on_edge(code, from, to)) {
    case s_cbranch_execz: return assume(facts, ISA_EXEC, BIT_CLEAR);
    case s_cbranch_vccz: return assume(facts, ISA_VCC, BIT_CLEAR);
    case s_cbranch_scc0: return assume(facts, SCC_BIT, BIT_CLEAR);
    default: return true;
    }
}

bool finish_facts_imply(const lane_facts *facts, const lane_facts *implied)
{
    return !scalar_any(scalar_minus(implied->set, facts->set)) &&
           !scalar_any(scalar_minus(implied->clear, facts->clear));
}

/* Bitwise instructions */

/* Truth tables, with bit 2 a + b holding the result for a and b. */
enum { A = 0xc, B = 0xa, TABLE = 0xf, NOT_BITWISE = 0xff };

#define BOTH_WIDTHS(name)                                                                          \
    case name##_b32:                                                                               \
    case name##_b64

/* Of an instruction that writes EXEC unasked, b is EXEC. */
static unsigned truth_table(isa_op op)
{
    switch (op) {
        /* clang-format off */
    BOTH_WIDTHS(s_mov): return A;
    BOTH_WIDTHS(s_not): return TABLE & ~A;
    BOTH_WIDTHS(s_and): BOTH_WIDTHS(s_and_saveexec): return A & B;
    BOTH_WIDTHS(s_or): BOTH_WIDTHS(s_or_saveexec): return A | B;
    BOTH_WIDTHS(s_xor): BOTH_WIDTHS(s_xor_saveexec): return A ^ B;
    BOTH_WIDTHS(s_and_not1): BOTH_WIDTHS(s_and_not1_saveexec):
    BOTH_WIDTHS(s_and_not1_wrexec): return A & ~B;
    BOTH_WIDTHS(s_and_not0_saveexec): BOTH_WIDTHS(s_and_not0_wrexec): return B & ~A;
    BOTH_WIDTHS(s_or_not1): BOTH_WIDTHS(s_or_not1_saveexec): return TABLE & (A | ~B);
    default: return NOT_BITWISE;
        /* clang-format on */
    }
}

static bool writes_new_exec_twice(isa_op op)
{
    return op == s_and_not0_wrexec_b32 || op == s_and_not0_wrexec_b64 ||
           op == s_and_not1_wrexec_b32 || op == s_and_not1_wrexec_b64;
}

/* The weakest assumptions on a and b under which the table gives `value`. */
static unsigned solve(unsigned table, lane_bit value, isa_operand a, isa_operand b,
                      lane_facts facts, lane_facts out[4])
{
    static const unsigned a_rows[] = {TABLE & ~A, A, TABLE}, b_rows[] = {TABLE & ~B, B, TABLE};
    static const uint8_t cases[][2] = {{2, 2}, {0, 2}, {1, 2}, {2, 0}, {2, 1},
                                       {0, 0}, {0, 1}, {1, 0}, {1, 1}};
    unsigned wanted = value == BIT_UNKNOWN ? TABLE : value ? table : TABLE & ~table;
    unsigned covered = 0, count = 0;

    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        unsigned rows = a_rows[cases[i][0]] & b_rows[cases[i][1]];
        if (rows & ~wanted || !(rows & ~covered))
            continue;
        covered |= rows;
        out[count] = facts;
        count += assume_operand(&out[count], a, cases[i][0]) &&
                 assume_operand(&out[count], b, cases[i][1]);
    }
    return count;
}

/* Joins what is known of two copies of one bit. */
static bool agree(lane_bit *value, lane_bit other)
{
    if (*value == BIT_UNKNOWN)
        *value = other;
    return other == BIT_UNKNOWN || other == *value;
}

static unsigned before_bitwise(const isa_inst *inst, unsigned table, lane_facts facts,
                               lane_facts before[4])
{
    isa_operand b = inst->srcs[1];
    lane_bit result =
        inst->defs[0].reg == ISA_NULL ? BIT_UNKNOWN : forget(&facts, inst->defs[0].reg);

    if (finish_has(inst, ISA_WRITES_EXEC)) {
        lane_bit saved = result;
        result = forget(&facts, ISA_EXEC);
        b = isa_reg(ISA_EXEC, 1);
        if (writes_new_exec_twice(inst->op) ? !agree(&result, saved)
                                            : !assume(&facts, ISA_EXEC, saved))
            return 0;
    }
    if (finish_has(inst, ISA_WRITES_SCC) && !agree(&result, forget(&facts, SCC_BIT)))
        return 0;
    return solve(table, result, inst->srcs[0], b, facts, before);
}

/* Other instructions */

static void forget_operand(lane_facts *facts, isa_operand operand, unsigned mask_dwords)
{
    unsigned end = operand.reg + operand.dwords;
    if (finish_is_scalar(operand))
        for (unsigned reg = operand.reg & -mask_dwords; reg < end; reg++)
            forget(facts, reg % 128);
}

/* A compare sets only the bits of active lanes. */
static bool compare_says_active(const isa_inst *inst, lane_facts facts)
{
    if (isa_info(inst->op)->format != ISA_VOPC)
        return false;
    return (finish_is_scalar(inst->defs[0]) && forget(&facts, inst->defs[0].reg) == BIT_SET) ||
           (finish_has(inst, ISA_WRITES_EXEC) && forget(&facts, ISA_EXEC) == BIT_SET);
}

unsigned finish_lane_before(const isa_launch *launch, const isa_inst *inst, lane_facts after,
                            lane_facts before[4])
{
    unsigned mask_dwords = launch->wave_size / 32, table = truth_table(inst->op);
    if (table != NOT_BITWISE && inst->defs[0].dwords == mask_dwords)
        return before_bitwise(inst, table, after, before);

    before[0] = after;
    forget_operand(before, inst->defs[0], mask_dwords);
    forget_operand(before, inst->defs[1], mask_dwords);
    if (finish_has(inst, ISA_WRITES_EXEC))
        forget(before, ISA_EXEC);
    if (finish_has(inst, ISA_WRITES_SCC))
        forget(before, SCC_BIT);
    return !compare_says_active(inst, after) || finish_assume_active(before);
}

/* Looking further back */

enum { DEEPEST_FORK = 24, MOST_STEPS = 1024 };

static bool knows_only_exec(lane_facts facts)
{
    forget(&facts, ISA_EXEC);
    return !scalar_any(facts.set) && !scalar_any(facts.clear);
}

/* Depth first. Whatever is not settled within the bounds counts as possible. */
static bool is_possible(const code_program *code, finish_site site, lane_facts facts,
                        unsigned depth, unsigned *steps)
{
    if (depth > DEEPEST_FORK || knows_only_exec(facts))
        return true;
    while (site.index && ++*steps < MOST_STEPS) {
        site.index--;
        lane_facts before[4];
        unsigned count =
            finish_lane_before(&code->launch, finish_inst_at(code, site), facts, before);
        if (!count)
            return false;
        while (--count)
            if (is_possible(code, site, before[count], depth + 1, steps))
                return true;
        facts = before[0];
    }
    if (++*steps >= MOST_STEPS || !site.block)
        return true;

    ARRAY_EACH (const uint32_t, pred, &code->blocks.items[site.block].preds) {
        lane_facts before = facts;
        finish_site end = {*pred, code->blocks.items[*pred].insts.count};
        if (finish_assume_edge(&before, code, *pred, site.block) &&
            is_possible(code, end, before, depth + 1, steps))
            return true;
    }
    return !code->blocks.items[site.block].preds.count;
}

bool finish_may_be_active(const code_program *code, finish_site site, lane_facts facts)
{
    unsigned steps = 0;
    return finish_assume_active(&facts) && is_possible(code, site, facts, 0, &steps);
}
