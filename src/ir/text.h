/* The text form of the IR, and its validator. */
#ifndef WAVEC_IR_TEXT_H
#define WAVEC_IR_TEXT_H

#include "base/scanner.h"
#include "base/text.h"
#include "ir/ir.h"

void ir_print(const ir_function *f, text *out);
void ir_print_inst(const ir_function *f, ir_value at, text *out);

/* Fills an empty function with exactly what the text says: nothing is folded. Values and labels
 * may have any names. Text that is malformed or makes no valid function is WAVEC_INVALID_INPUT. */
void ir_parse(ir_function *f, span source);

/* Fails with WAVEC_INTERNAL_ERROR and the instruction at fault. */
void ir_validate(const ir_function *f);

/* What is wrong and where, or null if the function is valid. */
const char *ir_find_fault(const ir_function *f, ir_value *at);

#endif
