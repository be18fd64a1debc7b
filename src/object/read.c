/* Reads an ELF object into the image that a loader would make of it. The file is not trusted. */
#include "base/bits.h"
#include "object/bundle.h"
#include "object/elf_file.h"
#include "object/functions.h"

enum { UNLOADED = -1, MAX_ALIGNMENT = 1 << 16 };

typedef struct reader {
    arena *arena;
    elf_file elf;
    object_file file;
    uint64_t load_address;
    int32_t *loaded_as;        /* for each ELF section, its index among the file's, or UNLOADED */
    uint64_t got_at, got_size; /* the table of addresses that a linker would have made */
} reader;

static bool is_relocatable(const reader *r)
{
    return r->elf.header.type == ELF_RELOCATABLE;
}

static void add_section(reader *r, object_section section, uint64_t address, uint64_t size)
{
    if (address > OBJECT_MAX_IMAGE_BYTES || size > OBJECT_MAX_IMAGE_BYTES - address)
        fail_with(r->arena->failure, WAVEC_UNSUPPORTED, "the section %s lies beyond %u MiB",
                  section.name, OBJECT_MAX_IMAGE_BYTES >> 20);
    if (address < r->file.image.count)
        elf_fail(&r->elf, "its sections overlap, or are out of order");
    section.address = (uint32_t)address;
    section.size = (uint32_t)size;
    ARRAY_PUSH(r->arena, &r->file.sections, section);
    r->file.image.count = MAX(r->file.image.count, section.address + section.size);
}

static void place_section(reader *r, uint32_t index)
{
    const elf_section *section = &r->elf.sections[index];
    r->loaded_as[index] = UNLOADED;
    if (!(section->flags & ELF_ALLOCATED) || !section->size ||
        (section->type != ELF_SECTION_PROGBITS && section->type != ELF_SECTION_NOBITS))
        return;
    if (section->flags & ELF_EXECUTABLE && section->type == ELF_SECTION_NOBITS)
        elf_fail(&r->elf, "a section of code has no bytes in the file");
    object_section placed = {.name = elf_section_name(&r->elf, section),
                             .kind = section->flags & ELF_EXECUTABLE ? OBJECT_CODE
                                     : section->flags & ELF_WRITABLE ? OBJECT_VARIABLES
                                                                     : OBJECT_CONSTANTS,
                             .alignment = is_power_of_two(section->alignment)
                                              ? (uint32_t)MIN(section->alignment, MAX_ALIGNMENT)
                                              : 1};
    uint32_t next = align_up(r->file.image.count, MAX(placed.alignment, 4));
    r->loaded_as[index] = (int32_t)r->file.sections.count;
    add_section(r, placed, is_relocatable(r) ? next : section->address, section->size);
}

/* Relocations */

enum {
    ABS32_LO = 1,
    ABS32_HI,
    ABS64,
    REL32,
    REL64,
    ABS32,
    GOTPCREL,
    GOTPCREL32_LO,
    GOTPCREL32_HI,
    REL32_LO,
    REL32_HI,
    RELATIVE64 = 13,
    REL16
};

static bool uses_got(uint32_t type)
{
    return type >= GOTPCREL && type <= GOTPCREL32_HI;
}

static bool applies_to_image(const reader *r, const elf_section *section)
{
    if (section->type != ELF_SECTION_RELA && section->type != ELF_SECTION_REL)
        return false;
    if (!is_relocatable(r))
        return section->flags & ELF_ALLOCATED;
    return section->info < r->elf.header.section_count && r->loaded_as[section->info] != UNLOADED;
}

static void each_relocation(reader *r, void (*visit)(reader *, const elf_section *, elf_relocation))
{
    for (uint32_t index = 0; index < r->elf.header.section_count; index++) {
        const elf_section *section = &r->elf.sections[index];
        size_t size =
            sizeof(elf_relocation) - (section->type == ELF_SECTION_REL ? sizeof(int64_t) : 0);
        for (uint64_t i = 0; applies_to_image(r, section) && i < section->size / size; i++) {
            elf_relocation relocation = {0};
            memcpy(&relocation, elf_section_bytes(&r->elf, section, i * size, size), size);
            visit(r, section, relocation);
        }
    }
}

/* Both halves of an address must find one slot, so there is a slot for each symbol. */
static void size_got(reader *r, const elf_section *section, elf_relocation relocation)
{
    if (uses_got(relocation.type)) {
        elf_symbol_at(&r->elf, elf_linked_section(&r->elf, section), relocation.symbol);
        r->got_size = MAX(r->got_size, (relocation.symbol + (uint64_t)1) * sizeof(uint64_t));
    }
}

