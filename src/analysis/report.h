/* The results of the analyses, as the API gives them. */
#ifndef WAVEC_ANALYSIS_REPORT_H
#define WAVEC_ANALYSIS_REPORT_H

#include "analysis/statistics.h"
#include "wavec_analyze.h"

/* Adds what the code tells to the statistics that are given. The result lasts as the arena does. */
wavec_analysis *analysis_report(code_program *code, analysis_statistics statistics,
                                unsigned waves_per_simd, wavec_detail detail);

/* Sets what limits occupancy, and what would raise it. */
void analysis_explain_occupancy(const code_program *code, wavec_analysis *analysis);

#endif
