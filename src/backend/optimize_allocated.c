/* Remove the scalar tests whose answer is already in SCC or VCC.
 *
 * Selection tests a condition again before each use, since SCC cannot be kept. Only now are the
 * order and the copies final, so that we can tell what SCC still holds, and which masks are in VCC.
 *
 * Requires: registers allocated, SSA, kill flags valid within blocks.
 * Ensures:  the same.
 * Cost:     one walk.
 */
#include "backend/backend.h"
#include "backend/subdword.h"
#include "mir/build.h"

typedef struct block_walk {
    const mir_program *program;
    mir_inst **insts;
    uint32_t count, kept;
    mir_inst *scc_writer; /* the latest, or null */
} block_walk;

static bool is_scc(mir_operand operand)
{
    return operand.kind != MIR_UNUSED && operand.reg == ISA_SCC * 4;
}

static mir_operand *scc_def(const mir_inst *inst)
{
    mir_operand *last = inst->def_count ? &mir_defs(inst)[inst->def_count - 1] : NULL;
    return last && is_scc(*last) ? last : NULL;
}

static mir_operand *scc_source(const mir_inst *inst)
{
    return mir_has_property(inst, ISA_READS_SCC) ? &mir_srcs(inst)[inst->src_count - 1] : NULL;
}

static bool is_same_value(mir_operand a, mir_operand b)
{
    return a.kind == b.kind && a.kind != MIR_REGISTER && a.value == b.value && a.bytes == b.bytes;
}

static bool is_zero(mir_operand operand)
{
    return mir_is_const(operand) && !operand.value;
}

typedef enum relation { UNRELATED, SAME, OPPOSITE } relation;

/* How `compare` relates to SCC, if it tests a value against zero. */
static relation relate_zero_test(const block_walk *w, const mir_inst *compare)
{
    mir_op op = compare->op;
    bool equal = op == s_cmp_eq_u32 || op == s_cmp_eq_i32 || op == s_cmp_eq_u64;
    bool unequal = op == s_cmp_lg_u32 || op == s_cmp_lg_i32 || op == s_cmp_lg_u64;
    unsigned zero = is_zero(mir_srcs(compare)[1]);
    mir_operand tested = mir_srcs(compare)[!zero];
    if (!(equal || unequal) || !is_zero(mir_srcs(compare)[zero]) ||
        tested.bytes != isa_type_bytes(mir_info(op)->src_types[0], 0))
        return UNRELATED;
    const mir_inst *producer = w->scc_writer, *previous = w->insts[w->kept - 1];
    bool is_result = mir_has_property(producer, ISA_SCC_IS_NONZERO) &&
                     !mir_has_property(producer, ISA_WRITES_EXEC) &&
                     is_same_value(mir_defs(producer)[0], tested);
    bool is_choice = (previous->op == s_cselect_b32 || previous->op == s_cselect_b64) &&
                     is_same_value(mir_defs(previous)[0], tested) &&
                     mir_is_const(mir_srcs(previous)[0]) && !is_zero(mir_srcs(previous)[0]) &&
                     is_zero(mir_srcs(previous)[1]);
    return !(is_result || is_choice) ? UNRELATED : equal ? OPPOSITE : SAME;
}

static relation relate_to_scc(const block_walk *w, const mir_inst *test)
{
    const mir_inst *writer = w->scc_writer;
    if (!writer || !mir_is_temp(*scc_def(writer)) || !mir_is_temp(*scc_def(test)) ||
        test->src_count != 2)
        return UNRELATED;
    bool opposite = writer->op == mir_info(test->op)->inverse;
    if ((writer->op == test->op || opposite) &&
        is_same_value(mir_srcs(writer)[0], mir_srcs(test)[0]) &&
        is_same_value(mir_srcs(writer)[1], mir_srcs(test)[1]))
        return opposite ? OPPOSITE : SAME;
    return relate_zero_test(w, test);
}

static bool is_select(const mir_inst *inst)
{
    return inst->op == s_cselect_b32 || inst->op == s_cselect_b64;
}

