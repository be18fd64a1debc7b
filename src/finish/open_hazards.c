#include "finish/open_hazards.h"

static scalar_set watched_scalars(hazard_registers registers)
{
    const uint64_t vcc = (uint64_t)3 << (ISA_VCC - 64);
    const uint64_t below_m0 = low_bits(ISA_M0 - 64);
    switch (registers) {
    case ON_SCALARS:
    case ON_ANY_REGISTER: return (scalar_set){UINT64_MAX, UINT64_MAX};
    case ON_SGPRS_AND_VCC: return (scalar_set){UINT64_MAX, below_m0};
    case ON_SGPRS: return (scalar_set){UINT64_MAX, below_m0 & ~vcc};
    case ON_VCC: return (scalar_set){0, vcc};
    default: return (scalar_set){0};
    }
}

/* Choosing rules */

static unsigned conditions_that_hold(const code_program *code, const finish_options *options)
{
    return (options->strict ? IF_STRICT : IF_LENIENT) | (options->xnack ? IF_XNACK : 0) |
           (options->is_callee ? IF_CALLEE : IF_KERNEL) |
           (code->launch.follows_part ? IF_CALLEE : 0) | (code->launch.is_prolog ? 0 : IF_PIXELS) |
           (code->launch.wave_size == 64 ? IF_WAVE64 : 0);
}

static void activate(hazard_state *state, unsigned row, uint64_t targets)
{
    static const uint64_t unit_traits[] = {[UNIT_WAIT_STATES] = TRAIT(ANY),
                                           [UNIT_NOPS] = TRAIT(NOP),
                                           [UNIT_VALUS] = TRAIT(VALU),
                                           [UNIT_SALUS] = TRAIT(SALU)};
    const hazard_rule *rule = &finish_hazard_rules[row];
    active_rule active = {
        .openers = rule->first.traits,
        .targets = targets,
        .enders = rule->ended_by | (state->strict ? 0 : rule->leniently_ended_by),
        .unit = unit_traits[rule->unit],
        .after = rule->after,
        .row = row,
        .reach = rule->distance ? rule->distance : UINT8_MAX,
    };
    if (state->rules.count == 64)
        fail_with(state->arena->failure, WAVEC_INTERNAL_ERROR, "over 64 hazard rules for one chip");
    for (uint64_t rest = active.openers; rest; rest &= rest - 1)
        state->opened_by[lowest_bit(rest)] |= (uint64_t)1 << state->rules.count;
    ARRAY_PUSH(state->arena, &state->rules, active);
    state->openers |= active.openers;
    state->targets |= targets;
    state->sensitive_by_row[row] = active.enders | active.unit | (rule->kept_by ? TRAIT(ANY) : 0);
}

/* Backwards, so that the rules after a mark are known before the mark. */
void finish_init_hazards(hazard_state *state, const code_program *code,
                         const finish_options *options, uint64_t present)
{
    unsigned chip = finish_hazard_chip_bit(code->launch.chip);
    unsigned conditions = conditions_that_hold(code, options);
    uint64_t jumps = options->strict ? TRAIT(JUMP) : 0;
    uint64_t *after_mark = state->after_mark;

    *state = (hazard_state){&code->launch, code->scratch, options->strict,
                            .sensitive_by_row =
                                ARENA_NEW(code->scratch, uint64_t, finish_hazard_rule_count)};
    for (unsigned row = finish_hazard_rule_count; --row > 0;) {
        const hazard_rule *rule = &finish_hazard_rules[row];
        if (!(finish_hazard_rule_chips[row] & chip) || rule->conditions & ~conditions ||
            rule->needs & ~present)
            continue;
        uint64_t targets = rule->then.traits ? rule->then.traits | jumps : after_mark[row];
        if (!(targets & present) || (rule->first.traits && !(rule->first.traits & present)))
            continue;
        for (uint32_t marks = rule->after; marks; marks &= marks - 1)
            after_mark[lowest_bit(marks)] |= rule->first.traits;
        activate(state, row, targets);
    }
}

uint64_t finish_openers_before(const hazard_state *state, uint64_t later)
{
    uint64_t openers = 0;
    ARRAY_EACH (const active_rule, rule, &state->rules)
        openers |= !rule->after && rule->targets & later ? rule->openers : 0;
    return openers;
}

/* Lists */

