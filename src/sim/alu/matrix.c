/* Dense matrix products, D = A B + C: WMMA and MFMA. They use every lane, whatever EXEC says. Sums
 * are exact until they are rounded, once; the hardware does not say in which order it adds.
 *
 * An operand is a row of items in each lane. A lane holds items of one row of A, or of one column
 * of B, C and D, and its number also says which part of that line, and of which of several blocks.
 */
#include "sim/alu/floats.h"
#include "sim/registers.h"
#include "sim/vectorise.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SUMS = 2048, MAX_FACTORS = 1024 };
enum { NARROW = 4, WIDE = 16 }; /* every order is the one, or a multiple of the other */

typedef double four_doubles __attribute__((vector_size(32), aligned(8)));

typedef enum item_type { NO_ITEM, I8, I32, F16, BF16, F32, F64 } item_type;

static const uint8_t item_bits[] = {
    [I8] = 8, [I32] = 32, [F16] = 16, [BF16] = 16, [F32] = 32, [F64] = 64};

static item_type type_named(const char *word)
{
    static const char *const names[] = {
        [I8] = "i8", [I32] = "i32", [F16] = "f16", [BF16] = "bf16", [F32] = "f32", [F64] = "f64"};
    for (item_type type = I8; type <= F64; type++) {
        if (!strncmp(word, names[type], strlen(names[type])))
            return type;
    }
    return strcmp(word, "iu8") ? NO_ITEM : I8;
}

/* Names run v_wmma_SUM_MxNxK_FACTOR, and v_mfma_ likewise. Blocks fill what lanes are left over. */
static sim_matrix_shape shape_of(isa_op op)
{
    const char *sum = isa_info(op)->name + strlen("v_wmma_");
    sim_matrix_shape shape = {.sum = type_named(sum)};
    char *rest;

    shape.order = (uint8_t)strtoul(strchr(sum, '_') + 1, &rest, 10);
    if (*rest != 'x')
        return (sim_matrix_shape){0};
    shape.depth = (uint8_t)strtoul(strchr(rest + 1, 'x') + 1, &rest, 10);
    shape.factor = type_named(*rest == '_' ? strrchr(rest, '_') + 1 : rest);
    return shape;
}

/* One item of every lane. A constant is the same in all. */
SIM_INLINED void read_item(const sim_wave *wave, const sim_inst *inst, unsigned slot, unsigned bit,
                           item_type type, double *restrict items)
{
    unsigned reg = inst->isa[0].srcs[slot].reg, shift = bit % 32;
    sim_vgpr constant[2];
    sim_vgpr *dwords = constant;
    if (sim_is_vector(reg)) {
        dwords = &wave->vgprs[reg - ISA_VGPR0 + bit / 32];
    } else {
        isa_type as = type == F64 ? ISA_F64 : type == F16 ? ISA_F16 : ISA_B32;
        uint64_t bits = isa_constant_bits(as, reg, inst->isa[0].literal);
        for (unsigned i = 0; i < 2 * SIM_MAX_LANES; i++)
            constant[i % 2][i / 2] = (uint32_t)(bits >> i % 2 * 32);
        shift = type == BF16 ? 16 : 0;
    }
    for (unsigned first = 0; first < wave->size; first += SIM_KERNEL_LANES) {
        const uint32_t *in = dwords[0] + first;
        double *out = items + first;
        if (type == F16)
            EACH_KERNEL_LANE (lane)
                out[lane] = half_at(in[lane] >> shift, 0);
        else if (type == F32 || type == BF16)
            EACH_KERNEL_LANE (lane)
                out[lane] = f32_from_bits(in[lane] >> shift << (type == BF16 ? 16 : 0));
        else if (type == F64)
            EACH_KERNEL_LANE (lane)
                out[lane] = f64_from_bits(sim_join(in[lane], dwords[1][first + lane]));
        else
            EACH_KERNEL_LANE (lane)
                out[lane] = type == I8 ? (int8_t)(in[lane] >> shift) : (int32_t)in[lane];
    }
}

