/* The hazards of GFX6 to GFX9 and CDNA, which are counted in wait states. */
#include "sim/machine.h"

#include <stdlib.h>

enum { LONGEST_DELAY = 20 };

static void require(sim_wave *wave, const sim_moment *since, unsigned states, const char *rule)
{
    uint64_t passed = wave->hazards.clock - since->time;
    if (passed >= states)
        return;
    text cure = {.arena = &wave->core->scratch_arena};
    text_printf(&cure, "s_nop %u", states - (unsigned)passed - 1);
    sim_report_hazard(wave, since->inst, rule, text_string(&cure));
}

/* Requires wait states since a unit wrote any register of the operand. */
static void require_after(sim_wave *wave, sim_unit writer, isa_operand operand, unsigned states,
                          const char *rule)
{
    if (!sim_is_scalar(operand.reg) && !sim_is_vector(operand.reg))
        return;
    for (unsigned i = 0; i < operand.dwords; i++) {
        const sim_moment *write = &wave->hazards.writes[operand.reg + i];
        if (write->inst && write->inst->unit == writer)
            require(wave, write, states, rule);
    }
}

static void require_for_sgprs(sim_wave *wave, const sim_inst *inst, unsigned states,
                              const char *rule)
{
    for (unsigned slot = 0; slot < 4; slot++)
        if (sim_is_scalar(inst->isa[0].srcs[slot].reg))
            require_after(wave, SIM_VALU, inst->isa[0].srcs[slot], states, rule);
}

static bool is_cdna3(const isa_chip *chip)
{
    return chip->has_agprs && chip->has_architected_scratch;
}

static bool writes_part_of_vgpr(const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    if (isa->encoding == ISA_AS_SDWA)
        return isa->mods.valu.sdwa.def_sel != ISA_SEL_DWORD;
    return inst->format == ISA_VOP3 && isa->mods.valu.opsel & ISA_OPSEL_DEF;
}

/* Wait states until any instruction may take an MFMA's result as its accumulator. */
static unsigned mfma_states(const isa_chip *chip, const isa_inst *mfma)
{
    const char *name = isa_info(mfma->op)->name;
    unsigned order = (unsigned)strtoul(strchr(name + strlen("v_mfma_"), '_') + 1, NULL, 10);
    if (sim_name_has(mfma->op, "f64"))
        return order == 4 ? 4 : 9;
    if (!is_cdna3(chip) || !strcmp(strrchr(name, '_'), "_f32"))
        return order / 2;
    bool is_one_block = order * order == 64 * mfma->defs[0].dwords;
    return 1 + (is_one_block ? order / 4 : order / 2);
}

static void check_mfma_result(sim_wave *wave, const sim_inst *inst, unsigned reg,
                              const sim_moment *write)
{
    static const char rule[] = "the result of a matrix product is not ready";
    const isa_inst *mfma = write->inst->isa;
    const isa_operand *srcs = inst->isa[0].srcs;
    unsigned states = mfma_states(wave->chip, mfma);
    bool is_double = sim_name_has(mfma->op, "f64");
    if (!inst->is_matrix || sim_overlap(srcs[0], isa_reg(reg, 1)) ||
        sim_overlap(srcs[1], isa_reg(reg, 1)))
        require(wave, write, states + (is_cdna3(wave->chip) || is_double ? 2 : 3), rule);
    else if (sim_overlap(srcs[2], isa_reg(reg, 1)) && !is_double &&
             (srcs[2].reg != mfma->defs[0].reg || srcs[2].dwords != mfma->defs[0].dwords))
        require(wave, write, states, rule);
}

