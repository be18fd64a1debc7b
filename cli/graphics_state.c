#include "graphics_state.h"

#include <string.h>
#include <strings.h>

/* Vulkan's colour formats come in runs that differ only in their kind of number. */
typedef struct format_run {
    const char *channels, *const *numbers, *packing;
} format_run;

static const char *const unorm[] = {"UNORM", NULL}, *const ufloat[] = {"UFLOAT", NULL};
static const char *const wide[] = {"UINT", "SINT", "SFLOAT", NULL};
#define FIXED_POINT "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"
static const char *const tens[] = {FIXED_POINT, NULL};
static const char *const bytes[] = {FIXED_POINT, "SRGB", NULL};
static const char *const shorts[] = {FIXED_POINT, "SFLOAT", NULL};

/* In the order of their values, from 1. */
static const format_run format_runs[] = {
    {"R4G4", unorm, "_PACK8"},
    {"R4G4B4A4", unorm, "_PACK16"},
    {"B4G4R4A4", unorm, "_PACK16"},
    {"R5G6B5", unorm, "_PACK16"},
    {"B5G6R5", unorm, "_PACK16"},
    {"R5G5B5A1", unorm, "_PACK16"},
    {"B5G5R5A1", unorm, "_PACK16"},
    {"A1R5G5B5", unorm, "_PACK16"},
    {"R8", bytes, ""},
    {"R8G8", bytes, ""},
    {"R8G8B8", bytes, ""},
    {"B8G8R8", bytes, ""},
    {"R8G8B8A8", bytes, ""},
    {"B8G8R8A8", bytes, ""},
    {"A8B8G8R8", bytes, "_PACK32"},
    {"A2R10G10B10", tens, "_PACK32"},
    {"A2B10G10R10", tens, "_PACK32"},
    {"R16", shorts, ""},
    {"R16G16", shorts, ""},
    {"R16G16B16", shorts, ""},
    {"R16G16B16A16", shorts, ""},
    {"R32", wide, ""},
    {"R32G32", wide, ""},
    {"R32G32B32", wide, ""},
    {"R32G32B32A32", wide, ""},
    {"R64", wide, ""},
    {"R64G64", wide, ""},
    {"R64G64B64", wide, ""},
    {"R64G64B64A64", wide, ""},
    {"B10G11R11", ufloat, "_PACK32"},
    {"E5B9G9R9", ufloat, "_PACK32"},
};

/* Zero if there is none. */
static uint32_t find_format(const char *name)
{
    static const char prefix[] = "VK_FORMAT_";
    name += strncasecmp(name, prefix, strlen(prefix)) ? 0 : strlen(prefix);
    uint32_t format = 1;
    for (const format_run *run = format_runs; run < format_runs + CLI_COUNT_OF(format_runs);
         run++) {
        for (const char *const *number = run->numbers; *number; number++, format++) {
            char known[40];
            snprintf(known, sizeof known, "%s_%s%s", run->channels, *number, run->packing);
            if (!strcasecmp(name, known))
                return format;
        }
    }
    return 0;
}

static uint32_t read_format(const cli_fields *at)
{
    const char *name = json_string_value(json_object_get(at->object, "format"));
    uint32_t format = name ? find_format(name) : 0;
    if (!format)
        cli_refuse_field(at, "format", "must name a Vulkan format, such as \"R8G8B8A8_UNORM\"");
    return format;
}

static uint32_t read_bounded(const cli_fields *at, const char *key, int64_t absent, uint32_t least,
                             uint32_t most)
{
    uint32_t number = cli_number_field(at, key, absent);
    char reason[48];
    snprintf(reason, sizeof reason, "must be from %u to %u", least, most);
    if (number < least || number > most)
        cli_refuse_field(at, key, reason);
    return number;
}

static uint32_t read_power_of_two(const cli_fields *at, const char *key, uint32_t most)
{
    uint32_t number = cli_has_field(at, key) ? read_bounded(at, key, CLI_REQUIRED, 1, most) : 0;
    if (number & (number - 1))
        cli_refuse_field(at, key, "must be a power of two");
    return number;
}

static uint32_t read_bit(const cli_fields *at, const char *key, uint32_t bit)
{
    return cli_flag_field(at, key) ? bit : 0;
}

