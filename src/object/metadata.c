/* Metadata trees, and MessagePack. */
#include "object/metadata.h"

#include "base/bits.h"

void metadata_put(arena *a, metadata *map, const char *key, metadata value)
{
    map->kind = METADATA_MAP;
    ARRAY_PUSH(a, &map->items, metadata_string(key));
    ARRAY_PUSH(a, &map->items, value);
}

const metadata *metadata_get(const metadata *map, const char *key)
{
    static const metadata nil = {.kind = METADATA_NIL};
    for (uint32_t i = 0; map->kind == METADATA_MAP && i + 1 < map->items.count; i += 2) {
        if (map->items.items[i].kind == METADATA_STRING && span_is(map->items.items[i].string, key))
            return &map->items.items[i + 1];
    }
    return &nil;
}

enum { TAG_NIL = 0xc0, TAG_FALSE = 0xc2, TAG_TRUE = 0xc3, TAG_FIRST_NEGATIVE = 0xe0 };

/* A value starts with a number: itself, or its length. A small one is part of the first byte.
 * Otherwise consecutive tags announce big-endian numbers of doubling size. */
typedef struct header_form {
    metadata_kind kind;
    uint8_t small_tag, small_count, sized_tag, min_bytes, max_bytes;
    bool is_signed;
} header_form;

static const header_form forms[] = {
    {METADATA_INTEGER, 0x00, 128, 0xcc, 1, 8, false},
    {METADATA_INTEGER, 0x00, 0, 0xd0, 1, 8, true},
    {METADATA_STRING, 0xa0, 32, 0xd9, 1, 4, false},
    {METADATA_STRING, 0x00, 0, 0xc4, 1, 4, false}, /* binary data */
    {METADATA_LIST, 0x90, 16, 0xdc, 2, 4, false},
    {METADATA_MAP, 0x80, 16, 0xde, 2, 4, false},
};

static void pack_header(arena *a, byte_array *out, metadata_kind kind, int64_t number)
{
    const header_form *form = forms;
    while (form->kind != kind || form->is_signed != (number < 0))
        form++;
    if (number >= -32 && number < form->small_count) {
        ARRAY_PUSH(a, out, (uint8_t)(form->small_tag | number));
        return;
    }
    unsigned bytes = form->min_bytes, tag = form->sized_tag;
    for (; bytes < 8 && (number < 0 ? sign_extend((uint64_t)number, 8 * bytes) != number
                                    : number >> 8 * bytes != 0);
         bytes *= 2)
        tag++;
    ARRAY_PUSH(a, out, (uint8_t)tag);
    while (bytes--)
        ARRAY_PUSH(a, out, (uint8_t)((uint64_t)number >> 8 * bytes));
}

static void pack_value(arena *a, byte_array *out, const metadata *value)
{
    switch (value->kind) {
    case METADATA_NIL: ARRAY_PUSH(a, out, TAG_NIL); break;
    case METADATA_BOOLEAN: ARRAY_PUSH(a, out, value->integer ? TAG_TRUE : TAG_FALSE); break;
    case METADATA_INTEGER: pack_header(a, out, value->kind, value->integer); break;
    case METADATA_STRING:
        pack_header(a, out, value->kind, (int64_t)value->string.length);
        for (size_t i = 0; i < value->string.length; i++)
            ARRAY_PUSH(a, out, (uint8_t)value->string.chars[i]);
        break;
    default:
        pack_header(a, out, value->kind,
                    value->items.count / (value->kind == METADATA_MAP ? 2 : 1));
        ARRAY_EACH (const metadata, item, &value->items)
            pack_value(a, out, item);
    }
}

byte_array metadata_pack(arena *a, const metadata *root)
{
    byte_array out = {0};
    pack_value(a, &out, root);
    return out;
}

typedef struct reader {
    arena *arena;
    const uint8_t *start, *at, *end;
} reader;

static _Noreturn void fail_to_unpack(const reader *r, const char *cause)
{
    fail_with(r->arena->failure, WAVEC_INVALID_INPUT, "the metadata %s at byte %zu", cause,
              (size_t)(r->at - r->start));
}

static const uint8_t *take(reader *r, uint64_t size)
{
    if (size > (size_t)(r->end - r->at))
        fail_to_unpack(r, "is cut short");
    r->at += size;
    return r->at - size;
}

static metadata unpack_header(reader *r)
{
    unsigned tag = *take(r, 1);
    if (tag >= TAG_FIRST_NEGATIVE)
        return metadata_integer(sign_extend(tag, 8));
    if (tag == TAG_NIL || tag == TAG_FALSE || tag == TAG_TRUE)
        return (metadata){.kind = tag == TAG_NIL ? METADATA_NIL : METADATA_BOOLEAN,
                          .integer = tag == TAG_TRUE};
    for (const header_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        unsigned doublings = tag - form->sized_tag;
        if (tag - form->small_tag < form->small_count)
            return (metadata){.kind = form->kind, .integer = tag - form->small_tag};
        if (doublings > 3 || form->min_bytes << doublings > form->max_bytes)
            continue;
        unsigned bytes = (unsigned)form->min_bytes << doublings;
        uint64_t number = 0;
        for (unsigned i = 0; i < bytes; i++)
            number = number << 8 | *take(r, 1);
        return (metadata){.kind = form->kind,
                          .integer =
                              form->is_signed ? sign_extend(number, 8 * bytes) : (int64_t)number};
    }
    fail_to_unpack(r, "has a kind of value that code objects do not use");
}

static metadata unpack_value(reader *r, unsigned depth)
{
    metadata value = unpack_header(r);
    uint64_t length = (uint64_t)value.integer;
    if (value.kind < METADATA_STRING)
        return value;
    if (depth > METADATA_MAX_DEPTH)
        fail_to_unpack(r, "is nested too deeply");
    value.integer = 0;
    if (value.kind == METADATA_STRING) {
        value.string = (span){(const char *)take(r, length), length};
        return value;
    }
    for (uint64_t i = 0; i < length * (value.kind == METADATA_MAP ? 2 : 1); i++) {
        metadata item = unpack_value(r, depth + 1);
        ARRAY_PUSH(r->arena, &value.items, item);
    }
    return value;
}

metadata metadata_unpack(arena *a, const uint8_t *bytes, size_t size)
{
    if (!size)
        return (metadata){.kind = METADATA_NIL};
    reader r = {a, bytes, bytes, bytes + size};
    return unpack_value(&r, 0);
}