/* Hazards on scalars merge if they have the same time to run; others, by taking the longer. */
static bool add_hazard(arena *a, hazard_list *list, const open_hazard *added)
{
    for (uint32_t i = 0; i < list->count; i++) {
        open_hazard *open = &list->items[i];
        if (open->rule != added->rule || !isa_same_operand(open->vectors, added->vectors) ||
            !isa_same_operand(open->marked_vectors, added->marked_vectors) ||
            open->op != added->op || open->trans != added->trans ||
            (scalar_any(added->scalars) && open->left != added->left))
            continue;
        bool changed =
            added->left > open->left || scalar_any(scalar_minus(added->scalars, open->scalars));
        open->left = MAX(open->left, added->left);
        open->scalars = scalar_union(open->scalars, added->scalars);
        return changed;
    }
    ARRAY_PUSH(a, list, *added);
    return true;
}

static void derive_sensitivity(hazard_state *state)
{
    uint64_t sensitive = 0, breakers = 0, followers = 0;
    uint32_t marks = 0;
    ARRAY_EACH (const open_hazard, open, &state->open) {
        sensitive |= state->sensitive_by_row[open->rule];
        breakers |= finish_hazard_rules[open->rule].then.traits | TRAIT(JUMP);
        if (open->rule < MOST_MARKS) {
            marks |= 1u << open->rule;
            followers |= state->after_mark[open->rule];
        }
    }
    state->sensitive = sensitive;
    state->breakers = breakers;
    state->followers = followers;
    state->marks = marks;
}

void finish_load_hazards(hazard_state *state, const hazard_list *open)
{
    state->open.count = 0;
    ARRAY_EACH (const open_hazard, hazard, open)
        ARRAY_PUSH(state->arena, &state->open, *hazard);
    derive_sensitivity(state);
}

bool finish_join_hazards(const hazard_state *state, hazard_list *into)
{
    bool changed = false;
    ARRAY_EACH (const open_hazard, open, &state->open)
        changed |= add_hazard(state->arena, into, open);
    return changed;
}

/* Opening */

typedef struct opening {
    hazard_state *state;
    const hazard_step *step;
    uint32_t old_count; /* the hazards that were open before the step come first */
} opening;

static void open_on_vectors(opening *o, const open_hazard *open, const register_set *registers)
{
    bool awaits_load = finish_hazard_rules[open->rule].then.traits == TRAIT(LDS_DIRECT);
    for (unsigned i = 0; i < registers->vector_count; i++) {
        isa_operand vectors = registers->vectors[i];
        if ((awaits_load && vectors.dwords == 1 &&
             o->step->unloaded_vgprs >> vectors.reg % 64 & 1) ||
            isa_overlap(vectors, open->marked_vectors))
            continue;
        ARRAY_PUSH(o->state->arena, &o->state->open, *open);
        ARRAY_LAST(&o->state->open).vectors = vectors;
    }
}

static void open_after_mark(opening *o, open_hazard open, const register_set *registers,
                            uint32_t mark_index)
{
    const hazard_rule *rule = &finish_hazard_rules[open.rule];
    open_hazard *mark = &o->state->open.items[mark_index];
    bool used_up = finish_hazard_rules[mark->rule].flags & HAZARD_USED_UP;

    if (rule->flags & HAZARD_NEEDS_BOTH) {
        open.marked_vectors = mark->vectors;
        open_on_vectors(o, &open, registers);
        return;
    }
    if (rule->flags & HAZARD_INHERITS) {
        open.vectors = mark->vectors;
        open.left = mark->left - finish_hazard_units(o->state->launch->chip, rule->unit, o->step);
        if (!open.left)
            return;
    } else if (rule->registers != ON_NOTHING) {
        open.scalars = scalar_intersection(open.scalars, mark->scalars);
        if (!scalar_any(open.scalars))
            return;
    }
    if (used_up) {
        mark->scalars = scalar_minus(mark->scalars, open.scalars);
        mark->left = scalar_any(mark->scalars);
    }
    ARRAY_PUSH(o->state->arena, &o->state->open, open);
}

