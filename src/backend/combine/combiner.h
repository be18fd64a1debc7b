/* What the combiner's rules share. combine.c tells how they are driven.
 *
 * A rule looks at the current instruction and at the producers of its sources. It writes a better
 * instruction into the draft and commits that, which checks the chip and keeps the use counts. */
#ifndef WAVEC_BACKEND_COMBINE_COMBINER_H
#define WAVEC_BACKEND_COMBINE_COMBINER_H

#include "backend/scope.h"
#include "mir/build.h"

/* What is known of a temporary. */
typedef struct value_facts {
    mir_inst *def;
    uint32_t block, uses;
    uint32_t alias;    /* the temporary that took its place, or 0 */
    uint32_t follower; /* one more than the index of what is to come right after its def, or 0 */
    uint32_t negated, widened; /* of an SGPR: the latest temporaries that hold it so, or 0 */
    uint32_t last_half; /* in the backward walk: a half extracted later in this block, or 0 */
    bool not_only_added : 1;
    bool within_exec : 1; /* a mask that is zero for the lanes inactive in its block */
    bool is_ballot : 1;   /* and those zeros are relied on */
} value_facts;

enum { MAX_DRAFT_OPERANDS = 24, RECENT_LDS_ACCESSES = 8, RECENT_CONSTANTS = 16 };

typedef struct combiner {
    mir_program *program;
    const isa_chip *chip;
    backend_scopes scopes;
    ARRAY(value_facts) values; /* by temporary */
    mir_inst_array stream;     /* every block's instructions, as the forward walk leaves them */
    mir_inst_array followers, dying;

    mir_inst *inst, *draft;
    uint32_t block;
    bool has_aliases;          /* so far */
    bool converts_halves;      /* the program does, somewhere */
    bool has_weighed_rounding; /* whether halves may round toward zero has been decided */
    bool may_truncate;
    uint32_t in_scc; /* the temporary that SCC holds in the forward walk, if any */

    /* Of this block. The accesses are all loads or all stores, with nothing between to heed. */
    struct {
        mir_inst *inst;
        uint32_t position;
    } lds[RECENT_LDS_ACCESSES];
    unsigned lds_count;
    uint32_t constants[RECENT_CONSTANTS]; /* temporaries, by a hash of what they hold */
} combiner;

static inline value_facts *facts_of(const combiner *c, mir_operand temp)
{
    return &c->values.items[temp.value];
}

static inline mir_operand combine_src(const combiner *c, unsigned slot)
{
    return mir_srcs(c->inst)[slot];
}

static inline bool is_constant(mir_operand operand, uint32_t value)
{
    return operand.kind == MIR_CONST && operand.value == value;
}

static inline bool is_same_temp(mir_operand a, mir_operand b)
{
    return mir_is_temp(a) && mir_is_temp(b) && a.value == b.value;
}

/* Whether it has no modifiers but neg and abs. Those of a memory access are of another kind. */
static inline bool has_only_sign_modifiers(const mir_inst *inst)
{
    const isa_valu_mods *mods = &inst->mods.valu;
    isa_format format = mir_info(inst->op)->format;
    return format != ISA_SMEM && format <= ISA_VINTERP &&
           !(inst->flags & (MIR_SDWA | MIR_DPP16 | MIR_DPP8)) &&
           !(mods->opsel | mods->omod | mods->clamp);
}

static inline bool is_plain(const mir_inst *inst)
{
    return has_only_sign_modifiers(inst) && !inst->mods.valu.neg && !inst->mods.valu.abs;
}

/* The opcode that defines an operand, or isa_no_op. */
static inline mir_op combine_op_of(const combiner *c, mir_operand operand)
{
    return mir_is_temp(operand) ? facts_of(c, operand)->def->op : isa_no_op;
}

/* The instruction whose first def is this temporary, if its sources can be read here too. */
mir_inst *combine_producer(const combiner *c, mir_operand temp);

/* The same, if folding it into the current instruction would remove it, and not move its work into
 * a loop. */
mir_inst *combine_sole_producer(const combiner *c, mir_operand temp);

/* The same, or else if additions are all that read it, so that each of them can fold it. */
mir_inst *combine_summand_producer(const combiner *c, mir_operand temp);

