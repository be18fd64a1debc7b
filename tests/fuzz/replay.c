/* Stands in for libFuzzer: gives a target each file that is named. */
#include "fuzz.h"

#include "files.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        cli_fail(CLI_USAGE, "name the inputs to replay");
    for (int i = 1; i < argc; i++) {
        cli_bytes file = cli_read_file(argv[i]);
        char *exact = fuzz_copy(file.data, file.size); /* so that a read past the end shows */
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)exact, file.size);
        free(exact);
        free(file.data);
    }
    return 0;
}
