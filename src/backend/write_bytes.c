/* Shifts and funnel shifts are on every chip. GFX8 to GFX10 add SDWA, GFX10 a byte permutation
 * whose selector can be a literal, and GFX11 moves of halves. */
#include "backend/write_bytes.h"

#include "backend/subdword.h"
#include "base/bits.h"

enum { ZERO_BYTE = COPY_FREE + 1, PERM_ZERO = 0x0c, PERM_IDENTITY = 0x03020100 };

static isa_operand dword(unsigned reg)
{
    return isa_reg(reg, 1);
}

static isa_operand small_constant(unsigned value)
{
    return isa_reg(ISA_CONST_ZERO + value, 1);
}

static uint32_t bits_of_bytes(unsigned bytes)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < 4; i++)
        bits |= bytes >> i & 1 ? 0xffu << 8 * i : 0;
    return bits;
}

isa_inst *backend_emit_copy_op(const copy_writer *w, isa_op op, isa_operand def)
{
    ARRAY_PUSH(w->arena, w->out, isa_new_inst(op));
    isa_inst *inst = &ARRAY_LAST(w->out);
    inst->defs[0] = def;
    inst->flags = ISA_INST_FROM_COPY;
    inst->line = w->line;
    return inst;
}

static isa_inst *emit(const copy_writer *w, isa_op op, unsigned reg, isa_operand a, isa_operand b)
{
    isa_inst *inst = backend_emit_copy_op(w, op, dword(reg));
    inst->srcs[0] = a;
    inst->srcs[1] = b;
    return inst;
}

static isa_inst *emit_move(const copy_writer *w, isa_op op, unsigned reg, unsigned from)
{
    return emit(w, op, reg, dword(from), isa_reg(ISA_NONE, 0));
}

static void emit_with_constant(const copy_writer *w, isa_op op, unsigned reg, uint32_t value,
                               unsigned vgpr)
{
    isa_set_constant(w->chip, emit(w, op, reg, dword(vgpr), dword(vgpr)), 0, value);
}

/* reg = (high:low) >> 8 * bytes */
static void emit_funnel(const copy_writer *w, unsigned reg, unsigned high, unsigned low,
                        unsigned bytes)
{
    emit(w, v_alignbyte_b32, reg, dword(high), dword(low))->srcs[2] = small_constant(bytes);
}

static void emit_permute(const copy_writer *w, unsigned reg, unsigned high, unsigned low,
                         uint32_t selector)
{
    isa_set_constant(w->chip, emit(w, v_perm_b32, reg, dword(high), dword(low)), 2, selector);
}

static uint32_t reverse_bits(uint32_t value)
{
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    return __builtin_bswap32((value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f));
}

/* Literals double an instruction's size, and some values can be had without. */
void backend_write_constant(const copy_writer *w, unsigned reg, uint32_t value)
{
    bool vector = isa_is_vgpr(reg);
    isa_inst *inst = backend_emit_copy_op(w, vector ? v_mov_b32 : s_mov_b32, dword(reg));
    if (isa_inline_constant(w->chip, ISA_B32, value) == ISA_LITERAL) {
        if (!vector && (int32_t)value == sign_extend(value, 16)) {
            inst->op = s_movk_i32;
            inst->mods.imm = value & 0xffff;
            return;
        }
        if (!vector && isa_inline_constant(w->chip, ISA_B32, reverse_bits(value)) != ISA_LITERAL) {
            inst->op = s_brev_b32;
            value = reverse_bits(value);
        }
    }
    isa_set_constant(w->chip, inst, 0, value);
}

static void write_constant_bytes(const copy_writer *w, const copy_recipe *recipe, unsigned bytes,
                                 unsigned keep)
{
    uint32_t mask = bits_of_bytes(bytes), value = recipe->constant & mask;
    if (!keep) {
        /* Sign extension makes small negative numbers inline. */
        backend_write_constant(w, recipe->reg,
                               (uint32_t)sign_extend(value, 8 * highest_bit(bytes) + 8));
    } else if (w->chip->has_true16 && (bytes == 0x3 || bytes == 0xc)) {
        isa_inst *inst = backend_emit_copy_op(w, v_mov_b16, dword(recipe->reg));
        isa_set_constant(w->chip, inst, 0, bytes == 0xc ? value >> 16 : value);
        inst->mods.valu.opsel = bytes == 0xc ? ISA_OPSEL_DEF : 0;
        isa_choose_encoding(w->chip, inst);
    } else {
        if (value != mask)
            emit_with_constant(w, v_and_b32, recipe->reg, ~mask, recipe->reg);
        if (value)
            emit_with_constant(w, v_or_b32, recipe->reg, value, recipe->reg);
    }
}

