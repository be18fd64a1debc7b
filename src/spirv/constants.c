/* Constants and their specialisation.
 *
 * Plain constants enter the IR only when they are used, and lookup tables go straight to bytes.
 * Specialisation constants are worked out as they are declared, since types may depend on them:
 * their expressions are translated like any instruction, and the builder folds them. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "base/half.h"
#include "spirv/float8.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t literal_bits(spirv_inst inst, const spirv_type *type)
{
    switch (spirv_opcode(inst)) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: return 1;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        if (type->scalar_size == 8)
            return inst[3] | (uint64_t)inst[4] << 32;
        return inst[3] & low_bits(8 * type->scalar_size);
    default: return 0;
    }
}

static bool parse_integer(const char *number, unsigned width, uint64_t *bits)
{
    bool is_negative = *number == '-';
    const char *digits = number + (is_negative || *number == '+');
    char *end;

    errno = 0;
    bool is_hex = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    uint64_t magnitude = strtoull(digits, &end, is_hex ? 16 : 10);
    *bits = is_negative ? -magnitude : magnitude;
    return isdigit((unsigned char)*digits) && !*end && !errno &&
           magnitude <= (is_negative ? low_bits(width - 1) + 1 : low_bits(width));
}

/* strtod follows the decimal point of the caller's locale, so the number is given that one. */
static bool localize_number(const char *number, char *local, size_t size)
{
    char point[16];
    snprintf(point, sizeof point, "%#.0f", 0.0);
    int whole = (int)strcspn(number, ".");
    bool has_point = number[whole];
    int length = snprintf(local, size, "%.*s%s%s", whole, number, has_point ? point + 1 : "",
                          number + whole + has_point);
    return (size_t)length < size && !strchr(number, ',');
}

static bool parse_real(const char *number, const spirv_type *type, uint64_t *bits)
{
    char local[128], *end;
    if (!localize_number(number, local, sizeof local))
        return false;
    double value = strtod(local, &end);
    *bits = type->scalar_size == 2   ? f16_from_f64(value, ROUND_NEAREST_EVEN)
            : type->scalar_size == 4 ? f32_bits(strtof(local, NULL))
                                     : f64_bits(value);
    if (type->kind == SPIRV_BFLOAT)
        *bits = (f32_bits((float)value) + 0x8000) >> 16;
    return end != local && !*end;
}

static bool parse_number(const char *number, const spirv_type *type, uint64_t *bits)
{
    if (type->kind >= SPIRV_BFLOAT)
        return parse_real(number, type, bits);
    if (!strcmp(number, "true") || !strcmp(number, "false")) {
        *bits = *number == 't';
        return true;
    }
    return parse_integer(number, type->kind == SPIRV_BOOL ? 32 : 8 * type->scalar_size, bits);
}

static uint64_t specialized_bits(spirv_translator *t, const spirv_type *type)
{
    uint64_t bits = literal_bits(t->inst, type);
    uint32_t spec_id;

    if (!spirv_find_decoration(t, t->inst[2], SpvDecorationSpecId, &spec_id))
        return bits;
    for (uint32_t i = 0; i < t->options->specialization_count; i++) {
        const spirv_specialization *given = &t->options->specializations[i];
        if (given->id != spec_id)
            continue;
        bits = given->bits;
        if (given->number && spirv_is_float8(type->kind))
            spirv_unsupported(t, "numbers in text for 8-bit floats, as for constant %u,", spec_id);
        if (given->number && !parse_number(given->number, type, &bits))
            fail_with(t->arena->failure, WAVEC_INVALID_INPUT,
                      "specialisation constant %u is %s of %u bits, which \"%.64s\" is not",
                      spec_id,
                      type->kind >= SPIRV_BFLOAT ? "a float"
                      : type->kind == SPIRV_INT  ? "an integer"
                                                 : "a boolean",
                      8 * type->bytes, given->number);
    }
    return type->kind == SPIRV_BOOL ? bits != 0 : bits;
}

static void check_scalar(const spirv_translator *t, const spirv_type *type, bool is_bool)
{
    if (is_bool ? type->kind != SPIRV_BOOL : type->kind < SPIRV_INT || type->kind > SPIRV_FLOAT)
        spirv_invalid(t, "the constant has the wrong type");
    if (!is_bool)
        spirv_word(t, type->scalar_size == 8 ? 4 : 3);
}

static uint32_t constituent(const spirv_translator *t, spirv_inst inst, uint32_t index)
{
    bool is_replicated = spirv_opcode(inst) == SPIRV_OP_CONSTANT_REPLICATE ||
                         spirv_opcode(inst) == SPIRV_OP_SPEC_CONSTANT_REPLICATE;
    return spirv_word_of(t, inst, is_replicated ? 3 : 3 + index);
}

