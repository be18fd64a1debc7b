/* The forms in which commands write machine code. */
#ifndef WAVEC_CLI_CODE_FORMAT_H
#define WAVEC_CLI_CODE_FORMAT_H

#include "files.h"

typedef enum cli_code_format {
    CLI_CODE_RAW = WAVEC_FORMAT_RAW,
    CLI_CODE_ELF = WAVEC_FORMAT_ELF,
    CLI_CODE_HSACO = WAVEC_FORMAT_HSACO,
    CLI_CODE_ASM
} cli_code_format;

/* What --format says, or else the output's extension, or else `usual`. The standard output, and no
 * output at all, stand for assembly. */
cli_code_format cli_choose_code_format(const cli_arguments *arguments, const char *output,
                                       cli_code_format usual);

const char *cli_code_format_name(cli_code_format format);
const char *cli_code_extension(cli_code_format format);

/* Has a compile give what the format needs. */
void cli_ask_for_code(cli_code_format format, wavec_options *options);
cli_output cli_code_output(cli_code_format format, const wavec_shader *shader, const char *path);

#endif
