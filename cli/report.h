/* The ways to show an analysis. */
#ifndef WAVEC_CLI_REPORT_H
#define WAVEC_CLI_REPORT_H

#include "statistics.h"
#include "wavec_analyze.h"

#include <stdio.h>

typedef struct cli_report {
    const wavec_analysis *analysis;
    cli_statistics statistics;
    bool waves_are_given;
    const wavec_source *sources; /* what the instructions' lines refer to */
    uint32_t source_count;
} cli_report;

/* 0 if it is not known. */
uint64_t cli_figure(const cli_report *report, const char *name);

/* report_text.c */

/* What limits the shader, as sentences with a line each. */
void cli_print_verdict(FILE *out, const cli_report *report);
void cli_print_summary(FILE *out, const cli_report *report);
void cli_print_listing(FILE *out, const cli_report *report);
void cli_print_comparison(FILE *out, const cli_report *reports, size_t count);

/* report_rga.c: the forms of AMD's analyser, which scripts parse. */
void cli_print_graph(FILE *out, const cli_report *report);
void cli_print_live_vgprs(FILE *out, const cli_report *report);
void cli_print_live_sgprs(FILE *out, const cli_report *report);

/* report_html.c */
void cli_print_html(FILE *out, const cli_report *report);

#endif
