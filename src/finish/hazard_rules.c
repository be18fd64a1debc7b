/* Every hazard, as a row. Rows that share a name are one rule to the user.
 *
 * A row with IF_STRICT is one that only ACO or only LLVM observes. Where they observe a rule in
 * different forms, the IF_LENIENT row asks for no more than both do. */
#include "finish/hazard_rules.h"

#include "finish/kinds.h"
#include "finish/matrix_timing.h"

enum {
    G6 = 1 << GFX6,
    G7 = 1 << GFX7,
    G8 = 1 << GFX8,
    VEGA = 1 << GFX9,
    G10_1 = 1 << GFX10_1,
    G10_3 = 1 << GFX10_3,
    G11_0 = 1 << GFX11,
    G11_5 = 1 << GFX11_5,
    G12 = 1 << GFX12,
    G908 = G12 << 1,
    G90A = G12 << 2,
    G942 = G12 << 3,
    FROM_90A = G90A | G942,
    CDNA = G908 | FROM_90A,
    G9 = VEGA | CDNA,
    GCN = G6 | G7 | G8 | G9,
    G10 = G10_1 | G10_3,
    G11 = G11_0 | G11_5
};

unsigned finish_hazard_chip_bit(const isa_chip *chip)
{
    if (!chip->has_agprs)
        return 1u << chip->generation;
    return chip->family >= ISA_GFX942 ? G942 : chip->family == ISA_GFX90A ? G90A : G908;
}

/* Tests that traits do not express */

enum { HWREG_MODE = 1, HWREG_TRAP_STATUS = 3 };

static unsigned if_sets_vskip(const isa_chip *chip, const isa_inst *inst)
{
    enum { VSKIP_BIT = 28 };
    unsigned offset = inst->mods.imm >> 6 & 31, width = (inst->mods.imm >> 11 & 31) + 1;
    bool sets =
        (inst->mods.imm & 63) == HWREG_MODE && offset <= VSKIP_BIT && VSKIP_BIT < offset + width;
    (void)chip;
    return sets ? 2 : 0;
}

static unsigned if_sets_trap_status(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    return (inst->mods.imm & 63) == HWREG_TRAP_STATUS;
}

static unsigned if_writes_part(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    if (inst->encoding == ISA_AS_SDWA)
        return inst->mods.valu.sdwa.def_sel != ISA_SEL_DWORD;
    if (inst->op == v_fma_mixlo_f16 || inst->op == v_fma_mixhi_f16)
        return inst->op == v_fma_mixhi_f16;
    return isa_info(inst->op)->format != ISA_VOP3P && inst->mods.valu.opsel & ISA_OPSEL_DEF;
}

static bool overwrites_own_source(const isa_inst *inst)
{
    for (unsigned slot = 0; slot < COUNT_OF(inst->srcs); slot++)
        if (isa_overlap(inst->defs[0], inst->srcs[slot]))
            return true;
    return false;
}

static unsigned if_not_replayable(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    return overwrites_own_source(inst);
}

static bool is_not_replayable(const open_hazard *open, const isa_inst *inst)
{
    (void)open;
    return overwrites_own_source(inst);
}

static bool is_store(const open_hazard *open, const isa_inst *inst)
{
    (void)open;
    return finish_has(inst, ISA_STORE | ISA_ATOMIC);
}

static bool has_descriptor(const open_hazard *open, const isa_inst *inst)
{
    (void)open;
    return inst->srcs[0].dwords == 4;
}

static bool is_buffer_with_low_offset_bits(const open_hazard *open, const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    (void)open;
    return (format == ISA_MUBUF || format == ISA_MTBUF) && inst->mods.memory.offset & 6;
}

static bool is_other_opcode(const open_hazard *open, const isa_inst *inst)
{
    return inst->op != open->op;
}

static bool is_f64_fma(const open_hazard *open, const isa_inst *inst)
{
    (void)open;
    return inst->op == v_fma_f64 || inst->op == v_fmac_f64;
}

static bool accumulates_in_place(const open_hazard *open, const isa_inst *inst)
{
    isa_operand c = inst->srcs[isa_info(inst->op)->src_count - 1];
    return c.reg == open->vectors.reg && c.dwords == open->vectors.dwords;
}

static bool accumulates_shifted(const open_hazard *open, const isa_inst *inst)
{
    return !accumulates_in_place(open, inst) && !finish_is_f64_mfma(inst->op);
}

static bool accumulates_shifted_f64(const open_hazard *open, const isa_inst *inst)
{
    return !accumulates_in_place(open, inst) && finish_is_f64_mfma(inst->op);
}

