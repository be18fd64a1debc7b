/* Fold instructions into those that read their results.
 *
 * Selection emits one simple instruction at a time, but the hardware does much in passing: it reads
 * constants and SGPRs, changes signs, picks bytes and halves, and has many three-source operations.
 * A first walk counts uses. A forward walk then simplifies each instruction by looking at the
 * producers of its sources, which it has already simplified. A backward walk adds the encodings
 * that would have stood in the way of those rules (SDWA, opsel, DPP, mixed precision) and drops
 * what has lost its last use. The rules are in the other files of this folder.
 *
 * Requires: SSA without boolean phis, before the exec mask is inserted.
 * Ensures:  every instruction is still legal, and none has been left unused.
 * Cost:     three walks; a rule looks back through a bounded number of producers.
 */
#include "backend/backend.h"
#include "backend/combine/combiner.h"

static bool is_addition(const mir_inst *inst)
{
    switch (inst->op) {
    case v_add_f16:
    case v_add_f32:
    case v_add_f64:
    case v_sub_f16:
    case v_sub_f32:
    case v_subrev_f16:
    case v_subrev_f32:
    case v_pk_add_f16: return !(inst->flags & MIR_EXACT);
    case v_add_nc_u32:
    case s_add_u32:
    case s_add_i32: return true;
    default: return false;
    }
}

static void count_uses(combiner *c, mir_inst *inst, uint32_t block)
{
    c->converts_halves |= inst->op == v_cvt_f32_f16 || inst->op == v_cvt_f16_f32;
    MIR_EACH_DEF (def, inst) {
        if (mir_is_temp(*def)) {
            facts_of(c, *def)->def = inst;
            facts_of(c, *def)->block = block;
        }
    }
    bool adds = is_addition(inst);
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src)) {
            value_facts *facts = facts_of(c, *src);
            facts->uses++;
            facts->not_only_added |= !adds;
        }
    }
}

static inline void follow_aliases(const combiner *c, const mir_inst *inst)
{
    if (!c->has_aliases)
        return;
    MIR_EACH_SRC (src, inst) {
        while (mir_is_temp(*src) && facts_of(c, *src)->alias)
            src->value = facts_of(c, *src)->alias;
    }
}

static inline void simplify_alu_sources(combiner *c)
{
    for (unsigned slot = 0; slot < c->inst->src_count; slot++) {
        switch (combine_op_of(c, combine_src(c, slot))) {
        case v_xor_b32:
        case v_and_b32:
        case s_xor_b32:
        case s_and_b32:
            combine_sign_change(c, slot);
            if (combine_op_of(c, combine_src(c, slot)) == p_copy)
                combine_propagate(c, slot);
            break;
        case p_copy: combine_propagate(c, slot); break;
        default: break;
        }
    }
}

static void simplify_valu(combiner *c, const isa_op_info *info)
{
    simplify_alu_sources(c);
    if (c->inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8))
        return;
    if (info->format == ISA_VOPC) {
        if (mir_is_temp(mir_defs(c->inst)[0]))
            facts_of(c, mir_defs(c->inst)[0])->within_exec = true;
    } else if (c->inst->op == v_cndmask_b32 || c->inst->op == v_cndmask_b16) {
        combine_select(c);
    } else if (info->properties & ISA_SRC_MODS) {
        combine_float(c);
    } else {
        combine_integer(c);
    }
}

static void simplify(combiner *c)
{
    const isa_op_info *info = mir_info(c->inst->op);
    if (c->lds_count && info->properties & (ISA_SIDE_EFFECT | ISA_ATOMIC))
        c->lds_count = 0;
    if (c->inst->def_count + c->inst->src_count > MAX_DRAFT_OPERANDS)
        return;
    if (info->format == ISA_PSEUDO) {
        if (c->inst->op == p_zext || c->inst->op == p_sext)
            combine_extension(c);
        else
            combine_move(c);
    } else if (isa_format_is_salu(info->format)) {
        simplify_alu_sources(c);
        combine_scalar(c);
    } else if (info->format >= ISA_VOP1 && info->format <= ISA_VOP3P) {
        simplify_valu(c, info);
    } else if (info->properties & (ISA_LOAD | ISA_STORE | ISA_ATOMIC)) {
        combine_address(c);
        combine_lds_pair(c);
    }
}

static void walk_forward(combiner *c, const mir_block *block)
{
    c->lds_count = c->in_scc = 0;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        c->inst = block->insts.items[i];
        if (!mir_is_phi(c->inst)) {
            follow_aliases(c, c->inst);
            simplify(c);
        }
        if (!c->inst->op)
            continue;
        ARRAY_PUSH(c->program->scratch, &c->stream, c->inst);
        if (mir_has_property(c->inst, ISA_WRITES_SCC))
            c->in_scc = mir_defs(c->inst)[c->inst->def_count - 1].value;
        else if (mir_has_property(c->inst, ISA_SIDE_EFFECT))
            c->in_scc = 0;
    }
}

static void simplify_phis(combiner *c, const mir_block *block)
{
    for (uint32_t i = 0; i < block->insts.count && mir_is_phi(block->insts.items[i]); i++) {
        c->inst = block->insts.items[i];
        follow_aliases(c, c->inst);
        combine_phi(c);
    }
}

/* Whether a reader might get the same by SDWA or opsel. */
static inline bool rearranges_bytes(const mir_inst *inst)
{
    switch (inst->op) {
    case p_concat: return mir_defs(inst)[0].bytes <= 4;
    case p_extract:
    case p_zext:
    case p_sext:
    case v_and_b32:
    case v_lshrrev_b32:
    case v_ashrrev_i32:
    case v_bfe_u32:
    case v_bfe_i32: return true;
    default: return false;
    }
}

