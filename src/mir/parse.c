/* Parses the text form that text.h describes. Whether the program makes sense is left to the
 * validator. */
#include "mir/build.h"
#include "mir/syntax.h"
#include "mir/text.h"

/* Tables are indexed by the numbers in the text, so those are bounded. */
enum { MAX_TEMP = 1 << 22, MAX_OPERANDS = UINT16_MAX };

typedef struct parser {
    mir_program *program;
    scanner text;
    ARRAY(mir_operand) operands; /* of the instruction being read */
    ARRAY(uint16_t) homes;       /* by temporary: the register of its def */
    uint8_t neg, abs;
} parser;

/* In a source's `reg` until every def has been read. */
enum { AT_HOME = 0xfff };

static uint32_t parse_bounded(parser *p, uint32_t least, uint32_t most)
{
    uint64_t value = scan_integer(&p->text);
    if (value < least || value > most)
        scan_fail(&p->text, "expected a number from %u to %u", least, most);
    return (uint32_t)value;
}

/* Signed or not. */
static uint32_t parse_dword(parser *p)
{
    uint64_t value = scan_integer(&p->text);
    if (value > UINT32_MAX && (int64_t)value != (int32_t)value)
        scan_fail(&p->text, "the number does not fit 32 bits");
    return (uint32_t)value;
}

/* Matches a word such as "v12b": a prefix, a number below a million, and a suffix. */
static bool match_numbered(span word, const char *prefix, const char *suffix, uint32_t *number)
{
    size_t start = strlen(prefix), at = start;
    if (word.length <= start || memcmp(word.chars, prefix, start) != 0)
        return false;
    *number = 0;
    while (at < word.length && at < start + 6 && word.chars[at] >= '0' && word.chars[at] <= '9')
        *number = *number * 10 + (uint32_t)(word.chars[at++] - '0');
    return at > start && span_is((span){word.chars + at, word.length - at}, suffix);
}

static bool match_name(span word, const mir_name *names, uint32_t *value)
{
    while (names->name && !span_is(word, names->name))
        names++;
    *value = names->value;
    return names->name;
}

static bool match_register(span word, uint32_t *reg)
{
    static const struct {
        const char *prefix;
        uint16_t first, count;
    } files[] = {{"s", ISA_SGPR0, ISA_VCC},
                 {"v", ISA_VGPR0, 256},
                 {"ttmp", ISA_TTMP0, 16},
                 {"r", 0, ISA_NONE}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (match_numbered(word, files[i].prefix, "", reg) && *reg < files[i].count) {
            *reg += files[i].first;
            return true;
        }
    }
    return match_name(word, mir_register_names, reg);
}

/* As a byte address. */
static unsigned parse_register(parser *p)
{
    uint32_t reg;
    span word = scan_word(&p->text);
    if (!match_register(word, &reg))
        scan_fail(&p->text, "'%.*s' is not a register", (int)word.length, word.chars);
    return reg * 4 + (scan_accept(&p->text, ".") ? parse_bounded(p, 0, 3) : 0);
}

static mir_class parse_class(parser *p)
{
    static const char *const banks[] = {"s", "v", "lv"};
    scan_expect(&p->text, ":");
    span word = scan_word(&p->text);
    if (span_is(word, "scc"))
        return (mir_class){MIR_SCC, 4};
    for (size_t bank = 0; bank < COUNT_OF(banks); bank++) {
        uint32_t size;
        if (match_numbered(word, banks[bank], "", &size))
            size *= 4;
        else if (!match_numbered(word, banks[bank], "b", &size))
            continue;
        if (size && size <= UINT8_MAX)
            return (mir_class){(uint8_t)bank, (uint8_t)size};
    }
    scan_fail(&p->text, "'%.*s' is not a register class", (int)word.length, word.chars);
}

/* Its class is filled in once every def has been read. */
static mir_operand parse_temp(parser *p, bool is_def)
{
    mir_program *program = p->program;
    uint32_t id = parse_bounded(p, 1, MAX_TEMP);
    while (program->temps.count <= id)
        ARRAY_PUSH(program->arena, &program->temps, (mir_class){0});
    while (p->homes.count <= id)
        ARRAY_PUSH(program->scratch, &p->homes, 0);
    if (!is_def)
        return (mir_operand){.kind = MIR_TEMP, .value = id, .reg = AT_HOME};
    program->temps.items[id] = parse_class(p);
    return mir_temp(program, id);
}

