/* Machine code from anywhere, as programs to check, analyse or print. */
#ifndef WAVEC_OBJECT_LOAD_H
#define WAVEC_OBJECT_LOAD_H

#include "object/object.h"

typedef struct object_source {
    const uint8_t *bytes;
    size_t size;
    bool is_raw;          /* machine code; otherwise the content tells an object from assembly */
    const isa_chip *chip; /* null: the one that the input names */
    uint32_t wave_size;   /* 0: the one that the input names, else 32 where the chip has it */
} object_source;

typedef struct object_program {
    object_function function; /* code outside any function counts as a kernel called "main" */
    code_program code;        /* linked, and without the padding at its end */
} object_program;

typedef struct object_programs {
    ARRAY(object_program) programs;
    object_file file;
    /* If so, an instruction's `line` is its source line, and otherwise its byte offset within the
     * function. */
    bool is_assembly;
} object_programs;

object_programs object_load(arena *a, arena *scratch, const object_source *source);

/* A file whose only section is these bytes. */
object_file object_from_raw(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip);

/* Returns the size of what starts at the address, which is p_data if it is no instruction. At
 * least four bytes must lie before `end`. */
unsigned object_decode_at(const object_file *file, uint32_t wave_size, uint32_t address,
                          uint32_t end, isa_inst out[2]);

/* Where code that starts at the address gives way to padding and constant data; else `end`. */
uint32_t object_code_end(const object_file *file, uint32_t wave_size, uint32_t address,
                         uint32_t end);

#endif
