/* The hazards of GFX11 and GFX12.
 *
 * Both can deliver a stale SGPR once a VALU has read it and something has rewritten it: GFX11 if
 * it was a lane mask in wave64, GFX12 whatever it was. We call such a register exposed. */
#include "sim/registers.h"

enum { TRANS_REACH = 5 }; /* VALU instructions in between */

static void check_trans_use(sim_wave *wave, const sim_inst *inst)
{
    const sim_hazards *h = &wave->hazards;
    SIM_EACH_READ (reg, inst) {
        const sim_moment *write = &h->writes[reg];
        if (sim_is_vector(reg) && h->clock - write->time <= TRANS_REACH &&
            write->time > h->drained_at && write->inst->is_trans &&
            h->trans_clock - h->trans_times[reg - ISA_VGPR0] <= 1)
            sim_report_hazard(wave, write->inst, "a VALU reads the result of a transcendental",
                              "a wait for va_vdst(0)");
    }
}

static uint64_t time_of_last_write(const sim_hazards *h, isa_operand operand)
{
    uint64_t time = 0;
    for (unsigned i = 0; i < operand.dwords && sim_is_vector(operand.reg); i++)
        time = MAX(time, h->writes[operand.reg + i].time);
    return time;
}

static void check_partial_forwarding(sim_wave *wave, const sim_inst *inst)
{
    const sim_hazards *h = &wave->hazards;
    const sim_moment *exec_write = &h->open.exec_write;
    if (!exec_write->inst || h->clock - exec_write->time > 8)
        return;
    uint64_t last_before = 0, first_after = UINT64_MAX;
    for (unsigned slot = 0; slot < 3; slot++) {
        uint64_t time = time_of_last_write(h, inst->isa[0].srcs[slot]);
        if (time <= exec_write->time)
            last_before = MAX(last_before, time);
        else
            first_after = MIN(first_after, time);
    }
    if (last_before > h->drained_at && first_after - last_before <= 3 && h->clock - first_after < 5)
        sim_report_hazard(wave, exec_write->inst,
                          "a VALU reads VGPRs written just before and just after EXEC changed",
                          "a wait for va_vdst(0)");
}

static void check_wmma_chain(sim_wave *wave, const sim_inst *inst)
{
    const sim_inst *last = wave->hazards.open.wmma;
    const isa_operand *srcs = inst->isa[0].srcs;
    if (last &&
        (sim_overlap(last->isa[0].defs[0], srcs[0]) || sim_overlap(last->isa[0].defs[0], srcs[1])))
        sim_report_hazard(wave, last, "a matrix product takes the last one's result for a factor",
                          "v_nop");
}

static void record_vgpr_writes(sim_hazards *h, const sim_inst *inst)
{
    if (inst->is_trans) {
        h->trans_clock++;
        h->open.last_trans = h->clock;
    }
    SIM_EACH_WRITE (reg, inst) {
        if (sim_is_vector(reg)) {
            h->writes[reg] = (sim_moment){inst, h->clock};
            h->trans_times[reg - ISA_VGPR0] = h->trans_clock;
        }
    }
}

static unsigned valu_write_wait(unsigned reg)
{
    return sim_is_vcc(reg) ? SIM_WAIT_VA_VCC : SIM_WAIT_VA_SDST;
}

/* The waits that an instruction performs by itself, before it runs. */
static unsigned implied_waits(const sim_inst *inst)
{
    const unsigned scalar_results = SIM_WAIT_SA_SDST | SIM_WAIT_VA_SDST | SIM_WAIT_VA_VCC;
    unsigned waits = 0;
    switch (inst->unit) {
    case SIM_VMEM: return SIM_WAIT_VA_VDST | scalar_results;
    case SIM_SMEM: return scalar_results;
    case SIM_EXPORT:
        return inst->format == ISA_EXP || !inst->isa[0].mods.valu.interp.wait_vdst
                   ? SIM_WAIT_VA_VDST
                   : 0;
    case SIM_DS: return SIM_WAIT_VA_VDST;
    case SIM_VALU:
        SIM_EACH_WRITE (reg, inst)
            waits |= sim_is_scalar(reg) ? SIM_WAIT_SA_SDST : 0;
        return waits;
    default:
        SIM_EACH_REGISTER (reg, inst, 0, inst->register_count)
            waits |= reg <= ISA_VCC_HI ? valu_write_wait(reg) : 0;
        if (inst->properties & ISA_BRANCH && (waits || inst->properties & ISA_READS_SCC))
            waits |= SIM_WAIT_SA_SDST;
        return waits | sim_explicit_alu_waits(inst);
    }
}