static unsigned parse_size(parser *p, unsigned usual_bytes)
{
    return scan_accept(&p->text, ":") ? parse_bounded(p, 1, UINT8_MAX) : usual_bytes;
}

static mir_operand parse_constant(parser *p, unsigned usual_bytes)
{
    for (size_t i = 0; i < COUNT_OF(mir_float_names); i++) {
        if (scan_accept(&p->text, mir_float_names[i].name))
            return mir_named_float(&mir_float_names[i], parse_size(p, usual_bytes));
    }
    if (scan_accept(&p->text, "high(")) {
        mir_operand high = {.kind = MIR_CONST_HIGH, .value = parse_dword(p)};
        scan_expect(&p->text, ")");
        high.bytes = (uint8_t)parse_size(p, usual_bytes);
        return high;
    }
    uint32_t value = parse_dword(p);
    return mir_const(parse_size(p, usual_bytes), value);
}

static mir_operand parse_bare_register(parser *p)
{
    unsigned reg = parse_register(p);
    bool is_mask = reg == ISA_EXEC * 4 || reg == ISA_VCC * 4;
    mir_operand operand = mir_register(0, parse_size(p, is_mask ? mir_mask_bytes(p->program) : 4));
    operand.reg = reg;
    operand.bank = reg >= ISA_VGPR0 * 4 && reg < ISA_AGPR0 * 4 ? MIR_VGPR : MIR_SGPR;
    return operand;
}

static bool starts_constant(parser *p)
{
    char next = scan_peek(&p->text);
    return next == '-' || next == 'h' || (next >= '0' && next <= '9');
}

/* `constant_bytes` is 0 for a def. */
static mir_operand parse_operand(parser *p, unsigned constant_bytes)
{
    mir_operand operand;
    if (scan_accept(&p->text, "_"))
        return mir_unused();
    if (scan_accept(&p->text, "%")) {
        operand = parse_temp(p, !constant_bytes);
    } else if (scan_accept(&p->text, "undef")) {
        mir_class class = parse_class(p);
        operand = mir_undef(class.bank, class.bytes);
    } else if (constant_bytes && starts_constant(p)) {
        operand = parse_constant(p, constant_bytes);
    } else {
        return parse_bare_register(p);
    }
    if (scan_accept(&p->text, "@")) {
        operand.reg = parse_register(p);
        operand.fixed = scan_accept(&p->text, "!") || !p->program->allocated;
    }
    return operand;
}

static mir_operand parse_source(parser *p, unsigned slot, unsigned constant_bytes)
{
    bool late = scan_accept(&p->text, "late");
    scanner ahead = p->text;
    bool neg = scan_accept(&ahead, "-") && (scan_peek(&ahead) == '%' || scan_peek(&ahead) == '|');
    if (neg)
        p->text = ahead;
    bool abs = scan_accept(&p->text, "|");
    mir_operand src = parse_operand(p, constant_bytes);
    if (abs)
        scan_expect(&p->text, "|");
    if (neg || abs) {
        if (slot > 2)
            scan_fail(&p->text, "only three sources take modifiers");
        p->neg |= neg << slot;
        p->abs |= abs << slot;
    }
    src.late = late;
    return src;
}

/* Whether an operand comes next, and not an opcode or an attribute. */
static bool starts_operand(parser *p)
{
    scanner ahead = p->text;
    span word = scan_word(&ahead);
    uint32_t reg;
    if (!word.length)
        return !scan_at_line_end(&ahead);
    return starts_constant(p) || span_is(word, "_") || span_is(word, "undef") ||
           span_is(word, "late") || match_register(word, &reg);
}

static mir_op parse_opcode(parser *p)
{
    span word = scan_word(&p->text);
    for (mir_op op = ISA_OP_COUNT; op < MIR_OP_COUNT; op++) {
        if (span_is(word, mir_info(op)->name))
            return op;
    }
    mir_op op = span_is(word, "p_drain") ? p_drain : isa_find_op(word.chars, (unsigned)word.length);
    if (!op)
        scan_fail(&p->text, "'%.*s' is not an opcode", (int)word.length, word.chars);
    return op;
}

static void check_stored(parser *p, span name, uint32_t stored, uint32_t value)
{
    if (stored != value)
        scan_fail(&p->text, "%u is too large for '%.*s'", value, (int)name.length, name.chars);
}

