/* Writes ELF files: a relocatable one for Mesa, and a loadable one for HSA runtimes.
 *
 * A loadable file's offsets are its addresses. What describes it comes first, and the image starts
 * on the next page; code refers to the image only by distances, so it needs no relocations. */
#include "base/bits.h"
#include "object/elf.h"
#include "object/object.h"

enum { MAX_SEGMENTS = 6 };

typedef struct writer {
    arena *arena;
    const object_file *file;
    byte_array out, section_names;
    ARRAY(elf_section) sections;
    ARRAY(elf_segment) segments;
} writer;

/* Returns where the bytes start. Null stands for zeros. */
static uint32_t append(arena *a, byte_array *out, const void *bytes, size_t size,
                       uint32_t alignment)
{
    uint32_t start = align_up(out->count, alignment);
    ARRAY_RESERVE(a, out, start - out->count + size + 1);
    memset(out->items + out->count, 0, start - out->count + size);
    if (bytes && size)
        memcpy(out->items + start, bytes, size);
    out->count = start + (uint32_t)size;
    return start;
}

static uint32_t append_name(arena *a, byte_array *names, const char *name)
{
    return append(a, names, name, strlen(name) + 1, 1);
}

/* Returns the index of a section whose bytes are in place. */
static uint32_t describe_section(writer *w, const char *name, elf_section section)
{
    section.name = append_name(w->arena, &w->section_names, name);
    section.address = section.flags & ELF_ALLOCATED && w->file->is_hsa ? section.offset : 0;
    ARRAY_PUSH(w->arena, &w->sections, section);
    return w->sections.count - 1;
}

static uint32_t add_section(writer *w, const char *name, elf_section section, byte_array content)
{
    section.alignment = MAX(section.alignment, 1);
    section.size = content.count;
    section.offset =
        append(w->arena, &w->out, content.items, content.count, (uint32_t)section.alignment);
    return describe_section(w, name, section);
}

static void add_segment(writer *w, uint32_t type, uint32_t flags, uint64_t start, uint64_t end,
                        uint64_t alignment)
{
    ARRAY_PUSH(
        w->arena, &w->segments,
        (elf_segment){type, flags, start, start, start, end - start, end - start, alignment});
}

static writer begin(arena *a, const object_file *file)
{
    writer w = {.arena = a, .file = file};
    append(a, &w.out, NULL,
           sizeof(elf_header) + (file->is_hsa ? MAX_SEGMENTS * sizeof(elf_segment) : 0), 1);
    describe_section(&w, "", (elf_section){0});
    return w;
}

static byte_array finish(writer *w)
{
    const object_file *file = w->file;
    uint32_t names =
        describe_section(w, ".shstrtab", (elf_section){.type = ELF_SECTION_STRTAB, .alignment = 1});
    w->sections.items[names].size = w->section_names.count;
    w->sections.items[names].offset =
        append(w->arena, &w->out, w->section_names.items, w->section_names.count, 1);

    elf_header header = {.word_size = ELF_64_BITS,
                         .byte_order = ELF_LITTLE_ENDIAN,
                         .ident_version = 1,
                         .os_abi = ELF_OS_MESA,
                         .type = ELF_RELOCATABLE,
                         .machine = ELF_AMDGPU,
                         .version = 1,
                         .sections_at = append(w->arena, &w->out, w->sections.items,
                                               w->sections.count * sizeof(elf_section), 8),
                         .flags = file->chip->elf_machine,
                         .header_size = sizeof header,
                         .section_size = sizeof(elf_section),
                         .section_count = (uint16_t)w->sections.count,
                         .names_section = (uint16_t)names};
    memcpy(header.magic, ELF_MAGIC, sizeof header.magic);
    if (file->is_hsa) {
        header.os_abi = ELF_OS_HSA;
        header.abi_version = (uint8_t)(file->version ? file->version - 2 : ELF_HSA_V5);
        header.type = ELF_SHARED;
        header.flags |= file->xnack << ELF_XNACK_SHIFT | file->sram_ecc << ELF_SRAM_ECC_SHIFT;
        header.segments_at = sizeof header;
        header.segment_size = sizeof(elf_segment);
        header.segment_count = (uint16_t)w->segments.count;
        memcpy(w->out.items + sizeof header, w->segments.items,
               w->segments.count * sizeof(elf_segment));
    }
    memcpy(w->out.items, &header, sizeof header);
    return w->out;
}

