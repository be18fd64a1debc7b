/* Select atomics. One whose result is unused does not ask for it. */
#include "select/address.h"

typedef struct atomic_opcodes {
    uint16_t by_path[SEL_LDS + 1];
    uint16_t lds_returning;
} atomic_opcodes;

#define VECTOR_OPS(name) buffer_atomic_##name, global_atomic_##name, flat_atomic_##name
#define OPS(stem, type)                                                                            \
    {                                                                                              \
        {VECTOR_OPS(stem##_##type), ds_##stem##_##type}, ds_##stem##_rtn_##type                    \
    }

/* For 32 and 64 bits. */
static const atomic_opcodes opcodes[][2] = {
    [IR_ATOMIC_ADD] = {OPS(add, u32), OPS(add, u64)},
    [IR_ATOMIC_SUB] = {OPS(sub, u32), OPS(sub, u64)},
    [IR_ATOMIC_UMIN] = {OPS(min, u32), OPS(min, u64)},
    [IR_ATOMIC_UMAX] = {OPS(max, u32), OPS(max, u64)},
    [IR_ATOMIC_SMIN] = {OPS(min, i32), OPS(min, i64)},
    [IR_ATOMIC_SMAX] = {OPS(max, i32), OPS(max, i64)},
    [IR_ATOMIC_AND] = {OPS(and, b32), OPS(and, b64)},
    [IR_ATOMIC_OR] = {OPS(or, b32), OPS(or, b64)},
    [IR_ATOMIC_XOR] = {OPS(xor, b32), OPS(xor, b64)},
    [IR_ATOMIC_EXCHANGE] = {{{VECTOR_OPS(swap_b32)}, ds_storexchg_rtn_b32},
                            {{VECTOR_OPS(swap_b64)}, ds_storexchg_rtn_b64}},
    [IR_ATOMIC_COMPARE_EXCHANGE] = {{{VECTOR_OPS(cmpswap_b32)}, ds_cmpstore_rtn_b32},
                                    {{VECTOR_OPS(cmpswap_b64)}, ds_cmpstore_rtn_b64}},
    [IR_ATOMIC_FADD] = {OPS(add, f32), OPS(add, f64)},
    [IR_ATOMIC_FMIN] = {OPS(min, f32), OPS(min, f64)},
    [IR_ATOMIC_FMAX] = {OPS(max, f32), OPS(max, f64)},
};

uint8_t sel_native_atomic_spaces(const isa_chip *chip, ir_atomic_op op, bool wide)
{
    const atomic_opcodes *ops = &opcodes[op][wide];
    /* gfx908's float additions cannot return the old value. */
    bool returns = op != IR_ATOMIC_FADD || !chip->has_agprs || chip->aligns_vgpr_tuples;
    bool buffer = returns && isa_has_op(chip, ops->by_path[SEL_BUFFER]);
    bool global = returns && isa_has_op(chip, ops->by_path[sel_pointer_path(chip)]);
    bool shared = isa_has_op(chip, ops->lds_returning);
    return (uint8_t)(buffer << IR_SPACE_BUFFER | global << IR_SPACE_GLOBAL |
                     shared << IR_SPACE_SHARED);
}

isa_op sel_buffer_atomic(ir_atomic_op op, bool wide)
{
    return opcodes[op][wide].by_path[SEL_BUFFER];
}

void sel_ask_for_old_value(const selector *s, mir_inst *atomic)
{
    if (s->chip->generation >= GFX12)
        atomic->mods.memory.temporal_hint = 1;
    else
        atomic->mods.memory.cache |= ISA_GLC;
}

static mir_inst *new_lds_atomic(selector *s, const sel_access *access, const ir_inst *inst,
                                const atomic_opcodes *ops, bool returns)
{
    isa_op op = returns || !ops->by_path[SEL_LDS] ? ops->lds_returning : ops->by_path[SEL_LDS];
    const ir_value *srcs = ir_srcs(s->f, inst);
    bool compares = inst->imm.memory.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE;
    /* Before GFX11 the value to compare with comes first. */
    bool swapped = compares && !isa_has_op(s->chip, op);
    if (swapped)
        op = inst->size == 8 ? ds_cmpst_rtn_b64 : ds_cmpst_rtn_b32;

    mir_inst *atomic = sel_new_access(s, access, op, 0);
    mir_srcs(atomic)[1 + swapped] = sel_vector(s, srcs[2]);
    if (compares)
        mir_srcs(atomic)[2 - swapped] = sel_vector(s, srcs[3]);
    return atomic;
}

static mir_inst *new_vector_atomic(selector *s, const sel_access *access, const ir_inst *inst,
                                   const atomic_opcodes *ops, bool returns)
{
    const ir_value *srcs = ir_srcs(s->f, inst);
    mir_operand data = sel_vector(s, srcs[2]);
    if (inst->imm.memory.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE)
        data = sel_join(s, MIR_LIST(data, sel_vector(s, srcs[3])));

    mir_inst *atomic = sel_new_access(s, access, ops->by_path[access->path], 0);
    mir_srcs(atomic)[sel_data_slot(access)] = data;
    if (returns)
        sel_ask_for_old_value(s, atomic);
    return atomic;
}

mir_operand sel_atomic(selector *s, ir_value value)
{
    const ir_inst *inst = ir_def(s->f, value);
    const atomic_opcodes *ops = &opcodes[inst->imm.memory.atomic_op][inst->size == 8];
    sel_access access = sel_begin_access(s, inst, false);
    if (access.path > SEL_LDS || inst->size < 4)
        sel_fail(s, value);

    bool returns = sel_usage_of(s, value).bytes, in_lds = access.path == SEL_LDS;
    mir_inst *atomic =
        (in_lds ? new_lds_atomic : new_vector_atomic)(s, &access, inst, ops, returns);
    if (!isa_has_op(s->chip, atomic->op))
        sel_fail(s, value);
    sel_append(s, atomic);
    if (!returns && !(in_lds && atomic->def_count))
        return mir_undef(MIR_VGPR, inst->size);
    return mir_defs(atomic)[0] = mir_new_temp(s->program, MIR_VGPR, inst->size);
}
