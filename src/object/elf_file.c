#include "object/elf_file.h"

void elf_fail(const elf_file *elf, const char *cause)
{
    fail_with(elf->failure, WAVEC_INVALID_INPUT, "not a valid object: %s", cause);
}

static const uint8_t *file_bytes(const elf_file *elf, uint64_t offset, uint64_t size)
{
    if (offset > elf->size || size > elf->size - offset)
        elf_fail(elf, "the file is cut short");
    return elf->bytes + offset;
}

elf_file elf_open(arena *a, const uint8_t *bytes, size_t size)
{
    elf_file elf = {.failure = a->failure, .bytes = bytes, .size = size};
    elf_header *header = &elf.header;
    if (size > INT32_MAX)
        elf_fail(&elf, "the file is larger than 2 GiB");
    memcpy(header, file_bytes(&elf, 0, sizeof *header), sizeof *header);
    if (memcmp(header->magic, ELF_MAGIC, sizeof header->magic) != 0 ||
        header->word_size != ELF_64_BITS || header->byte_order != ELF_LITTLE_ENDIAN)
        elf_fail(&elf, "it is not little-endian ELF64");
    if (header->section_size != sizeof(elf_section) ||
        header->names_section >= header->section_count)
        elf_fail(&elf, "it has no usable section headers");

    size_t table_size = header->section_count * sizeof(elf_section);
    const uint8_t *table = file_bytes(&elf, header->sections_at, table_size);
    elf.sections = memcpy(arena_alloc(a, table_size), table, table_size);
    return elf;
}

const uint8_t *elf_section_bytes(const elf_file *elf, const elf_section *section, uint64_t offset,
                                 uint64_t size)
{
    if (offset > section->size || size > section->size - offset)
        elf_fail(elf, "an entry lies outside its section");
    return file_bytes(elf, section->offset, section->size) + offset;
}

const elf_section *elf_linked_section(const elf_file *elf, const elf_section *section)
{
    if (section->link >= elf->header.section_count)
        elf_fail(elf, "a section is linked to one that does not exist");
    return &elf->sections[section->link];
}

const char *elf_string(const elf_file *elf, const elf_section *strings, uint32_t offset)
{
    const uint8_t *string = elf_section_bytes(elf, strings, offset, 1);
    if (!memchr(string, 0, strings->size - offset))
        elf_fail(elf, "a name has no end");
    return (const char *)string;
}

const char *elf_section_name(const elf_file *elf, const elf_section *section)
{
    return elf_string(elf, &elf->sections[elf->header.names_section], section->name);
}

elf_symbol elf_symbol_at(const elf_file *elf, const elf_section *table, uint32_t index)
{
    elf_symbol symbol;
    memcpy(&symbol, elf_section_bytes(elf, table, index * sizeof symbol, sizeof symbol),
           sizeof symbol);
    return symbol;
}
