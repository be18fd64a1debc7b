/* Address modes and cache bits.
 *
 * The IR's offsets wrap at 32 bits. So do the hardware's for buffers (VGPR plus immediate) and for
 * LDS; everywhere else a constant may go in the instruction only if the sum is known not to wrap.
 */
#include "select/address.h"

enum { MAX_LDS_OFFSET = 0xffff };

/* Word 3 of a descriptor for untyped access on GFX6: 32-bit floats, channels in order. */
enum { ADDR64_DESCRIPTOR_WORD3 = 0x27fac };

static mir_operand constant_data_address(selector *s)
{
    mir_operand address = mir_new_temp(s->program, MIR_SGPR, 8);
    sel_emit(s, p_constant_address, MIR_LIST(address, mir_new_scc(s->program)), MIR_EMPTY);
    return address;
}

static bool is_zero(mir_operand operand)
{
    return mir_is_const(operand) && operand.value == 0;
}

static bool cannot_wrap(const sel_access *a)
{
    return a->memory.access & IR_ACCESS_NO_WRAP;
}

static mir_operand add_to_base(selector *s, const sel_access *a, mir_operand offset)
{
    if (is_zero(offset))
        return a->base;
    bool has_dwords = a->base_value && s->values[a->base_value].dwords;
    const mir_operand *base = has_dwords ? s->values[a->base_value].dwords : sel_split(s, a->base);
    mir_operand sum[2];
    return sel_add64(s, base, (mir_operand[]){offset, mir_u32(0)}, false, sum);
}

/* A scalar load ignores the two low bits of each part of its address, and only their sum is
 * promised to be aligned. Every base but a pointer is aligned by itself. */
static void sum_unaligned_parts(selector *s, sel_access *a, ir_value offset)
{
    bool is_pointer = a->memory.space == IR_SPACE_GLOBAL;
    if ((a->memory.offset | (is_pointer ? ir_def(s->f, offset)->bounds.mask : 0)) % 4 == 0)
        return;
    mir_operand sum = sel_add(s, a->offset, mir_u32(a->memory.offset), cannot_wrap(a));
    a->memory.offset = 0;
    a->offset = is_pointer ? mir_u32(0) : sel_to_sgprs(s, sum);
    if (is_pointer) {
        a->base = sel_to_sgprs(s, add_to_base(s, a, sum));
        a->base_value = IR_NONE;
    }
}

sel_access sel_begin_access(selector *s, const ir_inst *inst, bool scalar)
{
    sel_access a = {.memory = inst->imm.memory, .base_value = ir_srcs(s->f, inst)[0]};
    ir_value offset = ir_srcs(s->f, inst)[1];
    a.offset = scalar ? sel_scalar(s, offset) : sel_operand(s, offset);
    if (!mir_is_temp(a.offset)) {
        a.memory.offset += a.offset.value;
        a.memory.access |= IR_ACCESS_NO_WRAP;
        a.offset = mir_u32(0);
    }

    switch (a.memory.space) {
    case IR_SPACE_BUFFER:
        a.path = scalar ? SEL_SCALAR_BUFFER : SEL_BUFFER;
        a.base = sel_to_sgprs(s, sel_scalar(s, a.base_value));
        break;
    case IR_SPACE_GLOBAL:
        a.path = scalar ? SEL_SCALAR : sel_pointer_path(s->chip);
        a.base = sel_is_divergent(s, a.base_value) ? sel_vector(s, a.base_value)
                                                   : sel_to_sgprs(s, sel_scalar(s, a.base_value));
        break;
    case IR_SPACE_CONSTANT:
        a.path = scalar ? SEL_SCALAR : sel_pointer_path(s->chip);
        a.base = constant_data_address(s);
        break;
    case IR_SPACE_SCRATCH:
        a.path = s->chip->has_flat_scratch ? SEL_SCRATCH : SEL_BUFFER;
        a.base = s->scratch_descriptor;
        break;
    default: a.path = SEL_LDS; break;
    }
    if (scalar)
        sum_unaligned_parts(s, &a, offset);
    return a;
}

