/* Prints and parses the modifiers in modifiers.def. */
#include "isa/syntax/syntax.h"

/* How a value is written. Those from STYLE_COUNT on are printed even at their default. */
typedef enum style {
    STYLE_FLAG,
    STYLE_DECIMAL,
    STYLE_HEX,
    STYLE_SIGNED,
    STYLE_SMEM,
    STYLE_FORMAT,
    STYLE_SWIZZLE,
    STYLE_HINT,
    STYLE_SCOPE,
    STYLE_TRUTH,
    STYLE_BYTE,
    STYLE_OPSEL,
    STYLE_OPSEL_HI,
    STYLE_SOURCES,
    STYLE_OMOD,
    STYLE_BOUND,
    STYLE_COUNT,
    STYLE_MASK,
    STYLE_DIM,
    STYLE_SELECT,
    STYLE_UNUSED,
    STYLE_LANES,
    STYLE_DPP
} style;

typedef enum modifier_id {
#define MODIFIER(id, ...) MOD_##id,
#include "isa/syntax/modifiers.def"
#undef MODIFIER
    MODIFIER_COUNT
} modifier_id;

static const struct modifier {
    const char *name;
    style style;
    uint32_t bits, unnamed;
} modifiers[] = {
#define MODIFIER(id, name, style, member, bits, unnamed, where)                                    \
    {name, STYLE_##style, bits, unnamed},
#include "isa/syntax/modifiers.def"
#undef MODIFIER
};

static bool has_offset_after_sgpr(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    bool is_prefetch =
        (info->traits & ISA_HAS_COUNT) && inst->op != s_atc_probe && inst->op != s_atc_probe_buffer;
    return info->format == ISA_SMEM && !is_prefetch && inst->srcs[1].reg != ISA_NONE;
}

static bool has_plain_offset(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    if (info->format == ISA_DS)
        return !(info->properties & ISA_TWO_ADDRESSES) && inst->op != ds_swizzle_b32;
    return isa_format_is_vmem(info->format) && info->format != ISA_MIMG;
}

static bool is_cdna3(const isa_chip *chip)
{
    return chip->column == ISA_COLUMN_CDNA && chip->family >= ISA_GFX942;
}

static bool negates_matrices(const isa_chip *chip, const isa_inst *inst)
{
    return is_cdna3(chip) &&
           (inst->op == v_mfma_f64_16x16x4_f64 || inst->op == v_mfma_f64_4x4x4_4b_f64);
}

/* The words of the table's last column. */
#define IS(name) (info->format == ISA_##name)
#define HAS(property) (info->properties & ISA_##property)
#define TRAIT(trait) (info->traits & ISA_##trait)
#define AS(name) (inst->encoding == ISA_AS_##name)
#define FROM(first) (chip->generation >= (first))
#define IS_VMEM isa_format_is_vmem(info->format)
#define IS_VALU isa_format_is_valu(info->format)
#define IS_BUFFER (IS(MUBUF) || IS(MTBUF))
#define IS_IMAGE (IS(MIMG) && !HAS(BVH))
#define IS_INTERPOLATION (IS(VINTERP) || isa_reads_attribute(info))
#define IS_LONG (IS_VALU && !isa_is_mfma(info) && isa_is_long_valu(chip, inst))
#define IS_PACKED (IS(VOP3P) && !isa_is_mfma(info))
#define IS_SPARSE_WMMA (info->cycle_class == ISA_CLASS_WMMA && HAS(TIED))
#define IS_DPP16 (AS(DPP16) || AS(VOP3_DPP16))
#define SELECTS_DEF (AS(SDWA) && !IS(VOPC) && !isa_widens_fp8(inst->op))
#define HAS_SC_BITS is_cdna3(chip)
#define HAS_BYTE_SEL (TRAIT(BYTE_SEL) && FROM(GFX12))

/* A bit for each modifier that the instruction has. */
typedef struct modifier_set {
    bool has[MODIFIER_COUNT];
} modifier_set;

static modifier_set modifiers_of(const isa_chip *chip, const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    return (modifier_set){{
#define MODIFIER(id, name, style, member, bits, unnamed, where) (where) != 0,
#include "isa/syntax/modifiers.def"
#undef MODIFIER
    }};
}

static uint32_t get(const isa_mods *mods, modifier_id id)
{
    switch (id) {
#define MODIFIER(id, name, style, member, bits, ...)                                               \
    case MOD_##id:                                                                                 \
        return ((uint32_t)mods->member & (bits)) >> lowest_bit(bits);
#include "isa/syntax/modifiers.def"
#undef MODIFIER
    default: return 0;
    }
}

static void set(isa_mods *mods, modifier_id id, uint32_t value)
{
    switch (id) {
#define MODIFIER(id, name, style, member, bits, ...)                                               \
    case MOD_##id:                                                                                 \
        mods->member = ((uint32_t)mods->member & ~(uint32_t)(bits)) | value << lowest_bit(bits);   \
        break;
#include "isa/syntax/modifiers.def"
#undef MODIFIER
    default: break;
    }
}

/* Values with names */

typedef struct value_names {
    const char *prefix, *names[8];
} value_names;

static const value_names named_values[] = {
    [STYLE_SCOPE] = {"SCOPE_", {"CU", "SE", "DEV", "SYS"}},
    [STYLE_DIM] = {"SQ_RSRC_IMG_",
                   {"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"}},
    [STYLE_SELECT] = {"", {"DWORD", "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1"}},
    [STYLE_UNUSED] = {"UNUSED_", {"PAD", "SEXT", "PRESERVE"}},
};

static uint32_t parse_named(scanner *s, const value_names *values)
{
    span word = scan_word(s), name = word;
    isa_word_drops_prefix(&name, values->prefix);
    int value = isa_find_word(name, values->names, COUNT_OF(values->names));
    if (value < 0)
        isa_fail_at(s, word, "not a value of this modifier");
    return (uint32_t)value;
}

/* Lists in brackets, of `width` bits to an element */

static void print_list(text *out, uint32_t value, unsigned count, unsigned width)
{
    for (unsigned i = 0; i < count; i++)
        text_printf(out, "%c%u", i ? ',' : '[', (unsigned)(value >> i * width & low_bits(width)));
    text_append(out, "]");
}

static uint32_t parse_list(isa_parser *parser, unsigned min_count, unsigned max_count,
                           unsigned width)
{
    scanner *s = &parser->lexer.scan;
    uint32_t value = 0;
    isa_expect(s, "[");
    for (unsigned i = 0; i < min_count || (i < max_count && scan_peek(s) == ','); i++) {
        if (i)
            isa_expect(s, ",");
        value |= (uint32_t)isa_parse_integer(&parser->lexer, 0, (int64_t)low_bits(width))
                 << i * width;
    }
    isa_expect(s, "]");
    return value;
}

/* op_sel has an element for each source and then, unless packed, one for the result. */
static unsigned opsel_source_count(const isa_op_info *info)
{
    if (info->properties & ISA_PERMLANE)
        return 2;
    return isa_reads_attribute(info) || (info->traits & ISA_BYTE_SEL && info->src_count > 1)
               ? 3
               : MIN(info->src_count, 3);
}

static bool opsel_has_result(const isa_op_info *info)
{
    return info->format != ISA_VOP3P && !(info->properties & ISA_PERMLANE);
}

static uint32_t opsel_as_listed(const isa_op_info *info, uint32_t opsel)
{
    if (info->properties & ISA_TIED)
        opsel &= ~4u;
    return opsel_has_result(info) ? (opsel & 7) | (opsel >> 3) << opsel_source_count(info) : opsel;
}

static uint32_t opsel_from_list(const isa_op_info *info, uint32_t list)
{
    unsigned count = opsel_source_count(info);
    return opsel_has_result(info) ? (list & (uint32_t)low_bits(count)) | (list >> count & 1) << 3
                                  : list;
}

/* Plain packed math takes each high half from a high half. */
static uint32_t unnamed_value(const isa_inst *inst, modifier_id id)
{
    const isa_op_info *info = isa_info(inst->op);
    if (id == MOD_OP_SEL_HI && !(info->traits & ISA_MIX))
        return (uint32_t)low_bits(isa_named_src_count(info));
    return modifiers[id].unnamed;
}

/* The conversion from a byte has the two bits of its selector exchanged. */
static uint32_t byte_from_opsel(const isa_op_info *info, uint32_t opsel)
{
    return info->src_count == 1 ? (opsel & 1) << 1 | (opsel >> 1 & 1) : opsel >> 2;
}

static void print_dpp_control(const isa_printer *p, uint32_t value)
{
    const isa_dpp_control *control = isa_find_dpp_control(p->chip, value);
    if (!control) {
        text_printf(p->out, "dpp_ctrl:0x%x", value);
        return;
    }
    text_printf(p->out, "%s%s", control->name, control->max ? ":" : "");
    if (control == isa_dpp_controls)
        print_list(p->out, value, 4, 2);
    else if (control->max)
        text_printf(p->out, "%u", value - control->first + control->min);
}

static bool accept_dpp_control(isa_parser *parser, span word, isa_inst *inst)
{
    scanner *s = &parser->lexer.scan, before = *s;
    for (const isa_dpp_control *control = isa_dpp_controls; control->name; control++) {
        if (!isa_word_is(word, control->name) || !isa_has_dpp_control(parser->chip, control))
            continue;
        if (control->max)
            isa_expect(s, ":");
        uint32_t argument = control == isa_dpp_controls ? parse_list(parser, 4, 4, 2)
                            : control->max ? (uint32_t)isa_parse_integer(&parser->lexer, 0, 31)
                                           : 0;
        if (argument >= control->min && argument <= control->max) {
            inst->mods.valu.dpp.control = (uint16_t)(control->first + argument - control->min);
            return true;
        }
        *s = before;
    }
    return false;
}

static void print_value(const isa_printer *p, style how, uint32_t value)
{
    const isa_op_info *info = isa_info(p->inst->op);
    text *out = p->out;
    switch (how) {
    case STYLE_FLAG: break;
    case STYLE_HEX:
    case STYLE_MASK:
    case STYLE_TRUTH: text_printf(out, "0x%x", value); break;
    case STYLE_SMEM: isa_print_signed_hex(out, (int32_t)value); break;
    case STYLE_FORMAT: isa_print_buffer_format(p); break;
    case STYLE_SWIZZLE: isa_print_swizzle(p); break;
    case STYLE_HINT: isa_print_temporal_hint(p); break;
    case STYLE_BYTE: text_printf(out, "%u", byte_from_opsel(info, value)); break;
    case STYLE_OPSEL:
        print_list(out, value, opsel_source_count(info) + opsel_has_result(info), 1);
        break;
    case STYLE_OPSEL_HI:
    case STYLE_SOURCES: print_list(out, value, isa_named_src_count(info), 1); break;
    case STYLE_OMOD: text_append(out, value == 2 ? "4" : "2"); break;
    case STYLE_LANES: print_list(out, value, 8, 3); break;
    case STYLE_DPP: print_dpp_control(p, value); break;
    case STYLE_SCOPE:
    case STYLE_DIM:
    case STYLE_SELECT:
    case STYLE_UNUSED: {
        const char *name = named_values[how].names[value];
        text_printf(out, "%s%s", named_values[how].prefix, name ? name : "?");
        break;
    }
    default: text_printf(out, "%d", (int32_t)value); break;
    }
}

/* LLVM takes no op_sel that would repeat the halves of these two, though it does for the others. */
static bool halves_say_it_all(const isa_printer *p)
{
    const isa_inst *inst = p->inst;
    if ((inst->op != v_cndmask_b16 && inst->op != v_fmac_f16) ||
        !isa_names_halves(p->chip, inst->op))
        return false;
    for (unsigned slot = 0; slot < 3; slot++) {
        if (inst->mods.valu.opsel >> slot & 1 && !isa_is_vgpr(inst->srcs[slot].reg))
            return false;
    }
    return true;
}

static uint32_t value_to_print(const isa_printer *p, modifier_id id)
{
    const isa_valu_mods *mods = &p->inst->mods.valu;
    uint32_t value = get(&p->inst->mods, id);
    switch (id) {
    case MOD_BITOP3: return value << 6 | (uint32_t)mods->abs << 3 | mods->neg;
    case MOD_OP_SEL:
        return halves_say_it_all(p) ? 0 : opsel_as_listed(isa_info(p->inst->op), value);
    case MOD_OP_SEL_HI:
        return (value | ~isa_opsel_hi_mask(p->chip, p->inst->op)) &
               (uint32_t)low_bits(isa_named_src_count(isa_info(p->inst->op)));
    default: return value;
    }
}

void isa_print_modifiers(const isa_printer *printer)
{
    modifier_set present = modifiers_of(printer->chip, printer->inst);
    for (modifier_id id = 0; id < MODIFIER_COUNT; id++) {
        const struct modifier *modifier = &modifiers[id];
        if (!present.has[id])
            continue;
        uint32_t value = value_to_print(printer, id);
        bool is_always_named =
            modifier->style >= STYLE_COUNT ||
            (id == MOD_SMEM_OFFSET && printer->inst->mods.memory.keeps_zero_offset);
        if (value == unnamed_value(printer->inst, id) && !is_always_named)
            continue;
        bool has_colon = modifier->style != STYLE_FLAG && modifier->style != STYLE_DPP;
        text_printf(printer->out, " %s%s", modifier->name, has_colon ? ":" : "");
        print_value(printer, modifier->style, value);
    }
}

void isa_set_default_modifiers(const isa_chip *chip, isa_inst *inst)
{
    modifier_set present = modifiers_of(chip, inst);
    for (modifier_id id = 0; id < MODIFIER_COUNT; id++) {
        if (present.has[id] && unnamed_value(inst, id))
            set(&inst->mods, id, unnamed_value(inst, id));
    }
}

static uint32_t parse_omod(isa_parser *parser, bool divides)
{
    scanner *s = &parser->lexer.scan;
    const char *start = s->at;
    int64_t factor = isa_parse_integer(&parser->lexer, 1, divides ? 2 : 4);
    if (factor == 3)
        isa_fail_at(s, isa_text_since(s, start), "expected 1, 2 or 4");
    return factor == 1 ? 0 : divides ? 3 : (uint32_t)factor / 2;
}

static uint32_t parse_value(isa_parser *parser, isa_inst *inst, modifier_id id)
{
    const isa_op_info *info = isa_info(inst->op);
    const struct modifier *modifier = &modifiers[id];
    isa_lexer *lexer = &parser->lexer;
    uint32_t value;
    switch (modifier->style) {
    case STYLE_SIGNED: return (uint32_t)isa_parse_integer(lexer, INT32_MIN, INT32_MAX);
    case STYLE_SMEM:
        value = (uint32_t)isa_parse_integer(lexer, INT32_MIN, INT32_MAX);
        inst->mods.memory.keeps_zero_offset = !value && parser->chip->generation == GFX9;
        return value;
    case STYLE_FORMAT: return isa_parse_buffer_format(parser);
    case STYLE_SWIZZLE: return isa_parse_swizzle(parser);
    case STYLE_HINT: return isa_parse_temporal_hint(parser, inst);
    case STYLE_OPSEL:
        return inst->mods.valu.opsel | opsel_from_list(info, parse_list(parser, 1, 4, 1));
    case STYLE_OPSEL_HI:
    case STYLE_SOURCES:
        return parse_list(parser, 1, 4, 1) & (uint32_t)low_bits(isa_named_src_count(info));
    case STYLE_OMOD: return parse_omod(parser, id == MOD_DIV);
    case STYLE_LANES: return parse_list(parser, 8, 8, 3);
    case STYLE_SCOPE:
    case STYLE_DIM:
    case STYLE_SELECT:
    case STYLE_UNUSED: return parse_named(&lexer->scan, &named_values[modifier->style]);
    case STYLE_BOUND: /* Older assemblers wrote bound_ctrl:0 for the set bit. */
        isa_parse_integer(lexer, 0, 1);
        return 1;
    case STYLE_BYTE:
        value = (uint32_t)isa_parse_integer(lexer, 0, 3);
        return info->src_count == 1 ? byte_from_opsel(info, value) : value << 2;
    case STYLE_TRUTH:
        value = (uint32_t)isa_parse_integer(lexer, 0, UINT8_MAX);
        inst->mods.valu.neg = value & 7;
        inst->mods.valu.abs = value >> 3 & 7;
        return value >> 6;
    default: return (uint32_t)isa_parse_integer(lexer, 0, modifier->bits);
    }
}

static bool accept_modifier(isa_parser *parser, const modifier_set *present, span word,
                            isa_inst *inst)
{
    span flag = word;
    bool is_negated = isa_word_drops_prefix(&flag, "no");
    for (modifier_id id = 0; id < MODIFIER_COUNT; id++) {
        bool is_flag = modifiers[id].style == STYLE_FLAG;
        if (!present->has[id] || !isa_word_is(is_flag ? flag : word, modifiers[id].name))
            continue;
        if (!is_flag)
            isa_expect(&parser->lexer.scan, ":");
        set(&inst->mods, id, is_flag ? !is_negated : parse_value(parser, inst, id));
        return true;
    }
    return present->has[MOD_DPP_CONTROL] && accept_dpp_control(parser, word, inst);
}

void isa_parse_modifiers(isa_parser *parser, isa_inst *inst)
{
    scanner *s = &parser->lexer.scan;
    if (scan_at_line_end(s))
        return;
    modifier_set present = modifiers_of(parser->chip, inst);
    while (!scan_at_line_end(s)) {
        scanner before = *s;
        scan_accept(s, ",");
        span word = scan_word(s);
        if (!word.length || !accept_modifier(parser, &present, word, inst)) {
            *s = before;
            isa_fail_at(s, isa_scan_rest(s), "this instruction takes no such operand or modifier");
        }
    }
}