static void apply_waits(sim_wave *wave, unsigned waits)
{
    sim_hazards *h = &wave->hazards;
    sim_sgpr_set *rewritten = &h->open.valu_rewrote;
    const uint64_t vcc = (uint64_t)3 << ISA_VCC % 64;
    if (waits & SIM_WAIT_VA_VDST) {
        h->drained_at = h->clock;
        if (wave->chip->generation < GFX12)
            waits |= SIM_WAIT_VA_SDST | SIM_WAIT_VA_VCC;
    }
    if (waits & SIM_WAIT_SA_SDST) {
        h->salu_drained_at = h->salu_clock;
        h->open.salu_rewrote = (sim_sgpr_set){{0}};
    }
    if (waits & SIM_WAIT_VA_SDST)
        *rewritten = (sim_sgpr_set){{0, rewritten->words[1] & vcc}};
    if (waits & SIM_WAIT_VA_VCC)
        rewritten->words[1] &= ~vcc;
}

static void check_rewritten_sgprs(sim_wave *wave, const sim_inst *inst)
{
    static const char rule[] = "an SGPR that a VALU read has been rewritten, and is read again";
    const sim_hazards *h = &wave->hazards;
    bool is_valu = inst->unit == SIM_VALU;
    uint64_t reach = wave->chip->generation < GFX12 ? UINT64_MAX : is_valu ? 11 : 10;
    SIM_EACH_READ (reg, inst) {
        if (reg > ISA_VCC_HI)
            continue;
        const sim_moment *write = &h->writes[reg];
        if (write->time > h->salu_drained_at && h->salu_clock - write->time < reach)
            sim_report_hazard(wave, write->inst, rule, "a wait for sa_sdst(0)");
        if (is_valu && sim_set_has(&h->open.valu_rewrote, reg))
            sim_report_hazard(wave, write->inst, rule,
                              sim_is_vcc(reg) ? "a wait for va_vcc(0)" : "a wait for va_sdst(0)");
    }
}

static void record_sgpr_writes(sim_wave *wave, const sim_inst *inst)
{
    sim_hazards *h = &wave->hazards;
    SIM_EACH_WRITE (reg, inst) {
        if (!sim_set_has(&h->open.exposed, reg))
            continue;
        h->writes[reg] = (sim_moment){inst, inst->unit == SIM_SALU ? h->salu_clock : 0};
        sim_set_add(inst->unit == SIM_VALU ? &h->open.valu_rewrote : &h->open.salu_rewrote, reg);
        if (wave->chip->generation < GFX12) /* only the first rewrite can overtake the read */
            sim_set_remove(&h->open.exposed, reg);
    }
}

static void expose_pair(sim_sgpr_set *exposed, unsigned reg)
{
    if (reg <= ISA_VCC_HI) {
        sim_set_add(exposed, reg);
        sim_set_add(exposed, reg ^ 1);
    }
}

void sim_summarise_scalar_use(const isa_chip *chip, sim_inst *inst)
{
    sim_scalar_use *use = &inst->scalars;
    const isa_inst *isa = inst->isa;
    const isa_op_info *info = isa_info(isa->op);
    SIM_EACH_REGISTER (reg, inst, 0, inst->register_count)
        sim_set_add(reg_index < inst->read_count ? &use->reads : &use->writes, reg);
    use->implied_waits = (uint16_t)implied_waits(inst);
    if (inst->unit != SIM_VALU)
        return;
    for (unsigned slot = 0; slot < info->src_count; slot++) {
        unsigned reg = isa->srcs[slot].reg;
        use->has_scalar_source |= reg < ISA_EXEC || reg == ISA_LITERAL;
        if (info->src_types[slot] == ISA_LANE_MASK && chip->generation < GFX12)
            expose_pair(&use->exposes, reg);
    }
    if (chip->generation >= GFX12)
        SIM_EACH_READ (reg, inst)
            expose_pair(&use->exposes, reg);
}

