/* Choose the exports of a fragment shader from what it writes and what the targets hold.
 *
 * Two channels share a register wherever 16 bits lose nothing that the target keeps, which halves
 * the export's time. A target that gets nothing is left out, and the others close ranks. */
#include "stage/fragment/exports.h"

#include "stage/formats.h"

enum { RED = 1, GREEN = 2, ALPHA = 8, ALL_CHANNELS = 15 };
enum { RGBA8_UNORM = 37, RGBA32_UINT = 107 }; /* as Vulkan numbers them */

typedef struct planner {
    failure *failure;
    const isa_chip *chip;
    const fragment_outputs *outputs;
    const wavec_color_key *key;
    fragment_export_plan *plan;
    unsigned color_count;
} planner;

static uint8_t if_written(const planner *p, unsigned output)
{
    return (uint8_t)(p->outputs->written >> output & 1 ? output : FRAGMENT_NO_OUTPUT);
}

static bool has_flag(const planner *p, wavec_color_key_flag flag)
{
    return p->key && p->key->flags & flag;
}

static isa_export_format wide_format(unsigned channels)
{
    if (!(channels & ~(RED | GREEN)))
        return channels & GREEN ? ISA_EXPORT_32_GR : ISA_EXPORT_32_R;
    return channels & ~(RED | ALPHA) ? ISA_EXPORT_32_ABGR : ISA_EXPORT_32_AR;
}

static fragment_export *add_export(const planner *p, unsigned target, isa_export_format format,
                                   const uint8_t channels[4])
{
    fragment_export *e = &p->plan->exports[p->plan->count++];
    *e = (fragment_export){.target = (uint8_t)target, .format = format};
    memcpy(e->outputs, channels, sizeof e->outputs);
    if (format == ISA_EXPORT_32_AR && p->chip->generation >= GFX10_1) {
        e->outputs[1] = e->outputs[3];
        e->outputs[3] = FRAGMENT_NO_OUTPUT;
    }
    return e;
}

/* From GFX11 on, coverage comes from the alpha of the first export, even if that is depth. */
static void plan_depth(const planner *p)
{
    unsigned channels = (unsigned)(p->outputs->written >> FRAGMENT_DEPTH);
    if (!channels)
        return;
    uint8_t outputs[4] = {if_written(p, FRAGMENT_DEPTH), if_written(p, FRAGMENT_STENCIL),
                          if_written(p, FRAGMENT_SAMPLE_MASK), FRAGMENT_NO_OUTPUT};
    if (p->chip->generation >= GFX11 && has_flag(p, WAVEC_ALPHA_TO_COVERAGE)) {
        outputs[3] = if_written(p, 3);
        channels |= ALPHA;
    }
    /* Some GFX6 chips look only at whether the first source is enabled. */
    if (p->chip->generation == GFX6 && !(channels & RED))
        outputs[0] = (uint8_t)(FRAGMENT_DEPTH + lowest_bit(channels));
    p->plan->depth_format = wide_format(channels);
    add_export(p, ISA_TARGET_DEPTH, p->plan->depth_format, outputs);
}

static wavec_color_target find_target(const planner *p, unsigned index)
{
    if (p->key)
        return p->key->targets[index];
    bool has_integers = p->outputs->integer_targets >> index & 1;
    return (wavec_color_target){has_integers ? RGBA32_UINT : RGBA8_UNORM, ALL_CHANNELS, 0};
}

static stage_format describe_target(const planner *p, unsigned index, uint32_t vulkan_format)
{
    stage_format format = stage_describe_format(vulkan_format);
    if (vulkan_format && (!format.channels || format.bits > 32 || format.number == STAGE_USCALED ||
                          format.number == STAGE_SSCALED))
        fail_with(p->failure, WAVEC_UNSUPPORTED, "colour target %u cannot have format %u", index,
                  vulkan_format);
    return format;
}

/* `channels` are those that the target has, and alpha if anything reads it. */
static isa_export_format choose_format(stage_format format, unsigned channels, bool blends)
{
    if (!format.channels || format.bits > 16)
        return wide_format(channels);
    if (format.number == STAGE_UINT || format.number == STAGE_SINT)
        return format.number == STAGE_UINT ? ISA_EXPORT_UINT16 : ISA_EXPORT_SINT16;
    if (format.bits < 16 || format.number == STAGE_FLOAT)
        return ISA_EXPORT_FP16;
    if (blends) /* which the two normalised formats cannot do */
        return wide_format(channels);
    return format.number == STAGE_UNORM ? ISA_EXPORT_UNORM16 : ISA_EXPORT_SNORM16;
}

static unsigned channels_of(isa_export_format format)
{
    return format == ISA_EXPORT_32_R    ? RED
           : format == ISA_EXPORT_32_GR ? RED | GREEN
           : format == ISA_EXPORT_32_AR ? RED | ALPHA
                                        : ALL_CHANNELS;
}

