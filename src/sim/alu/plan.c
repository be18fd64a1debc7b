/* Turns an ALU instruction's operands and modifiers into a plan. */
#include "sim/alu/plan.h"

#include "sim/registers.h"

/* What one step is planned from. `part` is 0 or 1: the low or the high result of packed math. */
typedef struct planner {
    const isa_chip *chip;
    const isa_inst *isa;
    const isa_op_info *info;
    sim_opcode opcode;
    bool is_packed;
    unsigned part;
} planner;

static bool find_opcode(isa_op op, sim_opcode *found)
{
    const sim_opcode *const lists[] = {sim_integer_opcodes, sim_float_opcodes,
                                       sim_conversion_opcodes, sim_float8_opcodes};
    for (unsigned i = 0; i < COUNT_OF(lists); i++) {
        for (const sim_opcode *row = lists[i]; row->kernel; row++) {
            if (row->op == op) {
                *found = *row;
                return true;
            }
        }
    }
    return sim_find_comparison(op, found);
}

static sim_kind kind_of(const planner *p, isa_type type)
{
    sim_kind short_integer = p->opcode.flags & SIM_SIGNS ? SIM_I16 : SIM_U16;
    switch (type) {
    case ISA_B16: return short_integer;
    case ISA_B32: return SIM_B32;
    case ISA_B64: return SIM_B64;
    case ISA_F16: return SIM_F16;
    case ISA_F32: return SIM_F32;
    case ISA_F64: return SIM_F64;
    case ISA_PK_B16: return p->is_packed ? short_integer : SIM_PAIR;
    case ISA_PK_F16: return p->is_packed ? SIM_F16 : SIM_PAIR;
    case ISA_PK_F32: return p->isa->op == v_pk_mov_b32 ? SIM_B32 : SIM_F32;
    default: return SIM_NOTHING;
    }
}

static unsigned bits_of(sim_kind kind)
{
    return kind == SIM_U16 || kind == SIM_I16 || kind == SIM_F16 ? 16 : 32;
}

static uint32_t denormal_bit(const planner *p, sim_kind kind, uint32_t direction)
{
    unsigned flags = p->opcode.flags;
    if (!sim_is_float_kind(kind) || flags & SIM_KEEPS_DENORMALS ||
        (flags & SIM_SELECTS && p->chip->generation < GFX9))
        return SIM_NEVER_FLUSHED;
    if (flags & SIM_FLUSHES)
        return 0;
    return direction << (kind == SIM_F32 ? SIM_MODE_DENORMALS32 : SIM_MODE_DENORMALS16_64);
}

static void place_selection(isa_select select, uint8_t *shift, uint8_t *width)
{
    if (select >= ISA_SEL_WORD0) {
        *shift = (uint8_t)(16 * (select - ISA_SEL_WORD0));
        *width = 16;
    } else if (select != ISA_SEL_DWORD) {
        *shift = (uint8_t)(8 * (select - ISA_SEL_BYTE0));
        *width = 8;
    }
}

/* Whether this step takes the high part of a source. Outside VOP3P a pair comes as it lies. */
static bool takes_high(const planner *p, unsigned slot, unsigned part)
{
    const isa_valu_mods *mods = &p->isa->mods.valu;
    if (p->info->format != ISA_VOP3P)
        return part;
    return (part ? mods->opsel_hi : mods->opsel) >> slot & 1;
}

static void select_part(const planner *p, unsigned slot, sim_source_plan *source)
{
    const isa_valu_mods *mods = &p->isa->mods.valu;
    if (p->isa->encoding == ISA_AS_SDWA && slot < 2) {
        place_selection(mods->sdwa.src_sel[slot], &source->shift, &source->width);
        if (source->width < bits_of(source->kind))
            source->extends_sign = mods->sdwa.sext >> slot & 1;
    } else if (p->isa->encoding == ISA_AS_SDWA) {
        uint8_t width;
        place_selection(mods->sdwa.def_sel, &source->shift, &width);
    } else if (p->info->src_types[slot] == ISA_PK_F32) {
        unsigned high = takes_high(p, slot, p->isa->op == v_pk_mov_b32 ? 0 : p->part);
        if (!sim_is_constant(source->operand.reg))
            source->operand = isa_reg(source->operand.reg + high, 1);
        else if (high)
            source->constant = 0;
    } else if (p->is_packed || source->kind == SIM_PAIR) {
        source->shift = 16 * takes_high(p, slot, p->part);
        source->second_shift = 16 * takes_high(p, slot, 1);
    } else if (p->info->traits & ISA_BYTE_SEL && source->kind == SIM_B32) {
        source->shift = (uint8_t)(16 * (mods->opsel & 1) + 4 * (mods->opsel & 2));
        source->width = 8;
    } else if (source->width == 16) {
        bool is_tied = p->info->properties & ISA_TIED && slot == p->info->src_count - 1u;
        source->shift = mods->opsel & (is_tied ? ISA_OPSEL_DEF : 1 << slot) ? 16 : 0;
    }
}

