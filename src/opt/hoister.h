/* What the parts of the hoisting pass share. */
#ifndef WAVEC_OPT_HOISTER_H
#define WAVEC_OPT_HOISTER_H

#include "ir/value_table.h"
#include "opt/editor.h"
#include "opt/pressure.h"

/* Positions are the old ones. A value that has moved has that of the instruction it stands before,
 * as the start of its lifetime. */
typedef struct opt_hoister {
    ir_function *f;
    opt_editor editor;
    opt_pressure pressure;
    ir_value_table seen;
    ir_value *holder;      /* the construct around a value */
    ir_value *replacement; /* the value itself, or an earlier equal; null until there is one */
    u32_array loops;
    ir_value inside, first_control, last_control;
    ir_value first_for_uniforms; /* later than the first, inside an `if` that every wave enters */
    uint8_t guard;               /* of the current stretch of straight code */
    ir_value leading_load;       /* the vector load that later ones may join */
    unsigned followers;
} opt_hoister;

static inline opt_lifetime *opt_life_of(const opt_hoister *h, ir_value value)
{
    return &h->pressure.lives[value];
}

static inline ir_value opt_end_of(const opt_hoister *h, ir_value opener)
{
    return ir_def(h->f, opener)->imm.construct.end;
}

static inline bool opt_is_vector_load(const ir_inst *inst)
{
    return inst->op == ir_op_load && inst->imm.memory.space <= IR_SPACE_GLOBAL &&
           inst->flags & IR_LIKELY_DIVERGENT;
}

void opt_hoist_before(opt_hoister *h, ir_value value, ir_value opener, ir_value needed_until);

/* Whether the lanes compare an index with a limit, so that nearly every wave has one that passes.
 */
bool opt_is_range_check(const ir_function *f, ir_value condition);

/* Of a read-only vector load that may run anywhere. */
void opt_overlap_load(opt_hoister *h, ir_value load);

/* Moves a counter's next value below the last use of the present one, so that they can share a
 * register. */
void opt_delay_steps(opt_hoister *h, ir_value loop);

/* Comes after all that moves up. */
void opt_sink_values(opt_hoister *h);

#endif
