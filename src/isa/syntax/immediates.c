/* The 16-bit field of scalar instructions: counters, hardware registers, messages and the like. */
#include "isa/syntax/syntax.h"

#define ON(first, last) ((2 << (last)) - (1 << (first)))
#define ALWAYS ON(GFX6, GFX12)
#define UNPRINTED 0x8000 /* read, but printed as a number: not every chip or LLVM has the name */

/* A name for some bits of the field, or for a value, on some generations. */
typedef struct named {
    const char *name;
    uint16_t value, generations;
} named;

static bool applies(const isa_chip *chip, const named *row)
{
    return row->generations >> chip->generation & 1;
}

static const named *find_name(const isa_chip *chip, const named *rows, span word)
{
    for (; rows->name; rows++) {
        if (applies(chip, rows) && isa_word_is(word, rows->name))
            return rows;
    }
    return NULL;
}

static const char *name_of(const isa_chip *chip, const named *rows, unsigned value)
{
    for (; rows->name; rows++) {
        if (applies(chip, rows) && rows->value == value && !(rows->generations & UNPRINTED))
            return rows->name;
    }
    return NULL;
}

static unsigned parse_name_or_number(isa_parser *parser, const char *prefix, const named *rows,
                                     unsigned max)
{
    scanner *s = &parser->lexer.scan, before = *s;
    span word = scan_word(s), name = word;
    if (!isa_word_drops_prefix(&name, prefix)) {
        *s = before;
        return (unsigned)isa_parse_integer(&parser->lexer, 0, max);
    }
    const named *row = find_name(parser->chip, rows, name);
    /* GFX12 put WAVE_ before the names that it kept. */
    if (!row && isa_word_drops_prefix(&name, "WAVE_"))
        row = find_name(parser->chip, rows, name);
    if (!row)
        isa_fail_at(s, word, "the target has nothing of this name");
    return row->value;
}

/* Counters. Each has a mask, not always contiguous, and is all ones if it is not named. */

static const named wait_counters[] = {{"vmcnt", 0x000f, ON(GFX6, GFX8)},
                                      {"vmcnt", 0xc00f, ON(GFX9, GFX10_3)},
                                      {"vmcnt", 0xfc00, ON(GFX11, GFX12)},
                                      {"expcnt", 0x0070, ON(GFX6, GFX10_3)},
                                      {"expcnt", 0x0007, ON(GFX11, GFX12)},
                                      {"lgkmcnt", 0x0f00, ON(GFX6, GFX9)},
                                      {"lgkmcnt", 0x3f00, ON(GFX10_1, GFX10_3)},
                                      {"lgkmcnt", 0x03f0, ON(GFX11, GFX12)},
                                      {0}};

static const named dependency_counters[] = {{"depctr_hold_cnt", 0x0080, ON(GFX10_3, GFX12)},
                                            {"depctr_sa_sdst", 0x0001, ALWAYS},
                                            {"depctr_va_vdst", 0xf000, ALWAYS},
                                            {"depctr_va_sdst", 0x0e00, ALWAYS},
                                            {"depctr_va_ssrc", 0x0100, ALWAYS},
                                            {"depctr_va_vcc", 0x0002, ALWAYS},
                                            {"depctr_vm_vsrc", 0x001c, ALWAYS},
                                            {0}};

static unsigned gather_bits(unsigned bits, unsigned mask)
{
    unsigned value = 0;
    for (unsigned at = 0; mask; mask &= mask - 1)
        value |= (bits >> lowest_bit(mask) & 1) << at++;
    return value;
}

static unsigned scatter_bits(unsigned value, unsigned mask)
{
    unsigned bits = 0;
    for (; mask; mask &= mask - 1, value >>= 1)
        bits |= (value & 1) << lowest_bit(mask);
    return bits;
}

static unsigned all_counters(const isa_chip *chip, const named *counters)
{
    unsigned mask = 0;
    for (; counters->name; counters++)
        mask |= applies(chip, counters) ? counters->value : 0;
    return mask;
}

/* Names cannot say that unused bits are set, so then they go in a comment. */
static void print_counters(const isa_printer *p, const named *counters)
{
    unsigned imm = p->inst->mods.imm & 0xffff, all = all_counters(p->chip, counters);
    const char *separator = "";
    if ((imm & ~all) || imm == all) {
        text_printf(p->out, "0x%x", imm);
        separator = " ; ";
    }
    for (; counters->name; counters++) {
        if (applies(p->chip, counters) && (~imm & counters->value)) {
            text_printf(p->out, "%s%s(%u)", separator, counters->name,
                        gather_bits(imm, counters->value));
            separator = " ";
        }
    }
}

