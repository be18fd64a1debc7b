#include "stage/formats.h"

#include "base/array.h"

/* Vulkan numbers the formats of one layout in a run, by their number format. */
typedef struct format_run {
    uint8_t first, count;
    uint8_t channels, bits, packing;
    bool blue_first;
} format_run;

/* clang-format off */
static const format_run runs[] = {
    {1,   1, 2, 4,  STAGE_PACKED_OTHER,      false}, /* R4G4 */
    {2,   1, 4, 4,  STAGE_PACKED_OTHER,      false}, /* R4G4B4A4 */
    {3,   1, 4, 4,  STAGE_PACKED_OTHER,      true},
    {4,   1, 3, 6,  STAGE_PACKED_OTHER,      false}, /* R5G6B5 */
    {5,   1, 3, 6,  STAGE_PACKED_OTHER,      true},
    {6,   1, 4, 5,  STAGE_PACKED_OTHER,      false}, /* R5G5B5A1 */
    {7,   1, 4, 5,  STAGE_PACKED_OTHER,      true},
    {8,   1, 4, 5,  STAGE_PACKED_OTHER,      true},  /* A1R5G5B5 */
    {9,   7, 1, 8,  STAGE_UNPACKED,          false},
    {16,  7, 2, 8,  STAGE_UNPACKED,          false},
    {23,  7, 3, 8,  STAGE_UNPACKED,          false},
    {30,  7, 3, 8,  STAGE_UNPACKED,          true},
    {37,  7, 4, 8,  STAGE_UNPACKED,          false},
    {44,  7, 4, 8,  STAGE_UNPACKED,          true},
    {51,  7, 4, 8,  STAGE_UNPACKED,          false}, /* A8B8G8R8, the same bytes as R8G8B8A8 */
    {58,  6, 4, 10, STAGE_PACKED_2_10_10_10, true},
    {64,  6, 4, 10, STAGE_PACKED_2_10_10_10, false},
    {70,  7, 1, 16, STAGE_UNPACKED,          false},
    {77,  7, 2, 16, STAGE_UNPACKED,          false},
    {84,  7, 3, 16, STAGE_UNPACKED,          false},
    {91,  7, 4, 16, STAGE_UNPACKED,          false},
    {98,  3, 1, 32, STAGE_UNPACKED,          false},
    {101, 3, 2, 32, STAGE_UNPACKED,          false},
    {104, 3, 3, 32, STAGE_UNPACKED,          false},
    {107, 3, 4, 32, STAGE_UNPACKED,          false},
    {110, 3, 1, 64, STAGE_UNPACKED,          false},
    {113, 3, 2, 64, STAGE_UNPACKED,          false},
    {116, 3, 3, 64, STAGE_UNPACKED,          false},
    {119, 3, 4, 64, STAGE_UNPACKED,          false},
    {122, 1, 3, 11, STAGE_PACKED_10_11_11,   false},
    {123, 1, 3, 9,  STAGE_PACKED_OTHER,      false}, /* E5B9G9R9 */
};
/* clang-format on */

enum { FIRST_PACKED_FLOAT = 122, A4R4G4B4 = 1000340000, A4B4G4R4 };

static stage_number_format find_number(const format_run *run, unsigned place)
{
    if (run->first >= FIRST_PACKED_FLOAT)
        return STAGE_FLOAT;
    /* The wide formats start at UINT. */
    unsigned number = run->bits >= 32 ? STAGE_UINT + place : place;
    if (number <= STAGE_SINT)
        return (stage_number_format)number;
    return run->bits == 8 ? STAGE_SRGB : STAGE_FLOAT;
}

stage_format stage_describe_format(uint32_t vulkan_format)
{
    if (vulkan_format == A4R4G4B4 || vulkan_format == A4B4G4R4)
        return (stage_format){4, 4, STAGE_UNORM, STAGE_PACKED_OTHER, vulkan_format == A4R4G4B4};
    /* From the end, where the commonest are. */
    for (size_t i = COUNT_OF(runs); i--;) {
        const format_run *run = &runs[i];
        uint32_t place = vulkan_format - run->first;
        if (place < run->count)
            return (stage_format){run->channels, run->bits, (uint8_t)find_number(run, place),
                                  run->packing, run->blue_first};
    }
    return (stage_format){0};
}
