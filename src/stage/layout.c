/* Where each binding's descriptors lie: in their set, or among a kernel's arguments. */
#include "stage/lowering.h"

#include <stdlib.h>

enum {
    RUNTIME_ARRAY_DESCRIPTORS = 1024,
    /* Runtimes allow a kernel only some KiB of arguments. */
    RUNTIME_ARRAY_KERNEL_ARGUMENTS = 32,
    MAX_KERNEL_ARGUMENT_BYTES = 64 * 1024
};

static int compare_bindings(const void *left, const void *right)
{
    const wavec_binding *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static const wavec_binding *search(const wavec_binding *bindings, uint32_t count,
                                   const wavec_binding *key)
{
    return count ? bsearch(key, bindings, count, sizeof *key, compare_bindings) : NULL;
}

static void declare_named_bindings(stage_lowering *s, const ir_function *f)
{
    uint32_t earlier = s->interface->binding_count;
    ARRAY(wavec_binding) named = {0};
    for (uint32_t i = 0; i < earlier; i++)
        ARRAY_PUSH(f->arena, &named, s->interface->bindings[i]);
    ARRAY_EACH (const ir_inst, inst, &f->insts) {
        if (inst->op != ir_op_descriptor && inst->op != ir_op_sampler)
            continue;
        wavec_binding binding = {inst->imm.binding.set, inst->imm.binding.binding,
                                 WAVEC_STORAGE_BUFFER, .count = 0};
        if (inst->op == ir_op_sampler || inst->size != WAVEC_BUFFER_DESCRIPTOR_BYTES)
            binding.type = WAVEC_COMBINED_IMAGE_SAMPLER;
        uint64_t index;
        if (ir_match_const(f, ir_srcs(f, inst)[0], &index) && index == 0)
            binding.count = 1;
        if (search(named.items, named.count, &binding))
            continue;
        ARRAY_PUSH(f->arena, &named, binding);
        qsort(named.items, named.count, sizeof binding, compare_bindings);
    }
    s->interface->bindings = named.items;
    s->interface->binding_count = named.count;
}

void stage_declare_bindings(stage_lowering *s)
{
    stage_interface *interface = s->interface;
    arena *lasting = s->function->arena;
    uint32_t count = s->options->declared_count;
    if (count) {
        interface->bindings = memcpy(ARENA_NEW(lasting, wavec_binding, count), s->options->declared,
                                     count * sizeof(wavec_binding));
        interface->binding_count = count;
    } else {
        for (unsigned i = 0; stage_source(s, i); i++)
            declare_named_bindings(s, stage_source(s, i));
    }
    interface->binding_is_used = ARENA_ZEROED(lasting, bool, interface->binding_count);
}

uint32_t stage_find_binding(const stage_lowering *s, uint32_t set, uint32_t binding)
{
    const stage_interface *interface = s->interface;
    wavec_binding key = {.set = set, .binding = binding};
    const wavec_binding *found = search(interface->bindings, interface->binding_count, &key);
    if (!found)
        fail_with(s->function->arena->failure, WAVEC_INTERNAL_ERROR,
                  "set %u, binding %u is used but not declared", set, binding);
    return (uint32_t)(found - interface->bindings);
}

_Noreturn static void refuse(const stage_lowering *s, wavec_status status,
                             const wavec_binding *binding, const char *reason)
{
    fail_with(s->function->arena->failure, status, "set %u, binding %u %s", binding->set,
              binding->binding, reason);
}

static const wavec_binding *sort_layout(const stage_lowering *s)
{
    uint32_t count = s->options->layout_count;
    wavec_binding *sorted = ARENA_NEW(s->function->scratch, wavec_binding, count);
    memcpy(sorted, s->options->layout, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_bindings);
    for (uint32_t i = 1; i < count; i++) {
        if (!compare_bindings(&sorted[i - 1], &sorted[i]))
            refuse(s, WAVEC_INVALID_ARGUMENT, &sorted[i], "is in the layout twice");
    }
    return sorted;
}

static bool serves_as(wavec_descriptor_type given, wavec_descriptor_type declared)
{
    switch (given) {
    case WAVEC_DYNAMIC_UNIFORM_BUFFER: return declared == WAVEC_UNIFORM_BUFFER;
    case WAVEC_DYNAMIC_STORAGE_BUFFER: return declared == WAVEC_STORAGE_BUFFER;
    case WAVEC_COMBINED_IMAGE_SAMPLER:
        return declared == given || declared == WAVEC_SAMPLER || declared == WAVEC_SAMPLED_IMAGE;
    default: return declared == given;
    }
}

static void check_given_binding(const stage_lowering *s, const wavec_binding *declared,
                                const wavec_binding *given)
{
    if (!given)
        refuse(s, WAVEC_INVALID_INPUT, declared, "is used by the shader but not in the layout");
    if (!serves_as(given->type, declared->type))
        refuse(s, WAVEC_INVALID_INPUT, given, "has another type in the shader than in the layout");
    if (given->count < MAX(declared->count, 1))
        refuse(s, WAVEC_INVALID_INPUT, given,
               "has more descriptors in the shader than in the layout");
    if (s->options->abi == WAVEC_ABI_HSA)
        return;
    if (given->offset % 4 || given->stride % 4 ||
        (given->count > 1 && given->stride < stage_descriptor_bytes(given->type)))
        refuse(s, WAVEC_INVALID_ARGUMENT, given,
               "needs an offset and a stride that are multiples of 4, and a stride that holds a "
               "descriptor");
}

static void take_given_layout(stage_lowering *s)
{
    const wavec_binding *layout = sort_layout(s);
    for (uint32_t i = 0; i < s->interface->binding_count; i++) {
        wavec_binding *declared = &s->interface->bindings[i];
        const wavec_binding *given = search(layout, s->options->layout_count, declared);
        if (s->interface->binding_is_used[i])
            check_given_binding(s, declared, given);
        if (given)
            *declared = *given;
        else
            declared->count = 0;
    }
}

/* Returns where the last binding ends. */
static uint32_t pack_bindings(stage_lowering *s, bool by_set, uint32_t limit)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < s->interface->binding_count; i++) {
        wavec_binding *binding = &s->interface->bindings[i];
        if (by_set && i && binding->set != binding[-1].set)
            end = 0;
        binding->offset = (uint32_t)end;
        binding->stride = stage_descriptor_bytes(binding->type);
        end += (uint64_t)binding->count * binding->stride;
        if (end > limit)
            refuse(s, WAVEC_UNSUPPORTED, binding, "has more descriptors than the ABI has room for");
    }
    return (uint32_t)end;
}

