/* List the bindings that a module declares, and the size of its push constants.
 *
 * Variables may share a binding. As views of one descriptor they add up to what serves them all;
 * but they may also belong to different entry points, so those that were used decide its kind. */
#include "spirv/translator.h"

#include "base/bits.h"

#include <stdlib.h>

typedef struct declared {
    spirv_resource resource;
    uint32_t id;
} declared;

static declared describe(const spirv_variable *variable)
{
    const spirv_type *type = variable->type;
    spirv_resource resource = {variable->set, variable->binding, 1, .kind = WAVEC_STORAGE_BUFFER};

    if (type->kind == SPIRV_ARRAY)
        resource.count = type->length && type->descriptors ? type->descriptors : type->length;
    while (type->kind == SPIRV_ARRAY)
        type = type->element;
    if (!spirv_is_buffer(variable))
        resource.kind = spirv_descriptor_type(type);
    else if (spirv_is_uniform_buffer(variable))
        resource.kind = WAVEC_UNIFORM_BUFFER;
    resource.is_used = variable->address_pass != 0;
    return (declared){resource, variable->id};
}

/* By set and binding, and then those that are used first. */
static int compare(const void *left, const void *right)
{
    const declared *x = left;
    const declared *y = right;

    if (x->resource.set != y->resource.set)
        return x->resource.set < y->resource.set ? -1 : 1;
    if (x->resource.binding != y->resource.binding)
        return x->resource.binding < y->resource.binding ? -1 : 1;
    if (x->resource.is_used != y->resource.is_used)
        return x->resource.is_used ? -1 : 1;
    return x->id < y->id ? -1 : 1;
}

typedef enum family { BUFFERS, TEXEL_BUFFERS, IMAGES_AND_SAMPLERS } family;

static family family_of(wavec_descriptor_type kind)
{
    if (kind == WAVEC_UNIFORM_BUFFER || kind == WAVEC_STORAGE_BUFFER)
        return BUFFERS;
    bool has_texels = kind == WAVEC_UNIFORM_TEXEL_BUFFER || kind == WAVEC_STORAGE_TEXEL_BUFFER;
    return has_texels ? TEXEL_BUFFERS : IMAGES_AND_SAMPLERS;
}

static bool has_sampler(wavec_descriptor_type kind)
{
    return kind == WAVEC_SAMPLER || kind == WAVEC_COMBINED_IMAGE_SAMPLER;
}

static void merge(arena *a, spirv_resource *kept, spirv_resource other)
{
    if (family_of(kept->kind) != family_of(other.kind)) {
        if (other.is_used)
            fail_with(
                a->failure, WAVEC_UNSUPPORTED,
                "descriptors of different kinds at one binding, as at %u:%u, are not supported",
                other.set, other.binding);
        return;
    }
    kept->count = kept->count && other.count ? MAX(kept->count, other.count) : 0;
    if (kept->kind != other.kind && (has_sampler(kept->kind) || has_sampler(other.kind)))
        kept->kind = WAVEC_COMBINED_IMAGE_SAMPLER;
    else
        kept->kind = MAX(kept->kind, other.kind);
}

static void list_resources(arena *a, declared *all, uint32_t count, spirv_reflection *reflection)
{
    qsort(all, count, sizeof *all, compare);
    for (uint32_t i = 0; i < count; i++) {
        spirv_resource resource = all[i].resource;
        if (i && all[i - 1].resource.set == resource.set &&
            all[i - 1].resource.binding == resource.binding)
            merge(a, &ARRAY_LAST(&reflection->resources), resource);
        else
            ARRAY_PUSH(a, &reflection->resources, resource);
    }
}

void spirv_add_reflection(arena *a, spirv_reflection *total, const spirv_reflection *other)
{
    declared *all = ARENA_NEW(a, declared, total->resources.count + other->resources.count);
    uint32_t count = 0;
    ARRAY_EACH (const spirv_resource, resource, &total->resources)
        all[count++] = (declared){*resource, 0};
    ARRAY_EACH (const spirv_resource, resource, &other->resources)
        all[count++] = (declared){*resource, 1};
    total->resources.count = 0;
    list_resources(a, all, count, total);
    total->push_constant_bytes = MAX(total->push_constant_bytes, other->push_constant_bytes);
}

void spirv_reflect(spirv_translator *t)
{
    spirv_reflection *reflection = t->reflection;
    declared *all = ARENA_NEW(t->arena, declared, t->globals.count);
    uint32_t count = 0;

    ARRAY_EACH (spirv_variable *, each, &t->globals) {
        const spirv_variable *variable = *each;
        uint32_t storage = variable->storage_class;
        if (storage == SpvStorageClassPushConstant)
            reflection->push_constant_bytes =
                MAX(reflection->push_constant_bytes, variable->type->bytes);
        if (spirv_is_buffer(variable) ||
            (storage == SpvStorageClassUniformConstant && variable->type->descriptors))
            all[count++] = describe(variable);
    }
    list_resources(t->f->arena, all, count, reflection);
}
