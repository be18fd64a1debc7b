/* Draws with every vertex format, in generated layouts, with and without a prolog, and compares
 * what the shader saw with the buffers. */
#include "base/array.h"
#include "base/bits.h"
#include "reference.h"
#include "tools/modules.h"
#include "wavec_graphics.h"
#include "wavec_sim_draw.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    LOCATIONS = 8,
    FIRST_INTEGER = 4,
    BINDINGS = 3,
    BUFFER_BYTES = 1 << 16,
    RING_BYTES = 1 << 21
};
enum { VERTICES = 67, BASE_VERTEX = 5, INSTANCES = 8, BASE_INSTANCE = 2, ADDRESS_HIGH = 3 };

/* All that the device sees. */
typedef struct memory {
    uint8_t ring[RING_BYTES];
    uint8_t main_shader[1 << 13], prolog[1 << 12];
    uint8_t buffers[BINDINGS][BUFFER_BYTES];
    uint32_t seen[BASE_INSTANCE + INSTANCES][128][4 * LOCATIONS];
    uint32_t buffer_table[BINDINGS][4], ring_table[WAVEC_MAX_RINGS][4], set[4];
} memory;

typedef struct layout {
    wavec_vertex_key key;
    const vertex_format *formats[LOCATIONS]; /* null if there is none */
    uint32_t starts[BINDINGS], strides[BINDINGS];
    uint32_t used;
} layout;

typedef struct setting {
    const char *target;
    uint32_t wave_size, flags;
} setting;

static memory *gpu;
static cli_bytes spirv;
static wavec_context *context;
static uint64_t seed;

static uint32_t random_below(uint32_t limit)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32) % limit;
}

static uint64_t address_of(const void *part)
{
    return (uint64_t)ADDRESS_HIGH << 32 | (uint64_t)((const uint8_t *)part - (const uint8_t *)gpu);
}

/* Layouts */

static bool suits(const vertex_format *format, unsigned location)
{
    if (format->bits[0] == 64)
        return location == FIRST_INTEGER + 2;
    return (format->number >= UINT) == (location >= FIRST_INTEGER);
}

/* Each location goes through all the formats that suit it, from a place of its own. */
static const vertex_format *next_format(unsigned location, unsigned *cursor)
{
    if (!random_below(12))
        return NULL;
    do
        *cursor = (*cursor + 1) % vertex_format_count;
    while (!suits(&vertex_formats[*cursor], location));
    return &vertex_formats[*cursor];
}

static void place_bindings(layout *l, const uint32_t *needed_alignments)
{
    static const uint32_t divisors[] = {1, 1, 0, 2, 3, 7};
    for (unsigned binding = 0; binding < BINDINGS; binding++) {
        uint32_t by_chance = 1u << random_below(4);
        uint32_t alignment = MAX(needed_alignments[binding], by_chance);
        uint32_t divisor = divisors[random_below(COUNT_OF(divisors))];
        bool is_stated = random_below(3);
        l->starts[binding] = alignment;
        l->strides[binding] = random_below(10) ? align_up(l->strides[binding], alignment) : 0;
        for (wavec_attribute *a = l->key.attributes; a < l->key.attributes + LOCATIONS; a++) {
            if (a->binding != binding)
                continue;
            a->alignment = is_stated ? alignment : 0;
            a->per_instance = binding != 0;
            a->divisor = divisor;
        }
    }
}

static layout make_layout(unsigned cursors[LOCATIONS])
{
    layout l = {.used = UINT32_MAX};
    uint32_t alignments[BINDINGS] = {0};
    if (random_below(2))
        l.used = random_below(UINT32_MAX);
    for (unsigned i = 0; i < LOCATIONS; i++) {
        const vertex_format *format = l.formats[i] = next_format(i, &cursors[i]);
        if (!format)
            continue;
        unsigned binding = random_below(2) ? 0 : random_below(BINDINGS);
        uint32_t offset = align_up(l.strides[binding], format_alignment(format));
        l.key.attributes[i] = (wavec_attribute){format->vulkan, binding, .offset = offset};
        l.strides[binding] = offset + format_bytes(format);
        alignments[binding] = MAX(alignments[binding], format_alignment(format));
        i += format_bytes(format) > 16;
    }
    place_bindings(&l, alignments);
    return l;
}

/* Drawing */

typedef struct registers {
    wavec_sim_register items[128];
    uint32_t count;
} registers;

static void set(registers *r, uint32_t address, uint64_t value)
{
    assert_true(r->count < COUNT_OF(r->items));
    r->items[r->count++] = (wavec_sim_register){address, (uint32_t)value};
}

