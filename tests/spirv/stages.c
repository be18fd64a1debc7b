/* Translates the graphics shaders in two folders, and reads the IR as their comments ask:
 *
 *     // has: TEXT      it comes after the last such text
 *     // lacks: TEXT    it comes nowhere
 *     // error: TEXT    the shader is refused with these words
 *
 * In what is looked for, a value is just `%`, and `|` is the start of a line. */
#include "harness.h"

#include "ir/text.h"
#include "opt/opt.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

static const char *print(const ir_function *f)
{
    text out = {.arena = lasting_arena()};
    ir_print(f, &out);
    return text_string(&out);
}

static const char *without_numbers(const char *ir)
{
    char *plain = arena_alloc(lasting_arena(), strlen(ir) + 1), *to = plain;
    for (; *ir; ir++) {
        if (!isdigit((unsigned char)*ir) || to[-1] != '%')
            *to++ = (char)(*ir == '\n' ? '|' : *ir);
    }
    *to = '\0';
    return plain;
}

static void check_round_trip(const ir_function *f, const char *ir)
{
    ir_function parsed;
    ir_function_init(&parsed, f->arena, f->scratch, &f->target);
    ir_parse(&parsed, (span){ir, strlen(ir)});
    assert_string_equal(print(&parsed), ir);
}

static const char *translate(const char *path)
{
    spirv_options options = {.unroll_loops = true, .is_multiview = strstr(path, "multiview")};
    translation result = try_translating(from_file(path), options);
    if (result.status != WAVEC_OK)
        return result.message;
    opt_remove_dead_code(result.f);
    check_round_trip(result.f, print(result.f));
    return print(result.f);
}

static const char *directive(const char *line, const char *name)
{
    const char *found = strstr(line, name);
    return found ? found + strlen(name) : NULL;
}

static void check_file(const char *path, const char *wanted_directive)
{
    const char *result = translate(path), *plain = without_numbers(result), *rest = plain;
    FILE *file = fopen(path, "r");
    char line[256];

    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *wanted = directive(line, wanted_directive),
                   *banned = directive(line, " lacks: ");
        const char *found = wanted ? strstr(rest, wanted) : NULL;
        if ((wanted && !found) || (banned && strstr(plain, banned)))
            fail_msg("%s: \"%s\" does not hold of\n%s", path, line, result);
        rest = found ? found + strlen(wanted) : rest;
    }
    fclose(file);
    assert_ptr_not_equal(rest, plain);
}

static void check_files(const char *pattern, const char *wanted_directive)
{
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        check_file(files.gl_pathv[i], wanted_directive);
    globfree(&files);
}

static void stages_translate(void **state)
{
    (void)state;
    check_files(TESTS_DIR "/spirv/stages/*", " has: ");
}

static void what_is_not_supported_is_named(void **state)
{
    (void)state;
    check_files(TESTS_DIR "/spirv/refused/*", " error: ");
}

static void a_stage_chooses_among_entry_points(void **state)
{
    module m = from_file(TESTS_DIR "/spirv/stages/initializers.spvasm");

    (void)state;
    const char *ir = print(translated(m, (spirv_options){.stage = WAVEC_STAGE_FRAGMENT}));
    assert_non_null(strstr(ir, ".stage fragment"));
    assert_null(strstr(ir, "store_output"));
    assert_string_equal(try_translating(m, (spirv_options){.stage = WAVEC_STAGE_GEOMETRY}).message,
                        "the module has no geometry shader");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_translate),
        cmocka_unit_test(what_is_not_supported_is_named),
        cmocka_unit_test(a_stage_chooses_among_entry_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
