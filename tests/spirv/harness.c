#include "harness.h"

#include "ir/interpreter/interpreter.h"
#include "ir/matrix.h"
#include "ir/text.h"
#include "tools/filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

enum { MAX_WORDS = 16, MAX_FILE_SIZE = 1 << 16 };

static module run_tool_on(const char *const *command, const void *bytes, size_t size)
{
    void *output = filter_through(command, bytes, &size);
    module m = {memcpy(arena_alloc(lasting_arena(), size), output, size), size / 4};
    free(output);
    return m;
}

#define GLSLANG "glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-S"

static const char *const glsl_compiler[] = {GLSLANG, "comp", NULL};
static const char *const hlsl_compiler[] = {GLSLANG, "comp", "-D", "-e", "main", NULL};

module from_glsl(const char *source)
{
    return run_tool_on(glsl_compiler, source, strlen(source));
}

module from_assembly(const char *source)
{
    return run_tool_on(spirv_assembler, source, strlen(source));
}

module from_file(const char *path)
{
    static char source[MAX_FILE_SIZE];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(source, 1, sizeof source, file);
    fclose(file);
    assert_true(size < sizeof source);

    const char *extension = strrchr(path, '.');
    if (!strcmp(extension, ".spvasm"))
        return run_tool_on(spirv_assembler, source, size);
    if (!strcmp(extension, ".hlsl"))
        return run_tool_on(hlsl_compiler, source, size);
    return run_tool_on((const char *const[]){GLSLANG, extension + 1, NULL}, source, size);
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
    static const ir_target target = {
        .wave_size = 32, .has_16bit_alu = true, .matrix_unit = IR_WMMA_REPLICATED};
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