/* CDNA forwards fewer results than GFX9 does. */
static void check_forwarding(sim_wave *wave, const sim_inst *inst)
{
    SIM_EACH_REGISTER (reg, inst, 0, inst->register_count) {
        const sim_moment *write = &wave->hazards.writes[reg];
        if (wave->hazards.clock - write->time >= LONGEST_DELAY || write->inst->unit != SIM_VALU)
            continue;
        bool reads = reg_index < inst->read_count;
        if (write->inst->is_matrix)
            check_mfma_result(wave, inst, reg, write);
        else if (inst->is_matrix && reads)
            require(wave, write, sim_is_exec(reg) ? 4 : 2,
                    "a VALU wrote what a matrix product reads");
        if (sim_is_vector(reg) && write->inst->properties & ISA_DOT) {
            const isa_operand *srcs = inst->isa[0].srcs;
            if (write->inst->isa[0].op != inst->isa[0].op ||
                (reads && reg != srcs[2].reg && (reg == srcs[0].reg || reg == srcs[1].reg)))
                require(wave, write, 3, "the result of a dot product is not ready");
        }
        if (!is_cdna3(wave->chip) || inst->unit != SIM_VALU || !reads)
            continue;
        if (reg <= ISA_VCC_HI)
            require(wave, write, 2, "a VALU reads an SGPR that a VALU wrote");
        else if (sim_is_vector(reg) && write->inst->is_trans && !inst->is_trans)
            require(wave, write, 1, "a VALU reads the result of a transcendental");
        else if (sim_is_vector(reg) && writes_part_of_vgpr(write->inst))
            require(wave, write, 1, "a VALU reads a VGPR of which a part was just written");
    }
}

static void require_settled_m0(sim_wave *wave)
{
    require_after(wave, SIM_SALU, isa_reg(ISA_M0, 1), 1, "a SALU has just written M0");
}

static void check_lane_access(sim_wave *wave, const isa_inst *isa)
{
    /* Only ACO avoids this one, but it is known to hang. */
    if (wave->chip->generation == GFX6 && sim_is_vector(isa->srcs[0].reg)) {
        const sim_moment *write = &wave->hazards.writes[isa->srcs[0].reg];
        if (write->inst && write->inst->format == ISA_VINTRP)
            require(wave, write, 1, "a lane access reads the result of an interpolation");
    }
    if (isa->op != v_readfirstlane_b32)
        require_after(wave, SIM_VALU, isa->srcs[1], 4, "a VALU wrote the lane index");
    if (!is_cdna3(wave->chip))
        return;
    require_after(wave, SIM_VALU, isa_reg(ISA_EXEC, 2), 4,
                  "a VALU wrote EXEC before a lane access");
    if (isa->op != v_writelane_b32)
        require_after(wave, SIM_VALU, isa->srcs[0], 1, "a VALU wrote the VGPR of a lane access");
}

static isa_operand store_data(const sim_inst *inst)
{
    return inst->isa[0].srcs[inst->format == ISA_MUBUF || inst->format == ISA_MTBUF ? 3 : 2];
}

static void check_valu(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    if (isa->op == v_readlane_b32 || isa->op == v_writelane_b32 || isa->op == v_readfirstlane_b32)
        check_lane_access(wave, isa);
    if (isa->op == v_div_fmas_f32 || isa->op == v_div_fmas_f64)
        require_after(wave, SIM_VALU, isa_reg(ISA_VCC, 2), 4, "a VALU wrote VCC before v_div_fmas");
    if (inst->format == ISA_VINTRP && wave->chip->generation == GFX9)
        require_settled_m0(wave);
    if (sim_is_dpp(isa)) {
        require_after(wave, SIM_VALU, isa_reg(ISA_EXEC, 2), 5, "a VALU wrote EXEC before DPP");
        require_after(wave, SIM_VALU, isa->srcs[0], 2, "a VALU wrote the VGPR that DPP reads");
    }
    const sim_moment *store = &wave->hazards.open.wide_store;
    if (store->inst && wave->hazards.clock - store->time < 2) {
        isa_operand data = store_data(store->inst);
        SIM_EACH_WRITE (reg, inst)
            if (reg - data.reg < data.dwords)
                require(wave, store, is_cdna3(wave->chip) ? 2 : 1,
                        "a VALU overwrites the data of a wide store");
    }
}

