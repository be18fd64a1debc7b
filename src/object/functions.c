#include "object/functions.h"

#include "base/bits.h"
#include "isa/syntax/lexer.h"
#include "object/elf.h"
#include "object/metadata.h"

#include <stdlib.h>

const char *object_copy_name(arena *a, span name)
{
    text copy = {.arena = a};
    if (name.length)
        text_append_bytes(&copy, name.chars, name.length);
    return text_string(&copy);
}

const object_section *object_section_at(const object_file *file, uint64_t address)
{
    ARRAY_EACH (const object_section, section, &file->sections) {
        if (address - section->address < section->size)
            return section;
    }
    return NULL;
}

bool object_is_descriptor(const object_symbol *symbol, span *kernel_name)
{
    *kernel_name = (span){symbol->name, strlen(symbol->name)};
    return !symbol->is_function && symbol->size == sizeof(object_descriptor) &&
           isa_word_drops_suffix(kernel_name, ELF_DESCRIPTOR_SUFFIX);
}

static uint32_t number_in(const metadata *map, const char *key)
{
    return (uint32_t)metadata_get(map, key)->integer;
}

static void read_kernel_metadata(arena *a, const metadata *entry, object_function *kernel)
{
    const metadata *listed = metadata_get(entry, ".args"),
                   *size = metadata_get(entry, ".reqd_workgroup_size");
    object_argument *arguments = ARENA_NEW(a, object_argument, listed->items.count);
    ARRAY_EACH (const metadata, argument, &listed->items) {
        span name = metadata_get(argument, ".name")->string;
        arguments[kernel->argument_count++] = (object_argument){
            object_copy_name(a, metadata_get(argument, ".value_kind")->string),
            name.length ? object_copy_name(a, name) : NULL, number_in(argument, ".offset"),
            number_in(argument, ".size"), number_in(argument, ".pointee_align")};
    }
    kernel->arguments = arguments;
    kernel->max_workgroup_size = number_in(entry, ".max_flat_workgroup_size");
    for (uint32_t axis = 0; axis < MIN(size->items.count, 3); axis++)
        kernel->workgroup_size[axis] = (uint32_t)size->items.items[axis].integer;
}

static object_function read_kernel(arena *a, const object_file *file, const object_symbol *symbol,
                                   span name)
{
    object_function kernel = {.name = object_copy_name(a, name), .is_kernel = true};
    memcpy(&kernel.descriptor, file->image.items + symbol->address, sizeof kernel.descriptor);
    uint64_t entry = symbol->address + (uint64_t)kernel.descriptor.entry_offset;
    const object_section *section = object_section_at(file, entry);
    if (!section || section->kind != OBJECT_CODE || entry % 4)
        fail_with(a->failure, WAVEC_INVALID_INPUT, "the descriptor %s does not lead to code",
                  symbol->name);
    kernel.address = (uint32_t)entry;
    kernel.wave_size =
        file->chip->has_wave32 && (kernel.descriptor.flags & OBJECT_WAVE32) ? 32 : 64;
    return kernel;
}

static void add_kernels(arena *a, object_file *file)
{
    metadata root = metadata_unpack(a, file->metadata.items, file->metadata.count);
    const metadata *entries = metadata_get(&root, "amdhsa.kernels");
    isa_name_table described = {0};
    u32_array entry_of_name = {0};
    for (uint32_t i = 0; i < entries->items.count; i++) {
        span name = metadata_get(&entries->items.items[i], ".symbol")->string;
        if (name.length && isa_intern_name(a, &described, name) == entry_of_name.count)
            ARRAY_PUSH(a, &entry_of_name, i);
    }
    ARRAY_EACH (const object_symbol, symbol, &file->symbols) {
        span name;
        if (!object_is_descriptor(symbol, &name))
            continue;
        object_function kernel = read_kernel(a, file, symbol, name);
        uint32_t index = isa_intern_name(a, &described, (span){symbol->name, strlen(symbol->name)});
        if (index < entry_of_name.count)
            read_kernel_metadata(a, &entries->items.items[entry_of_name.items[index]], &kernel);
        ARRAY_PUSH(a, &file->functions, kernel);
    }
}

