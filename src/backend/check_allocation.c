/* Check an allocation without trusting anything that the allocator worked from.
 *
 * The program is run on symbols: each byte of the registers holds the name of the temporary that
 * last wrote it, and where paths meet only what they agree on remains. Every source must then find
 * its own name in all of its bytes. This needs no liveness and no kill flags. VGPRs are followed
 * twice, once along each CFG, and a write of either kind destroys what the other kind had there.
 *
 * Requires: allocated SSA.
 * Ensures:  nothing changes. A fault ends the compile with WAVEC_INTERNAL_ERROR.
 * Cost:     blocks times registers, and walks until the loops have settled.
 */
#include "backend/backend.h"
#include "backend/liveness.h"
#include "backend/subdword.h"
#include "mir/build.h"
#include "mir/text.h"

typedef struct checker {
    const mir_program *program;
    uint32_t sizes[MIR_CFG_COUNT];
    /* Linear: a name for each SGPR, then for each VGPR. Logical: one for each byte of the VGPRs. */
    uint32_t *names[MIR_CFG_COUNT];
    uint32_t **at_exit[MIR_CFG_COUNT]; /* by block; null until it has been run */
    uint16_t *homes;                   /* by temporary */
    uint32_t block;
    const mir_inst *inst;
    bool reports;
} checker;

static void require(const checker *c, bool holds, const mir_operand *operand, const char *fault)
{
    if (holds)
        return;
    text culprit = {.arena = c->program->scratch};
    mir_print_inst(c->program, c->inst, &culprit);
    fail_with(c->program->arena->failure, WAVEC_INTERNAL_ERROR,
              "bad allocation in b%u: %%%u %s: %s", c->block, operand->value, fault,
              text_string(&culprit));
}

static bool is_allocated(const mir_operand *operand)
{
    return mir_is_temp(*operand) && operand->bank != MIR_SCC;
}

/* Rules for one instruction */

static void check_place(const checker *c, const mir_operand *operand)
{
    const mir_program *program = c->program;
    unsigned first = operand->reg / 4, dwords = mir_dwords(*operand), alignment = 1;
    if (mir_is_vgpr(*operand)) {
        require(c,
                first >= ISA_VGPR0 && first + dwords <= ISA_VGPR0 + (unsigned)program->used.vgprs,
                operand, "is outside the VGPRs in use");
        alignment = dwords > 1 && program->launch.chip->aligns_vgpr_tuples ? 2 : 1;
    } else {
        bool is_special = (first >= ISA_VCC && first + dwords <= ISA_VCC_HI + 1) ||
                          (operand->fixed && first > ISA_VCC_HI) ||
                          (first == ISA_M0 && dwords == 1);
        require(c, is_special || first + dwords <= program->used.sgprs, operand,
                "is outside the SGPRs in use");
        alignment = dwords > 2 ? 4 : dwords;
    }
    require(c, operand->reg % (operand->bytes > 2 ? 4 * alignment : operand->bytes) == 0, operand,
            "is misaligned");
}

/* In bytes: what writing the def destroys. */
static unsigned first_written(const mir_operand *def)
{
    return def->late ? def->reg : def->reg & ~3u;
}

static unsigned end_of_written(const mir_operand *def)
{
    return def->late ? def->reg + def->bytes : (def->reg + def->bytes + 3u) & ~3u;
}

static bool overwrites(const mir_operand *def, const mir_operand *other)
{
    return (mir_is_temp(*def) || def->kind == MIR_REGISTER) && mir_is_temp(*other) &&
           first_written(def) < other->reg + other->bytes && other->reg < end_of_written(def);
}

static void check_rules(const checker *c)
{
    const mir_inst *inst = c->inst;
    const isa_chip *chip = c->program->launch.chip;
    MIR_EACH_DEF (def, inst) {
        if (!is_allocated(def))
            continue;
        check_place(c, def);
        c->homes[def->value] = def->reg;
        require(c,
                !backend_is_inside_dword(def, true) || backend_can_write_exactly(chip, inst, def),
                def, "cannot be written there");
    }
    MIR_EACH_SRC (src, inst) {
        if (!is_allocated(src))
            continue;
        check_place(c, src);
        require(c, src->reg % 4 == 0 || backend_can_read_at(chip, inst, src, src->reg % 4), src,
                "cannot be read there");
        for (unsigned i = 0; i < inst->def_count && src->late; i++)
            require(c, !overwrites(&mir_defs(inst)[i], src), src, "is late but overlaps a def");
    }
    const mir_operand *tied = backend_tied_source(inst);
    require(c, !tied || (mir_is_temp(*tied) && tied->reg == mir_defs(inst)->reg), mir_defs(inst),
            "is not where its tied source is");
}

/* The symbolic run */

static bool holds(const checker *c, uint32_t *const names[MIR_CFG_COUNT], const mir_operand *value)
{
    bool is_logical = value->bank == MIR_VGPR;
    const uint32_t *name = is_logical ? &names[MIR_LOGICAL][value->reg - ISA_VGPR0 * 4]
                                      : &names[MIR_LINEAR][value->reg / 4];
    for (unsigned i = 0; i < (is_logical ? value->bytes : mir_dwords(*value)); i++) {
        if (name[i] != value->value)
            return false;
    }
    return value->reg == c->homes[value->value];
}

