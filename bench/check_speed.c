/* Measures how fast wavec_check reads and checks generated code of growing size.
 *
 * Each shape is repaired by wavec_fix, assembled, and then checked as bare code and as assembly,
 * with advice. The times are the thread's CPU time, the best of three. */
#include "files.h"
#include "isa/code.h"
#include "timing.h"
#include "wavec_check.h"

#include <stdlib.h>

typedef struct shape {
    const char *name;
    void (*write)(FILE *out, unsigned units);
} shape;

/* Loads into registers that rotate, so that a use comes several units after its load. */
static void write_unit(FILE *out, unsigned unit)
{
    unsigned loaded = 8 + unit % 24 * 2, used = 8 + (unit + 20) % 24 * 2;
    fprintf(out,
            "global_load_b32 v%u, v0, s[0:1]\n"
            "ds_load_b32 v%u, v0\n"
            "v_rcp_f32 v2, v%u\n"
            "v_cmp_lt_f32 vcc, v1, v%u\n"
            "v_cndmask_b32 v1, v1, v2, vcc\n"
            "v_fma_f32 v3, v1, v1, v3\n"
            "s_add_u32 s4, s4, 1\n",
            loaded, loaded + 1, used, used + 1);
}

static void write_straight(FILE *out, unsigned units)
{
    for (unsigned unit = 0; unit < units; unit++)
        write_unit(out, unit);
}

static void write_branches(FILE *out, unsigned units)
{
    for (unsigned unit = 0; unit < units; unit++) {
        fprintf(out, "s_and_saveexec_b64 s[6:7], vcc\ns_cbranch_execz skip%u\n", unit);
        write_unit(out, unit);
        fprintf(out, "skip%u:\ns_mov_b64 exec, s[6:7]\n", unit);
    }
}

/* Loops that test at the top, each with work before and after the one inside it. */
static void write_nests(FILE *out, unsigned units, unsigned depth)
{
    for (unsigned first = 0; first < units / 2; first += depth) {
        for (unsigned loop = first; loop < first + depth; loop++) {
            fprintf(out, "top%u:\ns_cbranch_scc1 exit%u\n", loop, loop);
            write_unit(out, loop);
        }
        for (unsigned loop = first + depth; loop-- > first;) {
            write_unit(out, loop + 7);
            fprintf(out, "s_branch top%u\nexit%u:\n", loop, loop);
        }
    }
}

static void write_loops(FILE *out, unsigned units)
{
    write_nests(out, units, 2);
}

/* As deep as a branch can reach across. */
static void write_deep_nests(FILE *out, unsigned units)
{
    write_nests(out, units, 500);
}

/* Instructions a second, in millions. */
static double rate(wavec_context *context, const void *input, size_t size,
                   const wavec_check_options *options, uint32_t *instructions)
{
    double best = 1e9;
    for (int run = 0; run < 3; run++) {
        const wavec_check_report *report;
        double start = cli_microseconds();
        cli_check(context, wavec_check(context, input, size, options, &report), "generated code");
        double time = (cli_microseconds() - start) / 1e6;
        best = time < best ? time : best;
        *instructions = report->instruction_count;
        for (uint32_t i = 0; i < report->finding_count; i++)
            if (report->findings[i]->kind != WAVEC_FINDING_ADVICE)
                cli_fail(CLI_INTERNAL_ERROR, "repaired code has %s", report->findings[i]->rule);
    }
    return *instructions / best * 1e-6;
}

static byte_array assemble(arena *a, arena *scratch, span source)
{
    code_program code = {a, scratch, .launch = {isa_find_chip("gfx1100"), .wave_size = 64}};
    code_parse(&code, source);
    code_binary binary = code_encode(&code);
    binary.bytes.count = binary.code_size;
    return binary.bytes;
}

static void measure(const shape *s, unsigned units, arena *a, arena *scratch)
{
    wavec_context *fixer = cli_create_context(), *checker = cli_create_context();
    wavec_check_options options = {sizeof options, wavec_find_target("gfx1100"), 64,
                                   WAVEC_CHECK_ADVISE};
    cli_bytes bare;
    span fixed;
    uint32_t instructions;

    FILE *out = open_memstream(&bare.data, &bare.size);
    s->write(out, units);
    fputs("s_endpgm\n", out);
    fclose(out);
    cli_check(fixer, wavec_fix(fixer, bare.data, bare.size, &options, &fixed.chars, &fixed.length),
              s->name);

    double as_text = rate(checker, fixed.chars, fixed.length, &options, &instructions);
    byte_array bytes = assemble(a, scratch, fixed);
    options.flags |= WAVEC_CHECK_RAW;
    double as_code = rate(checker, bytes.items, bytes.count, &options, &instructions);
    printf("%-16s %12u %10.2f %10.2f\n", s->name, instructions, as_code, as_text);

    arena_reset(a);
    free(bare.data);
    wavec_destroy_context(fixer);
    wavec_destroy_context(checker);
}

int main(void)
{
    static const shape shapes[] = {{"straight", write_straight},
                                   {"branches", write_branches},
                                   {"double loops", write_loops},
                                   {"nests 500 deep", write_deep_nests}};
    static failure failed;
    static arena a, scratch;

    arena_init(&a, NULL, &failed);
    arena_init(&scratch, NULL, &failed);
    if (setjmp(failed.unwind))
        cli_fail(CLI_INTERNAL_ERROR, "%s", failed.message);
    printf("%-16s %12s %10s %10s   (millions of instructions a second)\n", "shape", "instructions",
           "code", "assembly");
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (unsigned units = 1000; units <= 10000; units *= 10)
            measure(&shapes[i], units, &a, &scratch);
    arena_destroy(&a);
    arena_destroy(&scratch);
    return 0;
}
