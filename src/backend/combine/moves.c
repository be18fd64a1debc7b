/* Combiner rules for copies, and for the pieces of vectors. */
#include "backend/combine/combiner.h"

/* What a temporary is a copy of, if that can be read here; or else unused. */
static mir_operand copied_source(const combiner *c, mir_operand temp)
{
    if (combine_op_of(c, temp) != p_copy || temp.bank == MIR_LINEAR_VGPR)
        return mir_unused();
    const mir_inst *copy = combine_producer(c, temp);
    return copy && copy->def_count == 1 ? mir_srcs(copy)[0] : mir_unused();
}

void combine_propagate(combiner *c, unsigned slot)
{
    mir_operand src = combine_src(c, slot), original = copied_source(c, src);
    if (src.fixed || !(mir_is_temp(original) || mir_is_const(original)))
        return;
    const isa_op_info *info = mir_info(c->inst->op);
    if (slot >= info->src_count || (info->properties & ISA_TIED && slot + 1 == info->src_count))
        return;
    /* What an inline constant gives in the upper half varies, and opsel cannot reach an SGPR's. */
    bool is_packed = info->src_types[slot] == ISA_PK_F16 || info->src_types[slot] == ISA_PK_B16 ||
                     info->src_types[slot] == ISA_PK_F32;
    if (is_packed ? mir_is_const(original)
                  : (c->inst->mods.valu.opsel | c->inst->mods.valu.opsel_hi) >> slot & 1)
        return;
    if (mir_is_const(original) && original.bytes > isa_type_bytes(info->src_types[slot], 64))
        return;
    original.late = src.late && mir_is_temp(original);
    mir_srcs(combine_edit(c))[slot] = original;
    combine_commit(c);
}

static void replace_source(combiner *c, mir_operand *src, mir_operand better)
{
    mir_operand old = *src;
    *src = better;
    combine_add_use(c, better);
    combine_drop_use(c, old);
}

/* A move takes any source, so it can skip the copy that brought a constant or an SGPR. */
static void skip_copy(combiner *c, mir_operand *src)
{
    mir_operand original = copied_source(c, *src);
    if (!src->fixed && original.bytes == src->bytes)
        replace_source(c, src, original);
}

void combine_phi(combiner *c)
{
    uint32_t block = c->block;
    const mir_block *join = &c->program->blocks.items[block];
    const u32_array *preds = c->inst->op == p_phi ? &join->logical_preds : &join->linear_preds;
    for (unsigned i = 0; i < c->inst->src_count && c->inst->op != p_bool_phi; i++) {
        c->block = preds->items[i];
        skip_copy(c, &mir_srcs(c->inst)[i]);
    }
    c->block = block;
}

static void simplify_copy(combiner *c)
{
    if (c->inst->def_count != 1)
        return;
    skip_copy(c, &mir_srcs(c->inst)[0]);
    mir_operand def = mir_defs(c->inst)[0], src = combine_src(c, 0);
    if (mir_is_temp(def) && mir_is_temp(src) && !def.fixed && !src.fixed && def.bank == src.bank &&
        def.bytes == src.bytes && def.bank != MIR_LINEAR_VGPR)
        combine_alias(c, def, src);
}

static void become_copy(combiner *c, mir_operand src)
{
    combine_begin(c, p_copy, MIR_LIST(src));
    combine_commit(c);
    simplify_copy(c);
}

/* Makes the current instruction give the bytes of `whole` from `offset` on. True if it is then a
 * p_extract. */
static bool become_piece_of(combiner *c, mir_operand whole, unsigned offset)
{
    mir_operand def = mir_defs(c->inst)[0];
    if (whole.kind == MIR_UNDEF) {
        become_copy(c, mir_undef(def.bank, def.bytes));
    } else if (def.bytes == whole.bytes) {
        become_copy(c, whole);
    } else if (mir_is_const(whole)) {
        become_copy(c, mir_const(def.bytes, (uint32_t)(mir_const_bits(whole) >> offset * 8)));
    } else if (whole.bank == MIR_SGPR && def.bytes % 4) {
        if (!offset)
            become_copy(c, whole);
    } else {
        combine_begin(c, p_extract, MIR_LIST(whole))->mods.imm = offset;
        return combine_commit(c);
    }
    return false;
}

