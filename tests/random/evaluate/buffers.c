/* Lays a buffer's scalars out as bytes. */
#include "state.h"

typedef struct packing {
    contents contents;
    const uint64_t *next;
} packing;

static void pack_scalar(void *user, kind k, uint32_t offset)
{
    packing *p = user;
    uint64_t bits = *p->next++;
    unsigned size = bits_of(k) / 8;
    memcpy(p->contents.bytes + offset, &bits, size);
    if (k >= F16 && decode_float(k, bits) == 0)
        p->contents.open_bits[offset + size - 1] = 0x80;
}

static contents pack(const program *p, const variable *buffer, const uint64_t *scalars)
{
    const type *t = buffer->type;
    uint32_t size = align_up(t->bytes, 4);
    packing state = {
        {ARENA_ZEROED(p->arena, uint8_t, size), ARENA_ZEROED(p->arena, uint8_t, size), size},
        scalars};
    if (scalars)
        visit_scalars(t, 0, pack_scalar, &state);
    if (buffer == p->output) { /* shrinking may have left fewer invocations */
        uint32_t records = p->width * p->height * p->groups;
        state.contents.size = align_up(t->offsets[1] + records * t->parts[1]->stride, 4);
    }
    return state.contents;
}

contents initial_contents(const program *p, const variable *buffer)
{
    return pack(p, buffer, buffer->initial);
}

bool evaluate_program(const program *p, unsigned subgroup_size, contents *output)
{
    const uint64_t *scalars;
    bool is_defined = run_program(p, subgroup_size, &scalars);
    *output = pack(p, p->output, scalars);
    return is_defined;
}