static void add_color(planner *p, unsigned index, stage_format target, isa_export_format format,
                      const uint8_t channels[4])
{
    fragment_export *e = add_export(p, p->color_count, format, channels);
    p->plan->color_formats |= (uint32_t)format << 4 * p->color_count++;
    p->plan->color_mask |= channels_of(format) << 4 * index;
    /* The target keeps the low bits of an integer, where Vulkan would have it saturate. */
    if ((format == ISA_EXPORT_UINT16 || format == ISA_EXPORT_SINT16) && target.bits < 16) {
        memset(e->bits, target.bits, sizeof e->bits);
        e->bits[3] = target.packing == STAGE_PACKED_2_10_10_10 ? 2 : target.bits;
    }
}

/* Both exports must enable the same sources, so each colour stands in for what the other lacks. */
static void add_both_sources(planner *p, stage_format target, isa_export_format format,
                             unsigned wanted, uint8_t first[4])
{
    uint8_t second[4];
    for (unsigned i = 0; i < 4; i++) {
        second[i] = wanted >> i & 1 ? if_written(p, FRAGMENT_SECOND_COLOR + i) : FRAGMENT_NO_OUTPUT;
        first[i] = first[i] == FRAGMENT_NO_OUTPUT ? second[i] : first[i];
        second[i] = second[i] == FRAGMENT_NO_OUTPUT ? first[i] : second[i];
    }
    add_color(p, 0, target, format, first);
    add_color(p, 1, target, format, second);
    p->plan->interleaves = p->chip->generation >= GFX11;
    for (unsigned i = 0; i < 2 && p->plan->interleaves; i++)
        p->plan->exports[p->plan->count - 2 + i].target = (uint8_t)(ISA_TARGET_DUAL_SOURCE + i);
}

static void plan_color(planner *p, unsigned index)
{
    bool is_dual = has_flag(p, WAVEC_DUAL_SOURCE_BLEND);
    unsigned written = p->outputs->written >> 4 * index & ALL_CHANNELS;
    written |= is_dual ? p->outputs->written >> FRAGMENT_SECOND_COLOR & ALL_CHANNELS : 0;
    if (!written)
        return;
    wavec_color_target target = find_target(p, index);
    stage_format format = describe_target(p, index, target.format);
    unsigned held = (unsigned)low_bits(format.channels), wanted = held & target.write_mask;
    if ((wanted && (is_dual || target.flags & WAVEC_COLOR_BLENDS_BY_ALPHA)) ||
        (!index && has_flag(p, WAVEC_ALPHA_TO_COVERAGE)))
        wanted |= ALPHA;
    if (!(wanted & written))
        return;

    uint8_t channels[4];
    for (unsigned i = 0; i < 4; i++)
        channels[i] = wanted >> i & 1 ? if_written(p, 4 * index + i) : FRAGMENT_NO_OUTPUT;
    isa_export_format chosen = choose_format(format, held | wanted, target.flags || is_dual);
    if (is_dual)
        add_both_sources(p, format, chosen, wanted, channels);
    else
        add_color(p, index, format, chosen, channels);
}

/* An export is how a wave says which lanes it has killed, and before GFX10, that it is done. It
 * needs room though it writes nothing. */
static void plan_empty_export(const planner *p)
{
    static const uint8_t nothing[4] = {FRAGMENT_NO_OUTPUT, FRAGMENT_NO_OUTPUT, FRAGMENT_NO_OUTPUT,
                                       FRAGMENT_NO_OUTPUT};
    if (p->chip->generation >= GFX10_1 && !p->outputs->kills)
        return;
    add_export(p, isa_empty_export_target(p->chip, false), ISA_EXPORT_32_R, nothing);
    p->plan->color_formats = ISA_EXPORT_32_R;
}

void stage_plan_exports(failure *errors, const isa_chip *chip, const fragment_outputs *outputs,
                        const wavec_color_key *key, fragment_export_plan *plan)
{
    *plan = (fragment_export_plan){0};
    planner p = {errors, chip, outputs, key, plan, 0};
    plan_depth(&p);
    unsigned targets = has_flag(&p, WAVEC_DUAL_SOURCE_BLEND) ? 1 : WAVEC_MAX_COLOR_TARGETS;
    for (unsigned index = 0; index < targets; index++)
        plan_color(&p, index);
    if (!plan->count)
        plan_empty_export(&p);
}

void stage_describe_exports(const isa_chip *chip, const fragment_outputs *outputs,
                            const fragment_export_plan *plan,
                            wavec_register registers[FRAGMENT_EXPORT_REGISTERS])
{
    uint32_t written = (uint32_t)(outputs->written >> FRAGMENT_DEPTH);
    uint32_t control = outputs->depth_control | isa_field_bits(chip, ISA_Z_EXPORT_ENABLE, written) |
                       isa_field_bits(chip, ISA_STENCIL_TEST_VAL_EXPORT_ENABLE, written >> 1) |
                       isa_field_bits(chip, ISA_MASK_EXPORT_ENABLE, written >> 2);
    const wavec_register all[FRAGMENT_EXPORT_REGISTERS] = {
        {isa_register_address(chip, ISA_SPI_SHADER_Z_FORMAT), plan->depth_format},
        {isa_register_address(chip, ISA_SPI_SHADER_COL_FORMAT), plan->color_formats},
        {isa_register_address(chip, ISA_CB_SHADER_MASK), plan->color_mask},
        {isa_register_address(chip, ISA_DB_SHADER_CONTROL), control},
    };
    memcpy(registers, all, sizeof all);
}
