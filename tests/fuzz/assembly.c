/* Assembly, through the assembler, the checker, its repairs and the cycle model. */
#include "fuzz.h"

#include "private/wavec_passes.h"
#include "wavec_asm.h"
#include "wavec_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wavec_asm_options options = {sizeof options, input.target, input.wave_size, size % 3};
    const uint8_t *output;
    size_t length;
    fuzz_accepts(
        wavec_assemble(fuzz_context(), input.bytes, input.size, &options, &output, &length));

    wavec_check_options check = {sizeof check, input.target, input.wave_size, 0};
    const char *fixed;
    fuzz_accepts(wavec_fix(fuzz_context(), input.bytes, input.size, &check, &fixed, &length));
    fuzz_examine(input, false);
    fuzz_reprint(input, WAVEC_FORM_ASSEMBLY);
    return 0;
}