static void invert_reader(mir_inst *reader)
{
    if (is_select(reader)) {
        mir_operand first = mir_srcs(reader)[0];
        mir_srcs(reader)[0] = mir_srcs(reader)[1];
        mir_srcs(reader)[1] = first;
    } else {
        reader->op = mir_info(reader->op)->inverse;
    }
}

/* The position after the last instruction that may read the SCC written at `position`. */
static uint32_t end_of_readers(const block_walk *w, uint32_t position)
{
    while (++position < w->count && !scc_def(w->insts[position]))
        continue;
    return MIN(position + 1, w->count);
}

/* SCC now lives on from its writer. */
static void revive_scc(const block_walk *w)
{
    uint32_t index = w->kept - 1;
    while (w->insts[index] != w->scc_writer && !scc_source(w->insts[index]))
        index--;
    mir_operand *last =
        w->insts[index] == w->scc_writer ? scc_def(w->scc_writer) : scc_source(w->insts[index]);
    last->kill = last->first_kill = false;
}

static bool drop_compare(const block_walk *w, uint32_t position)
{
    relation known = relate_to_scc(w, w->insts[position]);
    if (known == UNRELATED)
        return false;
    uint32_t end = end_of_readers(w, position);
    for (uint32_t i = position + 1; i < end && known == OPPOSITE; i++) {
        const mir_inst *reader = w->insts[i];
        if (scc_source(reader) && !is_select(reader) && !mir_info(reader->op)->inverse)
            return false;
    }
    for (uint32_t i = position + 1; i < end; i++) {
        if (!scc_source(w->insts[i]))
            continue;
        scc_source(w->insts[i])->value = scc_def(w->scc_writer)->value;
        if (known == OPPOSITE)
            invert_reader(w->insts[i]);
    }
    revive_scc(w);
    return true;
}

static bool is_exec(mir_operand operand)
{
    return operand.kind == MIR_REGISTER && operand.reg == ISA_EXEC * 4;
}

/* The position of the instruction that gave a mask, if that is not far above `position` and ran
 * under the same exec. Otherwise `position`. */
static uint32_t find_recent(const block_walk *w, uint32_t position, mir_operand mask)
{
    enum { WINDOW = 16 };
    for (uint32_t i = position; i-- && position - i <= WINDOW;) {
        const mir_inst *inst = w->insts[i];
        if (mir_has_effect(inst) && !mir_has_property(inst, ISA_STORE | ISA_ATOMIC))
            break;
        if (inst->def_count && is_same_value(mir_defs(inst)[0], mask))
            return i;
    }
    return position;
}

static bool is_recent_compare(const block_walk *w, uint32_t position, mir_operand mask)
{
    uint32_t found = find_recent(w, position, mask);
    return found < position && mir_info(w->insts[found]->op)->format == ISA_VOPC;
}

/* exec = exec & (compare & m)  =>  exec = compare & m, since the compare has only active lanes. */
static bool narrow_exec_at_once(const block_walk *w, mir_inst *narrowing)
{
    mir_op both = MIR_MASK_OP(w->program, s_and);
    if (narrowing->op != both || !is_exec(mir_defs(narrowing)[0]) || !scc_def(narrowing)->kill ||
        !is_exec(mir_srcs(narrowing)[0]) || !mir_srcs(narrowing)[1].kill || !w->kept)
        return false;
    mir_inst *previous = w->insts[w->kept - 1];
    const mir_operand *srcs = mir_srcs(previous);
    bool selects = is_select(previous) && is_zero(srcs[1]);
    if ((previous->op != both && !selects) ||
        !is_same_value(mir_defs(previous)[0], mir_srcs(narrowing)[1]) ||
        !(is_recent_compare(w, w->kept - 1, srcs[0]) || is_recent_compare(w, w->kept - 1, srcs[1])))
        return false;
    mir_defs(previous)[0] = mir_defs(narrowing)[0];
    return true;
}

