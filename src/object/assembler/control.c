/* Repetition and conditional assembly. */
#include "object/assembler/assembler.h"

enum { MAX_REPEATED_CHARS = 1 << 25 };

static const char *const conditions[] = {".if", ".ifdef", ".ifndef"};

static bool opens(span directive, bool is_repeat)
{
    return is_repeat ? isa_word_is(directive, ".rept")
                     : isa_find_word(directive, conditions, COUNT_OF(conditions)) >= 0;
}

/* Moves past the directive that ends the construct, or that starts its next branch. Returns it. */
static span skip_body(scanner *s, bool is_repeat)
{
    const char *end = is_repeat ? ".endr" : ".endif";
    for (unsigned depth = 0;;) {
        isa_scan_rest(s);
        if (!scan_next_line(s))
            scan_fail(s, "expected `%s`", end);
        span directive = scan_peek(s) == '.' ? isa_scan_symbol(s) : (span){"", 0};
        bool is_branch =
            !is_repeat && (isa_word_is(directive, ".else") || isa_word_is(directive, ".elseif"));
        if (!depth && (is_branch || isa_word_is(directive, end)))
            return directive;
        depth += opens(directive, is_repeat);
        depth -= isa_word_is(directive, end);
    }
}

static bool parse_condition(assembler *as, span directive)
{
    bool wants_defined = isa_word_is(directive, ".ifdef");
    bool holds = wants_defined || isa_word_is(directive, ".ifndef")
                     ? (assembler_symbol_named(as, isa_scan_symbol(assembler_scanner(as)))->pass ==
                        as->pass) == wants_defined
                     : assembler_parse_count(as, INT64_MIN, INT64_MAX) != 0;
    isa_expect_line_end(assembler_scanner(as));
    return holds;
}

static void begin_conditional(assembler *as, span directive)
{
    while (!isa_word_is(directive, ".else") && !parse_condition(as, directive)) {
        directive = skip_body(assembler_scanner(as), false);
        if (isa_word_is(directive, ".endif"))
            return;
    }
    as->open_conditionals++;
}

/* The branch that was taken has ended. */
static void end_conditional(assembler *as, span directive)
{
    if (!as->open_conditionals--)
        isa_fail_at(assembler_scanner(as), directive, "there is no .if for this");
    while (!isa_word_is(directive, ".endif"))
        directive = skip_body(assembler_scanner(as), false);
}

static void begin_repeat(assembler *as)
{
    int64_t count = assembler_parse_count(as, 0, INT32_MAX);
    isa_expect_line_end(assembler_scanner(as));
    if (count)
        ARRAY_PUSH(as->scratch, &as->repeats, (assembler_repeat){*assembler_scanner(as), count});
    else
        skip_body(assembler_scanner(as), true);
}

static void end_repeat(assembler *as, span directive)
{
    scanner *s = assembler_scanner(as);
    if (!as->repeats.count)
        isa_fail_at(s, directive, "there is no .rept for this");
    assembler_repeat *repeat = &ARRAY_LAST(&as->repeats);
    as->repeated_chars += (uint64_t)(s->at - repeat->body.at);
    if (as->repeated_chars > MAX_REPEATED_CHARS)
        isa_fail_at(s, directive, "the repetitions come to more than 32 MiB of text");
    if (--repeat->remaining)
        *s = repeat->body;
    else
        as->repeats.count--;
}

bool assembler_parse_control(assembler *as, span name)
{
    if (opens(name, false))
        begin_conditional(as, name);
    else if (isa_word_is(name, ".else") || isa_word_is(name, ".elseif") ||
             isa_word_is(name, ".endif"))
        end_conditional(as, name);
    else if (opens(name, true))
        begin_repeat(as);
    else if (isa_word_is(name, ".endr"))
        end_repeat(as, name);
    else if (isa_word_is(name, ".macro") || isa_word_is(name, ".include") ||
             isa_word_is(name, ".irp"))
        isa_fail_at(assembler_scanner(as), name,
                    "macros and includes are not supported; expand them with llvm-mc first");
    else
        return false;
    return true;
}
