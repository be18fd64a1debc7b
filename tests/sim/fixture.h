/* Runs a piece of assembly on the simulator.
 *
 * It finds a descriptor of `memory` in s[0:3], the address of `memory` in s[4:5], the scratch
 * ring's in s[6:7], and the workgroup's ID in s8 and its local ID in v0. It has 32 VGPRs, 48 SGPRs,
 * 1 KiB of LDS and 64 bytes of scratch for each lane. Denormals are kept. s_endpgm is added. */
#ifndef WAVEC_TESTS_SIM_FIXTURE_H
#define WAVEC_TESTS_SIM_FIXTURE_H

#include "wavec_sim.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#include <cmocka.h>

#define CODE_ADDRESS UINT64_C(0x100000000)
#define MEMORY_ADDRESS UINT64_C(0x200000000)

typedef struct fixture {
    const char *target;
    void *memory;
    uint32_t memory_bytes;
    wavec_sim_dispatch dispatch;
    wavec_sim_report report;
    const void *handler; /* mapped at dispatch.trap_handler_address, if there is one */
    size_t handler_bytes;
} fixture;

/* One workgroup, with the smaller wave size unless `wave_size` says otherwise. */
fixture fixture_new(const char *target, unsigned wave_size, unsigned invocations, void *memory,
                    uint32_t memory_bytes);
wavec_sim_status fixture_run(fixture *f, const char *assembly);

/* Adds s_endpgm, and returns the size. */
size_t fixture_assemble(const char *target, unsigned wave_size, const char *assembly, uint8_t *out,
                        size_t room);

#endif
