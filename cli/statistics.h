/* Prints a shader's statistics, for people and for scripts. */
#ifndef WAVEC_CLI_STATISTICS_H
#define WAVEC_CLI_STATISTICS_H

#include "cli.h"

#include <stdio.h>

typedef enum cli_statistics_format {
    CLI_STATS_TEXT,
    CLI_STATS_JSON,
    CLI_STATS_CSV,
    CLI_STATS_RGA,
    CLI_STATS_NONE
} cli_statistics_format;

typedef struct cli_statistics {
    const char *file;
    const wavec_shader *shader; /* null if the code came from elsewhere */
    const char *kernel;         /* null unless the file may hold several */
    const wavec_target *target;
    uint32_t wave_size;
    uint32_t workgroup_size[3]; /* zero if unknown */
    const wavec_statistic *items;
    uint32_t count;
    double compile_us; /* 0 if nothing was compiled */
} cli_statistics;

extern const cli_option cli_statistics_options[]; /* --stats, --fail-if */

/* Also checks the form of each --fail-if. */
cli_statistics_format cli_read_statistics_format(const cli_arguments *arguments);

/* One line that says which shader this is. */
void cli_print_heading(FILE *out, const cli_statistics *s);

/* The tables start with one line of column names. */
void cli_print_statistics(const cli_statistics *rows, size_t count, cli_statistics_format format);

/* Reports each --fail-if that holds, and returns whether there was none. */
bool cli_meets_budget(const cli_arguments *arguments, const cli_statistics *statistics);

/* To the standard error. */
void cli_print_warnings(const char *file, const wavec_shader *shader);

/* Null if it is unknown. */
const wavec_statistic *cli_find_statistic(const cli_statistics *statistics, const char *name);

#endif