static bool find_address(const reader *r, const elf_symbol *symbol, uint64_t *address)
{
    if (symbol->section >= r->elf.header.section_count || r->loaded_as[symbol->section] == UNLOADED)
        return false;
    *address =
        symbol->value +
        (is_relocatable(r) ? r->file.sections.items[r->loaded_as[symbol->section]].address : 0);
    return true;
}

static uint64_t symbol_value(reader *r, const elf_section *relocations, uint32_t index)
{
    const elf_section *table = elf_linked_section(&r->elf, relocations);
    elf_symbol symbol = elf_symbol_at(&r->elf, table, index);
    uint64_t address;
    if (find_address(r, &symbol, &address))
        return r->load_address + address;
    if (index && symbol.section != ELF_ABSOLUTE && !r->file.undefined_symbol)
        r->file.undefined_symbol =
            elf_string(&r->elf, elf_linked_section(&r->elf, table), symbol.name);
    return symbol.section == ELF_ABSOLUTE ? symbol.value : 0;
}

static void relocate(reader *r, const elf_section *section, elf_relocation relocation)
{
    uint32_t type = relocation.type;
    size_t size = type == ABS64 || type == REL64 || type == RELATIVE64 ? 8 : type == REL16 ? 2 : 4;
    uint64_t at =
        relocation.offset +
        (is_relocatable(r) ? r->file.sections.items[r->loaded_as[section->info]].address : 0);
    if (!type)
        return;
    if (type > REL16 || at > r->file.image.count || size > r->file.image.count - at)
        elf_fail(&r->elf, "a relocation is of an unknown type or lies outside the image");

    uint64_t value = 0, addend = (uint64_t)relocation.addend;
    if (section->type == ELF_SECTION_REL) {
        memcpy(&value, r->file.image.items + at, size);
        addend = type == REL16 ? 0 : (uint64_t)sign_extend(value, 8 * (unsigned)size);
    }
    value = type == RELATIVE64 ? r->load_address : symbol_value(r, section, relocation.symbol);
    if (uses_got(type)) {
        uint64_t slot = r->got_at + relocation.symbol * sizeof value;
        memcpy(r->file.image.items + slot, &value, sizeof value);
        value = r->load_address + slot;
    }
    value += addend;
    if (type == REL32 || type == REL64 || (type >= GOTPCREL && type != RELATIVE64))
        value -= r->load_address + at;
    if (type == ABS32_HI || type == GOTPCREL32_HI || type == REL32_HI)
        value >>= 32;
    else if (type == REL16)
        value = (value - 4) >> 2;
    memcpy(r->file.image.items + at, &value, size);
}

static void load_image(reader *r)
{
    uint32_t count = r->elf.header.section_count;
    r->loaded_as = ARENA_NEW(r->arena, int32_t, count);
    for (uint32_t index = 0; index < count; index++)
        place_section(r, index);
    each_relocation(r, size_got);
    r->got_at = align_up(r->file.image.count, 8);
    if (r->got_size)
        add_section(r, (object_section){.name = ".got", .kind = OBJECT_CONSTANTS, .alignment = 8},
                    r->got_at, r->got_size);

    r->file.image.capacity = r->file.image.count;
    r->file.image.items = arena_alloc_zeroed(r->arena, r->file.image.count);
    for (uint32_t index = 0; index < count; index++) {
        const elf_section *section = &r->elf.sections[index];
        if (r->loaded_as[index] != UNLOADED && section->type == ELF_SECTION_PROGBITS)
            memcpy(r->file.image.items + r->file.sections.items[r->loaded_as[index]].address,
                   elf_section_bytes(&r->elf, section, 0, section->size), section->size);
    }
    each_relocation(r, relocate);
}

/* Symbols and notes */

