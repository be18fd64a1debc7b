/* The control-flow graph and the live registers, in the forms that RGA gives them. */
#include "report.h"

#include <inttypes.h>

static void print_node(FILE *out, const wavec_analysis *a, uint32_t index)
{
    const wavec_analyzed_block *block = &a->blocks[index];
    fprintf(out, "  b%u [label=\"b%u:\\l", index, index);
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        for (const char *c = a->instructions[block->first_instruction + i].text; *c; c++)
            fprintf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
        fputs("\\l", out);
    }
    fputs("\"];\n", out);
    for (uint32_t i = 0; i < block->successor_count; i++)
        fprintf(out, "  b%u -> b%u;\n", index, block->successors[i]);
    if (!block->successor_count)
        fprintf(out, "  b%u -> exit;\n", index);
}

void cli_print_graph(FILE *out, const cli_report *report)
{
    fputs("digraph {\n"
          "  node [shape=box, fontname=monospace];\n"
          "  entry [style=rounded];\n"
          "  exit [style=rounded];\n"
          "  entry -> b0;\n",
          out);
    for (uint32_t i = 0; i < report->analysis->block_count; i++)
        print_node(out, report->analysis, i);
    fputs("}\n", out);
}

/* Returns the most that are live. */
static uint32_t print_rows(FILE *out, const wavec_analysis *a, bool scalar)
{
    uint32_t most = 0;
    for (uint32_t index = 0; index < a->block_count; index++) {
        const wavec_analyzed_block *block = &a->blocks[index];
        for (uint32_t i = 0; i < block->instruction_count; i++) {
            const wavec_analyzed_instruction *row = &a->instructions[block->first_instruction + i];
            uint32_t live = scalar ? row->live_sgprs : row->live_vgprs;
            most = live > most ? live : most;
            fprintf(out, "%5u | %3u | %s | ", block->first_instruction + i + 1, live,
                    scalar ? row->sgpr_uses : row->vgpr_uses);
            if (!i)
                fprintf(out, "b%u: ", index);
            fprintf(out, "%s\n", row->text);
        }
    }
    return most;
}

void cli_print_live_vgprs(FILE *out, const cli_report *report)
{
    uint32_t most = print_rows(out, report->analysis, false);
    fprintf(out,
            "\nMaximum # VGPR used %u, VGPRs allocated by HW: %" PRIu64 " (%" PRIu64
            " requested)\n",
            most, cli_figure(report, "vgprs"), cli_figure(report, "used_vgprs"));
}

void cli_print_live_sgprs(FILE *out, const cli_report *report)
{
    uint32_t most = print_rows(out, report->analysis, true);
    fprintf(out, "\nMaximum # SGPR used %u, SGPRs allocated : %" PRIu64 "\n", most,
            cli_figure(report, "sgprs"));
}
