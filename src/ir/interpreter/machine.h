/* The interpreter's state. */
#ifndef WAVEC_IR_INTERPRETER_MACHINE_H
#define WAVEC_IR_INTERPRETER_MACHINE_H

#include "ir/interpreter/interpreter.h"

/* What undefined values and fresh memory are filled with. */
enum { IR_GARBAGE = 0xcd };

typedef struct ir_wave {
    uint32_t index;
    ir_value at; /* the instruction being run */
    uint64_t active;
    uint64_t *waiting; /* by else or end: the lanes that go on from there */
    uint8_t *values, *scratch;
} ir_wave;

typedef struct ir_machine {
    const ir_function *f;
    const ir_dispatch *dispatch;
    const uint32_t *edges;
    size_t *places; /* by value: where its lanes start in a wave's values */
    uint32_t group[3];
    uint8_t *shared;
    ir_wave *wave; /* the one that is running */
    uint64_t executed;
} ir_machine;

#define IR_EACH_LANE(lane, mask)                                                                   \
    for (uint64_t lane##s_left = (mask), lane = 0;                                                 \
         lane##s_left && (lane = lowest_bit(lane##s_left), true);                                  \
         lane##s_left &= lane##s_left - 1)

static inline unsigned ir_stored_size(const ir_machine *m, ir_value value)
{
    return ir_size(m->f, value) == IR_BOOL ? 1 : ir_size(m->f, value);
}

static inline uint8_t *ir_lane_bytes(const ir_machine *m, ir_value value, unsigned lane)
{
    return m->wave->values + m->places[value] + (size_t)lane * ir_stored_size(m, value);
}

static inline uint64_t ir_read_bits(const uint8_t *bytes, unsigned size)
{
    uint64_t bits = 0;
    for (unsigned i = MIN(size, 8); i--;)
        bits = bits << 8 | bytes[i];
    return bits;
}

static inline void ir_write_bits(uint8_t *bytes, unsigned size, uint64_t bits)
{
    for (unsigned i = 0; i < size; i++, bits >>= 8)
        bytes[i] = (uint8_t)bits;
}

/* A source of the running instruction, or zero if it has no such source. */
static inline uint64_t ir_operand(const ir_machine *m, unsigned index, unsigned lane)
{
    if (index >= ir_def(m->f, m->wave->at)->src_count)
        return 0;
    ir_value src = ir_src(m->f, m->wave->at, index);
    return ir_read_bits(ir_lane_bytes(m, src, lane), ir_stored_size(m, src));
}

static inline void ir_set_result(const ir_machine *m, unsigned lane, uint64_t bits)
{
    ir_write_bits(ir_lane_bytes(m, m->wave->at, lane), ir_stored_size(m, m->wave->at), bits);
}

_Noreturn void ir_stop(const ir_machine *m, wavec_status status, const char *cause);

/* Each runs the current instruction in one lane. */
void ir_run_memory(ir_machine *m, const ir_inst *inst, unsigned lane);
void ir_run_matrix(ir_machine *m, const ir_inst *inst, unsigned lane);
void ir_run_subgroup(ir_machine *m, const ir_inst *inst, unsigned lane);

#endif
