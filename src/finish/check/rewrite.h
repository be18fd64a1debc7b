/* Writes a repair into the assembly that it was made for. */
#ifndef WAVEC_FINISH_CHECK_REWRITE_H
#define WAVEC_FINISH_CHECK_REWRITE_H

#include "isa/code.h"

/* Start with the arena of `out` set and `rest` as the whole source. */
typedef struct finish_rewriter {
    text out;
    span rest; /* not yet copied */
    uint32_t lines_copied;
    const char *line_end; /* of the last of them */
} finish_rewriter;

/* Copies the source up to the program's last repair, with the repairs in it. The programs of one
 * source must come in order. Fails if a repair would change what a typed distance refers to. */
void finish_write_repairs(finish_rewriter *r, const code_program *repaired);

/* Copies what is left. */
void finish_end_rewrite(finish_rewriter *r);

/* Fails unless the rewritten text, assembled again, is the repaired program. It is not if a repair
 * belongs inside a .rept, or comes between a branch and a target that is typed as a number. */
void finish_confirm_rewrite(const code_program *repaired, code_program *reassembled);

#endif
