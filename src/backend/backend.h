/* The passes on the machine SSA, in the order that they run. Each file's header has its contract.
 */
#ifndef WAVEC_BACKEND_BACKEND_H
#define WAVEC_BACKEND_BACKEND_H

#include "mir/mir.h"

void backend_lower_bool_phis(mir_program *program);
void backend_number_values(mir_program *program);
void backend_combine(mir_program *program);
void backend_remove_dead_code(mir_program *program);
void backend_set_up_reductions(mir_program *program);
void backend_insert_exec(mir_program *program);

void backend_sink_splits(mir_program *program);
void backend_find_liveness(mir_program *program);
void backend_recompute(mir_program *program);
void backend_spill(mir_program *program);

typedef struct backend_schedule_options {
    bool climbs_far;    /* at some cost in compile time */
    unsigned wave_cuts; /* how often to give up a fifth of the waves, worth it or not */
} backend_schedule_options;

/* What held a load back. */
typedef struct backend_schedule_limits {
    bool reach, registers;
} backend_schedule_limits;

backend_schedule_limits backend_schedule(mir_program *program, backend_schedule_options options);

void backend_allocate_registers(mir_program *program);
void backend_check_allocation(const mir_program *program);
void backend_optimize_allocated(mir_program *program);
void backend_leave_ssa(mir_program *program);

/* Fills all of `code`, with one block for each of the program's. */
void backend_lower_to_code(const mir_program *program, code_program *code);

/* Threads jumps, and removes empty blocks and needless branches and writes of exec. */
void backend_tidy_branches(code_program *code);
void backend_rotate_loops(code_program *code);

/* Reorders within blocks to hide latencies, and forms VOPD pairs. */
void backend_interleave(code_program *code);

#endif
