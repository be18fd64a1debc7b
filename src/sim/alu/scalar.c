/* The scalar unit's integer instructions. Sources arrive zero-extended to 64 bits, and a result
 * is cut to the destination's width. */
#include "sim/alu/bit_ops.h"
#include "sim/alu/plan.h"
#include "sim/registers.h"

#include <stdlib.h>

static _Noreturn void not_simulated(sim_wave *wave)
{
    sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "this instruction is not simulated");
}

static uint64_t with_carry(sim_wave *wave, uint64_t sum)
{
    wave->scc = sum >> 32;
    return sum;
}

static uint64_t with_overflow(sim_wave *wave, int64_t sum)
{
    wave->scc = sum != (int32_t)sum;
    return (uint64_t)sum;
}

static uint64_t choose(sim_wave *wave, bool first, uint64_t a, uint64_t b)
{
    wave->scc = first;
    return first ? a : b;
}

static uint64_t extract_field(uint64_t value, uint64_t place, unsigned bits, bool is_signed)
{
    unsigned offset = place & (bits - 1), width = MIN(place >> 16 & 0x7f, bits);
    if (!is_signed || !width)
        return value >> offset & low_bits(width);
    return (uint64_t)sign_extend((uint64_t)(sign_extend(value, bits) >> offset), width);
}

