/* Channels of 32 and 64 bits need no conversion, and are plain dwords. The others go through typed
 * loads, which come in one, two or four channels, and on some chips must be aligned to their whole
 * size. No load reaches past its attribute, where the buffer may end. */
#include "stage/fetch_plan.h"

#include "isa/descriptor.h"

enum { VK_R32G32B32A32_UINT = 107, MAX_BINDINGS = 2048, MAX_OFFSET = 1 << 23, LOCATION_BYTES = 16 };
enum { DATA_10_11_11 = 6, DATA_2_10_10_10 = 9 };

static bool is_vertex_format(stage_format format)
{
    return format.channels && format.number != STAGE_SRGB && format.packing != STAGE_PACKED_OTHER;
}

static void check_attribute(const wavec_attribute *a, stage_format format, unsigned location,
                            failure *f)
{
    if (!is_vertex_format(format))
        fail_with(f, WAVEC_UNSUPPORTED, "attribute %u: VkFormat %u is not a vertex format",
                  location, a->format);
    const char *wrong = a->binding >= MAX_BINDINGS          ? "the binding must be below 2048"
                        : a->offset >= MAX_OFFSET           ? "the offset must be below 2^23"
                        : a->per_instance > 1               ? "per_instance must be 0 or 1"
                        : a->alignment & (a->alignment - 1) ? "the alignment must be a power of two"
                                                            : NULL;
    if (wrong)
        fail_with(f, WAVEC_INVALID_ARGUMENT, "attribute %u: %s", location, wrong);
}

/* Three or four channels of 64 bits take the next location too. Gives the format of this one's
 * part, in which such a channel counts as two. */
static stage_format find_attribute(const wavec_vertex_key *key, unsigned location,
                                   wavec_attribute *found, failure *f)
{
    *found = key ? key->attributes[location]
                 : (wavec_attribute){VK_R32G32B32A32_UINT, .offset = LOCATION_BYTES * location};
    bool continues = !found->format && location;
    if (continues)
        *found = key->attributes[--location];
    stage_format format = stage_describe_format(found->format);
    if (!found->format || (continues && (format.bits < 64 || format.channels < 3))) {
        *found = (wavec_attribute){0};
        return (stage_format){0};
    }
    check_attribute(found, format, location, f);
    if (format.bits == 64)
        format.channels =
            (uint8_t)(continues ? 2 * format.channels - 4 : MIN(2 * format.channels, 4));
    found->offset += continues ? LOCATION_BYTES : 0;
    return format;
}

static uint8_t hardware_format(const isa_chip *chip, stage_format format, unsigned channels)
{
    static const uint8_t layouts[2][5] = {{0, 1, 3, 0, 10}, {0, 2, 5, 0, 12}};
    unsigned layout = format.packing == STAGE_PACKED_10_11_11 ? DATA_10_11_11
                      : format.packing == STAGE_PACKED_2_10_10_10
                          ? DATA_2_10_10_10
                          : layouts[format.bits / 16][channels];
    return (uint8_t)isa_format_number(chip, layout, format.number);
}

static void add_fetch(stage_fetch_plan *plan, unsigned byte, unsigned first, unsigned wanted,
                      uint8_t format)
{
    plan->fetches[plan->fetch_count++] =
        (stage_fetch){plan->attribute.offset + byte, (uint8_t)first,
                      (uint8_t)(highest_bit(wanted) + 1 - first), format};
}

static void plan_dwords(stage_fetch_plan *plan, const isa_chip *chip, unsigned wanted)
{
    unsigned first = lowest_bit(wanted), last = highest_bit(wanted);
    if (last - first == 2 && !isa_has_op(chip, buffer_load_b96)) {
        add_fetch(plan, 4 * first, first, wanted & ~(1u << last), 0);
        first = last;
    }
    add_fetch(plan, 4 * first, first, wanted, 0);
}

static bool is_aligned_for(const isa_chip *chip, const wavec_attribute *a, unsigned bytes)
{
    if (chip->generation >= GFX7 && chip->generation <= GFX9)
        return true;
    return a->alignment >= bytes && a->offset % bytes == 0;
}

static void plan_narrow_channels(stage_fetch_plan *plan, const isa_chip *chip, stage_format format,
                                 unsigned wanted)
{
    unsigned bytes = format.bits / 8u;
    while (wanted) {
        unsigned next = lowest_bit(wanted), width = 4;
        /* The widest group around the next channel that is allowed, and gains something. */
        for (; width > 1; width /= 2) {
            unsigned first = next & -width;
            bool spans_halves =
                next < first + width / 2 && wanted >> (first + width / 2) & low_bits(width / 2);
            if (spans_halves && first + width <= format.channels &&
                is_aligned_for(chip, &plan->attribute, width * bytes))
                break;
        }
        unsigned first = next & -width, group = (unsigned)low_bits(width) << first;
        add_fetch(plan, first * bytes, first, wanted & group, hardware_format(chip, format, width));
        wanted &= ~group;
    }
}

static stage_alpha_fix find_alpha_fix(const isa_chip *chip, stage_format format)
{
    /* As a float, 0, 1/3, 2/3 and 1 happen to have 0 to 3 in the low bits of their exponents. */
    enum { EXPONENT = 23 };
    if (!chip->has_unsigned_alpha_bug || format.packing != STAGE_PACKED_2_10_10_10)
        return (stage_alpha_fix){0};
    switch (format.number) {
    case STAGE_SINT: return (stage_alpha_fix){.is_needed = true};
    case STAGE_SSCALED: return (stage_alpha_fix){true, .from_float = true, .to_float = true};
    case STAGE_SNORM:
        return (stage_alpha_fix){true, .to_float = true, .clamps = true, .first_bit = EXPONENT};
    default: return (stage_alpha_fix){0};
    }
}

stage_fetch_plan stage_plan_fetches(const isa_chip *chip, const wavec_vertex_key *key,
                                    const stage_attribute_usage *usage, unsigned location,
                                    failure *f)
{
    stage_fetch_plan plan = {0};
    stage_format format = find_attribute(key, location, &plan.attribute, f);
    if (format.bits < 64)
        plan.defaults[STAGE_ALPHA] = usage->integers >> location & 1 ? 1 : f32_bits(1);

    unsigned wanted = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned channel = format.blue_first && i % 2 == 0 ? 2 - i : i;
        plan.channels[i] = (uint8_t)(i < format.channels ? channel : STAGE_NO_CHANNEL);
        if (i < format.channels && usage->components[location] >> i & 1)
            wanted |= 1u << channel;
    }
    if (!wanted)
        return plan;
    if (format.bits >= 32)
        plan_dwords(&plan, chip, wanted);
    else if (format.packing == STAGE_UNPACKED)
        plan_narrow_channels(&plan, chip, format, wanted);
    else
        add_fetch(&plan, 0, 0, wanted, hardware_format(chip, format, format.channels));
    if (wanted >> STAGE_ALPHA)
        plan.alpha_fix = find_alpha_fix(chip, format);
    return plan;
}
