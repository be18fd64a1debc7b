/* Each instruction's traits, and what may come after it, by which most hazards need not be opened.
 */
#ifndef WAVEC_FINISH_OUTLOOK_H
#define WAVEC_FINISH_OUTLOOK_H

#include "finish/traits.h"

enum { OUTLOOK_SOON = 5 }; /* VALU instructions */

/* Each set may have too much, but not too little. */
typedef struct outlook {
    uint64_t traits;
    uint64_t soon;         /* the traits up to the last of the next OUTLOOK_SOON */
    uint64_t loaded_vgprs; /* modulo 64, those that a parameter load may write */
} outlook;

/* By instruction. The second half of a VOPD pair has no traits. */
typedef struct block_outlook {
    const uint64_t *traits;
    const outlook *later;
} block_outlook;

/* By block, in the scratch arena. Adds all traits that occur to `present`. */
const block_outlook *finish_look_ahead(const code_program *code, bool strict, uint64_t *present);

#endif