/* Symbols */

typedef struct symbol_table {
    byte_array symbols, names;
    uint32_t count, local_count;
} symbol_table;

/* Where the image went. Without `is_split`, all of it is one section. */
typedef struct placement {
    uint32_t address, first_section;
    bool is_split;
} placement;

static void add_symbol(arena *a, symbol_table *table, const char *name, elf_symbol symbol)
{
    symbol.name = append_name(a, &table->names, name);
    append(a, &table->symbols, &symbol, sizeof symbol, 1);
    table->count++;
    table->local_count += symbol.info < ELF_SYMBOL_GLOBAL;
}

static void add_symbols(const writer *w, symbol_table *table, placement place, bool are_global)
{
    ARRAY_EACH (const object_symbol, symbol, &w->file->symbols) {
        if (symbol->is_global != are_global)
            continue;
        unsigned type = symbol->is_function ? ELF_SYMBOL_FUNCTION
                        : symbol->size      ? ELF_SYMBOL_OBJECT
                                            : 0;
        add_symbol(w->arena, table, symbol->name,
                   (elf_symbol){.info = (uint8_t)(type | (are_global ? ELF_SYMBOL_GLOBAL : 0)),
                                .visibility = are_global ? ELF_PROTECTED : 0,
                                .section = (uint16_t)(place.first_section +
                                                      (place.is_split ? symbol->section : 0)),
                                .value = place.address + symbol->address,
                                .size = symbol->size});
    }
}

static symbol_table list_symbols(const writer *w, placement place, bool with_locals)
{
    symbol_table table = {0};
    add_symbol(w->arena, &table, "", (elf_symbol){0});
    if (!w->file->is_hsa && w->file->wave_size)
        add_symbol(w->arena, &table, ELF_WAVE_SIZE_SYMBOL,
                   (elf_symbol){.section = ELF_ABSOLUTE, .value = w->file->wave_size});
    if (with_locals)
        add_symbols(w, &table, place, false);
    add_symbols(w, &table, place, true);
    return table;
}

/* The names are the next section. */
static uint32_t add_symbol_table(writer *w, const symbol_table *table, bool is_dynamic)
{
    uint64_t flags = is_dynamic ? ELF_ALLOCATED : 0;
    elf_section symbols = {.type = is_dynamic ? ELF_SECTION_DYNSYM : ELF_SECTION_SYMTAB,
                           .flags = flags,
                           .link = w->sections.count + 1,
                           .info = table->local_count,
                           .alignment = 8,
                           .entry_size = sizeof(elf_symbol)};
    uint32_t index = add_section(w, is_dynamic ? ".dynsym" : ".symtab", symbols, table->symbols);
    add_section(w, is_dynamic ? ".dynstr" : ".strtab",
                (elf_section){.type = ELF_SECTION_STRTAB, .flags = flags}, table->names);
    return index;
}

static byte_array write_for_mesa(arena *a, const object_file *file)
{
    writer w = begin(a, file);
    elf_section code = {.type = ELF_SECTION_PROGBITS,
                        .flags = ELF_ALLOCATED | ELF_EXECUTABLE,
                        .alignment = OBJECT_CODE_ALIGNMENT};
    placement place = {.first_section = add_section(&w, ".text", code, file->image)};
    if (file->config.count)
        add_section(&w, ELF_CONFIG_SECTION,
                    (elf_section){.type = ELF_SECTION_PROGBITS, .alignment = 4}, file->config);
    symbol_table table = list_symbols(&w, place, true);
    add_symbol_table(&w, &table, false);
    return finish(&w);
}

/* Loadable objects */

static uint32_t add_note(writer *w)
{
    byte_array bytes = {0};
    const byte_array *content = &w->file->metadata;
    if (content->count) {
        elf_note note = {sizeof ELF_NOTE_OWNER, content->count, ELF_NOTE_METADATA};
        append(w->arena, &bytes, &note, sizeof note, 1);
        append_name(w->arena, &bytes, ELF_NOTE_OWNER);
        append(w->arena, &bytes, content->items, content->count, 4);
        append(w->arena, &bytes, NULL, 0, 4);
    }
    return add_section(
        w, ".note", (elf_section){.type = ELF_SECTION_NOTE, .flags = ELF_ALLOCATED, .alignment = 4},
        bytes);
}

