/* The last step of reading or assembling a file. */
#ifndef WAVEC_OBJECT_FUNCTIONS_H
#define WAVEC_OBJECT_FUNCTIONS_H

#include "object/object.h"

/* Lists the file's functions, from its symbols, descriptors, metadata and register values. */
void object_find_functions(arena *a, object_file *file);

/* A copy with a NUL after it. */
const char *object_copy_name(arena *a, span name);

#endif
