/* A code object's metadata: a tree that is stored as MessagePack and written as YAML. */
#ifndef WAVEC_OBJECT_METADATA_H
#define WAVEC_OBJECT_METADATA_H

#include "base/scanner.h"
#include "base/text.h"

enum { METADATA_MAX_DEPTH = 32 };

typedef enum metadata_kind {
    METADATA_NIL,
    METADATA_BOOLEAN,
    METADATA_INTEGER,
    METADATA_STRING,
    METADATA_LIST,
    METADATA_MAP
} metadata_kind;

typedef struct metadata {
    metadata_kind kind;
    int64_t integer;
    span string;
    ARRAY(struct metadata) items; /* of a map: each key, then its value */
} metadata;

static inline metadata metadata_integer(int64_t integer)
{
    return (metadata){.kind = METADATA_INTEGER, .integer = integer};
}

static inline metadata metadata_string(const char *string)
{
    return (metadata){.kind = METADATA_STRING, .string = {string, strlen(string)}};
}

void metadata_put(arena *a, metadata *map, const char *key, metadata value);

/* Nil, whose number is 0 and which has no items, unless this is a map with that key. */
const metadata *metadata_get(const metadata *map, const char *key);

byte_array metadata_pack(arena *a, const metadata *root);
metadata metadata_unpack(arena *a, const uint8_t *bytes, size_t size);

void metadata_print_yaml(const metadata *root, text *out);

/* Reads whole lines, up to the scanner's end. */
metadata metadata_parse_yaml(arena *a, scanner s);

#endif
