#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_overview(FILE *out)
{
    fputs("Usage: wavec COMMAND [ARGUMENT]...\n\n" CLI_DESCRIPTION "\n\n", out);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-13s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'wavec COMMAND --help' says more, and 'wavec --version' gives the version.\n"
          "Exit status: " CLI_EXIT_STATUSES "\n",
          out);
}

static const cli_command *find_command(const char *name)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (!strcmp(name, (*command)->name))
            return *command;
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
