/* What every command uses: its description, its arguments, and the way out.
 *
 * The program is short-lived, so whatever cannot go on ends it with cli_fail. */
#ifndef WAVEC_CLI_CLI_H
#define WAVEC_CLI_CLI_H

#include "wavec.h"

#define CLI_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#define CLI_COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { CLI_SUCCESS, CLI_BAD_INPUT, CLI_USAGE, CLI_INTERNAL_ERROR };

/* Of layouts, and of what --stats and check print for scripts. New keys and columns leave it alone:
 * it rises only if one that exists changes its meaning. */
enum { CLI_FORMAT_VERSION = 1 };
#define CLI_VERSION_KEY "format_version"
#define CLI_VERSION_COLUMN "Format version"

#define CLI_DESCRIPTION "A compiler from SPIR-V to AMD GPU machine code, and the tools around it."
#define CLI_EXIT_STATUSES                                                                          \
    "0 success; 1 bad or unsupported input, or findings; 2 usage; 3 a fault in wavec."

/* A table of options ends with one that has no name. */
typedef struct cli_option {
    const char *name;  /* "target" is --target, and "o" is -o */
    const char *value; /* what the help calls it: "FILE", "[=FORMAT]" if optional, or null */
    const char *help;
} cli_option;

typedef struct cli_given {
    const char *name, *value;
} cli_given;

typedef struct cli_arguments {
    char **files; /* all that is not an option */
    size_t file_count;
    cli_given *options;
    size_t option_count;
} cli_arguments;

typedef struct cli_command {
    const char *name;
    const char *summary;           /* one line, for the list of commands */
    const char *usage;             /* what follows the name; a line for each form */
    const char *details;           /* closes the command's help, or null */
    const cli_option *options[10]; /* tables, up to the first null */
    int (*run)(const cli_arguments *arguments);
} cli_command;

#define CLI_COMMAND(name) extern const cli_command cli_##name##_command;
#include "commands.def"
#undef CLI_COMMAND

extern const cli_command *const cli_commands[]; /* ends with null */

/* arguments.c */

enum { CLI_MAX_OPTIONS = 64 };

typedef struct cli_option_list {
    const cli_option *items[CLI_MAX_OPTIONS];
    size_t count;
} cli_option_list;

/* All of a command's tables, and --help. An option without help is not shown. */
cli_option_list cli_list_options(const cli_command *command);
const char *cli_dashes(const char *name);
bool cli_value_is_optional(const cli_option *option);

/* Prints the help and exits if that is asked for. argv[0] is the command's name. */
cli_arguments cli_parse_arguments(const cli_command *command, int argc, char **argv);

/* The last value given: "" for an option without one, null if the option is absent. */
const char *cli_value(const cli_arguments *arguments, const char *name);
const char *cli_required_value(const cli_arguments *arguments, const char *name);

/* Each value in turn, and then null. Start with a cursor of 0. */
const char *cli_next_value(const cli_arguments *arguments, const char *name, size_t *cursor);

/* The index of the value in a list that ends with null, or `absent`. */
int cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
               int absent);
uint64_t cli_number(const cli_arguments *arguments, const char *name, uint64_t least, uint64_t most,
                    uint64_t absent);

/* X[,Y[,Z]], where what is left out is 1. Returns whether the option was given. */
bool cli_dimensions(const cli_arguments *arguments, const char *name, uint32_t out[3]);

/* Reads a decimal or 0x number up to `most`, and moves past it. */
bool cli_scan_number(const char **text, uint64_t most, uint64_t *number);

const char *cli_only_file(const cli_arguments *arguments);

/* failure.c */

/* Prints "wavec: " and one line, and exits. */
_Noreturn void cli_fail(int status, const char *format, ...) CLI_PRINTF(2);

/* Unless the status is WAVEC_OK, fails with the file's name and the context's error. */
void cli_check(const wavec_context *context, wavec_status status, const char *file);

/* These never return null. The memory is zeroed. */
wavec_context *cli_create_context(void);
void *cli_allocate(size_t count, size_t size);
void *cli_resize(void *memory, size_t count, size_t size); /* but not what this adds */
char *cli_format(const char *format, ...) CLI_PRINTF(1);

#endif