/* The result as a window on two dwords side by side, of which one may be zero. */
static bool write_by_shift(const copy_writer *w, unsigned reg, const uint16_t from[4],
                           unsigned shift)
{
    unsigned halves[2] = {COPY_FREE, COPY_FREE};
    for (unsigned i = 0; i < 4; i++) {
        if (from[i] == COPY_FREE)
            continue;
        unsigned source = from[i] == ZERO_BYTE ? ZERO_BYTE : from[i] / 4u;
        unsigned *half = &halves[(i + shift) / 4];
        if ((source != ZERO_BYTE && from[i] % 4 != (i + shift) % 4) ||
            (*half != COPY_FREE && *half != source))
            return false;
        *half = source;
    }
    unsigned low = halves[0], high = halves[1];
    if (!shift)
        emit_move(w, v_mov_b32, reg, low);
    else if (high >= COPY_FREE)
        isa_choose_encoding(w->chip,
                            emit(w, v_lshrrev_b32, reg, small_constant(8 * shift), dword(low)));
    else if (low >= COPY_FREE)
        isa_choose_encoding(
            w->chip, emit(w, v_lshlrev_b32, reg, small_constant(32 - 8 * shift), dword(high)));
    else if (isa_is_vgpr(low) || isa_is_vgpr(high) || low == high)
        emit_funnel(w, reg, high, low, shift);
    else
        return false;
    return true;
}

static bool write_by_mask(const copy_writer *w, unsigned reg, const uint16_t from[4],
                          unsigned source)
{
    unsigned bytes = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (from[i] < COPY_CONSTANT && from[i] != source * 4 + i)
            return false;
        bytes |= (from[i] < COPY_CONSTANT) << i;
    }
    if (isa_is_vgpr(source))
        emit_with_constant(w, v_and_b32, reg, bits_of_bytes(bytes), source);
    return isa_is_vgpr(source);
}

static void select_with_sdwa(isa_inst *inst, unsigned to, unsigned from, unsigned size)
{
    inst->encoding = ISA_AS_SDWA;
    inst->mods.valu.sdwa.def_sel = backend_sdwa_select(to % 4, size);
    inst->mods.valu.sdwa.def_unused = ISA_UNUSED_PRESERVE;
    inst->mods.valu.sdwa.src_sel[0] = backend_sdwa_select(from % 4, size);
}

static void select_halves(isa_inst *inst, unsigned to, unsigned from)
{
    inst->mods.valu.opsel |= (to % 4 ? ISA_OPSEL_DEF : 0) | (from % 4 != 0);
}

static bool write_by_partial_move(const copy_writer *w, unsigned reg, const uint16_t from[4],
                                  unsigned bytes)
{
    unsigned byte = lowest_bit(bytes), size = count_ones(bytes), source = from[byte];
    bool is_half =
        (bytes == 0x3 || bytes == 0xc) && source % 2 == 0 && from[byte + 1] == source + 1;
    if (source >= COPY_CONSTANT || (size != 1 && !is_half))
        return false;
    if (w->chip->has_true16 && is_half) {
        isa_inst *inst = emit_move(w, v_mov_b16, reg, source / 4);
        select_halves(inst, byte, source);
        isa_choose_encoding(w->chip, inst);
        return true;
    }
    if (!w->chip->has_sdwa || !(isa_is_vgpr(source / 4) || w->chip->has_sdwa_scalar))
        return false;
    select_with_sdwa(emit_move(w, v_mov_b32, reg, source / 4), byte, source, size);
    return true;
}

static bool write_by_permute(const copy_writer *w, unsigned reg, const uint16_t from[4])
{
    unsigned sources[2] = {ISA_NONE, ISA_NONE};
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned choice = PERM_ZERO;
        if (from[i] < COPY_CONSTANT) {
            unsigned slot = sources[0] != ISA_NONE && sources[0] != from[i] / 4u;
            if (sources[slot] != ISA_NONE && sources[slot] != from[i] / 4u)
                return false;
            sources[slot] = from[i] / 4;
            choice = 4 * slot + from[i] % 4;
        }
        selector |= choice << 8 * i;
    }
    if (sources[1] == ISA_NONE)
        sources[1] = sources[0];
    else if (!isa_is_vgpr(sources[0]) && !isa_is_vgpr(sources[1]))
        return false;
    emit_permute(w, reg, sources[1], sources[0], selector);
    return true;
}

