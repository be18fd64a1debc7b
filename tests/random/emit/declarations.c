/* Types, constants and variables. */
#include "state.h"

static void declare_scalar(emitter *e, const type *t, uint32_t id)
{
    static const SpvCapability capabilities[ARRAY_OF] = {
        SpvCapabilityShader, SpvCapabilityInt8,    SpvCapabilityInt16,  SpvCapabilityShader,
        SpvCapabilityInt64,  SpvCapabilityFloat16, SpvCapabilityShader, SpvCapabilityFloat64};
    e->has_capability[capabilities[t->kind]] = true;
    if (t->kind == BOOL)
        PUT(e, globals, SpvOpTypeBool, id);
    else if (is_float(t))
        PUT(e, globals, SpvOpTypeFloat, id, bits_of(t->kind));
    else
        PUT(e, globals, SpvOpTypeInt, id, bits_of(t->kind), 0);
}

static void declare_array(emitter *e, const type *t, uint32_t id)
{
    uint32_t element = type_id(e, t->parts[0]);
    if (t->is_in_buffer)
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationArrayStride, t->stride);
    if (t->is_unsized) {
        PUT(e, globals, SpvOpTypeRuntimeArray, id, element);
        return;
    }
    uint32_t length = constant_id(e, e->p->leaves[U32][0], &(uint64_t){t->count});
    PUT(e, globals, SpvOpTypeArray, id, element, length);
}

static void declare_struct(emitter *e, const type *t, uint32_t id)
{
    uint32_t words[1 + MAX_MEMBERS] = {id};
    for (uint32_t i = 0; i < t->count; i++) {
        words[1 + i] = type_id(e, t->parts[i]);
        if (t->is_in_buffer)
            PUT(e, decorations, SpvOpMemberDecorate, id, i, SpvDecorationOffset, t->offsets[i]);
    }
    if (t->is_block)
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationBlock);
    put_words(e, &e->globals, SpvOpTypeStruct, words, 1 + t->count);
}

uint32_t type_id(emitter *e, const type *t)
{
    if (!t || e->type_ids[t->index])
        return t ? e->type_ids[t->index] : VOID_ID;
    uint32_t id = e->type_ids[t->index] = e->next_id++;
    if (is_scalar(t))
        declare_scalar(e, t, id);
    else if (is_leaf(t))
        PUT(e, globals, SpvOpTypeVector, id, type_id(e, t->parts[0]), t->count);
    else if (t->kind == ARRAY_OF)
        declare_array(e, t, id);
    else
        declare_struct(e, t, id);
    return id;
}

uint32_t pointer_type_id(emitter *e, const type *t, SpvStorageClass storage)
{
    uint32_t *id = &e->pointer_type_ids[t->index * STORAGE_CLASSES + storage];
    if (!*id) {
        *id = e->next_id++;
        PUT(e, globals, SpvOpTypePointer, *id, storage, type_id(e, t));
    }
    return *id;
}

static uint32_t scalar_constant_id(emitter *e, const type *t, uint64_t bits)
{
    uint32_t slot = (uint32_t)((bits * ARRAY_OF + t->kind) * 0x9e3779b97f4a7c15u >> 56);
    if (e->constants[slot].type == t && e->constants[slot].bits == bits)
        return e->constants[slot].id;
    uint32_t id = e->next_id++;
    uint32_t words[] = {type_id(e, t), id, (uint32_t)bits, (uint32_t)(bits >> 32)};
    if (t->kind == BOOL)
        put_words(e, &e->globals, bits ? SpvOpConstantTrue : SpvOpConstantFalse, words, 2);
    else
        put_words(e, &e->globals, SpvOpConstant, words, bits_of(t->kind) == 64 ? 4 : 3);
    e->constants[slot].type = t;
    e->constants[slot].bits = bits;
    return e->constants[slot].id = id;
}

uint32_t constant_id(emitter *e, const type *t, const uint64_t *bits)
{
    if (is_scalar(t))
        return scalar_constant_id(e, t, bits[0]);
    uint32_t *words = ARENA_NEW(e->p->arena, uint32_t, 2 + t->count), zeros = 0;
    words[0] = type_id(e, t);
    words[1] = e->next_id++;
    while (zeros < t->scalars && !bits[zeros])
        zeros++;
    if (zeros == t->scalars) {
        put_words(e, &e->globals, SpvOpConstantNull, words, 2);
        return words[1];
    }
    for (uint32_t i = 0; i < t->count; i++)
        words[2 + i] = constant_id(e, part_of(t, i), bits + scalars_before(t, i));
    put_words(e, &e->globals, SpvOpConstantComposite, words, 2 + t->count);
    return words[1];
}

static void decorate_variable(emitter *e, const variable *v, uint32_t id)
{
    if (v->storage == SpvStorageClassInput) {
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationBuiltIn, v->binding);
    } else if (is_buffer(v) && v->storage != SpvStorageClassPushConstant) {
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationDescriptorSet, 0);
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationBinding, v->binding);
    }
    if (v->is_read_only)
        PUT(e, decorations, SpvOpDecorate, id, SpvDecorationNonWritable);
}

uint32_t variable_id(emitter *e, const variable *v)
{
    if (e->variable_ids[v->index])
        return e->variable_ids[v->index];
    uint32_t id = e->variable_ids[v->index] = e->next_id++;
    uint32_t words[] = {pointer_type_id(e, v->type, v->storage), id, v->storage, 0};
    if (v->initial && !is_buffer(v))
        words[3] = constant_id(e, v->type, v->initial);
    put_words(e, v->owner ? &e->locals : &e->globals, SpvOpVariable, words, words[3] ? 4 : 3);
    if (!v->owner)
        ARRAY_PUSH(e->p->arena, &e->interface, id);
    decorate_variable(e, v, id);
    return id;
}
