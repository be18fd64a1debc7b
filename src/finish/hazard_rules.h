/* The form of a hazard rule.
 *
 * An instruction with any of the `first` traits opens the hazard, on its registers in that role.
 * While it is open, an instruction with any of the `then` traits must not have one of them in its
 * own role. A hazard of three instructions is a mark, which has no `then`, and a rule that opens
 * only `after` that mark. A rule with no `first` is always open. */
#ifndef WAVEC_FINISH_HAZARD_RULES_H
#define WAVEC_FINISH_HAZARD_RULES_H

#include "finish/traits.h"

/* In the order in which several are applied: an early one may end a later one's hazard. */
typedef enum hazard_cure {
    CURE_NONE,
    CURE_RAISE_PRIORITY,
    CURE_EXPORT_SEQUENCE,
    CURE_EXPORT_WAIT,
    CURE_STORE_WAIT,
    CURE_SCALAR_MOVE,
    CURE_VCC_MOVE,
    CURE_VECTOR_MOVE,
    CURE_VECTOR_NOP,
    CURE_DEPCTR,
    CURE_SOURCE_WAIT_FIELD,
    CURE_VALU_WAIT_FIELD,
    CURE_NOPS
} hazard_cure;

typedef enum hazard_unit {
    UNIT_NONE,
    UNIT_WAIT_STATES,
    UNIT_NOPS,
    UNIT_VALUS,
    UNIT_SALUS
} hazard_unit;

typedef enum hazard_registers {
    ON_NOTHING,
    ON_VGPRS,
    ON_SCALARS, /* EXEC and M0 too */
    ON_SGPRS_AND_VCC,
    ON_SGPRS,
    ON_VCC,
    ON_ANY_REGISTER
} hazard_registers;

/* A rule applies if all of its conditions hold. */
typedef enum hazard_condition {
    IF_STRICT = 1 << 0,
    IF_LENIENT = 1 << 1,
    IF_WAVE64 = 1 << 2,
    IF_XNACK = 1 << 3,
    IF_CALLEE = 1 << 4, /* or a part of a shader that is not its first */
    IF_KERNEL = 1 << 5,
    IF_PIXELS = 1 << 6 /* a pixel shader may be this code or follow it */
} hazard_condition;

typedef enum hazard_flag {
    HAZARD_SUPERSEDED =
        1 << 0, /* a later VALU takes out the VGPRs that it writes, or uses if that is the role */
    HAZARD_USED_UP = 1 << 1,    /* a mark that ends where it opens a rule */
    HAZARD_INHERITS = 1 << 2,   /* keeps the mark's registers and distance */
    HAZARD_NEEDS_BOTH = 1 << 3, /* broken by using the mark's VGPRs along with its own */
    HAZARD_COUNTS_TRANS = 1 << 4,
    HAZARD_ENDS_AT_SECOND_TRANS = 1 << 5, /* after the opener */
    HAZARD_REMEMBERS_OPCODE = 1 << 6,
    HAZARD_LENIENTLY_ENDS_ON_SALU_WRITE = 1 << 7
} hazard_flag;

typedef struct open_hazard {
    scalar_set scalars;
    isa_operand vectors, marked_vectors;
    uint16_t op; /* of the opener */
    uint8_t rule;
    uint8_t left;  /* units of distance */
    uint8_t trans; /* transcendentals since it opened, the opener included, up to two */
} open_hazard;

typedef struct hazard_side {
    uint64_t traits;
    finish_role role;
} hazard_side;

typedef struct hazard_rule {
    hazard_side first, then;
    uint64_t needs; /* traits without which a program is exempt */
    uint8_t conditions, flags;
    uint32_t after; /* a bit for the row of each mark that it may follow */
    hazard_registers registers;
    const finish_rule *about; /* null for a mark */
    uint64_t unless;          /* traits that excuse the second instruction */
    uint8_t distance;         /* how many units must lie between the two */
    hazard_unit unit;
    uint64_t ended_by, leniently_ended_by;
    uint64_t kept_by; /* if any, every other instruction ends it */
    hazard_cure cure;
    uint16_t depctr_field;

    /* Optional. The distance for this opener, with 0 for no hazard. */
    unsigned (*distance_for)(const isa_chip *chip, const isa_inst *first);
    /* Optional. A further test of the second instruction. */
    bool (*breaks)(const open_hazard *open, const isa_inst *then);
} hazard_rule;

enum { MOST_MARKS = 32, LONGEST_VALU_WAIT = 15 };

/* Row 0 is empty, so that it can mean none. */
extern const hazard_rule finish_hazard_rules[];
extern const unsigned finish_hazard_rule_count;

/* By row, and apart from the rows, of which a compile then touches only its chip's. */
extern const uint16_t finish_hazard_rule_chips[];

/* The chip's bit in those. */
unsigned finish_hazard_chip_bit(const isa_chip *chip);

static inline bool finish_is_mark_of(const hazard_rule *rule, unsigned row)
{
    return row < MOST_MARKS && rule->after >> row & 1;
}

static inline bool finish_ends_hazard(const hazard_rule *rule, bool strict, uint64_t traits)
{
    return traits & (rule->ended_by | (strict ? 0 : rule->leniently_ended_by)) ||
           (rule->kept_by && !(traits & rule->kept_by));
}

/* How many VALUs may be unfinished once the opener is known to be finished. Transcendentals finish
 * out of order with the rest. */
static inline unsigned finish_valus_proven_done(const open_hazard *open)
{
    return open->trans ? 0 : LONGEST_VALU_WAIT - open->left;
}

/* In wait states. The hardware ignores the higher bits of the count. */
static inline unsigned finish_longest_nop(const isa_chip *chip)
{
    return chip->generation <= GFX7 ? 8 : chip->generation < GFX12 ? 16 : 128;
}

#endif
