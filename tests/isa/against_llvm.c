/* Holds the instruction table against llvm-mc, in both directions, for one chip of each family.
 *
 * Instructions start as random bits around an opcode number. Arguments, for a longer search:
 * the number of samples of each form, and a target. */
#include "base/bits.h"
#include "isa/fixture.h"
#include "isa/numbering.h"
#include "isa/syntax/syntax.h"
#include "isa/unpacker.h"

#include <stdlib.h>

enum { MAX_CRASHES = 100 };

static unsigned samples_per_form = 2;
static const char *only_target;

typedef struct encoded {
    uint32_t words[ISA_MAX_DWORDS];
    unsigned dwords;
} encoded;

typedef struct sample {
    const char *text;
    isa_op op;
    isa_encoding encoding;
    encoded ours, theirs;
} sample;

typedef struct trial {
    fixture *f;
    const isa_chip *chip;
    unsigned wave_size;
    isa_parser parser;
    uint64_t random;
    ARRAY(sample) samples;
    unsigned failures, crashes;
} trial;

static void report(trial *t, const char *what, const char *line, const encoded *a, const encoded *b)
{
    print_error("%s: %s: %s", t->chip->name, what, line);
    for (unsigned i = 0; a && i < a->dwords; i++)
        print_error("%s %08x", i ? "" : " :", a->words[i]);
    for (unsigned i = 0; b && i < b->dwords; i++)
        print_error("%s %08x", i ? "" : " against", b->words[i]);
    print_error("\n");
    t->failures++;
}

static bool are_equal(const encoded *a, const encoded *b)
{
    return a->dwords == b->dwords && !memcmp(a->words, b->words, a->dwords * sizeof *a->words);
}

/* Random instructions */

static uint32_t next_random(trial *t)
{
    t->random = t->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(t->random >> 32);
}

static void set_field(uint32_t *words, isa_field field, uint32_t value)
{
    uint32_t mask = (uint32_t)low_bits(field.width) << field.at % 32;
    words[field.at / 32] = (words[field.at / 32] & ~mask) | (value << field.at % 32 & mask);
}

static uint32_t random_source(trial *t)
{
    static const uint8_t specials[] = {106, 107, 110, 124, 125, 126, 127, 128, 133, 193,
                                       208, 235, 240, 243, 248, 253, 255, 255, 255};
    uint32_t choice = next_random(t) % 8, index = next_random(t);
    if (choice < 5)
        return ISA_VGPR0 + index % 224 / (choice % 2 + 1) * (choice % 2 + 1);
    return choice == 5 ? index % 24 * 4 : specials[index % COUNT_OF(specials)];
}

/* `marker` is for the field of src 0, or 0. Each of the other bits is set one time in 2^rarity. */
static encoded random_instruction(trial *t, const isa_layout *layout, unsigned number,
                                  unsigned marker, unsigned rarity)
{
    encoded e = {.dwords = ISA_MAX_DWORDS};
    for (unsigned i = 0; i < ISA_MAX_DWORDS; i++) {
        e.words[i] = ~0u;
        for (unsigned j = 0; j < rarity; j++)
            e.words[i] &= next_random(t);
    }
    for (unsigned slot = 0; slot < 3; slot++) {
        if (layout->src[slot].width == 9 ||
            (layout->src[slot].width >= 7 && next_random(t) % 3 == 0))
            set_field(e.words, layout->src[slot], random_source(t));
    }
    if (marker)
        set_field(e.words, layout->src[0], marker);
    set_field(e.words, layout->op, number);
    set_field(e.words, layout->op_high, number >> layout->op.width);
    e.words[0] = (e.words[0] & ~layout->signature_mask) | layout->signature;
    return e;
}

/* Talking to llvm-mc */

static char *next_line(char **rest)
{
    char *line = *rest, *end = strchr(line, '\n');
    if (!end)
        return NULL;
    *end = 0;
    *rest = end + 1;
    return line;
}

static encoded read_encoding(char *bytes)
{
    encoded e = {0};
    unsigned count = 0;
    for (; *bytes != ']' && count < sizeof e.words; count++)
        e.words[count / 4] |= (uint32_t)strtoul(bytes + 1, &bytes, 16) << count % 4 * 8;
    e.dwords = count / 4;
    return e;
}

