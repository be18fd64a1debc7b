/* Parses a command's arguments by its tables of options, and prints its help from them. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 32 };

static const cli_option help_options[] = {{"help", NULL, "show this help"}, {"h", NULL, NULL}, {0}};

static void add_table(cli_option_list *list, const cli_option *table)
{
    for (; table->name; table++) {
        if (list->count == CLI_MAX_OPTIONS)
            cli_fail(CLI_INTERNAL_ERROR, "a command has too many options");
        list->items[list->count++] = table;
    }
}

cli_option_list cli_list_options(const cli_command *command)
{
    cli_option_list options = {0};
    for (size_t i = 0; i < CLI_COUNT_OF(command->options) && command->options[i]; i++)
        add_table(&options, command->options[i]);
    add_table(&options, help_options);
    return options;
}

static bool is_short(const char *name)
{
    return !name[1];
}

const char *cli_dashes(const char *name)
{
    return is_short(name) ? "-" : "--";
}

bool cli_value_is_optional(const cli_option *option)
{
    return option->value && option->value[0] == '[';
}

static void print_option(const cli_option *option)
{
    bool spaced = option->value && !cli_value_is_optional(option);
    int width = printf("  %s%s%s%s", cli_dashes(option->name), option->name, spaced ? " " : "",
                       option->value ? option->value : "");
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const cli_command *command, const cli_option_list *options)
{
    const char *heading = "Usage:";
    for (const char *form = command->usage;; form++, heading = "      ") {
        int length = (int)strcspn(form, "\n");
        printf("%s wavec %s %.*s\n", heading, command->name, length, form);
        form += length;
        if (!*form)
            break;
    }
    printf("\n%c%s.\n\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
    for (size_t i = 0; i < options->count; i++) {
        if (options->items[i]->help)
            print_option(options->items[i]);
    }
    if (command->details)
        printf("\n%s\n", command->details);
}

typedef struct getopt_tables {
    char letters[2 * CLI_MAX_OPTIONS + 2];
    struct option words[CLI_MAX_OPTIONS + 1];
} getopt_tables;

static void fill_tables(const cli_option_list *options, getopt_tables *tables)
{
    char *letter = tables->letters;
    struct option *word = tables->words;
    *letter++ = ':';
    for (size_t i = 0; i < options->count; i++) {
        const cli_option *option = options->items[i];
        if (is_short(option->name)) {
            *letter++ = option->name[0];
            if (option->value)
                *letter++ = ':';
        } else {
            int takes = cli_value_is_optional(option) ? optional_argument
                        : option->value               ? required_argument
                                                      : no_argument;
            *word++ = (struct option){option->name, takes, NULL, FIRST_LONG_CODE + (int)i};
        }
    }
}

static const cli_option *find_option(const cli_option_list *options, int code)
{
    if (code >= FIRST_LONG_CODE)
        return options->items[code - FIRST_LONG_CODE];
    for (size_t i = 0; i < options->count; i++) {
        if (is_short(options->items[i]->name) && options->items[i]->name[0] == code)
            return options->items[i];
    }
    return NULL;
}

_Noreturn static void refuse_option(const cli_command *command, const cli_option_list *options,
                                    int code, const char *word)
{
    const cli_option *meant = find_option(options, optopt);
    if (meant)
        cli_fail(CLI_USAGE, "%s%s %s", cli_dashes(meant->name), meant->name,
                 code == ':' ? "needs a value" : "takes no value");
    char letter[] = {'-', (char)optopt, '\0'};
    cli_fail(CLI_USAGE, "unknown option %s; see 'wavec %s --help'", optopt ? letter : word,
             command->name);
}

/* getopt takes any unique prefix of a name. That would let a new option break an old script. */
static void refuse_abbreviation(const cli_command *command, const cli_option *option, char **argv)
{
    const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
    int length = (int)strcspn(word, "=");
    if ((size_t)length != strlen("--") + strlen(option->name))
        cli_fail(CLI_USAGE, "unknown option %.*s; 'wavec %s' has --%s", length, word, command->name,
                 option->name);
}