/* At one address a kernel comes first, then the longest; the name makes the order total. */
static int compare_functions(const void *first, const void *second)
{
    const object_function *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->is_kernel != b->is_kernel)
        return a->is_kernel ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->name && b->name ? strcmp(a->name, b->name) : !a->name - !b->name;
}

/* Each code section's start is there without a name, in case no symbol covers it. */
static void add_candidates(arena *a, object_file *file)
{
    ARRAY_EACH (const object_symbol, symbol, &file->symbols) {
        const object_section *section = &file->sections.items[symbol->section];
        if (symbol->is_function && section->kind == OBJECT_CODE &&
            symbol->address < section->address + section->size)
            ARRAY_PUSH(a, &file->functions,
                       (object_function){
                           .name = symbol->name, .address = symbol->address, .size = symbol->size});
    }
    ARRAY_EACH (const object_section, section, &file->sections) {
        if (section->kind == OBJECT_CODE && section->size)
            ARRAY_PUSH(a, &file->functions, (object_function){.address = section->address});
    }
}

static void merge_aliases(object_file *file)
{
    object_function *functions = file->functions.items;
    uint32_t count = 0;
    qsort(functions, file->functions.count, sizeof *functions, compare_functions);
    ARRAY_EACH (object_function, function, &file->functions) {
        if (count && functions[count - 1].address == function->address)
            functions[count - 1].size = MAX(functions[count - 1].size, function->size);
        else
            functions[count++] = *function;
    }
    file->functions.count = count;
}

/* LLVM writes one group of register values for each function, starting with RSRC1. */
static void read_config(const object_file *file, object_function *function, uint32_t *at)
{
    object_descriptor *descriptor = &function->descriptor;
    uint32_t pair[2], wave_size = file->wave_size ? file->wave_size : 64;
    for (uint32_t first = *at; file->config.count - *at >= sizeof pair; *at += sizeof pair) {
        memcpy(pair, file->config.items + *at, sizeof pair);
        if (pair[0] == ELF_CONFIG_RSRC1 && *at != first)
            break;
        if (pair[0] == ELF_CONFIG_RSRC1)
            descriptor->rsrc1 = pair[1];
        else if (pair[0] == ELF_CONFIG_RSRC2)
            descriptor->rsrc2 = pair[1];
        else if (pair[0] == ELF_CONFIG_RSRC3)
            descriptor->rsrc3 = pair[1];
        else if (pair[0] == ELF_CONFIG_TMPRING_SIZE)
            descriptor->scratch_bytes = (pair[1] >> ELF_TMPRING_WAVE_SIZE_SHIFT) *
                                        (object_scratch_unit(file->chip) / wave_size);
    }
    descriptor->lds_bytes = (descriptor->rsrc2 >> 15 & 0x1ff) * file->chip->lds_encoding_unit;
    function->is_kernel |= descriptor->rsrc1 != 0;
}

void object_find_functions(arena *a, object_file *file)
{
    add_kernels(a, file);
    if (file->functions.count)
        file->wave_size = file->functions.items[0].wave_size;
    add_candidates(a, file);
    if (!file->functions.count)
        return;
    merge_aliases(file);

    uint32_t config_at = 0;
    ARRAY_EACH (object_function, function, &file->functions) {
        const object_section *section = object_section_at(file, function->address);
        uint32_t end = section->address + section->size;
        if (function != &ARRAY_LAST(&file->functions))
            end = MIN(end, function[1].address);
        if (!function->size || function->size > end - function->address)
            function->size = end - function->address;
        if (!function->wave_size)
            function->wave_size = file->wave_size;
        if (!function->is_kernel && config_at < file->config.count)
            read_config(file, function, &config_at);
        if (!function->name) {
            function->name = "main";
            function->is_kernel = true;
        }
    }
}