/* What it refuses keeps an empty encoding. */
static void assemble_with_llvm(trial *t)
{
    text source = {.arena = &t->f->arena};
    for (uint32_t i = 0; i < t->samples.count; i++)
        text_printf(&source, "n%u:\n%s\n", i, t->samples.items[i].text);
    fixture_write(t->f, "in.s", text_string(&source), source.chars.count);
    fixture_run(t->f, "%s -show-encoding in.s >out.s 2>/dev/null",
                fixture_llvm_mc(t->f, t->chip, t->wave_size));

    char *rest = (char *)fixture_read(t->f, "out.s").chars;
    unsigned long index = 0;
    for (char *line; (line = next_line(&rest));) {
        char *bytes = strstr(line, "encoding: [");
        if (line[0] == 'n')
            index = strtoul(line + 1, NULL, 10);
        else if (bytes && !strstr(bytes, ",A"))
            t->samples.items[index].theirs = read_encoding(strchr(bytes, '['));
    }
    assert_int_equal(index + 1, t->samples.count);
}

typedef struct parse_job {
    trial *trial;
    const char *line;
    encoded result;
} parse_job;

static isa_value no_symbols(void *user, span name, span variant)
{
    (void)variant;
    isa_fail_at(&((trial *)user)->parser.lexer.scan, name, "unknown symbol");
}

static void parse_line(fixture *f, void *user)
{
    parse_job *job = user;
    trial *t = job->trial;
    isa_inst insts[2];
    t->parser.lexer = (isa_lexer){
        .scan = scan_begin(span_of(job->line), &f->failure), .look_up = no_symbols, .user = t};
    isa_parse(&t->parser, insts);
    job->result.dwords = isa_encode(t->chip, insts, job->result.words);
}

static void expect_parse(trial *t, const char *line, const encoded *expected)
{
    parse_job job = {.trial = t, .line = line};
    if (!fixture_try(t->f, parse_line, &job))
        report(t, "not parsed", t->f->failure.message, expected, NULL);
    else if (!are_equal(&job.result, expected))
        report(t, "parsed wrongly", line, &job.result, expected);
}

/* From our table to LLVM */

/* What LLVM's assembler accepts, and then leaves out of the encoding. */
static bool llvm_loses_bits(const isa_chip *chip, const isa_inst *inst, const char *line)
{
    const isa_op_info *info = isa_info(inst->op);
    const isa_memory_mods *memory = &inst->mods.memory;
    if (isa_format_is_valu(info->format)) {
        return (inst->mods.valu.abs && strstr(line, "lit(")) ||
               (inst->op == v_pk_fmac_f16 &&
                (chip->generation >= GFX11 ? isa_is_constant(inst->srcs[0].reg)
                                           : strstr(line, "sext") != NULL)) ||
               ((info->properties & ISA_DOT) && info->def_types[0] == ISA_F32 &&
                info->src_types[0] == ISA_B32 &&
                ((inst->mods.valu.neg | inst->mods.valu.abs) & 3)) ||
               (inst->op == v_cvt_scalef32_sr_pk_fp4_f32 && isa_is_constant(inst->srcs[0].reg));
    }
    if (info->format == ISA_SOP1 && strstr(line, "barrier"))
        return inst->srcs[0].reg != ISA_M0 && !isa_is_constant(inst->srcs[0].reg);
    if (info->traits & ISA_HAS_COUNT)
        return memory->offset1 > 31;
    if (info->properties & ISA_ATOMIC)
        return (chip->column == ISA_COLUMN_GFX10 && (memory->cache & ISA_DLC)) ||
               (chip->column == ISA_COLUMN_CDNA && (memory->cache & ISA_SC1));
    return info->format == ISA_MUBUF && !info->src_count && (memory->cache & ISA_SLC);
}