/* On gfx908 the two moves of AGPRs go through the matrix unit. */

static unsigned if_writes_vgpr(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    return inst->defs[0].reg < ISA_AGPR0 ? 2 : 0;
}

static unsigned if_agpr_write_to_sum(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    return inst->op == v_accvgpr_write_b32;
}

static unsigned if_agpr_write(const isa_chip *chip, const isa_inst *inst)
{
    return 3 * if_agpr_write_to_sum(chip, inst);
}

static unsigned if_agpr_read(const isa_chip *chip, const isa_inst *inst)
{
    (void)chip;
    return inst->op == v_accvgpr_read_b32 ? 2 : 0;
}

static unsigned if_agpr_move(const isa_chip *chip, const isa_inst *inst)
{
    return if_agpr_read(chip, inst) | if_agpr_write_to_sum(chip, inst);
}

static bool feeds_matrix_unit(const open_hazard *open, const isa_inst *inst)
{
    (void)open;
    return inst->op == v_accvgpr_write_b32 || isa_info(inst->op)->cycle_class == ISA_CLASS_MFMA;
}

/* Whether the pair fetches the open VGPR and another of the same parity through one port. */
static bool shares_parity(const open_hazard *open, const isa_inst *pair)
{
    for (unsigned slot = 0; slot < 2; slot++) {
        isa_operand x = pair[0].srcs[slot], y = pair[1].srcs[slot];
        if (finish_is_vector(x) && finish_is_vector(y) && (x.reg ^ y.reg) % 2 == 0 &&
            (isa_overlap(x, open->vectors) || isa_overlap(y, open->vectors)))
            return true;
    }
    return false;
}

static bool overtakes_valu(const open_hazard *open, const isa_inst *inst)
{
    return inst->mods.valu.interp.wait_vdst > finish_valus_proven_done(open);
}

/* The table */

enum {
    NO_MARK,
    MARK_SMEM,
    MARK_DS,
    MARK_MEMORY_ACCESS,
    MARK_VGPR_WRITE,
    MARK_EXEC_CHANGE,
    MARK_MASK_UNTIL_READ,
    MARK_MASK_UNTIL_WRITE,
    MARK_SGPR_READ,
    MARK_CALLEE_READ,
    MARK_CALLER_READ,
    MARK_WRITE_BEFORE_MFMA,
    MARK_EXPORT
};

enum {
#define HAZARD(id, name, fault) NAME_##id,
#include "finish/hazard_names.def"
#undef HAZARD
    NAME_COUNT
};

static const finish_rule names[NAME_COUNT] = {
#define HAZARD(id, name, fault) {name, fault},
#include "finish/hazard_names.def"
#undef HAZARD
};

#define T(name) TRAIT(name)
#define VMEM (T(VMEM_LOAD) | T(VMEM_STORE))
#define MEMORY (VMEM | T(DS) | T(EXPORT))
#define LANE_ACCESS (T(LANE_READ) | T(LANE_WRITE))
#define FIRST(traits, role) .first = {traits, ROLE_##role}
#define THEN(traits, role) .then = {traits, ROLE_##role}
#define WAIT_STATES(count) .distance = (count), .unit = UNIT_WAIT_STATES, .cure = CURE_NOPS
#define WAIT_STATES_BY(function) .distance_for = (function), WAIT_STATES(0)
#define WITHIN(count, of) .distance = (count), .unit = UNIT_##of
#define DEPCTR(field) .cure = CURE_DEPCTR, .depctr_field = DEPCTR_##field
#define MARK(on_chips, when, on, ...)                                                              \
    {                                                                                              \
        .conditions = (when), .registers = ON_##on, __VA_ARGS__                                    \
    }
#define RULE(name, on_chips, when, on, ...)                                                        \
    MARK(on_chips, when, on, .about = &names[NAME_##name], __VA_ARGS__)
#define AFTER_BIT(mark) (1u << MARK_##mark)
#define AFTER(mark) .after = AFTER_BIT(mark)

const hazard_rule finish_hazard_rules[] = {
#include "finish/hazard_rules.def"
};

#undef MARK
#define MARK(on_chips, ...) (on_chips)

const uint16_t finish_hazard_rule_chips[] = {
#include "finish/hazard_rules.def"
};

const unsigned finish_hazard_rule_count = COUNT_OF(finish_hazard_rules);

_Static_assert(COUNT_OF(finish_hazard_rules) <= 256, "a row is named by one byte");