static bool next_is_call(const scanner *s)
{
    scanner ahead = *s;
    return scan_word(&ahead).length && scan_accept(&ahead, "(");
}

static unsigned parse_counters(isa_parser *parser, const named *counters)
{
    scanner *s = &parser->lexer.scan;
    unsigned imm = all_counters(parser->chip, counters);
    do {
        span word = scan_word(s), name = word;
        bool saturates = isa_word_drops_suffix(&name, "_sat");
        const named *counter = find_name(parser->chip, counters, name);
        if (!counter)
            isa_fail_at(s, word, "no such counter");
        unsigned max = gather_bits(~0u, counter->value);
        isa_expect(s, "(");
        unsigned value =
            (unsigned)isa_parse_integer(&parser->lexer, 0, saturates ? INT32_MAX : max);
        isa_expect(s, ")");
        imm = (imm & ~(unsigned)counter->value) | scatter_bits(MIN(value, max), counter->value);
    } while (scan_accept(s, "&") || scan_accept(s, ",") || !scan_at_line_end(s));
    return imm;
}

/* s_delay_alu */

static const char *const delay_producers[] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                              "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                              "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                              "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
static const char *const delay_skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};

static const struct delay_field {
    const char *name;
    const char *const *values;
    unsigned count, mask;
} delay_fields[] = {{"instid0", delay_producers, COUNT_OF(delay_producers), 0x00f},
                    {"instskip", delay_skips, COUNT_OF(delay_skips), 0x070},
                    {"instid1", delay_producers, COUNT_OF(delay_producers), 0x780}};

static bool print_delay(const isa_printer *p)
{
    unsigned imm = p->inst->mods.imm;
    const char *separator = "";
    for (unsigned i = 0; i < COUNT_OF(delay_fields); i++) {
        if (!imm || imm >> 11 || gather_bits(imm, delay_fields[i].mask) >= delay_fields[i].count)
            return false;
    }
    for (unsigned i = 0; i < COUNT_OF(delay_fields); i++) {
        const struct delay_field *field = &delay_fields[i];
        if (imm & field->mask) {
            text_printf(p->out, "%s%s(%s)", separator, field->name,
                        field->values[gather_bits(imm, field->mask)]);
            separator = " | ";
        }
    }
    return true;
}

static unsigned parse_delay(scanner *s)
{
    unsigned imm = 0;
    do {
        const struct delay_field *field = delay_fields;
        while (!isa_accept_word(s, field->name)) {
            if (++field == delay_fields + COUNT_OF(delay_fields))
                isa_fail_expecting(s, "instid0, instskip or instid1");
        }
        isa_expect(s, "(");
        span word = scan_word(s);
        int value = isa_find_word(word, field->values, field->count);
        if (value < 0)
            isa_fail_at(s, word, "no such delay");
        isa_expect(s, ")");
        imm |= scatter_bits((unsigned)value, field->mask);
    } while (scan_accept(s, "|"));
    return imm;
}

/* Hardware registers: the register in bits 5:0, the first bit in 10:6, the size less one above. */

