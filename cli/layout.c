/* Reads the file of --layout. docs/abi.md has its schema. */
#include "files.h"
#include "options.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* An object of the file, and the words that lead to it: "bindings[2]." */
typedef struct place {
    const char *path;
    char prefix[40];
    json_t *object;
} place;

_Noreturn static void refuse(const place *at, const char *key, const char *reason)
{
    cli_fail(CLI_BAD_INPUT, "%s: %s%s %s", at->path, at->prefix, key, reason);
}

static void check_keys(const place *at, const char *const *known)
{
    const char *key;
    json_t *value;
    json_object_foreach (at->object, key, value) {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match)
            refuse(at, key, "is not a key of a layout");
    }
}

/* JSON has no hexadecimal numbers, so a string may hold one. A negative default means none. */
static uint32_t read_number(const place *at, const char *key, int64_t absent)
{
    json_t *value = json_object_get(at->object, key);
    if (!value && absent < 0)
        refuse(at, key, "is missing");
    if (!value)
        return (uint32_t)absent;
    const char *text = json_string_value(value);
    uint64_t number;
    if (text && cli_scan_number(&text, UINT32_MAX, &number) && !*text)
        return (uint32_t)number;
    double real = json_is_number(value) ? json_number_value(value) : -1;
    if (real < 0 || real > UINT32_MAX || real != (uint32_t)real)
        refuse(at, key, "must be a whole number from 0 to 4294967295");
    return (uint32_t)real;
}

static wavec_descriptor_type read_type(const place *at)
{
    static const char *const names[] = {"uniform_buffer",
                                        "storage_buffer",
                                        "dynamic_uniform_buffer",
                                        "dynamic_storage_buffer",
                                        "uniform_texel_buffer",
                                        "storage_texel_buffer",
                                        "sampler",
                                        "sampled_image",
                                        "storage_image",
                                        "combined_image_sampler"};
    const char *name = json_string_value(json_object_get(at->object, "type"));
    for (wavec_descriptor_type type = 0; name && type <= WAVEC_COMBINED_IMAGE_SAMPLER; type++) {
        if (!strcmp(name, names[type]))
            return type;
    }
    refuse(at, "type", "must name a type of descriptor, such as \"storage_buffer\"");
}

static wavec_binding read_binding(const char *path, json_t *object, size_t index)
{
    static const char *const keys[] = {"set", "binding", "type", "count", "offset", "stride", NULL};
    place at = {.path = path, .object = object};
    if (!json_is_object(object))
        cli_fail(CLI_BAD_INPUT, "%s: bindings[%zu] must be an object", path, index);
    snprintf(at.prefix, sizeof at.prefix, "bindings[%zu].", index);
    check_keys(&at, keys);
    wavec_binding binding = {0};
    binding.set = read_number(&at, "set", -1);
    binding.binding = read_number(&at, "binding", -1);
    binding.type = read_type(&at);
    binding.count = read_number(&at, "count", 1);
    binding.offset = read_number(&at, "offset", -1);
    binding.stride = read_number(&at, "stride", wavec_descriptor_bytes(binding.type));
    return binding;
}

static json_t *parse_file(const char *path)
{
    cli_bytes bytes = cli_read_text(path);
    json_error_t error;
    json_t *root = json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        cli_fail(CLI_BAD_INPUT, "%s:%d:%d: %s", path, error.line, error.column, error.text);
    if (!json_is_object(root))
        cli_fail(CLI_BAD_INPUT, "%s: a layout must be a JSON object", path);
    free(bytes.data);
    return root;
}

void cli_read_layout(const char *path, wavec_options *options)
{
    static const char *const keys[] = {"address_high", "bindings", NULL};
    place top = {.path = path, .object = parse_file(path)};
    check_keys(&top, keys);
    options->address_high = read_number(&top, "address_high", 0);

    json_t *list = json_object_get(top.object, "bindings");
    if (list && !json_is_array(list))
        refuse(&top, "bindings", "must be an array");
    if (list) {
        wavec_binding *bindings = cli_allocate(json_array_size(list), sizeof *bindings);
        for (size_t i = 0; i < json_array_size(list); i++)
            bindings[i] = read_binding(path, json_array_get(list, i), i);
        options->bindings = bindings;
        options->binding_count = (uint32_t)json_array_size(list);
    }
    json_decref(top.object);
}
