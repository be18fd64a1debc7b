/* Vector instructions that reach other lanes, or registers that an index picks. */
#include "sim/alu/plan.h"
#include "sim/registers.h"

enum { NO_LANE = -1 };

enum {
    DPP_ROW_SHL = 0x100,
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BROADCAST15 = 0x142,
    DPP_ROW_BROADCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XMASK = 0x160
};

static int dpp16_source(sim_wave *wave, int control, int lane)
{
    int row = lane & ~15, column = lane & 15, amount = control & 15;
    if (control < DPP_ROW_SHL)
        return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
    switch (control & ~15) {
    case DPP_ROW_SHL: return column + amount < 16 ? lane + amount : NO_LANE;
    case DPP_ROW_SHR: return column >= amount ? lane - amount : NO_LANE;
    case DPP_ROW_ROR: return row | ((column - amount) & 15);
    case DPP_ROW_SHARE: return row | amount;
    case DPP_ROW_XMASK: return lane ^ amount;
    default: break;
    }
    if (control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR)
        return lane ^ (control == DPP_ROW_MIRROR ? 15 : 7);
    switch (wave->chip->has_dpp_row_broadcast ? control : 0) {
    case DPP_WAVE_SHL: return lane < 63 ? lane + 1 : NO_LANE;
    case DPP_WAVE_ROL: return (lane + 1) & 63;
    case DPP_WAVE_SHR: return lane - 1;
    case DPP_WAVE_ROR: return (lane - 1) & 63;
    case DPP_ROW_BROADCAST15: return row - 1;
    case DPP_ROW_BROADCAST31: return (lane & 32) - 1;
    default:
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "the chip lacks DPP control 0x%x", (unsigned)control);
    }
}

uint64_t sim_apply_dpp(sim_wave *wave, const isa_inst *inst, sim_vgpr permuted[2])
{
    const isa_valu_mods *mods = &inst->mods.valu;
    bool is_dpp8 = inst->encoding == ISA_AS_DPP8 || inst->encoding == ISA_AS_VOP3_DPP8;
    uint64_t active = sim_exec(wave), readable = mods->fetch_inactive ? UINT64_MAX : active;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        int source = is_dpp8 ? (int)((lane & ~7u) | (mods->dpp8_lanes >> 3 * (lane & 7) & 7))
                             : dpp16_source(wave, mods->dpp.control, (int)lane);
        bool is_valid = source != NO_LANE && readable >> source & 1;
        uint64_t value = is_valid ? sim_lane_value(wave, inst->srcs[0], (unsigned)source) : 0;
        permuted[0][lane] = (uint32_t)value;
        permuted[1][lane] = (uint32_t)(value >> 32);
        bool is_enabled = mods->dpp.row_mask >> lane / 16 & mods->dpp.bank_mask >> lane / 4 % 4 & 1;
        if (!is_dpp8 && !(is_enabled && (is_valid || mods->bound_ctrl)))
            active &= ~((uint64_t)1 << lane);
    }
    return active;
}

static uint32_t read_lane(sim_wave *wave, const sim_inst *inst, unsigned slot, unsigned lane)
{
    unsigned reg = inst->isa[0].srcs[slot].reg;
    return sim_is_vector(reg) ? sim_lanes(wave, reg)[lane] : (uint32_t)sim_source(wave, inst, slot);
}

static void read_one_lane(sim_wave *wave, const sim_inst *inst)
{
    uint64_t exec = sim_exec(wave);
    unsigned lane = exec ? lowest_bit(exec) : 0;
    if (inst->isa[0].op == v_readlane_b32)
        lane = sim_source(wave, inst, 1) % wave->size;
    sim_write_scalar(wave, inst->isa[0].defs[0], read_lane(wave, inst, 0, lane));
}

static void write_one_lane(sim_wave *wave, const sim_inst *inst)
{
    sim_lanes(wave, inst->isa[0].defs[0].reg)[sim_source(wave, inst, 1) % wave->size] =
        (uint32_t)sim_source(wave, inst, 0);
}

static unsigned permlane_source(sim_wave *wave, const sim_inst *inst, unsigned lane)
{
    isa_op op = inst->isa[0].op;
    unsigned row =
        (lane & ~15u) ^ (op == v_permlanex16_b32 || op == v_permlanex16_var_b32 ? 16 : 0);
    if (op == v_permlane16_var_b32 || op == v_permlanex16_var_b32)
        return row | (read_lane(wave, inst, 1, lane) & 15);
    return row | (read_lane(wave, inst, lane & 8 ? 2 : 1, lane) >> 4 * (lane & 7) & 15);
}

