/* Runs a compute dispatch on the IR, before the stage is lowered. It is the reference against which
 * the front end, the rules and the passes are tested, so it favours plainness over speed. */
#ifndef WAVEC_IR_INTERPRETER_INTERPRETER_H
#define WAVEC_IR_INTERPRETER_INTERPRETER_H

#include "ir/ir.h"

typedef struct ir_buffer {
    uint32_t set, binding, index;
    uint32_t size;
    uint8_t *bytes;
    uint64_t address; /* where global accesses find it; 0 if they cannot */
} ir_buffer;

typedef struct ir_dispatch {
    uint32_t groups[3];
    const ir_buffer *buffers;
    uint32_t buffer_count;
    const uint8_t *push;
    uint32_t push_size;
    uint64_t budget; /* instructions, summed over waves; 0 means 2^32 */
} ir_dispatch;

/* Returns how many instructions the waves ran. Out of range, loads give zero and stores are lost,
 * but a global access or a missing buffer fails with WAVEC_INVALID_INPUT, as does an exhausted
 * budget. A broken claim (bounds, alignment, no wrapping) fails with WAVEC_INTERNAL_ERROR. */
uint64_t ir_interpret(const ir_function *f, const ir_dispatch *dispatch);

#endif