static uint32_t set_attribute(parser *p, mir_inst *inst, span word, uint32_t value)
{
    unsigned groups = mir_attribute_groups(inst);
#define SET(name, member, group, format)                                                           \
    if (groups & (group) && span_is(word, #name))                                                  \
        return (uint32_t)(inst->member = value);
    MIR_ATTRIBUTES(SET)
#undef SET
    scan_fail(&p->text, "%s has no attribute '%.*s'", mir_info(inst->op)->name, (int)word.length,
              word.chars);
}

static void parse_attributes(parser *p, mir_inst *inst)
{
    while (!scan_at_line_end(&p->text)) {
        span word = scan_word(&p->text);
        uint32_t value;
        if (match_name(word, mir_flag_names, &value)) {
            inst->flags |= value;
        } else {
            value = scan_accept(&p->text, ":") ? parse_dword(p) : 1;
            check_stored(p, word, set_attribute(p, inst, word, value), value);
        }
    }
    if ((p->neg || p->abs) && !(mir_attribute_groups(inst) & MIR_OF_VALU))
        scan_fail(&p->text, "%s takes no modifiers", mir_info(inst->op)->name);
    inst->mods.valu.neg |= p->neg;
    inst->mods.valu.abs |= p->abs;
}

static void add_operand(parser *p, mir_operand operand)
{
    if (p->operands.count == MAX_OPERANDS)
        scan_fail(&p->text, "too many operands");
    ARRAY_PUSH(p->program->scratch, &p->operands, operand);
}

static mir_inst *parse_inst(parser *p)
{
    p->operands.count = p->neg = p->abs = 0;
    if (starts_operand(p)) {
        do {
            bool late = scan_accept(&p->text, "late");
            mir_operand def = parse_operand(p, 0);
            def.late = late;
            if (mir_is_temp(def))
                p->homes.items[def.value] = def.reg;
            add_operand(p, def);
        } while (scan_accept(&p->text, ","));
        scan_expect(&p->text, "=");
    }
    mir_list defs = {p->operands.items, p->operands.count};
    const mir_inst *head = mir_make(p->program, parse_opcode(p), defs, MIR_EMPTY);
    unsigned slot = 0;
    for (bool more = starts_operand(p); more; more = scan_accept(&p->text, ","), slot++)
        add_operand(p, parse_source(p, slot, mir_usual_constant_bytes(p->program, head, slot)));

    mir_inst *inst = mir_new_inst(p->program, head->op, head->def_count, slot);
    for (uint32_t i = 0; i < p->operands.count; i++)
        inst->operands[i] = p->operands.items[i];
    parse_attributes(p, inst);
    return inst;
}

static void parse_block_list(parser *p, u32_array *list)
{
    for (bool more = scan_peek(&p->text) == 'b'; more; more = scan_accept(&p->text, ",")) {
        uint32_t index;
        if (!match_numbered(scan_word(&p->text), "b", "", &index))
            scan_fail(&p->text, "expected a block");
        ARRAY_PUSH(p->program->arena, list, index);
    }
}

static void parse_block_header(parser *p, uint32_t index)
{
    if (index != mir_add_block(p->program))
        scan_fail(&p->text, "expected b%u: blocks are numbered in order",
                  p->program->blocks.count - 1);
    mir_block *block = &ARRAY_LAST(&p->program->blocks);
    scan_expect(&p->text, ":");
    block->top_level = scan_accept(&p->text, "top");
    block->logical = !scan_accept(&p->text, "linear");
    if (scan_accept(&p->text, "depth:"))
        block->loop_depth = (uint16_t)parse_bounded(p, 0, UINT16_MAX);
    if (scan_accept(&p->text, "from"))
        parse_block_list(p, &block->linear_preds);
    if (scan_accept(&p->text, "logical_from"))
        parse_block_list(p, &block->logical_preds);
    if (scan_accept(&p->text, "->"))
        parse_block_list(p, &block->linear_succs);
    if (scan_accept(&p->text, "logical")) {
        scan_expect(&p->text, "->");
        parse_block_list(p, &block->logical_succs);
    } else if (block->logical) {
        ARRAY_EACH (uint32_t, succ, &block->linear_succs)
            ARRAY_PUSH(p->program->arena, &block->logical_succs, *succ);
    }
}

static isa_register_count parse_register_count(parser *p)
{
    uint16_t sgprs = (uint16_t)parse_bounded(p, 0, ISA_VCC);
    return (isa_register_count){sgprs, (uint16_t)parse_bounded(p, 0, 256)};
}

static uint32_t set_directive(parser *p, span word, uint32_t value)
{
#define SET(name, member)                                                                          \
    if (span_is(word, #name))                                                                      \
        return p->program->member = value;
    MIR_DIRECTIVES(SET)
#undef SET
    scan_fail(&p->text, "'.%.*s' is not a directive", (int)word.length, word.chars);
}

static void parse_directive(parser *p)
{
    mir_program *program = p->program;
    span word = scan_word(&p->text);
    if (span_is(word, "constants")) {
        while (!scan_at_line_end(&p->text))
            ARRAY_PUSH(program->arena, &program->constants, (uint8_t)parse_bounded(p, 0, 255));
    } else if (span_is(word, "budget")) {
        program->budget = parse_register_count(p);
    } else if (span_is(word, "used")) {
        program->used = parse_register_count(p);
    } else if (span_is(word, "workgroup_size")) {
        program->launch.workgroup_size = parse_bounded(p, 1, 1024);
    } else {
        uint32_t value = scan_at_line_end(&p->text) ? 1 : parse_dword(p);
        check_stored(p, word, set_directive(p, word, value), value);
    }
}

static void parse_line(parser *p)
{
    scanner ahead = p->text;
    uint32_t index;
    if (scan_accept(&p->text, ".")) {
        parse_directive(p);
    } else if (match_numbered(scan_word(&ahead), "b", "", &index)) {
        p->text = ahead;
        parse_block_header(p, index);
    } else {
        if (!p->program->blocks.count)
            scan_fail(&p->text, "expected 'b0:' before the first instruction");
        mir_inst *inst = parse_inst(p);
        ARRAY_PUSH(p->program->arena, &ARRAY_LAST(&p->program->blocks).insts, inst);
    }
    scan_expect_line_end(&p->text);
}

static u32_array *preds_of(mir_block *block, bool logical)
{
    return logical ? &block->logical_preds : &block->linear_preds;
}

static void derive_predecessors(mir_program *program, bool logical)
{
    mir_block *blocks = program->blocks.items;
    bool *listed = ARENA_NEW(program->scratch, bool, program->blocks.count);
    for (uint32_t index = 0; index < program->blocks.count; index++)
        listed[index] = preds_of(&blocks[index], logical)->count;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        u32_array *succs = logical ? &blocks[index].logical_succs : &blocks[index].linear_succs;
        ARRAY_EACH (uint32_t, succ, succs) {
            if (*succ >= program->blocks.count)
                fail_with(program->arena->failure, WAVEC_INVALID_INPUT,
                          "b%u leads to b%u, which does not exist", index, *succ);
            if (!listed[*succ])
                ARRAY_PUSH(program->arena, preds_of(&blocks[*succ], logical), index);
        }
    }
}

static void resolve_source(const parser *p, mir_operand *src)
{
    const mir_program *program = p->program;
    mir_operand temp = mir_temp(program, src->value);
    if (!temp.bytes)
        fail_with(program->arena->failure, WAVEC_INVALID_INPUT, "%%%u is never defined",
                  src->value);
    src->bank = temp.bank;
    src->bytes = temp.bytes;
    src->fixed |= temp.fixed;
    if (src->reg == AT_HOME)
        src->reg = program->allocated ? p->homes.items[src->value] : temp.reg;
}

static void resolve_sources(const parser *p, const mir_block *block)
{
    for (uint32_t i = 0; i < block->insts.count; i++) {
        MIR_EACH_SRC (src, block->insts.items[i]) {
            if (mir_is_temp(*src))
                resolve_source(p, src);
        }
    }
}

void mir_parse(mir_program *program, span source)
{
    arena_mark mark = arena_save(program->scratch);
    parser p = {.program = program, .text = scan_begin(source, program->arena->failure)};
    while (scan_next_line(&p.text))
        parse_line(&p);
    if (!program->blocks.count)
        scan_fail(&p.text, "the program has no blocks");
    derive_predecessors(program, false);
    derive_predecessors(program, true);
    ARRAY_EACH (mir_block, block, &program->blocks)
        resolve_sources(&p, block);
    arena_restore(program->scratch, mark);
}
