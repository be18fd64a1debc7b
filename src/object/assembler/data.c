/* The directives that emit data, fill or align. */
#include "object/assembler/assembler.h"

typedef struct data_directive {
    const char *name;
    void (*parse)(assembler *as, unsigned size);
    unsigned size; /* of an element; for strings, of the terminator */
} data_directive;

static void parse_integer(assembler *as, unsigned size)
{
    scanner *s = assembler_scanner(as);
    const char *start = s->at;
    isa_value value = isa_parse_expression(&as->parser.lexer);
    bool fits = size == 8 || !(value.integer >> 8 * size) ||
                sign_extend((uint64_t)value.integer, 8 * size) == value.integer;
    if (value.is_real || (!fits && !(value.is_late && as->parser.lexer.is_settling)))
        isa_fail_at(s, isa_text_since(s, start), "not an integer of this size");
    if (value.addresses)
        assembler_need_relocation(as, isa_text_since(s, start),
                                  "an absolute address is unknown until the code is loaded");
    assembler_emit(as, &value.integer, size);
}

static void parse_real(assembler *as, unsigned size)
{
    isa_value value = isa_parse_expression(&as->parser.lexer);
    double real = value.is_real ? value.real : (double)value.integer;
    uint64_t bits = size == 8 ? f64_bits(real) : f32_bits((float)real);
    assembler_emit(as, &bits, size);
}

static int digit_in_base(char c, int base)
{
    int digit = c >= '0' && c <= '9' ? c - '0' : (c | 0x20) >= 'a' ? (c | 0x20) - 'a' + 10 : base;
    return digit < base ? digit : -1;
}

/* Moves past what follows a backslash. */
static uint8_t read_escape(const char **at, const char *end)
{
    static const char letters[] = "btnfr", meanings[] = "\b\t\n\f\r";
    int base = **at == 'x' ? 16 : 8;
    const char *digits = *at + (base == 16), *next = digits;
    unsigned value = 0;
    for (; next != end && digit_in_base(*next, base) >= 0 && (base == 16 || next - digits < 3);
         next++)
        value = value * (unsigned)base + (unsigned)digit_in_base(*next, base);
    if (next != digits) {
        *at = next;
        return (uint8_t)value;
    }
    char c = *(*at)++;
    const char *letter = c ? strchr(letters, c) : NULL;
    return (uint8_t)(letter ? meanings[letter - letters] : c);
}

static void parse_string(assembler *as, unsigned terminator_size)
{
    span string = isa_scan_string(assembler_scanner(as));
    for (const char *at = string.chars, *end = at + string.length; at != end;) {
        uint8_t c = (uint8_t)*at++;
        if (c == '\\' && at != end)
            c = read_escape(&at, end);
        assembler_emit(as, &c, 1);
    }
    assembler_emit(as, NULL, terminator_size);
}

static void emit_repeated(assembler *as, uint64_t pattern, unsigned size, uint64_t count)
{
    byte_array *bytes = &assembler_current(as)->bytes;
    uint32_t start = bytes->count;
    assembler_emit(as, NULL, count * size);
    for (uint64_t i = 0; i < count && pattern && size; i++)
        memcpy(bytes->items + start + i * size, &pattern, size);
}

/* An operand after a comma, which may be left empty. */
static bool accept_optional(assembler *as, int64_t min, int64_t max, int64_t *value)
{
    scanner *s = assembler_scanner(as);
    if (!scan_accept(s, ",") || scan_peek(s) == ',')
        return false;
    *value = assembler_parse_count(as, min, max);
    return true;
}

static void parse_space(assembler *as, unsigned size)
{
    int64_t count = assembler_parse_count(as, 0, INT32_MAX), value = 0;
    accept_optional(as, INT8_MIN, UINT8_MAX, &value);
    emit_repeated(as, (uint64_t)value, size, (uint64_t)count);
}