/* s_and(vcc, exec), s_cbranch_scc  =>  s_cbranch_vcc.  Before GFX8 scalar loads corrupt VCCZ. */
static bool branch_on_vcc(const block_walk *w, uint32_t position)
{
    const mir_inst *test = w->insts[position];
    mir_inst *branch = w->insts[position + 1];
    if (test->op != MIR_MASK_OP(w->program, s_and) || !scc_source(branch) ||
        !mir_is_temp(mir_defs(test)[0]) || !mir_defs(test)[0].kill ||
        w->program->launch.chip->generation < GFX8)
        return false;
    unsigned exec = is_exec(mir_srcs(test)[1]);
    mir_operand mask = mir_srcs(test)[!exec];
    if (!is_exec(mir_srcs(test)[exec]) || mask.reg != ISA_VCC * 4 ||
        !is_recent_compare(w, w->kept, mask))
        return false;
    branch->op = branch->op == s_cbranch_scc1 ? s_cbranch_vccnz : s_cbranch_vccz;
    mir_srcs(branch)[0] = mir_fixed(mask, ISA_VCC);
    return true;
}

/* A carry that nothing reads would still order instructions, and open hazards. Only in VCC can it
 * allow a short encoding. */
static void discard_carry(const isa_chip *chip, mir_inst *inst)
{
    mir_operand *carry = &mir_defs(inst)[1];
    if (chip->generation >= GFX10_1 && mir_info(inst->op)->def_types[1] == ISA_LANE_MASK &&
        mir_is_temp(*carry) && carry->kill &&
        (carry->reg != ISA_VCC * 4 || isa_format_on(chip, inst->op) == ISA_VOP3))
        *carry = mir_register(ISA_NULL, carry->bytes);
}

/* Where VOP3 takes no literal, a compare's constant went to an SGPR, in case its result should not
 * get VCC. SDWA takes none either, and an operand inside a dword will need that. */
static void take_literal_back(block_walk *w, mir_inst *compare)
{
    const mir_inst *copy = w->kept ? w->insts[w->kept - 1] : NULL;
    if (!copy || copy->op != p_copy || copy->def_count != 1 ||
        mir_srcs(copy)[0].kind != MIR_CONST || mir_defs(copy)[0].bytes != 4 ||
        mir_defs(compare)[0].reg != ISA_VCC * 4 ||
        backend_is_inside_dword(&mir_srcs(compare)[0], false) ||
        backend_is_inside_dword(&mir_srcs(compare)[1], false))
        return;
    MIR_EACH_SRC (src, compare) {
        mir_operand sgpr = *src;
        if (!sgpr.kill || !is_same_value(sgpr, mir_defs(copy)[0]) ||
            is_same_value(mir_srcs(compare)[0], mir_srcs(compare)[1]))
            continue;
        *src = mir_srcs(copy)[0];
        if (mir_sources_are_legal(w->program->launch.chip, compare))
            w->kept--;
        else
            *src = sgpr;
    }
}

static void optimize_block(const mir_program *program, mir_block *block)
{
    block_walk w = {.program = program, .insts = block->insts.items, .count = block->insts.count};
    for (uint32_t i = 0; i < w.count; i++) {
        mir_inst *inst = w.insts[i];
        if (scc_def(inst)) {
            if (mir_info(inst->op)->format == ISA_SOPC
                    ? drop_compare(&w, i)
                    : narrow_exec_at_once(&w, inst) || (i + 2 == w.count && branch_on_vcc(&w, i)))
                continue;
            w.scc_writer = inst;
        } else if (inst->def_count == 2) {
            discard_carry(program->launch.chip, inst);
        } else if (!program->launch.chip->has_vop3_literal &&
                   mir_info(inst->op)->format == ISA_VOPC) {
            take_literal_back(&w, inst);
        }
        w.insts[w.kept++] = inst;
    }
    block->insts.count = w.kept;
}

void backend_optimize_allocated(mir_program *program)
{
    ARRAY_EACH (mir_block, block, &program->blocks)
        optimize_block(program, block);
}
