/* Turn a parallel copy into a sequence of instructions.
 *
 * Each destination dword gets a recipe that names the source of each of its bytes, and each byte a
 * count of the recipes that still read it. Bytes that nobody reads can be written, which frees
 * others. When none is left the rest is a permutation, and an exchange puts one piece of it right.
 * VGPRs go first, since they may come from SGPRs but never go to them. */
#include "backend/parallel_copy.h"

#include "backend/moves.h"
#include "backend/write_bytes.h"
#include "base/bits.h"

enum { REGISTERS = ISA_NONE + 1, ALL_BYTES = 0xf };

struct copy_tables {
    copy_recipe recipes[ISA_AGPR0];
    uint16_t recipe_of[REGISTERS]; /* may be stale, which the recipe's own `reg` shows */
    uint16_t readers[REGISTERS * 4];
};

typedef struct copier {
    copy_writer writer;
    copy_tables *tables;
    unsigned count; /* of recipes */
    unsigned spare; /* an SGPR, or SCC, that may be overwritten */
} copier;

copy_tables *backend_new_copy_tables(arena *scratch)
{
    return ARENA_NEW(scratch, copy_tables, 1);
}

/* Recipes */

static copy_recipe *find_recipe(const copier *c, unsigned reg)
{
    unsigned index = c->tables->recipe_of[reg];
    return index < c->count && c->tables->recipes[index].reg == reg ? &c->tables->recipes[index]
                                                                    : NULL;
}

static copy_recipe *recipe_for(copier *c, unsigned reg, bool keeps_rest)
{
    copy_recipe *recipe = find_recipe(c, reg);
    if (recipe)
        return recipe;
    uint16_t rest = keeps_rest ? COPY_KEEP : COPY_FREE;
    c->tables->recipe_of[reg] = (uint16_t)c->count;
    recipe = &c->tables->recipes[c->count++];
    *recipe = (copy_recipe){(uint16_t)reg, {rest, rest, rest, rest}, 0};
    return recipe;
}

static void add_piece(copier *c, const move_piece *piece)
{
    unsigned to = piece->def->reg + piece->def_offset, from = piece->src->reg + piece->src_offset;
    bool is_constant = mir_is_const(*piece->src);
    uint64_t bits = is_constant ? mir_const_bits(*piece->src) >> 8 * piece->src_offset : 0;
    copy_recipe *recipe = NULL;
    for (unsigned end = to + piece->bytes; to < end; to++, from++, bits >>= 8) {
        if (!recipe || to % 4 == 0)
            recipe = recipe_for(c, to / 4, piece->def->late);
        recipe->from[to % 4] = (uint16_t)(is_constant  ? COPY_CONSTANT
                                          : from == to ? COPY_KEEP
                                                       : from);
        recipe->constant |= (uint32_t)(bits & 0xff) << 8 * (to % 4);
    }
}

static unsigned pending_bytes(const copy_recipe *recipe)
{
    unsigned bytes = 0;
    for (unsigned i = 0; i < 4; i++)
        bytes |= (recipe->from[i] <= COPY_CONSTANT) << i;
    return bytes;
}

/* The dword that the recipe copies as it is, or ISA_NONE. With `partly`, free bytes may be among
 * those copied. */
static unsigned whole_source(const copy_recipe *recipe, bool partly)
{
    unsigned source = ISA_NONE;
    for (unsigned i = 0; i < 4; i++) {
        unsigned from = recipe->from[i];
        if (partly && from == COPY_FREE)
            continue;
        if (from >= COPY_CONSTANT || from % 4 != i || (source != ISA_NONE && source != from / 4))
            return ISA_NONE;
        source = from / 4;
    }
    return source;
}

/* A part that keeps its position and has a dword to itself is copied with all of its old dword,
 * which is quicker and which every chip can exchange. */
static void count_readers(copier *c)
{
    copy_tables *tables = c->tables;
    for (copy_recipe *recipe = tables->recipes; recipe != tables->recipes + c->count; recipe++) {
        unsigned source = whole_source(recipe, true);
        for (unsigned i = 0; i < 4; i++) {
            if (source != ISA_NONE)
                recipe->from[i] = (uint16_t)(source * 4 + i);
            if (recipe->from[i] < COPY_CONSTANT)
                tables->readers[recipe->from[i]] = 0;
            tables->readers[recipe->reg * 4 + i] = 0;
        }
    }
    for (unsigned i = 0; i < c->count * 4; i++) {
        if (tables->recipes[i / 4].from[i % 4] < COPY_CONSTANT)
            tables->readers[tables->recipes[i / 4].from[i % 4]]++;
    }
}

