/* The state of a run. A job is one dispatch, or one stage of a draw; a core is one host thread,
 * which runs one workgroup at a time; a wave belongs to a core. */
#ifndef WAVEC_SIM_MACHINE_H
#define WAVEC_SIM_MACHINE_H

#include "base/bits.h"
#include "base/text.h"
#include "sim/checks/hazards.h"
#include "sim/checks/races.h"
#include "sim/checks/waits.h"
#include "sim/device.h"

#include <stdatomic.h>

enum { SIM_MAX_LANES = 64 };

/* Bits of COMPUTE_PGM_RSRC1. */
enum {
    SIM_RSRC1_HALF_OVERFLOW_CLAMPS = 1 << 26,
    SIM_RSRC1_WGP_MODE = 1 << 29,
    SIM_RSRC1_MEM_ORDERED = 1 << 30
};

typedef struct sim_stage sim_stage;

typedef struct sim_job {
    const wavec_sim *device;
    const isa_chip *chip;
    wavec_sim_dispatch dispatch;
    sim_stage *stage; /* of a draw, or null */
    const char *stage_name;

    /* What the register values say */
    uint32_t sgpr_count, vgpr_count, agpr_count, user_sgpr_count;
    uint32_t lds_bytes, scratch_bytes; /* the latter for each wave */
    uint32_t invocation_count, wave_count;
    bool wgp_mode;
    bool orders_samples; /* with loads, in one queue */

    uint64_t group_total;
    atomic_uint_fast64_t next_group;
    atomic_uint_fast64_t group_limit; /* falls to the first group that is known to fault */
} sim_job;

typedef enum sim_wave_state { SIM_RUNNING, SIM_AT_BARRIER, SIM_ENDED } sim_wave_state;

/* Fields of the MODE register. */
enum {
    SIM_MODE_ROUND32 = 0,
    SIM_MODE_ROUND16_64 = 2,
    SIM_MODE_DENORMALS32 = 4,
    SIM_MODE_DENORMALS16_64 = 6,
    SIM_MODE_DX10_CLAMP = 1 << 8,
    SIM_MODE_IEEE = 1 << 9,
    SIM_MODE_HALF_OVERFLOW_CLAMPS = 1 << 23,
    SIM_MODE_INDEXES_VGPRS = 1 << 27
};

/* The bits of a denormal mode. */
enum { SIM_KEEPS_SOURCES = 1, SIM_KEEPS_RESULTS = 2 };

typedef uint32_t sim_vgpr[SIM_MAX_LANES];
typedef struct sim_core sim_core;

struct sim_wave {
    sim_core *core;
    const isa_chip *chip;
    const sim_inst *inst; /* the one that is running */
    sim_inst *next;
    sim_wave_state state;
    uint32_t index, size;

    uint32_t sgprs[ISA_EXEC_HI + 1];
    bool scc;
    bool is_in_trap, has_violated;
    uint32_t mode;
    uint32_t flat_scratch[2];
    sim_vgpr *vgprs; /* AGPRs follow at ISA_AGPR0 - ISA_VGPR0 */

    uint8_t *scratch;
    uint64_t scratch_address;

    bool has_signalled;        /* the barrier that has yet to complete */
    uint32_t barriers_to_pass; /* that have completed, and that it has not waited for */

    sim_waits waits;
    sim_hazards hazards;
};

typedef struct sim_delayed_store sim_delayed_store;

struct sim_core {
    sim_job *job;
    failure failure;
    jmp_buf *violation_point; /* during a turn, if there is a trap handler */
    arena arena, scratch_arena;

    sim_inst **insts; /* a hash table by address */
    uint32_t inst_count, inst_capacity;
    uint32_t sgprs_used, special_sgprs_used;
    const sim_mapping *recent_mapping;

    uint64_t group_index;
    uint32_t group[3];
    sim_wave *waves;
    uint8_t *lds;
    sim_races races;
    sim_delayed_store *delayed_stores;
    uint32_t delayed_store_count;
    uint64_t random;

    wavec_sim_status status;
    wavec_sim_report report;
};

enum { SIM_WHOLE_WAVE = -1 };

/* Stops the core, with a report on the wave's current instruction. */
_Noreturn void sim_fault(sim_wave *wave, wavec_sim_status status, int lane, const char *format, ...)
    PRINTF_LIKE(4);

/* For messages. The strings last until the scratch arena is restored. */
const char *sim_register_name(const sim_wave *wave, unsigned reg);
const char *sim_inst_text(const sim_wave *wave, const sim_inst *inst);

/* These read an HSA packet into the dispatch, and the dispatch's register values into the job.
 * They return what is wrong, or null. */
const char *sim_read_packet(sim_job *job);
const char *sim_configure_job(sim_job *job);
void sim_allocate_waves(sim_core *core);
void sim_launch_workgroup(sim_core *core);
void sim_run_workgroup(sim_core *core);
void sim_fill_with_garbage(sim_core *core, void *memory, size_t size);

/* Arrives at the workgroup's barrier, and returns whether this wave was the first. */
bool sim_signal_barrier(sim_wave *wave);
void sim_wait_at_barrier(sim_wave *wave);
void sim_end_wave(sim_wave *wave);

/* Hand a wave's message, and its end, to the stage of the draw that launched it. */
void sim_send_to_stage(sim_wave *wave, uint32_t message);
void sim_leave_stage(sim_wave *wave);

/* Runs the current instruction and reports what it changed. */
void sim_execute_traced(sim_wave *wave, const sim_inst *inst);

#endif