/* The buffers come first, then the push constants, then what the runtime adds. */
static void place_kernel_arguments(stage_lowering *s)
{
    stage_interface *interface = s->interface;
    for (uint32_t i = 0; i < interface->binding_count; i++) {
        if (interface->bindings[i].type > WAVEC_STORAGE_BUFFER)
            refuse(s, WAVEC_UNSUPPORTED, &interface->bindings[i],
                   "is not a plain buffer, which is all that the hsa ABI passes");
    }
    interface->push_constant_offset = pack_bindings(s, false, MAX_KERNEL_ARGUMENT_BYTES);
    /* The whole block is an argument, so that optimisation cannot change the kernel's signature. */
    uint32_t block_bytes = MAX(interface->push_constant_bytes, s->options->push_constant_bytes);
    if (block_bytes > MAX_KERNEL_ARGUMENT_BYTES)
        fail_with(s->function->arena->failure, WAVEC_UNSUPPORTED,
                  "%u bytes of push constants do not fit in kernel arguments", block_bytes);
    interface->group_count_offset = align_up(interface->push_constant_offset + block_bytes, 8);
    interface->kernel_argument_bytes = interface->group_count_offset;
}

void stage_place_bindings(stage_lowering *s)
{
    bool is_hsa = s->options->abi == WAVEC_ABI_HSA;
    if (s->options->layout) {
        take_given_layout(s);
    } else {
        for (uint32_t i = 0; i < s->interface->binding_count; i++) {
            if (!s->interface->bindings[i].count)
                s->interface->bindings[i].count =
                    is_hsa ? RUNTIME_ARRAY_KERNEL_ARGUMENTS : RUNTIME_ARRAY_DESCRIPTORS;
        }
    }
    if (is_hsa)
        place_kernel_arguments(s);
    else if (!s->options->layout)
        pack_bindings(s, true, INT32_MAX);
}
