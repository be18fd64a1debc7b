/* Measures the checker against another compiler's output:
 *
 *   bench_check_mutations [--strict] [--list] [--every N] TARGET FILE...
 *
 * It must be silent on each file (unless --strict), and say more when one wait or cure is taken
 * out. A wait becomes an s_nop, so that distances hold. A no-op is deleted, since any instruction
 * in its place would give the same wait state. --every N tries every Nth only, and --list prints
 * each miss in context.
 *
 * A FILE is a code object, assembly, or raw code NAME.bin, whose wave size is the "wave_size" of
 * NAME.json. */
#include "api/check.h"
#include "files.h"
#include "finish/check/check.h"
#include "wavec_check.h"

#include <jansson.h>
#include <stdlib.h>

typedef struct tally {
    unsigned tried, caught, needless;
} tally;

typedef struct experiment {
    arena arena, scratch;
    failure failure;
    const isa_chip *chip;
    bool strict, lists;
    unsigned every, seen, alarms;
    unsigned long instructions;
    tally by_op[ISA_OP_COUNT];
} experiment;

static bool is_self_move(const isa_inst *inst)
{
    return inst->op == v_mov_b32 && inst->encoding == ISA_NATIVE &&
           inst->defs[0].reg == inst->srcs[0].reg;
}

/* No-ops at a block's end only align a loop. */
static bool is_wait_or_cure(const isa_inst_array *insts, uint32_t index)
{
    const isa_inst *inst = &insts->items[index];
    if (inst->op == s_nop) {
        while (index < insts->count && insts->items[index].op == s_nop)
            index++;
        return index < insts->count && insts->items[index].op != s_code_end;
    }
    if (inst->op == s_delay_alu || inst->op == s_wait_event)
        return false;
    return isa_info(inst->op)->cycle_class == ISA_CLASS_WAIT || inst->op == v_nop ||
           is_self_move(inst) || (inst->op == s_mov_b32 && inst->defs[0].reg == ISA_NULL);
}

static void print_around(const code_program *code, const char *what, const char *path,
                         finish_site site)
{
    const isa_inst_array *insts = &code->blocks.items[site.block].insts;
    text out = {.arena = code->arena};
    for (uint32_t i = site.index - MIN(site.index, 3); i < MIN(insts->count, site.index + 4); i++) {
        if (insts->items[i].encoding == ISA_AS_VOPD_Y)
            continue;
        text_append(&out, i == site.index ? "\n  > " : "\n    ");
        isa_print(code->launch.chip, code->launch.wave_size, &insts->items[i], &out);
    }
    printf("%s: %s at %u%s\n", what, path, insts->items[site.index].line, text_string(&out));
}

static bool is_caught(code_program *code, finish_options options, finish_site site, unsigned alarms)
{
    isa_inst *inst = &code->blocks.items[site.block].insts.items[site.index];
    isa_inst original = *inst;
    arena_mark mark = arena_save(code->arena);

    *inst = isa_new_inst(inst->op == s_nop ? isa_no_op : s_nop);
    bool caught = finish_check(code, options, false).count > alarms;
    *inst = original;
    arena_restore(code->arena, mark);
    return caught;
}

static bool is_advised_away(const finding_array *findings, finish_site site)
{
    ARRAY_EACH (const finish_finding, finding, findings)
        if (finding->site.block == site.block && finding->site.index == site.index)
            return !finding->cure.count;
    return false;
}

