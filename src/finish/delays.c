/* Tell the front end of GFX11 and later which ALU results an instruction must wait for.
 *
 * Without s_delay_alu the ALU stalls on a result that is not ready, and no other wave can use it
 * meanwhile; results are right either way. We run a clock over the code and note when each register
 * will be ready. One s_delay_alu holds two conditions, for instructions up to five apart, so a
 * condition goes into the free half of the last one if it can. A stall of one cycle gets such a
 * free half, but no instruction of its own, whose fetch would cost as much.
 *
 * Requires: waits and hazard cures in place, since they hide stalls and count as distance.
 * Ensures:  only s_delay_alu is added.
 * Cost:     one walk. */
#include "finish/finish.h"
#include "finish/kinds.h"
#include "finish/traits.h"
#include "isa/timing.h"

typedef enum alu_unit { BY_SALU, BY_VALU, BY_TRANS, ALU_COUNT } alu_unit;

typedef struct result {
    uint32_t ready;  /* cycle */
    uint16_t number; /* among the instructions of its unit, modulo 2^16 */
    uint8_t unit;
    bool is_mask;
} result;

typedef struct alu_clock {
    arena *scratch;
    isa_timer timer;
    uint32_t now;
    uint32_t issued[ALU_COUNT];
    uint32_t vectors_ready, scalars_ready; /* when all results of the kind are */
    result *results;                       /* by register */

    finish_edits *edits;
    bool half_free; /* of the last edit */
    uint32_t since_last_delay;
} alu_clock;

/* For each unit, how many instructions back the awaited one is, or for SALU how many cycles. */
typedef struct stall {
    uint32_t until;
    uint32_t distance[ALU_COUNT];
} stall;

enum { FARTHEST_SKIP = 5, SKIP_SHIFT = 4, SECOND_CONDITION_SHIFT = 7, TAKEN_BRANCH_CYCLES = 32 };

static const struct {
    uint8_t first_code, farthest;
} conditions[ALU_COUNT] = {[BY_VALU] = {1, 4}, [BY_TRANS] = {5, 3}, [BY_SALU] = {9, 3}};

static inline void await_result(const alu_clock *c, result r, stall *s)
{
    if (r.ready <= c->now)
        return;
    uint32_t distance = r.unit == BY_SALU ? MIN(r.ready - c->now, conditions[BY_SALU].farthest)
                                          : (uint16_t)(c->issued[r.unit] - r.number) + 1u;
    if (distance > conditions[r.unit].farthest)
        return;
    uint32_t *known = &s->distance[r.unit];
    *known = !*known ? distance : r.unit == BY_SALU ? MAX(*known, distance) : MIN(*known, distance);
    s->until = MAX(s->until, r.ready);
}

static void await_sources(const alu_clock *c, const isa_inst *inst, stall *s)
{
    const isa_op_info *info = isa_info(inst->op);
    for (unsigned slot = 0; slot < info->src_count; slot++) {
        isa_operand source = inst->srcs[slot];
        if (source.reg == ISA_LITERAL || source.reg + source.dwords > ISA_AGPR0)
            continue;
        const result *r = &c->results[source.reg], *end = r + source.dwords;
        for (; r < end; r++)
            if (!r->is_mask || info->src_types[slot] != ISA_LANE_MASK)
                await_result(c, *r, s);
    }
}

static void add_condition(alu_clock *c, uint32_t index, unsigned condition,
                          bool worth_an_instruction)
{
    if (c->half_free && c->since_last_delay <= FARTHEST_SKIP) {
        ARRAY_LAST(c->edits).inst.mods.imm |=
            c->since_last_delay << SKIP_SHIFT | condition << SECOND_CONDITION_SHIFT;
        c->half_free = false;
    } else if (worth_an_instruction) {
        finish_edit edit = {.index = index, .inst = finish_new_sopp(s_delay_alu, condition)};
        ARRAY_PUSH(c->scratch, c->edits, edit);
        c->half_free = true;
        c->since_last_delay = 0;
    }
}

/* The longest latency comes first; a third condition would hardly ever be the one that binds. */
static void announce_stall(alu_clock *c, uint32_t index, alu_unit waiter, const stall *s)
{
    /* The front end itself holds a scalar instruction back for the SGPRs that a VALU writes. */
    unsigned unit = waiter == BY_SALU ? BY_SALU + 1 : ALU_COUNT;
    for (unsigned announced = 0; unit-- > 0 && announced < 2;) {
        if (!s->distance[unit])
            continue;
        add_condition(c, index, conditions[unit].first_code + s->distance[unit] - 1,
                      s->until - c->now > 1 && (unit != BY_SALU || !announced));
        announced++;
    }
    c->now = s->until;
}

