#include "harness.h"

#include "ir/interpreter/interpreter.h"
#include "ir/text.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static failure trouble;
static arena lasting, compile_arena, scratch;

arena *lasting_arena(void)
{
    if (!lasting.failure) {
        arena_init(&lasting, NULL, &trouble);
        arena_init(&compile_arena, NULL, &trouble);
        arena_init(&scratch, NULL, &trouble);
    }
    return &lasting;
}

enum { MAX_WORDS = 32, PATH_SIZE = 32 };

static FILE *temporary(char path[PATH_SIZE])
{
    FILE *file = tmpfile();
    assert_non_null(file);
    snprintf(path, PATH_SIZE, "/dev/fd/%d", fileno(file));
    return file;
}

/* Runs `command INPUT -o OUTPUT`. */
static module run_tool(const char *const *command, const char *input)
{
    const char *words[MAX_WORDS] = {0};
    char path[PATH_SIZE];
    FILE *output = temporary(path);
    size_t count = 0;
    pid_t child;
    int status;

    while (*command)
        words[count++] = *command++;
    memcpy(words + count, (const char *[]){input, "-o", path}, 3 * sizeof *words);
    assert_int_equal(posix_spawnp(&child, words[0], NULL, NULL, (char **)words, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status)
        fail_msg("%s failed", words[0]);

    assert_int_equal(fseek(output, 0, SEEK_END), 0);
    module m = {.count = (size_t)ftell(output) / 4};
    m.words = ARENA_NEW(lasting_arena(), uint32_t, m.count);
    assert_int_equal(fseek(output, 0, SEEK_SET), 0);
    assert_int_equal(fread(m.words, 4, m.count, output), m.count);
    fclose(output);
    return m;
}

static module run_tool_on(const char *const *command, const void *bytes, size_t size)
{
    char path[PATH_SIZE];
    FILE *input = temporary(path);

    assert_int_equal(fwrite(bytes, 1, size, input), size);
    assert_int_equal(fseek(input, 0, SEEK_SET), 0);
    module m = run_tool(command, path);
    fclose(input);
    return m;
}

#define GLSLANG "glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-S", "comp"

static const char *const glsl_compiler[] = {GLSLANG, NULL};
static const char *const hlsl_compiler[] = {GLSLANG, "-D", "-e", "main", NULL};
static const char *const assembler[] = {"spirv-as", "--target-env", "vulkan1.3", NULL};

module from_glsl(const char *source)
{
    return run_tool_on(glsl_compiler, source, strlen(source));
}

module from_assembly(const char *source)
{
    return run_tool_on(assembler, source, strlen(source));
}

module from_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!strcmp(extension, ".spvasm"))
        return run_tool(assembler, path);
    return run_tool(strcmp(extension, ".hlsl") ? glsl_compiler : hlsl_compiler, path);
}

module optimized(module m, const char *const *passes)
{
    const char *command[MAX_WORDS] = {"spirv-opt"};
    for (size_t i = 0; passes[i]; i++)
        command[1 + i] = passes[i];
    return run_tool_on(command, m.words, 4 * m.count);
}

translation try_translating(module m, spirv_options options)
{
    static const ir_target target = {.wave_size = 32, .has_16bit_alu = true};
    static ir_function f;
    static spirv_reflection reflection;
    static spirv_options given;

    lasting_arena();
    arena_reset(&compile_arena);
    arena_reset(&scratch);
    given = options;
    if (!given.bytes) {
        given.bytes = m.words;
        given.size = 4 * m.count;
    }
    reflection = (spirv_reflection){0};
    if (setjmp(trouble.unwind))
        return (translation){.status = trouble.status, .message = trouble.message};
    ir_function_init(&f, &compile_arena, &scratch, &target);
    spirv_translate(&given, &f, &reflection);
    ir_validate(&f);
    return (translation){.message = "", .f = &f, .reflection = reflection};
}

ir_function *translated(module m, spirv_options options)
{
    translation result = try_translating(m, options);
    if (result.status != WAVEC_OK)
        fail_msg("%s", result.message);
    return result.f;
}

void interpret(const ir_function *f, uint32_t groups, void *buffer, size_t size)
{
    ir_buffer bound = {.size = (uint32_t)size, .bytes = buffer};
    if (setjmp(trouble.unwind))
        fail_msg("%s", trouble.message);
    ir_interpret(f, &(ir_dispatch){.groups = {groups, 1, 1}, .buffers = &bound, .buffer_count = 1});
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 32) * limit >> 32);
}
