/* Wraps a compiled shader in an object file. */
#include "base/bits.h"
#include "object/elf.h"
#include "object/metadata.h"
#include "object/object.h"

enum { ARGUMENT_ALIGNMENT = 16 };

const char *object_target_id(arena *a, const object_file *file)
{
    text id = {.arena = a};
    text_printf(&id, "amdgcn-%s--%s", file->is_hsa ? "amd-amdhsa" : "mesa-mesa3d",
                file->chip->name);
    if (file->sram_ecc >= OBJECT_FEATURE_OFF)
        text_append(&id, file->sram_ecc == OBJECT_FEATURE_ON ? ":sramecc+" : ":sramecc-");
    if (file->xnack >= OBJECT_FEATURE_OFF)
        text_append(&id, file->xnack == OBJECT_FEATURE_ON ? ":xnack+" : ":xnack-");
    return text_string(&id);
}

static void add_register(arena *a, u32_array *config, uint32_t address, uint32_t value)
{
    ARRAY_PUSH(a, config, address);
    ARRAY_PUSH(a, config, value);
}

static byte_array list_registers(arena *a, const object_shader *shader)
{
    const object_descriptor *descriptor = &shader->kernel.descriptor;
    bool is_compute = !shader->graphics_register_count;
    uint32_t scratch_units = div_round_up(descriptor->scratch_bytes * shader->kernel.wave_size,
                                          object_scratch_unit(shader->chip));
    u32_array config = {0};
    for (uint32_t i = 0; i < shader->graphics_register_count; i++)
        add_register(a, &config, shader->graphics_registers[i][0],
                     shader->graphics_registers[i][1]);
    if (is_compute) {
        add_register(a, &config, ELF_CONFIG_RSRC1, descriptor->rsrc1);
        add_register(a, &config, ELF_CONFIG_RSRC2, descriptor->rsrc2);
    }
    add_register(a, &config,
                 is_compute ? ELF_CONFIG_TMPRING_SIZE : ELF_CONFIG_GRAPHICS_TMPRING_SIZE,
                 scratch_units << ELF_TMPRING_WAVE_SIZE_SHIFT);
    add_register(a, &config, ELF_CONFIG_SPILLED_SGPRS, shader->spilled.sgprs);
    add_register(a, &config, ELF_CONFIG_SPILLED_VGPRS, shader->spilled.vgprs);
    if (is_compute && shader->chip->column >= ISA_COLUMN_CDNA)
        add_register(a, &config, ELF_CONFIG_RSRC3, descriptor->rsrc3);
    return (byte_array){(uint8_t *)config.items, 4 * config.count, 4 * config.count};
}

static object_symbol entry_symbol(const object_shader *shader, uint32_t address, uint32_t section)
{
    return (object_symbol){shader->kernel.name, address,          shader->kernel.size, section,
                           .is_function = true, .is_global = true};
}

byte_array object_write_elf(arena *a, const object_shader *shader)
{
    object_file file = {
        .chip = shader->chip,
        .wave_size = shader->kernel.wave_size,
        .image = {(uint8_t *)shader->binary, shader->binary_bytes, shader->binary_bytes},
        .config = list_registers(a, shader)};
    ARRAY_PUSH(a, &file.symbols, entry_symbol(shader, 0, 0));
    return object_write(a, &file);
}

static metadata integer_list(arena *a, const uint32_t *integers, unsigned count)
{
    metadata list = {.kind = METADATA_LIST};
    for (unsigned i = 0; i < count; i++)
        ARRAY_PUSH(a, &list.items, metadata_integer(integers[i]));
    return list;
}

static metadata describe_arguments(arena *a, const object_function *kernel)
{
    metadata list = {.kind = METADATA_LIST};
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const object_argument *argument = &kernel->arguments[i];
        metadata entry = {0};
        if (!strcmp(argument->kind, "global_buffer"))
            metadata_put(a, &entry, ".address_space", metadata_string("global"));
        if (argument->name)
            metadata_put(a, &entry, ".name", metadata_string(argument->name));
        metadata_put(a, &entry, ".offset", metadata_integer(argument->offset));
        metadata_put(a, &entry, ".size", metadata_integer(argument->size));
        metadata_put(a, &entry, ".value_kind", metadata_string(argument->kind));
        ARRAY_PUSH(a, &list.items, entry);
    }
    return list;
}

