/* Reuse the result of an equal instruction that has already run.
 *
 * The IR has no repeats, but selection makes new ones: the same copy to a VGPR, the same piece of a
 * vector, the same step of two expansions. A hash table holds the latest instruction of each form.
 * It serves a later block if it dominates that block on each CFG that its results depend on, and no
 * loop has ended in between. What looks at exec or at other lanes serves only its own block.
 *
 * Float arithmetic and interpolation are selected one for one, so they can repeat only where they
 * read a repeated load, such as that of an image. They are left out unless one turns up.
 *
 * Requires: SSA, before the exec mask is inserted.
 * Ensures:  no instruction repeats the latest equal one where that would serve.
 * Cost:     one walk, seldom two, with a probe for each instruction that is not left out.
 */
#include "backend/backend.h"
#include "backend/scope.h"
#include "base/hash.h"

typedef struct entry {
    const mir_inst *inst;
    uint32_t block, hash;
} entry;

typedef struct numbering {
    backend_scopes scopes;
    uint32_t *renamed; /* by temporary, or 0 */
    bool has_renamed, has_reused_load;
    bool takes_floats;
    uint32_t *table; /* indices into the entries, of which 0 is unused */
    entry *entries;
    uint32_t entry_count;
    unsigned shift; /* from a hash to its place in the table */
} numbering;

static inline uint64_t operand_word(mir_operand operand)
{
    return operand.value | (uint64_t)operand.reg << 32 | (uint64_t)operand.kind << 44 |
           (uint64_t)operand.bytes << 56;
}

static inline void rename_sources(const numbering *n, mir_inst *inst)
{
    if (!n->has_renamed)
        return;
    MIR_EACH_SRC (src, inst) {
        if (mir_is_temp(*src) && n->renamed[src->value])
            src->value = n->renamed[src->value];
    }
}

static uint32_t hash_of(const mir_inst *inst)
{
    const uint32_t *mods = inst->mods.words;
    uint64_t hash = hash_add((uint64_t)mods[2] << 16 | inst->op, (uint64_t)mods[1] << 32 | mods[0]);
    MIR_EACH_SRC (src, inst)
        hash = hash_add(hash, src->value);
    return (uint32_t)(hash >> 32);
}

static bool is_float_work(const isa_op_info *info)
{
    return (info->def_types[0] == ISA_F32 && info->src_types[0] == ISA_F32) ||
           info->format == ISA_LDSDIR;
}

static bool may_repeat(const numbering *n, const mir_inst *inst)
{
    enum { EFFECTS = ISA_STORE | ISA_ATOMIC | ISA_SIDE_EFFECT | ISA_WRITES_EXEC | ISA_READS_SCC };
    const isa_op_info *info = mir_info(inst->op);
    if ((is_float_work(info) && !n->takes_floats) || info->properties & EFFECTS ||
        !inst->def_count || mir_is_phi(inst) || inst->flags & MIR_VOLATILE)
        return false;
    return !(info->properties & ISA_LOAD) || inst->flags & MIR_READ_ONLY;
}

static bool are_equal(const mir_inst *a, const mir_inst *b)
{
    if (a->op != b->op || a->flags != b->flags || a->def_count != b->def_count ||
        a->src_count != b->src_count ||
        memcmp(a->mods.words, b->mods.words, sizeof a->mods.words) != 0)
        return false;
    for (unsigned i = 0; i < a->def_count; i++) {
        mir_operand x = mir_defs(a)[i], y = mir_defs(b)[i];
        if (x.kind != y.kind || x.bank != y.bank || x.bytes != y.bytes || x.reg != y.reg)
            return false;
    }
    for (unsigned i = 0; i < a->src_count; i++) {
        if (operand_word(mir_srcs(a)[i]) != operand_word(mir_srcs(b)[i]))
            return false;
    }
    return true;
}

