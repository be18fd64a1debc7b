/* The passes on the IR. Each file's header gives its contract. */
#ifndef WAVEC_OPT_OPT_H
#define WAVEC_OPT_OPT_H

#include "ir/ir.h"

/* Leaves only what ops.def calls selectable on the function's target. */
void opt_legalize(ir_function *f);

/* Makes every builder on the function legalise as it goes, so that the next rewrite does the job.
 */
void opt_legalize_from_now_on(ir_function *f);
bool opt_is_selectable(const ir_function *f, ir_value value);

void opt_remove_dead_code(ir_function *f);
void opt_blank_dead_code(ir_function *f); /* may leave nops in its place */
void opt_fold(ir_function *f);
void opt_infer_read_only(ir_function *f);
void opt_nest_breaks(ir_function *f);
void opt_convert_ifs(ir_function *f);
void opt_convert_empty_ifs(ir_function *f); /* which needs a function without nops */
void opt_forward_loads(ir_function *f);
void opt_reassociate(ir_function *f);
void opt_hoist(ir_function *f);
void opt_merge_accesses(ir_function *f);
void opt_pack_halves(ir_function *f);
void opt_simplify_uniform_operations(ir_function *f);

/* Long ifs share much work when joined, at the price of registers. Returns whether it has left any
 * apart for that reason. */
bool opt_join_ifs(ir_function *f, bool joins_long_ones);

/* Takes the functions of a pipeline by wavec_stage, null where one is absent, with their dead code
 * removed, and leaves them so. Even a lone graphics shader needs it. */
void opt_link_stages(ir_function *const functions[6], bool has_no_fragment_shader);

/* Sets IR_DIVERGENT and IR_ESCAPES, in place. Any pass that rebuilds the function outdates them. */
void opt_analyze_divergence(ir_function *f);

#endif