static void plan_modifiers(const planner *p, unsigned slot, sim_source_plan *source)
{
    const isa_valu_mods *mods = &p->isa->mods.valu;
    bool neg = mods->neg >> slot & 1, abs = mods->abs >> slot & 1;
    uint32_t sign = (uint32_t)1 << (bits_of(source->kind) - 1);
    source->keep = source->kind == SIM_U16 || source->kind == SIM_F16 ? 0xffff : UINT32_MAX;
    if (p->opcode.flags & SIM_NEG_MEANS_SIGNED || p->info->traits & ISA_BITOP3)
        return;
    if (source->kind == SIM_PAIR && p->info->format == ISA_VOP3P) {
        source->flip = (uint32_t)neg << 15 | (uint32_t)abs << 31;
    } else if (p->is_packed) {
        source->flip = (p->part ? abs : neg) ? sign : 0;
    } else {
        sign |= source->kind == SIM_PAIR ? 0x8000 : 0;
        source->keep &= abs ? ~sign : UINT32_MAX;
        source->flip = neg ? sign : 0;
    }
}

static sim_source_plan plan_source(const planner *p, unsigned slot)
{
    const isa_inst *isa = p->isa;
    isa_type type = p->info->src_types[slot];
    if (p->opcode.flags & SIM_MIXES && isa->mods.valu.opsel_hi >> slot & 1)
        type = ISA_F16;
    sim_source_plan source = {.operand = isa->srcs[slot], .kind = (uint8_t)kind_of(p, type)};
    source.width = (uint8_t)bits_of(source.kind);
    source.extends_sign = source.kind == SIM_I16;
    source.is_permuted = slot == 0 && sim_is_dpp(isa);
    if (sim_is_constant(source.operand.reg))
        source.constant = isa_constant_bits(type, source.operand.reg, isa->literal);
    if (source.operand.reg == ISA_LITERAL && type != ISA_F64)
        source.constant =
            p->opcode.flags & SIM_SIGNS ? (uint64_t)(int32_t)isa->literal : isa->literal;

    select_part(p, slot, &source);
    plan_modifiers(p, slot, &source);
    source.denormal_bit = denormal_bit(p, source.kind, SIM_KEEPS_SOURCES);
    source.is_plain_vgpr = sim_is_vector(source.operand.reg) && !source.is_permuted &&
                           (source.kind == SIM_B32 || source.kind == SIM_F32) &&
                           source.width == 32 && source.keep == UINT32_MAX && !source.flip;
    return source;
}

static bool keeps_other_half(const planner *p)
{
    if (!isa_format_is_valu(p->info->format) || !sim_is_vector(p->isa->defs[0].reg))
        return false;
    if (p->chip->keeps_high_half || p->info->format == ISA_VOP3P || p->is_packed)
        return true;
    return p->chip->has_opsel &&
           (p->info->properties & ISA_OPSEL || p->opcode.flags & SIM_MERGES_ON_GFX9);
}

static sim_result_plan plan_result(const planner *p, unsigned slot)
{
    const isa_valu_mods *mods = &p->isa->mods.valu;
    isa_type type = p->info->def_types[slot];
    sim_result_plan result = {.operand = p->isa->defs[slot], .kind = (uint8_t)kind_of(p, type)};
    result.width = (uint8_t)bits_of(result.kind);
    result.denormal_bit = denormal_bit(p, result.kind, SIM_KEEPS_RESULTS);
    result.omod = mods->omod;
    result.clamps = mods->clamp;
    bool keeps = result.width == 16 && keeps_other_half(p);

    if (p->isa->encoding == ISA_AS_SDWA) {
        place_selection(mods->sdwa.def_sel, &result.shift, &result.width);
        result.extends_sign = mods->sdwa.def_unused == ISA_UNUSED_SEXT;
        keeps = mods->sdwa.def_unused == ISA_UNUSED_PRESERVE && mods->sdwa.def_sel;
    } else if (type == ISA_PK_F32) {
        result.operand = isa_reg(result.operand.reg + p->part, 1);
    } else if (result.width == 16) {
        bool is_high = p->opcode.flags & SIM_TO_HIGH_HALF || mods->opsel & ISA_OPSEL_DEF;
        result.shift = (p->is_packed ? p->part : is_high) ? 16 : 0;
    }
    result.kept = keeps ? ~(uint32_t)(low_bits(result.width) << result.shift) : 0;
    return result;
}