static uint64_t user_sgpr(wavec_input input)
{
    switch (input.kind) {
    case WAVEC_INPUT_SET: return address_of(gpu->set);
    case WAVEC_INPUT_ADDRESS_HIGH: return ADDRESS_HIGH;
    case WAVEC_INPUT_VERTEX_BUFFERS: return address_of(gpu->buffer_table);
    case WAVEC_INPUT_RINGS: return address_of(gpu->ring_table);
    case WAVEC_INPUT_MAIN_SHADER: return address_of(gpu->main_shader);
    case WAVEC_INPUT_BASE_VERTEX: return BASE_VERTEX;
    case WAVEC_INPUT_BASE_INSTANCE: return BASE_INSTANCE;
    default: return 0;
    }
}

static void upload(registers *r, const wavec_shader *shader, uint8_t *place, size_t room)
{
    assert_true(shader->binary_bytes <= room);
    memcpy(place, shader->binary, shader->binary_bytes);
    const wavec_graphics_info *info = shader->graphics;
    for (uint32_t i = 0; i < info->register_count; i++)
        set(r, info->registers[i].address, info->registers[i].value);
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++)
        set(r, info->user_data_register + 4 * i, user_sgpr(shader->user_sgprs[i]));
}

static wavec_options options_for(const setting *s, const wavec_graphics_state *state)
{
    return (wavec_options){.size = sizeof(wavec_options),
                           .target = wavec_find_target(s->target),
                           .wave_size = s->wave_size,
                           .flags = WAVEC_VERIFY,
                           .address_high = ADDRESS_HIGH,
                           .graphics = state};
}

static void compile(registers *r, const setting *s, const layout *l, bool with_prolog)
{
    wavec_graphics_state state = {
        sizeof state, s->flags | WAVEC_NO_FRAGMENT_SHADER | (with_prolog ? WAVEC_WITH_PROLOG : 0),
        with_prolog ? NULL : &l->key, .primitive_vertices = 1};
    wavec_options options = options_for(s, &state);
    options.specializations = &(wavec_specialization){.bits = l->used};
    options.specialization_count = 1;
    const wavec_shader *shader;
    if (wavec_compile(context, spirv.data, spirv.size, &options, &shader))
        fail_msg("%s", wavec_error(context));
    upload(r, shader, gpu->main_shader, sizeof gpu->main_shader);
    uint64_t start = address_of(with_prolog ? gpu->prolog : gpu->main_shader);
    set(r, shader->graphics->program_register, start >> 8);
    set(r, shader->graphics->program_high_register, start >> 40);
    if (!with_prolog)
        return;
    if (wavec_build_prolog(context, &shader->graphics->linkage, &l->key, &options, &shader))
        fail_msg("%s", wavec_error(context));
    upload(r, shader, gpu->prolog, sizeof gpu->prolog);
}

static void write_descriptors(const wavec_target *target, const layout *l)
{
    for (unsigned i = 0; i < BINDINGS; i++)
        wavec_write_vertex_buffer_descriptor(target, address_of(gpu->buffers[i] + l->starts[i]),
                                             BUFFER_BYTES - l->starts[i], l->strides[i],
                                             gpu->buffer_table[i]);
    wavec_write_buffer_descriptor(target, address_of(gpu->seen), sizeof gpu->seen, gpu->set);
    wavec_write_ring_descriptor(target, WAVEC_RING_ATTRIBUTES, address_of(gpu->ring), RING_BYTES,
                                gpu->ring_table[WAVEC_RING_ATTRIBUTES]);
}

static void draw(const setting *s, const layout *l, bool with_prolog)
{
    registers r = {0};
    compile(&r, s, l, with_prolog);
    write_descriptors(wavec_find_target(s->target), l);
    memset(gpu->seen, 0xab, sizeof gpu->seen);
    wavec_sim_draw call = {.size = sizeof call,
                           .registers = r.items,
                           .register_count = r.count,
                           .attribute_ring = {address_of(gpu->ring), RING_BYTES},
                           .vertex_count = VERTICES,
                           .instance_count = INSTANCES,
                           .discards_primitives = true};
    wavec_sim *device;
    wavec_sim_report report = {.size = sizeof report};
    assert_int_equal(wavec_sim_create(s->target, &device), WAVEC_SIM_OK);
    assert_int_equal(wavec_sim_map(device, address_of(gpu), gpu, sizeof *gpu, 0), WAVEC_SIM_OK);
    wavec_sim_status status = wavec_sim_run_draw(device, &call, &report);
    wavec_sim_destroy(device);
    if (status)
        fail_msg("%s%s: %s", s->target, with_prolog ? " with a prolog" : "", report.message);
}

/* Comparing */

static uint32_t expect(const layout *l, unsigned instance, unsigned vertex, unsigned component)
{
    unsigned location = component / 4;
    if (location && l->formats[location - 1] && format_bytes(l->formats[location - 1]) > 16)
        location--;
    if (!l->formats[location])
        return component % 4 < 3 ? 0 : location >= FIRST_INTEGER ? 1 : f32_bits(1);
    const wavec_attribute *a = &l->key.attributes[location];
    size_t index = a->per_instance ? BASE_INSTANCE + (a->divisor ? instance / a->divisor : 0)
                                   : BASE_VERTEX + vertex;
    const uint8_t *buffer = gpu->buffers[a->binding] + l->starts[a->binding];
    return read_component(l->formats[location], buffer + index * l->strides[a->binding] + a->offset,
                          component - 4 * location);
}

