/* Source files and lines, from OpSource and OpLine or from NonSemantic.Shader.DebugInfo.100. Both
 * name a file by an OpString, and files are numbered as they are first named. */
#include "spirv/translator.h"

#include "base/bits.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

enum { MAX_FILES = 1 << (32 - SPIRV_LINE_BITS) };

static void append_string(spirv_translator *t, text *out, spirv_inst inst, uint32_t first_word)
{
    spirv_spend(t, spirv_length(inst));
    for (uint32_t i = 4 * first_word; i < 4 * spirv_length(inst); i++) {
        char byte = (char)(inst[i / 4] >> 8 * (i % 4));
        if (!byte)
            break;
        text_append_bytes(out, &byte, 1);
    }
}

static spirv_id *string_at(const spirv_translator *t, uint32_t id)
{
    spirv_id *info = spirv_id_at(t, id);
    if (info->kind != SPIRV_ID_STRING)
        spirv_invalid(t, "%%%u is not a string", id);
    return info;
}

/* Files beyond the limit share the last number. */
static uint32_t number_file(spirv_translator *t, spirv_id *name)
{
    if (name->file || t->file_count == MAX_FILES)
        return (name->file ? name->file : MAX_FILES) - 1;

    name->file = ++t->file_count;
    if (t->options->keep_sources) {
        text copy = {.arena = t->f->arena};
        append_string(t, &copy, name->declaration, 2);
        ARRAY_PUSH(t->f->arena, &t->reflection->sources, (spirv_source){text_string(&copy), NULL});
    }
    return name->file - 1;
}

static void begin_source(spirv_translator *t, uint32_t name)
{
    t->source_file = 1 + number_file(t, string_at(t, name));
    t->source_text = (text){.arena = t->f->arena};
}

static void continue_source(spirv_translator *t, spirv_inst inst, uint32_t word)
{
    if (!t->options->keep_sources || !t->source_file || word >= spirv_length(inst))
        return;
    append_string(t, &t->source_text, inst, word);
    t->reflection->sources.items[t->source_file - 1].text = text_string(&t->source_text);
}

static void set_line(spirv_translator *t, uint32_t file, uint32_t line)
{
    t->b->line = line ? file << SPIRV_LINE_BITS | MIN(line, (1u << SPIRV_LINE_BITS) - 1) : 0;
}

static void read_debug_instruction(spirv_translator *t)
{
    switch (spirv_word(t, 4)) {
    case NonSemanticShaderDebugInfo100DebugSource: {
        begin_source(t, spirv_word(t, 5));
        spirv_id *source = spirv_id_at(t, t->inst[2]);
        if (source->kind != SPIRV_ID_SOURCE)
            spirv_declare(t, t->inst[2], SPIRV_ID_SOURCE)->file = t->source_file;
        if (spirv_length(t->inst) > 6)
            continue_source(t, string_at(t, t->inst[6])->declaration, 2);
        break;
    }
    case NonSemanticShaderDebugInfo100DebugSourceContinued:
        continue_source(t, string_at(t, spirv_word(t, 5))->declaration, 2);
        break;
    case NonSemanticShaderDebugInfo100DebugLine: {
        const spirv_id *source = spirv_id_at(t, spirv_word(t, 5));
        uint32_t file = source->kind == SPIRV_ID_SOURCE ? source->file - 1 : 0;
        set_line(t, file, spirv_constant_operand(t, 6));
        break;
    }
    case NonSemanticShaderDebugInfo100DebugNoLine: t->b->line = 0; break;
    default: break;
    }
}

void spirv_read_source_instruction(spirv_translator *t)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpString:
        spirv_declare(t, spirv_word(t, 1), SPIRV_ID_STRING)->declaration = t->inst;
        break;
    case SpvOpSource:
        if (spirv_length(t->inst) > 3)
            begin_source(t, t->inst[3]);
        continue_source(t, t->inst, 4);
        break;
    case SpvOpSourceContinued: continue_source(t, t->inst, 1); break;
    case SpvOpLine:
        set_line(t, number_file(t, string_at(t, spirv_word(t, 1))), spirv_word(t, 2));
        break;
    case SpvOpNoLine: t->b->line = 0; break;
    default:
        if (spirv_id_at(t, spirv_word(t, 3))->kind == SPIRV_ID_DEBUG_SET)
            read_debug_instruction(t);
    }
}