static void choose_encoding(combiner *c)
{
    const isa_op_info *info = mir_info(c->inst->op);
    if (c->inst->op == p_extract)
        combine_halves(c);
    if (info->properties & ISA_STORE)
        combine_subdword_store(c);
    if (info->format < ISA_VOP1 || info->format > ISA_VOP3P)
        return;
    if (c->converts_halves && info->properties & ISA_SRC_MODS)
        combine_mixed_precision(c);
    for (unsigned slot = 0; slot < c->inst->src_count; slot++) {
        mir_operand src = combine_src(c, slot);
        if (combine_op_of(c, src) == v_mov_b32)
            combine_dpp(c, slot);
        else if (mir_is_temp(src) && rearranges_bytes(facts_of(c, src)->def))
            combine_subdword_source(c, slot);
    }
}

/* Shaders that only compute with whole floats give the backward walk nothing to look for. */
static bool may_gain_encodings(const combiner *c)
{
    if (c->converts_halves || c->followers.count)
        return true;
    ARRAY_EACH (mir_inst *const, inst, &c->stream) {
        if ((*inst)->op == v_mov_b32 || rearranges_bytes(*inst))
            return true;
    }
    return false;
}

/* The pieces that follow a def get smaller, so this does not go deep. */
static void push_followers(combiner *c, const mir_inst *inst, mir_inst_array *reversed)
{
    for (unsigned i = inst->def_count; i--;) {
        mir_operand def = mir_defs(inst)[i];
        uint32_t index = mir_is_temp(def) ? facts_of(c, def)->follower : 0;
        if (index && c->followers.items[index - 1]->op) {
            push_followers(c, c->followers.items[index - 1], reversed);
            ARRAY_PUSH(c->program->scratch, reversed, c->followers.items[index - 1]);
        }
    }
}

/* Rebuilds the block from its part of the stream, which is the end. */
static void walk_backward(combiner *c, mir_block *block, uint32_t start, mir_inst_array *reversed)
{
    mir_inst **insts = c->stream.items + start;
    uint32_t count = c->stream.count - start, phi_count = mir_phi_count(block);
    c->stream.count = start;
    reversed->count = 0;
    ARRAY_RESERVE(c->program->scratch, reversed, count);
    for (uint32_t i = count; i-- > phi_count;) {
        c->inst = insts[i];
        if (!c->inst->op)
            continue;
        if (c->followers.count)
            push_followers(c, c->inst, reversed);
        choose_encoding(c);
        ARRAY_PUSH(c->program->scratch, reversed, c->inst);
    }
    for (uint32_t i = phi_count; i--;)
        push_followers(c, insts[i], reversed);

    block->insts.count = phi_count;
    ARRAY_RESERVE(c->program->arena, &block->insts, reversed->count);
    mir_inst **out = block->insts.items + phi_count;
    for (uint32_t i = reversed->count; i--;) {
        *out = reversed->items[i];
        out += (*out)->op != isa_no_op;
    }
    block->insts.count = (uint32_t)(out - block->insts.items);
}

/* The same, with nothing to add. */
static void take_from_stream(combiner *c, mir_block *block, uint32_t start)
{
    block->insts.count = 0;
    ARRAY_RESERVE(c->program->arena, &block->insts, c->stream.count - start);
    mir_inst **out = block->insts.items, **end = c->stream.items + c->stream.count;
    for (mir_inst **at = c->stream.items + start; at != end; at++) {
        *out = *at;
        out += (*at)->op != isa_no_op;
    }
    block->insts.count = (uint32_t)(out - block->insts.items);
    c->stream.count = start;
}

static combiner start_combiner(mir_program *program)
{
    arena *scratch = program->scratch;
    combiner c = {
        .program = program,
        .chip = program->launch.chip,
        .scopes = backend_find_scopes(program),
        .draft = arena_alloc(scratch, sizeof(mir_inst) + sizeof(mir_operand) * MAX_DRAFT_OPERANDS),
    };
    ARRAY_RESERVE(scratch, &c.values, program->temps.count + program->temps.count / 2);
    c.values.count = program->temps.count;
    memset(c.values.items, 0, sizeof *c.values.items * c.values.count);
    uint32_t inst_count = 0;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_inst_array *insts = &program->blocks.items[index].insts;
        for (uint32_t i = 0; i < insts->count; i++)
            count_uses(&c, insts->items[i], index);
        inst_count += insts->count;
    }
    ARRAY_RESERVE(scratch, &c.stream, inst_count);
    return c;
}

void backend_combine(mir_program *program)
{
    arena_mark mark = arena_save(program->scratch);
    combiner c = start_combiner(program);
    mir_block *blocks = program->blocks.items;
    uint32_t *starts = ARENA_NEW(program->scratch, uint32_t, program->blocks.count);
    for (c.block = 0; c.block < program->blocks.count; c.block++) {
        starts[c.block] = c.stream.count;
        walk_forward(&c, &blocks[c.block]);
    }
    for (c.block = 0; c.block < program->blocks.count; c.block++)
        simplify_phis(&c, &blocks[c.block]);
    mir_inst_array reversed = {0};
    for (bool may_gain = may_gain_encodings(&c); c.block--;) {
        if (may_gain)
            walk_backward(&c, &blocks[c.block], starts[c.block], &reversed);
        else
            take_from_stream(&c, &blocks[c.block], starts[c.block]);
    }
    arena_restore(program->scratch, mark);
}