static void expose(sim_hazards *h, const sim_inst *inst)
{
    for (unsigned i = 0; i < 2; i++)
        h->open.exposed.words[i] |= inst->scalars.exposes.words[i];
}

/* On GFX11 any other scalar source pushes the last lane mask out. */
static void check_exposed_sgprs(sim_wave *wave, const sim_inst *inst)
{
    sim_hazards *h = &wave->hazards;
    const sim_scalar_use *use = &inst->scalars;
    if (sim_sets_meet(&use->reads, &h->open.salu_rewrote) ||
        sim_sets_meet(&use->reads, &h->open.valu_rewrote))
        check_rewritten_sgprs(wave, inst);
    if (use->implied_waits)
        apply_waits(wave, use->implied_waits);
    if (wave->chip->generation >= GFX12)
        expose(h, inst);
    else if (use->has_scalar_source)
        h->open.exposed = (sim_sgpr_set){{0}};
    h->salu_clock += inst->unit == SIM_SALU;
    if (sim_sets_meet(&use->writes, &h->open.exposed))
        record_sgpr_writes(wave, inst);
    expose(h, inst);
}

static void check_others(sim_wave *wave, const sim_inst *inst)
{
    sim_hazards *h = &wave->hazards;
    isa_op op = inst->isa[0].op;
    apply_waits(wave, inst->scalars.implied_waits);
    bool releases_vgprs = op == s_sendmsg && inst->isa[0].mods.imm == SIM_MESSAGE_DEALLOC_VGPRS;
    if (releases_vgprs && (!h->previous || h->previous->isa[0].op != s_nop) &&
        wave->chip->generation < GFX12)
        sim_report_hazard(wave, h->previous, "the VGPRs are released", "s_nop 0 just before");
    if (op == s_waitcnt_depctr && wave->chip->generation < GFX12 &&
        sim_explicit_alu_waits(inst) & SIM_WAIT_SA_SDST)
        h->open.exposed = (sim_sgpr_set){{0}};
    h->open.ds_nops = op == ds_nop ? h->open.ds_nops + 1 : 0;
    if (h->open.ds_nops >= wave->size / 8)
        h->open.exposed = (sim_sgpr_set){{0}};
}

void sim_check_gfx11_hazards(sim_wave *wave, const sim_inst *inst)
{
    sim_hazards *h = &wave->hazards;
    isa_generation generation = wave->chip->generation;
    bool has_gfx11_wave64_bugs = generation < GFX12 && wave->size == 64;
    bool is_alu = inst->unit == SIM_VALU || (inst->unit == SIM_SALU && inst->format != ISA_SOPP);
    if (!is_alu)
        check_others(wave, inst);
    else if (has_gfx11_wave64_bugs || generation >= GFX12)
        check_exposed_sgprs(wave, inst);

    if (inst->unit == SIM_VALU) {
        if (h->open.cmpx || inst->format == ISA_VOPC)
            sim_check_cmpx_to_permlane(wave, inst);
        if (inst->is_matrix)
            check_wmma_chain(wave, inst);
        h->open.wmma = inst->is_matrix ? inst : NULL;
        bool follows_trans = h->clock - h->open.last_trans <= TRANS_REACH;
        if (generation == GFX11 && follows_trans)
            check_trans_use(wave, inst);
        if (has_gfx11_wave64_bugs)
            check_partial_forwarding(wave, inst);
        h->clock++;
        if (has_gfx11_wave64_bugs || follows_trans || inst->is_trans)
            record_vgpr_writes(h, inst);
    } else if (has_gfx11_wave64_bugs && is_alu && sim_writes_exec(inst)) {
        h->open.exec_write = (sim_moment){inst, h->clock};
    }
    h->previous = inst;
}