/* Parts have shallower types than the whole, which bounds all recursion on constants. */
static void check_composite(spirv_translator *t, spirv_type *type)
{
    bool fills = type->kind == SPIRV_COOPERATIVE; /* from one scalar */
    if (!fills && (type->kind < SPIRV_VECTOR || type->kind > SPIRV_STRUCT))
        spirv_invalid(t, "the constant has the wrong type");
    spirv_spend(t, type->length);
    for (uint32_t i = 0; i < type->length + fills; i++) {
        uint32_t leaf = 0;
        spirv_type *expected = fills ? type->element : spirv_part_type(t, type, i, &leaf);
        const spirv_id *part = spirv_id_at(t, constituent(t, t->inst, i));
        if (part->kind != SPIRV_ID_CONSTANT || part->value.type->depth >= type->depth)
            spirv_invalid(t, "part %u is not a constant of the right type", i);
        if (part->value.type != expected)
            spirv_check_same_shape(t, part->value.type, expected);
    }
}

/* Translates the instruction that an OpSpecConstantOp wraps. */
static void evaluate_expression(spirv_translator *t)
{
    uint32_t length = spirv_length(t->inst) - 1;
    uint32_t *wrapped = ARENA_NEW(t->arena, uint32_t, length);
    spirv_inst declaration = t->inst;

    wrapped[0] = length << SpvWordCountShift | (spirv_word(t, 3) & SpvOpCodeMask);
    memcpy(wrapped + 1, declaration + 1, 2 * sizeof *wrapped);
    memcpy(wrapped + 3, declaration + 4, (length - 3) * sizeof *wrapped);
    t->inst = wrapped;
    t->wrapper = declaration;
    if (!spirv_translate_arithmetic(t) && !spirv_translate_conversion(t) &&
        !spirv_translate_composite(t))
        spirv_unsupported(t, "specialisation constants with this operation");
    t->inst = declaration;
    t->wrapper = NULL;
}

bool spirv_read_constant(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);

    switch (opcode) {
    case SpvOpConstant: check_scalar(t, spirv_result_type(t), false); break;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse: check_scalar(t, spirv_result_type(t), true); break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: {
        const spirv_type *type = spirv_result_type(t);
        check_scalar(t, type, opcode != SpvOpSpecConstant);
        spirv_word(t, 2);
        spirv_set_scalar_result(t, ir_const(t->b, type->scalar_size, specialized_bits(t, type)));
        break;
    }
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SPIRV_OP_CONSTANT_REPLICATE:
    case SPIRV_OP_SPEC_CONSTANT_REPLICATE: check_composite(t, spirv_result_type(t)); break;
    case SpvOpSpecConstantOp: evaluate_expression(t); break;
    case SpvOpConstantNull:
    case SpvOpUndef: break;
    default: return false;
    }

    spirv_id *info = spirv_declare(t, spirv_word(t, 2), SPIRV_ID_CONSTANT);
    info->declaration = t->inst;
    info->value.type = spirv_result_type(t);
    info->constant_table = 0;
    return true;
}

static ir_value zeros(ir_builder *b, unsigned size)
{
    ir_value words[IR_MAX_SIZE / 4];
    if (ir_width(size) <= 64)
        return ir_const(b, size, 0);
    for (unsigned i = 0; i < size / 4; i++)
        words[i] = ir_u32(b, 0);
    return ir_concat(b, words, size / 4);
}

/* Null pointers into buffers and workgroup memory have an offset that no object has. */
static void build_null(spirv_translator *t, spirv_type *type, ir_value *leaves)
{
    for (uint32_t i = 0; !type->length && i < type->leaves; i++) {
        unsigned size = spirv_leaf_sizes(t, type)[i];
        bool is_offset = type->kind == SPIRV_POINTER && size == 4;
        leaves[i] = is_offset ? ir_u32(t->b, UINT32_MAX) : zeros(t->b, size);
    }
    for (uint32_t i = 0; type->leaves && i < type->length; i++) {
        uint32_t leaf = 0;
        spirv_type *part = spirv_part_type(t, type, i, &leaf);
        spirv_spend(t, 1);
        build_null(t, part, leaves + leaf);
    }
}