static void parse_fill(assembler *as, unsigned default_size)
{
    int64_t count = assembler_parse_count(as, 0, INT32_MAX), size = default_size, value = 0;
    accept_optional(as, 0, 8, &size);
    accept_optional(as, INT32_MIN, UINT32_MAX, &value);
    emit_repeated(as, (uint32_t)value, (unsigned)size, (uint64_t)count);
}

/* Code is padded with s_nop unless a value is given. */
static void align_to(assembler *as, uint32_t alignment, unsigned size)
{
    assembler_section *section = assembler_current(as);
    uint32_t gap = align_up(section->bytes.count, alignment) - section->bytes.count;
    int64_t value = 0, max_gap = gap;
    section->alignment = MAX(section->alignment, alignment);
    if (!accept_optional(as, INT32_MIN, UINT32_MAX, &value) && section->kind == OBJECT_CODE) {
        uint32_t words[ISA_MAX_DWORDS];
        isa_inst nop = isa_new_inst(s_nop);
        isa_encode(as->file.chip, &nop, words);
        value = words[0];
        size = 4;
    }
    accept_optional(as, 0, INT32_MAX, &max_gap);
    if (gap <= max_gap) {
        assembler_emit(as, NULL, gap % size);
        emit_repeated(as, (uint64_t)value, size, gap / size);
    }
}

static void parse_power_alignment(assembler *as, unsigned size)
{
    align_to(as, 1u << assembler_parse_count(as, 0, lowest_bit(OBJECT_PAGE_BYTES)), size);
}

static void parse_byte_alignment(assembler *as, unsigned size)
{
    scanner *s = assembler_scanner(as);
    const char *start = s->at;
    uint32_t alignment = (uint32_t)assembler_parse_count(as, 1, OBJECT_PAGE_BYTES);
    if (!is_power_of_two(alignment))
        isa_fail_at(s, isa_text_since(s, start), "expected a power of two");
    align_to(as, alignment, size);
}

/* These take a list. */
static const data_directive values[] = {{".byte", parse_integer, 1},  {".short", parse_integer, 2},
                                        {".2byte", parse_integer, 2}, {".hword", parse_integer, 2},
                                        {".long", parse_integer, 4},  {".int", parse_integer, 4},
                                        {".4byte", parse_integer, 4}, {".quad", parse_integer, 8},
                                        {".8byte", parse_integer, 8}, {".float", parse_real, 4},
                                        {".single", parse_real, 4},   {".double", parse_real, 8},
                                        {".ascii", parse_string, 0},  {".asciz", parse_string, 1},
                                        {".string", parse_string, 1}, {0}};

static const data_directive fillers[] = {{".zero", parse_space, 1},
                                         {".space", parse_space, 1},
                                         {".skip", parse_space, 1},
                                         {".fill", parse_fill, 1},
                                         {".p2align", parse_power_alignment, 1},
                                         {".p2alignw", parse_power_alignment, 2},
                                         {".p2alignl", parse_power_alignment, 4},
                                         {".align", parse_byte_alignment, 1},
                                         {".balign", parse_byte_alignment, 1},
                                         {".balignw", parse_byte_alignment, 2},
                                         {".balignl", parse_byte_alignment, 4},
                                         {0}};

static const data_directive *find_directive(const data_directive *list, span name)
{
    while (list->name && !isa_word_is(name, list->name))
        list++;
    return list->name ? list : NULL;
}

bool assembler_parse_data(assembler *as, span name)
{
    const data_directive *value = find_directive(values, name),
                         *filler = find_directive(fillers, name);
    bool is_debug_data = value || isa_word_is(name, ".uleb128") || isa_word_is(name, ".sleb128");
    if (is_debug_data && assembler_current(as)->kind == ASSEMBLER_DROPPED) {
        isa_scan_rest(assembler_scanner(as));
    } else if (value) {
        do
            value->parse(as, value->size);
        while (scan_accept(assembler_scanner(as), ","));
    } else if (filler) {
        filler->parse(as, filler->size);
    } else {
        return false;
    }
    return true;
}
