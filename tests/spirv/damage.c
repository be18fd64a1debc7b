/* However the project's own test modules are damaged, the front end refuses them in one line, or
 * makes IR that the validator accepts.
 *
 * test_spirv_damage [MUTANTS] tries more of them for each module. */
#include "harness.h"
#include "matrix_shader.h"
#include "programs.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

static uint32_t mutants = 300;

/* The start of the instruction that holds a random word, half the time in the last third. */
static size_t pick_instruction(module m, uint64_t *random)
{
    size_t first = random_below(random, 2) ? m.count * 2 / 3 : HEADER_WORDS;
    size_t word = first + random_below(random, (uint32_t)(m.count - first));
    size_t at = HEADER_WORDS;
    while (at + (m.words[at] >> 16) <= word)
        at += m.words[at] >> 16;
    return at;
}

static uint32_t *pick_operand(module m, size_t at, uint64_t *random)
{
    uint32_t length = m.words[at] >> 16;
    return m.words + at + (length > 1 ? 1 + random_below(random, length - 1) : 0);
}

/* Keeps the instructions' lengths, so that the damage gets past the first checks. */
static void damage_meaning(module m, uint64_t *random)
{
    static const uint32_t extremes[] = {0, 1, 2, 8, 16, 64, 255, 4096, 0x7fffffff, 0xffffffff};
    size_t at = pick_instruction(m, random);
    size_t other = pick_instruction(m, random);
    uint32_t *operand = pick_operand(m, at, random);
    uint32_t length = m.words[at] & 0xffff0000;

    if (operand == m.words + at)
        return;
    switch (random_below(random, 6)) {
    case 0: *operand = random_below(random, m.words[BOUND_WORD]); break;
    case 1: *operand += random_below(random, 9) - 4; break;
    case 2: *operand = extremes[random_below(random, COUNT_OF(extremes))]; break;
    case 3: *operand = *pick_operand(m, other, random); break;
    case 4: m.words[at] = length | (m.words[other] & 0xffff); break;
    default: m.words[at] = length | ((m.words[at] + random_below(random, 17) - 8) & 0xffff);
    }
}

static void damage_framing(module *m, uint64_t *random)
{
    uint32_t word = random_below(random, (uint32_t)m->count);
    if (random_below(random, 2))
        m->count = word;
    else
        m->words[word] ^= 1u << random_below(random, word == BOUND_WORD ? 16 : 32);
}

static void try_mutant(module original, const char *path, uint32_t seed)
{
    uint64_t random = seed * 0x9e3779b97f4a7c15u;
    module m = {ARENA_NEW(lasting_arena(), uint32_t, original.count), original.count};

    memcpy(m.words, original.words, 4 * m.count);
    for (uint32_t i = random_below(&random, 3) / 2; i < 2 && seed % 8; i++)
        damage_meaning(m, &random);
    if (seed % 8 == 0)
        damage_framing(&m, &random);
    ARENA_POISON(m.words + m.count, 4 * (original.count - m.count));

    translation result = try_translating(m, (spirv_options){.unroll_loops = seed % 3});
    if (result.status > WAVEC_UNSUPPORTED || strchr(result.message, '\n'))
        fail_msg("mutant %u of %s: %s", seed, path, result.message);
}

static void try_mutants(module original, const char *name)
{
    translated(original, (spirv_options){.unroll_loops = true});
    for (uint32_t seed = 0; seed < mutants; seed++) {
        arena_mark mark = arena_save(lasting_arena());
        try_mutant(original, name, seed);
        arena_restore(lasting_arena(), mark);
    }
}

static module random_control_flow(uint64_t seed)
{
    static const char *const to_phis[] = {"--ssa-rewrite", "--merge-blocks", "--strip-debug", NULL};
    text source = {.arena = lasting_arena()};

    text_printf(&source, "#version 450\nlayout(binding = 0) buffer Data { uint x; };\n%s",
                program_globals);
    program_print(program_generate(seed), "p", &source);
    text_append(&source, "void main() { x = p(x); }\n");
    return optimized(from_glsl(text_string(&source)), to_phis);
}

static void damaged_modules_are_refused_or_valid(void **state)
{
    glob_t files;
    (void)state;
    assert_int_equal(glob(TESTS_DIR "/shaders/spirv/*", 0, NULL, &files), 0);
    assert_int_equal(glob(TESTS_DIR "/spirv/*.comp", GLOB_APPEND, NULL, &files), 0);
    assert_int_equal(glob(TESTS_DIR "/spirv/stages/*", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        try_mutants(from_file(files.gl_pathv[i]), files.gl_pathv[i]);
    globfree(&files);
    try_mutants(matrix_shader(BFLOAT, BFLOAT, false), "matrices of bfloats");
    try_mutants(matrix_shader(SIGNED_BYTE, WORD, true), "matrices of bytes");
    for (uint64_t seed = 1; seed <= 3; seed++)
        try_mutants(random_control_flow(seed * 0x9e3779b97f4a7c15u), "random control flow");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_modules_are_refused_or_valid)};
    if (argc > 1)
        mutants = (uint32_t)strtoul(argv[1], NULL, 10);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