static void mark_done(copier *c, copy_recipe *recipe, unsigned bytes)
{
    for (; bytes; bytes &= bytes - 1) {
        uint16_t *from = &recipe->from[lowest_bit(bytes)];
        if (*from < COPY_CONSTANT)
            c->tables->readers[*from]--;
        *from = COPY_KEEP;
    }
}

/* The bytes of the dword that must survive an instruction that writes `bytes`. */
static unsigned bytes_to_keep(const copier *c, const copy_recipe *recipe, unsigned bytes)
{
    unsigned readers[4], keep = 0;
    for (unsigned i = 0; i < 4; i++)
        readers[i] = c->tables->readers[recipe->reg * 4 + i];
    for (unsigned i = 0; i < 4; i++) {
        if ((bytes >> i & 1) && recipe->from[i] / 4 == recipe->reg)
            readers[recipe->from[i] % 4]--;
    }
    for (unsigned i = 0; i < 4; i++)
        keep |= (readers[i] || recipe->from[i] == COPY_KEEP) << i;
    return keep;
}

/* Writing */

static bool is_scalar(unsigned reg)
{
    return reg < ISA_VGPR0 || reg >= ISA_FLAT_SCRATCH;
}

static bool is_whole_constant(const copy_recipe *recipe)
{
    return recipe->from[0] == COPY_CONSTANT && recipe->from[1] == COPY_CONSTANT &&
           recipe->from[2] == COPY_CONSTANT && recipe->from[3] == COPY_CONSTANT;
}

static isa_inst *emit(const copier *c, isa_op op, unsigned reg, unsigned from, unsigned dwords)
{
    isa_inst *inst = backend_emit_copy_op(&c->writer, op, isa_reg(reg, dwords));
    inst->srcs[0] = isa_reg(from, dwords);
    return inst;
}

/* Until GFX11, where it would lose dual issue, a 64-bit shift is as fast as two moves. */
static isa_op wide_move(const isa_chip *chip, unsigned reg)
{
    if (is_scalar(reg))
        return s_mov_b64;
    if (isa_has_op(chip, v_mov_b64))
        return v_mov_b64;
    return chip->has_vopd || !isa_has_op(chip, v_lshrrev_b64) ? isa_no_op : v_lshrrev_b64;
}

static bool starts_pair(const isa_chip *chip, unsigned reg)
{
    return reg % 2 == 0 ? reg != ISA_M0 : !is_scalar(reg) && !chip->aligns_vgpr_tuples;
}

static bool write_pair(copier *c, copy_recipe *low, copy_recipe *high)
{
    const isa_chip *chip = c->writer.chip;
    if (!low || !high || !starts_pair(chip, low->reg))
        return false;
    isa_op op = wide_move(chip, low->reg);
    if (!op || bytes_to_keep(c, low, 0) || bytes_to_keep(c, high, 0))
        return false;

    unsigned source = whole_source(low, false);
    uint64_t bits = (uint64_t)high->constant << 32 | low->constant;
    bool is_constant = is_whole_constant(low) && is_whole_constant(high) &&
                       (isa_inline_constant(chip, ISA_B64, bits) != ISA_LITERAL ||
                        (op == s_mov_b64 && bits <= INT32_MAX));
    if (!is_constant && (source == ISA_NONE || !starts_pair(chip, source) ||
                         whole_source(high, false) != source + 1))
        return false;

    unsigned slot = op == v_lshrrev_b64;
    isa_inst *inst = emit(c, op, low->reg, ISA_CONST_ZERO, 2);
    inst->srcs[0] = isa_reg(ISA_CONST_ZERO, 1);
    inst->srcs[slot] = isa_reg(source, 2);
    if (is_constant)
        isa_set_constant(chip, inst, slot, bits);
    mark_done(c, low, ALL_BYTES);
    mark_done(c, high, ALL_BYTES);
    return true;
}

/* In one instruction, if nothing else still needs these bytes. */
static bool write(copier *c, copy_recipe *recipe, unsigned bytes)
{
    unsigned keep = bytes_to_keep(c, recipe, bytes), reg = recipe->reg;
    if (keep & bytes)
        return false;
    if (bytes == ALL_BYTES && c->count > 1 &&
        (write_pair(c, recipe, find_recipe(c, reg + 1)) ||
         (reg && write_pair(c, find_recipe(c, reg - 1), recipe))))
        return true;

    if (!is_scalar(reg)) {
        if (!backend_write_bytes(&c->writer, recipe, bytes, keep))
            return false;
    } else if (bytes != ALL_BYTES) {
        return false;
    } else if (recipe->from[0] == COPY_CONSTANT) {
        backend_write_constant(&c->writer, reg, recipe->constant);
    } else {
        emit(c, s_mov_b32, reg, recipe->from[0] / 4, 1);
    }
    mark_done(c, recipe, bytes);
    return true;
}

