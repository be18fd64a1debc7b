#include "backend/interleave/dual_issue.h"

#include "isa/operands.h"

bool backend_may_pair(const isa_chip *chip, const isa_inst *inst)
{
    isa_format format = isa_info(inst->op)->format;
    return inst->encoding == ISA_NATIVE && (format == ISA_VOP1 || format == ISA_VOP2) &&
           !(inst->mods.words[0] | inst->mods.words[1]) && isa_vopd_number(chip, inst->op) >= 0;
}

/* The register that each of the three read ports takes. A factor in the literal has no port. */
static unsigned on_port(const isa_inst *inst, unsigned port)
{
    return port < isa_info(inst->op)->src_count ? inst->srcs[port].reg : ISA_NONE;
}

/* The first two ports reach four banks and the third two. Before GFX12 a pair whose sources share
 * their parity can read a stale value, so it would need a wait. */
static bool banks_differ(const isa_chip *chip, const isa_inst *a, const isa_inst *b)
{
    for (unsigned port = 0; port < 3; port++) {
        unsigned x = on_port(a, port), y = on_port(b, port);
        unsigned bank_bits = port == 2 || chip->generation < GFX12 ? 1 : 3;
        if (isa_is_vgpr(x) && isa_is_vgpr(y) && !((x ^ y) & bank_bits))
            return false;
    }
    return true;
}

static bool has_literal(const isa_inst *inst)
{
    return inst->srcs[0].reg == ISA_LITERAL || inst->srcs[1].reg == ISA_LITERAL ||
           inst->srcs[2].reg == ISA_LITERAL;
}

/* A pair has one literal, and two reads of scalars in all. */
static bool scalars_fit(const isa_inst *a, const isa_inst *b)
{
    if (has_literal(a) && has_literal(b) && a->literal != b->literal)
        return false;
    unsigned reads = has_literal(a) || has_literal(b);
    reads += a->op == v_cndmask_b32 || b->op == v_cndmask_b32;
    reads += a->srcs[0].reg < ISA_CONST_ZERO;
    reads += b->srcs[0].reg < ISA_CONST_ZERO && b->srcs[0].reg != a->srcs[0].reg;
    return reads <= 2;
}

static bool swap_sources(const isa_chip *chip, isa_inst *inst)
{
    isa_op swapped = isa_info(inst->op)->swapped;
    if (!isa_is_vgpr(inst->srcs[0].reg) || isa_vopd_number(chip, swapped) < 0)
        return false;
    inst->op = (uint16_t)swapped;
    isa_swap_sources(inst);
    return true;
}

/* A fmamk has its second register in the first pair of ports of some chips and the third of others,
 * so it must suit both. */
static bool ports_suit(const isa_chip *chip, const isa_inst *a, const isa_inst *b)
{
    isa_inst x = *a, y = *b;
    x.srcs[1] = x.srcs[a->op == v_fmamk_f32 ? 2 : 1];
    y.srcs[1] = y.srcs[b->op == v_fmamk_f32 ? 2 : 1];
    return banks_differ(chip, &x, &y);
}

bool backend_make_pair(const isa_chip *chip, const isa_inst *a, const isa_inst *b, isa_inst pair[2])
{
    if (!((a->defs[0].reg ^ b->defs[0].reg) & 1) || !scalars_fit(a, b))
        return false;
    bool b_first = isa_vopd_number(chip, a->op) >= ISA_VOPD_Y_ONLY;
    if (b_first && isa_vopd_number(chip, b->op) >= ISA_VOPD_Y_ONLY)
        return false;
    pair[b_first] = *a;
    pair[!b_first] = *b;
    if (!ports_suit(chip, pair, pair + 1) &&
        !((swap_sources(chip, pair) || swap_sources(chip, pair + 1)) &&
          ports_suit(chip, pair, pair + 1)))
        return false;
    pair[0].encoding = ISA_AS_VOPD_X;
    pair[1].encoding = ISA_AS_VOPD_Y;
    return true;
}