/* An offset as a register part and an immediate. */
typedef struct split_offset {
    mir_operand variable;
    uint32_t immediate;
} split_offset;

/* `limit` is one less than a power of two. What exceeds it is a round number, so that accesses
 * near each other share one addition. */
static split_offset split(selector *s, const sel_access *a, unsigned byte, uint32_t limit,
                          bool hardware_wraps)
{
    uint32_t constant = a->memory.offset + byte;
    uint32_t immediate = constant & limit;
    if (!cannot_wrap(a) && (!hardware_wraps || (int32_t)constant < 0))
        immediate = byte <= limit ? byte : 0; /* an access that is in range does not itself wrap */
    mir_operand rest = mir_u32(constant - immediate);
    return (split_offset){sel_add(s, a->offset, rest, cannot_wrap(a)), immediate};
}

static void address_scalar(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    uint32_t limit = s->chip->max_smem_offset | 3;
    bool has_sgpr = mir_is_temp(a->offset) || a->memory.offset + byte > MIN(limit, INT32_MAX);
    split_offset offset =
        split(s, a, byte, has_sgpr && !s->chip->has_smem_offset_and_sgpr ? 0 : limit, false);
    mir_srcs(inst)[0] = a->base;
    if (!is_zero(offset.variable))
        mir_srcs(inst)[1] = sel_to_sgprs(s, offset.variable);
    inst->mods.memory.offset = (int32_t)offset.immediate;
}

mir_operand sel_no_scalar_offset(const selector *s)
{
    return s->chip->generation >= GFX12 ? mir_register(ISA_NULL, 4) : mir_u32(0);
}

static void address_buffer(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    /* The scalar offset is added after the range check and the swizzle, and without wrapping. */
    bool is_scratch = a->memory.space == IR_SPACE_SCRATCH;
    bool is_speculated = !mir_has_property(inst, ISA_STORE | ISA_ATOMIC) && a->memory.guard;
    bool needs_check = s->f->robust_buffers || is_speculated;
    bool in_sgpr =
        sel_is_scalar(a->offset) && !is_scratch && !needs_check && s->chip->generation >= GFX8;
    split_offset offset = split(s, a, byte, s->chip->max_buffer_offset, !in_sgpr && !is_scratch);

    mir_operand *src = mir_srcs(inst);
    src[0] = a->base;
    src[2] = sel_no_scalar_offset(s);
    inst->mods.memory.offset = (int32_t)offset.immediate;
    if (is_zero(offset.variable))
        return;
    if (in_sgpr) {
        src[2] = sel_to_sgprs(s, offset.variable);
    } else {
        src[1] = sel_to_vgprs(s, offset.variable);
        inst->mods.memory.offen = true;
    }
}

/* GFX6 reaches a pointer through a buffer that starts at address 0 and has no end. */
static void address_addr64(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    split_offset offset = split(s, a, byte, s->chip->max_buffer_offset, false);
    mir_operand *src = mir_srcs(inst);
    src[0] = sel_join(
        s, MIR_LIST(mir_u32(0), mir_u32(0), mir_u32(UINT32_MAX), mir_u32(ADDR64_DESCRIPTOR_WORD3)));
    src[1] = sel_to_vgprs(s, add_to_base(s, a, offset.variable));
    src[2] = sel_no_scalar_offset(s);
    inst->mods.memory.offset = (int32_t)offset.immediate;
    inst->mods.memory.addr64 = true;
}

static uint32_t flat_offset_limit(const isa_chip *chip)
{
    return chip->flat_offset_bits ? (uint32_t)low_bits(chip->flat_offset_bits - 1u) : 0;
}

static void address_pointer(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    split_offset offset = split(s, a, byte, flat_offset_limit(s->chip), false);
    mir_operand *src = mir_srcs(inst);
    if (a->path == SEL_GLOBAL && sel_is_scalar(a->base)) {
        src[0] = sel_to_vgprs(s, offset.variable);
        src[1] = a->base;
    } else {
        src[0] = sel_to_vgprs(s, add_to_base(s, a, offset.variable));
    }
    inst->mods.memory.offset = (int32_t)offset.immediate;
}

