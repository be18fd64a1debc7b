#include "object/descriptor_text.h"

#include "base/bits.h"

enum {
    ALL,
    SOFTWARE_SCRATCH,
    HARDWARE_SCRATCH,
    CDNA,
    FROM_GFX9,
    FROM_GFX10,
    GFX10_AND_11,
    ONLY_GFX11,
    ONLY_GFX12,
    BEFORE_GFX12
};
enum {
    VGPR_BLOCKS_MASK = 63,
    SGPR_BLOCKS_SHIFT = 6,
    SGPR_BLOCKS_MASK = 15,
    SGPR_BLOCK = 8,
    USER_SGPRS_SHIFT = 1,
    ACCUM_OFFSET_MASK = 63
};

static const struct field {
    const char *name;
    uint8_t offset, bit, width, unnamed, chips;
} fields[] = {
#define FIELD(name, word, bit, width, unnamed, chips)                                              \
    {#name, offsetof(object_descriptor, word), bit, width, unnamed, chips},
#include "object/descriptor.def"
#undef FIELD
};

/* The directives from which the register fields are worked out. */
enum {
    NEXT_FREE_VGPR,
    NEXT_FREE_SGPR,
    ACCUM_OFFSET,
    RESERVE_VCC,
    RESERVE_FLAT_SCRATCH,
    RESERVE_XNACK_MASK,
    COUNT_DIRECTIVES
};
static const char *const count_names[] = {"next_free_vgpr",       "next_free_sgpr",
                                          "accum_offset",         "reserve_vcc",
                                          "reserve_flat_scratch", "reserve_xnack_mask"};

static bool has_field(const isa_chip *chip, const struct field *field)
{
    switch (field->chips) {
    case SOFTWARE_SCRATCH: return !chip->has_architected_scratch;
    case HARDWARE_SCRATCH: return chip->has_architected_scratch;
    case CDNA: return chip->column == ISA_COLUMN_CDNA;
    case FROM_GFX9: return chip->generation >= GFX9;
    case FROM_GFX10: return chip->generation >= GFX10_1;
    case GFX10_AND_11: return chip->generation >= GFX10_1 && chip->generation < GFX12;
    case ONLY_GFX11: return chip->column == ISA_COLUMN_GFX11;
    case ONLY_GFX12: return chip->generation >= GFX12;
    case BEFORE_GFX12: return chip->generation < GFX12;
    default: return true;
    }
}

static uint32_t get(const object_descriptor *descriptor, const struct field *field)
{
    uint32_t word;
    memcpy(&word, (const char *)descriptor + field->offset, sizeof word);
    return word >> field->bit & (uint32_t)low_bits(field->width);
}

static void set(object_descriptor *descriptor, const struct field *field, uint32_t value)
{
    uint32_t word;
    memcpy(&word, (char *)descriptor + field->offset, sizeof word);
    word ^= (get(descriptor, field) ^ value) << field->bit;
    memcpy((char *)descriptor + field->offset, &word, sizeof word);
}

unsigned object_special_sgprs(const isa_chip *chip, bool vcc, bool flat_scratch, bool xnack)
{
    if (chip->generation <= GFX7 && flat_scratch)
        return 4;
    if (chip->generation == GFX8 || chip->generation == GFX9) {
        if (flat_scratch || chip->has_architected_scratch)
            return 6;
        if (xnack)
            return 4;
    }
    return vcc ? 2 : 0;
}

static unsigned vgpr_block(const isa_chip *chip, const object_descriptor *descriptor)
{
    return (descriptor->flags & OBJECT_WAVE32) || chip->column == ISA_COLUMN_CDNA ? 8 : 4;
}

static unsigned implied_user_sgprs(const object_descriptor *descriptor)
{
    static const uint8_t sizes[] = {4, 2, 2, 2, 2, 2, 1};
    unsigned count = descriptor->preload & 127;
    for (unsigned i = 0; i < COUNT_OF(sizes); i++)
        count += descriptor->flags >> i & 1 ? sizes[i] : 0;
    return count;
}

typedef struct block_parser {
    isa_lexer *lexer;
    const isa_chip *chip;
    object_descriptor descriptor;
    int64_t counts[COUNT_DIRECTIVES]; /* -1 for one that is needed and not yet given */
} block_parser;

static void parse_directive(block_parser *p, span directive)
{
    static const uint16_t count_limits[] = {512, ISA_VCC, 256, 1, 1, 1};
    span name = directive;
    bool has_prefix = isa_word_drops_prefix(&name, ".amdhsa_");
    int count = isa_find_word(name, count_names, COUNT_DIRECTIVES);
    if (has_prefix && count >= 0) {
        bool has_half = count == NEXT_FREE_VGPR && p->chip->column != ISA_COLUMN_CDNA;
        p->counts[count] = isa_parse_integer(p->lexer, count == ACCUM_OFFSET ? 4 : 0,
                                             count_limits[count] / (has_half ? 2 : 1));
        return;
    }
    for (const struct field *field = fields; has_prefix && field < fields + COUNT_OF(fields);
         field++) {
        if (isa_word_is(name, field->name) && has_field(p->chip, field)) {
            set(&p->descriptor, field,
                (uint32_t)isa_parse_integer(p->lexer, 0, (int64_t)low_bits(field->width)));
            return;
        }
    }
    isa_fail_at(&p->lexer->scan, directive, "the target's kernel descriptor has no such field");
}

static void set_register_fields(block_parser *p, span end)
{
    const isa_chip *chip = p->chip;
    const int64_t *counts = p->counts;
    object_descriptor *descriptor = &p->descriptor;
    if (counts[NEXT_FREE_VGPR] < 0 || counts[NEXT_FREE_SGPR] < 0)
        isa_fail_at(&p->lexer->scan, end,
                    "the kernel needs .amdhsa_next_free_vgpr and .amdhsa_next_free_sgpr before");
    if (chip->column == ISA_COLUMN_CDNA && counts[ACCUM_OFFSET] % 4)
        isa_fail_at(&p->lexer->scan, end,
                    "the kernel needs an .amdhsa_accum_offset that is a multiple of 4 before");

    unsigned sgprs = (unsigned)counts[NEXT_FREE_SGPR] +
                     object_special_sgprs(chip, counts[RESERVE_VCC], counts[RESERVE_FLAT_SCRATCH],
                                          counts[RESERVE_XNACK_MASK]);
    if (chip->has_fixed_sgpr_count)
        sgprs = chip->sgpr_granule;
    descriptor->rsrc1 |=
        div_round_up((uint32_t)MAX(counts[NEXT_FREE_VGPR], 1), vgpr_block(chip, descriptor)) - 1;
    if (chip->generation < GFX10_1)
        descriptor->rsrc1 |= (div_round_up(MAX(sgprs, 1), SGPR_BLOCK) - 1) << SGPR_BLOCKS_SHIFT;
    if (chip->column == ISA_COLUMN_CDNA)
        descriptor->rsrc3 |= (uint32_t)counts[ACCUM_OFFSET] / 4 - 1;

    unsigned stated = descriptor->rsrc2 >> USER_SGPRS_SHIFT & 31,
             implied = implied_user_sgprs(descriptor);
    if ((stated && stated < implied) || implied > 16)
        isa_fail_at(&p->lexer->scan, end, "the kernel enables more user SGPRs than it has before");
    if (!stated)
        descriptor->rsrc2 |= implied << USER_SGPRS_SHIFT;
}

object_descriptor object_parse_descriptor(isa_lexer *lexer, const object_file *file)
{
    bool may_replay = file->xnack == OBJECT_FEATURE_ANY || file->xnack == OBJECT_FEATURE_ON;
    block_parser p = {lexer,
                      file->chip,
                      {.flags = file->wave_size == 32 ? OBJECT_WAVE32 : 0},
                      {-1, -1, -1, 1, 1, may_replay}};
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (field->unnamed && has_field(file->chip, field))
            set(&p.descriptor, field, field->unnamed);
    }
    for (;;) {
        isa_expect_line_end(&lexer->scan);
        if (!scan_next_line(&lexer->scan))
            scan_fail(&lexer->scan, "expected `.end_amdhsa_kernel`");
        span directive = isa_scan_symbol(&lexer->scan);
        if (isa_word_is(directive, ".end_amdhsa_kernel")) {
            set_register_fields(&p, directive);
            return p.descriptor;
        }
        parse_directive(&p, directive);
    }
}

