/* Dense matrix products, D = A B + C: WMMA and MFMA. They use every lane, whatever EXEC says. Sums
 * are exact until they are rounded, once; the hardware does not say in which order it adds.
 *
 * An operand is a row of items in each lane. A lane holds items of one row of A, or of one column
 * of B, C and D, and its number also says which part of that line, and of which of several blocks.
 */
#include "sim/alu/floats.h"
#include "sim/registers.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SUMS = 2048, MAX_FACTORS = 1024 };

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

static double read_item(sim_wave *wave, const sim_inst *inst, unsigned slot, unsigned lane,
                        unsigned bit, item_type type)
{
    isa_operand operand = inst->isa[0].srcs[slot];
    uint64_t bits;

    if (sim_is_vector(operand.reg)) {
        isa_operand dwords = {operand.reg + bit / 32, type == F64 ? 2 : 1};
        bits = sim_lane_value(wave, dwords, lane) >> bit % 32;
    } else {
        isa_type as = type == F64 ? ISA_F64 : type == F16 ? ISA_F16 : ISA_B32;
        bits = isa_constant_bits(as, operand.reg, inst->isa[0].literal) >> (type == BF16 ? 16 : 0);
    }
    switch (type) {
    case I8: return (int8_t)bits;
    case I32: return (int32_t)bits;
    case F16: return half_at((uint32_t)bits, 0);
    case BF16: return bfloat_at((uint32_t)bits, 0);
    case F32: return f32_from_bits((uint32_t)bits);
    default: return f64_from_bits(bits);
    }
}

static void write_item(sim_wave *wave, unsigned reg, unsigned lane, unsigned bit, item_type type,
                       double value)
{
    uint32_t *dword = &sim_lanes(wave, reg + bit / 32)[lane];
    if (type == F64) {
        *dword = (uint32_t)f64_bits(value);
        sim_lanes(wave, reg + bit / 32 + 1)[lane] = (uint32_t)(f64_bits(value) >> 32);
    } else if (item_bits[type] == 32) {
        *dword = type == I32 ? (uint32_t)(int64_t)value : f32_bits((float)value);
    } else {
        uint32_t half =
            type == F16 ? f16_from_f64(value, ROUND_NEAREST_EVEN) : narrow_to_bfloat((float)value);
        *dword = (*dword & ~(0xffffu << bit % 32)) | half << bit % 32;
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
static void read_factor(sim_wave *wave, const sim_inst *inst, const layout *l, unsigned slot,
                        double *items)
{
    const isa_valu_mods *mods = &inst->isa[0].mods.valu;
    item_type type = inst->matrix.factor;

    for (unsigned lane = 0; lane < wave->size; lane++) {
        for (unsigned i = 0; i < l->factors; i++) {
            double x = read_item(wave, inst, slot, lane, i * item_bits[type], type);
            if (l->is_wmma && type == I8)
                x = mods->neg >> slot & 1 ? x : (uint8_t)(int)x;
            else if (l->is_wmma && (i % 2 ? mods->abs : mods->neg) >> slot & 1)
                x = -x;
            items[lane * l->factors + i] = x;
        }
    }
}

/* The row of an item of D, plus the order times its block. */
static unsigned row_of(const sim_wave *wave, const layout *l, bool is_double, unsigned lane,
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

/* With replicated factors, each group of lanes works from its own copy. */
static double line_product(const layout *l, const double *a, const double *b, unsigned row,
                           unsigned lane)
{
    unsigned lines = l->order * l->blocks;
    unsigned column = row - row % l->order + lane % l->order;
    unsigned first = l->is_replicated ? lane - lane % l->order : 0;
    double sum = 0;

    for (unsigned part = first; part < first + l->depth / l->factors * lines; part += lines) {
        for (unsigned i = 0; i < l->factors; i++)
            sum += a[(part + row) * l->factors + i] * b[(part + column) * l->factors + i];
    }
    return sum;
}

static void multiply_matrices(sim_wave *wave, const sim_inst *inst)
{
    const isa_valu_mods *mods = &inst->isa[0].mods.valu;
    item_type type = inst->matrix.sum;
    layout l = layout_of(wave, inst);
    double a[MAX_FACTORS], b[MAX_FACTORS], d[MAX_SUMS];

    read_factor(wave, inst, &l, 0, a);
    read_factor(wave, inst, &l, 1, b);
    for (unsigned i = 0; i < l.sums * wave->size; i++) {
        unsigned lane = i / l.sums, item = i % l.sums;
        double c = read_item(wave, inst, 2, lane, l.first_sum_bit + item * l.sum_pitch, type);
        if (l.is_wmma && type != I32)
            c = (mods->abs & 4 ? fabs(c) : c) * (mods->neg & 4 ? -1 : 1);
        d[i] = c + line_product(&l, a, b, row_of(wave, &l, type == F64, lane, item), lane);
        if (type == I32 && l.is_wmma && mods->clamp)
            d[i] = fmin(fmax(d[i], INT32_MIN), INT32_MAX);
    }
    for (unsigned i = 0; i < l.sums * wave->size; i++)
        write_item(wave, inst->isa[0].defs[0].reg, i / l.sums,
                   l.first_sum_bit + i % l.sums * l.sum_pitch, type, d[i]);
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
        inst->execute = multiply_matrices;
    }
}
