/* Reads the file of --layout. docs/abi.md has its schema. */
#include "files.h"
#include "graphics_state.h"
#include "options.h"

#include <stdlib.h>
#include <string.h>

static wavec_descriptor_type read_type(const cli_fields *at)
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
    cli_refuse_field(at, "type", "must name a type of descriptor, such as \"storage_buffer\"");
}

static wavec_binding read_binding(const cli_fields *at)
{
    static const char *const keys[] = {"set",    "binding",         "type", "count", "offset",
                                       "stride", "partially_bound", NULL};
    cli_check_fields(at, keys);
    wavec_binding binding = {0};
    binding.set = cli_number_field(at, "set", CLI_REQUIRED);
    binding.binding = cli_number_field(at, "binding", CLI_REQUIRED);
    binding.type = read_type(at);
    binding.count = cli_number_field(at, "count", 1);
    binding.offset = cli_number_field(at, "offset", CLI_REQUIRED);
    binding.stride = cli_number_field(at, "stride", wavec_descriptor_bytes(binding.type));
    binding.flags = cli_flag_field(at, "partially_bound") ? WAVEC_PARTIALLY_BOUND : 0;
    return binding;
}

static json_t *parse_json(const char *path, const char *text, size_t size)
{
    json_error_t error;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        cli_fail(CLI_BAD_INPUT, "%s:%d:%d: %s", path, error.line, error.column, error.text);
    if (!json_is_object(root))
        cli_fail(CLI_BAD_INPUT, "%s: a layout must be a JSON object", path);
    return root;
}

void cli_parse_layout(const char *path, const char *text, size_t size, wavec_options *options)
{
    static const char *const keys[] = {CLI_VERSION_KEY, "address_high", "bindings", "graphics",
                                       NULL};
    cli_fields top = {.path = path, .object = parse_json(path, text, size)};
    uint32_t version = cli_number_field(&top, CLI_VERSION_KEY, 1);
    if (version != CLI_FORMAT_VERSION)
        cli_fail(CLI_BAD_INPUT, "%s: its format has version %u, and this wavec reads version %d",
                 path, version, CLI_FORMAT_VERSION);
    cli_check_fields(&top, keys);
    options->address_high = cli_number_field(&top, "address_high", 0);

    if (cli_has_field(&top, "bindings")) {
        size_t count = cli_count_items(&top, "bindings");
        wavec_binding *bindings = cli_allocate(count, sizeof *bindings);
        for (size_t i = 0; i < count; i++) {
            cli_fields item = cli_enter_item(&top, "bindings", i);
            bindings[i] = read_binding(&item);
        }
        options->bindings = bindings;
        options->binding_count = (uint32_t)count;
    }
    if (cli_has_field(&top, "graphics")) {
        cli_fields graphics = cli_enter_field(&top, "graphics");
        options->graphics = cli_read_graphics_state(&graphics);
    }
    json_decref(top.object);
}

void cli_read_layout(const char *path, wavec_options *options)
{
    cli_bytes bytes = cli_read_text(path);
    cli_parse_layout(path, bytes.data, bytes.size, options);
    free(bytes.data);
}