/* GFX8 cannot start in the middle of an SGPR, so what comes from one is written together. */
static bool splits_scalar(const isa_chip *chip, const copy_recipe *recipe, unsigned bytes)
{
    for (unsigned i = 1; i < 4 && chip->has_sdwa && !chip->has_sdwa_scalar; i++) {
        if ((bytes >> (i - 1) & 3) % 3 && recipe->from[i] == recipe->from[i - 1] + 1 &&
            recipe->from[i] < ISA_VGPR0 * 4)
            return true;
    }
    return false;
}

/* As many of the bytes as one instruction can write. */
static bool write_some(copier *c, copy_recipe *recipe)
{
    static const uint8_t largest_first[] = {15, 7, 14, 11, 13, 3, 12, 6, 5, 10, 9, 1, 2, 4, 8};
    unsigned pending = pending_bytes(recipe);
    for (unsigned i = 0; i < COUNT_OF(largest_first) && pending; i++) {
        unsigned bytes = largest_first[i];
        if (!(bytes & ~pending) && !splits_scalar(c->writer.chip, recipe, bytes) &&
            write(c, recipe, bytes))
            return true;
    }
    return false;
}

/* Finishes a dword that no other recipe reads, and then the chain of those that it was reading. */
static bool write_chain(copier *c, copy_recipe *recipe)
{
    bool wrote = false;
    for (unsigned pending; recipe && (pending = pending_bytes(recipe)) &&
                           !(bytes_to_keep(c, recipe, pending) & pending);) {
        unsigned from = recipe->from[lowest_bit(pending)];
        if (!write_some(c, recipe))
            break;
        wrote = true;
        if (!pending_bytes(recipe))
            recipe = from == COPY_CONSTANT ? NULL : find_recipe(c, from / 4);
    }
    return wrote;
}

/* Cycles */

static void swap_scalars(const copier *c, unsigned a, unsigned b, unsigned dwords)
{
    if (c->spare != ISA_SCC) {
        emit(c, s_mov_b32, c->spare, a, 1);
        emit(c, s_mov_b32, a, b, 1);
        emit(c, s_mov_b32, b, c->spare, 1);
        return;
    }
    for (unsigned step = 0; step < 3; step++) {
        isa_inst *inst = emit(c, dwords == 2 ? s_xor_b64 : s_xor_b32, step == 1 ? b : a, a, dwords);
        inst->srcs[1] = isa_reg(b, dwords);
    }
}

static void swap(copier *c, unsigned a, unsigned b, unsigned size)
{
    if (is_scalar(a / 4))
        swap_scalars(c, a / 4, b / 4, size / 4);
    else
        backend_swap_bytes(&c->writer, a, b, size);

    for (unsigned i = 0; i < c->count * 4; i++) {
        copy_recipe *recipe = &c->tables->recipes[i / 4];
        uint16_t *from = &recipe->from[i % 4];
        if (*from - a < size)
            *from = (uint16_t)(*from - a + b);
        else if (*from - b < size)
            *from = (uint16_t)(*from - b + a);
        if (*from == recipe->reg * 4 + i % 4)
            mark_done(c, recipe, 1u << i % 4);
    }
}

static bool is_from_one_other_dword(const copy_recipe *recipe)
{
    for (unsigned i = 0; i < 4; i++) {
        if (recipe->from[i] >= COPY_CONSTANT || recipe->from[i] / 4 != recipe->from[0] / 4)
            return false;
    }
    return recipe->from[0] / 4 != recipe->reg;
}

/* Every pending byte is the source of exactly one other, so any can be exchanged with its source.
 */
static void break_cycle(copier *c, const copy_recipe *recipe)
{
    unsigned to = recipe->reg * 4u, source = recipe->from[0] / 4u;
    if (is_from_one_other_dword(recipe)) {
        const copy_recipe *next = find_recipe(c, recipe->reg + 1u);
        bool is_pair = is_scalar(recipe->reg) && c->spare == ISA_SCC && next &&
                       (recipe->reg | source) % 2 == 0 && whole_source(next, false) == source + 1;
        swap(c, to, source * 4, is_pair ? 8 : 4);
        return;
    }
    unsigned byte = lowest_bit(pending_bytes(recipe));
    for (unsigned i = 4; i--;) {
        if (recipe->from[i] < COPY_CONSTANT && recipe->from[i] / 4 != recipe->reg)
            byte = i;
    }
    unsigned from = recipe->from[byte];
    bool is_half = (byte | from) % 2 == 0 && recipe->from[byte + 1] == from + 1;
    swap(c, to + byte, from, is_half ? 2 : 1);
}

/* Whether any pending byte has no reader outside the recipe. */
static bool has_unread_byte(const copier *c, const copy_recipe *recipe)
{
    unsigned pending = pending_bytes(recipe);
    return pending & ~bytes_to_keep(c, recipe, pending);
}

