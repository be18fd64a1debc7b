/* Combiner rules for memory accesses: offsets, and pairs of LDS accesses. */
#include "backend/combine/combiner.h"

/* Where an access has a 32-bit part of its address, and what may move from there to its offset. */
typedef struct addressing {
    unsigned slot;
    uint32_t max_offset; /* 0 if nothing may */
    bool may_wrap;       /* the hardware adds as the ALU does */
} addressing;

static addressing addressing_of(const combiner *c)
{
    const isa_chip *chip = c->chip;
    const isa_op_info *info = mir_info(c->inst->op);
    const isa_memory_mods *mods = &c->inst->mods.memory;
    switch (info->format) {
    case ISA_DS:
        /* GFX6 goes wrong if the base alone is negative. */
        if (info->properties & ISA_TWO_ADDRESSES || mods->gds)
            break;
        return (addressing){0, UINT16_MAX, chip->generation > GFX6};
    case ISA_MUBUF:
        if (!mods->offen || mods->idxen || mods->addr64)
            break;
        return (addressing){1, chip->max_buffer_offset, false};
    case ISA_GLOBAL:
        if (c->inst->src_count < 2 || !mir_is_temp(combine_src(c, 1)))
            break;
        return (addressing){0, (uint32_t)low_bits(chip->flat_offset_bits - 1u), false};
    case ISA_SMEM:
        return (addressing){1, chip->has_smem_offset_and_sgpr ? chip->max_smem_offset : 0, false};
    default: break;
    }
    return (addressing){0};
}

/* access(base + constant)  =>  access(base) offset:constant */
void combine_address(combiner *c)
{
    addressing how = addressing_of(c);
    if (!how.max_offset || how.slot >= mir_info(c->inst->op)->src_count)
        return;
    mir_op op = combine_op_of(c, combine_src(c, how.slot));
    if (op != v_add_nc_u32 && op != v_add_co_u32 && op != s_add_u32 && op != s_add_i32)
        return;
    const mir_inst *sum = combine_producer(c, combine_src(c, how.slot));
    if (!sum || !has_only_sign_modifiers(sum) || !(how.may_wrap || sum->flags & MIR_NO_WRAP))
        return;
    unsigned constant_slot = mir_is_const(mir_srcs(sum)[1]);
    mir_operand constant = mir_srcs(sum)[constant_slot], base = mir_srcs(sum)[!constant_slot];
    int64_t offset = (int64_t)c->inst->mods.memory.offset + constant.value;
    bool is_scalar = mir_info(c->inst->op)->format == ISA_SMEM; /* ignores each part's low bits */
    if (constant.kind != MIR_CONST || !mir_is_temp(base) || base.bytes != 4 || offset < 0 ||
        offset > how.max_offset || (is_scalar && constant.value % 4))
        return;
    mir_inst *draft = combine_edit(c);
    mir_srcs(draft)[how.slot] = base;
    draft->mods.memory.offset = (int32_t)offset;
    combine_commit(c);
}

typedef struct pairing {
    uint16_t single, near, far; /* the last counts its offsets in 64 elements */
    uint8_t bytes;
} pairing;

static const pairing pairings[] = {
    {ds_load_b32, ds_load_2addr_b32, ds_load_2addr_stride64_b32, 4},
    {ds_load_b64, ds_load_2addr_b64, ds_load_2addr_stride64_b64, 8},
    {ds_store_b32, ds_store_2addr_b32, ds_store_2addr_stride64_b32, 4},
    {ds_store_b64, ds_store_2addr_b64, ds_store_2addr_stride64_b64, 8},
};

/* The opcode that reaches both accesses, with its offsets; or isa_no_op. */
static isa_op pair_offsets(const pairing *kind, const mir_inst *a, const mir_inst *b,
                           isa_mods *mods)
{
    uint32_t first = (uint32_t)a->mods.memory.offset, second = (uint32_t)b->mods.memory.offset;
    unsigned unit = MAX(first, second) / kind->bytes > UINT8_MAX ? kind->bytes * 64u : kind->bytes;
    if (first == second || (first | second) % unit)
        return isa_no_op;
    *mods = (isa_mods){0};
    mods->memory.offset = (int32_t)(first / unit);
    mods->memory.offset1 = (uint8_t)(second / unit);
    return unit == kind->bytes ? kind->near : kind->far;
}