static void read_attribute(const cli_fields *at, wavec_vertex_key *key)
{
    static const char *const keys[] = {"location",     "format",  "binding",   "offset",
                                       "per_instance", "divisor", "alignment", NULL};
    cli_check_fields(at, keys);
    wavec_attribute *attribute =
        &key->attributes[read_bounded(at, "location", CLI_REQUIRED, 0, WAVEC_MAX_ATTRIBUTES - 1)];
    if (attribute->format)
        cli_refuse_field(at, "location", "is that of another attribute");
    attribute->format = read_format(at);
    attribute->binding = read_bounded(at, "binding", 0, 0, WAVEC_MAX_ATTRIBUTES - 1);
    attribute->offset = cli_number_field(at, "offset", 0);
    attribute->per_instance = cli_flag_field(at, "per_instance");
    attribute->divisor = cli_number_field(at, "divisor", 1);
    attribute->alignment = read_power_of_two(at, "alignment", 1u << 31);
}

static void read_color_target(const cli_fields *at, wavec_color_key *key)
{
    static const char *const keys[] = {"location", "format",          "write_mask",
                                       "blends",   "blends_by_alpha", NULL};
    cli_check_fields(at, keys);
    wavec_color_target *target =
        &key->targets[read_bounded(at, "location", CLI_REQUIRED, 0, WAVEC_MAX_COLOR_TARGETS - 1)];
    if (target->format)
        cli_refuse_field(at, "location", "is that of another target");
    target->format = read_format(at);
    target->write_mask = read_bounded(at, "write_mask", 15, 0, 15);
    target->flags = read_bit(at, "blends", WAVEC_COLOR_BLENDS);
    target->flags |=
        read_bit(at, "blends_by_alpha", WAVEC_COLOR_BLENDS | WAVEC_COLOR_BLENDS_BY_ALPHA);
}

static void read_vertex_key(const cli_fields *at, wavec_vertex_key *key)
{
    for (size_t i = 0, count = cli_count_items(at, "attributes"); i < count; i++) {
        cli_fields item = cli_enter_item(at, "attributes", i);
        read_attribute(&item, key);
    }
}

static void read_color_targets(const cli_fields *at, wavec_color_key *key)
{
    for (size_t i = 0, count = cli_count_items(at, "color_targets"); i < count; i++) {
        cli_fields item = cli_enter_item(at, "color_targets", i);
        read_color_target(&item, key);
    }
}

static uint32_t read_flags(const cli_fields *at)
{
    return read_bit(at, "with_prolog", WAVEC_WITH_PROLOG) |
           read_bit(at, "with_epilog", WAVEC_WITH_EPILOG) | read_bit(at, "no_ngg", WAVEC_NO_NGG) |
           read_bit(at, "no_fragment_shader", WAVEC_NO_FRAGMENT_SHADER) |
           read_bit(at, "provoking_last", WAVEC_PROVOKING_LAST) |
           read_bit(at, "unknown_topology", WAVEC_UNKNOWN_TOPOLOGY) |
           read_bit(at, "sample_shading", WAVEC_SAMPLE_SHADING) |
           read_bit(at, "domain_lower_left", WAVEC_DOMAIN_LOWER_LEFT);
}

wavec_graphics_state *cli_read_graphics_state(const cli_fields *at)
{
    static const char *const keys[] = {"attributes",
                                       "color_targets",
                                       "dual_source_blend",
                                       "alpha_to_coverage",
                                       "with_prolog",
                                       "with_epilog",
                                       "no_ngg",
                                       "no_fragment_shader",
                                       "provoking_last",
                                       "unknown_topology",
                                       "sample_shading",
                                       "domain_lower_left",
                                       "primitive_vertices",
                                       "samples",
                                       "view_mask",
                                       NULL};
    cli_check_fields(at, keys);
    struct {
        wavec_graphics_state state;
        wavec_vertex_key vertex;
        wavec_color_key color;
    } *all = cli_allocate(1, sizeof *all);
    wavec_graphics_state *state = &all->state;
    state->size = sizeof *state;
    state->flags = read_flags(at);
    state->primitive_vertices = read_bounded(at, "primitive_vertices", 3, 1, 32);
    state->samples = read_power_of_two(at, "samples", 8);
    state->view_mask = cli_number_field(at, "view_mask", 0);
    if (cli_has_field(at, "attributes")) {
        read_vertex_key(at, &all->vertex);
        state->vertex = &all->vertex;
    }
    all->color.flags = read_bit(at, "dual_source_blend", WAVEC_DUAL_SOURCE_BLEND) |
                       read_bit(at, "alpha_to_coverage", WAVEC_ALPHA_TO_COVERAGE);
    if (all->color.flags || cli_has_field(at, "color_targets")) {
        read_color_targets(at, &all->color);
        state->color = &all->color;
    }
    return state;
}