static void mutate(experiment *e, code_program *code, finish_options options, const char *path)
{
    finding_array findings = finish_check(code, options, true);
    unsigned alarms = 0;
    ARRAY_EACH (const finish_finding, finding, &findings) {
        if (finding->kind != FINDING_ADVICE) {
            if (!e->strict || e->lists)
                print_around(code, finding->cause.rule->name, path, finding->site);
            alarms++;
        }
    }
    e->alarms += alarms;
    for (finish_site site = {0}; site.block < code->blocks.count; site.block++) {
        const isa_inst_array *insts = &code->blocks.items[site.block].insts;
        e->instructions += insts->count;
        for (site.index = 0; site.index < insts->count; site.index++) {
            if (!is_wait_or_cure(insts, site.index) || ++e->seen % e->every)
                continue;
            tally *t = &e->by_op[insts->items[site.index].op];
            bool caught = is_caught(code, options, site, alarms);
            bool needless = !caught && is_advised_away(&findings, site);
            t->tried++;
            t->caught += caught;
            t->needless += needless;
            if (!caught && e->lists)
                print_around(code, needless ? "needless" : "missed", path, site);
        }
    }
}

static uint32_t wave_size_beside(const char *path)
{
    char *json_path = cli_format("%.*s.json", (int)(strlen(path) - strlen(".bin")), path);
    json_t *facts = json_load_file(json_path, 0, NULL);
    uint32_t wave_size = (uint32_t)json_integer_value(json_object_get(facts, "wave_size"));
    if (!wave_size)
        cli_fail(CLI_BAD_INPUT, "%s gives no wave_size", json_path);
    json_decref(facts);
    free(json_path);
    return wave_size;
}

static void mutate_file(experiment *e, const char *path)
{
    cli_bytes bytes = cli_read_file(path);
    if (setjmp(e->failure.unwind))
        cli_fail(CLI_BAD_INPUT, "%s: %s", path, e->failure.message);
    bool is_raw = cli_has_extension(path, ".bin");
    object_source source = {(const uint8_t *)bytes.data, bytes.size, is_raw, e->chip,
                            is_raw ? wave_size_beside(path) : 0};
    object_programs loaded = object_load(&e->arena, &e->scratch, &source);
    ARRAY_EACH (object_program, program, &loaded.programs) {
        finish_options options =
            api_check_options(&loaded, program, e->strict ? WAVEC_CHECK_STRICT : 0);
        mutate(e, &program->code, options, path);
    }
    arena_reset(&e->arena);
    free(bytes.data);
}

static void print_tally(const char *name, tally t)
{
    printf("  %-24s %7u tried %7u caught (%5.1f%%) %6u needless %6u other\n", name, t.tried,
           t.caught, 100.0 * t.caught / MAX(t.tried, 1), t.needless,
           t.tried - t.caught - t.needless);
}

static void print_results(const experiment *e)
{
    tally all = {0};
    printf("%s: %lu instructions, %u alarms\n", e->chip->name, e->instructions, e->alarms);
    for (unsigned op = 0; op < ISA_OP_COUNT; op++) {
        tally t = e->by_op[op];
        if (t.tried)
            print_tally(isa_mnemonic(e->chip, op), t);
        all = (tally){all.tried + t.tried, all.caught + t.caught, all.needless + t.needless};
    }
    print_tally("all", all);
}

int main(int argc, char **argv)
{
    static experiment e = {.every = 1};
    int at = 1;
    for (; at + 1 < argc && argv[at][0] == '-'; at++) {
        e.strict |= !strcmp(argv[at], "--strict");
        e.lists |= !strcmp(argv[at], "--list");
        if (!strcmp(argv[at], "--every"))
            e.every = (unsigned)strtoul(argv[++at], NULL, 10);
    }
    if (at + 1 >= argc || !e.every || !(e.chip = isa_find_chip(argv[at])))
        cli_fail(CLI_USAGE,
                 "usage: bench_check_mutations [--strict] [--list] [--every N] TARGET FILE...");

    arena_init(&e.arena, NULL, &e.failure);
    arena_init(&e.scratch, NULL, &e.failure);
    while (++at < argc)
        mutate_file(&e, argv[at]);
    print_results(&e);
    arena_destroy(&e.arena);
    arena_destroy(&e.scratch);
    return e.alarms && !e.strict ? CLI_BAD_INPUT : CLI_SUCCESS;
}
