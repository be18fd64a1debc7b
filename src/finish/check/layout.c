/* Findings that no inserted instruction cures: code that the analyses cannot follow, and faults in
 * how the instructions lie. */
#include "finish/check/check.h"

#include "finish/kinds.h"

static const finish_rule indirect_jump = {"indirect-jump", "goes to code that cannot be followed"};
static const finish_rule unknown_word = {"unknown-word", "is no instruction of this chip"};
static const finish_rule runs_off_end = {"runs-off-end", "is followed by no more code"};
static const finish_rule branch_offset = {
    "branch-offset", "has the offset 0x3f, at which this chip's branches misbehave"};
static const finish_rule nsa_in_clause = {"nsa-in-clause", "uses NSA inside a clause"};
static const finish_rule prefetch_hang = {"prefetch-hang", "can hang this chip"};

static void report(const code_program *code, finding_kind kind, const finish_rule *rule,
                   finish_site site, finding_array *out)
{
    ARRAY_PUSH(code->arena, out, (finish_finding){kind, {.rule = rule}, .site = site});
}

static bool cannot_be_followed(const isa_inst *inst, const finish_options *options)
{
    switch (inst->op) {
    case s_setpc_b64: return !options->is_callee;
    case p_data:
    case s_cbranch_i_fork:
    case s_cbranch_g_fork:
    case s_cbranch_join:
    case s_subvector_loop_begin:
    case s_subvector_loop_end: return true;
    default: return finish_has(inst, ISA_BRANCH) && inst->mods.target == ISA_NO_TARGET;
    }
}

static void check_block(const code_program *code, const finish_options *options, uint32_t block,
                        finding_array *out)
{
    const isa_chip *chip = code->launch.chip;
    const isa_inst_array *insts = &code->blocks.items[block].insts;
    uint32_t clause_end = 0;

    for (finish_site site = {block, 0}; site.index < insts->count; site.index++) {
        const isa_inst *inst = &insts->items[site.index];
        if (cannot_be_followed(inst, options))
            report(code, FINDING_UNFOLLOWED, inst->op == p_data ? &unknown_word : &indirect_jump,
                   site, out);
        if (chip->generation != GFX10_1)
            continue;
        if (inst->op == s_clause)
            clause_end = site.index + 2 + (inst->mods.imm & 63);
        else if (site.index < clause_end && finish_nsa_dwords(chip, inst))
            report(code, FINDING_FAULT, &nsa_in_clause, site, out);
        else if (finish_has(inst, ISA_BRANCH) && inst->mods.imm == 0x3f &&
                 chip->has_branch_0x3f_bug)
            report(code, FINDING_FAULT, &branch_offset, site, out);
        else if (inst->op == s_set_inst_prefetch_distance && options->strict)
            report(code, FINDING_FAULT, &prefetch_hang, site, out);
    }
}

/* Padding and labels after the last path's end are not code. */
static void check_end(const code_program *code, finding_array *out)
{
    for (uint32_t block = code->blocks.count; block-- > 0;) {
        const isa_inst_array *insts = &code->blocks.items[block].insts;
        for (uint32_t index = insts->count; index-- > 0;) {
            const isa_inst *inst = &insts->items[index];
            if (inst->op == s_nop || inst->op == s_code_end)
                continue;
            if (!finish_has(inst, ISA_ENDS_PATH) && inst->op != s_trap)
                report(code, FINDING_UNFOLLOWED, &runs_off_end,
                       (finish_site){block, index - (inst->encoding == ISA_AS_VOPD_Y)}, out);
            return;
        }
    }
}

void finish_check_layout(const code_program *code, const finish_options *options,
                         finding_array *out)
{
    for (uint32_t block = 0; block < code->blocks.count; block++)
        check_block(code, options, block, out);
    check_end(code, out);
}
