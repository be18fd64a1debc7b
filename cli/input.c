#include "input.h"

#include <string.h>
#include <strings.h>

const char *const cli_shader_extensions[] = {".spv",  ".comp", ".vert", ".tesc", ".tese",
                                             ".geom", ".frag", ".hlsl", NULL};

static bool starts_with(const cli_bytes *bytes, const char *magic)
{
    return bytes->size >= strlen(magic) && !memcmp(bytes->data, magic, strlen(magic));
}

/* Whether a mark is followed, after any blanks, by a word. */
static bool has_marked_word(const char *text, char mark, const char *word)
{
    while ((text = strchr(text, mark))) {
        text += 1 + strspn(text + 1, " \t");
        if (!strncasecmp(text, word, strlen(word)))
            return true;
    }
    return false;
}

static cli_input_kind recognise(const char *path, const cli_bytes *bytes)
{
    if (starts_with(bytes, "\x03\x02\x23\x07") || starts_with(bytes, "\x07\x23\x02\x03"))
        return CLI_INPUT_SPIRV;
    if (starts_with(bytes, "\177ELF") || starts_with(bytes, "__CLANG_OFFLOAD_BUNDLE__") ||
        starts_with(bytes, "CCOB"))
        return CLI_INPUT_OBJECT;
    if (cli_has_extension(path, ".bin"))
        return CLI_INPUT_RAW;
    if (cli_has_extension(path, ".s") || cli_has_extension(path, ".asm"))
        return CLI_INPUT_ASSEMBLY;
    if (has_marked_word(bytes->data, '#', "version"))
        return CLI_INPUT_GLSL;
    if (has_marked_word(bytes->data, '[', "numthreads") || cli_has_extension(path, ".hlsl"))
        return CLI_INPUT_HLSL;
    /* What is left are damaged shaders, which get the better message from their own reader. */
    if (cli_has_extension(path, ".spv"))
        return CLI_INPUT_SPIRV;
    if (cli_has_any_extension(path, cli_shader_extensions) || cli_has_extension(path, ".glsl"))
        return CLI_INPUT_GLSL;
    return CLI_INPUT_ASSEMBLY;
}

cli_input cli_read_input(const char *path)
{
    cli_bytes bytes = cli_read_file(path);
    if (!cli_has_extension(path, ".bin") &&
        (starts_with(&bytes, "\xff\xfe") || starts_with(&bytes, "\xfe\xff")))
        bytes = cli_decode_text(bytes, path);
    return (cli_input){path, recognise(path, &bytes), bytes};
}
