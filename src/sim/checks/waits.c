/* The wait counters.
 *
 * A load does its work when it is issued, but it keeps a claim on its registers until a wait
 * proves it finished, and to touch a claimed register is a fault. So a result is in effect there
 * only from the wait on, and a missing wait shows on the first run that passes it. */
#include "sim/memory/delay.h"
#include "sim/registers.h"

enum { NO_WAIT = 0xffff, MAX_EXPORTS = 7 };

/* How many events may stay unfinished in each queue. */
typedef struct allowances {
    uint16_t of[SIM_QUEUE_COUNT];
} allowances;

static sim_event *event_at(sim_wave *wave, sim_queue_id id, uint64_t number)
{
    return &wave->waits.queues[id].events[number % SIM_QUEUE_LENGTH];
}

void sim_reset_waits(sim_wave *wave)
{
    memset(&wave->waits, 0, offsetof(sim_waits, queues));
    for (unsigned id = 0; id < SIM_QUEUE_COUNT; id++)
        wave->waits.queues[id].issued = wave->waits.queues[id].finished = 0;
}

static void change_claims(sim_waits *waits, isa_operand registers, int change)
{
    for (unsigned i = 0; i < registers.dwords; i++)
        waits->claims[registers.reg + i] += change;
    waits->claim_total += (uint32_t)(change * registers.dwords);
}

/* Declares `number`, that of each unfinished event from the youngest to the oldest. */
#define EACH_UNFINISHED(number, wave, id)                                                          \
    for (uint64_t number = (wave)->waits.queues[id].issued;                                        \
         number-- > (wave)->waits.queues[id].finished;)

static void change_source_claims(sim_waits *waits, const sim_inst *inst, int change)
{
    SIM_EACH_READ (reg, inst)
        change_claims(waits, isa_reg(reg, 1), change);
}

static void release(sim_waits *waits, sim_event *event)
{
    change_claims(waits, event->registers, -1);
    if (event->claims_sources)
        change_source_claims(waits, event->inst, -1);
    event->registers.dwords = 0;
    event->claims_sources = false;
}

/* An event is known to be over only if enough younger ones of its own kind were issued. */
void sim_wait_for_exports(sim_wave *wave, unsigned allowed)
{
    unsigned younger[SIM_EXPORT_KIND_COUNT] = {0};
    sim_queue *queue = &wave->waits.queues[SIM_EXPORT_QUEUE];
    uint64_t oldest_left = queue->issued;
    EACH_UNFINISHED (number, wave, SIM_EXPORT_QUEUE) {
        sim_event *event = event_at(wave, SIM_EXPORT_QUEUE, number);
        if (younger[event->export_kind]++ >= allowed)
            release(&wave->waits, event);
        else
            oldest_left = number;
    }
    queue->finished = oldest_left;
}

static void finish_all_but(sim_wave *wave, sim_queue_id id, unsigned allowed)
{
    sim_queue *queue = &wave->waits.queues[id];
    if (queue->issued - queue->finished <= allowed)
        return;
    while (queue->issued - queue->finished > allowed) {
        sim_event *event = event_at(wave, id, queue->finished++);
        release(&wave->waits, event);
        wave->waits.lds_dma_count -= id == SIM_LOAD_QUEUE && event->lds_end;
    }
    if (wave->core->delayed_store_count)
        sim_complete_finished_stores(wave);
}

/* The most that a queue's counter can hold. An access stalls until there is room. */
static unsigned capacity(const isa_chip *chip, sim_queue_id id)
{
    switch (id) {
    case SIM_LOAD_QUEUE: return chip->generation >= GFX9 ? 63 : 15;
    case SIM_LDS_QUEUE: return chip->generation >= GFX10_1 ? 63 : 15;
    case SIM_STORE_QUEUE:
    case SIM_SAMPLE_QUEUE: return 63;
    default: return SIM_QUEUE_LENGTH; /* out of order, so a full counter proves nothing */
    }
}

sim_event *sim_begin_event(sim_wave *wave, sim_queue_id id, isa_operand registers, uint64_t lanes)
{
    if (!sim_is_vector(registers.reg) && !sim_is_scalar(registers.reg))
        registers = isa_reg(ISA_NONE, 0);
    if (id == SIM_EXPORT_QUEUE)
        sim_wait_for_exports(wave, MAX_EXPORTS - 1); /* the counter must have room for this one */
    finish_all_but(wave, id, capacity(wave->chip, id) - 1);
    sim_event *event = event_at(wave, id, wave->waits.queues[id].issued++);
    *event = (sim_event){.inst = wave->inst, .lanes = lanes, .registers = registers};
    change_claims(&wave->waits, registers, 1);
    return event;
}

void sim_begin_export_event(sim_wave *wave, sim_export_kind kind, isa_operand registers)
{
    sim_event *event = sim_begin_event(wave, SIM_EXPORT_QUEUE, registers, sim_exec(wave));
    event->export_kind = (uint8_t)kind;
    event->claims_sources = kind != SIM_PARAMETER_LOAD;
    if (event->claims_sources)
        change_source_claims(&wave->waits, wave->inst, 1);
}

