/* wavec_cache_key. Everything goes in with its length, so that no two inputs read alike. */
#include "api/pipeline.h"

#include "api/sha256.h"

/* Whoever adds an option must decide here whether it affects the code. */
_Static_assert(sizeof(void *) != 8 || sizeof(wavec_options) == 120, "the key may lack an option");

static void add_number(api_sha256 *hash, uint64_t number)
{
    uint8_t bytes[8];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
    api_sha256_add(hash, bytes, sizeof bytes);
}

static void add_string(api_sha256 *hash, const char *string)
{
    size_t size = string ? strlen(string) + 1 : 0;
    add_number(hash, size);
    api_sha256_add(hash, string, size);
}

static void add_specializations(api_sha256 *hash, const wavec_options *options)
{
    add_number(hash, options->specialization_count);
    for (uint32_t i = 0; i < options->specialization_count; i++) {
        const wavec_specialization *constant = &options->specializations[i];
        add_number(hash, constant->id);
        add_number(hash, constant->text ? 0 : constant->bits);
        add_string(hash, constant->text);
    }
}

static void add_layout(api_sha256 *hash, const wavec_options *options)
{
    add_number(hash, options->address_high);
    add_number(hash, options->bindings ? options->binding_count : UINT64_MAX);
    for (uint32_t i = 0; i < options->binding_count; i++) {
        const wavec_binding *binding = &options->bindings[i];
        add_number(hash, (uint64_t)binding->set << 32 | binding->binding);
        add_number(hash, (uint64_t)binding->type << 32 | binding->count);
        add_number(hash, (uint64_t)binding->offset << 32 | binding->stride);
        add_number(hash, binding->flags);
    }
}

/* The keys hold nothing but dwords. */
static void add_key(api_sha256 *hash, const void *key, size_t bytes)
{
    add_number(hash, key ? bytes : 0);
    for (size_t i = 0; key && i < bytes / 4; i++)
        add_number(hash, ((const uint32_t *)key)[i]);
}

static void add_graphics_state(api_sha256 *hash, const wavec_graphics_state *state)
{
    add_number(hash, (uint64_t)state->flags << 32 | state->view_mask);
    add_number(hash, (uint64_t)state->primitive_vertices << 32 | state->samples);
    add_key(hash, state->vertex, sizeof *state->vertex);
    add_key(hash, state->color, sizeof *state->color);
}

typedef struct key_call {
    span spirv;
    const wavec_options *options;
    uint8_t *key;
} key_call;

static void make_key(wavec_context *context, void *user)
{
    const key_call *call = user;
    compilation c;
    api_begin_compilation(&c, context, call->spirv.chars, call->spirv.length, call->options);
    const wavec_options *options = &c.options;

    api_sha256 hash = api_sha256_begin();
    add_string(&hash, WAVEC_VERSION);
    add_string(&hash, c.chip->name);
    add_number(&hash, c.chip->has_wave32 ? options->wave_size : 64);
    add_number(&hash, options->level);
    add_number(&hash, options->abi);
    add_number(&hash, options->format);
    add_number(&hash, options->flags &
                          (WAVEC_FORCE_WAITS | WAVEC_STARVE_REGISTERS | WAVEC_ROBUST_BUFFERS));
    add_string(&hash, options->entry);
    add_string(&hash, options->skipped_passes);
    add_specializations(&hash, options);
    add_layout(&hash, options);
    add_graphics_state(&hash, &c.state);
    api_sha256_add(&hash, call->spirv.chars, call->spirv.length);
    api_sha256_end(&hash, call->key);
}

wavec_status wavec_cache_key(wavec_context *context, const void *spirv, size_t spirv_bytes,
                             const wavec_options *options, uint8_t key[WAVEC_CACHE_KEY_BYTES])
{
    if (!key)
        return api_refuse_null_result(context);
    return api_call(context, make_key, &(key_call){{spirv, spirv_bytes}, options, key});
}
