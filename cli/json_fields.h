/* Reads the fields of a JSON object. Whatever is wrong fails with a line that names the key. */
#ifndef WAVEC_CLI_JSON_FIELDS_H
#define WAVEC_CLI_JSON_FIELDS_H

#include "cli.h"

#include <jansson.h>

typedef struct cli_fields {
    const char *path; /* of the file */
    char prefix[64];  /* the words that lead to the object: "bindings[2]." */
    json_t *object;
} cli_fields;

_Noreturn void cli_refuse_field(const cli_fields *at, const char *key, const char *reason);

/* Refuses any key that is not in the list, which ends with null. */
void cli_check_fields(const cli_fields *at, const char *const *known);

bool cli_has_field(const cli_fields *at, const char *key);

enum { CLI_REQUIRED = -1 };
uint32_t cli_number_field(const cli_fields *at, const char *key, int64_t absent);

/* False if it is absent. */
bool cli_flag_field(const cli_fields *at, const char *key);

cli_fields cli_enter_field(const cli_fields *at, const char *key);

/* Of an array of objects. */
size_t cli_count_items(const cli_fields *at, const char *key);
cli_fields cli_enter_item(const cli_fields *at, const char *key, size_t index);

#endif
