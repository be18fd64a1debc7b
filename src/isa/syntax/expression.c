/* Expressions, with the operators and the precedence of the GNU assembler. */
#include "base/array.h"
#include "base/bits.h"
#include "isa/syntax/lexer.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_NESTING = 64, MAX_ARGUMENTS = 64, MAX_REAL_CHARS = 80 };

typedef enum operation {
    LOGICAL_OR,
    LOGICAL_AND,
    EQUAL,
    UNEQUAL,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    AT_MOST,
    AT_LEAST,
    LESS,
    GREATER,
    ADD,
    SUBTRACT,
    OR,
    XOR,
    AND,
    MULTIPLY,
    DIVIDE,
    REMAINDER
} operation;

/* A token comes before any that it starts with. */
static const struct {
    char token[3];
    uint8_t precedence;
} operators[] = {[LOGICAL_OR] = {"||", 1}, [LOGICAL_AND] = {"&&", 2}, [EQUAL] = {"==", 3},
                 [UNEQUAL] = {"!=", 3},    [SHIFT_LEFT] = {"<<", 6},  [SHIFT_RIGHT] = {">>", 6},
                 [AT_MOST] = {"<=", 3},    [AT_LEAST] = {">=", 3},    [LESS] = {"<", 3},
                 [GREATER] = {">", 3},     [ADD] = {"+", 4},          [SUBTRACT] = {"-", 4},
                 [OR] = {"|", 5},          [XOR] = {"^", 5},          [AND] = {"&", 5},
                 [MULTIPLY] = {"*", 6},    [DIVIDE] = {"/", 6},       [REMAINDER] = {"%", 6}};

/* Predefined symbols, for s_version. */
static const struct {
    const char *name;
    uint16_t value;
} versions[] = {{"UC_VERSION_GFX7", 0},         {"UC_VERSION_GFX10", 4},
                {"UC_VERSION_GFX11", 6},        {"UC_VERSION_GFX12", 9},
                {"UC_VERSION_W64_BIT", 0x2000}, {"UC_VERSION_W32_BIT", 0x4000},
                {"UC_VERSION_MDP_BIT", 0x8000}};

static isa_value parse_binary(isa_lexer *lexer, unsigned min_precedence, unsigned depth);

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at != end && is_digit(*at))
        at++;
    return at;
}

/* strtod follows the locale's decimal point, so it is given digits and an exponent alone. */
static bool accept_real(scanner *s, double *real)
{
    const char *point = skip_digits(s->at, s->end), *fraction = point, *end = point;
    if (point != s->end && *point == '.')
        end = skip_digits(++fraction, s->end);
    long exponent = 0, fraction_digits = end - fraction;
    if (s->end - end > 1 && (*end | 0x20) == 'e' &&
        (is_digit(end[1]) || end[1] == '-' || end[1] == '+')) {
        bool is_negative = end[1] == '-';
        for (end += is_digit(end[1]) ? 1 : 2; end != s->end && is_digit(*end); end++)
            exponent = MIN(exponent * 10 + (*end - '0'), 9999);
        exponent = is_negative ? -exponent : exponent;
    }
    if (end == point)
        return false;
    if (end - s->at > MAX_REAL_CHARS)
        isa_fail_at(s, (span){s->at, (size_t)(end - s->at)}, "too many digits");

    char plain[MAX_REAL_CHARS + 32];
    snprintf(plain, sizeof plain, "%.*s%.*se%ld", (int)(point - s->at), s->at, (int)fraction_digits,
             fraction, exponent - fraction_digits);
    *real = strtod(plain, NULL);
    s->at = end;
    return true;
}

static isa_value parse_number(scanner *s)
{
    isa_value value = {0};
    value.is_real = accept_real(s, &value.real);
    if (value.is_real)
        return value;

    span word = scan_word(s), digits = word;
    unsigned base = isa_word_drops_prefix(&digits, "0x") || isa_word_drops_suffix(&digits, "h") ? 16
                    : isa_word_drops_prefix(&digits, "0b")                                      ? 2
                    : word.chars[0] == '0'                                                      ? 8
                                           : 10;
    uint64_t integer = 0;
    for (size_t i = 0; i < MAX(digits.length, 1); i++) {
        unsigned digit = !digits.length ? base
                         : is_digit(digits.chars[i])
                             ? (unsigned)digits.chars[i] - '0'
                             : ((unsigned)digits.chars[i] | 0x20) - 'a' + 10;
        if (digit >= base || integer > (UINT64_MAX - digit) / base)
            isa_fail_at(s, word, "not a 64-bit number");
        integer = integer * base + digit;
    }
    value.integer = (int64_t)integer;
    return value;
}