static const named hardware_registers[] = {
    {"MODE", 1, ALWAYS},
    {"STATUS", 2, ALWAYS},
    {"TRAPSTS", 3, ON(GFX6, GFX11_5)},
    {"HW_ID", 4, ON(GFX6, GFX9)},
    {"STATE_PRIV", 4, ON(GFX12, GFX12)},
    {"GPR_ALLOC", 5, ALWAYS},
    {"LDS_ALLOC", 6, ALWAYS},
    {"IB_STS", 7, ALWAYS},
    {"SH_MEM_BASES", 15, ON(GFX9, GFX11_5)},
    {"TBA_LO", 16, ON(GFX9, GFX10_3)},
    {"TBA_HI", 17, ON(GFX9, GFX10_3)},
    {"TMA_LO", 18, ON(GFX9, GFX10_3)},
    {"TMA_HI", 19, ON(GFX9, GFX10_3)},
    {"EXCP_FLAG_PRIV", 17, ON(GFX12, GFX12)},
    {"EXCP_FLAG_USER", 18, ON(GFX12, GFX12)},
    {"TRAP_CTRL", 19, ON(GFX12, GFX12)},
    {"FLAT_SCR_LO", 20, ON(GFX10_1, GFX11_5)},
    {"FLAT_SCR_HI", 21, ON(GFX10_1, GFX11_5)},
    {"SCRATCH_BASE_LO", 20, ON(GFX12, GFX12)},
    {"SCRATCH_BASE_HI", 21, ON(GFX12, GFX12)},
    {"XNACK_MASK", 22, ON(GFX10_1, GFX10_1)},
    {"HW_ID1", 23, ON(GFX10_1, GFX12)},
    {"HW_ID2", 24, ON(GFX10_1, GFX12)},
    {"POPS_PACKER", 25, ON(GFX10_1, GFX10_3)},
    {"SHADER_CYCLES", 29, ON(GFX10_3, GFX11_5)},
    {"SHADER_CYCLES_LO", 29, ON(GFX12, GFX12)},
    {"SHADER_CYCLES_HI", 30, ON(GFX12, GFX12)},
    {"XCC_ID", 20, ON(GFX9, GFX9) | UNPRINTED},
    {"PERF_SNAPSHOT_PC_LO", 18, ON(GFX11, GFX11_5) | UNPRINTED},
    {"PERF_SNAPSHOT_PC_HI", 19, ON(GFX11, GFX11_5) | UNPRINTED},
    {"PERF_SNAPSHOT_DATA", 27, ON(GFX11, GFX11_5) | UNPRINTED},
    {"PERF_SNAPSHOT_DATA", 10, ON(GFX12, GFX12) | UNPRINTED},
    {"PERF_SNAPSHOT_PC_LO", 11, ON(GFX12, GFX12) | UNPRINTED},
    {"PERF_SNAPSHOT_PC_HI", 12, ON(GFX12, GFX12) | UNPRINTED},
    {"PERF_SNAPSHOT_DATA1", 15, ON(GFX12, GFX12) | UNPRINTED},
    {"PERF_SNAPSHOT_DATA2", 16, ON(GFX12, GFX12) | UNPRINTED},
    {"SCHED_MODE", 26, ON(GFX12, GFX12) | UNPRINTED},
    {"DVGPR_ALLOC_LO", 31, ON(GFX12, GFX12) | UNPRINTED},
    {"DVGPR_ALLOC_HI", 32, ON(GFX12, GFX12) | UNPRINTED},
    {"SQ_PERF_SNAPSHOT_DATA", 21, ON(GFX9, GFX9) | UNPRINTED},
    {"SQ_PERF_SNAPSHOT_DATA1", 22, ON(GFX9, GFX9) | UNPRINTED},
    {"SQ_PERF_SNAPSHOT_PC_LO", 23, ON(GFX9, GFX9) | UNPRINTED},
    {"SQ_PERF_SNAPSHOT_PC_HI", 24, ON(GFX9, GFX9) | UNPRINTED},
    {0}};

static void print_hardware_register(const isa_printer *p)
{
    unsigned imm = p->inst->mods.imm, first = imm >> 6 & 31, size = (imm >> 11 & 31) + 1;
    const char *name = name_of(p->chip, hardware_registers, imm & 63);
    if (name)
        text_printf(p->out, "hwreg(HW_REG_%s", name);
    else
        text_printf(p->out, "hwreg(%u", imm & 63);
    if (first || size != 32)
        text_printf(p->out, ", %u, %u", first, size);
    text_append(p->out, ")");
}

static unsigned parse_hardware_register(isa_parser *parser)
{
    scanner *s = &parser->lexer.scan;
    unsigned id = parse_name_or_number(parser, "HW_REG_", hardware_registers, 63), first = 0,
             size = 32;
    if (scan_accept(s, ",")) {
        first = (unsigned)isa_parse_integer(&parser->lexer, 0, 31);
        isa_expect(s, ",");
        size = (unsigned)isa_parse_integer(&parser->lexer, 1, 32);
    }
    return id | first << 6 | (size - 1) << 11;
}

/* Messages. Before GFX11 some have an operation in bits 6:4 and a stream in 9:8. */

enum { MSG_GS = 2, MSG_GS_DONE = 3, MSG_SYSMSG = 15 };

