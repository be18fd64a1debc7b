/* Moves, adds and removes instructions without folding anything, which is far cheaper than a
 * rewrite. Values keep their numbers, and so their old positions, until the edit is finished. */
#ifndef WAVEC_OPT_EDITOR_H
#define WAVEC_OPT_EDITOR_H

#include "ir/ir.h"

typedef struct opt_link {
    ir_value previous, next;
} opt_link;

/* Start with `opt_editor editor = {f}`. It takes memory from scratch once it is used. */
typedef struct opt_editor {
    ir_function *f;
    ARRAY(opt_link) links; /* the new order, as a ring through instruction 0 */
} opt_editor;

void opt_move_before(opt_editor *editor, ir_value value, ir_value anchor);
void opt_move_after(opt_editor *editor, ir_value value, ir_value anchor);
ir_value opt_insert_before(opt_editor *editor, ir_value anchor, ir_op op, unsigned size,
                           const ir_value *srcs, unsigned count);
ir_value opt_insert_constant(opt_editor *editor, unsigned size, uint64_t bits);

/* Leaves a nop. */
void opt_remove(ir_function *f, ir_value value);

/* Makes another instruction of a value, which keeps its place, its size and what is known of it. */
void opt_redefine(ir_function *f, ir_value value, ir_op op, const ir_value *srcs, unsigned count);
void opt_redefine_as_copy(ir_function *f, ir_value value, ir_value original);

void opt_finish_edit(opt_editor *editor);

#endif