/* Each group of `from` bits becomes a group of `to` bits, all set if any was. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / MAX(from, to); i++)
        if (value >> i * from & low_bits(from))
            result |= low_bits(to) << i * to;
    return result;
}

#define BOTH_WIDTHS(name) name##_b32 : case name##_b64

static uint64_t compute_bits(sim_wave *wave, isa_op op, uint64_t a, uint64_t b, unsigned width)
{
    switch (op) {
    case BOTH_WIDTHS(s_not): return ~a;
    case BOTH_WIDTHS(s_and):
    case BOTH_WIDTHS(s_and_saveexec): return a & b;
    case BOTH_WIDTHS(s_or):
    case BOTH_WIDTHS(s_or_saveexec): return a | b;
    case BOTH_WIDTHS(s_xor):
    case BOTH_WIDTHS(s_xor_saveexec): return a ^ b;
    case BOTH_WIDTHS(s_nand):
    case BOTH_WIDTHS(s_nand_saveexec): return ~(a & b);
    case BOTH_WIDTHS(s_nor):
    case BOTH_WIDTHS(s_nor_saveexec): return ~(a | b);
    case BOTH_WIDTHS(s_xnor):
    case BOTH_WIDTHS(s_xnor_saveexec): return ~(a ^ b);
    case BOTH_WIDTHS(s_and_not1):
    case BOTH_WIDTHS(s_and_not1_saveexec):
    case BOTH_WIDTHS(s_and_not1_wrexec): return a & ~b;
    case BOTH_WIDTHS(s_and_not0_saveexec):
    case BOTH_WIDTHS(s_and_not0_wrexec): return ~a & b;
    case BOTH_WIDTHS(s_or_not1):
    case BOTH_WIDTHS(s_or_not1_saveexec): return a | ~b;
    case BOTH_WIDTHS(s_or_not0_saveexec): return ~a | b;
    case BOTH_WIDTHS(s_lshl): return a << (b & (width - 1));
    case BOTH_WIDTHS(s_lshr): return a >> (b & (width - 1));
    case s_ashr_i32:
    case s_ashr_i64: return (uint64_t)(sign_extend(a, width) >> (b & (width - 1)));
    case s_bfe_u32:
    case s_bfe_u64: return extract_field(a, b, width, false);
    case s_bfe_i32:
    case s_bfe_i64: return extract_field(a, b, width, true);
    case s_bfm_b32: return low_bits(a & 31) << (b & 31);
    case s_bfm_b64: return low_bits(a & 63) << (b & 63);
    case s_bitset0_b32: return b & ~((uint64_t)1 << (a & 31));
    case s_bitset0_b64: return b & ~((uint64_t)1 << (a & 63));
    case s_bitset1_b32: return b | (uint64_t)1 << (a & 31);
    case s_bitset1_b64: return b | (uint64_t)1 << (a & 63);
    case BOTH_WIDTHS(s_bitcmp0): return wave->scc = !(a >> (b & (width - 1)) & 1);
    case BOTH_WIDTHS(s_bitcmp1): return wave->scc = a >> (b & (width - 1)) & 1;
    case BOTH_WIDTHS(s_brev): return reverse_bits(a, width);
    case BOTH_WIDTHS(s_bcnt0_i32): return width - count_ones(a);
    case BOTH_WIDTHS(s_bcnt1_i32): return count_ones(a);
    case BOTH_WIDTHS(s_ctz_i32): return trailing_zeros(a);
    case BOTH_WIDTHS(s_ff0_i32): return trailing_zeros(~a & low_bits(width));
    case s_clz_i32_u32:
    case s_clz_i32_u64: return leading_zeros(a, width);
    case s_cls_i32:
    case s_cls_i32_i64: return leading_signs(a, width);
    case BOTH_WIDTHS(s_wqm): return regroup(a, 4, 4);
    case BOTH_WIDTHS(s_quadmask): return regroup(a, 4, 1);
    case s_bitreplicate_b64_b32: return regroup(a, 1, 2);
    case s_sext_i32_i8: return (uint64_t)sign_extend(a, 8);
    case s_sext_i32_i16: return (uint64_t)sign_extend(a, 16);
    case s_pack_ll_b32_b16: return (a & 0xffff) | b << 16;
    case s_pack_lh_b32_b16: return (a & 0xffff) | (b & 0xffff0000);
    case s_pack_hl_b32_b16: return a >> 16 | b << 16;
    case s_pack_hh_b32_b16: return a >> 16 | (b & 0xffff0000);
    default: not_simulated(wave);
    }
}

static uint64_t compute(sim_wave *wave, isa_op op, uint64_t a, uint64_t b, unsigned width)
{
    int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    switch (op) {
    case BOTH_WIDTHS(s_mov): return a;
    case s_movk_i32: return b;
    case BOTH_WIDTHS(s_cselect):
    case BOTH_WIDTHS(s_cmov): return wave->scc ? a : b;
    case s_cmovk_i32: return wave->scc ? b : a;
    case s_add_u32: return with_carry(wave, a + b);
    case s_sub_u32: return with_carry(wave, a - b);
    case s_addc_u32: return with_carry(wave, a + b + wave->scc);
    case s_subb_u32: return with_carry(wave, a - b - wave->scc);
    case s_lshl1_add_u32: return with_carry(wave, (a << 1) + b);
    case s_lshl2_add_u32: return with_carry(wave, (a << 2) + b);
    case s_lshl3_add_u32: return with_carry(wave, (a << 3) + b);
    case s_lshl4_add_u32: return with_carry(wave, (a << 4) + b);
    case s_add_i32:
    case s_addk_i32: return with_overflow(wave, signed_a + signed_b);
    case s_sub_i32: return with_overflow(wave, signed_a - signed_b);
    case s_add_nc_u64: return a + b;
    case s_sub_nc_u64: return a - b;
    case s_mul_i32:
    case s_mulk_i32:
    case s_mul_u64: return a * b;
    case s_mul_hi_u32: return a * b >> 32;
    case s_mul_hi_i32: return (uint64_t)(signed_a * signed_b) >> 32;
    case s_abs_i32: return (uint64_t)llabs(signed_a);
    case s_absdiff_i32: return (uint64_t)llabs((int32_t)(a - b));
    case s_min_u32: return choose(wave, a < b, a, b);
    case s_max_u32: return choose(wave, a > b, a, b);
    case s_min_i32: return choose(wave, signed_a < signed_b, a, b);
    case s_max_i32: return choose(wave, signed_a > signed_b, a, b);
    default: return compute_bits(wave, op, a, b, width);
    }
}

static unsigned width_of(isa_operand operand)
{
    return operand.dwords > 1 ? 64 : 32;
}

static void execute_plain(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    uint64_t result = compute(wave, isa->op, sim_source(wave, inst, 0), sim_source(wave, inst, 1),
                              inst->scalar.source_width);
    if (inst->properties & ISA_SCC_IS_NONZERO)
        wave->scc = result & low_bits(width_of(isa->defs[0]));
    sim_write_scalar(wave, isa->defs[0], result);
}

static void execute_on_exec(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    unsigned width = inst->scalar.source_width;
    isa_operand exec = isa_reg(ISA_EXEC, width / 32);
    uint64_t old = sim_read_scalar(wave, exec, 0);
    uint64_t result = compute_bits(wave, isa->op, sim_source(wave, inst, 0), old, width);
    sim_write_scalar(wave, isa->defs[0], inst->scalar.saves_exec ? old : result);
    sim_write_scalar(wave, exec, result);
    wave->scc = result & low_bits(width);
}

static void execute_compare(sim_wave *wave, const sim_inst *inst)
{
    /* Flipping the sign bits orders signed numbers as unsigned ones. */
    uint64_t bias = inst->scalar.is_signed ? 0x80000000 : 0;
    uint64_t a = sim_source(wave, inst, 0) ^ bias, b = sim_source(wave, inst, 1) ^ bias;
    wave->scc = inst->scalar.outcomes & SIM_OUTCOME(a, b);
}