static bool try_sample(trial *t, const encoded *bits, isa_op op, isa_encoding encoding)
{
    isa_inst insts[2];
    if (!isa_decode(t->chip, t->wave_size, bits->words, ISA_MAX_DWORDS, insts) ||
        (op && insts->op != op) || insts->encoding != encoding)
        return false;
    if (isa_format_is_valu(isa_info(insts->op)->format) && isa_source_problem(t->chip, insts))
        return false;
    text line = {.arena = &t->f->arena};
    isa_print(t->chip, t->wave_size, insts, &line);
    if (llvm_loses_bits(t->chip, insts, text_string(&line)))
        return false;
    sample made = {.text = text_string(&line), .op = insts->op, .encoding = encoding};
    made.ours.dwords = isa_encode(t->chip, insts, made.ours.words);
    ARRAY_PUSH(&t->f->arena, &t->samples, made);
    return true;
}

typedef bool form_flags[ISA_OP_COUNT][ISA_AS_VOPD_Y];

static bool has_form(const isa_chip *chip, isa_op op, isa_encoding encoding)
{
    isa_format format = isa_format_on(chip, op);
    bool is_short = format >= ISA_VOP1 && format <= ISA_VOPC;
    if (op == v_nop)
        return encoding <= ISA_AS_VOP3;
    bool has_long = format == ISA_VOP3P || isa_takes_vop3(chip, op);
    switch (encoding) {
    case ISA_NATIVE: return true;
    case ISA_AS_VOP3: return format != ISA_VOP3 && isa_takes_vop3(chip, op);
    case ISA_AS_SDWA: return isa_takes_sdwa(chip, op);
    case ISA_AS_DPP16: return is_short && isa_takes_dpp(chip, op);
    case ISA_AS_DPP8: return is_short && isa_takes_dpp(chip, op) && chip->has_dpp8;
    default: return has_long && isa_takes_dpp(chip, op) && chip->has_vop3_dpp;
    }
}

static void sample_form(trial *t, isa_op op, isa_encoding encoding, unsigned wanted)
{
    static const uint8_t markers[] = {
        0, 0, ISA_SRC_SDWA, ISA_SRC_DPP16, ISA_SRC_DPP8, ISA_SRC_DPP16, ISA_SRC_DPP8_FI};
    const isa_layout *const *layouts = isa_layouts[t->chip->column];
    unsigned format = isa_format_on(t->chip, op), number = isa_op_number(t->chip, op);
    if (format != ISA_VOP3P && (encoding == ISA_AS_VOP3 || encoding >= ISA_AS_VOP3_DPP16)) {
        number += isa_vop3_base(t->chip, format);
        format = ISA_VOP3;
    }
    if ((isa_info(op)->properties & ISA_SAMPLES) && layouts[ISA_VSAMPLE])
        format = ISA_VSAMPLE;
    for (unsigned attempt = 0, found = 0; found < wanted && attempt < 100 * wanted; attempt++) {
        encoded bits = random_instruction(t, layouts[format], number, markers[encoding],
                                          1 + next_random(t) % 5);
        found += try_sample(t, &bits, op, encoding);
    }
}

static void sample_pairs(trial *t)
{
    for (unsigned i = 0; i < 1000 * samples_per_form && t->chip->has_vopd && t->wave_size == 32;
         i++) {
        encoded bits = random_instruction(t, isa_layouts[t->chip->column][ISA_VOPD], 0, 0, 1);
        try_sample(t, &bits, isa_no_op, ISA_AS_VOPD_X);
    }
}

static void compare_samples(trial *t, form_flags is_confirmed)
{
    assemble_with_llvm(t);
    ARRAY_EACH (sample, made, &t->samples) {
        expect_parse(t, made->text, &made->ours);
        if (made->theirs.dwords && !are_equal(&made->ours, &made->theirs))
            report(t, "encoded differently", made->text, &made->ours, &made->theirs);
        is_confirmed[made->op][made->encoding] |= made->theirs.dwords != 0;
    }
    t->samples.count = 0;
}

/* Calls `visit` for each form of each opcode that LLVM has not yet confirmed. */
static void each_open_form(trial *t, form_flags is_confirmed,
                           void (*visit)(trial *, isa_op, isa_encoding, unsigned), unsigned wanted)
{
    for (isa_op op = p_data + 1; op < ISA_OP_COUNT; op++) {
        for (isa_encoding encoding = 0; encoding < ISA_AS_VOPD_X; encoding++) {
            if (isa_has_op(t->chip, op) && has_form(t->chip, op, encoding) &&
                !is_confirmed[op][encoding])
                visit(t, op, encoding, wanted);
        }
    }
}

