/* A trap handler that saves the state of waves to memory. docs/traps.md says how to install it. */
#ifndef WAVEC_TRAP_H
#define WAVEC_TRAP_H

#include "wavec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* After any other s_trap, the wave goes on. */
#define WAVEC_TRAP_ABORT 2

/* A wave as it was when it trapped. */
typedef struct wavec_trap_record {
    uint64_t pc;      /* 48 bits: the address of the s_trap, or of about where it faulted */
    uint32_t trap_id; /* the operand of the s_trap; 0 for an exception */
    uint32_t scc;
    uint64_t exec, vcc; /* in wave32 only their low halves count */
    uint32_t m0;
    /* Hardware registers. On GFX12 the first is STATE_PRIV, and the third EXCP_FLAG_PRIV. */
    uint32_t status, mode, trap_status, hardware_id;
    uint32_t sgpr_count, vgpr_count; /* the wave's allocation: no more are written */
    uint32_t reserved;
    uint32_t sgprs[112];
    uint32_t vgprs[256][64]; /* by register and lane, active or not */
} wavec_trap_record;

/* What the trap memory starts with. The records follow it. */
typedef struct wavec_trap_header {
    uint32_t capacity; /* in records, of less than 4 GiB in all */
    uint32_t count;    /* of traps, saved or not. Start it at 0 */
    uint32_t reserved[62];
} wavec_trap_header;

/* The handler serves every stage and both wave sizes. It needs GFX8 or later, and no AGPRs. */
WAVEC_API wavec_status wavec_build_trap_handler(wavec_context *context,
                                                const wavec_options *options,
                                                const wavec_shader **handler);

#ifdef __cplusplus
}
#endif

#endif
