/* wavec asm and wavec disasm */
#include "code_format.h"
#include "input.h"
#include "options.h"
#include "wavec_asm.h"

#include <stdlib.h>
#include <string.h>

static const cli_option asm_options[] = {
    {"format", "raw|elf|hsaco", "what to write; by default the extension of the output decides"},
    {"o", "FILE", "where the output goes"},
    {0},
};

static const cli_option disasm_options[] = {
    {"raw", NULL, "the input is bare machine code, whatever its name"},
    {"o", "FILE", "where the listing goes, instead of the standard output"},
    {0},
};

static wavec_format choose_format(const cli_arguments *arguments, const char *path)
{
    if (!strcmp(path, "-") && !cli_value(arguments, "format"))
        return WAVEC_FORMAT_RAW;
    cli_code_format format = cli_choose_code_format(arguments, path, CLI_CODE_RAW);
    if (format == CLI_CODE_ASM)
        cli_fail(CLI_USAGE, "asm writes raw, elf or hsaco, and not assembly");
    return (wavec_format)format;
}

static wavec_asm_options read_options(const cli_arguments *arguments, wavec_format format)
{
    return (wavec_asm_options){sizeof(wavec_asm_options), cli_target(arguments, false),
                               cli_wave_size(arguments), format};
}

static int run_asm(const cli_arguments *arguments)
{
    const char *source_path = cli_only_file(arguments), *path = cli_required_value(arguments, "o");
    wavec_asm_options options = read_options(arguments, choose_format(arguments, path));
    cli_bytes source = cli_read_text(source_path);
    if (memchr(source.data, 0, source.size))
        cli_fail(CLI_BAD_INPUT, "%s: this is a binary file, not assembly", source_path);

    wavec_context *context = cli_create_context();
    const uint8_t *output;
    size_t size;
    cli_check(context, wavec_assemble(context, source.data, source.size, &options, &output, &size),
              source_path);
    cli_write_file(path, output, size);
    wavec_destroy_context(context);
    free(source.data);
    return CLI_SUCCESS;
}

static int run_disasm(const cli_arguments *arguments)
{
    const char *input_path = cli_only_file(arguments), *path = cli_value(arguments, "o"), *listing;
    cli_input input = cli_value(arguments, "raw")
                          ? (cli_input){input_path, CLI_INPUT_RAW, cli_read_file(input_path)}
                          : cli_read_input(input_path);
    if (input.kind != CLI_INPUT_RAW && input.kind != CLI_INPUT_OBJECT)
        cli_fail(CLI_BAD_INPUT,
                 "%s: not an object file; bare machine code needs --raw or the extension .bin",
                 input_path);
    wavec_asm_options options =
        read_options(arguments, input.kind == CLI_INPUT_RAW ? WAVEC_FORMAT_RAW : WAVEC_FORMAT_ELF);

    wavec_context *context = cli_create_context();
    cli_check(context,
              wavec_disassemble(context, input.bytes.data, input.bytes.size, &options, &listing),
              input_path);
    cli_write_file(path ? path : "-", listing, strlen(listing));
    wavec_destroy_context(context);
    free(input.bytes.data);
    return CLI_SUCCESS;
}

const cli_command cli_asm_command = {
    .name = "asm",
    .summary = "assemble a file in LLVM's syntax",
    .usage = "FILE -o FILE [OPTION]...",
    .details =
        "The target and the wave size may come from .amdgcn_target and .amdhsa_kernel instead.\n"
        "An output named .hsaco or .co is a code object, .elf or .o a Mesa object, any other raw.",
    .options = {asm_options, cli_target_options},
    .run = run_asm,
};

const cli_command cli_disasm_command = {
    .name = "disasm",
    .summary = "print machine code as assembly",
    .usage = "FILE [OPTION]...",
    .details = "FILE is an ELF object, an offload bundle, or bare code in a .bin file, which "
               "needs\n--target.",
    .options = {disasm_options, cli_target_options},
    .run = run_disasm,
};