void spirv_build_constant(spirv_translator *t, uint32_t id)
{
    spirv_id *info = &t->ids[id];
    spirv_type *type = info->value.type;
    ir_value *leaves = spirv_new_leaves(t, type);
    uint32_t opcode = spirv_opcode(info->declaration);

    if (opcode == SpvOpUndef) {
        const uint8_t *sizes = spirv_leaf_sizes(t, type);
        for (uint32_t i = 0; i < type->leaves; i++)
            leaves[i] = ir_undef(t->b, sizes[i]);
    } else if (opcode == SpvOpConstantNull) {
        build_null(t, type, leaves);
    } else if (type->kind == SPIRV_COOPERATIVE) {
        leaves[0] =
            spirv_fill_matrix(t, type, *spirv_leaves_of(t, info->declaration[3], type->element));
    } else if (type->kind <= SPIRV_FLOAT) {
        leaves[0] = ir_const(t->b, type->scalar_size, literal_bits(info->declaration, type));
    } else {
        for (uint32_t i = 0; i < type->length; i++) {
            uint32_t leaf = 0;
            const spirv_type *part = spirv_part_type(t, type, i, &leaf);
            const spirv_value *value = spirv_value_of(t, constituent(t, info->declaration, i));
            memcpy(leaves + leaf, value->leaves, part->leaves * sizeof *leaves);
        }
    }
    info->value.leaves = leaves;
    /* A wide leaf is an instruction, which holds only where it dominates. */
    info->region = type->has_wide_leaves ? t->region : t->constant_region;
}

uint64_t spirv_constant_bits(spirv_translator *t, uint32_t id)
{
    const spirv_id *info = spirv_id_at(t, id);
    if (info->kind == SPIRV_ID_CONSTANT && spirv_opcode(info->declaration) == SpvOpConstant)
        return literal_bits(info->declaration, info->value.type);

    const spirv_value *value = spirv_value_of(t, id);
    uint64_t bits;
    if (!value->type->scalar_kind || value->type->leaves != 1 ||
        !ir_match_const(t->f, value->leaves[0], &bits))
        spirv_invalid(t, "%%%u is not a scalar constant", id);
    return bits;
}

typedef struct table_writer {
    spirv_translator *t;
    uint8_t *bytes;
    uint32_t size;
} table_writer;

static void write_scalar(const table_writer *w, const spirv_pointer *p, uint64_t bits)
{
    if ((uint64_t)p->offset + p->pointee->bytes > w->size)
        spirv_invalid(w->t, "a constant's layout overlaps its end");
    for (uint32_t i = 0; i < p->pointee->bytes; i++)
        w->bytes[p->offset + i] = (uint8_t)(bits >> 8 * i);
}

static const ir_value *write_leaves(const table_writer *w, const spirv_pointer *p,
                                    const ir_value *leaves)
{
    spirv_spend(w->t, 1);
    if (p->pointee->kind <= SPIRV_FLOAT) {
        uint64_t bits = 0;
        ir_match_const(w->t->f, *leaves, &bits);
        write_scalar(w, p, bits);
        return leaves + p->pointee->leaves;
    }
    for (uint32_t i = 0; i < p->pointee->length; i++) {
        spirv_pointer part = *p;
        spirv_step_to_part(&part, i);
        leaves = write_leaves(w, &part, leaves);
    }
    return leaves;
}

static void write_constant(const table_writer *w, const spirv_pointer *p, uint32_t id)
{
    const spirv_id *info = &w->t->ids[id];
    uint32_t opcode = spirv_opcode(info->declaration);

    spirv_spend(w->t, 1);
    if (info->value.type == p->pointee && opcode == SpvOpConstant) {
        write_scalar(w, p, literal_bits(info->declaration, p->pointee));
    } else if (info->value.type == p->pointee && opcode == SpvOpConstantComposite) {
        for (uint32_t i = 0; i < p->pointee->length; i++) {
            spirv_pointer part = *p;
            spirv_step_to_part(&part, i);
            write_constant(w, &part, info->declaration[3 + i]);
        }
    } else {
        write_leaves(w, p, spirv_leaves_of(w->t, id, p->pointee));
    }
}

spirv_table *spirv_constant_table(spirv_translator *t, uint32_t id)
{
    spirv_id *info = &t->ids[id];
    if (!info->constant_table) {
        uint32_t size = info->value.type->bytes;
        spirv_spend(t, size / 4);
        table_writer writer = {t, arena_alloc_zeroed(t->arena, size), size};
        write_constant(&writer, &(spirv_pointer){.pointee = info->value.type}, id);
        ARRAY_PUSH(t->arena, &t->tables, (spirv_table){writer.bytes, size, 0});
        info->constant_table = t->tables.count;
    }
    return &t->tables.items[info->constant_table - 1];
}

uint32_t spirv_table_address(spirv_translator *t, spirv_table *table)
{
    byte_array *data = &t->f->constants;
    if (!table->address) {
        uint32_t padding = -data->count % 16;
        if (data->count + (uint64_t)table->size > SPIRV_MAX_MEMORY)
            spirv_unsupported(t, "constants of more than %d bytes in all", SPIRV_MAX_MEMORY);
        /* Whole words, so that a load of the last bytes may be widened. */
        uint32_t extra = padding + align_up(table->size, 4);
        ARRAY_RESERVE(t->f->arena, data, extra + 1);
        memset(data->items + data->count, 0, extra);
        memcpy(data->items + data->count + padding, table->bytes, table->size);
        table->address = 1 + data->count + padding;
        data->count += extra;
    }
    return table->address - 1;
}
