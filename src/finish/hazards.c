/* Cure the hazards that the hardware does not interlock.
 *
 * The rules are the rows of hazard_rules.def. A first walk gives each instruction its traits
 * (outlook.c), and only the rules whose traits occur take part in the second, which for most
 * programs leaves few or none. That walk carries the open hazards along every edge. As with waits,
 * a visit to a block assumes its own cures, and entry states only grow.
 *
 * Requires: waits in place, since they end hazards and count as wait states.
 * Ensures:  no row is broken, and none is open at a jump to unknown code.
 * Cost:     two walks, and more over the parts of a loop that a hazard crosses the back edge to. */
#include "finish/hazards.h"

#include "finish/finish.h"
#include "finish/kinds.h"
#include "finish/open_hazards.h"
#include "finish/outlook.h"
#include "finish/worklist.h"

typedef struct hazard_solver {
    const code_program *code;
    const finish_options *options;
    hazard_state state;
    /* Of the rules that follow no mark: the openers but for TRAIT_VALU, and the targets of those
     * that it opens, by whether they reach further than OUTLOOK_SOON. */
    uint64_t openers, near_targets, far_targets;
    uint8_t always_open; /* the row of the rule with no first instruction, or 0 */
    finish_edits *edits; /* of the block being visited */
    finish_site site;
    isa_inst changed; /* the instruction at the site, once a cure has set one of its fields */
    finish_cause changed_for;
} hazard_solver;

/* What the hazards that share one kind of cure need of it. */
typedef struct remedy {
    hazard_cure cure;
    finish_cause cause;
    unsigned wait_states, depctr, valus_done;
} remedy;

static const finish_rule open_at_jump = {"open-at-jump",
                                         "leaves a hazard open for code that cannot see it"};

/* `about` is null if the hazard itself is broken. */
static void add_to_remedy(remedy *r, const open_hazard *open, const finish_rule *about,
                          isa_operand reg)
{
    const hazard_rule *rule = &finish_hazard_rules[open->rule];
    finish_cause cause = {about ? about : rule->about, reg, .hazard_row = open->rule};

    if (rule->cure > r->cure && r->cure)
        return;
    if (rule->cure != r->cure)
        *r = (remedy){rule->cure, cause, 0, DEPCTR_NO_WAIT, LONGEST_VALU_WAIT};
    if (rule->cure == CURE_NOPS && open->left > r->wait_states) {
        r->wait_states = open->left;
        r->cause = cause;
    }
    if (rule->cure == CURE_VALU_WAIT_FIELD)
        r->valus_done = MIN(r->valus_done, finish_valus_proven_done(open));
    r->depctr &= ~(unsigned)rule->depctr_field;
}

/* The first kind of cure after `done` that the step needs. */
static remedy next_remedy(const hazard_solver *s, const hazard_step *step, hazard_cure done)
{
    bool leaves = s->options->strict && step->traits & TRAIT(JUMP);
    remedy r = {.cure = CURE_NONE};
    isa_operand reg;

    ARRAY_EACH (const open_hazard, open, &s->state.open) {
        if (finish_hazard_rules[open->rule].cure <= done)
            continue;
        if (finish_breaks_hazard(&s->state, open, step, &reg))
            add_to_remedy(&r, open, NULL, reg);
        else if (leaves && finish_outlives_jump(&s->state, open, step))
            add_to_remedy(&r, open, &open_at_jump, open->vectors);
    }
    open_hazard always = {.rule = s->always_open, .left = 1};
    if (s->always_open && finish_hazard_rules[always.rule].cure > done &&
        finish_breaks_hazard(&s->state, &always, step, &reg))
        add_to_remedy(&r, &always, NULL, reg);
    return r;
}

/* Cures */

static hazard_step step_of(const hazard_solver *s, const isa_inst *inst)
{
    return (hazard_step){inst,
                         .traits = finish_traits(&s->code->launch, s->options->strict, inst, NULL)};
}

static void insert(hazard_solver *s, const remedy *r, isa_inst inst)
{
    finish_edit edit = {s->site.index, EDIT_INSERT, r->cause, inst};
    ARRAY_PUSH(s->code->scratch, s->edits, edit);
    hazard_step step = step_of(s, &inst);
    finish_advance_hazards(&s->state, &step);
}

static isa_inst new_move(isa_op op, isa_operand to, isa_operand from)
{
    isa_inst inst = isa_new_inst(op);
    inst.defs[0] = to;
    inst.srcs[0] = from;
    return inst;
}

static isa_inst new_zero_wait(isa_op op)
{
    return new_move(op, isa_reg(ISA_NONE, 0), isa_reg(ISA_NULL, 1));
}

