/* What is known of a loop before it is translated. */
#ifndef WAVEC_SPIRV_LOOP_SURVEY_H
#define WAVEC_SPIRV_LOOP_SURVEY_H

#include "spirv/translator.h"

struct spirv_loop {
    uint32_t header, merge, continue_target;
    uint32_t inner_loops;
    u32_array roots; /* the variables and parameters that it may write */
    bool indexes_array;
    bool may_test_last; /* the way back to the header is conditional, or cannot be reached */
    bool has_failed;
};

/* Fills in spirv_block.loop for the header, and for those of the loops within. */
void spirv_survey_nest(spirv_translator *t, uint32_t header);

static inline bool spirv_first_visit(spirv_translator *t, uint32_t id, uint32_t visit)
{
    bool is_first = t->ids[id].visit != visit;
    t->ids[id].visit = visit;
    return is_first;
}

#endif
