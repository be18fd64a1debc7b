/* Bare machine code, through the disassembler, the checker and the cycle model. */
#include "fuzz.h"

#include "wavec_asm.h"

#include <stdlib.h>
#include <string.h>

/* The bytes may differ in fields that an instruction does not use. */
static void reassemble(fuzz_input input, const wavec_asm_options *options, const char *listing)
{
    size_t length = strlen(listing), size;
    char *source = fuzz_copy(listing, length);
    const uint8_t *code;
    bool assembles =
        fuzz_accepts(wavec_assemble(fuzz_context(), source, length, options, &code, &size));
    fuzz_require(assembles && size == input.size, "a listing assembles to as much code");
    free(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wavec_asm_options options = {sizeof options, input.target, input.wave_size, WAVEC_FORMAT_RAW};
    const char *listing;
    if (fuzz_accepts(
            wavec_disassemble(fuzz_context(), input.bytes, input.size, &options, &listing)))
        reassemble(input, &options, listing);
    fuzz_examine(input, true);
    return 0;
}
