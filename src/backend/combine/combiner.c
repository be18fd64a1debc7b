/* The combiner's bookkeeping: producers, use counts and the draft. */
#include "backend/combine/combiner.h"

mir_inst *combine_producer(const combiner *c, mir_operand temp)
{
    if (!mir_is_temp(temp))
        return NULL;
    const value_facts *facts = facts_of(c, temp);
    mir_inst *producer = facts->def;
    if (!is_same_temp(mir_defs(producer)[0], temp))
        return NULL;
    MIR_EACH_SRC (src, producer) {
        bool is_scalar = mir_is_temp(*src) && src->bank != MIR_VGPR;
        if (src->fixed || src->bank == MIR_LINEAR_VGPR ||
            (is_scalar && !scope_reaches_wave(&c->scopes, facts->block, c->block)))
            return NULL;
    }
    return producer;
}

bool combine_only_result_is_used(const combiner *c, const mir_inst *inst)
{
    for (unsigned i = 1; i < inst->def_count; i++) {
        mir_operand def = mir_defs(inst)[i];
        if (def.kind == MIR_REGISTER || (mir_is_temp(def) && facts_of(c, def)->uses))
            return false;
    }
    return true;
}

static mir_inst *foldable_producer(const combiner *c, mir_operand temp)
{
    const mir_block *blocks = c->program->blocks.items;
    mir_inst *producer = combine_producer(c, temp);
    if (!producer || blocks[facts_of(c, temp)->block].loop_depth < blocks[c->block].loop_depth)
        return NULL;
    return combine_only_result_is_used(c, producer) ? producer : NULL;
}

mir_inst *combine_sole_producer(const combiner *c, mir_operand temp)
{
    return mir_is_temp(temp) && facts_of(c, temp)->uses == 1 ? foldable_producer(c, temp) : NULL;
}

mir_inst *combine_summand_producer(const combiner *c, mir_operand temp)
{
    enum { MAX_SUMS = 4 }; /* each is longer than it was, and keeps more values alive */
    if (!mir_is_temp(temp))
        return NULL;
    const value_facts *facts = facts_of(c, temp);
    bool all_fold = facts->uses == 1 || (!facts->not_only_added && facts->uses <= MAX_SUMS);
    return all_fold ? foldable_producer(c, temp) : NULL;
}

const mir_inst *combine_plain_producer(const combiner *c, mir_operand temp, mir_op op)
{
    const mir_inst *producer = combine_op_of(c, temp) == op ? combine_sole_producer(c, temp) : NULL;
    return producer && is_plain(producer) ? producer : NULL;
}

static bool is_unused(const combiner *c, const mir_inst *inst)
{
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def) && facts_of(c, *def)->uses)
            return false;
    }
    return !mir_is_phi(inst) && !mir_has_effect(inst);
}

void combine_add_use(combiner *c, mir_operand operand)
{
    if (mir_is_temp(operand))
        facts_of(c, operand)->uses++;
}

/* Whether that was the last use of its producer. */
static bool drop_one_use(const combiner *c, mir_operand operand)
{
    if (!mir_is_temp(operand))
        return false;
    value_facts *facts = facts_of(c, operand);
    return !--facts->uses && is_unused(c, facts->def);
}

void combine_remove(combiner *c, mir_inst *inst)
{
    for (;;) {
        inst->op = isa_no_op;
        MIR_EACH_SRC (src, inst) {
            if (drop_one_use(c, *src))
                ARRAY_PUSH(c->program->scratch, &c->dying, facts_of(c, *src)->def);
        }
        if (!c->dying.count)
            return;
        inst = c->dying.items[--c->dying.count];
    }
}

void combine_drop_use(combiner *c, mir_operand operand)
{
    if (drop_one_use(c, operand))
        combine_remove(c, facts_of(c, operand)->def);
}

void combine_alias(combiner *c, mir_operand def, mir_operand temp)
{
    value_facts *from = facts_of(c, def), *to = facts_of(c, temp);
    to->uses += from->uses;
    to->not_only_added |= from->not_only_added;
    from->uses = 0;
    from->alias = temp.value;
    c->has_aliases = true;
    if (is_unused(c, from->def))
        combine_remove(c, from->def);
}

mir_operand combine_new_temp(combiner *c, mir_bank bank, unsigned bytes)
{
    ARRAY_PUSH(c->program->scratch, &c->values, (value_facts){0});
    return mir_new_temp(c->program, bank, bytes);
}

void combine_adopt(combiner *c, mir_inst *inst, uint32_t block)
{
    MIR_EACH_SRC (src, inst)
        combine_add_use(c, *src);
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def)) {
            facts_of(c, *def)->def = inst;
            facts_of(c, *def)->block = block;
        }
    }
}

void combine_insert(combiner *c, mir_inst *inst)
{
    inst->line = c->inst->line;
    combine_adopt(c, inst, c->block);
    ARRAY_PUSH(c->program->scratch, &c->stream, inst);
}

