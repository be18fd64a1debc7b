/* Disassembles machine code, assembles the listing, and compares the bytes.
 *
 *     bench_round_trip TARGET FILE.bin...
 *
 * Each file's wave size is that in FILE.json, as the scoreboard keeps ACO's code. ACO fills an
 * unused operand field with 128 where assemblers leave it zero, and clears op_sel_hi for a
 * third source that is not there, where they set it. Any other difference counts. */
#include "wavec_asm.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 24,
    VOP3P_GFX9 = 0x1a7,
    VOP3P_GFX10 = 0x198,
    THIRD_OPSEL_HI = 1 << 14
};

/* The top bit of each 8-bit register field, and bit 7 of each 9-bit source field of VOP3. */
static const uint32_t unused_operand_bits = 0x80808080 | 1u << 16 | 1u << 25;

typedef struct totals {
    unsigned files, identical, differing, data_lines;
    size_t bytes;
} totals;

static size_t read_file(const char *path, char *buffer)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t size = fread(buffer, 1, MAX_FILE_BYTES - 1, file);
    fclose(file);
    buffer[size] = 0;
    return size;
}

static uint32_t find_wave_size(const char *path, char *buffer)
{
    char json_path[4096];
    snprintf(json_path, sizeof json_path, "%.*sjson", (int)(strlen(path) - strlen("bin")), path);
    read_file(json_path, buffer);
    return strstr(buffer, "\"wave_size\": 32") ? 32 : 64;
}

/* The offset of the first word that differs in more than unused fields, or the size. */
static size_t first_difference(const char *theirs, const uint8_t *ours, size_t size)
{
    for (size_t at = 0; at + 4 <= size; at += 4) {
        uint32_t before, after;
        memcpy(&before, theirs + at, 4);
        memcpy(&after, ours + at, 4);
        bool is_packed_math = before >> 23 == VOP3P_GFX9 || before >> 23 == VOP3P_GFX10;
        uint32_t unused =
            (before & unused_operand_bits) | (is_packed_math ? after & THIRD_OPSEL_HI : 0);
        if ((before ^ after) & ~unused)
            return at;
    }
    return size;
}

static void try_file(wavec_context *const contexts[2], const wavec_target *target, const char *path,
                     char *buffer, totals *sum)
{
    wavec_asm_options options = {sizeof options, target, find_wave_size(path, buffer),
                                 WAVEC_FORMAT_RAW};
    size_t size = read_file(path, buffer), output_size = 0;
    const char *listing;
    const uint8_t *output;
    sum->files++;
    sum->bytes += size;
    if (wavec_disassemble(contexts[0], buffer, size, &options, &listing) ||
        wavec_assemble(contexts[1], listing, strlen(listing), &options, &output, &output_size)) {
        printf("%s: %s\n", path, wavec_error(contexts[listing != NULL]));
        sum->differing++;
        return;
    }
    for (const char *data = listing; (data = strstr(data, ".long")); data++, sum->data_lines++)
        printf("%s: %.16s\n", path, data);
    size_t same = output_size == size ? first_difference(buffer, output, size) : 0;
    if (same != size)
        printf("%s: differs at 0x%zx\n", path, same);
    sum->differing += same != size;
    sum->identical += same == size && !memcmp(buffer, output, size);
}

int main(int argc, char **argv)
{
    const wavec_target *target = argc > 2 ? wavec_find_target(argv[1]) : NULL;
    if (!target) {
        fputs("usage: bench_round_trip TARGET FILE.bin...\n", stderr);
        return 2;
    }
    static char buffer[MAX_FILE_BYTES];
    wavec_context *contexts[] = {wavec_create_context(NULL), wavec_create_context(NULL)};
    totals sum = {0};
    for (int i = 2; i < argc; i++)
        try_file(contexts, target, argv[i], buffer, &sum);
    printf("%s: %u files, %zu bytes; %u identical, %u differ in unused fields alone, %u otherwise; "
           "%u lines of data\n",
           argv[1], sum.files, sum.bytes, sum.identical, sum.files - sum.identical - sum.differing,
           sum.differing, sum.data_lines);
    wavec_destroy_context(contexts[0]);
    wavec_destroy_context(contexts[1]);
    return sum.differing ? EXIT_FAILURE : EXIT_SUCCESS;
}
