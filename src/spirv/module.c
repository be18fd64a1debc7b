/* Read a module: its header, then each declaration in turn, then an index of each function. */
#include "spirv/translator.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { HEADER_WORDS = 5, MAX_MODULE_WORDS = 1 << 28 };

static _Noreturn void fail_here(const spirv_translator *t, wavec_status status, const char *prefix,
                                const char *cause, const char *suffix)
{
    char place[80] = "";
    char line[32] = "";
    if (t->builder.line)
        snprintf(line, sizeof line, ", source line %u", t->builder.line % (1u << SPIRV_LINE_BITS));
    if (t->inst)
        snprintf(place, sizeof place, " (opcode %u at word %td%s)", spirv_opcode(t->inst),
                 (t->wrapper ? t->wrapper : t->inst) - t->words, line);
    fail_with(t->arena->failure, status, "%s%s%s%s", prefix, cause, suffix, place);
}

void spirv_invalid(const spirv_translator *t, const char *format, ...)
{
    char cause[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail_here(t, WAVEC_INVALID_INPUT, "invalid SPIR-V: ", cause, "");
}

void spirv_unsupported(const spirv_translator *t, const char *format, ...)
{
    char things[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(things, sizeof things, format, arguments);
    va_end(arguments);
    fail_here(t, WAVEC_UNSUPPORTED, "", things, " are not supported");
}

bool spirv_read_string(const spirv_translator *t, spirv_inst inst, uint32_t word, char *buffer,
                       size_t capacity)
{
    for (uint32_t i = 0; i < capacity; i++) {
        uint8_t byte = (uint8_t)(spirv_word_of(t, inst, word + i / 4) >> 8 * (i % 4));
        buffer[i] = (char)(byte && byte < ' ' ? '?' : byte);
        if (!byte)
            return true;
    }
    buffer[capacity - 1] = '\0';
    return false;
}

spirv_id *spirv_declare(spirv_translator *t, uint32_t id, spirv_id_kind kind)
{
    spirv_id *info = spirv_id_at(t, id);
    if (info->kind != SPIRV_ID_UNSET)
        spirv_invalid(t, "%%%u is defined twice", id);
    info->kind = kind;
    return info;
}

/* Uses the caller's words in place, unless they are misaligned or in the other byte order. */
static void take_words(spirv_translator *t)
{
    const void *bytes = t->options->bytes;
    size_t size = t->options->size;
    uint32_t magic = 0;

    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    bool is_swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !is_swapped)
        spirv_invalid(t, "the magic number is missing");
    if (size % 4 || size / 4 < HEADER_WORDS)
        spirv_invalid(t, "the module is cut short at %zu bytes", size);
    if (size / 4 > MAX_MODULE_WORDS)
        spirv_unsupported(t, "modules of more than 1 GiB");

    if (is_swapped || (uintptr_t)bytes % 4) {
        uint32_t *copy = memcpy(arena_alloc(t->arena, size), bytes, size);
        for (size_t i = 0; is_swapped && i < size / 4; i++)
            copy[i] = __builtin_bswap32(copy[i]);
        bytes = copy;
    }
    t->words = bytes;
    t->end = t->words + size / 4;
}

static void read_header(spirv_translator *t)
{
    uint32_t major = t->words[1] >> 16;
    uint32_t minor = t->words[1] >> 8 & 0xff;
    if (major != 1 || minor > 6)
        spirv_unsupported(t, "modules of SPIR-V version %u.%u", major, minor);

    t->id_count = t->words[3];
    if (t->id_count - 1 >= SPIRV_MAX_IDS)
        spirv_invalid(t, "the id bound, %u, is not between 1 and %d", t->id_count, SPIRV_MAX_IDS);
    t->ids = ARENA_ZEROED(t->arena, spirv_id, t->id_count);

    uint32_t guess = MIN(t->id_count, 128);
    ARRAY_RESERVE(t->arena, &t->decorations, guess);
    ARRAY_RESERVE(t->arena, &t->globals, guess);
    ARRAY_RESERVE(t->arena, &t->effects, guess);
}

static void read_import(spirv_translator *t)
{
    static const char non_semantic[] = "NonSemantic.";
    spirv_id_kind kind = SPIRV_ID_UNKNOWN_SET;
    char name[48];

    spirv_read_string(t, t->inst, 2, name, sizeof name);
    if (!strcmp(name, "GLSL.std.450"))
        kind = SPIRV_ID_GLSL_SET;
    else if (!strcmp(name, "NonSemantic.Shader.DebugInfo.100"))
        kind = SPIRV_ID_DEBUG_SET;
    else if (!strncmp(name, non_semantic, sizeof non_semantic - 1) || strstr(name, "DebugInfo"))
        kind = SPIRV_ID_IGNORED_SET;
    spirv_declare(t, spirv_word(t, 1), kind)->declaration = t->inst;
}

static void read_memory_model(spirv_translator *t)
{
    uint32_t addressing = spirv_word(t, 1);
    if (addressing != SpvAddressingModelLogical &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        spirv_unsupported(t, "OpenCL's addressing models");
}

static bool shows_subgroups(uint32_t capability)
{
    return (capability >= SpvCapabilityGroupNonUniform &&
            capability <= SpvCapabilityGroupNonUniformQuad) ||
           capability == SpvCapabilityGroups || capability == SpvCapabilitySubgroupBallotKHR ||
           capability == SpvCapabilitySubgroupVoteKHR ||
           capability == SpvCapabilityGroupNonUniformRotateKHR ||
           capability == SPIRV_CAPABILITY_COOPERATIVE_MATRIX;
}

/* Capabilities and extensions are not judged: what counts is what the entry point uses. */
static void read_declaration(spirv_translator *t)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpNop:
    case SpvOpExtension:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpDecorationGroup:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS: break;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpExtInst: spirv_read_source_instruction(t); break;
    case SpvOpCapability: t->reflection->uses_subgroups |= shows_subgroups(spirv_word(t, 1)); break;
    case SpvOpExtInstImport: read_import(t); break;
    case SpvOpMemoryModel: read_memory_model(t); break;
    case SpvOpEntryPoint: ARRAY_PUSH(t->arena, &t->entry_points, t->inst); break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: ARRAY_PUSH(t->arena, &t->modes, t->inst); break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: spirv_read_decoration(t); break;
    case SpvOpVariable: spirv_read_variable(t, 0); break;
    default:
        if (!spirv_read_constant(t) && !spirv_read_type(t))
            spirv_unsupported(t, "declarations with this opcode");
    }
}

void spirv_read_module(spirv_translator *t)
{
    take_words(t);
    read_header(t);
    for (const uint32_t *at = t->words + HEADER_WORDS; at != t->end;) {
        spirv_seek(t, at);
        if (spirv_opcode(at) == SpvOpFunction) {
            at = spirv_index_function(t);
        } else {
            read_declaration(t);
            at += spirv_length(at);
        }
    }
    t->inst = NULL;
}
