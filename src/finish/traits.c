#include "finish/traits.h"

#include "finish/counters.h"
#include "finish/kinds.h"

static uint64_t trait_if(bool condition, uint64_t traits)
{
    return condition ? traits : 0;
}

static bool is_exec(isa_operand operand)
{
    return (operand.reg | 1) == ISA_EXEC_HI;
}

static bool is_vcc(isa_operand operand)
{
    return (operand.reg | 1) == ISA_VCC_HI;
}

static uint64_t vcc_write_traits(isa_operand def)
{
    if (!is_vcc(def))
        return 0;
    return def.dwords == 2 ? TRAIT(WRITES_ALL_VCC) : TRAIT(WRITES_HALF_VCC);
}

static uint64_t valu_class_traits(isa_class cycle_class)
{
    switch (cycle_class) {
    case ISA_CLASS_TRANS:
    case ISA_CLASS_F64_TRANS:
    case ISA_CLASS_SCALAR_TRANS: return TRAIT(TRANS);
    case ISA_CLASS_WMMA: return TRAIT(WMMA);
    case ISA_CLASS_MFMA: return TRAIT(MFMA);
    default: return 0;
    }
}

static uint64_t opcode_traits(const isa_inst *inst)
{
    const isa_op_info *info = isa_info(inst->op);
    uint64_t traits = trait_if(info->properties & ISA_PERMLANE, TRAIT(PERMLANE)) |
                      trait_if(info->properties & ISA_DOT, TRAIT(DOT)) |
                      trait_if(inst->op == v_writelane_b32, TRAIT(LANE_WRITE));

    if (inst->op == v_readlane_b32 || inst->op == v_readfirstlane_b32)
        traits |= TRAIT(LANE_READ);
    if (info->properties & ISA_READS_M0 && info->format != ISA_VOP1)
        traits |= TRAIT(INTERPOLATION) | TRAIT(INDEXES_BY_M0);
    if (info->properties & ISA_WRITES_EXEC)
        traits |= TRAIT(VALU_WRITES_EXEC) | TRAIT(VALU_WRITES_SGPR);
    return traits;
}

static uint64_t valu_traits(const isa_inst *inst, bool strict)
{
    const isa_op_info *info = isa_info(inst->op);
    uint64_t traits = TRAIT(VALU) | valu_class_traits(info->cycle_class) |
                      trait_if(inst->op != v_nop, TRAIT(WORKING_VALU)) |
                      trait_if(isa_is_dpp(inst->encoding), TRAIT(DPP)) |
                      trait_if(inst->srcs[3].reg <= ISA_M0, TRAIT(VALU_READS_SGPR)) |
                      finish_traits_of_sources(inst) | opcode_traits(inst);

    if (info->src_types[2] == ISA_LANE_MASK)
        traits |= TRAIT(READS_LANE_MASK);
    if (info->src_types[3] == ISA_LANE_MASK)
        traits |= TRAIT(READS_LANE_MASK) | TRAIT(DIV_FMAS);
    for (unsigned slot = 0; slot < COUNT_OF(inst->defs); slot++) {
        isa_operand def = inst->defs[slot];
        if (def.reg < ISA_CONST_ZERO)
            traits |= trait_if(def.reg != ISA_NULL || !strict, TRAIT(VALU_WRITES_SGPR)) |
                      trait_if(is_exec(def), TRAIT(VALU_WRITES_EXEC)) | vcc_write_traits(def);
    }
    return traits | trait_if(!strict && traits & TRAIT(VALU_WRITES_SGPR), TRAIT(SA_SDST));
}

/* ACO relies on a scalar instruction waiting for the VALU writes to the kind of register it uses.
 */
static uint64_t waits_implied_by_salu(isa_operand operand)
{
    return trait_if(operand.reg < ISA_VCC, TRAIT(VA_SDST)) |
           trait_if(is_vcc(operand), TRAIT(VA_VCC));
}

