/* The figures that describe a program. Not all can be known of every one. */
#ifndef WAVEC_ANALYSIS_STATISTICS_H
#define WAVEC_ANALYSIS_STATISTICS_H

#include "analysis/cycles.h"

typedef enum analysis_statistic {
#define STATISTIC(name, title, description) statistic_##name,
#include "analysis/statistics.def"
#undef STATISTIC
    STATISTIC_COUNT
} analysis_statistic;

typedef struct analysis_statistics {
    uint64_t values[STATISTIC_COUNT];
    uint64_t known; /* a bit for each */
} analysis_statistics;

static inline void analysis_set(analysis_statistics *statistics, analysis_statistic which,
                                uint64_t value)
{
    statistics->values[which] = value;
    statistics->known |= (uint64_t)1 << which;
}

/* Sets all that the instructions, the registers and the estimate tell. */
void analysis_count(const code_program *code, const analysis_estimate *estimate,
                    analysis_statistics *statistics);

uint32_t analysis_count_copies(const code_program *code);
uint32_t analysis_crc32(const uint8_t *bytes, size_t size);

/* Those that are known, for the API. Returns their number. */
uint32_t analysis_list_statistics(const analysis_statistics *statistics, arena *a,
                                  const wavec_statistic **list);

#endif