static void add_index(sim_wave *wave, isa_operand *operand, uint32_t index)
{
    if (index >= ISA_VCC || operand->reg + index >= ISA_VCC)
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE, "index %u leaves the SGPRs", index);
    *operand = isa_reg(operand->reg + index, operand->dwords);
}

static void move_relative(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    uint32_t m0 = wave->sgprs[ISA_M0];
    isa_inst move = isa_new_inst(isa->defs[0].dwords > 1 ? s_mov_b64 : s_mov_b32);
    move.defs[0] = isa->defs[0];
    move.srcs[0] = isa->srcs[0];
    move.literal = isa->literal;
    if (isa->op == s_movrelsd_2_b32) {
        add_index(wave, &move.srcs[0], m0 & 0x3ff);
        add_index(wave, &move.defs[0], m0 >> 16 & 0x3ff);
    } else {
        add_index(wave, sim_name_has(isa->op, "movrels") ? &move.srcs[0] : &move.defs[0], m0);
    }
    sim_run_variant(wave, &move);
}

void sim_prepare_scalar(sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    const isa_op_info *info = isa_info(op);
    if (sim_is_float_type(info->def_types[0]) || sim_is_float_type(info->src_types[0]))
        return; /* the vector unit's kernels do these */

    bool is_compare = sim_name_has(op, "cmp") || sim_name_has(op, "cmpk");
    inst->scalar.is_signed = sim_name_has(op, "i32");
    inst->scalar.source_width = info->src_types[0] == ISA_B64 ? 64 : 32;
    inst->scalar.saves_exec = sim_name_has(op, "saveexec");
    if (inst->format == ISA_SOPK) {
        uint16_t imm = (uint16_t)inst->isa[0].mods.imm;
        inst->constants[1] = inst->scalar.is_signed ? (uint32_t)(int16_t)imm : imm;
    }

    if (is_compare) {
        inst->scalar.outcomes = (uint8_t)sim_compared_outcomes(op);
        inst->execute = execute_compare;
    } else if (!strncmp(info->name, "s_movrel", 8)) {
        inst->execute = move_relative;
    } else {
        inst->execute = inst->properties & ISA_WRITES_EXEC ? execute_on_exec : execute_plain;
    }
}