static uint64_t salu_traits(const isa_inst *inst, bool strict)
{
    isa_operand def = inst->defs[0];
    uint64_t traits = TRAIT(SALU) | vcc_write_traits(def) |
                      trait_if(def.dwords || finish_has(inst, ISA_WRITES_SCC), TRAIT(SALU_RESULT)) |
                      trait_if(def.reg == ISA_M0, TRAIT(SALU_WRITES_M0));

    if (is_exec(def) || finish_has(inst, ISA_WRITES_EXEC))
        traits |= TRAIT(SALU_WRITES_EXEC);
    if (is_exec(inst->srcs[0]) || is_exec(inst->srcs[1]) || finish_has(inst, ISA_READS_EXEC))
        traits |= TRAIT(SALU_READS_EXEC);
    if (!strict)
        traits |= waits_implied_by_salu(def) | waits_implied_by_salu(inst->srcs[0]) |
                  waits_implied_by_salu(inst->srcs[1]);

    switch (inst->op) {
    case s_setreg_b32:
    case s_setreg_imm32_b32: return traits | TRAIT(SETREG);
    case s_getreg_b32: return traits | TRAIT(GETREG);
    case s_rfe_b64: return traits | TRAIT(RFE);
    case s_setpc_b64: return traits | TRAIT(JUMP) | TRAIT(BRANCH);
    case s_swappc_b64:
    case s_call_b64: return traits | TRAIT(JUMP) | TRAIT(CALL) | TRAIT(BRANCH);
    default: return traits | trait_if(finish_has(inst, ISA_READS_M0), TRAIT(INDEXES_BY_M0));
    }
}

static uint64_t depctr_traits(unsigned imm)
{
    return trait_if(!(imm & DEPCTR_VA_VDST), TRAIT(VA_VDST)) |
           trait_if(!(imm & DEPCTR_VA_SDST), TRAIT(VA_SDST)) |
           trait_if(!(imm & DEPCTR_VM_VSRC), TRAIT(VM_VSRC)) |
           trait_if(!(imm & DEPCTR_VA_VCC), TRAIT(VA_VCC)) |
           trait_if(!(imm & DEPCTR_SA_SDST), TRAIT(SA_SDST) | TRAIT(NAMED_SA_SDST));
}

static uint64_t wait_traits(const isa_chip *chip, const isa_inst *inst)
{
    if (inst->op == s_waitcnt_depctr)
        return depctr_traits(inst->mods.imm);
    if (inst->op == s_delay_alu)
        return 0;

    finish_wait wait = finish_decode_wait(chip, inst);
    bool loads = !wait.counts[COUNTER_LOAD], ds = !wait.counts[COUNTER_DS];
    return TRAIT(COUNTER_WAIT) | trait_if(ds, TRAIT(DS_DONE)) |
           trait_if(loads || !wait.counts[COUNTER_SAMPLE] || !wait.counts[COUNTER_BVH],
                    TRAIT(LOADS_DONE)) |
           trait_if(!wait.counts[COUNTER_STORE], TRAIT(STORES_DONE)) |
           trait_if(loads && ds && !wait.counts[COUNTER_EXPORT], TRAIT(WAITCNT_ZERO));
}

static uint64_t control_traits(const isa_chip *chip, bool strict, const isa_inst *inst,
                               const isa_inst *previous)
{
    if (finish_is_vccz_branch(inst))
        return TRAIT(BRANCH) | TRAIT(VCCZ_BRANCH) |
               trait_if(!strict, TRAIT(SA_SDST) | TRAIT(VA_VCC));
    if (finish_has(inst, ISA_BRANCH))
        return TRAIT(BRANCH) | trait_if(finish_has(inst, ISA_READS_EXEC), TRAIT(EXEC_BRANCH)) |
               trait_if(!strict && finish_has(inst, ISA_READS_SCC), TRAIT(SA_SDST));
    if (finish_releases_vgprs(chip, inst))
        return trait_if(!previous || previous->op != s_nop, TRAIT(BARE_RELEASE));
    return trait_if(finish_has(inst, ISA_READS_M0), TRAIT(SENDS_M0)) |
           trait_if(inst->op == s_denorm_mode, TRAIT(DENORM_MODE)) |
           trait_if(inst->op == s_setprio, TRAIT(SETPRIO)) |
           trait_if(inst->op == s_nop, TRAIT(NOP));
}