static const named messages[] = {{"INTERRUPT", 1, ALWAYS},
                                 {"GS", MSG_GS, ON(GFX6, GFX10_3)},
                                 {"GS_DONE", MSG_GS_DONE, ON(GFX6, GFX10_3)},
                                 {"HS_TESSFACTOR", 2, ON(GFX11, GFX12)},
                                 {"DEALLOC_VGPRS", 3, ON(GFX11, GFX12)},
                                 {"SAVEWAVE", 4, ON(GFX8, GFX10_3)},
                                 {"STALL_WAVE_GEN", 5, ON(GFX9, GFX11_5)},
                                 {"HALT_WAVES", 6, ON(GFX9, GFX11_5)},
                                 {"ORDERED_PS_DONE", 7, ON(GFX9, GFX10_3)},
                                 {"EARLY_PRIM_DEALLOC", 8, ON(GFX9, GFX10_3)},
                                 {"GS_ALLOC_REQ", 9, ON(GFX9, GFX12)},
                                 {"GET_DOORBELL", 10, ON(GFX9, GFX10_3)},
                                 {"GET_DDID", 11, ON(GFX10_1, GFX10_3)},
                                 {"SYSMSG", MSG_SYSMSG, ALWAYS | UNPRINTED},
                                 {"RTN_GET_DOORBELL", 128, ON(GFX11, GFX12)},
                                 {"RTN_GET_DDID", 129, ON(GFX11, GFX12)},
                                 {"RTN_GET_TMA", 130, ON(GFX11, GFX12)},
                                 {"RTN_GET_REALTIME", 131, ON(GFX11, GFX12)},
                                 {"RTN_SAVE_WAVE", 132, ON(GFX11, GFX12)},
                                 {"RTN_GET_TBA", 133, ON(GFX11, GFX12)},
                                 {"RTN_GET_TBA_TO_PC", 134, ON(GFX11, GFX12)},
                                 {"RTN_GET_SE_AID_ID", 135, ON(GFX12, GFX12)},
                                 {0}};

static const named geometry_operations[] = {
    {"NOP", 0, ALWAYS}, {"CUT", 1, ALWAYS}, {"EMIT", 2, ALWAYS}, {"EMIT_CUT", 3, ALWAYS}, {0}};
static const named system_operations[] = {{"ECC_ERR_INTERRUPT", 1, ALWAYS},
                                          {"REG_RD", 2, ALWAYS},
                                          {"HOST_TRAP_ACK", 3, ON(GFX6, GFX8)},
                                          {"TTRACE_PC", 4, ALWAYS},
                                          {0}};

static bool print_message(const isa_printer *p)
{
    unsigned imm = p->inst->mods.imm, id = imm & 15, operation = imm >> 4 & 15;
    bool is_geometry = p->chip->generation < GFX11 && (id == MSG_GS || id == MSG_GS_DONE);
    const char *name = name_of(p->chip, messages, is_geometry ? id : imm);
    const char *operation_name = name_of(p->chip, geometry_operations, operation);
    if (is_geometry && operation && operation_name && imm >> 8 < 4)
        text_printf(p->out, "sendmsg(MSG_%s, GS_OP_%s, %u)", name, operation_name, imm >> 8);
    else if (name && (!is_geometry || imm == MSG_GS_DONE))
        text_printf(p->out, "sendmsg(MSG_%s%s)", name, is_geometry ? ", GS_OP_NOP" : "");
    else
        return false;
    return true;
}

static unsigned parse_message(isa_parser *parser)
{
    scanner *s = &parser->lexer.scan;
    unsigned imm = parse_name_or_number(parser, "MSG_", messages,
                                        parser->chip->generation >= GFX11 ? 255 : 15);
    if (scan_accept(s, ",")) {
        imm |= (imm == MSG_SYSMSG ? parse_name_or_number(parser, "SYSMSG_OP_", system_operations, 7)
                                  : parse_name_or_number(parser, "GS_OP_", geometry_operations, 7))
               << 4;
    }
    if (scan_accept(s, ","))
        imm |= (unsigned)isa_parse_integer(&parser->lexer, 0, 3) << 8;
    return imm;
}

/* The operands that s_set_gpr_idx_on makes relative. */
static unsigned parse_indexed_operands(scanner *s)
{
    static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
    unsigned imm = 0;
    while (scan_peek(s) != ')' && (!imm || scan_accept(s, ","))) {
        span word = scan_word(s);
        int bit = isa_find_word(word, names, COUNT_OF(names));
        if (bit < 0)
            isa_fail_at(s, word, "expected SRC0, SRC1, SRC2 or DST");
        imm |= 1u << bit;
    }
    return imm;
}

