#include "program.h"

#include "base/half.h"

static type *new_type(program *p, kind k, uint32_t count)
{
    type *t = ARENA_NEW(p->arena, type, 1);
    *t = (type){.kind = k, .index = p->type_count++, .count = count, .alignment = 1};
    return t;
}

const type *leaf_type(program *p, kind k, uint32_t count)
{
    if (p->leaves[k][count - 1])
        return p->leaves[k][count - 1];
    type *t = new_type(p, k, count);
    t->scalars = count;
    t->parts[0] = count > 1 ? leaf_type(p, k, 1) : NULL;
    t->stride = div_round_up(bits_of(k), 8);
    t->bytes = t->stride * count;
    t->alignment = t->stride * (p->has_scalar_layout ? 1 : count + (count == 3));
    return p->leaves[k][count - 1] = t;
}

type *array_type(program *p, const type *element, uint32_t count)
{
    type *t = new_type(p, ARRAY_OF, count);
    t->parts[0] = element;
    t->scalars = count * element->scalars;
    t->alignment = element->alignment;
    t->stride = (uint32_t)align_up(element->bytes, element->alignment);
    t->bytes = t->stride * count;
    return t;
}

type *struct_type(program *p, const type *const *members, uint32_t count)
{
    type *t = new_type(p, STRUCT_OF, count);
    for (uint32_t i = 0; i < count; i++) {
        t->parts[i] = members[i];
        t->scalars += members[i]->scalars;
        t->alignment = MAX(t->alignment, members[i]->alignment);
        t->offsets[i] = (uint32_t)align_up(t->bytes, members[i]->alignment);
        t->bytes = t->offsets[i] + members[i]->bytes;
    }
    t->bytes = (uint32_t)align_up(t->bytes, t->alignment);
    return t;
}

uint32_t scalars_before(const type *t, uint32_t index)
{
    if (t->kind != STRUCT_OF)
        return index * t->parts[0]->scalars;
    uint32_t sum = 0;
    while (index--)
        sum += t->parts[index]->scalars;
    return sum;
}

void visit_scalars(const type *t, uint32_t offset, scalar_visitor *visit, void *user)
{
    for (uint32_t i = 0; i < t->count; i++) {
        uint32_t at = offset + (t->kind == STRUCT_OF ? t->offsets[i] : i * t->stride);
        if (is_leaf(t))
            visit(user, t->kind, at);
        else
            visit_scalars(part_of(t, i), at, visit, user);
    }
}

uint64_t encode_float(kind k, double number)
{
    return k == F16   ? f16_from_f64(number, ROUND_NEAREST_EVEN)
           : k == F32 ? f32_bits((float)number)
                      : f64_bits(number);
}

double decode_float(kind k, uint64_t bits)
{
    return k == F16   ? f16_to_f32((uint16_t)bits)
           : k == F32 ? f32_from_bits((uint32_t)bits)
                      : f64_from_bits(bits);
}
