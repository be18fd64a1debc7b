#include "finish/check/rewrite.h"

#include "finish/check/check.h"

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool starts_with(span s, size_t at, const char *prefix)
{
    size_t length = strlen(prefix);
    return at + length <= s.length && !memcmp(s.chars + at, prefix, length);
}

static size_t find(span s, size_t from, const char *needle)
{
    while (from < s.length && !starts_with(s, from, needle))
        from++;
    return from;
}

/* Lines */

static span first_line(span source)
{
    size_t length = 0;
    while (length < source.length && !is_one_of(source.chars[length], "\r\n"))
        length++;
    return (span){source.chars, length};
}

static const char *line_end_after(span source, span line)
{
    if (starts_with(source, line.length, "\r"))
        return starts_with(source, line.length, "\r\n") ? "\r\n" : "\r";
    return "\n";
}

static void copy_bytes(finish_rewriter *r, size_t count)
{
    count = MIN(count, r->rest.length);
    text_append_bytes(&r->out, r->rest.chars, count);
    r->rest = (span){r->rest.chars + count, r->rest.length - count};
}

static span copy_up_to_line(finish_rewriter *r, uint32_t line)
{
    if (!r->out.chars.count && starts_with(r->rest, 0, "\xef\xbb\xbf"))
        copy_bytes(r, 3);
    for (; r->lines_copied + 1 < line; r->lines_copied++) {
        span copied = first_line(r->rest);
        r->line_end = line_end_after(r->rest, copied);
        copy_bytes(r, copied.length + strlen(r->line_end));
    }
    return first_line(r->rest);
}

/* Where the instruction starts: after any labels and block comments. */
static size_t find_mnemonic(span line)
{
    size_t comment = MIN(find(line, 0, "/*"), MIN(find(line, 0, ";"), find(line, 0, "//")));
    size_t close = find(line, 0, "*/"), at = close < comment ? close + 2 : 0;
    for (;;) {
        while (at < line.length && is_one_of(line.chars[at], " \t"))
            at++;
        size_t end = at;
        while (end < line.length && !is_one_of(line.chars[end], " \t:;/"))
            end++;
        if (starts_with(line, at, "/*"))
            at = MIN(find(line, at + 2, "*/") + 2, line.length);
        else if (starts_with(line, end, ":"))
            at = end + 1;
        else
            return at;
    }
}

/* The new instructions take the old one's place after its labels, and it moves down. */
static void insert_before(finish_rewriter *r, const code_program *code, const isa_inst *first,
                          const isa_inst *old)
{
    span line = copy_up_to_line(r, old->line);
    const char *line_end =
        line.length < r->rest.length || !r->line_end ? line_end_after(r->rest, line) : r->line_end;
    size_t column = find_mnemonic(line);

    copy_bytes(r, column);
    for (const isa_inst *inst = first; inst < old; inst++) {
        isa_print(code->launch.chip, code->launch.wave_size, inst, &r->out);
        text_append(&r->out, line_end);
        for (size_t i = 0; i < column; i++)
            text_append(&r->out, line.chars[i] == '\t' ? "\t" : " ");
    }
}

/* Typed distances */

typedef struct pc_sequence {
    uint32_t bytes; /* since the end of s_getpc_b64 */
    bool open, was_lengthened;
} pc_sequence;

/* `symbol@rel32@lo+N` counts from the literal, so N must make up the way back to the s_getpc_b64.
 */
static void check_addend(finish_rewriter *r, const code_program *code, const isa_inst *inst,
                         uint32_t addend)
{
    span line = copy_up_to_line(r, inst->line);
    if (find(line, 0, "rel32@") == line.length)
        return;
    unsigned long typed = 0;
    size_t at = find(line, find(line, 0, "rel32@"), "+") + 1;
    for (; at < line.length && is_one_of(line.chars[at], "0123456789"); at++)
        typed = typed * 10 + (unsigned)(line.chars[at] - '0');
    if (typed != addend)
        fail_with(code->arena->failure, WAVEC_UNSUPPORTED,
                  "%u: a wait must go between s_getpc_b64 and this address; make its addend +%u",
                  inst->line, addend);
}

static void follow_pc(finish_rewriter *r, const code_program *code, const isa_inst *inst,
                      pc_sequence *pc)
{
    enum { LONGEST_BYTES = 64 };
    if (inst->op == s_getpc_b64) {
        *pc = (pc_sequence){.open = true};
        return;
    }
    if (!pc->open)
        return;
    pc->was_lengthened |= (inst->flags & ISA_INST_INSERTED) != 0;
    if (pc->was_lengthened && (inst->op == s_add_u32 || inst->op == s_addc_u32))
        check_addend(r, code, inst, pc->bytes + 4);
    pc->bytes += 4 * isa_inst_dwords(code->launch.chip, inst);
    pc->open = inst->op != s_addc_u32 && pc->bytes < LONGEST_BYTES;
}

void finish_write_repairs(finish_rewriter *r, const code_program *repaired)
{
    ARRAY_EACH (const code_block, block, &repaired->blocks) {
        const isa_inst *first_new = block->insts.items;
        pc_sequence pc = {0};
        ARRAY_EACH (const isa_inst, inst, &block->insts) {
            follow_pc(r, repaired, inst, &pc);
            if (inst->flags & ISA_INST_INSERTED)
                continue;
            if (first_new != inst)
                insert_before(r, repaired, first_new, inst);
            first_new = inst + 1;
        }
    }
}

void finish_end_rewrite(finish_rewriter *r)
{
    copy_bytes(r, r->rest.length);
}

/* Confirmation */

/* No-ops are left out, since alignment adds some. */
typedef struct outline {
    ARRAY(const isa_inst *) insts;
    uint32_t *block_starts;
} outline;

static outline outline_of(const code_program *code)
{
    outline o = {.block_starts = ARENA_NEW(code->scratch, uint32_t, code->blocks.count)};
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        o.block_starts[block] = o.insts.count;
        ARRAY_EACH (const isa_inst, inst, &code->blocks.items[block].insts)
            if (inst->op != s_nop)
                ARRAY_PUSH(code->scratch, &o.insts, inst);
    }
    return o;
}

static uint32_t destination(const outline *o, const isa_inst *inst)
{
    bool has_one = isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET;
    return has_one ? o->block_starts[inst->mods.target] : ISA_NO_TARGET;
}

void finish_confirm_rewrite(const code_program *repaired, code_program *reassembled)
{
    finish_follow_long_jumps(reassembled);
    outline meant = outline_of(repaired), got = outline_of(reassembled);

    for (uint32_t i = 0; i < meant.insts.count; i++)
        if (i >= got.insts.count || got.insts.items[i]->op != meant.insts.items[i]->op)
            fail_with(repaired->arena->failure, WAVEC_UNSUPPORTED,
                      "%u: a repair belongs inside a .rept; add it by hand",
                      meant.insts.items[i]->line);
    for (uint32_t i = 0; i < meant.insts.count; i++)
        if (destination(&got, got.insts.items[i]) != destination(&meant, meant.insts.items[i]))
            fail_with(repaired->arena->failure, WAVEC_UNSUPPORTED,
                      "%u: a repair would move this branch's target; name it by a label",
                      meant.insts.items[i]->line);
}