sim_queue_id sim_vector_queue(const sim_wave *wave, const sim_inst *inst)
{
    if (inst->properties & ISA_SAMPLES && !wave->core->job->orders_samples)
        return SIM_SAMPLE_QUEUE;
    bool is_store = inst->access.writes && inst->isa[0].defs[0].reg == ISA_NONE;
    return is_store && wave->chip->has_store_counter ? SIM_STORE_QUEUE : SIM_LOAD_QUEUE;
}

bool sim_is_wait(isa_op op)
{
    return !strncmp(isa_info(op)->name, "s_wait", 6);
}

static void decode_combined_wait(const isa_chip *chip, uint32_t imm, allowances *allowed)
{
    unsigned loads = imm & 15, lds = imm >> 8 & 15;
    if (chip->generation >= GFX11) {
        loads = imm >> 10 & 63;
        lds = imm >> 4 & 63;
    } else if (chip->generation >= GFX9) {
        loads |= (imm >> 14 & 3) << 4;
        lds = chip->generation >= GFX10_1 ? imm >> 8 & 63 : lds;
    }
    allowed->of[SIM_LOAD_QUEUE] = (uint16_t)loads;
    allowed->of[SIM_LDS_QUEUE] = allowed->of[SIM_SCALAR_QUEUE] = (uint16_t)lds;
    allowed->of[SIM_EXPORT_QUEUE] = (chip->generation >= GFX11 ? imm : imm >> 4) & 7;
}

