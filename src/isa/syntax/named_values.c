/* Buffer formats, temporal hints, swizzles and export targets. */
#include "isa/descriptor.h"
#include "isa/syntax/syntax.h"

/* Buffer formats */

enum { DEFAULT_DATA_FORMAT = 1, MAX_FORMAT = 127 };

static const char *const data_formats[ISA_DATA_FORMATS] = {
    "INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
    "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
    "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
static const char *const number_formats[ISA_NUMBER_FORMATS] = {
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", NULL, "FLOAT"};

void isa_print_buffer_format(const isa_printer *printer)
{
    unsigned format = printer->inst->mods.memory.format;
    for (unsigned pair = 0; pair < ISA_DATA_FORMATS * ISA_NUMBER_FORMATS; pair++) {
        unsigned data = pair % ISA_DATA_FORMATS, number = pair / ISA_DATA_FORMATS;
        if (number_formats[number] &&
            isa_format_number(printer->chip, data, number) == (int)format) {
            text_printf(printer->out,
                        printer->chip->generation < GFX10_1
                            ? "[BUF_DATA_FORMAT_%s,BUF_NUM_FORMAT_%s]"
                            : "[BUF_FMT_%s_%s]",
                        data_formats[data], number_formats[number]);
            return;
        }
    }
    text_printf(printer->out, "%u", format);
}

static int find_number_format(span word)
{
    bool is_sixth = isa_word_is(word, "RESERVED_6") || isa_word_is(word, "SNORM_OGL");
    return is_sixth ? 6 : isa_find_word(word, number_formats, ISA_NUMBER_FORMATS);
}

/* Sets one half of the pair, or both. An unknown name sets -1. */
static void read_format_name(span word, int *data, int *number)
{
    if (isa_word_drops_prefix(&word, "BUF_NUM_FORMAT_")) {
        *number = find_number_format(word);
    } else if (isa_word_drops_prefix(&word, "BUF_FMT_")) {
        size_t split = word.length;
        while (split && word.chars[split - 1] != '_')
            split--;
        *number = split ? find_number_format((span){word.chars + split, word.length - split}) : 0;
        *data = isa_find_word((span){word.chars, split ? split - 1 : word.length}, data_formats,
                              split ? ISA_DATA_FORMATS : 1);
    } else {
        *data = isa_word_drops_prefix(&word, "BUF_DATA_FORMAT_")
                    ? isa_find_word(word, data_formats, ISA_DATA_FORMATS)
                    : -1;
    }
}

unsigned isa_parse_buffer_format(isa_parser *parser)
{
    scanner *s = &parser->lexer.scan;
    const char *start = s->at;
    int data = DEFAULT_DATA_FORMAT, number = 0;
    if (!scan_accept(s, "["))
        return (unsigned)isa_parse_integer(&parser->lexer, 0, MAX_FORMAT);
    do
        read_format_name(scan_word(s), &data, &number);
    while (data >= 0 && number >= 0 && scan_accept(s, ","));

    int format = data < 0 || number < 0 ? -1
                 : data || number
                     ? isa_format_number(parser->chip, (unsigned)data, (unsigned)number)
                     : 0;
    if (format < 0)
        isa_fail_at(s, isa_text_since(s, start), "the target has no such format");
    isa_expect(s, "]");
    return (unsigned)format;
}

/* Temporal hints */

enum { HINTS = 8, HINT_BYPASS = 3, SCOPE_SYSTEM = 3 };

typedef struct hint_names {
    const char *prefix, *names[HINTS];
} hint_names;

static const hint_names *hints_of(isa_op op)
{
    static const hint_names loads = {"TH_LOAD_",
                                     {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"}};
    static const hint_names stores = {"TH_STORE_",
                                      {"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}};
    static const hint_names atomics = {
        "TH_ATOMIC_", {"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", NULL, "CASCADE_NT"}};
    uint32_t properties = isa_info(op)->properties;
    return properties & ISA_ATOMIC ? &atomics : properties & ISA_STORE ? &stores : &loads;
}

void isa_print_temporal_hint(const isa_printer *printer)
{
    const isa_memory_mods *mods = &printer->inst->mods.memory;
    const hint_names *hints = hints_of(printer->inst->op);
    bool bypasses = mods->temporal_hint == HINT_BYPASS && mods->scope == SCOPE_SYSTEM &&
                    !(isa_info(printer->inst->op)->properties & ISA_ATOMIC);
    if (hints->names[mods->temporal_hint])
        text_printf(printer->out, "%s%s", hints->prefix,
                    bypasses ? "BYPASS" : hints->names[mods->temporal_hint]);
    else
        text_printf(printer->out, "%u", mods->temporal_hint);
}

unsigned isa_parse_temporal_hint(isa_parser *parser, const isa_inst *inst)
{
    scanner *s = &parser->lexer.scan, before = *s;
    const hint_names *hints = hints_of(inst->op);
    span word = scan_word(s), name = word;
    if (word.length && word.chars[0] <= '9') {
        *s = before;
        return (unsigned)isa_parse_integer(&parser->lexer, 0, HINTS - 1);
    }
    if (isa_word_is(word, "TH_DEFAULT"))
        return 0;
    int hint = !isa_word_drops_prefix(&name, hints->prefix)                ? -1
               : isa_word_is(name, "BYPASS") || isa_word_is(name, "RT_WB") ? HINT_BYPASS
               : isa_word_is(name, "RT_RETURN")                            ? 1
                                                : isa_find_word(name, hints->names, HINTS);
    if (hint < 0)
        isa_fail_at(s, word, "not a temporal hint for this instruction");
    return (unsigned)hint;
}

/* ds_swizzle_b32. In bit-mask mode, a lane reads ((its number & and) | or) ^ xor. */

enum {
    SWIZZLE_QUAD = 0x8000,
    SWIZZLE_ROTATE = 0xc000,
    SWIZZLE_FFT = 0xe000,
    LANE_BITS = 31,
    OR_SHIFT = 5,
    XOR_SHIFT = 10
};

void isa_print_swizzle(const isa_printer *printer)
{
    unsigned pattern = (unsigned)printer->inst->mods.memory.offset;
    unsigned kept = pattern & LANE_BITS, set = pattern >> OR_SHIFT & LANE_BITS,
             flipped = pattern >> XOR_SHIFT;
    unsigned group = LANE_BITS + 1 - kept;
    if ((pattern & ~0xffu) == SWIZZLE_QUAD)
        text_printf(printer->out, "swizzle(QUAD_PERM,%u,%u,%u,%u)", pattern & 3, pattern >> 2 & 3,
                    pattern >> 4 & 3, pattern >> 6 & 3);
    else if (kept == LANE_BITS && !set && flipped <= 16 && is_power_of_two(flipped))
        text_printf(printer->out, "swizzle(SWAP,%u)", flipped);
    else if (kept == LANE_BITS && !set && flipped && flipped <= LANE_BITS &&
             is_power_of_two(flipped + 1))
        text_printf(printer->out, "swizzle(REVERSE,%u)", flipped + 1);
    else if (!flipped && group > 1 && is_power_of_two(group) && set < group)
        text_printf(printer->out, "swizzle(BROADCAST,%u,%u)", group, set);
    else
        text_printf(printer->out, "0x%x", pattern);
}

static unsigned parse_argument(isa_parser *parser, unsigned min, unsigned max)
{
    isa_expect(&parser->lexer.scan, ",");
    return (unsigned)isa_parse_integer(&parser->lexer, min, max);
}

static unsigned parse_group_size(isa_parser *parser, unsigned min, unsigned max)
{
    const char *start = parser->lexer.scan.at;
    unsigned size = parse_argument(parser, min, max);
    if (!is_power_of_two(size))
        isa_fail_at(&parser->lexer.scan, isa_text_since(&parser->lexer.scan, start),
                    "expected a power of two");
    return size;
}

/* One letter for each bit of the lane number, highest first: 0, 1, preserved or inverted. */
static unsigned parse_bit_mask(scanner *s)
{
    isa_expect(s, ",");
    span letters = isa_scan_string(s);
    unsigned pattern = 0;
    for (size_t i = 0; i < 5; i++) {
        char letter = letters.length == 5 ? letters.chars[i] : 0;
        if (!letter || !strchr("01pi", letter))
            isa_fail_at(s, letters, "expected five of 0, 1, p and i");
        pattern = pattern << 1 | (letter > '1') | (unsigned)(letter == '1') << OR_SHIFT |
                  (unsigned)(letter == 'i') << XOR_SHIFT;
    }
    return pattern;
}

static unsigned parse_swizzle_mode(isa_parser *parser)
{
    scanner *s = &parser->lexer.scan;
    if (isa_accept_word(s, "QUAD_PERM")) {
        unsigned pattern = SWIZZLE_QUAD;
        for (unsigned lane = 0; lane < 4; lane++)
            pattern |= parse_argument(parser, 0, 3) << 2 * lane;
        return pattern;
    }
    if (isa_accept_word(s, "BROADCAST")) {
        unsigned group = parse_group_size(parser, 2, 32);
        return (LANE_BITS + 1 - group) | parse_argument(parser, 0, group - 1) << OR_SHIFT;
    }
    if (isa_accept_word(s, "ROTATE")) {
        unsigned direction = parse_argument(parser, 0, 1);
        return SWIZZLE_ROTATE | direction << XOR_SHIFT |
               parse_argument(parser, 0, LANE_BITS) << OR_SHIFT;
    }
    if (isa_accept_word(s, "SWAP"))
        return LANE_BITS | parse_group_size(parser, 1, 16) << XOR_SHIFT;
    if (isa_accept_word(s, "REVERSE"))
        return LANE_BITS | (parse_group_size(parser, 2, 32) - 1) << XOR_SHIFT;
    if (isa_accept_word(s, "FFT"))
        return SWIZZLE_FFT | parse_argument(parser, 0, LANE_BITS);
    if (!isa_accept_word(s, "BITMASK_PERM"))
        isa_fail_expecting(s, "a swizzle mode");
    return parse_bit_mask(s);
}

unsigned isa_parse_swizzle(isa_parser *parser)
{
    scanner *s = &parser->lexer.scan;
    if (!isa_accept_word(s, "swizzle"))
        return (unsigned)isa_parse_integer(&parser->lexer, 0, UINT16_MAX);
    isa_expect(s, "(");
    unsigned pattern = parse_swizzle_mode(parser);
    isa_expect(s, ")");
    return pattern;
}

/* Export targets */

enum { TARGET_COUNT = 64 };

static const struct export_targets {
    const char *name;
    uint8_t first, count; /* a single one has no number */
    isa_generation from, until;
} export_targets[] = {
    {"mrt", 0, 8, GFX6, GFX12},
    {"mrtz", 8, 1, GFX6, GFX12},
    {"null", 9, 1, GFX6, GFX10_3},
    {"pos", 12, 4, GFX6, GFX9},
    {"pos", 12, 5, GFX10_1, GFX12},
    {"prim", 20, 1, GFX10_1, GFX12},
    {"dual_src_blend", 21, 2, GFX11, GFX12},
    {"param", 32, 32, GFX6, GFX10_3},
    {"invalid_target_", 0, TARGET_COUNT, GFX6, GFX12},
};

static bool has_targets(const isa_chip *chip, const struct export_targets *targets)
{
    return chip->generation >= targets->from && chip->generation <= targets->until;
}

void isa_print_export_target(const isa_printer *printer)
{
    unsigned target = printer->inst->mods.exp.target % TARGET_COUNT;
    const struct export_targets *targets = export_targets;
    while (!has_targets(printer->chip, targets) || target - targets->first >= targets->count)
        targets++;
    text_append(printer->out, targets->name);
    if (targets->count > 1)
        text_printf(printer->out, "%u", target - targets->first);
}

unsigned isa_parse_export_target(isa_parser *parser)
{
    span word = scan_word(&parser->lexer.scan);
    for (unsigned i = 0; i < COUNT_OF(export_targets); i++) {
        const struct export_targets *targets = &export_targets[i];
        unsigned index = 0;
        bool matches = targets->count > 1 ? isa_word_is_numbered(word, targets->name, &index)
                                          : isa_word_is(word, targets->name);
        if (matches && index < targets->count && has_targets(parser->chip, targets))
            return targets->first + index;
    }
    isa_fail_at(&parser->lexer.scan, word, "no such export target");
}