static void read_symbol(reader *r, const elf_section *table, uint32_t index)
{
    elf_symbol symbol = elf_symbol_at(&r->elf, table, index);
    const char *name = elf_string(&r->elf, elf_linked_section(&r->elf, table), symbol.name);
    unsigned type = symbol.info & 15;
    uint64_t address;
    if (symbol.section == ELF_ABSOLUTE && !strcmp(name, ELF_WAVE_SIZE_SYMBOL) &&
        (symbol.value == 32 || symbol.value == 64))
        r->file.wave_size = (uint32_t)symbol.value;
    if (!*name || type > ELF_SYMBOL_FUNCTION || !find_address(r, &symbol, &address))
        return;

    uint32_t section_index = (uint32_t)r->loaded_as[symbol.section];
    const object_section *section = &r->file.sections.items[section_index];
    uint64_t offset = address - section->address;
    if (offset > section->size || symbol.size > section->size - offset)
        fail_with(r->arena->failure, WAVEC_INVALID_INPUT, "the symbol %s lies outside its section",
                  name);
    bool is_global = symbol.info >= ELF_SYMBOL_GLOBAL;
    bool is_function =
        section->kind == OBJECT_CODE && (type == ELF_SYMBOL_FUNCTION || (!type && is_global));
    ARRAY_PUSH(r->arena, &r->file.symbols,
               (object_symbol){name, (uint32_t)address, (uint32_t)symbol.size, section_index,
                               is_function, is_global});
}

static void read_symbols(reader *r)
{
    const elf_section *table = NULL;
    for (uint32_t index = 0; index < r->elf.header.section_count; index++) {
        const elf_section *section = &r->elf.sections[index];
        if (section->type == ELF_SECTION_SYMTAB || (section->type == ELF_SECTION_DYNSYM && !table))
            table = section;
    }
    for (uint32_t index = 1; table && index < table->size / sizeof(elf_symbol); index++)
        read_symbol(r, table, index);
}

static byte_array bytes_of(const uint8_t *bytes, uint64_t size)
{
    return (byte_array){(uint8_t *)bytes, (uint32_t)size, (uint32_t)size};
}

static void read_notes(reader *r, const elf_section *section)
{
    elf_note note;
    for (uint64_t at = 0; at + sizeof note <= section->size;) {
        memcpy(&note, elf_section_bytes(&r->elf, section, at, sizeof note), sizeof note);
        const uint8_t *owner =
            elf_section_bytes(&r->elf, section, at + sizeof note, note.owner_size);
        at += sizeof note + align_up(note.owner_size, 4);
        const uint8_t *content = elf_section_bytes(&r->elf, section, at, note.size);
        at += align_up(note.size, 4);
        if (note.type == ELF_NOTE_METADATA && note.owner_size == sizeof ELF_NOTE_OWNER &&
            !memcmp(owner, ELF_NOTE_OWNER, sizeof ELF_NOTE_OWNER))
            r->file.metadata = bytes_of(content, note.size);
    }
}

static void read_target(reader *r, const isa_chip *wanted)
{
    const elf_header *header = &r->elf.header;
    object_file *file = &r->file;
    file->chip = object_chip_of(header->flags, wanted);
    file->is_hsa = header->os_abi == ELF_OS_HSA;
    if (!file->chip)
        fail_with(r->arena->failure, WAVEC_UNSUPPORTED,
                  "the object is for an unknown processor, number 0x%x",
                  header->flags & ELF_MACHINE_MASK);
    if (wanted && file->chip != wanted)
        fail_with(r->arena->failure, WAVEC_INVALID_INPUT, "the object is for %s, not for %s",
                  file->chip->name, wanted->name);
    if (file->is_hsa && (header->abi_version < ELF_HSA_V4 || header->abi_version > ELF_HSA_V6))
        fail_with(r->arena->failure, WAVEC_UNSUPPORTED,
                  "the code object has version %u, and only 4 to 6 can be read",
                  header->abi_version + 2u);
    if (!file->is_hsa && header->abi_version)
        fail_with(r->arena->failure, WAVEC_UNSUPPORTED,
                  "the object has version %u, and only 0 can be read", header->abi_version);
    if (file->is_hsa) {
        file->version = header->abi_version + 2u;
        file->xnack = header->flags >> ELF_XNACK_SHIFT & 3;
        file->sram_ecc = header->flags >> ELF_SRAM_ECC_SHIFT & 3;
    }
}

object_file object_read(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip,
                        uint64_t load_address)
{
    reader r = {.arena = a,
                .elf = object_open_device_code(a, bytes, size, chip),
                .load_address = load_address};
    read_target(&r, chip);
    load_image(&r);
    read_symbols(&r);
    for (uint32_t index = 0; index < r.elf.header.section_count; index++) {
        const elf_section *section = &r.elf.sections[index];
        if (section->type == ELF_SECTION_NOTE)
            read_notes(&r, section);
        else if (!strcmp(elf_section_name(&r.elf, section), ELF_CONFIG_SECTION))
            r.file.config =
                bytes_of(elf_section_bytes(&r.elf, section, 0, section->size), section->size);
    }
    object_find_functions(a, &r.file);
    return r.file;
}
