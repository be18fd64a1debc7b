#include "code_format.h"

#include <string.h>

static const char *const names[] = {"raw", "elf", "hsaco", "asm", NULL};

/* The first of each is the one that is written. */
static const char *const extensions[][3] = {
    [CLI_CODE_RAW] = {".bin"},
    [CLI_CODE_ELF] = {".o", ".elf"},
    [CLI_CODE_HSACO] = {".hsaco", ".co"},
    [CLI_CODE_ASM] = {".s", ".asm"},
};

static cli_code_format format_of_path(const char *path, cli_code_format usual)
{
    if (!path || !strcmp(path, "-"))
        return CLI_CODE_ASM;
    for (cli_code_format format = CLI_CODE_RAW; format <= CLI_CODE_ASM; format++) {
        if (cli_has_any_extension(path, extensions[format]))
            return format;
    }
    return usual;
}

cli_code_format cli_choose_code_format(const cli_arguments *arguments, const char *output,
                                       cli_code_format usual)
{
    return (cli_code_format)cli_choice(arguments, "format", names,
                                       (int)format_of_path(output, usual));
}

const char *cli_code_format_name(cli_code_format format)
{
    return names[format];
}

const char *cli_code_extension(cli_code_format format)
{
    return extensions[format][0];
}

void cli_ask_for_code(cli_code_format format, wavec_options *options)
{
    if (format == CLI_CODE_ASM)
        options->flags |= WAVEC_WANT_LISTING;
    else
        options->format = (wavec_format)format;
}

cli_output cli_code_output(cli_code_format format, const wavec_shader *shader, const char *path)
{
    if (format == CLI_CODE_ASM)
        return (cli_output){path, shader->listing, strlen(shader->listing)};
    if (format == CLI_CODE_RAW)
        return (cli_output){path, shader->binary, shader->binary_bytes};
    return (cli_output){path, shader->object, shader->object_bytes};
}
