/* The text form of the IR. */
#include "fuzz.h"

#include "private/wavec_passes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reprint(fuzz_read_input(data, size), WAVEC_FORM_IR);
    return 0;
}