/* The first two opsel bits are those that DPP calls fetch_inactive and bound_ctrl. */
static void permute_rows(sim_wave *wave, const sim_inst *inst)
{
    unsigned opsel = inst->isa[0].mods.valu.opsel;
    uint64_t active = sim_exec(wave), readable = opsel & 1 ? UINT64_MAX : active;
    uint32_t *lanes = sim_lanes(wave, inst->isa[0].defs[0].reg);
    sim_vgpr result;
    memcpy(result, lanes, sizeof result);
    SIM_EACH_LANE (lane, active) {
        unsigned source = permlane_source(wave, inst, (unsigned)lane);
        if (readable >> source & 1)
            result[lane] = read_lane(wave, inst, 0, source);
        else if (opsel & 2)
            result[lane] = 0;
    }
    memcpy(lanes, result, sizeof result);
}

static void exchange_halves(sim_wave *wave, const sim_inst *inst)
{
    sim_vgpr source;
    memcpy(source, sim_lanes(wave, inst->isa[0].srcs[0].reg), sizeof source);
    SIM_EACH_LANE (lane, wave->size == 64 ? sim_exec(wave) : 0)
        sim_lanes(wave, inst->isa[0].defs[0].reg)[lane] = source[lane ^ 32];
}

/* Exchanges the odd rows of the destination with the even rows of the source. */
static void exchange_rows(sim_wave *wave, const sim_inst *inst)
{
    unsigned row = inst->isa[0].op == v_permlane16_swap_b32 ? 16 : 32;
    uint32_t *odd = sim_lanes(wave, inst->isa[0].defs[0].reg);
    uint32_t *even = sim_lanes(wave, inst->isa[0].srcs[0].reg);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (lane & row) {
            uint32_t saved = odd[lane];
            odd[lane] = even[lane - row];
            even[lane - row] = saved;
        }
    }
}

static void add_index(sim_wave *wave, isa_operand *operand, uint32_t index)
{
    if (!sim_is_vector(operand->reg))
        return;
    if (index >= 256 - operand->reg % 256u)
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE, "index %u leaves the VGPRs", index);
    *operand = isa_reg(operand->reg + index, operand->dwords);
}

static void move_relative(sim_wave *wave, const sim_inst *inst)
{
    isa_inst move = inst->isa[0];
    uint32_t m0 = wave->sgprs[ISA_M0];
    bool is_split = move.op == v_movrelsd_2_b32 || move.op == v_swaprel_b32;
    if (move.op != v_movreld_b32)
        add_index(wave, &move.srcs[0], is_split ? m0 & 0x3ff : m0);
    if (move.op != v_movrels_b32)
        add_index(wave, &move.defs[0], is_split ? m0 >> 16 & 0x3ff : m0);
    if (move.op == v_swaprel_b32) {
        move.defs[1] = move.srcs[0];
        move.srcs[1] = move.defs[0];
    }
    move.op = move.op == v_swaprel_b32 ? v_swap_b32 : v_mov_b32;
    sim_run_variant(wave, &move);
}

void sim_execute_indexed(sim_wave *wave, const sim_inst *inst)
{
    isa_inst variant = inst->isa[0];
    uint32_t m0 = wave->sgprs[ISA_M0];
    for (unsigned slot = 0; slot < 4; slot++)
        if (m0 >> (12 + slot) & 1)
            add_index(wave, slot < 3 ? &variant.srcs[slot] : &variant.defs[0], m0 & 0xff);
    sim_run_variant(wave, &variant);
}

void sim_prepare_lane_op(sim_inst *inst)
{
    switch (inst->isa[0].op) {
    case v_readlane_b32:
    case v_readfirstlane_b32: inst->execute = read_one_lane; break;
    case v_writelane_b32: inst->execute = write_one_lane; break;
    case v_permlane16_b32:
    case v_permlanex16_b32:
    case v_permlane16_var_b32:
    case v_permlanex16_var_b32: inst->execute = permute_rows; break;
    case v_permlane64_b32: inst->execute = exchange_halves; break;
    case v_permlane16_swap_b32:
    case v_permlane32_swap_b32: inst->execute = exchange_rows; break;
    case v_movrels_b32:
    case v_movreld_b32:
    case v_movrelsd_b32:
    case v_movrelsd_2_b32:
    case v_swaprel_b32: inst->execute = move_relative; break;
    default: break;
    }
}