/* The fields hold only blocks of registers, so these are counts that give the same blocks. */
static void print_counts(const isa_chip *chip, const object_descriptor *descriptor, text *out)
{
    unsigned vgprs = ((descriptor->rsrc1 & VGPR_BLOCKS_MASK) + 1) * vgpr_block(chip, descriptor);
    unsigned sgprs =
        ((descriptor->rsrc1 >> SGPR_BLOCKS_SHIFT & SGPR_BLOCKS_MASK) + 1) * SGPR_BLOCK -
        object_special_sgprs(chip, true, true, true);
    if (chip->has_fixed_sgpr_count || chip->generation >= GFX10_1 ||
        sgprs > chip->addressable_sgprs)
        sgprs = chip->has_fixed_sgpr_count ? 90 : chip->addressable_sgprs;
    text_printf(out, "    .amdhsa_%s %u\n", count_names[NEXT_FREE_VGPR], vgprs);
    text_printf(out, "    .amdhsa_%s %u\n", count_names[NEXT_FREE_SGPR], sgprs);
    if (chip->column == ISA_COLUMN_CDNA)
        text_printf(out, "    .amdhsa_%s %u\n", count_names[ACCUM_OFFSET],
                    ((descriptor->rsrc3 & ACCUM_OFFSET_MASK) + 1) * 4);
}

void object_print_descriptor(const object_file *file, const object_descriptor *descriptor,
                             text *out)
{
    print_counts(file->chip, descriptor, out);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        bool is_wave_size = field->offset == offsetof(object_descriptor, flags) &&
                            1u << field->bit == OBJECT_WAVE32;
        if (has_field(file->chip, field) &&
            (get(descriptor, field) != field->unnamed || is_wave_size))
            text_printf(out, "    .amdhsa_%s %u\n", field->name, get(descriptor, field));
    }
}