/* Cut to a float whose last bit says whether more followed, a sum still rounds right to a half. */
SIM_INLINED uint32_t sum_to_half(double sum)
{
    const uint64_t dropped = low_bits(29);
    uint64_t bits = f64_bits(sum);
    return narrow_to_half(
        f32_bits((float)f64_from_bits((bits | ((bits & dropped) + dropped)) & ~dropped)));
}

SIM_INLINED void write_item(sim_wave *wave, unsigned reg, unsigned bit, item_type type,
                            const double *restrict items)
{
    sim_vgpr *dwords = &wave->vgprs[reg - ISA_VGPR0 + bit / 32];
    uint32_t shift = bit % 32, kept = ~(0xffffu << shift);
    for (unsigned first = 0; first < wave->size; first += SIM_KERNEL_LANES) {
        const double *in = items + first;
        uint32_t *out = dwords[0] + first;
        if (type == F32)
            EACH_KERNEL_LANE (lane)
                out[lane] = f32_bits((float)in[lane]);
        else if (type == F16)
            EACH_KERNEL_LANE (lane)
                out[lane] = (out[lane] & kept) | sum_to_half(in[lane]) << shift;
        else if (type == BF16)
            EACH_KERNEL_LANE (lane)
                out[lane] = (out[lane] & kept) | narrow_to_bfloat((float)in[lane]) << shift;
        else if (type == I32)
            EACH_KERNEL_LANE (lane)
                out[lane] = (uint32_t)(int64_t)in[lane];
        else
            for (unsigned i = 0; i < 2 * SIM_KERNEL_LANES; i++)
                dwords[i % 2][first + i / 2] = (uint32_t)(f64_bits(in[i / 2]) >> i % 2 * 32);
    }
}

/* Where things are, for one instruction on one chip. */
typedef struct layout {
    bool is_wmma, is_replicated;
    unsigned order, depth, blocks;
    unsigned factors, sums; /* items in each lane */
    unsigned sum_pitch, first_sum_bit;
} layout;

static layout layout_of(const sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    sim_matrix_shape shape = inst->matrix;
    layout l = {.is_wmma = wave->chip->has_wave32,
                .order = shape.order,
                .depth = shape.depth,
                .factors = 32 * isa->srcs[0].dwords / item_bits[shape.factor],
                .sum_pitch = item_bits[shape.sum]};

    l.is_replicated = l.is_wmma && wave->chip->generation < GFX12;
    if (l.is_replicated && l.sum_pitch == 16) {
        l.sum_pitch = 32;
        l.first_sum_bit = isa->mods.valu.opsel & 4 ? 16 : 0;
    }
    l.sums = 32 * isa->defs[0].dwords / l.sum_pitch;
    l.blocks = l.sums * wave->size / (l.order * l.order);
    return l;
}

/* Of WMMA, `neg` says whether bytes are signed, or negates the even items, and `abs` the odd. */
SIM_INLINED void read_factor(sim_wave *wave, const sim_inst *inst, const layout *l, unsigned slot,
                             double *items)
{
    const isa_valu_mods *mods = &inst->isa[0].mods.valu;
    item_type type = inst->matrix.factor;
    bool is_unsigned = l->is_wmma && type == I8 && !(mods->neg >> slot & 1);

    for (unsigned i = 0; i < l->factors; i++, items += wave->size) {
        bool negates = l->is_wmma && type != I8 && (i % 2 ? mods->abs : mods->neg) >> slot & 1;
        read_item(wave, inst, slot, i * item_bits[type], type, items);
        for (unsigned lane = 0; (is_unsigned || negates) && lane < wave->size; lane++)
            items[lane] = negates ? -items[lane] : (uint8_t)(int)items[lane];
    }
}