static void plan_step(const planner *p, sim_alu_plan *plan)
{
    const isa_inst *isa = p->isa;
    const sim_opcode *opcode = &p->opcode;
    sim_step *step = &plan->steps[plan->step_count++];
    step->kernel = isa->mods.valu.clamp && opcode->saturating ? opcode->saturating : opcode->kernel;

    step->parameter = opcode->flags & SIM_NEG_MEANS_SIGNED ? isa->mods.valu.neg : opcode->parameter;

    if (p->info->traits & ISA_BITOP3)
        step->parameter =
            (uint32_t)(isa->mods.valu.omod << 6 | isa->mods.valu.abs << 3 | isa->mods.valu.neg);

    for (unsigned slot = 0; slot < p->info->src_count; slot++) {
        if (p->info->src_types[slot] == ISA_LANE_MASK) {
            plan->mask_in = isa->srcs[slot];
            if (sim_is_constant(plan->mask_in.reg))
                plan->mask_constant = isa_constant_bits(ISA_B64, plan->mask_in.reg, isa->literal);
        } else {
            step->sources[opcode->flags & SIM_REVERSED && slot < 2 ? !slot : slot] =
                plan_source(p, slot);
        }
    }
    for (unsigned slot = 0; slot < p->info->def_count; slot++)
        if (p->info->def_types[slot] == ISA_LANE_MASK)
            plan->mask_out = isa->defs[slot];
    step->result = plan_result(p, 0);
}

/* Each result is the source of the same number, which names the other register. */
static void plan_swap(sim_alu_plan *plan)
{
    sim_step *first = &plan->steps[0], *second = &plan->steps[1];
    *second = *first;
    second->result.operand = first->sources[0].operand;
    second->result.shift = first->sources[0].shift;
    second->result.kept = first->result.kept ? ~(0xffffu << second->result.shift) : 0;
    second->sources[0].operand = first->result.operand;
    second->sources[0].shift = first->result.shift;
    plan->step_count = 2;
}

static bool plan_instruction(const isa_chip *chip, const isa_inst *isa, sim_alu_plan *plan)
{
    planner p = {.chip = chip, .isa = isa, .info = isa_info(isa->op)};
    if (!find_opcode(isa->op, &p.opcode))
        return false;
    p.is_packed = !strncmp(p.info->name, "v_pk_", 5);
    for (; p.part <= p.is_packed; p.part++)
        plan_step(&p, plan);
    if (isa->op == v_swap_b32 || isa->op == v_swap_b16)
        plan_swap(plan);
    if (isa->op == v_pk_mov_b32)
        plan->steps[1].sources[0] = plan->steps[1].sources[1];
    return true;
}

void sim_prepare_alu(sim_wave *wave, sim_inst *inst)
{
    sim_alu_plan *plan = ARENA_ZEROED(&wave->core->arena, sim_alu_plan, 1);
    plan->mask_in = plan->mask_out = isa_reg(ISA_NONE, 0);
    plan->writes_exec = inst->properties & ISA_WRITES_EXEC;
    if (!plan_instruction(wave->chip, &inst->isa[0], plan))
        return;
    if (inst->isa[0].encoding == ISA_AS_VOPD_X &&
        !plan_instruction(wave->chip, &inst->isa[1], plan))
        return;
    if (inst->format == ISA_SOPC)
        plan->mask_out = isa_reg(ISA_SCC, 1);
    for (sim_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (unsigned i = 0; i < COUNT_OF(step->sources); i++)
            sim_fix_source(wave, &step->sources[i]);
    inst->plan = plan;
    bool is_scalar = inst->unit == SIM_SALU || inst->properties & ISA_SCALAR_RESULT;
    inst->execute = is_scalar ? sim_execute_scalar_alu : sim_execute_vector_alu;
}