static void insert_nops(hazard_solver *s, const remedy *r)
{
    unsigned longest = finish_longest_nop(s->code->launch.chip);
    for (unsigned left = r->wait_states; left; left -= MIN(left, longest))
        insert(s, r, finish_new_sopp(s_nop, MIN(left, longest) - 1));
}

static void insert_depctr(hazard_solver *s, const remedy *r, unsigned imm)
{
    if (s->code->launch.chip->generation < GFX10_3)
        imm &= ~(unsigned)DEPCTR_HOLD_COUNT;
    insert(s, r, finish_new_sopp(s_waitcnt_depctr, imm));
}

/* A rewritten SGPR is about to be read, or it would not have been written. One instruction can
 * wait for all of them. */
static unsigned with_scalar_waits(const hazard_solver *s, unsigned imm)
{
    enum { SCALAR_FIELDS = DEPCTR_VA_SDST | DEPCTR_VA_VCC | DEPCTR_SA_SDST };
    if (s->options->optimises)
        ARRAY_EACH (const open_hazard, open, &s->state.open)
            imm &= ~(finish_hazard_rules[open->rule].depctr_field & (unsigned)SCALAR_FIELDS);
    return imm;
}

static void insert_export_sequence(hazard_solver *s, const remedy *r, const isa_inst *next)
{
    insert(s, r, finish_new_sopp(s_setprio, 0));
    if (next->op != s_endpgm)
        insert(s, r, new_zero_wait(s_waitcnt_expcnt));
    insert(s, r, finish_new_sopp(s_nop, 0));
    insert(s, r, finish_new_sopp(s_nop, 0));
    if (next->op != s_endpgm)
        insert(s, r, finish_new_sopp(s_setprio, 2));
}

/* An LDS direct load has fields for its waits, which cost no instruction. */
static void set_wait_field(hazard_solver *s, const remedy *r, hazard_step *step)
{
    bool for_valu = r->cure == CURE_VALU_WAIT_FIELD;
    if (!s->options->rewrites || !(step->traits & TRAIT(LDS_DIRECT)) ||
        (!for_valu && s->code->launch.chip->generation < GFX12)) {
        insert_depctr(s, r, DEPCTR_NO_WAIT & ~(for_valu ? DEPCTR_VA_VDST : DEPCTR_VM_VSRC));
        return;
    }
    s->changed = *step->inst;
    s->changed_for = r->cause;
    if (for_valu)
        s->changed.mods.valu.interp.wait_vdst = r->valus_done;
    else
        s->changed.mods.valu.interp.wait_vsrc = 0;
    *step = step_of(s, &s->changed);
}

static void apply_remedy(hazard_solver *s, const remedy *r, hazard_step *step)
{
    isa_operand vcc = isa_reg(ISA_VCC, 2);
    isa_operand vgpr =
        isa_reg(step->traits & TRAIT(PERMLANE) ? step->inst->srcs[0].reg : ISA_VGPR0, 1);

    switch (r->cure) {
    case CURE_NONE: break;
    case CURE_RAISE_PRIORITY: insert(s, r, finish_new_sopp(s_setprio, 2)); break;
    case CURE_EXPORT_SEQUENCE: insert_export_sequence(s, r, step->inst); break;
    case CURE_EXPORT_WAIT: insert(s, r, new_zero_wait(s_waitcnt_expcnt)); break;
    case CURE_STORE_WAIT: insert(s, r, new_zero_wait(s_waitcnt_vscnt)); break;
    case CURE_SCALAR_MOVE:
        insert(s, r, new_move(s_mov_b32, isa_reg(ISA_NULL, 1), isa_reg(ISA_CONST_ZERO, 1)));
        break;
    case CURE_VCC_MOVE: insert(s, r, new_move(s_mov_b64, vcc, vcc)); break;
    case CURE_VECTOR_MOVE: insert(s, r, new_move(v_mov_b32, vgpr, vgpr)); break;
    case CURE_VECTOR_NOP: insert(s, r, isa_new_inst(v_nop)); break;
    case CURE_DEPCTR: insert_depctr(s, r, with_scalar_waits(s, r->depctr)); break;
    case CURE_SOURCE_WAIT_FIELD:
    case CURE_VALU_WAIT_FIELD: set_wait_field(s, r, step); break;
    case CURE_NOPS: insert_nops(s, r); break;
    }
}

static void cure_step(hazard_solver *s, hazard_step *step)
{
    for (remedy r = next_remedy(s, step, CURE_NONE); r.cure; r = next_remedy(s, step, r.cure))
        apply_remedy(s, &r, step);
    if (step->inst == &s->changed) {
        finish_edit edit = {s->site.index, EDIT_REPLACE, s->changed_for, s->changed};
        ARRAY_PUSH(s->code->scratch, s->edits, edit);
    }
}

/* The walk */

