/* Atomics, barriers and clocks. The IR's atomics are relaxed, so their semantics become a releasing
 * barrier before them and an acquiring barrier after them. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsMakeVisibleMask | BOTH_WAYS,
    RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsMakeAvailableMask | BOTH_WAYS,
    BUFFER_MEMORY = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                    SpvMemorySemanticsCrossWorkgroupMemoryMask |
                    SpvMemorySemanticsAtomicCounterMemoryMask,
    SHARED_MEMORY = SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsOutputMemoryMask
};

ir_scope spirv_scope_operand(spirv_translator *t, uint32_t word)
{
    switch (spirv_constant_operand(t, word)) {
    case SpvScopeInvocation: return IR_SCOPE_INVOCATION;
    case SpvScopeSubgroup: return IR_SCOPE_SUBGROUP;
    case SpvScopeWorkgroup: return IR_SCOPE_WORKGROUP;
    case SpvScopeQueueFamily:
    case SpvScopeDevice:
    case SpvScopeCrossDevice: return IR_SCOPE_DEVICE;
    default: spirv_invalid(t, "this stage has no such scope");
    }
}

void spirv_barrier(spirv_translator *t, ir_scope execution, ir_scope memory, uint32_t semantics)
{
    ir_imm imm = {0};
    bool orders = memory != IR_SCOPE_INVOCATION && semantics & (ACQUIRES | RELEASES) &&
                  semantics & (BUFFER_MEMORY | SHARED_MEMORY);

    if (!orders && execution == IR_SCOPE_INVOCATION)
        return;
    imm.barrier.execution_scope = execution;
    if (orders) {
        imm.barrier.memory_scope = memory;
        imm.barrier.acquire = semantics & ACQUIRES;
        imm.barrier.release = semantics & RELEASES;
        imm.barrier.orders_buffers = semantics & BUFFER_MEMORY;
        imm.barrier.orders_shared = semantics & SHARED_MEMORY;
    }
    ir_build(t->b, ir_op_barrier, IR_VOID, NULL, 0, imm);
}

void spirv_translate_barrier(spirv_translator *t)
{
    bool is_control = spirv_opcode(t->inst) == SpvOpControlBarrier;
    ir_scope execution = is_control ? spirv_scope_operand(t, 1) : IR_SCOPE_INVOCATION;
    ir_scope memory = spirv_scope_operand(t, 1 + is_control);
    uint32_t semantics = spirv_constant_operand(t, 2 + is_control);
    bool is_patch = t->stage == WAVEC_STAGE_TESSELLATION_CONTROL;

    if (execution == IR_SCOPE_DEVICE)
        spirv_invalid(t, "a barrier cannot wait for more than a workgroup");
    if (execution == IR_SCOPE_WORKGROUP && t->stage != WAVEC_STAGE_COMPUTE && !is_patch)
        spirv_invalid(t, "this stage has no workgroup to wait for");
    if (execution == IR_SCOPE_WORKGROUP && is_patch) { /* it orders outputs without being asked */
        memory = MAX(memory, IR_SCOPE_WORKGROUP);
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsOutputMemoryMask;
    }
    spirv_barrier(t, execution, memory, semantics);
}

void spirv_translate_clock(spirv_translator *t)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_INT);
    ir_imm imm = {0};

    if (type->bytes != 8)
        spirv_invalid(t, "the result has the wrong type");
    imm.index = spirv_scope_operand(t, 3) > IR_SCOPE_SUBGROUP;
    ir_value time = ir_build(t->b, ir_op_clock, 8, NULL, 0, imm);
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = ir_extract(t->b, time, i * type->scalar_size, type->scalar_size);
}