static void note_results(alu_clock *c, const isa_inst *inst, alu_unit unit, uint32_t ready)
{
    const isa_op_info *info = isa_info(inst->op);

    for (unsigned slot = 0; slot < info->def_count; slot++) {
        isa_operand def = inst->defs[slot];
        if (def.reg == ISA_NULL || def.reg + def.dwords > ISA_AGPR0)
            continue;
        result r = {ready, c->issued[unit], unit, info->def_types[slot] == ISA_LANE_MASK};
        for (unsigned i = 0; i < def.dwords; i++)
            c->results[def.reg + i] = r;
        uint32_t *all_ready = def.reg >= ISA_VGPR0 ? &c->vectors_ready : &c->scalars_ready;
        *all_ready = MAX(*all_ready, ready);
    }
}

static void issue_alu(alu_clock *c, const isa_inst *inst, uint32_t index, alu_unit unit,
                      unsigned latency)
{
    bool is_pair = inst->encoding == ISA_AS_VOPD_X;
    stall s = {0};

    await_sources(c, inst, &s);
    if (is_pair)
        await_sources(c, inst + 1, &s);
    if (s.until)
        announce_stall(c, index, unit, &s);
    c->issued[unit]++;
    note_results(c, inst, unit, c->now + latency);
    if (is_pair)
        note_results(c, inst + 1, unit, c->now + latency);
}

/* The same for a plain opcode, whose sources are mostly there. */
static inline void issue_plain(alu_clock *c, const isa_inst *inst, uint32_t index, alu_unit unit,
                               unsigned latency)
{
    const result *x = &c->results[inst->srcs[0].reg], *y = &c->results[inst->srcs[1].reg],
                 *z = &c->results[inst->srcs[2].reg];
    if (MAX(MAX(x->ready, y->ready), z->ready) > c->now) {
        stall s = {0};
        await_result(c, *x, &s);
        await_result(c, *y, &s);
        await_result(c, *z, &s);
        if (s.until)
            announce_stall(c, index, unit, &s);
    }
    c->results[inst->defs[0].reg] = (result){c->now + latency, ++c->issued[unit], unit, false};
    c->vectors_ready = MAX(c->vectors_ready, c->now + latency);
}

/* Memory instructions, and waits, let the ALUs run dry. */
static void issue_other(alu_clock *c, const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    bool is_depctr = inst->op == s_waitcnt_depctr;

    if (format >= ISA_DS || (is_depctr && !(inst->mods.imm & DEPCTR_VA_VDST)))
        c->now = MAX(c->now, c->vectors_ready);
    if (format == ISA_SMEM || isa_format_is_vmem(format) ||
        (is_depctr && ~inst->mods.imm & (DEPCTR_VA_SDST | DEPCTR_VA_VCC | DEPCTR_SA_SDST)))
        c->now = MAX(c->now, c->scalars_ready);
    if (finish_has(inst, ISA_ENDS_PATH))
        c->now += TAKEN_BRANCH_CYCLES;
    /* A clause marker may yet come between, and would count in the skip. */
    if (format == ISA_SMEM || isa_format_is_vmem(format))
        c->half_free = false;
}

static alu_unit unit_of(isa_class cycle_class, const isa_timing *timing)
{
    if (cycle_class == ISA_CLASS_TRANS || cycle_class == ISA_CLASS_SCALAR_TRANS)
        return BY_TRANS;
    return timing->unit == ISA_UNIT_SCALAR ? BY_SALU : BY_VALU;
}

static void visit_block(alu_clock *c, isa_inst_array insts)
{
    c->half_free = false;
    for (uint32_t index = 0; index < insts.count; index++) {
        const isa_inst *inst = &insts.items[index];
        const isa_op_info *info = isa_info(inst->op);
        const isa_timing *timing = isa_timing_of(&c->timer, inst->op);

        if (info->is_plain && inst->encoding != ISA_AS_VOPD_X) {
            issue_plain(c, inst, index, info->cycle_class == ISA_CLASS_TRANS ? BY_TRANS : BY_VALU,
                        timing->latency);
        } else if (timing->latency) {
            issue_alu(c, inst, index, unit_of(info->cycle_class, timing), timing->latency);
            index += finish_issue_length(inst) - 1;
        } else {
            issue_other(c, inst);
        }
        c->now += timing->cost * isa_pass_count(&c->timer, inst);
        c->since_last_delay++;
    }
}

void finish_insert_delays(code_program *code)
{
    if (!code->launch.chip->has_delay_alu)
        return;
    arena_mark mark = arena_save(code->scratch);
    finish_edits *edits = ARENA_ZEROED(code->scratch, finish_edits, code->blocks.count);
    alu_clock clock = {.scratch = code->scratch,
                       .timer = isa_timer_for(&code->launch),
                       .results = code_new_register_table(code, sizeof(result))};

    for (uint32_t block = 0; block < code->blocks.count; block++) {
        clock.edits = &edits[block];
        visit_block(&clock, code->blocks.items[block].insts);
    }
    finish_apply_edits(code, edits);
    arena_restore(code->scratch, mark);
}
