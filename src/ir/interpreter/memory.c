/* Descriptors, loads, stores and atomics. A descriptor holds the index of its buffer. */
#include "ir/evaluate.h"
#include "ir/interpreter/machine.h"

/* The memory that an access is made in, and where. */
typedef struct window {
    const uint8_t *readable;
    uint8_t *writable;
    uint64_t size, offset;
} window;

static uint32_t find_buffer(const ir_machine *m, const ir_inst *inst, uint64_t index)
{
    uint32_t i = 0;
    for (; i < m->dispatch->buffer_count; i++) {
        const ir_buffer *buffer = &m->dispatch->buffers[i];
        if (buffer->set == inst->imm.binding.set && buffer->binding == inst->imm.binding.binding &&
            buffer->index == index)
            break;
    }
    return i;
}

static const ir_buffer *described_buffer(const ir_machine *m, unsigned lane)
{
    uint64_t index = ir_operand(m, 0, lane);
    if (index >= m->dispatch->buffer_count)
        ir_stop(m, WAVEC_INVALID_INPUT, "no buffer is bound there");
    return &m->dispatch->buffers[index];
}

static window global_window(const ir_machine *m, uint64_t address, unsigned size)
{
    for (uint32_t i = 0; i < m->dispatch->buffer_count; i++) {
        const ir_buffer *buffer = &m->dispatch->buffers[i];
        uint64_t offset = address - buffer->address;
        if (buffer->address && offset < buffer->size && offset + size <= buffer->size)
            return (window){buffer->bytes, buffer->bytes, buffer->size, offset};
    }
    ir_stop(m, WAVEC_INVALID_INPUT, "the address is in no buffer");
}

static window locate(const ir_machine *m, const ir_inst *inst, unsigned lane, unsigned size)
{
    const ir_function *f = m->f;
    ir_memory memory = inst->imm.memory;
    uint64_t sum = ir_operand(m, 1, lane) + memory.offset, offset = (uint32_t)sum;
    if (memory.access & IR_ACCESS_NO_WRAP && sum != offset)
        ir_stop(m, WAVEC_INTERNAL_ERROR, "the offset wraps");
    if (memory.space == IR_SPACE_GLOBAL)
        offset += ir_operand(m, 0, lane);
    if (offset % memory.align)
        ir_stop(m, WAVEC_INTERNAL_ERROR, "the address is less aligned than it claims");
    switch (memory.space) {
    case IR_SPACE_BUFFER: {
        const ir_buffer *buffer = described_buffer(m, lane);
        return (window){buffer->bytes, buffer->bytes, buffer->size, offset};
    }
    case IR_SPACE_GLOBAL: return global_window(m, offset, size);
    case IR_SPACE_SHARED: return (window){m->shared, m->shared, f->shared_bytes, offset};
    case IR_SPACE_SCRATCH: {
        uint8_t *own = m->wave->scratch + (size_t)lane * f->scratch_bytes;
        return (window){own, own, f->scratch_bytes, offset};
    }
    case IR_SPACE_CONSTANT: return (window){f->constants.items, NULL, f->constants.count, offset};
    default: return (window){m->dispatch->push, NULL, m->dispatch->push_size, offset};
    }
}

static void load(window w, uint8_t *bytes, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        bytes[i] = w.offset + i < w.size ? w.readable[w.offset + i] : 0;
}

static void store(window w, const uint8_t *bytes, unsigned size)
{
    for (unsigned i = 0; i < size && w.offset + i < w.size; i++)
        w.writable[w.offset + i] = bytes[i];
}

static uint64_t updated(const ir_machine *m, const ir_inst *inst, unsigned lane, uint64_t old)
{
    uint64_t data = ir_operand(m, 2, lane);
    switch (inst->imm.memory.atomic_op) {
    case IR_ATOMIC_EXCHANGE: return data;
    case IR_ATOMIC_COMPARE_EXCHANGE: return old == ir_operand(m, 3, lane) ? data : old;
    default: {
        ir_op op = ir_atomic_arithmetic(inst->imm.memory.atomic_op);
        ir_calculation c = {op, inst->size, inst->size, old, data, 0};
        return ir_evaluate(&c, m->f->float_mode);
    }
    }
}

void ir_run_memory(ir_machine *m, const ir_inst *inst, unsigned lane)
{
    uint8_t *result = ir_lane_bytes(m, m->wave->at, lane);
    if (inst->op == ir_op_descriptor) {
        ir_set_result(m, lane, find_buffer(m, inst, ir_operand(m, 0, lane)));
    } else if (inst->op == ir_op_buffer_size) {
        ir_set_result(m, lane, described_buffer(m, lane)->size);
    } else if (inst->op == ir_op_store) {
        ir_value data = ir_srcs(m->f, inst)[2];
        unsigned size = ir_size(m->f, data);
        store(locate(m, inst, lane, size), ir_lane_bytes(m, data, lane), size);
    } else {
        window w = locate(m, inst, lane, inst->size);
        load(w, result, inst->size);
        if (inst->op == ir_op_atomic) {
            uint8_t bytes[8];
            ir_write_bits(bytes, 8, updated(m, inst, lane, ir_read_bits(result, inst->size)));
            store(w, bytes, inst->size);
        }
    }
}
