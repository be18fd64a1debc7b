/* Runs the probes on whichever Vulkan driver the environment names. */
#ifndef WAVEC_TESTS_DRIVER_RUN_H
#define WAVEC_TESTS_DRIVER_RUN_H

#include "probes.h"

typedef struct probe_results {
    float values[INVOCATIONS][4];
} probe_results;

/* Fills in the results of each probe. The reference has no 64-bit images. */
void run_probes(const uint32_t *words, size_t size, bool is_reference, probe_results *results);

#endif
