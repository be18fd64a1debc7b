/* Instructions as interleaving sees them: the registers that order them, and the time they take. */
#ifndef WAVEC_BACKEND_INTERLEAVE_STEPS_H
#define WAVEC_BACKEND_INTERLEAVE_STEPS_H

#include "isa/code.h"
#include "isa/timing.h"

/* A write of SCC that nothing reads may pass others of its kind. So it counts as a read of this
 * register, which all other uses of SCC write. */
enum { STEP_SCC_IN_USE = ISA_NULL };

/* An ALU instruction, or a clause of memory accesses. */
typedef struct step {
    const isa_inst *insts;
    struct step *next; /* in the order in which they choose their cycles */
    /* The registers that it reads and then those that it writes, one by one. Null for a plain
     * opcode or a parameter load, which have `plain` and read EXEC. */
    const uint16_t *registers;
    union {
        struct {
            uint16_t def, srcs[3];
        } plain;
        struct {
            uint16_t read_count, register_count;
        };
    };
    uint16_t latency;            /* from its start to its result */
    uint8_t length, slow_length; /* the cycles that it takes, and those of the unit for slow work */
    uint8_t count;
    bool is_clause;
} step;

typedef struct step_source {
    const isa_launch *launch;
    arena *scratch;
    isa_timer timer;
    const isa_inst *next, *end; /* of the block */
    uint16_t *registers;        /* where the next step's list goes */
    size_t room;
} step_source;

/* Takes the instructions up to the block's end or to one that nothing may pass. Links the steps in
 * their order, and returns how many there are. */
uint32_t interleave_take_steps(step_source *source, step *steps);

/* The longest chains that a register's next writer, and its readers until then, start. */
typedef struct register_heights {
    uint32_t readers, writer;
} register_heights;

/* Heights count from the greatest one so far, so that the registers' never need clearing. */
typedef struct step_ranker {
    const code_program *code;
    register_heights *registers; /* made when first needed */
    uint32_t ground;
} step_ranker;

/* Links the steps anew, with those that start the longest chains first, and returns the first. Each
 * stays after all that it must follow. */
step *interleave_rank_steps(step_ranker *ranker, step *steps, uint32_t count);

/* Each declares `reg`, a pointer to the number of each register in turn. Not for `plain`. */
#define STEP_EACH_READ(reg, s)                                                                     \
    for (const uint16_t *reg = (s)->registers, *reg##_end = reg + (s)->read_count;                 \
         reg != reg##_end; reg++)
#define STEP_EACH_WRITE(reg, s)                                                                    \
    for (const uint16_t *reg = (s)->registers + (s)->read_count,                                   \
                        *reg##_end = (s)->registers + (s)->register_count;                         \
         reg != reg##_end; reg++)

#endif
