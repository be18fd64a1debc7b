/* A strict simulator of AMD GPUs, from GFX6 to GFX12.
 *
 * It sees what a GPU sees: bytes of code, register values and memory. Where silicon would give a
 * wrong result or hang, the run stops with a report. Link with libwavec_sim.
 *
 * Set a struct's `size` to its sizeof and leave zero what you do not need, so that fields can be
 * added; one without a `size` is closed. A field that is set and that this version lacks is an
 * invalid argument. A device is for one thread at a time. */
#ifndef WAVEC_SIM_H
#define WAVEC_SIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define WAVEC_SIM_API __attribute__((visibility("default")))
#else
#define WAVEC_SIM_API
#endif

typedef enum wavec_sim_status {
    WAVEC_SIM_OK,
    WAVEC_SIM_INVALID_ARGUMENT, /* the call itself is wrong */
    WAVEC_SIM_OUT_OF_MEMORY,
    /* The rest are faults of the code that ran. */
    WAVEC_SIM_BAD_INSTRUCTION, /* one that the chip lacks, or that is not simulated */
    WAVEC_SIM_BAD_REGISTER,    /* beyond the allocation, or misaligned */
    WAVEC_SIM_BAD_ADDRESS,     /* unmapped, read-only, misaligned, or outside LDS or scratch */
    WAVEC_SIM_MISSING_WAIT,
    WAVEC_SIM_HAZARD,
    WAVEC_SIM_RACE,
    WAVEC_SIM_DEADLOCK, /* a barrier that cannot complete */
    WAVEC_SIM_TRAP,
    WAVEC_SIM_OUT_OF_BUDGET,
    WAVEC_SIM_BAD_EXPORT /* an export or a message that is missing, or that breaks a rule */
} wavec_sim_status;

typedef struct wavec_sim wavec_sim;

/* The target is a processor, chip or product name. An unknown one is an invalid argument. */
WAVEC_SIM_API wavec_sim_status wavec_sim_create(const char *target, wavec_sim **device);
WAVEC_SIM_API void wavec_sim_destroy(wavec_sim *device);

/* Addresses have 48 bits, and those of the upper half may be sign-extended. The caller lays them
 * out, but for the 2^40 bytes from this one on: they are the scratch ring, which is the simulator's
 * own. Waves find their part of it as they do in hardware:
 *
 * - Up to GFX10.3, pass this address in user SGPRs, as the flat scratch base or as the base of a
 *   buffer descriptor. Bit 0 of RSRC2 adds the system SGPR with the wave's offset in the ring.
 * - On gfx942, gfx950 and from GFX11 on, bit 0 of RSRC2 is all that it takes.
 * - FLAT_SCRATCH of GFX7 and GFX8 holds an offset in the ring, so their initial offset is 0. */
#define WAVEC_SIM_SCRATCH_ADDRESS UINT64_C(0x7f0000000000)

/* Flat addresses with these high halves lie in LDS, and in the lane's scratch. */
#define WAVEC_SIM_SHARED_APERTURE UINT32_C(0x10000)
#define WAVEC_SIM_PRIVATE_APERTURE UINT32_C(0x20000)

typedef enum wavec_sim_map_flag {
    WAVEC_SIM_MAP_READ_ONLY = 1 << 0,
    /* A part of a sparse image that has no memory, so `memory` is null. Image instructions read
     * zeros there and write nothing; to any other access it is unmapped. */
    WAVEC_SIM_MAP_NON_RESIDENT = 1 << 1
} wavec_sim_map_flag;

/* Makes the caller's memory appear at a GPU address until it is unmapped. Mappings may not overlap,
 * and one access may not span two. `memory` must have the same alignment as `address`, up to 8.
 * Bounds are checked to the byte, with one exception: a scalar load that starts inside a mapping
 * reads garbage from the rest of its last 4 KiB page. */
WAVEC_SIM_API wavec_sim_status wavec_sim_map(wavec_sim *device, uint64_t address, void *memory,
                                             size_t bytes, uint32_t flags);
WAVEC_SIM_API wavec_sim_status wavec_sim_unmap(wavec_sim *device, uint64_t address);

/* Checks that a dispatch may do without. */
typedef enum wavec_sim_skip_flag {
    WAVEC_SIM_SKIP_HAZARDS = 1 << 0,
    WAVEC_SIM_SKIP_RACES = 1 << 1,
    /* The hardware's unaligned mode, which HSA runtimes turn on. Atomics stay aligned. */
    WAVEC_SIM_SKIP_ALIGNMENT = 1 << 2,
    /* An export may name a VGPR beyond the allocation, which reads as v0. */
    WAVEC_SIM_SKIP_EXPORT_ALLOCATION = 1 << 3
} wavec_sim_skip_flag;

typedef struct wavec_sim_dispatch {
    size_t size;
    uint64_t code_address; /* of the first instruction, in mapped memory */

    /* COMPUTE_PGM_RSRC1 to 3. They give the register allocation, the float mode, the size of LDS,
     * and which user SGPRs, system SGPRs and local IDs a wave starts with. */
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t scratch_bytes_per_wave; /* what COMPUTE_TMPRING_SIZE would say, in bytes */
    uint32_t user_sgprs[32];

    uint32_t wave_size; /* 32 or 64 */
    uint32_t workgroup_size[3];
    uint32_t group_count[3];
    uint32_t first_group[3]; /* added to each workgroup's ID */

    uint32_t skipped_checks;     /* wavec_sim_skip_flag */
    uint32_t thread_count;       /* 0 for one to each processor */
    uint64_t instruction_budget; /* for each workgroup; 0 for 200 million */
    /* Other than 0, it shuffles the order in which workgroups and waves run and in which stores
     * reach memory, and changes the garbage. With one thread a run can be repeated. */
    uint64_t seed;

    /* Gets one line, without its end, for each executed instruction: the wave, the address, the
     * instruction and the registers that it changed. A traced run uses one thread. */
    void (*trace)(void *user, const char *line);
    void *trace_user;

    /* To dispatch as HSA does: the address of a kernel dispatch packet. It and its kernel
     * descriptor then stand for every field from code_address to group_count. The queue's address
     * is only passed on to the kernel. */
    uint64_t packet_address, queue_address;

    /* TBA and TMA, in bytes. With a handler, s_trap and bad addresses enter it instead of stopping
     * the run. Before GFX12 that also takes TRAP_PRESENT in RSRC2, or a packet. */
    uint64_t trap_handler_address, trap_memory_address;
} wavec_sim_dispatch;

typedef struct wavec_sim_report {
    size_t size;
    uint64_t instructions; /* executed, summed over all waves; a VOPD pair is one */

    /* Of a fault. The message is one line that says all of this, and shows the instruction. */
    uint64_t instruction_address;
    uint32_t group[3];
    uint32_t wave; /* in its workgroup */
    int32_t lane;  /* -1 if the fault is the whole wave's */
    char message[512];

    uint64_t samples_passed; /* of a draw: through every test, as an occlusion query counts */
} wavec_sim_report;

/* Runs every workgroup to its end, or until the first fault. The report may be null. */
WAVEC_SIM_API wavec_sim_status wavec_sim_run(wavec_sim *device, const wavec_sim_dispatch *dispatch,
                                             wavec_sim_report *report);

#ifdef __cplusplus
}
#endif

#endif
