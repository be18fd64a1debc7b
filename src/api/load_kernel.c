/* The entry point of wavec_kernel.h. */
#include "api/context.h"
#include "object/object.h"
#include "wavec_kernel.h"

typedef struct request {
    const void *bytes;
    size_t size;
    const wavec_target *target;
    uint64_t address;
    const wavec_code_object **result;
} request;

static const wavec_kernel *describe_kernel(arena *a, const object_function *function,
                                           uint64_t load_address)
{
    const object_descriptor *descriptor = &function->descriptor;
    const wavec_kernel_argument **arguments =
        ARENA_NEW(a, const wavec_kernel_argument *, function->argument_count);
    wavec_kernel_argument *described =
        ARENA_NEW(a, wavec_kernel_argument, function->argument_count);
    for (uint32_t i = 0; i < function->argument_count; i++) {
        const object_argument *argument = &function->arguments[i];
        if ((uint64_t)argument->offset + argument->size > descriptor->argument_bytes)
            fail_with(a->failure, WAVEC_INVALID_INPUT,
                      "argument %u of %s lies beyond its %u bytes of arguments", i, function->name,
                      descriptor->argument_bytes);
        described[i] = (wavec_kernel_argument){argument->kind, argument->offset, argument->size,
                                               argument->pointee_alignment};
        arguments[i] = &described[i];
    }

    wavec_kernel *kernel = ARENA_NEW(a, wavec_kernel, 1);
    *kernel = (wavec_kernel){
        .name = function->name,
        .descriptor_address = load_address + function->address - (uint64_t)descriptor->entry_offset,
        .lds_bytes = descriptor->lds_bytes,
        .scratch_bytes_per_lane = descriptor->scratch_bytes,
        .argument_bytes = descriptor->argument_bytes,
        .has_dynamic_stack = descriptor->flags & OBJECT_DYNAMIC_STACK,
        .max_workgroup_size = function->max_workgroup_size,
        .arguments = arguments,
        .argument_count = function->argument_count,
    };
    memcpy(kernel->workgroup_size, function->workgroup_size, sizeof kernel->workgroup_size);
    return kernel;
}

static void load(wavec_context *context, void *user)
{
    const request *r = user;
    arena *a = &context->arena;
    if (!r->bytes || r->address % 4096)
        fail_with(a->failure, WAVEC_INVALID_ARGUMENT,
                  "the input is null, or the load address is no multiple of 4096");
    object_file file = object_read(a, r->bytes, r->size, api_chip(r->target), r->address);
    if (!file.is_hsa)
        fail_with(a->failure, WAVEC_UNSUPPORTED,
                  "this is no HSA code object, so it does not say how to start its code");
    if (file.undefined_symbol)
        fail_with(a->failure, WAVEC_INVALID_INPUT, "the code refers to %s, which is not defined",
                  file.undefined_symbol);

    const wavec_kernel **kernels = ARENA_NEW(a, const wavec_kernel *, file.functions.count);
    wavec_code_object *object = ARENA_NEW(a, wavec_code_object, 1);
    *object =
        (wavec_code_object){api_target(file.chip), file.image.items, file.image.count, kernels, 0};
    ARRAY_EACH (const object_function, function, &file.functions)
        if (function->is_kernel)
            kernels[object->kernel_count++] = describe_kernel(a, function, r->address);
    *r->result = object;
}

wavec_status wavec_load_code_object(wavec_context *context, const void *input, size_t input_bytes,
                                    const wavec_target *target, uint64_t address,
                                    const wavec_code_object **object)
{
    if (!object)
        return api_refuse_null_result(context);
    *object = NULL;
    return api_call(context, load, &(request){input, input_bytes, target, address, object});
}
