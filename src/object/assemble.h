/* Whole files in LLVM's assembly syntax, in both directions. */
#ifndef WAVEC_OBJECT_ASSEMBLE_H
#define WAVEC_OBJECT_ASSEMBLE_H

#include "object/object.h"

typedef struct object_assembly_options {
    const isa_chip *chip; /* null: the one that the source names */
    uint32_t wave_size;   /* 0: the one that the source names, else 32 where the chip has it */
    /* The image is laid out for an HSA loader, rather than with the code first. */
    bool is_hsa;
    /* What only a linker or a loader could resolve is no error, and gets some value. */
    bool allows_relocations;
} object_assembly_options;

typedef struct object_line {
    uint32_t address, line;
} object_line;

typedef struct object_assembly {
    object_file file;
    ARRAY(object_line) lines; /* of each statement that made code, by address */
} object_assembly;

object_assembly object_assemble(arena *a, arena *scratch, span source,
                                object_assembly_options options);

/* A listing that assembles to the same sections. A wave size of 0 is that of the file. */
void object_disassemble(arena *scratch, const object_file *file, uint32_t wave_size, text *out);

#endif