static unsigned run_length(const copy_recipe *recipe, unsigned bytes, unsigned start)
{
    unsigned end = start + 1, written = bytes >> start & 1;
    while (end < 4 && (bytes >> end & 1) == written &&
           (!written ||
            (recipe->from[end] == recipe->from[end - 1] + 1 && recipe->from[end] % 4 != 0)))
        end++;
    return end - start;
}

/* Turns the dword once round, and shifts each run of bytes in at the top as its place comes by. A
 * source is turned too, there and back, if the run is not at its bottom. */
static bool write_by_rotation(const copy_writer *w, const copy_recipe *recipe, unsigned bytes,
                              unsigned keep)
{
    for (unsigned i = 0; i < 4; i += run_length(recipe, bytes, i)) {
        unsigned from = recipe->from[i];
        if ((bytes >> i & 1) && (from == COPY_CONSTANT || from / 4 == recipe->reg ||
                                 (from % 4 && !isa_is_vgpr(from / 4))))
            return false;
    }
    for (unsigned i = keep ? 0 : lowest_bit(bytes), length; i < 4; i += length) {
        length = run_length(recipe, bytes, i);
        unsigned source = bytes >> i & 1 ? recipe->from[i] : recipe->reg * 4u;
        if (source % 4)
            emit_funnel(w, source / 4, source / 4, source / 4, source % 4);
        emit_funnel(w, recipe->reg, source / 4, recipe->reg, length);
        if (source % 4)
            emit_funnel(w, source / 4, source / 4, source / 4, 4 - source % 4);
    }
    return true;
}

bool backend_write_bytes(const copy_writer *w, const copy_recipe *recipe, unsigned bytes,
                         unsigned keep)
{
    uint16_t from[4];
    unsigned copied = 0, reg = recipe->reg;
    bool has_other_constant = false;
    for (unsigned i = 0; i < 4; i++) {
        from[i] = keep >> i & 1 ? reg * 4 + i : bytes >> i & 1 ? recipe->from[i] : COPY_FREE;
        copied |= (bytes >> i & 1 && from[i] != COPY_CONSTANT) << i;
        if (from[i] == COPY_CONSTANT) {
            from[i] = ZERO_BYTE;
            has_other_constant = recipe->constant;
        }
    }
    if (!copied) {
        write_constant_bytes(w, recipe, bytes, keep);
        return true;
    }
    if (has_other_constant)
        return false;

    unsigned first = lowest_bit(copied);
    return write_by_shift(w, reg, from, (from[first] - first) % 4) ||
           write_by_mask(w, reg, from, from[first] / 4) ||
           write_by_partial_move(w, reg, from, bytes) ||
           (w->chip->has_vop3_literal && write_by_permute(w, reg, from)) ||
           ((!w->chip->has_sdwa || !isa_is_vgpr(from[first] / 4)) && !w->chip->has_vop3_literal &&
            write_by_rotation(w, recipe, bytes, keep));
}

/* to ^= from */
static void emit_xor(const copy_writer *w, unsigned to, unsigned from, unsigned size)
{
    bool by_opsel = size == 2 && w->chip->has_true16;
    isa_inst *inst =
        emit(w, by_opsel ? v_xor_b16 : v_xor_b32, to / 4, dword(from / 4), dword(to / 4));
    if (by_opsel) {
        inst->mods.valu.opsel = to % 4 ? 1 << 1 : 0;
        select_halves(inst, to, from);
    } else if (size < 4) {
        select_with_sdwa(inst, to, from, size);
        inst->mods.valu.sdwa.src_sel[1] = inst->mods.valu.sdwa.def_sel;
    }
}

/* With only halves to exchange, a's byte goes to visit in the other half of b's dword. */
static void swap_through_half(const copy_writer *w, unsigned a, unsigned b)
{
    unsigned guest_half = (b & ~1u) ^ 2, guest = guest_half % 4 + a % 2, host = b % 4;
    uint32_t difference = guest ^ host;
    backend_swap_bytes(w, a & ~1u, guest_half, 2);
    emit_permute(w, b / 4, b / 4, b / 4,
                 PERM_IDENTITY ^ difference << 8 * guest ^ difference << 8 * host);
    backend_swap_bytes(w, a & ~1u, guest_half, 2);
}

void backend_swap_bytes(const copy_writer *w, unsigned a, unsigned b, unsigned size)
{
    if (size == 4 && isa_has_op(w->chip, v_swap_b32)) {
        emit(w, v_swap_b32, a / 4, dword(b / 4), dword(a / 4))->defs[1] = dword(b / 4);
    } else if (size == 1 && !w->chip->has_sdwa) {
        swap_through_half(w, a, b);
    } else {
        emit_xor(w, a, b, size);
        emit_xor(w, b, a, size);
        emit_xor(w, a, b, size);
    }
}
