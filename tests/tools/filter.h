/* Runs one of the Khronos tools on bytes in memory. */
#ifndef WAVEC_TESTS_TOOLS_FILTER_H
#define WAVEC_TESTS_TOOLS_FILTER_H

#include <stddef.h>

/* Runs `command INPUT -o OUTPUT`; the command's words end with null. Returns the output, from
 * malloc, and replaces *size by its size. If the tool fails, so does the whole program. */
void *filter_through(const char *const *command, const void *input, size_t *size);

extern const char *const spirv_assembler[];

#endif
