#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const commands[] = {
#define CLI_COMMAND(name) &cli_##name##_command,
#include "commands.def"
#undef CLI_COMMAND
};

static void print_overview(FILE *out)
{
    fputs("Usage: wavec COMMAND [ARGUMENT]...\n\n"
          "A compiler from SPIR-V to AMD GPU machine code, and the tools around it.\n\n",
          out);
    for (size_t i = 0; i < CLI_COUNT_OF(commands); i++)
        fprintf(out, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'wavec COMMAND --help' says more, and 'wavec --version' gives the version.\n"
          "Exit status: 0 success; 1 bad or unsupported input, or findings; 2 usage; 3 a fault in "
          "wavec.\n",
          out);
}

static const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < CLI_COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i]->name))
            return commands[i];
    }
    cli_fail(CLI_USAGE, "unknown command '%s'; see 'wavec --help'", name);
}

static int run_command(int argc, char **argv)
{
    const cli_command *command = find_command(argv[0]);
    cli_arguments arguments = cli_parse_arguments(command, argc, argv);
    int status = command->run(&arguments);
    free(arguments.options);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return CLI_USAGE;
    }
    int status = CLI_SUCCESS;
    if (!strcmp(argv[1], "help") && argc == 3)
        status = run_command(2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_overview(stdout);
    else if (!strcmp(argv[1], "--version"))
        printf("wavec %s\n", wavec_version());
    else
        status = run_command(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout))
        cli_fail(CLI_BAD_INPUT, "cannot write the output: %s", strerror(errno));
    return status;
}
