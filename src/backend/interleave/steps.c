#include "backend/interleave/steps.h"

#include "isa/operands.h"
#include "isa/slots.h"

enum { LONGEST_CLAUSE = 32, LONGEST_STEP = 63, ROW = 8 };
enum { MOST_REGISTERS = 6 * 32 + 16 }; /* of one instruction: in its slots, and unnamed */

static bool scc_is_read_after(const step_source *source, const isa_inst *inst)
{
    while (++inst < source->end) {
        unsigned properties = isa_info(inst->op)->properties;
        if (properties & ISA_READS_SCC || inst->srcs[0].reg == ISA_SCC ||
            inst->srcs[1].reg == ISA_SCC)
            return true;
        if (properties & ISA_WRITES_SCC)
            return false;
    }
    return true;
}

/* What an instruction must keep its order for. */
static void list_accesses(const step_source *source, const isa_inst *inst, isa_accesses *a)
{
    isa_list_accesses(source->launch->chip, source->launch->wave_size, inst, a);
    /* To a plain opcode the low half of EXEC stands for both. */
    if (a->write_count && a->writes[0].reg == ISA_EXEC_HI)
        a->writes[0] = isa_reg(ISA_EXEC, 2);
    unsigned properties = isa_info(inst->op)->properties;
    bool needs_scc =
        properties & ISA_READS_SCC || inst->srcs[0].reg == ISA_SCC || inst->srcs[1].reg == ISA_SCC;
    if (properties & ISA_WRITES_SCC && !needs_scc && !scc_is_read_after(source, inst)) {
        a->write_count--;
        a->reads[a->read_count++] = isa_reg(STEP_SCC_IN_USE, 1);
    } else if (properties & ISA_WRITES_SCC || needs_scc) {
        a->writes[a->write_count++] = isa_reg(STEP_SCC_IN_USE, 1);
    }
}

static bool touches_memory(const isa_op_info *info)
{
    return info->format == ISA_SMEM || info->format >= ISA_LDSDIR || info->format == ISA_PSEUDO ||
           info->cycle_class == ISA_CLASS_BARRIER;
}

static unsigned clause_length(const isa_inst *head, const isa_inst *end)
{
    const isa_op_info *info = isa_info(head->op);
    if (info->format != ISA_SMEM && !isa_format_is_vmem(info->format))
        return 1;
    const isa_inst *inst = head + 1;
    while (inst < end && inst - head < LONGEST_CLAUSE &&
           isa_info(inst->op)->format == info->format &&
           isa_info(inst->op)->def_count == info->def_count &&
           !isa_overlap(inst[-1].defs[0], inst->srcs[0]) &&
           !isa_overlap(inst[-1].defs[0], inst->srcs[1]))
        inst++;
    return (unsigned)(inst - head);
}

/* Nothing passes these: their effects are not all in registers and memory. */
static bool is_fence(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->properties & ISA_SIDE_EFFECT)
        return !touches_memory(info);
    return info->properties & (ISA_BRANCH | ISA_ENDS_PATH) || inst->op == s_getpc_b64 ||
           inst->flags & ISA_INST_ADDRESSES_CONSTANTS || inst->encoding >= ISA_AS_VOPD_X ||
           (info->properties & ISA_READS_M0 && !touches_memory(info) && !isa_reads_attribute(info));
}

static inline void time_alu(const step_source *source, step *s)
{
    const isa_timing *timing = isa_timing_of(&source->timer, s->insts->op);
    unsigned passes = isa_pass_count(&source->timer, s->insts);
    if (timing->cost == 1 && !timing->complex_cost) {
        s->length = (uint8_t)passes;
        s->latency = (uint16_t)(passes - 1 + timing->latency);
        return;
    }
    unsigned pace = MAX(timing->cost, timing->complex_cost);
    s->length = (uint8_t)MIN(MAX(timing->cost * passes, 1), LONGEST_STEP);
    s->slow_length = (uint8_t)(timing->complex_cost * passes);
    s->latency = (uint16_t)((passes - 1) * pace + MAX(timing->latency, 1));
}

static void time_clause(const step_source *source, step *s)
{
    unsigned cost = MAX(isa_timing_of(&source->timer, s->insts->op)->cost, 1);
    s->length =
        (uint8_t)MIN(cost * isa_pass_count(&source->timer, s->insts) * s->count, LONGEST_STEP);
    s->latency = (uint16_t)(s->length + isa_memory_latency(s->insts));
}

/* Writes whole rows, which is quicker than to count: so there must be a row to spare. */
static inline uint16_t *append_registers(uint16_t *to, isa_operand operand)
{
    for (unsigned row = 0; row < operand.dwords; row += ROW) {
        for (unsigned i = 0; i < ROW; i++)
            (to + row)[i] = (uint16_t)(operand.reg + row + i);
    }
    return to + operand.dwords;
}

/* The members of a clause mostly share their descriptors, which count once. */
static void list_registers(step_source *source, step *s)
{
    isa_accesses all[LONGEST_CLAUSE], *end = all + s->count;
    for (unsigned i = 0; i < s->count; i++)
        list_accesses(source, &s->insts[i], &all[i]);
    size_t most = (size_t)s->count * MOST_REGISTERS + ROW;
    if (source->room < most) {
        source->room = MAX(2 * most, 1024);
        source->registers = ARENA_NEW(source->scratch, uint16_t, source->room);
    }
    uint16_t *list = source->registers, *to = list;
    for (const isa_accesses *a = all; a != end; a++) {
        for (unsigned i = 0; i < a->read_count; i++) {
            if (a == all || i >= a[-1].read_count || !isa_same_operand(a->reads[i], a[-1].reads[i]))
                to = append_registers(to, a->reads[i]);
        }
    }
    s->read_count = (uint16_t)(to - list);
    for (const isa_accesses *a = all; a != end; a++) {
        for (unsigned i = 0; i < a->write_count; i++)
            to = append_registers(to, a->writes[i]);
    }
    s->register_count = (uint16_t)(to - list);
    s->registers = list;
    source->registers = to;
    source->room -= s->register_count;
}

static void describe_other(step_source *source, step *s)
{
    s->is_clause = touches_memory(isa_info(s->insts->op));
    if (s->is_clause) {
        s->count = (uint8_t)clause_length(s->insts, source->end);
        time_clause(source, s);
    } else {
        time_alu(source, s);
    }
    list_registers(source, s);
}

uint32_t interleave_take_steps(step_source *source, step *steps)
{
    const isa_inst *inst = source->next;
    step *s = steps;
    for (; inst != source->end; inst += s->count, s++) {
        const isa_op_info *info = isa_info(inst->op);
        if (info->is_plain && inst->encoding < ISA_AS_VOPD_X) {
            unsigned third = info->format == ISA_VINTRP ? ISA_M0 : inst->srcs[2].reg;
            *s = (step){inst, s + 1, .count = 1,
                        .plain = {inst->defs[0].reg,
                                  {inst->srcs[0].reg, inst->srcs[1].reg, (uint16_t)third}}};
            time_alu(source, s);
        } else if (info->format == ISA_LDSDIR) {
            *s = (step){inst, s + 1, .count = 1, .is_clause = true,
                        .plain = {inst->defs[0].reg, {ISA_M0, ISA_NONE, ISA_NONE}}};
            time_clause(source, s);
        } else if (is_fence(inst)) {
            break;
        } else {
            *s = (step){inst, s + 1, .count = 1};
            describe_other(source, s);
        }
    }
    if (s != steps)
        s[-1].next = NULL;
    source->next = inst;
    return (uint32_t)(s - steps);
}
