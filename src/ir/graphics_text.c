/* The text form of a graphics shader's modes, and of the places of its inputs and outputs:
 *
 *     .stage geometry input_primitive=triangles output_primitive=lines output_vertices=6
 *     %1:32 = input 2, %i [generic=4 component=1 slots=3 uint]
 *     %2:32 = interpolate none [clip=1 linear centroid] */
#include "ir/graphics_text.h"

#include "ir/graphics.h"

#include <stddef.h>

static const char *const stage_names[] = {"compute",  "vertex",   "control", "evaluation",
                                          "geometry", "fragment", NULL};
static const char *const primitive_names[] = {
    "none", "points", "lines", "triangles", "quads", "lines_adjacency", "triangles_adjacency",
    NULL};
static const char *const spacing_names[] = {"none", "equal", "odd", "even", NULL};
static const char *const winding_names[] = {"none", "cw", "ccw", NULL};
static const char *const promise_names[] = {"any", "less", "greater", NULL};
static const char *const number_names[] = {"float", "uint", "sint", NULL};
static const char *const interpolation_names[] = {"perspective", "linear", NULL};
static const char *const place_names[] = {"center",    "centroid",  "own_sample",
                                          "at_sample", "at_offset", NULL};

/* A one-byte field of ir_graphics: one of some names, or a number, or with a `max` of 1 a flag. */
typedef struct mode {
    const char *name;
    uint8_t offset, max;
    const char *const *values;
} mode;

#define MODE(name, max, values)                                                                    \
    {                                                                                              \
#name, offsetof(ir_graphics, name), max, values                                            \
    }

static const mode modes[] = {
    MODE(clip_distances, 8, NULL),
    MODE(cull_distances, 8, NULL),
    MODE(domain, 0, primitive_names),
    MODE(spacing, 0, spacing_names),
    MODE(winding, 0, winding_names),
    MODE(point_mode, 1, NULL),
    MODE(input_primitive, 0, primitive_names),
    MODE(output_primitive, 0, primitive_names),
    MODE(invocations, IR_MAX_GEOMETRY_INVOCATIONS, NULL),
    MODE(early_tests, 1, NULL),
    MODE(post_depth_coverage, 1, NULL),
    MODE(shades_samples, 1, NULL),
    MODE(depth_promise, 0, promise_names),
};

/* In the order of their slots. Each runs up to the next. */
static const struct {
    const char *name;
    uint8_t first;
} slot_runs[] = {
    {"generic", IR_IO_GENERIC},
    {"patch", IR_IO_PATCH},
    {"tess_outer", IR_IO_TESS_OUTER},
    {"tess_inner", IR_IO_TESS_INNER},
    {"position", IR_IO_POSITION},
    {"point_size", IR_IO_POINT_SIZE},
    {"clip", IR_IO_CLIP},
    {"cull", IR_IO_CULL},
    {"layer", IR_IO_LAYER},
    {"viewport", IR_IO_VIEWPORT},
    {"primitive_id", IR_IO_PRIMITIVE_ID},
    {"shading_rate", IR_IO_SHADING_RATE},
    {"point_coord", IR_IO_POINT_COORD},
    {"barycentric", IR_IO_BARYCENTRIC},
    {"dual_source", IR_IO_DUAL_SOURCE},
    {"depth", IR_IO_DEPTH},
    {"stencil", IR_IO_STENCIL},
    {"sample_mask", IR_IO_SAMPLE_MASK},
    {NULL, IR_IO_COUNT},
};

static unsigned run_length(unsigned run)
{
    return slot_runs[run + 1].first - slot_runs[run].first;
}

void ir_print_stage(const ir_graphics *graphics, text *out)
{
    text_printf(out, ".stage %s", stage_names[graphics->stage]);
    for (const mode *m = modes; m != modes + COUNT_OF(modes); m++) {
        uint8_t value = ((const uint8_t *)graphics)[m->offset];
        if (value && m->values)
            text_printf(out, " %s=%s", m->name, m->values[value]);
        else if (value && m->max > 1)
            text_printf(out, " %s=%u", m->name, value);
        else if (value)
            text_printf(out, " %s", m->name);
    }
    if (graphics->output_vertices)
        text_printf(out, " output_vertices=%u", graphics->output_vertices);
    text_append(out, "\n");
}

