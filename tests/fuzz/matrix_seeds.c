/* matrix_seeds DIR: modules with cooperative matrices, which Debian 12's glslang cannot make. */
#include "spirv/matrix_shader.h"

#include <stdio.h>

static bool write_seed(const char *folder, number_type factor, number_type sum)
{
    module m = matrix_shader(factor, sum, factor == SIGNED_BYTE);
    text path = {.arena = lasting_arena()};
    text_printf(&path, "%s/matrices-%d-%d", folder, factor, sum);
    FILE *file = fopen(text_string(&path), "wb");
    if (!file)
        return false;
    bool is_whole = fwrite(m.words, sizeof *m.words, m.count, file) == m.count;
    return !fclose(file) && is_whole;
}

int main(int argc, char **argv)
{
    static const number_type kinds[][2] = {{HALF, HALF},        {HALF, SINGLE},
                                           {BFLOAT, SINGLE},    {BFLOAT, BFLOAT},
                                           {SIGNED_BYTE, WORD}, {UNSIGNED_BYTE, WORD}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (argc != 2 || !write_seed(argv[1], kinds[i][0], kinds[i][1])) {
            fputs("usage: matrix_seeds DIR, where DIR can be written\n", stderr);
            return 1;
        }
    }
    return 0;
}
