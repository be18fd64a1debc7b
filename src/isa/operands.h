/* Comparing the registers of physical instructions, and sets of the scalar ones. */
#ifndef WAVEC_ISA_OPERANDS_H
#define WAVEC_ISA_OPERANDS_H

#include "base/bits.h"
#include "isa/inst.h"

static inline bool isa_same_operand(isa_operand a, isa_operand b)
{
    return a.reg == b.reg && a.dwords == b.dwords;
}

/* A 64-bit literal has two dwords, but does not reach v0. */
static inline bool isa_overlap(isa_operand a, isa_operand b)
{
    return MAX(a.reg, b.reg) < MIN(a.reg + a.dwords, b.reg + b.dwords) && a.reg != ISA_LITERAL &&
           b.reg != ISA_LITERAL;
}

/* Of operands that overlap. */
static inline isa_operand isa_common_registers(isa_operand a, isa_operand b)
{
    unsigned first = MAX(a.reg, b.reg);
    return isa_reg(first, MIN(a.reg + a.dwords, b.reg + b.dwords) - first);
}

/* Exchanges the first two sources of a VALU instruction, with the halves that they select. */
static inline void isa_swap_sources(isa_inst *inst)
{
    isa_operand first = inst->srcs[0];
    unsigned opsel = inst->mods.valu.opsel;
    inst->srcs[0] = inst->srcs[1];
    inst->srcs[1] = first;
    inst->mods.valu.opsel = (uint8_t)((opsel & ~3u) | (opsel & 1) << 1 | (opsel >> 1 & 1));
}

/* A bit for each of the registers 0 to 127. */
typedef struct scalar_set {
    uint64_t low, high;
} scalar_set;

/* Empty for null, and for all that is no scalar register. */
static inline scalar_set scalar_set_of(isa_operand operand)
{
    if (operand.reg >= ISA_CONST_ZERO || operand.reg == ISA_NULL)
        return (scalar_set){0};
    uint64_t run = low_bits(operand.dwords);
    if (operand.reg >= 64)
        return (scalar_set){0, run << (operand.reg - 64)};
    return (scalar_set){run << operand.reg, run >> 1 >> (63 - operand.reg)};
}

static inline scalar_set scalar_union(scalar_set a, scalar_set b)
{
    return (scalar_set){a.low | b.low, a.high | b.high};
}

static inline scalar_set scalar_intersection(scalar_set a, scalar_set b)
{
    return (scalar_set){a.low & b.low, a.high & b.high};
}

static inline scalar_set scalar_minus(scalar_set a, scalar_set b)
{
    return (scalar_set){a.low & ~b.low, a.high & ~b.high};
}

static inline bool scalar_any(scalar_set set)
{
    return set.low | set.high;
}

static inline bool scalar_overlap(scalar_set a, scalar_set b)
{
    return scalar_any(scalar_intersection(a, b));
}

#endif
