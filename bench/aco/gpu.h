/* A simulated GPU behind RADV. */
#ifndef WAVEC_BENCH_ACO_GPU_H
#define WAVEC_BENCH_ACO_GPU_H

#include "isa/chip.h"
#include "wavec_sim_draw.h"

/* Prints one line and ends the program. */
_Noreturn void gpu_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

wavec_sim *gpu_device(void);
const isa_chip *gpu_chip(void);

/* The host memory of a range that the driver has bound. */
void *gpu_memory(uint64_t address, uint64_t size);

/* Carries out the dispatches and draws of a command buffer. */
void gpu_run_commands(uint64_t address, uint32_t dwords);

static inline uint64_t gpu_join(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

/* Registers, by their addresses in bytes. */
enum { GPU_SHADER_REGISTERS = 0xb000 };

uint32_t gpu_register(uint32_t address);
void gpu_set_register(uint32_t address, uint32_t value);
void gpu_list_registers(wavec_sim_draw *draw);

/* What the environment asks of every run. */
typedef struct gpu_settings {
    uint32_t skipped_checks;
    uint64_t seed;
    void (*trace)(void *user, const char *line);
} gpu_settings;

gpu_settings gpu_read_settings(void);
void gpu_check_run(wavec_sim_status status, const wavec_sim_report *report);

/* Puts the simulator's scratch ring in place of the driver's. */
void gpu_redirect_scratch(uint32_t descriptor[2]);

/* Passes over a packet that is no part of a draw. */
void gpu_run_draw_packet(unsigned opcode, const uint32_t *body);

/* Fills in all that the fixed-function registers say. */
void gpu_read_draw_state(wavec_sim_draw *draw);

#endif