static void report_form(trial *t, isa_op op, isa_encoding encoding, unsigned wanted)
{
    static const char *const names[] = {"no native form", "no VOP3", "no SDWA",
                                        "no DPP16",       "no DPP8", "no VOP3 DPP16",
                                        "no VOP3 DPP8"};
    (void)wanted;
    report(t, names[encoding], isa_mnemonic(t->chip, op), NULL, NULL);
}

/* LLVM refuses some operands that the bits allow, so a form gets more samples until one passes. */
static void check_rows(trial *t)
{
    bool(*is_confirmed)[ISA_AS_VOPD_Y] = arena_alloc_zeroed(&t->f->arena, sizeof(form_flags));
    sample_pairs(t);
    for (unsigned round = 0; round < 5; round++) {
        each_open_form(t, is_confirmed, sample_form, samples_per_form << 2 * round);
        if (t->samples.count)
            compare_samples(t, is_confirmed);
    }
    each_open_form(t, is_confirmed, report_form, 0);
    for (isa_op op = 0; op < ISA_OP_COUNT && t->wave_size == 32; op++) {
        int number = isa_vopd_number(t->chip, op);
        if (number >= 0 && number < ISA_VOPD_Y_ONLY && !is_confirmed[op][ISA_AS_VOPD_X])
            report(t, "no VOPD", isa_info(op)->name, NULL, NULL);
    }
}

/* From LLVM to our table */

static void write_bytes(text *out, const encoded *e, unsigned dwords)
{
    for (unsigned i = 0; i < dwords * 4; i++)
        text_printf(out, "%s%u", i ? "," : "[", e->words[i / 4] >> i % 4 * 8 & 255);
    text_append(out, "]\n");
}

/* LLVM's disassembler crashes on a selector that SDWA lacks, and on many a misplaced literal. The
 * other direction covers literals. */
static void avoid_crashes(encoded *e, const isa_layout *layout)
{
    if ((e->words[0] & 0x1ff) == ISA_SRC_SDWA)
        e->words[1] &= ~(e->words[1] >> 1 & 0x01010900);
    for (unsigned slot = 0;
         slot < 3 && (layout->dwords > 1 || layout->signature == isa_sop1.signature); slot++) {
        if (field_of(e->words, layout->src[slot]) == ISA_LITERAL)
            set_field(e->words, layout->src[slot], ISA_CONST_ZERO);
    }
}

static void write_opcode_space(trial *t, text *out)
{
    static const uint8_t markers[] = {ISA_SRC_SDWA, ISA_SRC_DPP16, ISA_SRC_DPP8};
    for (unsigned format = 0; format < ISA_LAYOUT_COUNT; format++) {
        const isa_layout *layout = isa_layouts[t->chip->column][format];
        if (!layout)
            continue;
        unsigned count = 1u << (layout->op.width + layout->op_high.width);
        for (unsigned i = 0; i < MAX(count, 128) * samples_per_form; i++) {
            unsigned marker =
                layout->src[0].width == 9 && i / count % 4 == 3 ? markers[next_random(t) % 3] : 0;
            encoded e = random_instruction(t, layout, i % count, marker,
                                           i < count ? 12 : 2 + next_random(t) % 3);
            avoid_crashes(&e, layout);
            write_bytes(out, &e, layout->dwords + 1u);
        }
    }
    /* And in case there is a format that we know nothing of: */
    for (uint32_t leading_bits = 0x300; leading_bits < 0x400; leading_bits++)
        write_bytes(out, &(encoded){.words = {leading_bits << 22}}, 3);
}