static void destroy(const checker *c, const mir_operand *def)
{
    if ((!mir_is_temp(*def) && def->kind != MIR_REGISTER) || def->reg / 4 >= c->sizes[MIR_LINEAR])
        return;
    for (unsigned byte = first_written(def); byte < end_of_written(def); byte++) {
        c->names[MIR_LINEAR][byte / 4] = 0;
        if (byte >= ISA_VGPR0 * 4)
            c->names[MIR_LOGICAL][byte - ISA_VGPR0 * 4] = 0;
    }
}

static void define(const checker *c, const mir_operand *def)
{
    for (unsigned byte = def->reg; is_allocated(def) && byte < def->reg + def->bytes; byte++) {
        if (def->bank == MIR_VGPR)
            c->names[MIR_LOGICAL][byte - ISA_VGPR0 * 4] = def->value;
        else
            c->names[MIR_LINEAR][byte / 4] = def->value;
    }
}

/* The defs of `count` instructions, which are written at once. */
static void run_defs(checker *c, mir_inst *const *insts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        MIR_EACH_DEF (def, insts[i])
            destroy(c, def);
    }
    for (uint32_t i = 0; i < count; i++) {
        MIR_EACH_DEF (def, insts[i])
            define(c, def);
    }
    for (uint32_t i = 0; i < count && c->reports; i++) {
        c->inst = insts[i];
        MIR_EACH_DEF (def, insts[i])
            require(c, !is_allocated(def) || holds(c, c->names, def), def, "overlaps another def");
    }
}

/* Each phi may become a copy by itself, so it is not enough that all are written at once. */
static void check_phi_def(const checker *c, const mir_operand *def)
{
    for (unsigned byte = first_written(def); def->bank == MIR_VGPR && byte < end_of_written(def);
         byte++) {
        uint32_t name = c->names[MIR_LOGICAL][byte - ISA_VGPR0 * 4];
        require(c, !name || name == def->value, def, "may overwrite another phi");
    }
}

static void check_phi_sources(const checker *c, const mir_block *block)
{
    const u32_array *preds = mir_preds(block, mir_cfg_of_phi(c->inst));
    for (uint32_t edge = 0; edge < preds->count; edge++) {
        const mir_operand *src = &mir_srcs(c->inst)[edge];
        uint32_t *const names[] = {c->at_exit[MIR_LINEAR][preds->items[edge]],
                                   c->at_exit[MIR_LOGICAL][preds->items[edge]]};
        require(c, !is_allocated(src) || holds(c, names, src), src, "is lost before the edge");
    }
}

static void meet(const checker *c, const mir_block *block, mir_cfg cfg)
{
    uint32_t *names = c->names[cfg];
    bool first = true;
    memset(names, 0, sizeof *names * c->sizes[cfg]);
    ARRAY_EACH (const uint32_t, pred, mir_preds(block, cfg)) {
        const uint32_t *theirs = c->at_exit[cfg][*pred];
        for (uint32_t i = 0; theirs && i < c->sizes[cfg]; i++)
            names[i] = first || names[i] == theirs[i] ? theirs[i] : 0;
        first &= !theirs;
    }
}

/* Returns whether the state at the exit has changed. */
static bool record_exit(const checker *c, mir_cfg cfg)
{
    uint32_t **exit = &c->at_exit[cfg][c->block];
    size_t size = sizeof **exit * c->sizes[cfg];
    if (*exit && !memcmp(*exit, c->names[cfg], size))
        return false;
    if (!*exit)
        *exit = arena_alloc(c->program->scratch, size);
    memcpy(*exit, c->names[cfg], size);
    return true;
}

static bool run_block(checker *c)
{
    const mir_block *block = &c->program->blocks.items[c->block];
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        meet(c, block, cfg);

    uint32_t phi_count = mir_phi_count(block);
    run_defs(c, block->insts.items, phi_count);
    for (uint32_t i = 0; i < phi_count && c->reports; i++) {
        c->inst = block->insts.items[i];
        check_phi_def(c, mir_defs(c->inst));
        check_phi_sources(c, block);
    }
    for (uint32_t i = phi_count; i < block->insts.count; i++) {
        c->inst = block->insts.items[i];
        MIR_EACH_SRC (src, c->inst)
            require(c, !c->reports || !is_allocated(src) || holds(c, c->names, src), src,
                    "is not in its register");
        run_defs(c, &block->insts.items[i], 1);
    }

    bool changed = false;
    for (mir_cfg cfg = 0; cfg < mir_cfg_count(block); cfg++)
        changed |= record_exit(c, cfg);
    return changed;
}

static bool run_program(checker *c)
{
    bool changed = false;
    for (c->block = 0; c->block < c->program->blocks.count; c->block++)
        changed |= run_block(c);
    return changed;
}

void backend_check_allocation(const mir_program *program)
{
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    checker c = {.program = program,
                 .sizes = {[MIR_LINEAR] = ISA_VGPR0 + program->used.vgprs,
                           [MIR_LOGICAL] = 4 * program->used.vgprs},
                 .homes = ARENA_ZEROED(scratch, uint16_t, program->temps.count)};
    for (mir_cfg cfg = 0; cfg < MIR_CFG_COUNT; cfg++) {
        c.names[cfg] = ARENA_NEW(scratch, uint32_t, c.sizes[cfg]);
        c.at_exit[cfg] = ARENA_ZEROED(scratch, uint32_t *, program->blocks.count);
    }
    for (c.block = 0; c.block < program->blocks.count; c.block++) {
        ARRAY_EACH (mir_inst *const, inst, &program->blocks.items[c.block].insts) {
            c.inst = *inst;
            check_rules(&c);
        }
    }
    while (run_program(&c))
        continue;
    c.reports = true;
    run_program(&c);
    arena_restore(scratch, mark);
}
