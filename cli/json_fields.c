#include "json_fields.h"

#include <string.h>

void cli_refuse_field(const cli_fields *at, const char *key, const char *reason)
{
    cli_fail(CLI_BAD_INPUT, "%s: %s%s %s", at->path, at->prefix, key, reason);
}

void cli_check_fields(const cli_fields *at, const char *const *known)
{
    const char *key;
    json_t *value;
    json_object_foreach (at->object, key, value) {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match)
            cli_refuse_field(at, key, "is not a key of a layout");
    }
}

bool cli_has_field(const cli_fields *at, const char *key)
{
    return json_object_get(at->object, key) != NULL;
}

/* JSON has no hexadecimal numbers, so a string may hold one. */
uint32_t cli_number_field(const cli_fields *at, const char *key, int64_t absent)
{
    json_t *value = json_object_get(at->object, key);
    if (!value && absent == CLI_REQUIRED)
        cli_refuse_field(at, key, "is missing");
    if (!value)
        return (uint32_t)absent;
    const char *text = json_string_value(value);
    uint64_t number;
    if (text && cli_scan_number(&text, UINT32_MAX, &number) && !*text)
        return (uint32_t)number;
    double real = json_is_number(value) ? json_number_value(value) : -1;
    if (real < 0 || real > UINT32_MAX || real != (uint32_t)real)
        cli_refuse_field(at, key, "must be a whole number from 0 to 4294967295");
    return (uint32_t)real;
}

bool cli_flag_field(const cli_fields *at, const char *key)
{
    json_t *value = json_object_get(at->object, key);
    if (value && !json_is_boolean(value))
        cli_refuse_field(at, key, "must be true or false");
    return json_is_true(value);
}

static cli_fields enter(const cli_fields *at, const char *name, json_t *object)
{
    if (!json_is_object(object))
        cli_refuse_field(at, name, "must be an object");
    cli_fields inner = {.path = at->path, .object = object};
    snprintf(inner.prefix, sizeof inner.prefix, "%.20s%.40s.", at->prefix, name);
    return inner;
}

cli_fields cli_enter_field(const cli_fields *at, const char *key)
{
    return enter(at, key, json_object_get(at->object, key));
}

size_t cli_count_items(const cli_fields *at, const char *key)
{
    json_t *list = json_object_get(at->object, key);
    if (!json_is_array(list))
        cli_refuse_field(at, key, list ? "must be an array" : "is missing");
    return json_array_size(list);
}

cli_fields cli_enter_item(const cli_fields *at, const char *key, size_t index)
{
    char name[48];
    snprintf(name, sizeof name, "%.20s[%zu]", key, index);
    return enter(at, name, json_array_get(json_object_get(at->object, key), index));
}