/* extract(concat(a, b, ...))  =>  the sources that it covers, or part of one. */
static bool extract_from_concat(combiner *c, const mir_inst *concat)
{
    unsigned offset = c->inst->mods.imm, bytes = mir_defs(c->inst)[0].bytes;
    const mir_operand *first = mir_srcs(concat);
    for (; offset >= first->bytes; first++)
        offset -= first->bytes;
    if (offset + bytes <= first->bytes)
        return become_piece_of(c, *first, offset);
    unsigned count = 0, covered = 0;
    while (covered < bytes)
        covered += first[count++].bytes;
    if (!offset && covered == bytes && count <= MAX_DRAFT_OPERANDS - 1) {
        combine_begin(c, p_concat, (mir_list){first, count});
        combine_commit(c);
    }
    return false;
}

static bool extract_through_producer(combiner *c)
{
    mir_operand whole = combine_src(c, 0);
    const mir_inst *producer = combine_producer(c, whole);
    if (!producer)
        return false;
    if (producer->op == p_concat)
        return extract_from_concat(c, producer);
    if (producer->op == p_copy && producer->def_count == 1)
        return become_piece_of(c, mir_srcs(producer)[0], c->inst->mods.imm);
    return producer->op == p_extract && mir_srcs(producer)[0].bytes <= 4 &&
           become_piece_of(c, mir_srcs(producer)[0], producer->mods.imm + c->inst->mods.imm);
}

static void simplify_extract(combiner *c)
{
    enum { MAX_STEPS = 4 };
    mir_operand whole = combine_src(c, 0);
    if (mir_is_const(whole) || whole.bytes == mir_defs(c->inst)[0].bytes) {
        become_piece_of(c, whole, c->inst->mods.imm);
        return;
    }
    for (unsigned step = 0; step < MAX_STEPS && extract_through_producer(c); step++)
        continue;
}

/* split(concat(a, b, ...))  =>  a, b, ... */
static void simplify_split(combiner *c)
{
    mir_inst *split = c->inst;
    const mir_inst *concat = combine_producer(c, combine_src(c, 0));
    if (!concat || concat->op != p_concat || concat->src_count != split->def_count)
        return;
    for (unsigned i = 0; i < split->def_count; i++) {
        if (mir_defs(split)[i].bytes != mir_srcs(concat)[i].bytes || mir_defs(split)[i].fixed)
            return;
    }
    for (unsigned i = 0; i < split->def_count; i++) {
        mir_operand def = mir_defs(split)[i], src = mir_srcs(concat)[i];
        if (!mir_is_temp(def) || !facts_of(c, def)->uses)
            continue;
        if (mir_is_temp(src) && src.bank == def.bank) {
            combine_alias(c, def, src);
        } else {
            combine_insert(c, mir_make(c->program, p_copy, MIR_LIST(def), MIR_LIST(src)));
        }
    }
    if (split->op)
        combine_remove(c, split);
}

/* The temporary that an operand is a piece of, and where. Unused if it is no piece. */
static mir_operand origin_of(const combiner *c, mir_operand piece, unsigned *offset)
{
    mir_op op = combine_op_of(c, piece);
    if (op != p_extract && op != p_split)
        return mir_unused();
    const mir_inst *producer = facts_of(c, piece)->def;
    *offset = op == p_extract ? producer->mods.imm : 0;
    for (const mir_operand *def = mir_defs(producer); !is_same_temp(*def, piece); def++)
        *offset += def->bytes;
    mir_operand whole = mir_srcs(producer)[0];
    return whole.bank == piece.bank && !whole.fixed ? whole : mir_unused();
}

