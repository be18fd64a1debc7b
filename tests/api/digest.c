#include "digest.h"

#include <string.h>

#define ADD_ITEMS(digest, items, count) digest_bytes(digest, items, (count) * sizeof *(items))

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3 + 1;
    return digest;
}

uint64_t digest_string(uint64_t digest, const char *string)
{
    return digest_bytes(digest, string, string ? strlen(string) : 0);
}

uint64_t digest_shaders(const wavec_shader *shader)
{
    uint64_t d = 0;
    for (const wavec_shader *s = shader; s; s = s->next) {
        uint32_t words[] = {s->rsrc1,     s->rsrc2,     s->rsrc3,
                            s->wave_size, s->lds_bytes, s->scratch_bytes_per_wave};
        d = digest_bytes(d, words, sizeof words);
        d = ADD_ITEMS(d, s->binary, s->binary_bytes);
        d = ADD_ITEMS(d, s->user_sgprs, s->user_sgpr_count);
        d = ADD_ITEMS(d, s->bindings, s->binding_count);
        d = ADD_ITEMS(d, s->object, s->object_bytes);
        d = digest_string(d, s->listing);
        for (uint32_t i = 0; i < s->statistic_count; i++)
            d = ADD_ITEMS(d, &s->statistics[i].value, 1);
        for (uint32_t i = 0; i < s->warning_count; i++)
            d = digest_string(d, s->warnings[i].message);
        if (s->graphics) {
            d = ADD_ITEMS(d, s->graphics->registers, s->graphics->register_count);
            d = ADD_ITEMS(d, &s->graphics->linkage, 1);
        }
    }
    return d;
}