const char *ir_describe_io(arena *a, ir_io io)
{
    text out = {.arena = a};
    unsigned run = 0;

    if (io.slot >= IR_IO_COUNT || io.number > IR_NUMBER_SINT || io.place > IR_AT_OFFSET)
        return "invalid";
    while (slot_runs[run + 1].first <= io.slot)
        run++;
    text_append(&out, slot_runs[run].name);
    if (run_length(run) > 1)
        text_printf(&out, "=%u", io.slot - slot_runs[run].first);
    if (io.component)
        text_printf(&out, " component=%u", io.component);
    if (io.slot_count > 1)
        text_printf(&out, " slots=%u", io.slot_count);
    if (io.number)
        text_printf(&out, " %s", number_names[io.number]);
    if (io.interpolation)
        text_printf(&out, " %s", interpolation_names[IR_LINEAR]);
    if (io.place)
        text_printf(&out, " %s", place_names[io.place]);
    return text_string(&out);
}

static uint32_t parse_value(scanner *s, uint32_t max)
{
    scan_expect(s, "=");
    uint64_t value = scan_integer(s);
    if (value > max)
        scan_fail(s, "expected a number from 0 to %u", max);
    return (uint32_t)value;
}

static int accept_name(scanner *s, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (scan_accept(s, names[i]))
            return i;
    }
    return -1;
}

static uint8_t parse_optional_name(scanner *s, const char *const *names)
{
    int index = accept_name(s, names);
    return (uint8_t)MAX(index, 0);
}

static uint8_t parse_mode_value(scanner *s, const mode *m)
{
    if (!m->values)
        return m->max > 1 ? (uint8_t)parse_value(s, m->max) : 1;
    scan_expect(s, "=");
    int index = accept_name(s, m->values);
    if (index < 0)
        scan_fail(s, "expected a value of %s", m->name);
    return (uint8_t)index;
}

static void parse_mode(scanner *s, ir_graphics *graphics)
{
    for (const mode *m = modes; m != modes + COUNT_OF(modes); m++) {
        if (scan_accept(s, m->name)) {
            ((uint8_t *)graphics)[m->offset] = parse_mode_value(s, m);
            return;
        }
    }
    if (!scan_accept(s, "output_vertices"))
        scan_fail(s, "expected a mode of the stage");
    graphics->output_vertices = (uint16_t)parse_value(s, IR_MAX_EMITTED_VERTICES);
}

void ir_parse_stage(scanner *s, ir_function *f)
{
    int stage = accept_name(s, stage_names);
    if (stage <= 0)
        scan_fail(s, "expected a graphics stage");
    f->graphics = ARENA_ZEROED(f->arena, ir_graphics, 1);
    f->graphics->stage = (uint8_t)stage;
    while (!scan_at_line_end(s))
        parse_mode(s, f->graphics);
}

void ir_parse_io(scanner *s, ir_io *io)
{
    unsigned run = 0;
    while (slot_runs[run].name && !scan_accept(s, slot_runs[run].name))
        run++;
    if (!slot_runs[run].name)
        scan_fail(s, "expected the slot of an input or output");
    io->slot = slot_runs[run].first;
    if (run_length(run) > 1)
        io->slot += parse_value(s, run_length(run) - 1);
    io->component = scan_accept(s, "component") ? (uint8_t)parse_value(s, 3) : 0;
    io->slot_count = scan_accept(s, "slots") ? (uint8_t)parse_value(s, run_length(run)) : 1;
    io->number = parse_optional_name(s, number_names);
    io->interpolation = parse_optional_name(s, interpolation_names);
    io->place = parse_optional_name(s, place_names);
}
