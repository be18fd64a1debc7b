/* A simulated GPU behind RADV. */
#ifndef WAVEC_BENCH_ACO_GPU_H
#define WAVEC_BENCH_ACO_GPU_H

#include "wavec_sim.h"

/* Prints one line and ends the program. */
_Noreturn void gpu_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

wavec_sim *gpu_device(void);

/* The host memory of a range that the driver has bound. */
void *gpu_memory(uint64_t address, uint64_t size);

/* Carries out the dispatches of a command buffer. */
void gpu_run_commands(uint64_t address, uint32_t dwords);

#endif
