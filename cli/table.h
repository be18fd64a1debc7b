/* A CSV file, as wavec or Mesa writes it or as a spreadsheet saves it again. */
#ifndef WAVEC_CLI_TABLE_H
#define WAVEC_CLI_TABLE_H

#include "files.h"

typedef struct cli_row {
    char **cells; /* trimmed, and at least one for each column */
    size_t count;
    size_t line;
} cli_row;

typedef struct cli_table {
    const char *path;
    char separator;
    cli_row header;
    cli_row *rows; /* none is empty */
    size_t row_count;
    char *text; /* that the cells lie in */
} cli_table;

/* The header is the first line that names this column, in any letter case. It also shows whether
 * commas, semicolons or tabs divide the cells. */
cli_table cli_read_table(const char *path, const char *column);
void cli_free_table(cli_table *table);

/* SIZE_MAX if there is none. */
size_t cli_find_column(const cli_table *table, const char *name);

/* A whole number, perhaps with groups of thousands, decimal places or an exponent. */
bool cli_parse_count(const char *cell, double *count);

#endif
