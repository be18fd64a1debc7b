/* The files that a GLSL or HLSL shader is made of. */
#ifndef WAVEC_CLI_SOURCES_H
#define WAVEC_CLI_SOURCES_H

#include "input.h"

#include <sys/stat.h>

typedef struct cli_include {
    size_t start, end; /* of the name between the quotes, in the text */
    size_t source;     /* the index of the file that it names */
} cli_include;

typedef struct cli_source {
    char *path;
    cli_bytes text;   /* UTF-8 without a byte order mark */
    bool is_as_saved; /* reading the path would give just that text */
    struct stat identity;
    size_t includer; /* the index of the first file to name it */
    cli_include *includes;
    size_t include_count;
} cli_source;

typedef struct cli_sources {
    cli_source *items; /* the shader comes first */
    size_t count;
} cli_sources;

/* Follows every #include whose file exists, even one that the preprocessor will skip. Reads -I. */
cli_sources cli_find_sources(const cli_input *shader, const cli_arguments *arguments);
void cli_free_sources(cli_sources *sources);

#endif
