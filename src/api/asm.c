/* The entry points of wavec_asm.h. */
#include "wavec_asm.h"

#include "api/context.h"
#include "object/assemble.h"
#include "object/load.h"

typedef struct asm_call {
    const void *input;
    size_t input_bytes;
    const wavec_asm_options *given;
    bool has_outputs;
    byte_array bytes;
    text listing;
} asm_call;

static wavec_asm_options read_options(wavec_context *context, const asm_call *call)
{
    wavec_asm_options options;
    api_read_struct(context, &options, sizeof options, call->given);
    if (!call->input || !call->has_outputs || (unsigned)options.format > WAVEC_FORMAT_HSACO)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the input or an output is null, or the format is unknown");
    if (options.wave_size && options.wave_size != 32 && options.wave_size != 64)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "a wave has 32 or 64 lanes");
    return options;
}

/* Each runtime finds a kernel by its descriptor, and most also need the metadata. */
static void require_kernel(wavec_context *context, const object_file *file)
{
    span name;
    ARRAY_EACH (const object_symbol, symbol, &file->symbols) {
        if (object_is_descriptor(symbol, &name))
            return;
    }
    fail_with(&context->failure, WAVEC_INVALID_INPUT,
              "a code object needs at least one .amdhsa_kernel block");
}

static void assemble(wavec_context *context, void *user)
{
    asm_call *call = user;
    wavec_asm_options options = read_options(context, call);
    object_assembly_options wanted = {api_chip(options.target), options.wave_size,
                                      .is_hsa = options.format == WAVEC_FORMAT_HSACO};
    object_file file = object_assemble(&context->arena, &context->scratch,
                                       (span){call->input, call->input_bytes}, wanted)
                           .file;
    if (file.is_hsa)
        require_kernel(context, &file);
    call->bytes =
        options.format == WAVEC_FORMAT_RAW ? file.image : object_write(&context->arena, &file);
}

wavec_status wavec_assemble(wavec_context *context, const char *source, size_t length,
                            const wavec_asm_options *options, const uint8_t **output,
                            size_t *output_bytes)
{
    asm_call call = {source, length, options, .has_outputs = output && output_bytes};
    wavec_status status = api_call(context, assemble, &call);
    if (output && output_bytes) {
        *output = call.bytes.items;
        *output_bytes = call.bytes.count;
    }
    return status;
}

static void disassemble(wavec_context *context, void *user)
{
    asm_call *call = user;
    wavec_asm_options options = read_options(context, call);
    const isa_chip *chip = api_chip(options.target);
    object_file file = options.format == WAVEC_FORMAT_RAW
                           ? object_from_raw(&context->arena, call->input, call->input_bytes, chip)
                           : object_read(&context->arena, call->input, call->input_bytes, chip, 0);
    call->listing.arena = &context->arena;
    object_disassemble(&context->scratch, &file, options.wave_size, &call->listing);
}

wavec_status wavec_disassemble(wavec_context *context, const void *input, size_t input_bytes,
                               const wavec_asm_options *options, const char **listing)
{
    asm_call call = {input, input_bytes, options, .has_outputs = listing};
    wavec_status status = api_call(context, disassemble, &call);
    if (listing)
        *listing = status == WAVEC_OK ? text_string(&call.listing) : NULL;
    return status;
}
