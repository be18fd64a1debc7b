/* A kernel descriptor as an .amdhsa_kernel block. */
#ifndef WAVEC_OBJECT_DESCRIPTOR_TEXT_H
#define WAVEC_OBJECT_DESCRIPTOR_TEXT_H

#include "isa/syntax/lexer.h"
#include "object/object.h"

/* Reads the lines after the block's first, with its last. Leaves the entry offset zero. */
object_descriptor object_parse_descriptor(isa_lexer *lexer, const object_file *file);

/* The lines between those two. */
void object_print_descriptor(const object_file *file, const object_descriptor *descriptor,
                             text *out);

#endif