/* The functions in which clang states a kernel's resources, when they depend on its callees. */
static bool apply_function(span name, const int64_t *arguments, unsigned count, int64_t *result)
{
    bool is_max = isa_word_is(name, "max");
    if (is_max || isa_word_is(name, "or")) {
        *result = arguments[0];
        for (unsigned i = 1; i < count; i++)
            *result = is_max ? MAX(*result, arguments[i]) : *result | arguments[i];
        return true;
    }
    uint64_t first = (uint64_t)arguments[0], second = count > 1 ? (uint64_t)arguments[1] : 0;
    if (isa_word_is(name, "alignto") && count == 2)
        *result = (int64_t)(second ? (first + second - 1) / second * second : first);
    else if (isa_word_is(name, "totalnumvgprs") && count == 2) /* of AGPRs, then of VGPRs */
        *result = (int64_t)(first ? (second + 3) / 4 * 4 + first : second);
    else if (isa_word_is(name, "extrasgprs") && count == 3) /* for VCC, flat scratch and XNACK */
        *result = second ? 6 : arguments[2] ? 4 : first ? 2 : 0;
    else
        return false;
    return true;
}

static isa_value parse_call(isa_lexer *lexer, span name, unsigned depth)
{
    int64_t arguments[MAX_ARGUMENTS];
    unsigned count = 0;
    isa_value result = {0};
    do {
        isa_value argument = parse_binary(lexer, 0, depth);
        /* Only the functions that fold their arguments take so many. */
        if (count == MAX_ARGUMENTS && apply_function(name, arguments, count, &result.integer)) {
            arguments[0] = result.integer;
            count = 1;
        }
        if (count == MAX_ARGUMENTS || argument.is_real)
            isa_fail_at(&lexer->scan, name, "wrong arguments for this function");
        arguments[count++] = argument.integer;
        result.is_late |= argument.is_late;
    } while (scan_accept(&lexer->scan, ","));
    isa_expect(&lexer->scan, ")");
    if (!apply_function(name, arguments, count, &result.integer))
        isa_fail_at(&lexer->scan, name, "no function with this name and these arguments");
    return result;
}

static isa_value parse_symbol(isa_lexer *lexer, unsigned depth)
{
    scanner *s = &lexer->scan;
    span name = isa_scan_symbol(s), variant = {0};
    if (!name.length)
        isa_fail_expecting(s, "an expression");
    if (scan_accept(s, "("))
        return parse_call(lexer, name, depth);

    for (unsigned i = 0; i < COUNT_OF(versions); i++) {
        if (span_is(name, versions[i].name))
            return (isa_value){.integer = versions[i].value};
    }
    isa_address_part part = ISA_WHOLE;
    if (scan_accept(s, "@"))
        variant = scan_word(s);
    if (variant.length && scan_accept(s, "@")) {
        part = isa_accept_word(s, "hi") ? ISA_HIGH_DWORD : ISA_LOW_DWORD;
        if (part == ISA_LOW_DWORD && !isa_accept_word(s, "lo"))
            isa_fail_expecting(s, "`lo` or `hi`");
    }
    isa_value value = lexer->look_up(lexer->user, name, variant);
    value.part = (uint8_t)part;
    return value;
}

static isa_value parse_term(isa_lexer *lexer, unsigned depth)
{
    scanner *s = &lexer->scan;
    char c = scan_peek(s);
    const char *start = s->at;
    if (depth++ > MAX_NESTING)
        isa_fail_at(s, isa_scan_rest(s), "nested too deeply");
    if (is_digit(c) || (c == '.' && s->end - s->at > 1 && is_digit(s->at[1])))
        return parse_number(s);
    if (!c || !strchr("(-+~!", c))
        return parse_symbol(lexer, depth);

    s->at++;
    isa_value value = c == '(' ? parse_binary(lexer, 0, depth) : parse_term(lexer, depth);
    if (c == '(') {
        isa_expect(s, ")");
    } else if (c == '-') {
        value.integer = (int64_t) - (uint64_t)value.integer;
        value.real = -value.real;
        value.addresses = -value.addresses;
    } else if (c != '+') {
        if (value.is_real)
            isa_fail_at(s, isa_text_since(s, start), "this operator needs an integer");
        value.integer = c == '~' ? ~value.integer : !value.integer;
    }
    return value;
}

