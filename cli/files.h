/* Reading and writing files. Any of these fails with one line that names the file. */
#ifndef WAVEC_CLI_FILES_H
#define WAVEC_CLI_FILES_H

#include "cli.h"

#include <stdio.h>

/* From malloc, with a NUL after the last byte. */
typedef struct cli_bytes {
    char *data;
    size_t size;
} cli_bytes;

/* "-" is the standard input. */
cli_bytes cli_read_file(const char *path);

/* The same as UTF-8 without a byte order mark, if it has one of UTF-8 or of UTF-16. */
cli_bytes cli_read_text(const char *path);
cli_bytes cli_decode_text(cli_bytes raw, const char *path); /* takes the bytes over */

/* Closing the stream sets the bytes to what was written. */
FILE *cli_open_memory(cli_bytes *bytes);
void cli_close_memory(FILE *stream);

/* A file without a name, so that no way of ending leaves it behind. Reading it closes it. */
FILE *cli_open_temporary(void);
cli_bytes cli_read_temporary(FILE *file);

bool cli_is_folder(const char *path);

/* In any letter case. The extension includes its dot. */
bool cli_has_extension(const char *path, const char *extension);
bool cli_has_any_extension(const char *path, const char *const *extensions); /* up to a null */
const char *cli_base_name(const char *path);

/* write_files.c */

typedef struct cli_output {
    const char *path; /* "-" is the standard output */
    const void *data;
    size_t size;
} cli_output;

/* Each file appears whole, and none does unless all could be written. */
void cli_write_files(const cli_output *outputs, size_t count);
void cli_write_file(const char *path, const void *data, size_t size);

/* Makes the folders that lead to a file. */
void cli_make_parents(const char *path);

/* list_files.c */

typedef struct cli_found_file {
    char *path;
    const char *name; /* the part of the path below the folder that was named, or its last part */
} cli_found_file;

typedef struct cli_file_list {
    cli_found_file *items;
    size_t count;
} cli_file_list;

/* The files that are named, and in order of name those under each folder that have one of the
 * extensions, whose list ends with null. There is at least one. */
cli_file_list cli_list_files(const cli_arguments *arguments, const char *const *extensions);
void cli_free_file_list(cli_file_list *list);

#endif
