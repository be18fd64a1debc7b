#include "finish/counters.h"

#include "finish/kinds.h"

enum {
    LDS_QUEUE = EVENTS_LDS_MEMORY | EVENT_BIT(LDS_PERMUTE),
    VMEM_QUEUE = EVENTS_VMEM_LOADS | EVENTS_VMEM_STORES
};

/* The counter on GFX12, and the events that finish in order with this one if they share it. */
static const struct {
    uint8_t counter;
    uint32_t queue;
} event_table[EVENT_COUNT] = {
    [EVENT_LOAD] = {COUNTER_LOAD, VMEM_QUEUE},
    [EVENT_SAMPLE] = {COUNTER_SAMPLE, VMEM_QUEUE},
    [EVENT_POINT_SAMPLE] = {COUNTER_SAMPLE, VMEM_QUEUE},
    [EVENT_BVH] = {COUNTER_BVH, VMEM_QUEUE},
    [EVENT_LDS_DMA] = {COUNTER_LOAD, VMEM_QUEUE},
    [EVENT_INVALIDATE] = {COUNTER_LOAD, VMEM_QUEUE},
    [EVENT_STORE] = {COUNTER_STORE, VMEM_QUEUE},
    [EVENT_SCRATCH_STORE] = {COUNTER_STORE, VMEM_QUEUE},
    [EVENT_LDS] = {COUNTER_DS, LDS_QUEUE},
    [EVENT_LDS_PERMUTE] = {COUNTER_DS, LDS_QUEUE},
    [EVENT_FLAT_LDS] = {COUNTER_DS, LDS_QUEUE},
    [EVENT_GDS] = {COUNTER_DS, EVENT_BIT(GDS)},
    [EVENT_SMEM] = {COUNTER_SCALAR, 0},
    [EVENT_MESSAGE] = {COUNTER_SCALAR, EVENT_BIT(MESSAGE)},
    [EVENT_LDS_DIRECT] = {COUNTER_EXPORT, EVENT_BIT(LDS_DIRECT)},
    [EVENT_EXPORT_COLOR] = {COUNTER_EXPORT, EVENT_BIT(EXPORT_COLOR)},
    [EVENT_EXPORT_POSITION] = {COUNTER_EXPORT, EVENT_BIT(EXPORT_POSITION)},
    [EVENT_EXPORT_PARAMETER] = {COUNTER_EXPORT, EVENT_BIT(EXPORT_PARAMETER)},
    [EVENT_EXPORT_PRIMITIVE] = {COUNTER_EXPORT, EVENT_BIT(EXPORT_PRIMITIVE)},
    [EVENT_EXPORT_DUAL_SOURCE] = {COUNTER_EXPORT, EVENT_BIT(EXPORT_DUAL_SOURCE)},
    [EVENT_GDS_SOURCES] = {COUNTER_EXPORT, EVENT_BIT(GDS_SOURCES)},
    [EVENT_STORE_DATA] = {COUNTER_EXPORT, EVENT_BIT(STORE_DATA)},
};

/* The instruction that waits on one counter alone, and the counter's name, before GFX12 and on it.
 */
static const struct {
    uint16_t op, split_op;
    const char *name, *split_name;
} counter_table[COUNTER_COUNT] = {
    [COUNTER_LOAD] = {s_waitcnt_vmcnt, s_wait_loadcnt, "vmcnt", "loadcnt"},
    [COUNTER_STORE] = {s_waitcnt_vscnt, s_wait_storecnt, "vscnt", "storecnt"},
    [COUNTER_SAMPLE] = {isa_no_op, s_wait_samplecnt, NULL, "samplecnt"},
    [COUNTER_BVH] = {isa_no_op, s_wait_bvhcnt, NULL, "bvhcnt"},
    [COUNTER_DS] = {s_waitcnt_lgkmcnt, s_wait_dscnt, "lgkmcnt", "dscnt"},
    [COUNTER_SCALAR] = {isa_no_op, s_wait_kmcnt, NULL, "kmcnt"},
    [COUNTER_EXPORT] = {s_waitcnt_expcnt, s_wait_expcnt, "expcnt", "expcnt"},
};

const char *finish_counter_name(const isa_chip *chip, finish_counter counter)
{
    return chip->has_split_counters ? counter_table[counter].split_name
                                    : counter_table[counter].name;
}

/* By counter, the one that stands for it on the chip. */
static const uint8_t *counters_on_chip(const isa_chip *chip)
{
    enum { LOAD = COUNTER_LOAD, STORE = COUNTER_STORE, DS = COUNTER_DS, EXPORT = COUNTER_EXPORT };
    static const uint8_t split[] = {LOAD, STORE,          COUNTER_SAMPLE, COUNTER_BVH,
                                    DS,   COUNTER_SCALAR, EXPORT};
    static const uint8_t stores_apart[] = {LOAD, STORE, LOAD, LOAD, DS, DS, EXPORT};
    static const uint8_t shared[] = {LOAD, LOAD, LOAD, LOAD, DS, DS, EXPORT};
    return chip->has_split_counters ? split : chip->has_store_counter ? stores_apart : shared;
}

