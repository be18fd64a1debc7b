/* The combiner rule that turns shifts and masks of whole bytes into one v_perm_b32. */
#include "backend/combine/combiner.h"

/* As v_perm_b32 numbers its selectors: 0 to 3 are the bytes of src 1, and 4 to 7 those of src 0. */
enum { ZERO_BYTE = 0x0c, ALL_ZERO = 0x0c0c0c0c, IN_ORDER = 0x03020100, MAX_DEPTH = 3 };

typedef struct permutation {
    combiner *combiner;
    mir_operand sources[2]; /* src 1, then src 0 */
    unsigned source_count;
    unsigned absorbed; /* instructions that it would replace */
} permutation;

/* Four selectors, or this. */
#define NO_SELECTORS UINT32_MAX

static uint32_t shifted(uint32_t selectors, mir_operand count, bool left)
{
    if (selectors == NO_SELECTORS || count.kind != MIR_CONST || count.value & ~24u)
        return NO_SELECTORS;
    if (left)
        return (uint32_t)(((uint64_t)selectors << 32 | ALL_ZERO) >> (32 - count.value));
    return (uint32_t)(((uint64_t)ALL_ZERO << 32 | selectors) >> count.value);
}

static uint32_t masked(uint32_t selectors, mir_operand mask)
{
    if (selectors == NO_SELECTORS || mask.kind != MIR_CONST ||
        (mask.value & 0x01010101) * 0xff != mask.value)
        return NO_SELECTORS;
    return (selectors & mask.value) | (ALL_ZERO & ~mask.value);
}

static uint32_t merged(uint32_t a, uint32_t b)
{
    if (a == NO_SELECTORS || b == NO_SELECTORS)
        return NO_SELECTORS;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if ((uint8_t)(a >> shift) != ZERO_BYTE && (uint8_t)(b >> shift) != ZERO_BYTE)
            return NO_SELECTORS;
    }
    return a ^ b ^ ALL_ZERO;
}

/* Narrow values are left alone: the allocator may want them anywhere in a register. */
static uint32_t as_source(permutation *p, mir_operand operand)
{
    unsigned index = 0;
    while (index < p->source_count && !is_same_temp(p->sources[index], operand))
        index++;
    if (index == 2 || !mir_is_temp(operand) || operand.bytes != 4)
        return NO_SELECTORS;
    p->sources[index] = operand;
    p->source_count = MAX(p->source_count, index + 1);
    return IN_ORDER + index * 0x04040404;
}

static uint32_t selectors_of(permutation *p, mir_operand operand, unsigned depth);

static uint32_t selectors_of_and(permutation *p, const mir_operand *srcs, unsigned depth)
{
    unsigned mask = mir_is_const(srcs[1]);
    return mir_is_const(srcs[mask]) ? masked(selectors_of(p, srcs[!mask], depth), srcs[mask])
                                    : NO_SELECTORS;
}

static uint32_t selectors_of_perm(permutation *p, const mir_operand *srcs, unsigned depth)
{
    if (srcs[2].kind != MIR_CONST)
        return NO_SELECTORS;
    uint32_t low = selectors_of(p, srcs[1], depth), high = selectors_of(p, srcs[0], depth);
    uint32_t selectors = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned picked = srcs[2].value >> shift & 0xff;
        if (low == NO_SELECTORS || high == NO_SELECTORS || (picked > 7 && picked != ZERO_BYTE))
            return NO_SELECTORS;
        uint32_t from = picked > 7 ? ALL_ZERO : picked > 3 ? high : low;
        selectors |= (from >> picked % 4 * 8 & 0xff) << shift;
    }
    return selectors;
}

static uint32_t selectors_of_result(permutation *p, const mir_inst *inst, unsigned depth)
{
    const mir_operand *srcs = mir_srcs(inst);
    uint32_t first;
    switch (inst->op) {
    case v_lshlrev_b32:
    case v_lshrrev_b32:
        return shifted(selectors_of(p, srcs[1], depth), srcs[0], inst->op == v_lshlrev_b32);
    case v_bfe_u32:
        if (srcs[2].kind != MIR_CONST || srcs[2].value > 31)
            return NO_SELECTORS;
        first = shifted(selectors_of(p, srcs[0], depth), srcs[1], false);
        return masked(first, mir_u32((uint32_t)low_bits(srcs[2].value)));
    case v_and_b32: return selectors_of_and(p, srcs, depth);
    case v_perm_b32: return selectors_of_perm(p, srcs, depth);
    case v_or_b32: first = selectors_of(p, srcs[0], depth); break;
    case v_and_or_b32: first = selectors_of_and(p, srcs, depth); break;
    case v_lshl_or_b32: first = shifted(selectors_of(p, srcs[0], depth), srcs[1], true); break;
    default: return NO_SELECTORS;
    }
    return first == NO_SELECTORS ? first
                                 : merged(first, selectors_of(p, srcs[inst->src_count - 1], depth));
}

static uint32_t selectors_of(permutation *p, mir_operand operand, unsigned depth)
{
    const mir_inst *producer = depth ? combine_sole_producer(p->combiner, operand) : NULL;
    if (producer && operand.bytes == 4 && has_only_sign_modifiers(producer)) {
        permutation before = *p;
        uint32_t selectors = selectors_of_result(p, producer, depth - 1);
        if (selectors != NO_SELECTORS) {
            p->absorbed++;
            return selectors;
        }
        *p = before;
    }
    return as_source(p, operand);
}

/* Other rules fold one producer without needing a constant, so this must fold more. */
bool combine_bytes(combiner *c)
{
    permutation p = {.combiner = c};
    uint32_t selectors = selectors_of_result(&p, c->inst, MAX_DEPTH);
    if (selectors == NO_SELECTORS || p.absorbed < 2)
        return false;
    combine_begin(c, v_perm_b32,
                  MIR_LIST(p.sources[p.source_count - 1], p.sources[0], mir_u32(selectors)));
    return combine_commit_fused(c);
}