static void check_salu(sim_wave *wave, const sim_inst *inst)
{
    struct sim_open_hazards *open = &wave->hazards.open;
    isa_generation generation = wave->chip->generation;
    isa_op op = inst->isa[0].op;
    switch (op) {
    case s_getreg_b32:
    case s_setreg_b32:
    case s_setreg_imm32_b32:
        if (open->setreg.inst &&
            !((open->setreg.inst->isa[0].mods.imm ^ inst->isa[0].mods.imm) & 63))
            require(wave, &open->setreg, op != s_getreg_b32 && generation < GFX8 ? 1 : 2,
                    "the hardware register is still being set");
        if (op != s_getreg_b32)
            open->setreg = (sim_moment){inst, wave->hazards.clock + 1};
        break;
    case s_sendmsg:
    case s_ttracedata:
        if (generation >= GFX8)
            require_settled_m0(wave);
        break;
    case s_movrels_b32:
    case s_movrels_b64:
    case s_movreld_b32:
    case s_movreld_b64:
        if (generation == GFX9)
            require_settled_m0(wave);
        break;
    case s_cbranch_vccz:
    case s_cbranch_vccnz:
        if (open->half_vcc_write)
            sim_report_hazard(wave, open->half_vcc_write, "writing half of VCC leaves VCCZ stale",
                              "s_mov_b64 vcc, vcc");
        break;
    default: break;
    }
}

static void check_vmem(sim_wave *wave, const sim_inst *inst)
{
    isa_generation generation = wave->chip->generation;
    bool is_buffer = inst->format == ISA_MUBUF || inst->format == ISA_MTBUF;
    if (generation >= GFX8)
        require_for_sgprs(wave, inst, 5, "a VALU wrote an SGPR that the memory access reads");
    if (generation == GFX9 && !is_buffer && sim_reads_register(inst, ISA_M0) &&
        inst->format != ISA_FLAT)
        require_settled_m0(wave);
    if (generation >= GFX7 && inst->format != ISA_MIMG && store_data(inst).dwords > 2 &&
        !(is_buffer && sim_is_scalar(inst->isa[0].srcs[2].reg)))
        wave->hazards.open.wide_store = (sim_moment){inst, wave->hazards.clock + 1};
}

static void check_gfx6_smem(sim_wave *wave, const sim_inst *inst)
{
    require_for_sgprs(wave, inst, 4, "a VALU wrote an SGPR that the scalar load reads");
    if (inst->isa[0].srcs[0].dwords == 4)
        require_after(wave, SIM_SALU, inst->isa[0].srcs[0], 4, "a SALU wrote the descriptor");
}

static void record_writes(sim_hazards *h, const sim_inst *inst)
{
    unsigned vcc_halves = 0;
    SIM_EACH_WRITE (reg, inst) {
        h->writes[reg] = (sim_moment){inst, h->clock};
        vcc_halves += sim_is_vcc(reg);
    }
    if (vcc_halves)
        h->open.half_vcc_write = vcc_halves == 1 ? inst : NULL;
}

void sim_check_wait_states(sim_wave *wave, const sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    switch (inst->unit) {
    case SIM_VALU: check_valu(wave, inst); break;
    case SIM_SALU: check_salu(wave, inst); break;
    case SIM_VMEM: check_vmem(wave, inst); break;
    case SIM_SMEM:
        if (wave->chip->generation == GFX6)
            check_gfx6_smem(wave, inst);
        break;
    default:
        if (op == ds_load_addtid_b32 || op == ds_store_addtid_b32)
            require_settled_m0(wave);
    }
    if (wave->chip->aligns_vgpr_tuples)
        check_forwarding(wave, inst);
    wave->hazards.clock += sim_wait_states(wave, inst);
    record_writes(&wave->hazards, inst);
}
