/* Lowering of p_copy, p_concat, p_split and p_extract, all of which are parallel copies. */
#ifndef WAVEC_BACKEND_PARALLEL_COPY_H
#define WAVEC_BACKEND_PARALLEL_COPY_H

#include "mir/mir.h"

/* Working memory, which needs no initialising. */
typedef struct copy_tables copy_tables;

copy_tables *backend_new_copy_tables(arena *scratch);

void backend_lower_move(const mir_program *program, copy_tables *tables, const mir_inst *move,
                        isa_inst_array *out);

#endif