static void open_rule(opening *o, unsigned row)
{
    const hazard_rule *rule = &finish_hazard_rules[row];
    const isa_inst *inst = o->step->inst;
    open_hazard open = {.rule = row, .left = rule->unit ? rule->distance : 1};

    if (rule->distance_for)
        open.left = rule->distance_for(o->state->launch->chip, inst);
    if (!open.left)
        return;
    if (rule->flags & HAZARD_REMEMBERS_OPCODE)
        open.op = inst->op;
    if (rule->flags & HAZARD_COUNTS_TRANS)
        open.trans = (o->step->traits & TRAIT(TRANS)) != 0;

    register_set registers;
    finish_registers(o->state->launch, inst, rule->first.role, &registers);
    open.scalars = scalar_intersection(registers.scalars, watched_scalars(rule->registers));
    if (rule->after) {
        for (uint32_t i = 0; i < o->old_count; i++)
            if (finish_is_mark_of(rule, o->state->open.items[i].rule))
                open_after_mark(o, open, &registers, i);
        return;
    }
    if (rule->registers == ON_NOTHING || scalar_any(open.scalars))
        ARRAY_PUSH(o->state->arena, &o->state->open, open);
    open.scalars = (scalar_set){0};
    if (rule->registers == ON_VGPRS || rule->registers == ON_ANY_REGISTER)
        open_on_vectors(o, &open, &registers);
}

/* Ending */

unsigned finish_hazard_units(const isa_chip *chip, hazard_unit unit, const hazard_step *step)
{
    switch (unit) {
    case UNIT_VALUS: return (step->traits & TRAIT(VALU)) != 0;
    case UNIT_SALUS: return (step->traits & TRAIT(SALU)) != 0;
    case UNIT_NOPS:
    case UNIT_WAIT_STATES:
        if (step->inst->op == s_nop)
            return (step->inst->mods.imm & (finish_longest_nop(chip) - 1)) + 1;
        return unit == UNIT_WAIT_STATES && step->traits & TRAIT(ANY);
    default: return 0;
    }
}

static void end_hazards(hazard_state *state, uint64_t traits)
{
    uint32_t kept = 0;
    ARRAY_EACH (const open_hazard, open, &state->open)
        if (!finish_ends_hazard(&finish_hazard_rules[open->rule], state->strict, traits))
            state->open.items[kept++] = *open;
    state->open.count = kept;
}

/* Takes the written registers off either end of the range. False if none of it is left. */
static inline bool survives_cut(isa_operand *range, isa_operand written)
{
    if (!isa_overlap(*range, written))
        return true;
    unsigned end = range->reg + range->dwords, written_end = written.reg + written.dwords;
    if (written.reg <= range->reg)
        *range = isa_reg(written_end, written_end < end ? end - written_end : 0);
    else if (written_end >= end)
        *range = isa_reg(range->reg, written.reg - range->reg);
    return range->dwords;
}

static bool survives_valu(open_hazard *open, const isa_inst *inst, bool reads_count)
{
    for (unsigned slot = 0; reads_count && slot < isa_info(inst->op)->src_count; slot++)
        if (!survives_cut(&open->vectors, inst->srcs[slot]))
            return false;
    return survives_cut(&open->vectors, inst->defs[0]) &&
           (!open->marked_vectors.dwords || survives_cut(&open->marked_vectors, inst->defs[0]));
}

static bool survives_step(const hazard_state *state, open_hazard *open, const hazard_step *step)
{
    const hazard_rule *rule = &finish_hazard_rules[open->rule];
    unsigned units = finish_hazard_units(state->launch->chip, rule->unit, step);
    if (open->left <= units)
        return false;
    open->left -= units;

    if (step->traits & TRAIT(TRANS) && rule->flags & HAZARD_COUNTS_TRANS) {
        if (open->trans == 2 && rule->flags & HAZARD_ENDS_AT_SECOND_TRANS)
            return false;
        open->trans = MIN(open->trans + 1, 2);
    }
    if (rule->flags & HAZARD_LENIENTLY_ENDS_ON_SALU_WRITE && !state->strict &&
        step->traits & TRAIT(SALU)) {
        register_set written;
        finish_registers(state->launch, step->inst, ROLE_WRITES, &written);
        open->scalars = scalar_minus(open->scalars, written.scalars);
        return scalar_any(open->scalars);
    }
    if (step->traits & TRAIT(VALU) && rule->flags & HAZARD_SUPERSEDED)
        return survives_valu(open, step->inst, rule->first.role == ROLE_USES) &&
               (!(step->traits & TRAIT(PAIR)) ||
                survives_valu(open, step->inst + 1, rule->first.role == ROLE_USES));
    return true;
}

