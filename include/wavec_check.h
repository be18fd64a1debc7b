/* Finds and repairs missing waits and hazards in AMD GPU code from any source. */
#ifndef WAVEC_CHECK_H
#define WAVEC_CHECK_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wavec_check_flag {
    /* Ask for all that either ACO or LLVM would emit, rather than for what both would. */
    WAVEC_CHECK_STRICT = 1 << 0,
    WAVEC_CHECK_ADVISE = 1 << 1, /* also report waits that could be weaker */
    WAVEC_CHECK_RAW = 1 << 2,    /* the input is bare machine code */
    WAVEC_CHECK_XNACK = 1 << 3   /* the code will run with page faults replayed */
} wavec_check_flag;

typedef struct wavec_check_options {
    size_t size;
    const wavec_target *target; /* may be null if the input names one */
    uint32_t wave_size;         /* 0: what the input says, or else the smallest */
    uint32_t flags;             /* wavec_check_flag */
} wavec_check_options;

typedef enum wavec_finding_kind {
    WAVEC_FINDING_FAULT,
    WAVEC_FINDING_UNFOLLOWED, /* code that could not be checked, and so is not known to be clean */
    WAVEC_FINDING_ADVICE
} wavec_finding_kind;

/* A position is a line of assembly, or a byte offset into a function's machine code. No string is
 * null; one that does not apply is empty. Later versions add fields at the end. */
typedef struct wavec_finding {
    wavec_finding_kind kind;
    const char *rule;
    const char *message; /* what the consumer does wrong */
    const char *function;
    const char *registers;
    const char *consumer, *producer; /* the two instructions */
    /* Lines of assembly to put before the consumer or, for advice, in its place. */
    const char *cure;
    uint32_t position; /* of the consumer */
    /* The producer's position, then that of each block entered on one way to the consumer. */
    uint32_t path_length;
    const uint32_t *path;
} wavec_finding;

/* Later versions may add fields at the end. */
typedef struct wavec_check_report {
    const wavec_finding *const *findings; /* by function, then by position */
    uint32_t finding_count;
    uint32_t instruction_count;
    bool positions_are_lines;
    const wavec_target *target;
} wavec_check_report;

/* Checks assembly, an ELF code object or bare code. Findings are no failure of the call. */
WAVEC_API wavec_status wavec_check(wavec_context *context, const void *input, size_t input_bytes,
                                   const wavec_check_options *options,
                                   const wavec_check_report **report);

/* Gives the assembly with the missing waits and cures added, and all else as it was. If there is
 * a fault, all of it is brought up to the strict rules. */
WAVEC_API wavec_status wavec_fix(wavec_context *context, const char *assembly, size_t length,
                                 const wavec_check_options *options, const char **fixed,
                                 size_t *fixed_length);

#ifdef __cplusplus
}
#endif

#endif