/* With a single bucket, no name needs hashing: the chain runs through every symbol. */
static uint32_t add_hash_table(writer *w, uint32_t symbols, uint32_t count)
{
    byte_array bytes = {0};
    uint32_t head[] = {1, count, count - 1, 0};
    append(w->arena, &bytes, head, sizeof head, 1);
    for (uint32_t previous = 0; previous + 1 < count; previous++)
        append(w->arena, &bytes, &previous, sizeof previous, 1);
    return add_section(w, ".hash",
                       (elf_section){.type = ELF_SECTION_HASH,
                                     .flags = ELF_ALLOCATED,
                                     .link = symbols,
                                     .alignment = 4,
                                     .entry_size = 4},
                       bytes);
}

static uint32_t add_dynamic_table(writer *w, uint32_t symbols, uint32_t hash)
{
    enum { END, HASH = 4, STRINGS, SYMBOLS, STRINGS_SIZE = 10, SYMBOL_SIZE };
    const elf_section *sections = w->sections.items;
    uint64_t entries[][2] = {
        {SYMBOLS, sections[symbols].address},     {SYMBOL_SIZE, sizeof(elf_symbol)},
        {STRINGS, sections[symbols + 1].address}, {STRINGS_SIZE, sections[symbols + 1].size},
        {HASH, sections[hash].address},           {END, 0}};
    elf_section section = {.type = ELF_SECTION_DYNAMIC,
                           .flags = ELF_ALLOCATED,
                           .link = symbols + 1,
                           .alignment = 8,
                           .entry_size = sizeof *entries};
    return add_section(w, ".dynamic", section,
                       (byte_array){(uint8_t *)entries, sizeof entries, sizeof entries});
}

static placement add_image(writer *w)
{
    static const struct {
        uint8_t section, segment;
    } permissions[] = {[OBJECT_CODE] = {ELF_EXECUTABLE, ELF_MAY_EXECUTE},
                       [OBJECT_VARIABLES] = {ELF_WRITABLE, ELF_MAY_WRITE}};
    const object_file *file = w->file;
    placement place = {
        append(w->arena, &w->out, file->image.items, file->image.count, OBJECT_PAGE_BYTES),
        w->sections.count, true};
    ARRAY_EACH (const object_section, section, &file->sections) {
        uint32_t start = place.address + section->address;
        describe_section(w, section->name,
                         (elf_section){.type = ELF_SECTION_PROGBITS,
                                       .flags = ELF_ALLOCATED | permissions[section->kind].section,
                                       .offset = start,
                                       .size = section->size,
                                       .alignment = section->alignment});
        if (section->size)
            add_segment(w, ELF_SEGMENT_LOAD, ELF_MAY_READ | permissions[section->kind].segment,
                        start, start + section->size, OBJECT_PAGE_BYTES);
    }
    return place;
}

static void add_segment_of(writer *w, uint32_t type, uint32_t index)
{
    const elf_section *section = &w->sections.items[index];
    if (section->size)
        add_segment(w, type, ELF_MAY_READ, section->offset, section->offset + section->size,
                    section->alignment);
}

static byte_array write_for_hsa(arena *a, const object_file *file)
{
    writer w = begin(a, file);
    uint32_t note = add_note(&w);
    /* The symbols' size decides where the image goes, and then their values can be filled in. */
    symbol_table exported = list_symbols(&w, (placement){0}, false);
    uint32_t symbols = add_symbol_table(&w, &exported, true);
    uint32_t dynamic = add_dynamic_table(&w, symbols, add_hash_table(&w, symbols, exported.count));
    add_segment(&w, ELF_SEGMENT_LOAD, ELF_MAY_READ, 0, w.out.count, OBJECT_PAGE_BYTES);

    placement place = add_image(&w);
    exported = list_symbols(&w, place, false);
    memcpy(w.out.items + w.sections.items[symbols].offset, exported.symbols.items,
           exported.symbols.count);
    add_segment_of(&w, ELF_SEGMENT_DYNAMIC, dynamic);
    add_segment_of(&w, ELF_SEGMENT_NOTE, note);

    symbol_table all = list_symbols(&w, place, true);
    add_symbol_table(&w, &all, false);
    return finish(&w);
}

byte_array object_write(arena *a, const object_file *file)
{
    return file->is_hsa ? write_for_hsa(a, file) : write_for_mesa(a, file);
}