void combine_widen_def(combiner *c, mir_inst *inst, mir_operand wide, mir_op op, mir_list pieces)
{
    mir_inst *follower = mir_make(c->program, op, pieces, MIR_LIST(wide));
    follower->line = inst->line;
    ARRAY_PUSH(c->program->scratch, &c->followers, follower);
    value_facts *facts = facts_of(c, wide);
    facts->def = inst;
    facts->block = facts_of(c, mir_defs(inst)[0])->block;
    facts->follower = c->followers.count;
    mir_defs(inst)[0] = wide;
    combine_adopt(c, follower, facts->block);
}

static void copy_inst(mir_inst *to, const mir_inst *from)
{
    *to = *from;
    for (unsigned i = 0; i < from->def_count + from->src_count; i++)
        to->operands[i] = from->operands[i];
}

mir_inst *combine_edit(combiner *c)
{
    copy_inst(c->draft, c->inst);
    return c->draft;
}

mir_inst *combine_begin(combiner *c, mir_op op, mir_list srcs)
{
    const isa_op_info *info = mir_info(op);
    bool writes_scc = info->properties & ISA_WRITES_SCC;
    mir_inst *draft = c->draft;
    *draft = (mir_inst){
        .op = (uint16_t)op,
        .flags = c->inst->flags & (MIR_EXACT | MIR_KEEP_SPECIAL),
        .def_count = info->format == ISA_PSEUDO ? 1 : info->def_count + writes_scc,
        .src_count = (uint16_t)srcs.count,
        .line = c->inst->line,
    };
    for (unsigned i = 0; i < draft->def_count; i++)
        mir_defs(draft)[i] = i < c->inst->def_count ? mir_defs(c->inst)[i] : mir_unused();
    for (unsigned i = 0; i < srcs.count; i++)
        mir_srcs(draft)[i] = srcs.items[i];
    return draft;
}

static void install_draft(combiner *c)
{
    mir_inst *old = c->inst, *draft = c->draft;
    MIR_EACH_SRC (src, draft)
        combine_add_use(c, *src);
    MIR_EACH_SRC (src, old)
        combine_drop_use(c, *src);
    if (draft->def_count + draft->src_count > old->def_count + old->src_count)
        c->inst = mir_new_inst(c->program, draft->op, draft->def_count, draft->src_count);
    copy_inst(c->inst, draft);
    MIR_EACH_DEF (def, draft) {
        if (mir_is_temp(*def)) {
            facts_of(c, *def)->def = c->inst;
            facts_of(c, *def)->block = c->block;
        }
    }
}

bool combine_commit(combiner *c)
{
    const mir_inst *draft = c->draft;
    if (draft->op < ISA_OP_COUNT &&
        !(isa_has_op(c->chip, draft->op) && mir_sources_are_legal(c->chip, draft)))
        return false;
    install_draft(c);
    return true;
}

bool combine_commit_with_carry(combiner *c)
{
    mir_defs(c->draft)[1] = combine_new_temp(c, MIR_SGPR, mir_mask_bytes(c->program));
    return combine_commit(c);
}

static mir_operand constant_in_sgpr(combiner *c, uint32_t value)
{
    uint32_t *recent = &c->constants[value * 0x9e3779b9u / (UINT32_MAX / RECENT_CONSTANTS + 1)];
    const value_facts *facts = &c->values.items[*recent];
    if (*recent && facts->block == c->block && facts->def->op == p_copy &&
        is_constant(mir_srcs(facts->def)[0], value))
        return mir_temp(c->program, *recent);
    mir_operand sgpr = combine_new_temp(c, MIR_SGPR, 4);
    combine_insert(c, mir_make(c->program, p_copy, MIR_LIST(sgpr), MIR_LIST(mir_u32(value))));
    *recent = sgpr.value;
    return sgpr;
}

bool combine_commit_fused(combiner *c)
{
    if (combine_commit(c))
        return true;
    if (!isa_has_op(c->chip, c->draft->op))
        return false;
    MIR_EACH_SRC (src, c->draft) {
        mir_operand constant = *src;
        if (constant.kind != MIR_CONST || constant.bytes > 4)
            continue;
        *src = mir_register(ISA_TTMP0, 4); /* any SGPR that the others are not */
        if (mir_sources_are_legal(c->chip, c->draft)) {
            *src = constant_in_sgpr(c, constant.value);
            install_draft(c);
            return true;
        }
        *src = constant;
    }
    return false;
}

static uint8_t swap_low_bits(uint8_t mask)
{
    return (uint8_t)((mask & ~3u) | (mask & 1u) << 1 | (mask >> 1 & 1u));
}

bool combine_swap_sources(combiner *c)
{
    mir_inst *draft = c->draft;
    isa_op swapped = mir_info(draft->op)->swapped;
    if (!swapped || !isa_has_op(c->chip, swapped))
        return false;
    mir_operand first = mir_srcs(draft)[0];
    mir_srcs(draft)[0] = mir_srcs(draft)[1];
    mir_srcs(draft)[1] = first;
    isa_valu_mods *mods = &draft->mods.valu;
    mods->neg = swap_low_bits(mods->neg);
    mods->abs = swap_low_bits(mods->abs);
    mods->opsel = swap_low_bits(mods->opsel);
    mods->opsel_hi = swap_low_bits(mods->opsel_hi);
    draft->op = (uint16_t)swapped;
    return true;
}