static void write_all(copier *c)
{
    copy_recipe *first = c->tables->recipes, *end = first + c->count;
    count_readers(c);
    for (;;) {
        bool wrote = false;
        for (copy_recipe *recipe = first; recipe != end; recipe++)
            wrote |= write_chain(c, recipe);
        while (first != end && !pending_bytes(first))
            first++;
        if (first == end)
            return;
        for (copy_recipe *recipe = first; recipe != end && !wrote; recipe++)
            wrote = has_unread_byte(c, recipe) && write_some(c, recipe);
        if (!wrote)
            break_cycle(c, first);
    }
}

static bool is_wanted(const move_piece *piece)
{
    return piece->src->kind != MIR_UNDEF && !piece->def->kill;
}

/* `banks` has a bit for each bank of destinations. */
static void copy_banks(copier *c, const mir_inst *move, unsigned banks)
{
    c->count = 0;
    MOVE_EACH_PIECE(piece, move)
    {
        bool is_whole = (piece.bytes | piece.def_offset | piece.def->reg) % 4 == 0;
        if ((banks >> piece.def->bank & 1) && is_wanted(&piece) &&
            !(is_whole && backend_piece_is_in_place(&piece)))
            add_piece(c, &piece);
    }
    write_all(c);
}

/* The first run left out the inactive lanes. In those, nothing but linear VGPRs matters. */
static void copy_inactive_lanes(copier *c, const mir_inst *move, unsigned mask_dwords)
{
    isa_op invert = mask_dwords == 2 ? s_not_b64 : s_not_b32;
    if (c->spare != ISA_SCC)
        emit(c, s_cselect_b32, c->spare, ISA_CONST_ZERO + 1, 1)->srcs[1] =
            isa_reg(ISA_CONST_ZERO, 1);
    emit(c, invert, ISA_EXEC, ISA_EXEC, mask_dwords);
    copy_banks(c, move, 1 << MIR_LINEAR_VGPR);
    emit(c, invert, ISA_EXEC, ISA_EXEC, mask_dwords);
    if (c->spare != ISA_SCC) {
        isa_inst *restore = emit(c, s_cmp_lg_u32, ISA_NONE, c->spare, 1);
        restore->defs[0] = isa_reg(ISA_NONE, 0);
        restore->srcs[1] = isa_reg(ISA_CONST_ZERO, 1);
    }
}

/* Most moves that remain are of one whole dword. */
static void copy_dword(const copier *c, const move_piece *piece)
{
    unsigned reg = (piece->def->reg + piece->def_offset) / 4;
    if (mir_is_const(*piece->src))
        backend_write_constant(&c->writer, reg,
                               (uint32_t)(mir_const_bits(*piece->src) >> 8 * piece->src_offset));
    else
        emit(c, is_scalar(reg) ? s_mov_b32 : v_mov_b32, reg,
             (piece->src->reg + piece->src_offset) / 4, 1);
}

/* Most splits only give new names. */
static bool splits_in_place(const mir_inst *split)
{
    const mir_operand *whole = mir_srcs(split);
    unsigned reg = whole->reg, misplaced = 0;
    MIR_EACH_DEF (def, split) {
        misplaced |= def->reg ^ reg;
        reg += def->bytes;
    }
    return mir_is_temp(*whole) && !misplaced;
}

void backend_lower_move(const mir_program *program, copy_tables *tables, const mir_inst *move,
                        isa_inst_array *out)
{
    if (move->op == p_split && splits_in_place(move))
        return;
    unsigned banks = 0, bytes = 0;
    move_piece last = {0};
    MOVE_EACH_PIECE(piece, move)
    {
        if (is_wanted(&piece) && !backend_piece_is_in_place(&piece)) {
            banks |= 1u << piece.def->bank;
            bytes += piece.bytes;
            last = piece;
        }
    }
    if (!banks)
        return;

    const mir_operand *clobber = backend_move_clobber(move);
    copier c = {.writer = {program->launch.chip, program->arena, out, move->line},
                .tables = tables,
                .spare = clobber ? clobber->reg / 4u : ISA_SCC};
    if (bytes == 4 && last.bytes == 4 && last.def->bank != MIR_LINEAR_VGPR) {
        copy_dword(&c, &last);
        return;
    }
    if (banks & ~(1u << MIR_SGPR))
        copy_banks(&c, move, 1 << MIR_VGPR | 1 << MIR_LINEAR_VGPR);
    if (banks & 1 << MIR_SGPR)
        copy_banks(&c, move, 1 << MIR_SGPR);
    if (banks & 1 << MIR_LINEAR_VGPR)
        copy_inactive_lanes(&c, move, mir_mask_bytes(program) / 4);
}