/* The later load moves up to the earlier one. */
static void pair_loads(combiner *c, mir_inst *earlier, isa_op op, isa_mods mods)
{
    mir_operand first = mir_defs(earlier)[0], second = mir_defs(c->inst)[0];
    mir_operand both = combine_new_temp(c, MIR_VGPR, first.bytes * 2u);
    earlier->op = (uint16_t)op;
    earlier->mods = mods;
    combine_remove(c, c->inst);
    combine_widen_def(c, earlier, both, p_split, MIR_LIST(first, second));
}

/* The earlier store moves down to the later one. */
static void pair_stores(combiner *c, mir_inst *earlier, isa_op op, isa_mods mods)
{
    mir_operand m0 = c->inst->src_count > 2 ? combine_src(c, 2) : mir_unused();
    mir_operand srcs[] = {combine_src(c, 0), mir_srcs(earlier)[1], combine_src(c, 1), m0};
    combine_begin(c, op, (mir_list){srcs, c->inst->src_count + 1u})->mods = mods;
    if (combine_commit(c))
        combine_remove(c, earlier);
}

static bool may_overlap(const mir_inst *a, const mir_inst *b)
{
    enum { MAX_BYTES = 8 };
    int32_t distance = a->mods.memory.offset - b->mods.memory.offset;
    int32_t bytes = a->op == b->op ? mir_srcs(a)[1].bytes : MAX_BYTES;
    return !is_same_temp(mir_srcs(a)[0], mir_srcs(b)[0]) || (distance < bytes && -distance < bytes);
}

static void forget_lds_access(combiner *c, unsigned index)
{
    c->lds_count--;
    memmove(c->lds + index, c->lds + index + 1, (c->lds_count - index) * sizeof *c->lds);
}

static bool pair_with_recent(combiner *c, const pairing *kind)
{
    enum { MAX_DISTANCE = 48 }; /* one of the two values lives that much longer */
    bool loads = c->inst->def_count;
    for (unsigned i = c->lds_count; i-- && c->stream.count - c->lds[i].position <= MAX_DISTANCE;) {
        mir_inst *earlier = c->lds[i].inst;
        if (earlier->op != kind->single || !is_same_temp(mir_srcs(earlier)[0], combine_src(c, 0)))
            continue;
        isa_mods mods;
        isa_op op = pair_offsets(kind, earlier, c->inst, &mods);
        if (!op)
            continue;
        forget_lds_access(c, i);
        (loads ? pair_loads : pair_stores)(c, earlier, op, mods);
        return true;
    }
    return false;
}

/* Forgets the accesses that cannot trade places with the current one. */
static void forget_conflicts(combiner *c, bool is_pairable)
{
    bool loads = !mir_has_property(c->inst, ISA_STORE | ISA_ATOMIC);
    for (unsigned i = c->lds_count; i--;) {
        const mir_inst *earlier = c->lds[i].inst;
        bool commutes =
            earlier->def_count ? loads : !loads && is_pairable && !may_overlap(earlier, c->inst);
        if (!commutes || c->inst->flags & MIR_VOLATILE)
            forget_lds_access(c, i);
    }
}

void combine_lds_pair(combiner *c)
{
    const mir_inst *inst = c->inst;
    isa_format format = mir_info(inst->op)->format;
    if (format != ISA_DS && format != ISA_FLAT && !(inst->flags & MIR_VOLATILE))
        return;
    const pairing *kind = pairings;
    while (kind < pairings + COUNT_OF(pairings) && kind->single != inst->op)
        kind++;
    bool is_pairable = kind < pairings + COUNT_OF(pairings) && !(inst->flags & MIR_VOLATILE) &&
                       !inst->mods.memory.gds && c->chip->generation > GFX6 &&
                       inst->operands[!inst->def_count].bytes == kind->bytes;
    forget_conflicts(c, is_pairable);
    if (!is_pairable || pair_with_recent(c, kind))
        return;
    if (c->lds_count == RECENT_LDS_ACCESSES)
        forget_lds_access(c, 0);
    c->lds[c->lds_count].inst = c->inst;
    c->lds[c->lds_count++].position = c->stream.count;
}
