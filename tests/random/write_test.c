/* Writes a trial as SPIR-V assembly, with the directives that tests/shaders reads. */
#include "tools/filter.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>

enum { VALUES_PER_LINE = 7 };

void describe_configuration(const trial *t, char *text, size_t size)
{
    static const char *const levels[] = {[WAVEC_O2] = "", [WAVEC_O0] = " -O0", [WAVEC_O3] = " -O3"};
    char choices[32] = "";
    if (t->choices)
        snprintf(choices, sizeof choices, ", with api_choice %#x", t->choices);
    snprintf(text, size, "--target %s --wave %u%s%s%s%s%s", t->target, t->wave_size,
             levels[t->level], t->abi == WAVEC_ABI_HSA ? " --abi hsa" : "",
             t->flags & WAVEC_STARVE_REGISTERS ? " --starve-registers" : "",
             t->flags & WAVEC_ROBUST_BUFFERS ? " --robust" : "", choices);
}

/* -1 if any of its bits may be either. */
static int64_t word_at(const contents *c, uint32_t offset, bool is_expected)
{
    uint32_t bits, open_bits;
    memcpy(&bits, c->bytes + offset, sizeof bits);
    memcpy(&open_bits, c->open_bits + offset, sizeof open_bits);
    return is_expected && open_bits ? -1 : (int64_t)bits;
}

static void write_values(FILE *file, const char *directive, const contents *c, bool is_expected)
{
    for (uint32_t at = 0, written = 0, run; at < c->size; at += 4 * run, written++) {
        int64_t word = word_at(c, at, is_expected);
        for (run = 1; at + 4 * run < c->size && word_at(c, at + 4 * run, is_expected) == word;)
            run++;
        if (written % VALUES_PER_LINE == 0)
            fprintf(file, "\n; %s", directive);
        if (word < 0)
            fputs(" _", file);
        else
            fprintf(file, word < 10 ? " %u" : " %#x", (uint32_t)word);
        if (run > 1)
            fprintf(file, "*%u", run);
    }
}

static void write_directives(FILE *file, const trial *t, const module *m)
{
    const program *p = t->program;
    char text[128];
    describe_configuration(t, text, sizeof text);
    fprintf(file, "; Generated for %s.", text);
    if (m->sees_subgroup)
        fprintf(file, "\n; wave: %u", t->wave_size);
    if (p->groups > 1)
        fprintf(file, "\n; groups: %u", p->groups);
    ARRAY_EACH (variable *, v, &p->variables) {
        if (!is_buffer(*v) || !(m->variable_ids[(*v)->index] || *v == p->output))
            continue;
        contents initial = initial_contents(p, *v);
        snprintf(text, sizeof text, "buffer: 0:%u =", (*v)->binding);
        write_values(file, (*v)->binding == PUSH ? "push:" : text, &initial, false);
    }
    contents expected;
    evaluate_program(p, t->wave_size, &expected);
    write_values(file, "expect: 0:0 =", &expected, true);
    fputc('\n', file);
}

bool write_test(const trial *t, const char *path)
{
    static const char *const disassembler[] = {"spirv-dis", "--no-header", "--no-indent", NULL};
    module m = emit_module(t->program);
    size_t size = m.words.count * sizeof(uint32_t);
    char *assembly = filter_through(disassembler, m.words.items, &size);
    FILE *file = fopen(path, "w");
    if (file) {
        write_directives(file, t, &m);
        fwrite(assembly, 1, size, file);
    }
    free(assembly);
    return file && fclose(file) == 0;
}
