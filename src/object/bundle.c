#include "object/bundle.h"

#include "object/object.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"

static const struct generic_target {

    uint8_t elf_machine;
    isa_family first, last;
} generic_targets[] = {
    {0x51, ISA_GFX900, ISA_GFX906},   {0x5f, ISA_GFX942, ISA_GFX950},
    {0x52, ISA_GFX1010, ISA_GFX1013}, {0x53, ISA_GFX1030, ISA_GFX1030},
    {0x54, ISA_GFX1100, ISA_GFX1150}, {0x59, ISA_GFX1200, ISA_GFX1200},
};

const isa_chip *object_chip_of(uint32_t elf_flags, const isa_chip *wanted)
{
    const struct generic_target *generic = NULL;
    for (unsigned i = 0; i < COUNT_OF(generic_targets); i++) {
        if (generic_targets[i].elf_machine == (elf_flags & ELF_MACHINE_MASK))
            generic = &generic_targets[i];
    }
    if (generic && wanted && wanted->family >= generic->first && wanted->family <= generic->last)
        return wanted;
    for (unsigned i = 0; isa_chip_at(i); i++) {
        const isa_chip *chip = isa_chip_at(i);
        if (generic ? chip->family == generic->first
                    : chip->elf_machine == (elf_flags & ELF_MACHINE_MASK))
            return chip;
    }
    return NULL;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && !memcmp(bytes, magic, strlen(magic));
}

bool object_is_recognised(const uint8_t *bytes, size_t size)
{
    return starts_with(bytes, size, ELF_MAGIC) || starts_with(bytes, size, BUNDLE_MAGIC) ||
           starts_with(bytes, size, COMPRESSED_BUNDLE_MAGIC);
}

static const uint8_t *bundle_bytes(arena *a, span bundle, uint64_t offset, uint64_t size)
{
    if (offset > bundle.length || size > bundle.length - offset)
        fail_with(a->failure, WAVEC_INVALID_INPUT, "the offload bundle is cut short");
    return (const uint8_t *)bundle.chars + offset;
}

/* After the magic come a count, and for each entry its offset, size and name. The host has an
 * entry too, so the contents decide rather than the names. */
static elf_file open_bundle(arena *a, span bundle, const isa_chip *wanted)
{
    struct {
        uint64_t offset, size, name_size;
    } entry;
    uint64_t count, at = strlen(BUNDLE_MAGIC) + sizeof count;
    text targets = {.arena = a};
    elf_file chosen = {0};
    const isa_chip *chosen_chip = NULL;
    bool is_ambiguous = false;
    memcpy(&count, bundle_bytes(a, bundle, at - sizeof count, sizeof count), sizeof count);
    for (; count; count--, at += sizeof entry + entry.name_size) {
        memcpy(&entry, bundle_bytes(a, bundle, at, sizeof entry), sizeof entry);
        bundle_bytes(a, bundle, at + sizeof entry, entry.name_size);
        const uint8_t *bytes = bundle_bytes(a, bundle, entry.offset, entry.size);
        if (!starts_with(bytes, entry.size, ELF_MAGIC))
            continue;
        elf_file elf = elf_open(a, bytes, entry.size);
        const isa_chip *chip =
            elf.header.machine == ELF_AMDGPU ? object_chip_of(elf.header.flags, wanted) : NULL;
        if (!chip)
            continue;
        text_printf(&targets, "%s%s", targets.chars.count ? ", " : "", chip->name);
        is_ambiguous |= !wanted && chosen_chip && chosen_chip != chip;
        if (!chosen_chip && (!wanted || chip == wanted)) {
            chosen = elf;
            chosen_chip = chip;
        }
    }
    if (!targets.chars.count)
        fail_with(a->failure, WAVEC_UNSUPPORTED,
                  "the offload bundle has no machine code for a known target");
    if (!chosen_chip || is_ambiguous)
        fail_with(a->failure, WAVEC_INVALID_INPUT, "name one of the offload bundle's targets: %s",
                  text_string(&targets));
    return chosen;
}

static span embedded_bundle(const elf_file *host)
{
    for (uint32_t index = 0; index < host->header.section_count; index++) {
        const elf_section *section = &host->sections[index];
        if (!strcmp(elf_section_name(host, section), ".hip_fatbin"))
            return (span){(const char *)elf_section_bytes(host, section, 0, section->size),
                          section->size};
    }
    elf_fail(host, "it is for another kind of processor, and holds no offload bundle");
}

elf_file object_open_device_code(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip)
{
    span bundle = {(const char *)bytes, size};
    if (starts_with(bytes, size, ELF_MAGIC)) {
        elf_file elf = elf_open(a, bytes, size);
        if (elf.header.machine == ELF_AMDGPU)
            return elf;
        bundle = embedded_bundle(&elf);
    }
    if (starts_with((const uint8_t *)bundle.chars, bundle.length, COMPRESSED_BUNDLE_MAGIC))
        fail_with(a->failure, WAVEC_UNSUPPORTED,
                  "the offload bundle is compressed: unpack it with clang-offload-bundler");
    if (!starts_with((const uint8_t *)bundle.chars, bundle.length, BUNDLE_MAGIC))
        fail_with(a->failure, WAVEC_INVALID_INPUT, "neither an ELF object nor an offload bundle");
    return open_bundle(a, bundle, chip);
}