static ir_atomic_op atomic_op_of(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpAtomicIAdd:
    case SpvOpAtomicIIncrement: return IR_ATOMIC_ADD;
    case SpvOpAtomicISub:
    case SpvOpAtomicIDecrement: return IR_ATOMIC_SUB;
    case SpvOpAtomicUMin: return IR_ATOMIC_UMIN;
    case SpvOpAtomicUMax: return IR_ATOMIC_UMAX;
    case SpvOpAtomicSMin: return IR_ATOMIC_SMIN;
    case SpvOpAtomicSMax: return IR_ATOMIC_SMAX;
    case SpvOpAtomicAnd: return IR_ATOMIC_AND;
    case SpvOpAtomicOr: return IR_ATOMIC_OR;
    case SpvOpAtomicXor: return IR_ATOMIC_XOR;
    case SpvOpAtomicExchange: return IR_ATOMIC_EXCHANGE;
    case SpvOpAtomicFAddEXT: return IR_ATOMIC_FADD;
    case SpvOpAtomicFMinEXT: return IR_ATOMIC_FMIN;
    case SpvOpAtomicFMaxEXT: return IR_ATOMIC_FMAX;
    default: return IR_ATOMIC_COMPARE_EXCHANGE;
    }
}

static ir_value read_modify_write(spirv_translator *t, const spirv_pointer *p, ir_memory access)
{
    uint32_t opcode = spirv_opcode(t->inst);
    unsigned size = p->pointee->scalar_size;
    ir_value data[2];
    unsigned count = 1;

    if (size != 4 && size != 8)
        spirv_unsupported(t, "atomic operations on %u bits", 8 * size);
    access.atomic_op = atomic_op_of(opcode);
    if (access.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE) {
        data[0] = *spirv_operand(t, 7, p->pointee);
        data[count++] = *spirv_operand(t, 8, p->pointee);
    } else if (opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement) {
        data[0] = ir_const(t->b, size, 1);
    } else {
        data[0] = *spirv_operand(t, 6, p->pointee);
    }
    return spirv_access(t, ir_op_atomic, size, p, access, data, count);
}

void spirv_translate_atomic(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);
    uint32_t word = opcode == SpvOpAtomicStore ? 1 : 3;
    spirv_pointer p = spirv_pointer_operand(t, word);
    ir_scope scope = spirv_scope_operand(t, word + 1);
    uint32_t semantics = spirv_constant_operand(t, word + 2);
    ir_memory access = {.scope = scope};

    if (p.space > IR_SPACE_SHARED && p.space != SPIRV_IN_IMAGE)
        spirv_invalid(t, "an atomic needs a buffer, an image or workgroup memory");
    if (p.pointee->kind != SPIRV_INT && p.pointee->kind != SPIRV_FLOAT)
        spirv_unsupported(t, "atomic operations on anything but a scalar number");
    if (opcode == SpvOpAtomicLoad || opcode == SpvOpAtomicStore ||
        semantics & SpvMemorySemanticsVolatileMask)
        access.access = IR_ACCESS_VOLATILE;

    /* An atomic orders its own kind of memory, whatever else it names. */
    uint32_t memory = (semantics & (BUFFER_MEMORY | SHARED_MEMORY)) |
                      (p.space == IR_SPACE_SHARED ? SHARED_MEMORY : BUFFER_MEMORY);
    if (semantics & RELEASES)
        spirv_barrier(t, IR_SCOPE_INVOCATION, scope, memory | SpvMemorySemanticsReleaseMask);
    if (opcode == SpvOpAtomicStore) {
        spirv_store(t, &p, access, spirv_operand(t, 4, p.pointee));
    } else if (opcode == SpvOpAtomicLoad) {
        ir_value loaded;
        spirv_load(t, &p, access, &loaded);
        spirv_set_scalar_result(t, loaded);
    } else {
        spirv_set_scalar_result(t, read_modify_write(t, &p, access));
    }
    if (semantics & ACQUIRES)
        spirv_barrier(t, IR_SCOPE_INVOCATION, scope, memory | SpvMemorySemanticsAcquireMask);
}
