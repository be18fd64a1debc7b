#include "finish/wait_rules.h"

#include "finish/kinds.h"

const finish_rule finish_wait_rules[WAIT_RULE_COUNT] = {
    [WAIT_READ] = {"read-before-wait", "reads %s, which may still be loading"},
    [WAIT_OVERWRITE] = {"write-before-wait", "writes %s, which may still be loading"},
    [WAIT_LATE_READ] = {"write-before-read", "writes %s, which an earlier access has yet to read"},
    [WAIT_INDEXED] = {"indexed-register", "may reach %s by an index while that is still in use"},
    [WAIT_LDS_DMA] = {"lds-dma", "uses LDS that a load may still be filling"},
    [WAIT_BARRIER] = {"lds-at-barrier", "releases other waves before an LDS access has finished"},
    [WAIT_FENCE] = {"memory-at-barrier", "is reached with a memory access unfinished"},
    [WAIT_INVALIDATE] = {"load-at-invalidate", "invalidates a cache before a load has finished"},
    [WAIT_CALL] = {"pending-at-jump", "leaves this code while an access still uses %s"},
    [WAIT_ENTRY] = {"pending-at-entry", "starts a function whose caller may have loads in flight"},
    [WAIT_SCALAR_LOAD_AT_STORE] = {"smem-at-store",
                                   "may overtake a scalar load from the same pointer"},
    [WAIT_VCCZ] = {"smem-at-vccz", "tests VCCZ, which a returning scalar load corrupts"},
    [WAIT_GS_DONE] = {"store-at-gs-done", "ends the stage before a memory access has finished"},
    [WAIT_POSITION] = {"store-at-position", "lets pixels start before a store has finished"},
    [WAIT_ORDERED_GDS] = {"gds-order",
                          "may overtake an ordered GDS access, or be one that overtakes"},
    [WAIT_SCRATCH_RELEASE] = {"scratch-at-release", "frees scratch that a store has yet to reach"},
};

enum { LOOK_BACK = 32 }; /* instructions, where a rule looks for a value within the block */

#define NO_REGISTER isa_reg(0, 0)

static void require(const wait_walk *walk, const pending_access *access, const finish_rule *rule,
                    isa_operand reg, wait_demand *demand)
{
    finish_counter counter = walk->state.counters->counter_of[access->event];
    unsigned count = finish_count_for(&walk->state, access);
    if (count >= demand->wait.counts[counter])
        return;
    demand->wait.counts[counter] = count;
    demand->causes[counter] = (finish_cause){rule, reg, .events = 1u << access->event};
}

void finish_demand_events(const wait_walk *walk, uint32_t events, const finish_rule *rule,
                          wait_demand *demand)
{
    if (!(events & walk->state.events))
        return;
    ARRAY_EACH (const pending_access, access, &walk->state.accesses)
        if (events >> access->event & 1)
            require(walk, access, rule, NO_REGISTER, demand);
}

/* Registers */

/* Whether `inst` may load into registers that `access` is still loading. */
static bool may_overlap_loads(const wait_walk *walk, const isa_inst *inst,
                              const pending_access *access)
{
    enum { ORDERED_VMEM = EVENT_BIT(LOAD) | EVENT_BIT(SAMPLE) | EVENT_BIT(BVH) };
    const isa_chip *chip = walk->code->launch.chip;
    uint32_t events = finish_events(chip, inst), earlier = 1u << access->event;

    if (events == earlier && events & ORDERED_VMEM && !chip->has_split_counters)
        return true;
    if (walk->options->strict)
        return false;
    if (events & earlier & EVENT_BIT(LOAD) && !(finish_halves(chip, inst) & access->halves))
        return true;
    return isa_info(inst->op)->format == ISA_DS &&
           events & walk->state.counters->in_order_with[access->event] &&
           access->event != EVENT_FLAT_LDS;
}

static bool is_confirmed(const wait_walk *walk, finish_site site, const pending_access *access,
                         const finish_rule *rule, isa_operand reg)
{
    const finish_options *options = walk->options;
    if (!options->confirms || finish_disordered(walk->state.counters, walk->state.events))
        return true;
    finish_cause cause = {rule, reg, .events = 1u << access->event};
    return options->confirms(options->confirmer, site, &cause);
}