cli_arguments cli_parse_arguments(const cli_command *command, int argc, char **argv)
{
    cli_option_list options = cli_list_options(command);
    getopt_tables tables = {0};
    fill_tables(&options, &tables);

    cli_arguments arguments = {0};
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1;) {
        const cli_option *option = find_option(&options, code);
        if (!option)
            refuse_option(command, &options, code, argv[optind - 1]);
        if (code >= FIRST_LONG_CODE)
            refuse_abbreviation(command, option, argv);
        if (option == &help_options[0] || option == &help_options[1]) {
            print_help(command, &options);
            free(arguments.options);
            exit(CLI_SUCCESS);
        }
        arguments.options =
            cli_resize(arguments.options, arguments.option_count + 1, sizeof(cli_given));
        arguments.options[arguments.option_count++] =
            (cli_given){option->name, optarg ? optarg : ""};
    }
    arguments.files = argv + optind;
    arguments.file_count = (size_t)(argc - optind);
    return arguments;
}

const char *cli_next_value(const cli_arguments *arguments, const char *name, size_t *cursor)
{
    while (*cursor < arguments->option_count) {
        const cli_given *given = &arguments->options[(*cursor)++];
        if (!strcmp(given->name, name))
            return given->value;
    }
    return NULL;
}

const char *cli_value(const cli_arguments *arguments, const char *name)
{
    const char *last = NULL, *value;
    for (size_t cursor = 0; (value = cli_next_value(arguments, name, &cursor));)
        last = value;
    return last;
}

const char *cli_required_value(const cli_arguments *arguments, const char *name)
{
    const char *value = cli_value(arguments, name);
    if (!value)
        cli_fail(CLI_USAGE, "%s%s is required", cli_dashes(name), name);
    return value;
}

int cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
               int absent)
{
    const char *value = cli_value(arguments, name);
    if (!value)
        return absent;
    char list[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (!strcmp(value, choices[i]))
            return i;
        size_t length = strlen(list);
        const char *separator = !i ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list + length, sizeof list - length, "%s%s", separator, choices[i]);
    }
    cli_fail(CLI_USAGE, "%s%s takes %s, not '%s'", cli_dashes(name), name, list, value);
}

bool cli_scan_number(const char **text, uint64_t most, uint64_t *number)
{
    const char *start = *text;
    if (!isdigit((unsigned char)*start))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(start, &end, start[0] == '0' && (start[1] | 0x20) == 'x' ? 16 : 10);
    *text = end;
    return !errno && *number <= most;
}

uint64_t cli_number(const cli_arguments *arguments, const char *name, uint64_t least, uint64_t most,
                    uint64_t absent)
{
    const char *value = cli_value(arguments, name), *rest = value;
    uint64_t number = absent;
    if (value && (!cli_scan_number(&rest, most, &number) || *rest || number < least))
        cli_fail(CLI_USAGE, "%s%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                 cli_dashes(name), name, least, most, value);
    return number;
}

bool cli_dimensions(const cli_arguments *arguments, const char *name, uint32_t out[3])
{
    const char *value = cli_value(arguments, name), *rest = value;
    out[0] = out[1] = out[2] = 1;
    if (!value)
        return false;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t number;
        rest += strspn(rest, " ");
        if (!cli_scan_number(&rest, UINT32_MAX, &number))
            break;
        out[axis] = (uint32_t)number;
        if (!*rest)
            return true;
        if (*rest++ != ',')
            break;
    }
    cli_fail(CLI_USAGE, "--%s takes X,Y,Z, not '%s'", name, value);
}

const char *cli_only_file(const cli_arguments *arguments)
{
    if (!arguments->file_count)
        cli_fail(CLI_USAGE, "no file is named");
    if (arguments->file_count > 1)
        cli_fail(CLI_USAGE, "one file is wanted, but '%s' is a second", arguments->files[1]);
    return arguments->files[0];
}