static bool is_wide_store(const isa_chip *chip, const isa_inst *inst, bool strict)
{
    if (finish_store_data(inst).dwords <= 2)
        return false;
    switch (isa_info(inst->op)->format) {
    case ISA_MUBUF:
    case ISA_MTBUF:
        return !finish_is_scalar(inst->srcs[2]) || (strict && chip->family >= ISA_GFX942);
    case ISA_MIMG: return inst->srcs[0].dwords == 4;
    default: return true;
    }
}

static bool is_float_atomic(const isa_inst *inst)
{
    const char *operation = strstr(isa_info(inst->op)->name, "_atomic_");
    return operation && strstr(operation, "_f");
}

static uint64_t vmem_traits(const isa_chip *chip, const isa_inst *inst, bool strict)
{
    isa_format format = isa_info(inst->op)->format;
    uint64_t traits = TRAIT(VA_VDST) | TRAIT(VA_SDST) | TRAIT(VA_VCC) | TRAIT(SA_SDST) |
                      (inst->defs[0].dwords ? TRAIT(VMEM_LOAD) : TRAIT(VMEM_STORE)) |
                      trait_if(format != ISA_FLAT, TRAIT(SEGMENT_VMEM)) |
                      trait_if(is_wide_store(chip, inst, strict), TRAIT(WIDE_STORE));

    if (finish_is_lds_dma(inst))
        traits |= TRAIT(INDEXES_BY_M0);
    if (finish_has(inst, ISA_ATOMIC) && is_float_atomic(inst))
        traits |= TRAIT(FLOAT_ATOMIC);
    /* The length takes an encoding to find, and only GFX10 has rules about it. */
    unsigned nsa_dwords = chip->generation < GFX11 ? finish_nsa_dwords(chip, inst) : 0;
    return traits | trait_if(nsa_dwords > 0, TRAIT(NSA)) |
           trait_if(nsa_dwords > 1, TRAIT(LONG_NSA));
}

static uint64_t ds_traits(const isa_inst *inst)
{
    bool by_lane = inst->op == ds_load_addtid_b32 || inst->op == ds_store_addtid_b32;
    return TRAIT(DS) | TRAIT(VA_VDST) | trait_if(inst->mods.memory.gds, TRAIT(SENDS_M0)) |
           trait_if(by_lane, TRAIT(INDEXES_BY_M0));
}

static uint64_t lds_direct_traits(const isa_chip *chip, const isa_inst *inst)
{
    return TRAIT(LDS_DIRECT) | trait_if(!inst->mods.valu.interp.wait_vdst, TRAIT(VA_VDST)) |
           trait_if(chip->generation >= GFX12 && !inst->mods.valu.interp.wait_vsrc, TRAIT(VM_VSRC));
}

uint64_t finish_traits(const isa_launch *launch, bool strict, const isa_inst *inst,
                       const isa_inst *previous)
{
    const isa_op_info *info = isa_info(inst->op);
    uint64_t traits = TRAIT(ANY);

    if (isa_format_is_valu(info->format)) {
        if (inst->encoding == ISA_AS_VOPD_X)
            traits |= TRAIT(PAIR) | valu_traits(inst + 1, strict);
        return traits | valu_traits(inst, strict);
    }
    if (info->cycle_class == ISA_CLASS_WAIT)
        return traits | wait_traits(launch->chip, inst);
    switch (info->format) {
    case ISA_PSEUDO: return 0;
    case ISA_SOPP: return traits | control_traits(launch->chip, strict, inst, previous);
    case ISA_SMEM:
        return traits | TRAIT(SMEM) | TRAIT(VA_SDST) | TRAIT(VA_VCC) | TRAIT(SA_SDST) |
               trait_if(finish_has(inst, ISA_STORE | ISA_ATOMIC), TRAIT(SMEM_STORE));
    case ISA_DS: return traits | ds_traits(inst);
    case ISA_LDSDIR: return traits | lds_direct_traits(launch->chip, inst);
    case ISA_EXP: return traits | TRAIT(EXPORT) | TRAIT(VA_VDST);
    default:
        return traits | (isa_format_is_vmem(info->format) ? vmem_traits(launch->chip, inst, strict)
                                                          : salu_traits(inst, strict));
    }
}

