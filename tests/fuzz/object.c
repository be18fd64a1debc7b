/* ELF objects with their metadata, and offload bundles, through all that reads them. */
#include "fuzz.h"

#include "wavec_asm.h"
#include "wavec_kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wavec_context *context = fuzz_context();
    const wavec_code_object *object;
    fuzz_accepts(
        wavec_load_code_object(context, input.bytes, input.size, input.target, 1 << 20, &object));

    wavec_asm_options options = {sizeof options, input.target, input.wave_size, WAVEC_FORMAT_ELF};
    const char *listing;
    fuzz_accepts(wavec_disassemble(context, input.bytes, input.size, &options, &listing));
    fuzz_examine(input, false);
    return 0;
}
