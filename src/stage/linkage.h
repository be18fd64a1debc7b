/* What a wavec_linkage holds. Copy to and from its words with memcpy. */
#ifndef WAVEC_STAGE_LINKAGE_H
#define WAVEC_STAGE_LINKAGE_H

#include "ir/graphics.h"
#include "wavec_graphics.h"

/* Of the last shader before the rasteriser, from word 0 on. */
typedef struct stage_output_linkage {
    uint8_t parameters[IR_IO_COUNT]; /* for each slot, one more than its parameter, or else 0 */
} stage_output_linkage;

_Static_assert(sizeof(stage_output_linkage) <= 48 * 4, "the later words are the prolog's");

#endif