static allowances decode_wait(const isa_chip *chip, const isa_inst *wait)
{
    allowances allowed = {{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};
    uint16_t imm = (uint16_t)wait->mods.imm, *of = allowed.of;
    switch (wait->op) {
    case s_wait_idle: return (allowances){{0}};
    case s_waitcnt:
        if (chip->has_split_counters)
            return (allowances){{0}};
        decode_combined_wait(chip, imm, &allowed);
        break;
    case s_waitcnt_vmcnt:
    case s_wait_loadcnt: of[SIM_LOAD_QUEUE] = imm; break;
    case s_waitcnt_vscnt:
    case s_wait_storecnt: of[SIM_STORE_QUEUE] = imm; break;
    case s_waitcnt_lgkmcnt: of[SIM_LDS_QUEUE] = of[SIM_SCALAR_QUEUE] = imm; break;
    case s_waitcnt_expcnt:
    case s_wait_expcnt: of[SIM_EXPORT_QUEUE] = imm; break;
    case s_wait_samplecnt: of[SIM_SAMPLE_QUEUE] = imm; break;
    case s_wait_dscnt: of[SIM_LDS_QUEUE] = imm; break;
    case s_wait_kmcnt: of[SIM_SCALAR_QUEUE] = imm; break;
    case s_wait_loadcnt_dscnt:
    case s_wait_storecnt_dscnt:
        of[wait->op == s_wait_loadcnt_dscnt ? SIM_LOAD_QUEUE : SIM_STORE_QUEUE] = imm >> 8 & 63;
        of[SIM_LDS_QUEUE] = imm & 63;
        break;
    default: break;
    }
    if (!chip->has_split_counters)
        of[SIM_SAMPLE_QUEUE] = of[SIM_LOAD_QUEUE];
    if (of[SIM_SCALAR_QUEUE])
        of[SIM_SCALAR_QUEUE] = NO_WAIT;
    return allowed;
}

bool sim_wait_drains(const sim_wave *wave, const isa_inst *wait, sim_queue_id id)
{
    return !decode_wait(wave->chip, wait).of[id];
}

void sim_execute_wait(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *wait = inst->isa;
    if (wait->op == s_waitcnt_depctr) {
        if (!(wait->mods.imm & SIM_WAIT_VM_VSRC))
            wave->waits.lds_events_sent = wave->waits.queues[SIM_LDS_QUEUE].issued;
        return;
    }
    allowances allowed = decode_wait(wave->chip, wait);
    for (unsigned id = 0; id < SIM_EXPORT_QUEUE; id++)
        finish_all_but(wave, id, allowed.of[id]);
    sim_wait_for_exports(wave, allowed.of[SIM_EXPORT_QUEUE]);
    atomic_thread_fence(memory_order_acq_rel);
}

void sim_wait_for_everything(sim_wave *wave)
{
    for (unsigned id = 0; id < SIM_QUEUE_COUNT; id++)
        finish_all_but(wave, id, 0);
}

static bool fill_other_halves(sim_access a, sim_access b)
{
    return a.halves && b.halves && !(a.halves & b.halves);
}

/* Whether a load may be issued to a register that an earlier load has yet to fill. */
static bool arrives_after(const sim_wave *wave, const sim_inst *load, const sim_event *event,
                          sim_queue_id id)
{
    if (load->unit == SIM_DS)
        return id == SIM_LDS_QUEUE && event->inst->unit == SIM_DS;
    if (load->unit != SIM_VMEM || (id != SIM_LOAD_QUEUE && id != SIM_SAMPLE_QUEUE) ||
        (load->properties ^ event->inst->properties) & ISA_SAMPLES)
        return false;
    if (!wave->chip->has_sram_ecc && fill_other_halves(load->access, event->inst->access))
        return true;
    return !wave->chip->has_split_counters;
}

static bool shares_lanes(const sim_wave *wave, const sim_inst *inst, const sim_event *event)
{
    if (!sim_is_vector(event->registers.reg))
        return true;
    /* From GFX11 on, the ALU may not touch even the other lanes. */
    if (inst->unit == SIM_VALU && wave->chip->generation >= GFX11)
        return true;
    if (inst->isa[0].op == v_readfirstlane_b32)
        return event->lanes >> (sim_exec(wave) ? lowest_bit(sim_exec(wave)) : 0) & 1;
    return event->lanes & (inst->properties & ISA_CROSS_LANE ? UINT64_MAX : sim_exec(wave));
}

static bool conflicts(const sim_wave *wave, const sim_inst *inst, const sim_event *event,
                      sim_queue_id id, bool writes)
{
    if (!shares_lanes(wave, inst, event))
        return false;
    if (id == SIM_EXPORT_QUEUE)
        return event->export_kind == SIM_PARAMETER_LOAD ? inst->format != ISA_LDSDIR : writes;
    return !writes || !arrives_after(wave, inst, event, id);
}

static const char *counter_name(const isa_chip *chip, sim_queue_id id)
{
    static const char *const joint[] = {"vmcnt", "vscnt", "lgkmcnt", "vmcnt", "lgkmcnt", "expcnt"};
    static const char *const split[] = {"loadcnt",   "storecnt", "dscnt",
                                        "samplecnt", "kmcnt",    "expcnt"};
    return chip->has_split_counters ? split[id] : joint[id];
}

static _Noreturn void report(sim_wave *wave, int lane, const char *what, sim_queue_id id,
                             uint64_t number)
{
    unsigned younger = 0;
    for (uint64_t later = number + 1; later < wave->waits.queues[id].issued; later++)
        younger +=
            event_at(wave, id, later)->export_kind == event_at(wave, id, number)->export_kind;
    sim_fault(wave, WAVEC_SIM_MISSING_WAIT, lane, "%s is still in use by %s; wait for %s(%u)", what,
              sim_inst_text(wave, event_at(wave, id, number)->inst), counter_name(wave->chip, id),
              id == SIM_SCALAR_QUEUE ? 0 : younger);
}

static bool claims(const sim_event *event, unsigned reg)
{
    if (event->claims_sources)
        SIM_EACH_READ (source, event->inst)
            if (source == reg)
                return true;
    return reg - event->registers.reg < event->registers.dwords;
}

void sim_check_claim(sim_wave *wave, const sim_inst *inst, unsigned reg, bool writes)
{
    for (unsigned id = 0; id < SIM_QUEUE_COUNT; id++) {
        EACH_UNFINISHED (number, wave, id) {
            const sim_event *event = event_at(wave, id, number);
            if (!claims(event, reg) || !conflicts(wave, inst, event, id, writes))
                continue;
            uint64_t lanes = sim_is_vector(reg) ? event->lanes & sim_exec(wave) : 0;
            report(wave, lanes ? (int)lowest_bit(lanes) : SIM_WHOLE_WAVE,
                   sim_register_name(wave, reg), id, number);
        }
    }
}

void sim_check_lds_dma(sim_wave *wave, unsigned lane, uint32_t start, uint32_t size)
{
    EACH_UNFINISHED (number, wave, SIM_LOAD_QUEUE) {
        const sim_event *event = event_at(wave, SIM_LOAD_QUEUE, number);
        if (start < event->lds_end && event->lds_start < start + size)
            report(wave, (int)lane, "this part of LDS", SIM_LOAD_QUEUE, number);
    }
}

void sim_check_scratch_is_idle(sim_wave *wave)
{
    EACH_UNFINISHED (number, wave, SIM_STORE_QUEUE)
        if (event_at(wave, SIM_STORE_QUEUE, number)->writes_scratch)
            report(wave, SIM_WHOLE_WAVE, "the scratch that this frees", SIM_STORE_QUEUE, number);
}

void sim_check_stores_are_done(sim_wave *wave, bool only_indexed, const char *what)
{
    sim_queue_id id = wave->chip->has_store_counter ? SIM_STORE_QUEUE : SIM_LOAD_QUEUE;
    EACH_UNFINISHED (number, wave, id) {
        const sim_event *event = event_at(wave, id, number);
        const sim_inst *inst = event->inst;
        bool is_indexed = inst->format == ISA_MUBUF && inst->isa[0].mods.memory.idxen &&
                          !sim_name_has(inst->isa[0].op, "format");
        if (inst->access.writes && !event->writes_scratch && (is_indexed || !only_indexed))
            report(wave, SIM_WHOLE_WAVE, what, id, number);
    }
}
