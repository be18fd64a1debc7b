#include "object/load.h"

#include "base/bits.h"
#include "object/assemble.h"
#include "object/functions.h"

uint32_t object_choose_wave_size(const isa_chip *chip, uint32_t asked, uint32_t stated)
{
    return !chip->has_wave32 ? 64 : asked ? asked : stated ? stated : 32;
}

object_file object_from_raw(arena *a, const uint8_t *bytes, size_t size, const isa_chip *chip)
{
    if (!chip)
        fail_with(a->failure, WAVEC_INVALID_ARGUMENT, "raw machine code needs a target");
    if (size > OBJECT_MAX_IMAGE_BYTES)
        fail_with(a->failure, WAVEC_UNSUPPORTED, "the code is larger than %u MiB",
                  OBJECT_MAX_IMAGE_BYTES >> 20);
    object_file file = {.chip = chip, .image = {(uint8_t *)bytes, (uint32_t)size, (uint32_t)size}};
    ARRAY_PUSH(a, &file.sections,
               (object_section){".text", OBJECT_CODE, 0, (uint32_t)size, OBJECT_CODE_ALIGNMENT});
    object_find_functions(a, &file);
    return file;
}

unsigned object_decode_at(const object_file *file, uint32_t wave_size, uint32_t address,
                          uint32_t end, isa_inst out[2])
{
    uint32_t words[ISA_MAX_DWORDS], count = MIN((end - address) / 4, ISA_MAX_DWORDS);
    memcpy(words, file->image.items + address, count * sizeof *words);
    unsigned dwords = isa_decode(file->chip, wave_size, words, count, out);
    if (dwords)
        return dwords * 4;
    *out = isa_new_inst(p_data);
    out->literal = words[0];
    return 4;
}

/* Whether any word looks like an s_getpc_b64, which is far cheaper to tell than whether one is. */
static bool may_take_address(const object_file *file, uint32_t address, uint32_t end)
{
    enum { DESTINATION_AND_SOURCE = 0x7f00ff };
    isa_inst getpc = isa_new_inst(s_getpc_b64);
    uint32_t pattern[ISA_MAX_DWORDS], word;

    getpc.defs[0] = isa_reg(ISA_SGPR0, 2);
    isa_encode(file->chip, &getpc, pattern);
    for (; end - address >= 4; address += 4) {
        memcpy(&word, file->image.items + address, sizeof word);
        if (!((word ^ pattern[0]) & ~(uint32_t)DESTINATION_AND_SOURCE))
            return true;
    }
    return false;
}

/* Only code that takes its own address can have data after it. Unless it also jumps through
 * registers, it ends with the first path that no branch leads past. */
uint32_t object_code_end(const object_file *file, uint32_t wave_size, uint32_t address,
                         uint32_t end)
{
    int64_t furthest_target = address;
    bool takes_address = false, jumps_anywhere = false;
    if (!may_take_address(file, address, end))
        return end - (end - address) % 4;
    while (end - address >= 4) {
        isa_inst insts[2];
        address += object_decode_at(file, wave_size, address, end, insts);
        takes_address |= insts->op == s_getpc_b64;
        jumps_anywhere |= insts->op == s_setpc_b64 || insts->op == s_swappc_b64;
        if (isa_has_target(insts->op))
            furthest_target = MAX(furthest_target, address + 4 * sign_extend(insts->mods.imm, 16));
        if (takes_address && !jumps_anywhere && address > furthest_target &&
            (isa_info(insts->op)->properties & ISA_ENDS_PATH))
            break;
    }
    return address;
}

static bool may_be_padding(const object_file *file, uint32_t wave_size, uint32_t address)
{
    isa_inst insts[2];
    object_decode_at(file, wave_size, address, address + 4, insts);
    return insts->op == s_code_end || insts->op == s_nop ||
           !memcmp(file->image.items + address, "\0\0\0", 4);
}

/* A zero word is padding too, between the sections of a linked file. */
static uint32_t without_padding(const object_file *file, uint32_t wave_size, uint32_t address,
                                uint32_t end)
{
    uint32_t used_end = address;
    if (end - address >= 4 && !may_be_padding(file, wave_size, end - 4))
        return end;
    for (bool is_reached = true; end - address >= 4;) {
        isa_inst insts[2];
        bool is_zero = !memcmp(file->image.items + address, "\0\0\0", 4);
        address += object_decode_at(file, wave_size, address, end, insts);
        if (insts->op == s_code_end || (!is_reached && (insts->op == s_nop || is_zero)))
            continue;
        used_end = address;
        is_reached = !(isa_info(insts->op)->properties & ISA_ENDS_PATH);
    }
    return used_end;
}

static uint32_t line_at(const object_assembly *assembly, uint32_t address)
{
    uint32_t low = 0, high = assembly->lines.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (assembly->lines.items[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return assembly->lines.items[low].line;
}

static void set_source_lines(object_program *program, const object_assembly *assembly)
{
    ARRAY_EACH (code_block, block, &program->code.blocks) {
        ARRAY_EACH (isa_inst, inst, &block->insts)
            inst->line = line_at(assembly, program->function.address + inst->line);
    }
}

static bool returns_to_caller(const code_program *code)
{
    ARRAY_EACH (const code_block, block, &code->blocks) {
        if (block->insts.count && ARRAY_LAST(&block->insts).op == s_setpc_b64)
            return true;
    }
    return false;
}

static object_program load_function(arena *a, arena *scratch, const object_file *file,
                                    object_function function, uint32_t wave_size)
{
    wave_size = object_choose_wave_size(file->chip, wave_size, function.wave_size);
    uint32_t end =
        object_code_end(file, wave_size, function.address, function.address + function.size);
    function.size = without_padding(file, wave_size, function.address, end) - function.address;
    object_program program = {function,
                              {.arena = a,
                               .scratch = scratch,
                               .launch = {.chip = file->chip, .wave_size = wave_size},
                               .scratch_bytes = function.descriptor.scratch_bytes}};
    code_decode(&program.code, file->image.items + function.address, function.size);
    /* Where there is no descriptor, as for a graphics shader, the way out tells what it is. */
    program.function.is_kernel |= !file->metadata.count && !returns_to_caller(&program.code);
    return program;
}

object_programs object_load(arena *a, arena *scratch, const object_source *source)
{
    object_programs loaded = {0};
    object_assembly assembly = {0};
    if (source->is_raw) {
        if (source->size % 4)
            fail_with(a->failure, WAVEC_INVALID_INPUT,
                      "%zu bytes of code are not a whole number of dwords", source->size);
        loaded.file = object_from_raw(a, source->bytes, source->size, source->chip);
    } else if (object_is_recognised(source->bytes, source->size)) {
        loaded.file = object_read(a, source->bytes, source->size, source->chip, 0);
    } else {
        object_assembly_options options = {source->chip, source->wave_size,
                                           .allows_relocations = true};
        assembly =
            object_assemble(a, scratch, (span){(const char *)source->bytes, source->size}, options);
        loaded.file = assembly.file;
        loaded.is_assembly = true;
    }
    ARRAY_EACH (const object_function, function, &loaded.file.functions) {
        object_program program =
            load_function(a, scratch, &loaded.file, *function, source->wave_size);
        if (loaded.is_assembly)
            set_source_lines(&program, &assembly);
        if (program.function.size)
            ARRAY_PUSH(a, &loaded.programs, program);
    }
    return loaded;
}
