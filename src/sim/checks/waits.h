/* Memory accesses that a wave has issued and not yet waited for. */
#ifndef WAVEC_SIM_CHECKS_WAITS_H
#define WAVEC_SIM_CHECKS_WAITS_H

#include "base/bits.h"
#include "sim/inst.h"

/* Events of one queue finish in order, but for scalar ones, and exports of different kinds. */
typedef enum sim_queue_id {
    SIM_LOAD_QUEUE, /* with the stores too, before GFX10 */
    SIM_STORE_QUEUE,
    SIM_LDS_QUEUE,
    SIM_SAMPLE_QUEUE, /* on GFX12, and on GFX10 and GFX11 without MEM_ORDERED */
    SIM_SCALAR_QUEUE,
    SIM_EXPORT_QUEUE, /* also loads of parameters, and the data of stores on GFX6 */
    SIM_QUEUE_COUNT
} sim_queue_id;

typedef enum sim_export_kind {
    SIM_STORE_DATA,
    SIM_PARAMETER_LOAD,
    SIM_PIXEL_EXPORT,
    SIM_POSITION_EXPORT,
    SIM_PRIMITIVE_EXPORT,
    SIM_DUAL_SOURCE_EXPORT,
    SIM_PARAMETER_EXPORT,
    SIM_EXPORT_KIND_COUNT
} sim_export_kind;

typedef struct sim_event {
    const sim_inst *inst;
    uint64_t lanes;
    isa_operand registers;       /* that it has yet to write, or as a store's data to read */
    uint32_t lds_start, lds_end; /* the bytes that it has yet to write */
    bool writes_scratch;
    uint8_t export_kind;
    bool claims_sources; /* as an export does, with EXEC */
} sim_event;

static inline void sim_add_unfinished_bytes(sim_event *event, uint32_t start, uint32_t end)
{
    event->lds_start = event->lds_end ? MIN(event->lds_start, start) : start;
    event->lds_end = MAX(event->lds_end, end);
}

enum { SIM_QUEUE_LENGTH = 128 };

/* Events are numbered from the start of the wave. */
typedef struct sim_queue {
    uint64_t issued, finished;
    sim_event events[SIM_QUEUE_LENGTH];
} sim_queue;

typedef struct sim_waits {
    uint32_t claim_total, lds_dma_count;
    uint8_t claims[SIM_REGISTER_COUNT]; /* how many unfinished events have each register */
    uint64_t lds_events_sent;           /* those before it have left the wave for LDS */
    sim_queue queues[SIM_QUEUE_COUNT];
} sim_waits;

void sim_reset_waits(sim_wave *wave);

/* Counts the current instruction as unfinished. */
sim_event *sim_begin_event(sim_wave *wave, sim_queue_id id, isa_operand registers, uint64_t lanes);

/* The same in the export queue. Only a load of parameters names registers: those that it fills. */
void sim_begin_export_event(sim_wave *wave, sim_export_kind kind, isa_operand registers);
void sim_wait_for_exports(sim_wave *wave, unsigned allowed);

/* The queue in which a vector memory instruction is counted. */
sim_queue_id sim_vector_queue(const sim_wave *wave, const sim_inst *inst);

bool sim_is_wait(isa_op op);
void sim_execute_wait(sim_wave *wave, const sim_inst *inst);
void sim_wait_for_everything(sim_wave *wave);

/* Whether a wait drains the counter of this queue. */
bool sim_wait_drains(const sim_wave *wave, const isa_inst *wait, sim_queue_id id);

void sim_check_claim(sim_wave *wave, const sim_inst *inst, unsigned reg, bool writes);

/* Faults if the instruction touches a register too early. */
static inline void sim_check_waits(sim_wave *wave, const sim_waits *waits, const sim_inst *inst)
{
    if (!waits->claim_total)
        return;
    if (inst->format == ISA_VINTERP)
        sim_wait_for_exports(wave, inst->isa[0].mods.valu.interp.wait_exp);
    SIM_EACH_REGISTER (reg, inst, 0, inst->register_count)
        if (waits->claims[reg])
            sim_check_claim(wave, inst, reg, reg_index >= inst->read_count);
}

/* Faults if a load into LDS has yet to write some of these bytes. */
void sim_check_lds_dma(sim_wave *wave, unsigned lane, uint32_t start, uint32_t size);
void sim_check_scratch_is_idle(sim_wave *wave);

/* Faults if a store other than to scratch is unfinished; or only one that is plain and indexed, as
 * those to the attribute ring are. */
void sim_check_stores_are_done(sim_wave *wave, bool only_indexed, const char *what);

#endif