static metadata describe_kernel(arena *a, const object_shader *shader, const char *descriptor_name)
{
    const object_function *kernel = &shader->kernel;
    unsigned special_sgprs = object_special_sgprs(
        shader->chip, true, kernel->descriptor.flags & OBJECT_FLAT_SCRATCH_INIT, false);
    const struct {
        const char *key;
        uint32_t value;
    } numbers[] = {{".group_segment_fixed_size", kernel->descriptor.lds_bytes},
                   {".kernarg_segment_align", ARGUMENT_ALIGNMENT},
                   {".kernarg_segment_size", kernel->descriptor.argument_bytes},
                   {".max_flat_workgroup_size", kernel->max_workgroup_size},
                   {".private_segment_fixed_size", kernel->descriptor.scratch_bytes},
                   {".sgpr_count", shader->registers.sgprs + special_sgprs},
                   {".sgpr_spill_count", shader->spilled.sgprs},
                   {".vgpr_count", shader->registers.vgprs},
                   {".vgpr_spill_count", shader->spilled.vgprs},
                   {".wavefront_size", kernel->wave_size}};

    metadata entry = {0};
    metadata_put(a, &entry, ".name", metadata_string(kernel->name));
    metadata_put(a, &entry, ".symbol", metadata_string(descriptor_name));
    metadata_put(a, &entry, ".args", describe_arguments(a, kernel));
    for (unsigned i = 0; i < COUNT_OF(numbers); i++)
        metadata_put(a, &entry, numbers[i].key, metadata_integer(numbers[i].value));
    if (shader->chip->has_agprs)
        metadata_put(a, &entry, ".agpr_count", metadata_integer(0));
    if (kernel->workgroup_size[0])
        metadata_put(a, &entry, ".reqd_workgroup_size", integer_list(a, kernel->workgroup_size, 3));
    return entry;
}

static byte_array describe_object(arena *a, const object_file *file, metadata kernel)
{
    static const uint32_t version_5[] = {1, 2};
    metadata root = {0}, kernels = {.kind = METADATA_LIST};
    ARRAY_PUSH(a, &kernels.items, kernel);
    metadata_put(a, &root, "amdhsa.kernels", kernels);
    metadata_put(a, &root, "amdhsa.target", metadata_string(object_target_id(a, file)));
    metadata_put(a, &root, "amdhsa.version", integer_list(a, version_5, 2));
    return metadata_pack(a, &root);
}

/* The descriptor is all of .rodata, where a loader that reads no symbols looks for it. The code is
 * right with SRAM ECC on or off, but does not allow for accesses being replayed. */
byte_array object_write_hsaco(arena *a, const object_shader *shader)
{
    object_file file = {
        .chip = shader->chip,
        .is_hsa = true,
        .xnack = shader->chip->has_xnack ? OBJECT_FEATURE_OFF : OBJECT_FEATURE_ABSENT,
        .sram_ecc = shader->chip->has_sram_ecc ? OBJECT_FEATURE_ANY : OBJECT_FEATURE_ABSENT};
    object_descriptor descriptor = shader->kernel.descriptor;
    uint32_t code_at = OBJECT_PAGE_BYTES, size = code_at + shader->binary_bytes;
    descriptor.entry_offset = code_at;
    file.image = (byte_array){arena_alloc_zeroed(a, size), size, size};
    memcpy(file.image.items, &descriptor, sizeof descriptor);
    memcpy(file.image.items + code_at, shader->binary, shader->binary_bytes);

    text name = {.arena = a};
    text_printf(&name, "%s%s", shader->kernel.name, ELF_DESCRIPTOR_SUFFIX);
    ARRAY_PUSH(
        a, &file.sections,
        (object_section){".rodata", OBJECT_CONSTANTS, 0, sizeof descriptor, sizeof descriptor});
    ARRAY_PUSH(a, &file.sections,
               (object_section){".text", OBJECT_CODE, code_at, shader->binary_bytes,
                                OBJECT_CODE_ALIGNMENT});
    ARRAY_PUSH(a, &file.symbols,
               (object_symbol){text_string(&name), 0, sizeof descriptor, 0, .is_global = true});
    ARRAY_PUSH(a, &file.symbols, entry_symbol(shader, code_at, 1));
    file.metadata = describe_object(a, &file, describe_kernel(a, shader, text_string(&name)));
    return object_write(a, &file);
}
