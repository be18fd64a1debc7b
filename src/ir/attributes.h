/* The names in the text form, shared by the printer and the parser. */
#ifndef WAVEC_IR_ATTRIBUTES_H
#define WAVEC_IR_ATTRIBUTES_H

#include "ir/ir.h"

/* Names by number, or by bit. Each list ends with a null. */
extern const char *const ir_flag_names[], *const ir_access_names[], *const ir_space_names[];
extern const char *const ir_scope_names[], *const ir_atomic_names[], *const ir_rounding_names[];
extern const char *const ir_system_value_names[];

#endif
