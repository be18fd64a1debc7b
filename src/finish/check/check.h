/* Checks one function: the analyses of the compiler, and what a person needs to act on them. */
#ifndef WAVEC_FINISH_CHECK_CHECK_H
#define WAVEC_FINISH_CHECK_CHECK_H

#include "finish/check/trace.h"
#include "finish/waits.h"

typedef enum finding_kind { FINDING_FAULT, FINDING_UNFOLLOWED, FINDING_ADVICE } finding_kind;

typedef struct finish_finding {
    finding_kind kind;
    finish_cause cause;
    finish_site site;
    site_array path; /* as finish_trace gives it */
    /* The instructions to put before the site, or for advice in its place. */
    isa_inst_array cure;
} finish_finding;

typedef ARRAY(finish_finding) finding_array;

/* By position. They live in the program's arena. */
finding_array finish_check(code_program *code, finish_options options, bool advises);

/* Inserts what finish_check finds missing, marked ISA_INST_INSERTED, and changes nothing else. */
void finish_repair(code_program *code, finish_options options);

/* The parts of finish_check. */
void finish_follow_long_jumps(code_program *code);
void finish_advise(const code_program *code, const finish_options *options,
                   const wait_solution *waits, finding_array *out);
void finish_check_layout(const code_program *code, const finish_options *options,
                         finding_array *out);

#endif