/* A callee runs long enough, and leaves nothing open; only marks outlast it. */
static void return_from_call(hazard_state *state)
{
    uint32_t kept = 0;
    ARRAY_EACH (const open_hazard, open, &state->open)
        if (!finish_hazard_rules[open->rule].cure)
            state->open.items[kept++] = *open;
    state->open.count = kept;
}

/* Several rules open at any VALU instruction, but few of those have anything ahead to meet. */
static inline bool valu_may_open(const hazard_solver *s, const isa_inst *inst, const outlook *later)
{
    uint64_t met = (later->traits & s->far_targets) | (later->soon & s->near_targets);
    if (met != TRAIT(LDS_DIRECT) || !isa_info(inst->op)->is_plain ||
        inst->encoding == ISA_AS_VOPD_X)
        return met;
    uint64_t loaded = later->loaded_vgprs;
    return (loaded >> inst->defs[0].reg % 64 | loaded >> inst->srcs[0].reg % 64 |
            loaded >> inst->srcs[1].reg % 64 | loaded >> inst->srcs[2].reg % 64) &
           1;
}

static void visit_block(hazard_solver *s, uint32_t block, block_outlook all)
{
    const isa_inst_array *insts = &s->code->blocks.items[block].insts;
    const hazard_state *state = &s->state;
    uint64_t targets = state->targets, openers = s->openers;

    for (uint32_t index = 0, count = insts->count; index < count; index++) {
        const outlook *later = &all.later[index];
        uint64_t traits = all.traits[index];
        if (targets & ~later->traits) {
            targets &= later->traits;
            openers = finish_openers_before(state, targets) & ~TRAIT(VALU);
        }
        bool may_break = traits & (state->breakers | TRAIT(BARE_RELEASE));
        if (!may_break && !(traits & (state->sensitive | state->followers | openers)) &&
            !(traits & TRAIT(VALU) && valu_may_open(s, &insts->items[index], later)))
            continue;
        hazard_step step = {&insts->items[index], traits,         all.traits + index + 1,
                            all.traits + count,   ~later->traits, ~later->loaded_vgprs};
        s->site = (finish_site){block, index};
        if (may_break)
            cure_step(s, &step);
        finish_advance_hazards(&s->state, &step);
        if (step.traits & TRAIT(CALL))
            return_from_call(&s->state);
    }
}

static void enter_program(hazard_solver *s, hazard_list *at_entry)
{
    isa_inst nothing = isa_new_inst(isa_no_op);
    finish_advance_hazards(&s->state, &(hazard_step){&nothing, .traits = TRAIT(ENTRY)});
    finish_join_hazards(&s->state, at_entry);
    s->openers = finish_openers_before(&s->state, s->state.targets) & ~TRAIT(VALU);
    ARRAY_EACH (const active_rule, rule, &s->state.rules) {
        bool is_near = rule->unit & (TRAIT(VALU) | TRAIT(ANY)) && rule->reach <= OUTLOOK_SOON;
        if (!rule->openers)
            s->always_open = rule->row;
        else if (rule->openers & TRAIT(VALU) && !rule->after)
            *(is_near ? &s->near_targets : &s->far_targets) |= rule->targets;
    }
}

finish_edits *finish_solve_hazards(const code_program *code, const finish_options *options)
{
    finish_edits *edits = ARENA_ZEROED(code->scratch, finish_edits, code->blocks.count);
    hazard_solver s = {.code = code, .options = options};
    uint64_t present = TRAIT(ENTRY);
    const block_outlook *outlooks = finish_look_ahead(code, options->strict, &present);

    finish_init_hazards(&s.state, code, options, present);
    if (!s.state.rules.count || !code->blocks.count)
        return edits;

    hazard_list *at_entry = ARENA_ZEROED(code->scratch, hazard_list, code->blocks.count);
    worklist unsettled = worklist_of_all(code->scratch, code->blocks.count);
    enter_program(&s, &at_entry[0]);
    for (uint32_t block; worklist_take(&unsettled, &block);) {
        s.edits = &edits[block];
        s.edits->count = 0;
        finish_load_hazards(&s.state, &at_entry[block]);
        visit_block(&s, block, outlooks[block]);
        ARRAY_EACH (const uint32_t, succ, &code->blocks.items[block].succs)
            if (finish_join_hazards(&s.state, &at_entry[*succ]))
                worklist_add(&unsettled, *succ);
    }
    return edits;
}

void finish_cure_hazards(code_program *code)
{
    arena_mark mark = arena_save(code->scratch);
    finish_options options = {.strict = true, .rewrites = true, .optimises = true};

    code_link_blocks(code);
    finish_apply_edits(code, finish_solve_hazards(code, &options));
    arena_restore(code->scratch, mark);
}