static void demand_busy_operand(const wait_walk *walk, finish_site site, isa_operand operand,
                                bool writes, wait_demand *demand)
{
    unsigned first = operand.reg, end = first + operand.dwords;
    ARRAY_EACH (const pending_access, access, &walk->state.accesses) {
        if (access->first >= end || access->first + access->count <= first ||
            access->event == EVENT_LDS_DMA)
            continue;
        bool late_read = EVENTS_LATE_READS >> access->event & 1;
        if (writes ? may_overlap_loads(walk, finish_inst_at(walk->code, site), access) : late_read)
            continue;
        const finish_rule *rule = &finish_wait_rules[late_read ? WAIT_LATE_READ
                                                     : writes  ? WAIT_OVERWRITE
                                                               : WAIT_READ];
        isa_operand common = isa_common_registers(isa_reg(access->first, access->count), operand);
        if (is_confirmed(walk, site, access, rule, common))
            require(walk, access, rule, common, demand);
    }
}

static inline void demand_operand(const wait_walk *walk, finish_site site, isa_operand operand,
                                  bool writes, wait_demand *demand)
{
    if (finish_busy_bits(&walk->state, operand) && operand.reg != ISA_LITERAL)
        demand_busy_operand(walk, site, operand, writes, demand);
}

static void demand_registers(const wait_walk *walk, finish_site site, const isa_inst *inst,
                             wait_demand *demand)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_launch *launch = &walk->code->launch;

    for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
        demand_operand(walk, site, inst->srcs[slot], false, demand);
    if (info->format == ISA_MIMG && inst->mods.image.is_scattered) {
        isa_operand parts[ISA_MAX_IMAGE_ADDRESSES];
        for (unsigned i = 0, count = isa_image_addresses(launch->chip, inst, parts); i < count; i++)
            demand_operand(walk, site, parts[i], false, demand);
    }
    if (finish_is_vccz_branch(inst))
        demand_operand(walk, site, isa_reg(ISA_VCC, launch->wave_size / 32), false, demand);

    for (unsigned slot = 0; slot < COUNT_OF(inst->defs); slot++)
        demand_operand(walk, site, inst->defs[slot], true, demand);
    if (info->properties & ISA_WRITES_EXEC)
        demand_operand(walk, site, isa_reg(ISA_EXEC, 2), true, demand);
}

/* LDS DMA */

enum { WHOLE_LDS = UINT16_MAX };

/* The constant that a nearby move in the same block leaves in the register. */
static bool known_constant(const code_program *code, finish_site site, isa_operand reg,
                           uint32_t *value)
{
    for (uint32_t back = 1; back <= MIN(site.index, LOOK_BACK); back++) {
        const isa_inst *inst = finish_inst_at(code, site) - back;
        if (!isa_overlap(inst->defs[0], reg) && !isa_overlap(inst->defs[1], reg))
            continue;
        if (inst->op == s_movk_i32) {
            *value = (uint32_t)sign_extend(inst->mods.imm, 16);
            return true;
        }
        if ((inst->op != s_mov_b32 && inst->op != v_mov_b32) || !isa_is_constant(inst->srcs[0].reg))
            return false;
        *value = (uint32_t)isa_constant_bits(ISA_B32, inst->srcs[0].reg, inst->literal);
        return true;
    }
    return false;
}

static pending_access lds_dma_destination(const code_program *code, finish_site site)
{
    pending_access access = {.count = WHOLE_LDS, .event = EVENT_LDS_DMA};
    const isa_inst *inst = finish_inst_at(code, site);
    int32_t offset = inst->mods.memory.offset;
    bool wide = inst->op == global_load_lds_dwordx3 || inst->op == global_load_lds_dwordx4;
    uint32_t base;
    if (offset >= 0 && known_constant(code, site, isa_reg(ISA_M0, 1), &base)) {
        uint32_t start = (base & 0xffff) + (uint32_t)offset;
        access.first = start / 4;
        access.count = code->launch.wave_size * (wide ? 4 : 1) + (start % 4 != 0);
    }
    return access;
}

/* An address register is taken to hold an index, never negative, into the array that the offset
 * names. LLVM knows where that array ends, so by default it ends before the next destination. */
static bool may_touch_dma(const wait_walk *walk, finish_site site, const pending_access *dma)
{
    enum { WIDEST_ACCESS = 16 };
    const isa_inst *inst = finish_inst_at(walk->code, site);
    if (dma->count == WHOLE_LDS || isa_info(inst->op)->format != ISA_DS)
        return true;
    if (finish_has(inst, ISA_TWO_ADDRESSES))
        return true;

    uint32_t base = 0;
    bool exact = known_constant(walk->code, site, inst->srcs[0], &base);
    uint32_t address = base + (uint32_t)inst->mods.memory.offset;
    if (address / 4 >= (uint32_t)dma->first + dma->count)
        return false;
    return address + WIDEST_ACCESS > dma->first * 4u || (walk->options->strict && !exact);
}

