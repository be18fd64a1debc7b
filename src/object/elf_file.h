/* Access to an ELF file's tables, with every offset checked. */
#ifndef WAVEC_OBJECT_ELF_FILE_H
#define WAVEC_OBJECT_ELF_FILE_H

#include "base/arena.h"
#include "object/elf.h"

typedef struct elf_file {
    failure *failure;
    const uint8_t *bytes;
    size_t size;
    elf_header header;
    const elf_section *sections;
} elf_file;

elf_file elf_open(arena *a, const uint8_t *bytes, size_t size);

_Noreturn void elf_fail(const elf_file *elf, const char *cause);

const uint8_t *elf_section_bytes(const elf_file *elf, const elf_section *section, uint64_t offset,
                                 uint64_t size);
const elf_section *elf_linked_section(const elf_file *elf, const elf_section *section);
const char *elf_section_name(const elf_file *elf, const elf_section *section);
const char *elf_string(const elf_file *elf, const elf_section *strings, uint32_t offset);
elf_symbol elf_symbol_at(const elf_file *elf, const elf_section *table, uint32_t index);

#endif
