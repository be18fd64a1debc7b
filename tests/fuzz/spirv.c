/* SPIR-V, through the whole compile with every validator.
 *
 * The input is a module, or those of a pipeline end to end. The word of the first that names its
 * generator chooses the target and the options, and its schema, unless zero, the state of a draw.
 */
#include "fuzz.h"

#include "wavec_graphics.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

enum { MAX_MODULES = 5, GENERATOR_OFFSET = 8, SCHEMA_OFFSET = 16, HEADER_BYTES = 20 };

static uint32_t word_at(const uint8_t *data, size_t offset)
{
    uint32_t word;
    memcpy(&word, data + offset, sizeof word);
    return word;
}

static uint32_t split_modules(const uint8_t *data, size_t size, wavec_module *modules)
{
    uint32_t count = 0;
    size_t start = 0;
    for (size_t at = HEADER_BYTES; at + 4 <= size && count + 1 < MAX_MODULES; at += 4) {
        if (word_at(data, at) == SpvMagicNumber) {
            modules[count++] =
                (wavec_module){sizeof *modules, data + start, .spirv_bytes = at - start};
            start = at;
        }
    }
    modules[count] = (wavec_module){sizeof *modules, data + start, .spirv_bytes = size - start};
    return count + 1;
}

static uint32_t sometimes(fuzz_choices *choices, uint32_t one_in, uint32_t flags)
{
    return fuzz_choose(choices, one_in) == 1 ? flags : 0;
}

static wavec_options choose_options(fuzz_choices *c, wavec_graphics_state *state)
{
    static const wavec_level levels[8] = {[1] = WAVEC_O0, [2] = WAVEC_O0, [3] = WAVEC_O3};
    /* The modulus is fixed, so that a kept input means the same when targets are added. */
    uint32_t index = fuzz_choose(c, 128);
    while (!wavec_target_at(index))
        index = index * 5 % 127 / 2;

    wavec_options options = {sizeof options, wavec_target_at(index), .graphics = state};
    options.wave_size = 32 * fuzz_choose(c, 3);
    options.level = levels[fuzz_choose(c, 8)];
    options.abi = sometimes(c, 8, WAVEC_ABI_HSA);
    options.format = sometimes(c, 4, options.abi ? WAVEC_FORMAT_HSACO : WAVEC_FORMAT_ELF);
    options.flags = WAVEC_VERIFY;
    options.flags |= sometimes(c, 4, WAVEC_STARVE_REGISTERS);
    options.flags |= sometimes(c, 4, WAVEC_ROBUST_BUFFERS);
    options.flags |=
        sometimes(c, 4, WAVEC_WANT_LISTING | WAVEC_WANT_STATISTICS | WAVEC_WANT_WARNINGS);
    state->flags |= sometimes(c, 3, WAVEC_WITH_PROLOG | WAVEC_WITH_EPILOG);
    state->flags |= sometimes(c, 2, WAVEC_NO_NGG);
    state->flags |= sometimes(c, 3, WAVEC_SAMPLE_SHADING | WAVEC_PROVOKING_LAST);
    state->samples = sometimes(c, 2, 4);
    state->view_mask = sometimes(c, 4, 3);
    return options;
}

typedef struct draw_keys {
    wavec_vertex_key vertex;
    wavec_color_key color;
} draw_keys;

/* Two formats take turns, as one that is refused spoils the whole key. */
static void choose_draw(fuzz_choices *c, wavec_graphics_state *state, draw_keys *keys)
{
    enum { PLAIN_FORMATS = 124 };
    uint32_t formats[2] = {fuzz_choose(c, PLAIN_FORMATS)};
    formats[1] = fuzz_choose(c, PLAIN_FORMATS);
    uint32_t step = fuzz_choose(c, 8), mask = fuzz_choose(c, 16);
    for (uint32_t i = 0; i < WAVEC_MAX_ATTRIBUTES; i++)
        keys->vertex.attributes[i] =
            (wavec_attribute){formats[i % 2], .binding = i % 3, .offset = i * step * step,
                              .per_instance = mask >> i % 3 & 1, .divisor = step};
    for (uint32_t i = 0; i < WAVEC_MAX_COLOR_TARGETS; i++)
        keys->color.targets[i] = (wavec_color_target){formats[i % 2], 15 - mask, step % 4};
    keys->color.flags = fuzz_choose(c, 4);
    state->vertex = &keys->vertex;
    state->color = &keys->color;
    state->primitive_vertices = fuzz_choose(c, 2) ? fuzz_choose(c, 33) : 0;
    state->flags |= sometimes(c, 4, WAVEC_UNKNOWN_TOPOLOGY | WAVEC_DOMAIN_LOWER_LEFT);
}

/* A shader that takes no such part is refused, like any other input. */
static void build_parts(const wavec_shader *shader, const wavec_options *options)
{
    wavec_linkage first = shader->graphics->linkage;
    while (shader->next)
        shader = shader->next;
    wavec_linkage last = shader->graphics->linkage;
    const wavec_shader *part;
    const wavec_graphics_state *state = options->graphics;
    fuzz_accepts(wavec_build_prolog(fuzz_context(), &first, state->vertex, options, &part));
    fuzz_accepts(wavec_build_epilog(fuzz_context(), &last, state->color, options, &part));
}

static void print_options(const wavec_options *o)
{
    wavec_target_info info = {.size = sizeof info};
    wavec_describe_target(o->target, &info);
    fprintf(stderr, "%s, wave %u, level %u, abi %u, flags %#x, graphics flags %#x\n", info.name,
            o->wave_size, o->level, o->abi, o->flags, o->graphics->flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_choices choices = {size >= HEADER_BYTES ? word_at(data, GENERATOR_OFFSET) : 0};
    wavec_graphics_state state = {.size = sizeof state};
    wavec_options options = choose_options(&choices, &state);
    draw_keys keys;
    choices.bits = size >= HEADER_BYTES ? word_at(data, SCHEMA_OFFSET) : 0;
    if (choices.bits)
        choose_draw(&choices, &state, &keys);
    wavec_module modules[MAX_MODULES];
    uint32_t count = split_modules(data, size, modules);

    const wavec_shader *shader;
    wavec_status status =
        count > 1 ? wavec_compile_pipeline(fuzz_context(), modules, count, &options, &shader)
                  : wavec_compile(fuzz_context(), data, size, &options, &shader);
    if (status == WAVEC_INTERNAL_ERROR)
        print_options(&options);
    if (fuzz_accepts(status) && shader->graphics && state.flags & WAVEC_WITH_PROLOG)
        build_parts(shader, &options);
    return 0;
}
