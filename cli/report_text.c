/* An analysis for reading in a terminal. */
#include "report.h"

#include "files.h"
#include "options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 30 };

uint64_t cli_figure(const cli_report *report, const char *name)
{
    const wavec_statistic *statistic = cli_find_statistic(&report->statistics, name);
    return statistic ? statistic->value : 0;
}

static void print_savings(FILE *out, const wavec_analysis *a)
{
    if (a->vgprs_to_save)
        fprintf(out, " %u VGPR%s%s", a->vgprs_to_save, a->vgprs_to_save == 1 ? "" : "s",
                a->sgprs_to_save ? " and" : "");
    if (a->sgprs_to_save)
        fprintf(out, " %u SGPR%s", a->sgprs_to_save, a->sgprs_to_save == 1 ? "" : "s");
    fprintf(out, " fewer would gain %u.", a->gained_waves);
}

void cli_print_verdict(FILE *out, const cli_report *report)
{
    const wavec_analysis *a = report->analysis;
    if (a->bottleneck)
        fprintf(out, "Bottleneck: the %s unit.\n", a->bottleneck);
    else
        fputs("Bottleneck: latency, as there are too few waves to fill any unit.\n", out);
    uint64_t waves = cli_figure(report, "waves_per_simd");
    fprintf(out, "Occupancy: %" PRIu64 " wave%s per SIMD, ", waves, waves == 1 ? "" : "s");
    if (report->waves_are_given)
        fputs("as given.", out);
    else if (a->occupancy_limit)
        fprintf(out, "limited by %s.", a->occupancy_limit);
    else
        fputs("the most that the chip holds.", out);
    if (a->gained_waves && !report->waves_are_given)
        print_savings(out, a);
    fputc('\n', out);
}

static void print_units(FILE *out, const wavec_analysis *a)
{
    double most = 0;
    for (uint32_t i = 0; i < a->unit_count; i++)
        most = a->units[i].busy_cycles > most ? a->units[i].busy_cycles : most;
    for (uint32_t i = 0; i < a->unit_count; i++) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(BAR_WIDTH * a->units[i].busy_cycles / most));
        fprintf(out, "  %-14s%10.0f%s%s\n", a->units[i].name, a->units[i].busy_cycles,
                *bar ? "  " : "", bar);
    }
}

void cli_print_summary(FILE *out, const cli_report *report)
{
    cli_print_heading(out, &report->statistics);
    fprintf(out,
            "%" PRIu64 " instructions in %" PRIu64 " bytes; %" PRIu64 " VGPRs, %" PRIu64 " SGPRs",
            cli_figure(report, "instructions"), cli_figure(report, "code_size"),
            cli_figure(report, "used_vgprs"), cli_figure(report, "used_sgprs"));
    if (cli_figure(report, "lds_bytes"))
        fprintf(out, ", %" PRIu64 " bytes of LDS", cli_figure(report, "lds_bytes"));
    fprintf(out,
            ".\n\nEstimated cycles: %" PRIu64 " for one wave; %" PRIu64
            " for each 64 invocations on a full SIMD.\nCycles that a wave keeps each unit busy:\n",
            cli_figure(report, "latency"), cli_figure(report, "inv_throughput"));
    print_units(out, report->analysis);
    cli_print_verdict(out, report);
}

typedef struct source_lines {
    const char **starts; /* by line number, from 1 */
    size_t end;
} source_lines;

static source_lines split_source(const char *source)
{
    source_lines lines = {cli_allocate(source ? strlen(source) + 2 : 1, sizeof(char *)), 1};
    for (const char *at = source; at; at = strchr(at, '\n'), at += at != NULL)
        lines.starts[lines.end++] = at;
    return lines;
}

static void print_source_line(FILE *out, const cli_report *report, const source_lines *lines,
                              const wavec_analyzed_instruction *from)
{
    const char *text = from->line < lines->end ? lines->starts[from->line] : "";
    text += strspn(text, " \t");
    fprintf(out, "%45s; %s:%u%s%.*s\n", "", cli_base_name(report->sources[from->source].name),
            from->line, *text ? ": " : "", (int)strcspn(text, "\r\n"), text);
}

static void print_block(FILE *out, const cli_report *report, const source_lines *files,
                        const wavec_analyzed_block *block)
{
    const wavec_analysis *a = report->analysis;
    const wavec_analyzed_instruction *first = a->instructions + block->first_instruction;
    fprintf(out, "b%td:", block - a->blocks);
    if (block->instruction_count)
        fprintf(out, " ; weight %.3g", first->weight);
    if (block->instruction_count && block->loop_depth)
        fprintf(out, ", loop depth %u", block->loop_depth);
    fputc('\n', out);

    const wavec_analyzed_instruction *shown = NULL;
    for (const wavec_analyzed_instruction *i = first; i < first + block->instruction_count; i++) {
        bool has_line = a->shader && i->line && i->source < report->source_count;
        if (has_line && (!shown || i->line != shown->line || i->source != shown->source))
            print_source_line(out, report, &files[i->source], shown = i);
        fprintf(out, "%6u %6.0u %-17s %5u %5u  %s\n", i->cycle, i->stall, i->stall_cause,
                i->live_vgprs, i->live_sgprs, i->text);
    }
}

void cli_print_listing(FILE *out, const cli_report *report)
{
    source_lines *files = cli_allocate(report->source_count, sizeof *files);
    for (uint32_t i = 0; i < report->source_count; i++)
        files[i] = split_source(report->sources[i].text);
    fprintf(out, "%6s %6s %-17s %5s %5s  %s\n", "cycle", "stall", "cause", "VGPRs", "SGPRs",
            "instruction");
    for (uint32_t i = 0; i < report->analysis->block_count; i++)
        print_block(out, report, files, &report->analysis->blocks[i]);
    for (uint32_t i = 0; i < report->source_count; i++)
        free(files[i].starts);
    free(files);
}

void cli_print_comparison(FILE *out, const cli_report *reports, size_t count)
{
    const cli_statistics *first = &reports[0].statistics;
    fprintf(out, "%s\n%-20s", first->file, "");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%14s", cli_target_name(reports[i].statistics.target));
    fprintf(out, "\n%-20s", "Wave size");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%14u", reports[i].statistics.wave_size);
    for (const wavec_statistic *row = first->items; row < first->items + first->count; row++) {
        fprintf(out, "\n%-20s", row->title);
        for (size_t i = 0; i < count; i++)
            fprintf(out, "%14" PRIu64, cli_figure(&reports[i], row->name));
    }
    fprintf(out, "\n%-20s", "Bottleneck");
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%14s",
                reports[i].analysis->bottleneck ? reports[i].analysis->bottleneck : "latency");
    fputc('\n', out);
}