/* How many of the operands, from the first on, make up a temporary again; 0 if none do. */
static unsigned rebuilds(const combiner *c, mir_list pieces, mir_operand *whole)
{
    unsigned offset, covered = 0;
    bool has_other_uses = false;
    *whole = origin_of(c, pieces.items[0], &offset);
    for (unsigned i = 0; i < pieces.count; i++) {
        if (!is_same_temp(origin_of(c, pieces.items[i], &offset), *whole) || offset != covered)
            return 0;
        has_other_uses |= facts_of(c, pieces.items[i])->uses > 1;
        covered += pieces.items[i].bytes;
        if (covered < whole->bytes)
            continue;
        /* The pieces of a split would need registers of their own if the vector lived on. */
        bool is_split = combine_op_of(c, pieces.items[0]) == p_split;
        return is_split && (has_other_uses || facts_of(c, *whole)->uses > 1) ? 0 : i + 1;
    }
    return 0;
}

/* concat(..., the pieces of v in order, ...)  =>  concat(..., v, ...) */
static bool rejoin_pieces(combiner *c)
{
    const mir_operand *srcs = mir_srcs(c->inst);
    unsigned count = 0, offset = 0, src_count = c->inst->src_count;
    mir_inst *draft = combine_edit(c);
    for (unsigned i = 0; i < src_count;) {
        mir_operand whole;
        unsigned run = offset % 4 ? 0 : rebuilds(c, (mir_list){srcs + i, src_count - i}, &whole);
        mir_srcs(draft)[count] = run ? whole : srcs[i];
        offset += mir_srcs(draft)[count++].bytes;
        i += MAX(run, 1);
    }
    draft->src_count = (uint16_t)count;
    return count < src_count && combine_commit(c);
}

static void simplify_concat(combiner *c)
{
    MIR_EACH_SRC (src, c->inst)
        skip_copy(c, src);
    while (rejoin_pieces(c))
        continue;
    mir_operand low = combine_src(c, 0);
    if (c->inst->src_count == 1) {
        become_copy(c, low);
    } else if (c->inst->src_count == 2 && low.bytes == 2 && mir_defs(c->inst)[0].bytes == 4 &&
               mir_is_const(low) && mir_is_const(combine_src(c, 1))) {
        become_copy(c, mir_u32(low.value | combine_src(c, 1).value << 16));
    }
}

/* A dword that lives on after one half is extracted makes that a real copy. A split is free. */
void combine_halves(combiner *c)
{
    mir_operand whole = combine_src(c, 0), half = mir_defs(c->inst)[0];
    if (!mir_is_temp(whole) || whole.bytes != 4 || half.bytes != 2 || facts_of(c, whole)->uses != 2)
        return;
    uint32_t later = facts_of(c, whole)->last_half;
    facts_of(c, whole)->last_half = half.value;
    mir_inst *sibling = c->values.items[later].def;
    if (!later || sibling->op != p_extract || sibling->mods.imm == c->inst->mods.imm ||
        c->values.items[later].block != c->block)
        return;
    mir_operand halves[2];
    halves[c->inst->mods.imm / 2] = half;
    halves[sibling->mods.imm / 2] = mir_defs(sibling)[0];
    mir_inst *split = mir_make(c->program, p_split, (mir_list){halves, 2}, MIR_LIST(whole));
    split->line = c->inst->line;
    combine_adopt(c, split, c->block);
    combine_remove(c, sibling);
    combine_remove(c, c->inst);
    c->inst = split;
}

void combine_move(combiner *c)
{
    switch (c->inst->op) {
    case p_copy: simplify_copy(c); break;
    case p_extract: simplify_extract(c); break;
    case p_split: simplify_split(c); break;
    case p_concat: simplify_concat(c); break;
    default: break;
    }
}