/* Registers */

static void add_operand(register_set *set, isa_operand operand)
{
    if (finish_is_vector(operand))
        set->vectors[set->vector_count++] = operand;
    else
        set->scalars = scalar_union(set->scalars, scalar_set_of(operand));
}

static void add_reads(const isa_launch *launch, const isa_inst *inst, register_set *set)
{
    if (isa_format_is_valu(isa_info(inst->op)->format)) {
        for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
            add_operand(set, inst->srcs[slot]);
        return;
    }
    isa_accesses accesses;
    isa_list_accesses(launch->chip, launch->wave_size, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count; i++)
        add_operand(set, accesses.reads[i]);
}

static void add_writes(const isa_launch *launch, const isa_inst *inst, register_set *set)
{
    add_operand(set, inst->defs[0]);
    add_operand(set, inst->defs[1]);
    if (finish_has(inst, ISA_WRITES_EXEC))
        add_operand(set, isa_reg(ISA_EXEC, launch->wave_size / 32));
}

static uint64_t whole_pairs(uint64_t bits)
{
    return ((bits | bits >> 1) & 0x5555555555555555u) * 3;
}

static void add_read_pairs(const isa_launch *launch, const isa_inst *inst, register_set *set)
{
    add_reads(launch, inst, set);
    set->scalars = (scalar_set){whole_pairs(set->scalars.low), whole_pairs(set->scalars.high)};
}

static void add_rewrites(const isa_launch *launch, const isa_inst *inst, register_set *set)
{
    add_read_pairs(launch, inst, set);
    scalar_set read = set->scalars;
    set->scalars = (scalar_set){0};
    add_writes(launch, inst, set);
    set->scalars = scalar_intersection(set->scalars, read);
}

static void add_role(const isa_launch *launch, const isa_inst *inst, finish_role role,
                     register_set *set)
{
    bool sparse = isa_info(inst->op)->src_count == 4;
    switch (role) {
    case ROLE_NONE: break;
    case ROLE_READS: add_reads(launch, inst, set); break;
    case ROLE_WRITES: add_writes(launch, inst, set); break;
    case ROLE_USES:
        add_reads(launch, inst, set);
        add_writes(launch, inst, set);
        break;
    case ROLE_NAMED_WRITES:
        add_operand(set, inst->defs[0]);
        add_operand(set, inst->defs[1]);
        break;
    case ROLE_READ_PAIRS: add_read_pairs(launch, inst, set); break;
    case ROLE_REWRITES: add_rewrites(launch, inst, set); break;
    case ROLE_EVERY_SGPR: set->scalars = (scalar_set){UINT64_MAX, UINT64_MAX}; break;
    case ROLE_SOURCE_0: add_operand(set, inst->srcs[0]); break;
    case ROLE_SOURCE_1: add_operand(set, inst->srcs[1]); break;
    case ROLE_LANE_MASK:
        add_operand(set, inst->srcs[isa_info(inst->op)->src_types[3] == ISA_LANE_MASK ? 3 : 2]);
        break;
    case ROLE_STORE_DATA: add_operand(set, finish_store_data(inst)); break;
    case ROLE_FACTORS:
        for (unsigned slot = 0; slot < (sparse ? 3 : 2); slot++)
            add_operand(set, inst->srcs[slot]);
        break;
    case ROLE_ACCUMULATOR: add_operand(set, inst->srcs[sparse ? 3 : 2]); break;
    case ROLE_HARDWARE_REGISTER: add_operand(set, isa_reg(inst->mods.imm & 63, 1)); break;
    }
}

void finish_registers(const isa_launch *launch, const isa_inst *inst, finish_role role,
                      register_set *out)
{
    out->scalars = (scalar_set){0};
    out->vector_count = 0;
    add_role(launch, inst, role, out);
    if (inst->encoding == ISA_AS_VOPD_X)
        add_role(launch, inst + 1, role, out);
}