/* The row of an item of D, plus the order times its block. */
SIM_INLINED unsigned row_of(const sim_wave *wave, const layout *l, bool is_double, unsigned lane,
                            unsigned item)
{
    unsigned group = lane / l->order, groups = wave->size / l->order;
    if (l->is_wmma && !l->is_replicated)
        return (group & 1) * 8 + (group >> 1) * 4 + item;
    if (is_double && l->blocks > 1)
        return group % l->blocks * l->order + group / l->blocks;
    unsigned run = l->is_replicated || is_double ? 1 : 4;
    return (item / run * groups + group) * run + item % run;
}

/* Adds to `width` neighbours in a row of D. With replicated factors, each group of lanes works from
 * its own copy. */
SIM_INLINED void add_products(const sim_wave *wave, const layout *l, const double *a,
                              const double *b, unsigned row, unsigned lane, unsigned width,
                              double *restrict d)
{
    unsigned lines = l->order * l->blocks, in_line = l->order - 1;
    unsigned column = (row & ~in_line) + (lane & in_line);
    unsigned first = l->is_replicated ? lane & ~in_line : 0;
    four_doubles sums[WIDE / 4] = {{0}};

    for (unsigned part = first, done = 0; done < l->depth; part += lines, done += l->factors) {
        for (size_t i = 0, at = part; i < l->factors; i++, at += wave->size) {
#pragma GCC unroll 4
            for (size_t n = 0; n < width / 4; n++)
                sums[n] += a[at + row] * ((const four_doubles *)&b[at + column])[n];
        }
    }
#pragma GCC unroll 4
    for (size_t n = 0; n < width / 4; n++)
        ((four_doubles *)&d[lane])[n] += sums[n];
}

SIM_VECTORISED static void multiply(sim_wave *wave, const sim_inst *inst)
{
    const isa_valu_mods *mods = &inst->isa[0].mods.valu;
    item_type type = inst->matrix.sum;
    layout l = layout_of(wave, inst);
    bool modifies_c = l.is_wmma && type != I32 && (mods->abs | mods->neg) & 4;
    bool clamps = l.is_wmma && type == I32 && mods->clamp;
    double a[MAX_FACTORS], b[MAX_FACTORS], sums[MAX_SUMS];

    read_factor(wave, inst, &l, 0, a);
    read_factor(wave, inst, &l, 1, b);
    for (unsigned item = 0; item < l.sums; item++) {
        double *d = &sums[item * wave->size];
        read_item(wave, inst, 2, l.first_sum_bit + item * l.sum_pitch, type, d);
        for (unsigned lane = 0; modifies_c && lane < wave->size; lane++)
            d[lane] = (mods->abs & 4 ? fabs(d[lane]) : d[lane]) * (mods->neg & 4 ? -1 : 1);
        for (unsigned lane = 0; lane < wave->size; lane += MIN(l.order, WIDE)) {
            unsigned row = row_of(wave, &l, type == F64, lane, item);
            if (l.order >= WIDE)
                add_products(wave, &l, a, b, row, lane, WIDE, d);
            else
                add_products(wave, &l, a, b, row, lane, NARROW, d);
        }
        for (unsigned lane = 0; clamps && lane < wave->size; lane++)
            d[lane] = fmin(fmax(d[lane], INT32_MIN), INT32_MAX);
    }
    for (unsigned item = 0; item < l.sums; item++)
        write_item(wave, inst->isa[0].defs[0].reg, l.first_sum_bit + item * l.sum_pitch, type,
                   &sums[item * wave->size]);
}

static void execute(sim_wave *wave, const sim_inst *inst)
{
    multiply(wave, inst);
}

void sim_prepare_matrix(sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    bool is_mfma = sim_name_has(isa->op, "mfma");
    if (!is_mfma && !sim_name_has(isa->op, "wmma"))
        return;

    sim_matrix_shape shape = shape_of(isa->op);
    bool broadcasts = is_mfma && (isa->mods.valu.mfma.cbsz || isa->mods.valu.mfma.blgp);
    if (shape.sum && shape.factor && !broadcasts) {
        inst->matrix = shape;
        inst->execute = execute;
    }
}