/* Whether nothing reads an instruction's defs but the first. */
bool combine_only_result_is_used(const combiner *c, const mir_inst *inst);

/* The sole producer, if it is this opcode without any modifiers. */
const mir_inst *combine_plain_producer(const combiner *c, mir_operand temp, mir_op op);

/* Start the draft: as the current instruction, or as another with its defs and float flags. */
mir_inst *combine_edit(combiner *c);
mir_inst *combine_begin(combiner *c, mir_op op, mir_list srcs);

/* Makes the draft the current instruction, unless the chip cannot run it. */
bool combine_commit(combiner *c);

/* The same, but a literal that no encoding takes may go to an SGPR. Only in the forward walk. */
bool combine_commit_fused(combiner *c);

/* The same, for a draft that has gained a carry-out. */
bool combine_commit_with_carry(combiner *c);

/* From now on `temp` stands for a def. An instruction that loses its last use goes. */
void combine_alias(combiner *c, mir_operand def, mir_operand temp);

void combine_add_use(combiner *c, mir_operand operand);
void combine_drop_use(combiner *c, mir_operand operand);
void combine_remove(combiner *c, mir_inst *inst);

/* Pointers to facts do not survive this. */
mir_operand combine_new_temp(combiner *c, mir_bank bank, unsigned bytes);

/* Records a new instruction of this block as the producer of its defs and a use of its sources. */
void combine_adopt(combiner *c, mir_inst *inst, uint32_t block);

/* Puts a new instruction before the current one. Only in the forward walk. */
void combine_insert(combiner *c, mir_inst *inst);

/* Makes an instruction define `wide`, and puts right after it a p_split or p_extract of that. */
void combine_widen_def(combiner *c, mir_inst *inst, mir_operand wide, mir_op op, mir_list pieces);

/* Exchanges the first two sources of the draft, with their modifiers, if an opcode allows it. */
bool combine_swap_sources(combiner *c);

/* A source with its sign modifiers. */
typedef struct signed_term {
    mir_operand operand;
    bool neg, abs;
} signed_term;

static inline signed_term term_at(const mir_inst *inst, unsigned slot)
{
    return (signed_term){mir_srcs(inst)[slot], inst->mods.valu.neg >> slot & 1,
                         inst->mods.valu.abs >> slot & 1};
}

static inline void set_bit(uint8_t *mask, unsigned slot, bool value)
{
    *mask = (uint8_t)((*mask & ~(1u << slot)) | (unsigned)value << slot);
}

static inline void set_term(mir_inst *inst, unsigned slot, signed_term term)
{
    mir_srcs(inst)[slot] = term.operand;
    set_bit(&inst->mods.valu.neg, slot, term.neg);
    set_bit(&inst->mods.valu.abs, slot, term.abs);
}

/* `inner` as seen through the modifiers of `outer`. */
static inline signed_term term_through(signed_term outer, signed_term inner)
{
    inner.neg = outer.neg != (inner.neg && !outer.abs);
    inner.abs |= outer.abs;
    return inner;
}

/* Of a load that extends one or two bytes to a dword: how many. Otherwise 0. */
unsigned combine_loaded_bytes(const mir_inst *inst);

/* Whether SDWA could pick this operand out of another, in place of its producer. */
bool combine_is_field(const combiner *c, mir_operand operand);

/* The rules of the forward walk. */
void combine_move(combiner *c);
void combine_phi(combiner *c);
void combine_propagate(combiner *c, unsigned slot);
void combine_extension(combiner *c);
void combine_sign_change(combiner *c, unsigned slot);
void combine_float(combiner *c);
void combine_packed_narrowing(combiner *c);
bool combine_negated_product(combiner *c);
void combine_integer(combiner *c);
void combine_narrow_product(combiner *c);
bool combine_wide_product(combiner *c, unsigned slot, bool subtracts);
bool combine_bytes(combiner *c);
void combine_scalar(combiner *c);
void combine_select(combiner *c);
void combine_address(combiner *c);
void combine_lds_pair(combiner *c);

/* The rules of the backward walk. */
void combine_mixed_precision(combiner *c);
void combine_subdword_source(combiner *c, unsigned slot);
void combine_subdword_store(combiner *c);
void combine_halves(combiner *c);
void combine_dpp(combiner *c, unsigned slot);

#endif
