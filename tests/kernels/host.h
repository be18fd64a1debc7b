/* Runs the kernels as compiled for the host. */
#ifndef WAVEC_TESTS_KERNELS_HOST_H
#define WAVEC_TESTS_KERNELS_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* False if there is no such kernel. */
bool host_run(const char *name, uint32_t wave_size, const uint32_t *in, uint32_t *out,
              uint32_t seed);

/* For the kernels to call. */
uint32_t host_local_id(void);
uint32_t host_group_id(void);
uint32_t host_wave_size(void);
uint32_t host_read_lane(uint32_t value, uint32_t lane);
uint64_t host_ballot(uint32_t condition);
void host_barrier(void);

#endif