/* Some bytes crash the disassembler. Halving finds the line that holds them, and leaves it out. */
static void append_disassembly(trial *t, span lines)
{
    fixture_write(t->f, "bytes.txt", lines.chars, lines.length);
    if (fixture_run(
            t->f,
            "(%s -disassemble bytes.txt >part.s; test $? -le 1) 2>/dev/null && cat part.s >>all.s",
            fixture_llvm_mc(t->f, t->chip, t->wave_size)))
        return;
    assert_true(++t->crashes < MAX_CRASHES);
    size_t half = lines.length / 2;
    while (half && lines.chars[half - 1] != '\n')
        half--;
    if (!half)
        half = strcspn(lines.chars, "\n") + 1;
    if (half < lines.length) {
        append_disassembly(t, (span){lines.chars, half});
        append_disassembly(t, (span){lines.chars + half, lines.length - half});
    }
}

/* The lines that LLVM decodes without complaint, each with what it then assembles to. */
static void disassemble_with_llvm(trial *t, const text *bytes)
{
    /* Its own complaints, a modifier of GFX12.5, and a result in a register that is only read. */
    const char *impossible = "[;*]|scale_offset|_e64 src_";
    fixture_write(t->f, "all.s", "", 0);
    append_disassembly(t, (span){text_string(bytes), bytes->chars.count});
    assert_true(fixture_run(t->f, "grep -vE '%s' all.s | sort -u >lines.s", impossible));
    char *rest = (char *)fixture_read(t->f, "lines.s").chars;
    t->samples.count = 0;
    for (char *line; (line = next_line(&rest));)
        ARRAY_PUSH(&t->f->arena, &t->samples, (sample){.text = line});
    assert_true(t->samples.count > 1000);
    assemble_with_llvm(t);
}

static void check_opcode_space(trial *t)
{
    text first = {.arena = &t->f->arena}, second = first;
    if (t->chip->generation <= GFX7)
        return; /* LLVM has no disassembler for these */
    write_opcode_space(t, &first);
    disassemble_with_llvm(t, &first);

    /* Its disassembler prints things that its assembler refuses or drops. Twice round sheds them.
     */
    ARRAY_EACH (sample, line, &t->samples) {
        if (line->theirs.dwords)
            write_bytes(&second, &line->theirs, line->theirs.dwords);
    }
    disassemble_with_llvm(t, &second);
    ARRAY_EACH (sample, line, &t->samples) {
        isa_inst insts[2];
        if (!line->theirs.dwords)
            continue;
        if (isa_decode(t->chip, t->wave_size, line->theirs.words, line->theirs.dwords, insts) !=
            line->theirs.dwords)
            report(t, "not decoded", line->text, &line->theirs, NULL);
        /* LLVM never makes a scalar half an inline constant if it is written as bits. */
        else if (isa_info(insts->op)->format != ISA_SOPC ||
                 isa_info(insts->op)->src_types[0] != ISA_F16)
            expect_parse(t, line->text, &line->theirs);
    }
}

static void on_each_family(fixture *f, void (*check)(trial *t))
{
    uint32_t families_done = 0;
    unsigned failures = 0;
    for (unsigned i = 0; isa_chip_at(i); i++) {
        const isa_chip *chip = isa_chip_at(i);
        if (only_target ? chip != isa_find_chip(only_target) : families_done >> chip->family & 1)
            continue;
        families_done |= 1u << chip->family;
        /* The families of one generation share the wave sizes out. */
        bool is_wave32 =
            chip->has_wave32 && chip->family != ISA_GFX1011 && chip->family != ISA_GFX1150;
        trial t = {.f = f, .chip = chip, .wave_size = is_wave32 ? 32 : 64, .random = i};
        arena_reset(&f->arena);
        isa_init_parser(&t.parser, &f->arena, chip, t.wave_size);
        check(&t);
        failures += t.failures;
    }
    assert_int_not_equal(families_done, 0);
    assert_int_equal(failures, 0);
}

static void llvm_assembles_every_form_of_every_row_as_we_do(fixture *f)
{
    on_each_family(f, check_rows);
}

static void we_decode_and_parse_all_that_llvm_decodes(fixture *f)
{
    on_each_family(f, check_opcode_space);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(llvm_assembles_every_form_of_every_row_as_we_do),
        FIXTURE_TEST(we_decode_and_parse_all_that_llvm_decodes),
    };
    if (argc > 1)
        samples_per_form = (unsigned)strtoul(argv[1], NULL, 10);
    only_target = argc > 2 ? argv[2] : NULL;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