typedef enum imm_kind {
    NUMBER,
    WAIT,
    DEPENDENCY,
    DELAY,
    HARDWARE_REGISTER,
    MESSAGE,
    INDEXING
} imm_kind;

static imm_kind kind_of(isa_op op)
{
    switch (op) {
    case s_waitcnt: return WAIT;
    case s_waitcnt_depctr: return DEPENDENCY;
    case s_delay_alu: return DELAY;
    case s_getreg_b32:
    case s_setreg_b32:
    case s_setreg_imm32_b32: return HARDWARE_REGISTER;
    case s_sendmsg:
    case s_sendmsghalt:
    case s_sendmsg_rtn_b32:
    case s_sendmsg_rtn_b64: return MESSAGE;
    case s_set_gpr_idx_on:
    case s_set_gpr_idx_mode: return INDEXING;
    default: return NUMBER;
    }
}

static void print_number(const isa_printer *p)
{
    const isa_inst *inst = p->inst;
    unsigned imm = inst->mods.imm & 0xffff;
    bool is_count = inst->op == s_nop || inst->op == s_sleep || inst->op == s_setprio ||
                    inst->op == s_trap || inst->op == p_drain;
    if (isa_has_target(inst->op) && inst->mods.target != ISA_NO_TARGET)
        text_printf(p->out, "%s%u", p->label_prefix, inst->mods.target);
    else if (isa_has_target(inst->op) || inst->op == s_barrier_wait)
        text_printf(p->out, "%d", (int)sign_extend(imm, 16));
    else
        text_printf(p->out, is_count && imm <= 64 ? "%u" : "0x%x", imm);
}

void isa_print_imm(const isa_printer *printer)
{
    imm_kind kind = kind_of(printer->inst->op);
    if (kind == WAIT || kind == DEPENDENCY)
        print_counters(printer, kind == WAIT ? wait_counters : dependency_counters);
    else if (kind == HARDWARE_REGISTER)
        print_hardware_register(printer);
    else if (!(kind == DELAY && print_delay(printer)) &&
             !(kind == MESSAGE && print_message(printer)))
        print_number(printer);
}

static unsigned parse_wrapped(isa_parser *parser, imm_kind kind)
{
    static const char *const wrappers[] = {
        [HARDWARE_REGISTER] = "hwreg", [MESSAGE] = "sendmsg", [INDEXING] = "gpr_idx"};
    scanner *s = &parser->lexer.scan;
    if (!isa_accept_word(s, wrappers[kind]))
        isa_fail_expecting(s, wrappers[kind]);
    isa_expect(s, "(");
    unsigned imm = kind == MESSAGE    ? parse_message(parser)
                   : kind == INDEXING ? parse_indexed_operands(s)
                                      : parse_hardware_register(parser);
    isa_expect(s, ")");
    return imm;
}

static void parse_target(isa_parser *parser, isa_inst *inst)
{
    scanner before = parser->lexer.scan;
    isa_value value = isa_parse_expression(&parser->lexer);
    inst->mods.target = value.addresses ? (uint32_t)value.integer & INT32_MAX : ISA_NO_TARGET;
    if (!value.addresses) {
        parser->lexer.scan = before;
        inst->mods.imm = (uint16_t)isa_parse_integer(&parser->lexer, INT16_MIN, UINT16_MAX);
    }
}

void isa_parse_imm(isa_parser *parser, isa_inst *inst)
{
    imm_kind kind = next_is_call(&parser->lexer.scan) ? kind_of(inst->op) : NUMBER;
    if (isa_has_target(inst->op))
        parse_target(parser, inst);
    else if (kind == NUMBER)
        inst->mods.imm = (uint16_t)isa_parse_integer(&parser->lexer, INT16_MIN, UINT16_MAX);
    else if (kind == WAIT || kind == DEPENDENCY)
        inst->mods.imm = parse_counters(parser, kind == WAIT ? wait_counters : dependency_counters);
    else if (kind == DELAY)
        inst->mods.imm = parse_delay(&parser->lexer.scan);
    else
        inst->mods.imm = parse_wrapped(parser, kind);
}