static void demand_lds_dma(const wait_walk *walk, finish_site site, wait_demand *demand)
{
    uint32_t events = finish_events(walk->code->launch.chip, finish_inst_at(walk->code, site));
    if (!(events & EVENTS_LDS_MEMORY))
        return;
    ARRAY_EACH (const pending_access, access, &walk->state.accesses)
        if (access->event == EVENT_LDS_DMA && may_touch_dma(walk, site, access))
            require(walk, access, &finish_wait_rules[WAIT_LDS_DMA], NO_REGISTER, demand);
}

/* Ordering */

static void demand_rule(const wait_walk *walk, uint32_t events, wait_rule rule, wait_demand *demand)
{
    finish_demand_events(walk, events, &finish_wait_rules[rule], demand);
}

static void demand_confirmed(const wait_walk *walk, finish_site site, uint32_t events,
                             wait_rule rule, wait_demand *demand)
{
    const finish_rule *about = &finish_wait_rules[rule];
    ARRAY_EACH (const pending_access, access, &walk->state.accesses)
        if (events >> access->event & 1 && is_confirmed(walk, site, access, about, NO_REGISTER))
            require(walk, access, about, NO_REGISTER, demand);
}

/* GFX11 passes attributes through memory, and its pixel waves do not wait for them. */
static bool starts_pixels(const isa_chip *chip, const isa_inst *inst)
{
    return inst->op == export && inst->mods.exp.done &&
           (chip->generation == GFX11 || chip->generation == GFX11_5) &&
           finish_events(chip, inst) & (EVENT_BIT(EXPORT_POSITION) | EVENT_BIT(EXPORT_PRIMITIVE));
}

static void demand_for_barrier(const wait_walk *walk, finish_site site, wait_demand *demand)
{
    const isa_chip *chip = walk->code->launch.chip;
    const finish_options *options = walk->options;

    demand_confirmed(walk, site, EVENTS_LDS_MEMORY, WAIT_BARRIER, demand);
    if (options->fences)
        demand_rule(walk, EVENTS_VMEM_STORES | EVENT_BIT(LDS_DMA), WAIT_FENCE, demand);
    /* These chips cannot back out of a barrier to take a memory fault. */
    if (options->strict && chip->generation <= GFX9 && !chip->aligns_vgpr_tuples)
        demand_rule(walk, EVENTS_ALL, WAIT_FENCE, demand);
}

static void demand_all_registers(const wait_walk *walk, wait_rule rule, wait_demand *demand)
{
    ARRAY_EACH (const pending_access, access, &walk->state.accesses) {
        isa_operand reg = finish_pending_registers(access);
        if (reg.dwords && !(walk->code->launch.is_prolog && access->event == EVENT_LOAD))
            require(walk, access, &finish_wait_rules[rule], reg, demand);
    }
}

/* LLVM leaves the waits of a call to the callee. Nobody leaves those of a return to the caller. */
static void demand_for_jump(const wait_walk *walk, const isa_inst *inst, wait_demand *demand)
{
    if (walk->options->strict || (walk->options->is_callee && !finish_is_call(inst)))
        demand_all_registers(walk, WAIT_CALL, demand);
}

/* Whether a scalar load shortly before a global store went through the store's own pointer. */
static bool overwrites_scalar_load(const wait_walk *walk, finish_site site)
{
    const isa_inst *store = finish_inst_at(walk->code, site);
    isa_operand pointer = store->srcs[1];
    if (isa_info(store->op)->format != ISA_GLOBAL || !finish_has(store, ISA_STORE | ISA_ATOMIC) ||
        !(walk->state.events & EVENT_BIT(SMEM)))
        return false;

    for (uint32_t back = 1; back <= MIN(site.index, LOOK_BACK); back++) {
        const isa_inst *inst = store - back;
        if (isa_overlap(inst->defs[0], pointer))
            return false;
        if (isa_info(inst->op)->format == ISA_SMEM && inst->srcs[0].reg == pointer.reg &&
            finish_busy_bits(&walk->state, inst->defs[0]))
            return true;
    }
    return false;
}

