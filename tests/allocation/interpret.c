/* One lane follows the wave's path as if it were the only one, so a mask is all ones or all zeros.
 * Only what generate.c emits is known. */
#include "allocation/random_program.h"
#include "backend/liveness.h"

typedef struct value {
    uint8_t bytes[32];
} value;

typedef struct interpreter {
    machine *m;
    uint8_t *memory;
    value *temps, exec;
    uint32_t last_block[MIR_CFG_COUNT];
} interpreter;

static value from_bits(uint64_t bits)
{
    value result = {0};
    memcpy(result.bytes, &bits, sizeof bits);
    return result;
}

static value value_of(const interpreter *in, mir_operand operand)
{
    if (mir_is_temp(operand))
        return in->temps[operand.value];
    return mir_is_const(operand) ? from_bits(mir_const_bits(operand)) : in->exec;
}

static uint32_t dword_of(const interpreter *in, const mir_inst *inst, unsigned slot)
{
    uint32_t bits = 0;
    if (slot < inst->src_count)
        memcpy(&bits, value_of(in, mir_srcs(inst)[slot]).bytes, MIN(mir_srcs(inst)[slot].bytes, 4));
    return bits;
}

static void assign(interpreter *in, mir_operand def, value v)
{
    *(mir_is_temp(def) ? &in->temps[def.value] : &in->exec) = v;
}

static value bytes_from(value whole, unsigned offset)
{
    value piece = {0};
    memcpy(piece.bytes, whole.bytes + offset, sizeof whole.bytes - offset);
    return piece;
}

static uint32_t access_memory(const interpreter *in, const mir_inst *inst)
{
    uint8_t *cell = in->memory + inst->mods.memory.offset + dword_of(in, inst, 1);
    uint32_t old, data = dword_of(in, inst, 3);
    memcpy(&old, cell, sizeof old);
    data += inst->op == buffer_atomic_add_u32 ? old : 0;
    if (inst->op != buffer_load_u16)
        memcpy(cell, &data, mir_srcs(inst)[3].bytes);
    return old;
}

static uint64_t compute(interpreter *in, const mir_inst *inst)
{
    uint32_t a = dword_of(in, inst, 0), b = dword_of(in, inst, 1), c = dword_of(in, inst, 2);
    value exec = in->exec;
    switch (inst->op) {
    case p_zext:
    case p_reload_lane: return a;
    case p_sext: return (uint64_t)sign_extend(a, mir_srcs(inst)->bytes * 8u);
    case v_xor_b32: return a ^ b;
    case v_lshlrev_b32: return b << a;
    case s_add_u32:
    case v_add_nc_u16: return a + b;
    case v_mad_u16: return a * b + c;
    case s_cmp_lt_u32:
    case v_cmp_lt_u32: return a < b ? UINT64_MAX : 0;
    case v_cndmask_b32: return c ? b : a;
    case s_cselect_b32: return c ? a : b;
    case s_and_not1_b32:
    case s_and_not1_b64: return a & ~b ? UINT64_MAX : 0;
    case s_and_saveexec_b32:
    case s_and_saveexec_b64:
        in->exec = a ? exec : from_bits(0);
        return exec.bytes[0] ? UINT64_MAX : 0;
    default: return mir_info(inst->op)->format == ISA_MUBUF ? access_memory(in, inst) : 0;
    }
}

static void execute(interpreter *in, const mir_inst *inst)
{
    const mir_operand *defs = mir_defs(inst), *srcs = mir_srcs(inst);
    value result = {0};
    unsigned offset = 0;
    switch (inst->op) {
    case p_start: return;
    case p_spill_lane: assign(in, srcs[0], value_of(in, srcs[1])); return;
    case p_copy:
        for (unsigned i = 0; i < inst->def_count; i++)
            assign(in, defs[i], value_of(in, srcs[i]));
        return;
    case p_split:
        for (unsigned i = 0; i < inst->def_count; offset += defs[i++].bytes)
            assign(in, defs[i], bytes_from(value_of(in, srcs[0]), offset));
        return;
    case p_concat:
        for (unsigned i = 0; i < inst->src_count; offset += srcs[i++].bytes)
            memcpy(result.bytes + offset, value_of(in, srcs[i]).bytes, srcs[i].bytes);
        break;
    case p_extract: result = bytes_from(value_of(in, srcs[0]), inst->mods.imm); break;
    default: result = from_bits(compute(in, inst));
    }
    if (inst->def_count && defs[0].kind != MIR_UNUSED)
        assign(in, defs[0], result);
}

/* Returns the next block, or 0 at the end. */
static uint32_t execute_block(interpreter *in, uint32_t index)
{
    const mir_block *block = &in->m->program.blocks.items[index];
    mir_inst *const *insts = block->insts.items, *last = ARRAY_LAST(&block->insts);
    uint32_t phi_count = mir_phi_count(block);
    arena_mark mark = arena_save(&in->m->scratch);
    value *incoming = ARENA_NEW(&in->m->scratch, value, phi_count);
    for (uint32_t i = 0; i < phi_count; i++) {
        mir_cfg cfg = mir_cfg_of_phi(insts[i]);
        incoming[i] =
            value_of(in, mir_srcs(insts[i])[mir_pred_index(block, cfg, in->last_block[cfg])]);
    }
    for (uint32_t i = 0; i < phi_count; i++)
        assign(in, mir_defs(insts[i])[0], incoming[i]);
    arena_restore(&in->m->scratch, mark);

    for (uint32_t i = phi_count; i < block->insts.count; i++)
        execute(in, insts[i]);
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        in->last_block[cfg] = index;
    bool taken = (last->op == s_cbranch_execz && !in->exec.bytes[0]) ||
                 (last->op == s_cbranch_scc0 && !dword_of(in, last, 0));
    return last->op == s_endpgm ? 0 : block->linear_succs.items[taken];
}

void interpret_program(machine *m, uint8_t memory[MEMORY_BYTES])
{
    const mir_inst *start = m->program.blocks.items[0].insts.items[0];
    interpreter in = {.m = m, .memory = memset(memory, 0, MEMORY_BYTES)};
    in.temps = ARENA_ZEROED(&m->arena, value, m->program.temps.count);
    for (unsigned lane = 0; lane < LANES; lane++) {
        in.exec = from_bits(UINT64_MAX);
        assign(&in, mir_defs(start)[start->def_count - 1], from_bits(lane));
        for (uint32_t block = 0; (block = execute_block(&in, block));)
            continue;
    }
}
