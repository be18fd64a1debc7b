/* The printer's and the parser's part in what graphics.h describes. */
#ifndef WAVEC_IR_GRAPHICS_TEXT_H
#define WAVEC_IR_GRAPHICS_TEXT_H

#include "base/scanner.h"
#include "base/text.h"
#include "ir/graphics.h"

void ir_print_stage(const ir_graphics *graphics, text *out);
void ir_parse_stage(scanner *s, ir_function *f); /* after ".stage" */

const char *ir_describe_io(arena *a, ir_io io);
void ir_parse_io(scanner *s, ir_io *io);

#endif
