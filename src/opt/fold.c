/* Fold and number values again after passes that changed instructions in place.
 *
 * Requires: nothing.
 * Ensures:  if there was anything to do, no dead code either.
 * Cost:     none, or a rewrite and the removal of dead code. */
#include "ir/builder.h"
#include "opt/opt.h"

void opt_fold(ir_function *f)
{
    if (!f->needs_folding)
        return;
    ir_rewrite(f, NULL, NULL);
    opt_remove_dead_code(f);
}
