/* The text form of the IR, and its validator. */
#ifndef WAVEC_IR_TEXT_H
#define WAVEC_IR_TEXT_H

#include "base/scanner.h"
#include "base/text.h"
#include "ir/ir.h"

void ir_print(const ir_function *f, text *out);

/* Fills an empty function with exactly what the text says: nothing is folded. */
void ir_parse(ir_function *f, span source);

/* Fails with WAVEC_INTERNAL_ERROR and the instruction at fault. */
void ir_validate(const ir_function *f);

#endif