/* A comparison that holds gives all ones. */
static int64_t apply(operation op, int64_t a, int64_t b)
{
    uint64_t ua = (uint64_t)a, ub = (uint64_t)b;
    switch (op) {
    case LOGICAL_OR: return a || b;
    case LOGICAL_AND: return a && b;
    case EQUAL: return -(a == b);
    case UNEQUAL: return -(a != b);
    case SHIFT_LEFT: return ub < 64 ? (int64_t)(ua << ub) : 0;
    case SHIFT_RIGHT: return ub < 64 ? (int64_t)(ua >> ub) : 0;
    case AT_MOST: return -(a <= b);
    case AT_LEAST: return -(a >= b);
    case LESS: return -(a < b);
    case GREATER: return -(a > b);
    case ADD: return (int64_t)(ua + ub);
    case SUBTRACT: return (int64_t)(ua - ub);
    case OR: return a | b;
    case XOR: return a ^ b;
    case AND: return a & b;
    case MULTIPLY: return (int64_t)(ua * ub);
    case DIVIDE: return b == -1 ? (int64_t)-ua : b ? a / b : 0;
    case REMAINDER: return b == -1 || !b ? 0 : a % b;
    }
    return 0;
}

static bool accept_operator(scanner *s, unsigned min_precedence, operation *op)
{
    char c = scan_peek(s);
    for (unsigned i = 0; i < COUNT_OF(operators); i++) {
        scanner ahead = *s;
        if (operators[i].token[0] != c || !scan_accept(&ahead, operators[i].token))
            continue;
        if (operators[i].precedence < min_precedence)
            return false;
        *s = ahead;
        *op = i;
        return true;
    }
    return false;
}

static isa_value parse_binary(isa_lexer *lexer, unsigned min_precedence, unsigned depth)
{
    scanner *s = &lexer->scan;
    const char *start = s->at;
    isa_value left = parse_term(lexer, depth);
    for (operation op; accept_operator(s, min_precedence, &op);) {
        isa_value right = parse_binary(lexer, operators[op].precedence + 1u, depth + 1);
        if (left.is_real || right.is_real)
            isa_fail_at(s, isa_text_since(s, start), "this operator needs integers");
        if ((op == DIVIDE || op == REMAINDER) && !right.integer && !right.is_late)
            isa_fail_at(s, isa_text_since(s, start), "division by zero");
        left.integer = apply(op, left.integer, right.integer);
        left.addresses += op == SUBTRACT ? -right.addresses : right.addresses;
        left.is_late |= right.is_late;
        left.part |= right.part;
    }
    return left;
}

static isa_value take_part(isa_value value)
{
    if (value.part != ISA_WHOLE)
        value.integer =
            (uint32_t)((uint64_t)value.integer >> (value.part == ISA_HIGH_DWORD ? 32 : 0));
    value.part = ISA_WHOLE;
    return value;
}

isa_value isa_parse_expression(isa_lexer *lexer)
{
    return take_part(parse_binary(lexer, 0, 0));
}

isa_value isa_parse_term(isa_lexer *lexer)
{
    return take_part(parse_term(lexer, 0));
}

int64_t isa_parse_integer(isa_lexer *lexer, int64_t min, int64_t max)
{
    const char *start = lexer->scan.at;
    isa_value value = isa_parse_expression(lexer);
    if (!value.is_real && value.integer >= min && value.integer <= max)
        return value.integer;
    if (value.is_late && lexer->is_settling)
        return min;
    char cause[96];
    snprintf(cause, sizeof cause, "expected an integer from %lld to %lld", (long long)min,
             (long long)max);
    isa_fail_at(&lexer->scan, isa_text_since(&lexer->scan, start), cause);
}
