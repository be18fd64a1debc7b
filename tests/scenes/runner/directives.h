/* The lines of state in a scene's file. */
#ifndef WAVEC_TESTS_SCENES_DIRECTIVES_H
#define WAVEC_TESTS_SCENES_DIRECTIVES_H

#include "scene.h"

enum { MAX_WORDS = 128 };

typedef struct reader {
    const char *path;
    uint32_t line;
    bool is_reference;
    scene *scene;
    pass *pass;
    bool lacks_fragment_shader;
    char *words[MAX_WORDS]; /* those of the line that have not been taken */
    uint32_t word_count;
} reader;

_Noreturn void reader_fail(const reader *r, const char *problem, const char *word);

/* Cuts the line up. */
void read_directive(reader *r, char *line);

/* Gives the pass what its directives left to the defaults. */
void finish_directives(reader *r);

#endif
