/* The man page, in roff. */
#include "manual.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Up to the end of the line, which it returns. What is printed can be pasted into a shell. */
static const char *print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text && *text != '\n'; text++) {
        switch (*text) {
        case '-': fputs("\\-", stdout); break;
        case '\\': fputs("\\e", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        default: putchar(*text);
        }
    }
    return text;
}

static void print_line(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(text);
    puts(after);
}

static void print_usage(const cli_command *command)
{
    const char *form = command->usage;
    do {
        print_line("\\fBwavec ", command->name, "\\fR");
        form = print_text(form);
        puts("\n.br");
    } while (*form++);
}

static void print_option(const cli_option *option)
{
    fputs(".TP\n\\fB", stdout);
    print_text(cli_dashes(option->name));
    print_text(option->name);
    print_line(option->value && !cli_value_is_optional(option) ? " \\fI" : "\\fI",
               option->value ? option->value : "", "\\fR");
    print_line("", option->help, "");
}

/* An indented line is an example, and keeps its shape. */
static void print_details(const char *line)
{
    puts(".PP");
    do {
        bool is_example = *line == ' ';
        if (*line == '\n') {
            puts(".PP");
            continue;
        }
        fputs(is_example ? ".EX\n" : "", stdout);
        line = print_text(line);
        puts(is_example ? "\n.EE" : "");
    } while (*line++);
}

static void print_command(const cli_command *command)
{
    print_line(".SS ", command->name, "");
    print_usage(command);
    printf(".PP\n%c", toupper((unsigned char)command->summary[0]));
    print_line("", command->summary + 1, ".");
    cli_option_list options = cli_list_options(command);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i]->help && strcmp(options.items[i]->name, "help") != 0)
            print_option(options.items[i]);
    }
    if (command->details)
        print_details(command->details);
}

void manual_print_page(void)
{
    puts(".nr HY 0\n.TH WAVEC 1 \"\" \"wavec " WAVEC_VERSION "\"\n.ad l\n"
         ".SH NAME\nwavec \\- compile SPIR-V to AMD GPU machine code\n"
         ".SH SYNOPSIS\n\\fBwavec\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR]...\n.br\n"
         "\\fBwavec\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n"
         "\\fBwavec \\-\\-version\\fR\n"
         ".SH DESCRIPTION\n" CLI_DESCRIPTION);
    for (const cli_command *const *command = cli_commands; *command; command++) {
        print_line(".TP 14\n\\fB", (*command)->name, "\\fR");
        print_line("", (*command)->summary, "");
    }
    puts(".SH COMMANDS");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(*command);
    puts(".SH EXIT STATUS\n" CLI_EXIT_STATUSES "\n"
         ".SH SEE ALSO\nThe full manual is in \\fIshare/doc/wavec\\fR, under the prefix of the "
         "installation.");
}