static void compare(const setting *s, const layout *l, bool with_prolog)
{
    for (unsigned i = 0; i < INSTANCES * VERTICES; i++) {
        unsigned instance = i / VERTICES, vertex = i % VERTICES;
        for (uint32_t rest = l->used; rest; rest &= rest - 1) {
            unsigned component = lowest_bit(rest), location = component / 4;
            uint32_t seen = gpu->seen[BASE_INSTANCE + instance][BASE_VERTEX + vertex][component];
            uint32_t wanted = expect(l, instance, vertex, component);
            bool are_nans = location < FIRST_INTEGER && isnan(f32_from_bits(seen)) &&
                            isnan(f32_from_bits(wanted));
            if (seen != wanted && !are_nans)
                fail_msg("%s%s: component %u of %s, instance %u, vertex %u: %#x, not %#x",
                         s->target, with_prolog ? " with a prolog" : "", component % 4,
                         l->formats[location] ? l->formats[location]->name : "no format", instance,
                         vertex, seen, wanted);
        }
    }
}

static void every_format_arrives(void **state)
{
    enum { ROUNDS = 60 }; /* enough for one location to meet all the formats that suit it */
    const setting *s = *state;
    unsigned cursors[LOCATIONS];
    for (unsigned i = 0; i < LOCATIONS; i++)
        cursors[i] = random_below(vertex_format_count);
    for (unsigned round = 0; round < ROUNDS; round++) {
        layout l = make_layout(cursors);
        for (unsigned with_prolog = 0; with_prolog < 2; with_prolog++) {
            draw(s, &l, with_prolog);
            compare(s, &l, with_prolog);
        }
    }
}

static void assert_refused(wavec_status status, wavec_status expected, const char *words)
{
    assert_int_equal(status, expected);
    if (!strstr(wavec_error(context), words))
        fail_msg("the error is '%s'", wavec_error(context));
}

static void wrong_keys_and_linkages_are_refused(void **state)
{
    (void)state;
    enum { R8_SRGB = 15, R32_SFLOAT = 100 };
    wavec_vertex_key key = {.attributes[2].format = R8_SRGB};
    wavec_graphics_state graphics = {.size = sizeof graphics, .vertex = &key};
    wavec_options options = options_for(&(setting){.target = "gfx900"}, &graphics);
    const wavec_shader *shader;
    assert_refused(wavec_compile(context, spirv.data, spirv.size, &options, &shader),
                   WAVEC_UNSUPPORTED, "attribute 2: VkFormat 15");

    graphics.vertex = NULL;
    assert_int_equal(wavec_compile(context, spirv.data, spirv.size, &options, &shader), WAVEC_OK);
    assert_refused(wavec_build_prolog(context, &shader->graphics->linkage, NULL, &options, &shader),
                   WAVEC_INVALID_ARGUMENT, "not compiled to take a prolog");
    assert_null(shader);

    graphics.flags = WAVEC_WITH_PROLOG;
    key.attributes[2] = (wavec_attribute){.format = R32_SFLOAT, .alignment = 12};
    assert_int_equal(wavec_compile(context, spirv.data, spirv.size, &options, &shader), WAVEC_OK);
    wavec_linkage linkage = shader->graphics->linkage;
    assert_refused(wavec_build_prolog(context, &linkage, &key, &options, &shader),
                   WAVEC_INVALID_ARGUMENT, "attribute 2: the alignment");
    options.target = wavec_find_target("gfx1030");
    assert_refused(wavec_build_prolog(context, &linkage, NULL, &options, &shader),
                   WAVEC_INVALID_ARGUMENT, "to take a prolog on gfx1030");
}

static int set_up(void **state)
{
    (void)state;
    spirv = spirv_from_file(TESTS_DIR "/parts/attributes.vert");
    context = cli_create_context();
    gpu = cli_allocate(1, sizeof *gpu);
    for (unsigned i = 0; i < BINDINGS * BUFFER_BYTES; i++)
        gpu->buffers[i / BUFFER_BYTES][i % BUFFER_BYTES] = (uint8_t)random_below(256);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    free(spirv.data);
    free(gpu);
    wavec_destroy_context(context);
    return 0;
}

#define ON(target, wave_size, flags)                                                               \
    {                                                                                              \
        "every_format_arrives on " target, every_format_arrives, .initial_state = &(setting)       \
        {                                                                                          \
            target, wave_size, flags                                                               \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON("gfx601", 64, 0),
        ON("gfx701", 64, 0),
        ON("gfx803", 64, 0),
        ON("gfx900", 64, 0),
        ON("gfx1010", 32, 0),
        ON("gfx1030", 64, WAVEC_NO_NGG),
        ON("gfx1100", 64, 0),
        ON("gfx1201", 32, 0),
        cmocka_unit_test(wrong_keys_and_linkages_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
