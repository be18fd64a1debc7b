/* The parts of little-endian ELF64 that AMD's objects use. */
#ifndef WAVEC_OBJECT_ELF_H
#define WAVEC_OBJECT_ELF_H

#include <stdint.h>

typedef struct elf_header {
    uint8_t magic[4], word_size, byte_order, ident_version, os_abi, abi_version, padding[7];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_at, sections_at;
    uint32_t flags;
    uint16_t header_size, segment_size, segment_count, section_size, section_count, names_section;
} elf_header;

typedef struct elf_section {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} elf_section;

typedef struct elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, physical_address, file_size, memory_size, alignment;
} elf_segment;

typedef struct elf_symbol {
    uint32_t name;
    uint8_t info; /* the binding above the type */
    uint8_t visibility;
    uint16_t section;
    uint64_t value, size;
} elf_symbol;

typedef struct elf_relocation {
    uint64_t offset;
    uint32_t type, symbol;
    int64_t addend; /* absent from ELF_SECTION_REL */
} elf_relocation;

/* The owner's name and then the content follow, each padded to four bytes. */
typedef struct elf_note {
    uint32_t owner_size, size, type;
} elf_note;

#define ELF_MAGIC "\177ELF"
#define ELF_NOTE_OWNER "AMDGPU"
#define ELF_CONFIG_SECTION ".AMDGPU.config"
#define ELF_DESCRIPTOR_SUFFIX ".kd"
/* No register value of a Mesa object tells the wave size, so an absolute symbol does. */
#define ELF_WAVE_SIZE_SYMBOL "amdgpu.wavefront_size"

enum {
    ELF_64_BITS = 2,
    ELF_LITTLE_ENDIAN = 1,
    ELF_RELOCATABLE = 1,
    ELF_SHARED = 3,
    ELF_AMDGPU = 224
};
enum {
    ELF_OS_HSA = 64,
    ELF_OS_MESA = 66,
    ELF_HSA_V4 = 2,
    ELF_HSA_V5 = 3,
    ELF_HSA_V6 = 4,
    ELF_NOTE_METADATA = 32
};
enum { ELF_MACHINE_MASK = 0xff, ELF_XNACK_SHIFT = 8, ELF_SRAM_ECC_SHIFT = 10 };
enum {
    ELF_SECTION_PROGBITS = 1,
    ELF_SECTION_SYMTAB,
    ELF_SECTION_STRTAB,
    ELF_SECTION_RELA,
    ELF_SECTION_HASH,
    ELF_SECTION_DYNAMIC,
    ELF_SECTION_NOTE,
    ELF_SECTION_NOBITS,
    ELF_SECTION_REL,
    ELF_SECTION_DYNSYM = 11
};
enum { ELF_WRITABLE = 1, ELF_ALLOCATED = 2, ELF_EXECUTABLE = 4 };
enum { ELF_SEGMENT_LOAD = 1, ELF_SEGMENT_DYNAMIC, ELF_SEGMENT_NOTE = 4 };
enum { ELF_MAY_EXECUTE = 1, ELF_MAY_WRITE = 2, ELF_MAY_READ = 4 };
enum {
    ELF_SYMBOL_OBJECT = 1,
    ELF_SYMBOL_FUNCTION,
    ELF_SYMBOL_GLOBAL = 1 << 4,
    ELF_PROTECTED = 3,
    ELF_ABSOLUTE = 0xfff1
};

/* The keys of .AMDGPU.config, which holds pairs of a register's address and its value. */
enum {
    ELF_CONFIG_SPILLED_SGPRS = 4,
    ELF_CONFIG_SPILLED_VGPRS = 8,
    ELF_CONFIG_RSRC1 = 0xb848,
    ELF_CONFIG_RSRC2 = 0xb84c,
    ELF_CONFIG_TMPRING_SIZE = 0xb860,
    ELF_CONFIG_GRAPHICS_TMPRING_SIZE = 0x286e8,
    ELF_CONFIG_RSRC3 = 0xb8a0,
    ELF_TMPRING_WAVE_SIZE_SHIFT = 12
};

#endif