static bool serves(const numbering *n, const entry *earlier, const mir_block *block, uint32_t index)
{
    const mir_inst *inst = earlier->inst;
    bool is_local = mir_has_property(inst, ISA_CROSS_LANE) || inst->flags & (MIR_DPP16 | MIR_DPP8);
    bool on_wave = false, on_lanes = mir_has_property(inst, ISA_READS_EXEC);
    MIR_EACH_SRC (src, inst)
        is_local |= src->kind == MIR_REGISTER;
    MIR_EACH_DEF (def, inst) {
        if (def->kind == MIR_REGISTER || def->bank == MIR_LINEAR_VGPR)
            return false;
        on_lanes |= def->bank == MIR_VGPR;
        on_wave |= mir_is_temp(*def) && def->bank == MIR_SGPR;
    }
    if (is_local) /* exec is constant only in a logical block */
        return earlier->block == index && block->logical;
    return (!on_wave || scope_reaches_wave(&n->scopes, earlier->block, index)) &&
           (!on_lanes || scope_reaches_lanes(&n->scopes, earlier->block, index));
}

/* SCC cannot be kept, so whoever reads it needs the instruction that is nearest. */
static bool scc_result_is_used(const mir_block *block, uint32_t position)
{
    if (!mir_has_property(block->insts.items[position], ISA_WRITES_SCC))
        return false;
    for (uint32_t i = position + 1; i < block->insts.count; i++) {
        const mir_inst *inst = block->insts.items[i];
        if (inst->src_count && mir_srcs(inst)[inst->src_count - 1].bank == MIR_SCC)
            return true;
        if (mir_has_property(inst, ISA_WRITES_SCC))
            break;
    }
    return false;
}

/* The entry of an equal instruction, or else a new one without any. */
static inline entry *find_entry(numbering *n, const mir_inst *inst, uint32_t hash)
{
    uint32_t at = hash >> n->shift;
    for (; n->table[at]; at = (at + 1) & (UINT32_MAX >> n->shift)) {
        entry *found = &n->entries[n->table[at]];
        if (found->hash == hash && are_equal(found->inst, inst))
            return found;
    }
    n->table[at] = ++n->entry_count;
    n->entries[n->entry_count].inst = NULL;
    return &n->entries[n->entry_count];
}

static void number_block(numbering *n, mir_block *block, uint32_t index)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        mir_inst *inst = block->insts.items[i];
        rename_sources(n, inst);
        if (may_repeat(n, inst)) {
            uint32_t hash = hash_of(inst);
            entry *earlier = find_entry(n, inst, hash);
            if (earlier->inst && serves(n, earlier, block, index) &&
                !scc_result_is_used(block, i)) {
                for (unsigned d = 0; d < inst->def_count; d++)
                    n->renamed[mir_defs(inst)[d].value] = mir_defs(earlier->inst)[d].value;
                n->has_renamed = true;
                n->has_reused_load |= mir_has_property(inst, ISA_LOAD);
                continue;
            }
            *earlier = (entry){inst, index, hash};
        }
        block->insts.items[kept++] = inst;
    }
    block->insts.count = kept;
}

static void rename_across_back_edges(const numbering *n, const mir_program *program)
{
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_block *block = &program->blocks.items[index];
        if (!block->linear_preds.count || ARRAY_LAST(&block->linear_preds) < index)
            continue;
        for (uint32_t i = 0; mir_is_phi(block->insts.items[i]); i++)
            rename_sources(n, block->insts.items[i]);
    }
}

/* Returns whether it has reused a load. */
static bool number_program(mir_program *program, bool takes_floats)
{
    arena *scratch = program->scratch;
    arena_mark mark = arena_save(scratch);
    uint32_t inst_count = 1;
    ARRAY_EACH (mir_block, block, &program->blocks)
        inst_count += block->insts.count;
    unsigned table_bits = highest_bit(inst_count) + 2;
    numbering n = {
        .scopes = backend_find_scopes(program),
        .renamed = ARENA_ZEROED(scratch, uint32_t, program->temps.count),
        .table = ARENA_ZEROED(scratch, uint32_t, (size_t)1 << table_bits),
        .entries = ARENA_NEW(scratch, entry, inst_count),
        .shift = 32 - table_bits,
        .takes_floats = takes_floats,
    };
    for (uint32_t index = 0; index < program->blocks.count; index++)
        number_block(&n, &program->blocks.items[index], index);
    rename_across_back_edges(&n, program);
    arena_restore(scratch, mark);
    return n.has_reused_load;
}

void backend_number_values(mir_program *program)
{
    if (number_program(program, false))
        number_program(program, true);
}