bool finish_outlives_jump(const hazard_state *state, const open_hazard *open,
                          const hazard_step *jump)
{
    open_hazard copy = *open;
    return !finish_ends_hazard(&finish_hazard_rules[open->rule], state->strict, jump->traits) &&
           survives_step(state, &copy, jump);
}

/* Most hazards end unbroken within a few instructions, and to see that is cheaper than to open
 * them. */
static bool is_moot(const active_rule *rule, const hazard_step *step)
{
    enum { FARTHEST = 32 };
    unsigned left = rule->reach;
    if (!(rule->targets & ~step->past))
        return true;
    if (!step->ahead || !(rule->enders | rule->unit))
        return false;
    const uint64_t *end =
        step->block_end - step->ahead > FARTHEST ? step->ahead + FARTHEST : step->block_end;
    for (const uint64_t *traits = step->ahead; traits < end; traits++) {
        if (*traits & rule->targets)
            return false;
        if (*traits & rule->enders || (*traits & rule->unit && !--left))
            return true;
    }
    return false;
}

/* A rule after a mark may use the mark up, so it opens even if it is moot. */
static bool is_worth_opening(const opening *o, const active_rule *rule)
{
    return rule->after ? rule->after & o->state->marks : !is_moot(rule, o->step);
}

static uint64_t rules_opened_by(const hazard_state *state, uint64_t traits)
{
    uint64_t rules = 0;
    for (uint64_t rest = traits & state->openers; rest; rest &= rest - 1)
        rules |= state->opened_by[lowest_bit(rest)];
    return rules;
}

void finish_advance_hazards(hazard_state *state, const hazard_step *step)
{
    bool affects_open = step->traits & state->sensitive;
    if (affects_open)
        end_hazards(state, step->traits);

    opening o = {state, step, state->open.count};
    for (uint64_t rest = rules_opened_by(state, step->traits); rest; rest &= rest - 1) {
        const active_rule *rule = &state->rules.items[lowest_bit(rest)];
        if (is_worth_opening(&o, rule))
            open_rule(&o, rule->row);
    }
    uint32_t total = state->open.count;
    if (!affects_open && total == o.old_count)
        return;

    open_hazard *all = state->open.items, *kept = all;
    for (uint32_t i = 0; i < o.old_count; i++) {
        *kept = all[i];
        kept += survives_step(state, kept, step);
    }
    state->open.count = (uint32_t)(kept - all);
    for (uint32_t i = o.old_count; i < total; i++)
        add_hazard(state->arena, &state->open, &all[i]);
    derive_sensitivity(state);
}

/* Breaking */

static bool uses_vectors(const register_set *registers, isa_operand vectors, isa_operand *common)
{
    for (unsigned i = 0; i < registers->vector_count; i++) {
        if (isa_overlap(registers->vectors[i], vectors)) {
            *common = isa_common_registers(registers->vectors[i], vectors);
            return true;
        }
    }
    return false;
}

/* LLVM sees one write to an operand, so by default the two must be in different operands. */
static bool uses_marked(const hazard_state *state, const register_set *registers,
                        const open_hazard *open)
{
    for (unsigned i = 0; i < registers->vector_count; i++)
        if (isa_overlap(registers->vectors[i], open->marked_vectors) &&
            (state->strict || !isa_overlap(registers->vectors[i], open->vectors)))
            return true;
    return false;
}

bool finish_breaks_hazard(const hazard_state *state, const open_hazard *open,
                          const hazard_step *step, isa_operand *reg)
{
    const hazard_rule *rule = &finish_hazard_rules[open->rule];
    if (!(step->traits & rule->then.traits) || step->traits & rule->unless)
        return false;
    if (rule->breaks && !rule->breaks(open, step->inst))
        return false;
    *reg = isa_reg(ISA_NONE, 0);
    if (rule->registers == ON_NOTHING)
        return true;

    register_set registers;
    finish_registers(state->launch, step->inst, rule->then.role, &registers);
    scalar_set common = scalar_intersection(registers.scalars, open->scalars);
    if (scalar_any(common)) {
        *reg = isa_reg(common.low ? lowest_bit(common.low) : 64 + lowest_bit(common.high), 1);
        return true;
    }
    if (rule->flags & HAZARD_NEEDS_BOTH && !uses_marked(state, &registers, open))
        return false;
    return uses_vectors(&registers, open->vectors, reg);
}