static void address_scratch(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    split_offset offset = split(s, a, byte, flat_offset_limit(s->chip), false);
    inst->mods.memory.offset = (int32_t)offset.immediate;
    if (mir_is_vgpr(offset.variable))
        mir_srcs(inst)[0] = offset.variable;
    else if (!is_zero(offset.variable) || s->chip->generation < GFX10_3)
        mir_srcs(inst)[1] = sel_to_sgprs(s, offset.variable);
}

static void address_lds(selector *s, const sel_access *a, mir_inst *inst, unsigned byte)
{
    split_offset offset = split(s, a, byte, MAX_LDS_OFFSET, s->chip->generation >= GFX7);
    mir_srcs(inst)[0] = sel_to_vgprs(s, offset.variable);
    inst->mods.memory.offset = (int32_t)offset.immediate;
    if (s->chip->lds_needs_m0)
        mir_srcs(inst)[inst->src_count - 1] =
            mir_fixed(sel_to_sgprs(s, mir_u32(UINT32_MAX)), ISA_M0);
}

static ir_scope coherence(const selector *s, ir_memory memory)
{
    /* A ring that a shader only reads is still written by others while its stage runs. */
    bool is_settled = memory.access & IR_ACCESS_READ_ONLY && memory.scope != IR_SCOPE_DEVICE;
    if (memory.space == IR_SPACE_SCRATCH || is_settled)
        return IR_SCOPE_INVOCATION;
    return sel_cache_scope(s, memory.scope);
}

static void set_cache_bits(const selector *s, ir_memory memory, mir_inst *inst)
{
    isa_memory_mods *mods = &inst->mods.memory;
    isa_generation generation = s->chip->generation;
    ir_scope scope = coherence(s, memory);
    bool is_atomic = mir_has_property(inst, ISA_ATOMIC);
    bool is_load = !is_atomic && mir_has_property(inst, ISA_LOAD);
    bool non_temporal = memory.access & IR_ACCESS_NON_TEMPORAL && !is_atomic;

    if (generation >= GFX12) {
        mods->scope = sel_hardware_scope(scope);
        mods->temporal_hint = non_temporal;
        return;
    }
    mods->cache = non_temporal ? ISA_SLC : 0;
    if (scope == IR_SCOPE_INVOCATION || is_atomic)
        return;
    if (isa_has_op(s->chip, buffer_inv))
        mods->cache |= ISA_SC1;
    else if (is_load || generation < GFX11)
        mods->cache |= ISA_GLC;
    if (is_load && scope == IR_SCOPE_DEVICE && (generation == GFX10_1 || generation == GFX10_3))
        mods->cache |= ISA_DLC;
}

void sel_set_access_bits(const selector *s, ir_memory memory, mir_inst *inst)
{
    inst->flags = (memory.access & IR_ACCESS_READ_ONLY ? MIR_READ_ONLY : 0) |
                  (memory.access & IR_ACCESS_VOLATILE ? MIR_VOLATILE : 0);
    if (isa_format_is_vmem(isa_info(inst->op)->format))
        set_cache_bits(s, memory, inst);
}

mir_inst *sel_new_access(selector *s, const sel_access *a, isa_op op, unsigned byte)
{
    const isa_op_info *info = isa_info(op);
    bool needs_m0 = a->path == SEL_LDS && s->chip->lds_needs_m0;
    mir_inst *inst = mir_new_inst(s->program, op, info->def_count, info->src_count + needs_m0);
    sel_set_access_bits(s, a->memory, inst);

    bool through_pointer =
        a->memory.space == IR_SPACE_GLOBAL || a->memory.space == IR_SPACE_CONSTANT;
    switch (a->path) {
    case SEL_SCALAR:
    case SEL_SCALAR_BUFFER: address_scalar(s, a, inst, byte); break;
    case SEL_LDS: address_lds(s, a, inst, byte); break;
    case SEL_SCRATCH: address_scratch(s, a, inst, byte); break;
    case SEL_BUFFER: (through_pointer ? address_addr64 : address_buffer)(s, a, inst, byte); break;
    default: address_pointer(s, a, inst, byte); break;
    }
    return inst;
}