static void demand_order(const wait_walk *walk, finish_site site, wait_demand *demand)
{
    const isa_inst *inst = finish_inst_at(walk->code, site);
    const isa_chip *chip = walk->code->launch.chip;

    if (finish_is_barrier(inst))
        demand_for_barrier(walk, site, demand);
    else if (finish_is_jump(inst))
        demand_for_jump(walk, inst, demand);
    else if (finish_releases_vgprs(chip, inst))
        demand_rule(walk, EVENT_BIT(SCRATCH_STORE), WAIT_SCRATCH_RELEASE, demand);
    else if (starts_pixels(chip, inst))
        demand_confirmed(walk, site, EVENT_BIT(STORE), WAIT_POSITION, demand);
    else if (finish_is_invalidate(inst) && !chip->has_split_counters)
        demand_rule(walk, EVENTS_VMEM_LOADS, WAIT_INVALIDATE, demand);
    else if (!walk->options->strict)
        return;
    else if (finish_is_vccz_branch(inst) && chip->generation <= GFX7)
        demand_rule(walk, EVENT_BIT(SMEM), WAIT_VCCZ, demand);
    else if (finish_is_gs_done(chip, inst))
        demand_rule(walk, EVENTS_VMEM_LOADS | EVENTS_VMEM_STORES, WAIT_GS_DONE, demand);
    else if (overwrites_scalar_load(walk, site))
        demand_rule(walk, EVENT_BIT(SMEM), WAIT_SCALAR_LOAD_AT_STORE, demand);
    else if (finish_is_ordered_gds(inst))
        demand_rule(walk, EVENT_BIT(GDS), WAIT_ORDERED_GDS, demand);
}

void finish_demand_for(const wait_walk *walk, finish_site site, wait_demand *demand)
{
    const isa_inst *inst = finish_inst_at(walk->code, site);

    demand_registers(walk, site, inst, demand);
    if (walk->options->strict && finish_indexes_registers(inst))
        demand_all_registers(walk, WAIT_INDEXED, demand);
    if (walk->state.events & EVENT_BIT(GDS) && walk->options->strict && site.index &&
        finish_is_ordered_gds(inst - 1))
        demand_rule(walk, EVENT_BIT(GDS), WAIT_ORDERED_GDS, demand);
    if (isa_format_is_valu(isa_info(inst->op)->format))
        return;
    if (walk->state.events & EVENT_BIT(LDS_DMA))
        demand_lds_dma(walk, site, demand);
    if (finish_has(inst, ISA_SIDE_EFFECT | ISA_BRANCH | ISA_STORE | ISA_ATOMIC))
        demand_order(walk, site, demand);
}

/* Issue */

static void add_registers(in_flight *state, finish_event event, isa_operand registers,
                          unsigned halves)
{
    bool named = registers.dwords && registers.reg != ISA_NULL;
    finish_add_in_flight(state, (pending_access){.first = named ? registers.reg : ISA_NONE,
                                                 .count = named ? registers.dwords : 0,
                                                 .event = event,
                                                 .halves = halves});
}

static void add_late_reads(in_flight *state, finish_event event, const isa_inst *inst)
{
    if (event == EVENT_STORE_DATA) {
        add_registers(state, event, finish_store_data(inst), BOTH_HALVES);
        return;
    }
    for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
        if (finish_is_vector(inst->srcs[slot]))
            add_registers(state, event, inst->srcs[slot], BOTH_HALVES);
    add_registers(state, event, isa_reg(ISA_EXEC, 2), BOTH_HALVES);
}

/* A callee finishes all but stores before it returns, and may leave stores of its own. */
static void return_from_call(wait_walk *walk)
{
    finish_wait wait = FINISH_NO_WAIT;
    memset(wait.counts, 0, COUNTER_COUNT);
    finish_retire_in_flight(&walk->state, wait);
    if (walk->code->launch.chip->has_store_counter)
        add_registers(&walk->state, EVENT_STORE, isa_reg(ISA_NONE, 0), BOTH_HALVES);
}

void finish_issue(wait_walk *walk, finish_site site)
{
    const isa_chip *chip = walk->code->launch.chip;
    const isa_inst *inst = finish_inst_at(walk->code, site);
    uint32_t events = finish_events(chip, inst);

    if (!events) {
        if (finish_is_call(inst))
            return_from_call(walk);
        return;
    }
    if (walk->options->doubts_flat && isa_info(inst->op)->format == ISA_FLAT)
        events |= EVENT_BIT(FLAT_LDS);
    finish_age_in_flight(&walk->state, events);
    for (; events; events &= events - 1) {
        finish_event event = lowest_bit(events);
        if (event == EVENT_LDS_DMA)
            finish_add_in_flight(&walk->state, lds_dma_destination(walk->code, site));
        else if (EVENTS_LATE_READS >> event & 1)
            add_late_reads(&walk->state, event, inst);
        else
            add_registers(&walk->state, event, inst->defs[0], finish_halves(chip, inst));
    }
}