static unsigned counter_maximum(const isa_chip *chip, finish_counter counter)
{
    switch (counter) {
    case COUNTER_LOAD: return chip->generation >= GFX9 ? 63 : 15;
    case COUNTER_DS: return chip->generation >= GFX10_1 ? 63 : 15;
    case COUNTER_SCALAR: return 31;
    case COUNTER_BVH:
    case COUNTER_EXPORT: return 7;
    default: return 63;
    }
}

void finish_init_counters(finish_counters *counters, const isa_chip *chip, bool strict)
{
    const uint8_t *on_chip = counters_on_chip(chip);
    counters->chip = chip;
    counters->strict = strict;
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        counters->maximum[counter] = counter_maximum(chip, counter);
        counters->events_on[counter] = 0;
    }
    for (unsigned event = 0; event < EVENT_COUNT; event++) {
        counters->counter_of[event] = on_chip[event_table[event].counter];
        counters->events_on[counters->counter_of[event]] |= 1u << event;
    }
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        counters->in_order_with[event] =
            event_table[event].queue & counters->events_on[counters->counter_of[event]];
}

unsigned finish_disordered(const finish_counters *counters, uint32_t outstanding_events)
{
    unsigned disordered = 0;
    if (outstanding_events & EVENT_BIT(FLAT_LDS) && !counters->chip->has_store_counter)
        disordered = 1 << COUNTER_LOAD | 1 << COUNTER_DS;
    if (!counters->strict)
        return disordered;

    /* ACO counts within each queue. LLVM trusts no count while two queues share the counter. */
    for (unsigned counter = COUNTER_DS; counter < COUNTER_COUNT; counter++) {
        uint32_t events = outstanding_events & counters->events_on[counter];
        if (events && events & ~counters->in_order_with[lowest_bit(events)])
            disordered |= 1u << counter;
    }
    return disordered;
}

/* Events */

static uint32_t export_event(const isa_inst *inst)
{
    enum { LAST_COLOR = 9, LAST_POSITION = 16, PRIMITIVE = 20, FIRST_PARAMETER = 32 };
    unsigned target = inst->mods.exp.target;

    if (target <= LAST_COLOR)
        return EVENT_BIT(EXPORT_COLOR);
    if (target <= LAST_POSITION)
        return EVENT_BIT(EXPORT_POSITION);
    if (target == PRIMITIVE)
        return EVENT_BIT(EXPORT_PRIMITIVE);
    return target < FIRST_PARAMETER ? EVENT_BIT(EXPORT_DUAL_SOURCE) : EVENT_BIT(EXPORT_PARAMETER);
}

static uint32_t image_load_event(const isa_chip *chip, const isa_inst *inst)
{
    if (finish_has(inst, ISA_BVH))
        return EVENT_BIT(BVH);
    if (!finish_has(inst, ISA_SAMPLES))
        return EVENT_BIT(LOAD);
    bool plain =
        inst->op == image_sample || inst->op == image_sample_l || inst->op == image_sample_lz;
    return plain && chip->generation == GFX11_5 ? EVENT_BIT(POINT_SAMPLE) : EVENT_BIT(SAMPLE);
}

static uint32_t vmem_events(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (finish_is_cache_control(inst)) {
        if (!chip->has_split_counters)
            return 0;
        return inst->op == global_inv ? EVENT_BIT(INVALIDATE) : EVENT_BIT(STORE);
    }
    if (finish_is_lds_dma(inst))
        return EVENT_BIT(LDS_DMA);

    uint32_t events;
    if (inst->defs[0].dwords)
        events = info->format == ISA_MIMG ? image_load_event(chip, inst) : EVENT_BIT(LOAD);
    else if (info->format == ISA_SCRATCH || info->format == ISA_FLAT)
        events = EVENT_BIT(SCRATCH_STORE);
    else
        events = EVENT_BIT(STORE);

    /* A chip without global_* reaches global memory by flat_*, and nothing marks those accesses. */
    if (info->format == ISA_FLAT && chip->has_global)
        events |= EVENT_BIT(FLAT_LDS);
    if (chip->generation == GFX6 && info->properties & (ISA_STORE | ISA_ATOMIC))
        events |= EVENT_BIT(STORE_DATA);
    return events;
}

static uint32_t ds_events(const isa_inst *inst)
{
    if (inst->mods.memory.gds)
        return EVENT_BIT(GDS) | EVENT_BIT(GDS_SOURCES);
    if (inst->op == ds_nop)
        return 0;
    return isa_info(inst->op)->properties & ISA_CROSS_LANE ? EVENT_BIT(LDS_PERMUTE)
                                                           : EVENT_BIT(LDS);
}

