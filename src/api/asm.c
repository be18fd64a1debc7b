/* The entry points of wavec_asm.h. */
#include "wavec_asm.h"

#include "api/context.h"
#include "object/assemble.h"
#include "object/load.h"

typedef struct asm_call {
    const void *input;
    size_t input_bytes;
    const wavec_asm_options *given;
    byte_array bytes;
    const char *listing;
} asm_call;

static wavec_asm_options read_options(wavec_context *context, const asm_call *call)
{
    wavec_asm_options options;
    API_READ_STRUCT(context, wavec_asm_options, &options, call->given);
    if (!call->input || (unsigned)options.format > WAVEC_FORMAT_HSACO)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the input is null, or the format is unknown");
    api_check_wave_size(context, options.wave_size);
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
    if (!output || !output_bytes)
        return api_refuse_null_result(context);
    asm_call call = {.input = source, .input_bytes = length, .given = options};
    wavec_status status = api_call(context, assemble, &call);
    *output = call.bytes.items;
    *output_bytes = call.bytes.count;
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
    text listing = {.arena = &context->arena};
    object_disassemble(&context->scratch, &file, options.wave_size, &listing);
    call->listing = text_string(&listing);
}

wavec_status wavec_disassemble(wavec_context *context, const void *input, size_t input_bytes,
                               const wavec_asm_options *options, const char **listing)
{
    if (!listing)
        return api_refuse_null_result(context);
    asm_call call = {.input = input, .input_bytes = input_bytes, .given = options};
    wavec_status status = api_call(context, disassemble, &call);
    *listing = call.listing;
    return status;
}