uint32_t finish_events(const isa_chip *chip, const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    switch (format) {
    case ISA_SMEM: return EVENT_BIT(SMEM);
    case ISA_DS: return ds_events(inst);
    case ISA_LDSDIR: return EVENT_BIT(LDS_DIRECT);
    case ISA_EXP: return export_event(inst);
    case ISA_SOP1:
    case ISA_SOPP: return finish_is_message(inst) ? EVENT_BIT(MESSAGE) : 0;
    default: return isa_format_is_vmem(format) ? vmem_events(chip, inst) : 0;
    }
}

/* Encodings */

static void set_count(const isa_chip *chip, finish_wait *wait, finish_counter counter,
                      unsigned field)
{
    unsigned maximum = counter_maximum(chip, counter);
    if ((field & maximum) != maximum)
        wait->counts[counter] = field & maximum;
}

static unsigned take_count(const isa_chip *chip, finish_wait *wait, finish_counter counter)
{
    unsigned count = MIN(wait->counts[counter], counter_maximum(chip, counter));
    wait->counts[counter] = NO_WAIT;
    return count;
}

static void decode_waitcnt(const isa_chip *chip, unsigned imm, finish_wait *wait)
{
    bool rearranged = chip->generation >= GFX11;
    set_count(chip, wait, COUNTER_LOAD, rearranged ? imm >> 10 : (imm & 15) | (imm >> 14) << 4);
    set_count(chip, wait, COUNTER_EXPORT, rearranged ? imm : imm >> 4);
    set_count(chip, wait, COUNTER_DS, rearranged ? imm >> 4 : imm >> 8);
}

static isa_inst encode_waitcnt(const isa_chip *chip, finish_wait *wait)
{
    unsigned vm = take_count(chip, wait, COUNTER_LOAD);
    unsigned exp = take_count(chip, wait, COUNTER_EXPORT);
    unsigned lgkm = take_count(chip, wait, COUNTER_DS);

    if (chip->generation >= GFX11)
        return finish_new_sopp(s_waitcnt, vm << 10 | lgkm << 4 | exp);
    return finish_new_sopp(s_waitcnt, (vm >> 4) << 14 | lgkm << 8 | exp << 4 | (vm & 15));
}

finish_wait finish_decode_wait(const isa_chip *chip, const isa_inst *inst)
{
    finish_wait wait = FINISH_NO_WAIT;
    unsigned imm = inst->mods.imm;

    if (isa_info(inst->op)->format == ISA_VINTERP) {
        set_count(chip, &wait, COUNTER_EXPORT, inst->mods.valu.interp.wait_exp);
    } else if (inst->op == s_waitcnt) {
        decode_waitcnt(chip, imm, &wait);
    } else if (inst->op == s_wait_loadcnt_dscnt || inst->op == s_wait_storecnt_dscnt) {
        bool loads = inst->op == s_wait_loadcnt_dscnt;
        set_count(chip, &wait, loads ? COUNTER_LOAD : COUNTER_STORE, imm >> 8);
        set_count(chip, &wait, COUNTER_DS, imm);
    } else if (inst->op == s_wait_idle) {
        memset(wait.counts, 0, COUNTER_COUNT);
    } else if (inst->srcs[0].reg >= ISA_NULL) { /* an SGPR would add an unknown to the count */
        for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
            if (inst->op == counter_table[counter].op ||
                inst->op == counter_table[counter].split_op)
                set_count(chip, &wait, counter, imm);
    }
    return wait;
}

static isa_inst encode_split_wait(const isa_chip *chip, finish_wait *wait)
{
    finish_counter first = COUNTER_LOAD;
    while (wait->counts[first] == NO_WAIT)
        first++;
    unsigned count = take_count(chip, wait, first);

    if (first > COUNTER_STORE || wait->counts[COUNTER_DS] == NO_WAIT)
        return finish_new_sopp(counter_table[first].split_op, count);
    return finish_new_sopp(first == COUNTER_LOAD ? s_wait_loadcnt_dscnt : s_wait_storecnt_dscnt,
                           count << 8 | take_count(chip, wait, COUNTER_DS));
}

isa_inst finish_encode_wait(const isa_chip *chip, finish_wait *wait)
{
    if (chip->has_split_counters)
        return encode_split_wait(chip, wait);

    finish_wait others = *wait;
    others.counts[COUNTER_STORE] = NO_WAIT;
    if (finish_waits(others))
        return encode_waitcnt(chip, wait);

    isa_inst inst = finish_new_sopp(s_waitcnt_vscnt, take_count(chip, wait, COUNTER_STORE));
    inst.srcs[0] = isa_reg(ISA_NULL, 1);
    return inst;
}
