/* SPV_KHR_cooperative_matrix, for matrices of 16 x 16 that a subgroup holds.
 *
 * A matrix is a single leaf, with the lane's elements laid out as ir/matrix.h says. It stays whole
 * from a load through phis to a product, as the registers must, and is taken apart only for what
 * works on elements. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "ir/matrix.h"
#include "spirv/expressions.h"

enum { USE_LEFT, USE_RIGHT, USE_SUM };
enum { ROW_MAJOR, COLUMN_MAJOR };
enum { SIGNED_LEFT = 1, SIGNED_RIGHT = 2, SIGNED_ADDEND = 4, SIGNED_RESULT = 8, SATURATES = 16 };

/* Vulkan aligns the start of every line in memory to this. */
enum { LINE_ALIGN = 16 };

static ir_matrix_layout layout_for(const spirv_translator *t, uint32_t use, unsigned size)
{
    return ir_matrix_layout_of(&t->f->target, use == USE_SUM, size);
}

static ir_matrix_layout layout_of(const spirv_translator *t, const spirv_type *type)
{
    return layout_for(t, type->use, type->element->scalar_size);
}

spirv_type spirv_cooperative_type(spirv_translator *t)
{
    spirv_type *element = spirv_type_at(t, spirv_word(t, 2));
    uint32_t rows = spirv_constant_operand(t, 4);
    uint32_t columns = spirv_constant_operand(t, 5);
    uint32_t use = spirv_constant_operand(t, 6);

    if (!t->f->target.matrix_unit)
        spirv_unsupported(t, "cooperative matrices on a target without WMMA or MFMA into VGPRs");
    if (element->kind < SPIRV_INT || element->kind > SPIRV_FLOAT || use > USE_SUM)
        spirv_invalid(t, "no cooperative matrix has such elements or such a use");
    if (rows != IR_MATRIX_ORDER || columns != IR_MATRIX_ORDER || element->scalar_size == 8 ||
        spirv_scope_operand(t, 3) != IR_SCOPE_SUBGROUP)
        spirv_unsupported(t,
                          "cooperative matrices other than a subgroup's 16 x 16 of up to 32 bits");

    ir_matrix_layout layout = layout_for(t, use, element->scalar_size);
    uint8_t *size = ARENA_NEW(t->arena, uint8_t, 1);
    *size = layout.count * layout.pitch;
    t->has_cooperative_types = true;
    return (spirv_type){.kind = SPIRV_COOPERATIVE,
                        .depth = 1,
                        .has_wide_leaves = true,
                        .use = (uint8_t)use,
                        .leaves = 1,
                        .bytes = *size,
                        .align = 4,
                        .stride = layout.pitch,
                        .element = element,
                        .leaf_sizes = size};
}

static void unpack(ir_builder *b, ir_matrix_layout layout, unsigned size, ir_value matrix,
                   ir_value *elements)
{
    for (unsigned i = 0; i < layout.count; i++)
        elements[i] = ir_extract(b, matrix, i * layout.pitch, size);
}

/* What lies beside a narrow element does not matter, but constants are simpler with zeros. */
static ir_value pack(ir_builder *b, ir_matrix_layout layout, const ir_value *elements)
{
    ir_value parts[IR_MATRIX_ORDER];
    for (unsigned i = 0; i < layout.count; i++) {
        ir_value x = elements[i];
        if (layout.pitch == 4 && size_of(b, x) == 2 && !ir_is(b->function, x, ir_op_const))
            parts[i] = ir_concat(b, (ir_value[]){x, ir_undef(b, 2)}, 2);
        else
            parts[i] = ir_convert(b, ir_op_zext, layout.pitch, x);
    }
    return ir_concat(b, parts, layout.count);
}

ir_value spirv_fill_matrix(spirv_translator *t, const spirv_type *type, ir_value element)
{
    ir_value elements[IR_MATRIX_ORDER];
    for (unsigned i = 0; i < IR_MATRIX_ORDER; i++)
        elements[i] = element;
    return pack(t->b, layout_of(t, type), elements);
}

ir_value spirv_matrix_element(spirv_translator *t, const spirv_type *type, ir_value matrix,
                              ir_value index)
{
    ir_matrix_layout layout = layout_of(t, type);
    unsigned size = type->element->scalar_size;
    uint64_t constant;

    if (ir_match_const(t->f, index, &constant))
        return ir_extract(t->b, matrix, (unsigned)(constant % layout.count) * layout.pitch, size);
    ir_value elements[IR_MATRIX_ORDER];
    unpack(t->b, layout, size, matrix, elements);
    return spirv_choose_element(t->b, elements, layout.count, index);
}

ir_value spirv_matrix_with(spirv_translator *t, const spirv_type *type, ir_value matrix,
                           ir_value index, ir_value element)
{
    ir_matrix_layout layout = layout_of(t, type);
    ir_value elements[IR_MATRIX_ORDER];

    unpack(t->b, layout, type->element->scalar_size, matrix, elements);
    for (unsigned i = 0; i < layout.count; i++)
        elements[i] = choose(t->b, with_int(t->b, ir_op_ieq, index, i), element, elements[i]);
    return pack(t->b, layout, elements);
}

static spirv_type *cooperative(const spirv_translator *t, spirv_type *type)
{
    if (type->kind != SPIRV_COOPERATIVE)
        spirv_invalid(t, "a cooperative matrix is needed");
    return type;
}

static spirv_value matrix_operand(spirv_translator *t, uint32_t word, uint32_t use)
{
    spirv_value value = *spirv_value_of(t, spirv_word(t, word));
    if (cooperative(t, value.type)->use != use)
        spirv_invalid(t, "matrix %%%u has the wrong use", t->inst[word]);
    return value;
}

/* Loads and stores */

/* The lane's first element in memory, and how to reach the others. */
typedef struct walk {
    spirv_pointer first;
    ir_matrix_layout layout;
    ir_memory access;
    ir_value step;      /* in bytes */
    bool is_contiguous; /* in memory and in the value alike */
} walk;

static ir_value first_position(spirv_translator *t, ir_matrix_layout layout, ir_value lane)
{
    ir_builder *b = t->b;
    ir_value group = shifted(b, ir_op_ushr, lane, highest_bit(IR_MATRIX_ORDER));
    if (layout.group_steps[1] == 2 * layout.group_steps[0])
        return with_int(b, ir_op_imul, group, layout.group_steps[0]);

    ir_value low = with_int(b, ir_op_imul, with_int(b, ir_op_and, group, 1), layout.group_steps[0]);
    ir_value high =
        with_int(b, ir_op_imul, shifted(b, ir_op_ushr, group, 1), layout.group_steps[1]);
    return ir_binary(b, ir_op_iadd, low, high);
}

/* `word` is that of the layout, which the stride and the memory operands follow. */
static walk plan_walk(spirv_translator *t, const spirv_type *type, uint32_t pointer, uint32_t word)
{
    ir_builder *b = t->b;
    walk w = {.first = spirv_pointer_operand(t, pointer), .layout = layout_of(t, type)};
    unsigned size = type->element->scalar_size;
    uint32_t order = spirv_constant_operand(t, word);
    ir_value stride =
        spirv_length(t->inst) > ++word ? spirv_index_operand(t, word++) : ir_u32(b, 0);

    if (w.first.space > IR_SPACE_SHARED || !w.first.pointee->scalar_kind)
        spirv_invalid(t, "the pointer is not to numbers in a buffer or in workgroup memory");
    if (order > COLUMN_MAJOR)
        spirv_unsupported(t, "cooperative matrices in layout %u", order);
    w.access = spirv_read_memory_operands(t, &word);
    stride = with_int(b, ir_op_imul, stride, w.first.pointee->bytes);

    bool runs_along_lines = (order == ROW_MAJOR) == (type->use == USE_LEFT);
    ir_value along = runs_along_lines ? ir_u32(b, size) : stride;
    ir_value across = runs_along_lines ? stride : ir_u32(b, size);
    ir_value lane = spirv_built_in(t, SpvBuiltInSubgroupLocalInvocationId, 0);
    ir_value line =
        ir_binary(b, ir_op_imul, with_int(b, ir_op_and, lane, IR_MATRIX_ORDER - 1), across);
    ir_value start = ir_binary(b, ir_op_imul, first_position(t, w.layout, lane), along);

    w.is_contiguous = runs_along_lines && w.layout.step == 1 && w.layout.pitch == size;
    w.access.align = (uint8_t)(w.is_contiguous ? MIN(type->bytes, LINE_ALIGN) : size);
    w.step = with_int(b, ir_op_imul, along, w.layout.step);
    w.first.pointee = type->element;
    spirv_advance_pointer(t, &w.first, ir_binary(b, ir_op_iadd, line, start));
    return w;
}

static spirv_pointer element_pointer(spirv_translator *t, const walk *w, unsigned element)
{
    spirv_pointer p = w->first;
    spirv_advance_pointer(t, &p, with_int(t->b, ir_op_imul, w->step, element));
    return p;
}

static void translate_load(spirv_translator *t)
{
    spirv_type *type = cooperative(t, spirv_result_type(t));
    walk w = plan_walk(t, type, 3, 4);
    ir_value elements[IR_MATRIX_ORDER];

    for (unsigned i = 0; !w.is_contiguous && i < w.layout.count; i++) {
        spirv_pointer p = element_pointer(t, &w, i);
        spirv_load(t, &p, w.access, &elements[i]);
    }
    ir_value matrix = w.is_contiguous
                          ? spirv_access(t, ir_op_load, type->bytes, &w.first, w.access, NULL, 0)
                          : pack(t->b, w.layout, elements);
    *spirv_new_result(t, type) = matrix;
}

/* Lanes that hold the same elements all store them, which does no harm. */
static void translate_store(spirv_translator *t)
{
    spirv_value matrix = *spirv_value_of(t, spirv_word(t, 2));
    walk w = plan_walk(t, cooperative(t, matrix.type), 1, 3);
    ir_value elements[IR_MATRIX_ORDER];

    if (w.is_contiguous) {
        spirv_access(t, ir_op_store, IR_VOID, &w.first, w.access, matrix.leaves, 1);
        return;
    }
    unpack(t->b, w.layout, matrix.type->element->scalar_size, *matrix.leaves, elements);
    for (unsigned i = 0; i < w.layout.count; i++) {
        spirv_pointer p = element_pointer(t, &w, i);
        spirv_store(t, &p, w.access, &elements[i]);
    }
}

/* Products */

static uint32_t product_form(spirv_translator *t, const spirv_type *left, const spirv_type *right,
                             const spirv_type *sum, uint32_t operands)
{
    bool is_alike = left->kind == right->kind && left->scalar_size == right->scalar_size;
    bool has_floats = left->kind != SPIRV_INT && left->scalar_size == 2;
    uint32_t signs = operands & (SIGNED_LEFT | SIGNED_RIGHT);
    uint32_t floats = left->kind == SPIRV_FLOAT ? IR_MATRIX_HALVES : IR_MATRIX_BFLOATS;

    if (is_alike && has_floats && sum->kind == SPIRV_FLOAT && sum->scalar_size == 4)
        return floats;
    if (is_alike && has_floats && sum->kind == left->kind && sum->scalar_size == 2)
        return floats | IR_MATRIX_NARROW_SUM;
    if (!is_alike || left->kind != SPIRV_INT || left->scalar_size != 1 || sum->kind != SPIRV_INT ||
        sum->scalar_size != 4)
        spirv_unsupported(t, "products of cooperative matrices of these types");
    if (t->f->target.matrix_unit == IR_MFMA && signs != (SIGNED_LEFT | SIGNED_RIGHT))
        spirv_unsupported(t, "products of matrices of unsigned bytes with MFMA");
    return IR_MATRIX_BYTES | signs * IR_MATRIX_SIGNED_LEFT;
}

static ir_value build_product(ir_builder *b, uint32_t form, ir_value left, ir_value right,
                              ir_value addend)
{
    ir_imm imm = {0};
    imm.index = form;
    return ir_build(b, ir_op_matrix_mad, size_of(b, addend), (ir_value[]){left, right, addend}, 3,
                    imm);
}

static ir_value product_through_singles(spirv_translator *t, uint32_t form, ir_value left,
                                        ir_value right, spirv_value addend)
{
    const spirv_type *element = addend.type->element;
    ir_matrix_layout narrow = layout_of(t, addend.type);
    ir_matrix_layout wide = layout_for(t, USE_SUM, 4);
    ir_value elements[IR_MATRIX_ORDER];

    unpack(t->b, narrow, 2, *addend.leaves, elements);
    for (unsigned i = 0; i < narrow.count; i++)
        elements[i] = spirv_to_single(t->b, element, elements[i]);
    form &= ~(uint32_t)IR_MATRIX_NARROW_SUM;
    ir_value sum = build_product(t->b, form, left, right, pack(t->b, wide, elements));
    unpack(t->b, wide, 4, sum, elements);
    for (unsigned i = 0; i < narrow.count; i++)
        elements[i] = spirv_from_single(t->b, element, elements[i]);
    return pack(t->b, narrow, elements);
}

/* Only the last addition saturates. */
static ir_value saturating_product(spirv_translator *t, uint32_t form, ir_value left,
                                   ir_value right, spirv_value addend, ir_op add_op)
{
    ir_matrix_layout layout = layout_of(t, addend.type);
    ir_value zeros = spirv_fill_matrix(t, addend.type, ir_u32(t->b, 0));
    ir_value products[IR_MATRIX_ORDER], sums[IR_MATRIX_ORDER];

    unpack(t->b, layout, 4, build_product(t->b, form, left, right, zeros), products);
    unpack(t->b, layout, 4, *addend.leaves, sums);
    for (unsigned i = 0; i < layout.count; i++)
        sums[i] = ir_binary(t->b, add_op, sums[i], products[i]);
    return pack(t->b, layout, sums);
}

static void translate_product(spirv_translator *t)
{
    spirv_value left = matrix_operand(t, 3, USE_LEFT);
    spirv_value right = matrix_operand(t, 4, USE_RIGHT);
    spirv_value addend = matrix_operand(t, 5, USE_SUM);
    const spirv_type *sum = addend.type->element;
    const spirv_type *wanted = cooperative(t, spirv_result_type(t))->element;
    uint32_t operands = spirv_length(t->inst) > 6 ? t->inst[6] : 0;
    uint32_t form = product_form(t, left.type->element, right.type->element, sum, operands);
    ir_value result;

    if (wanted->kind != sum->kind || wanted->scalar_size != sum->scalar_size)
        spirv_unsupported(t, "products whose result differs in type from their addend");
    if (operands & SATURATES && sum->kind == SPIRV_INT)
        result = saturating_product(t, form, *left.leaves, *right.leaves, addend,
                                    operands & SIGNED_RESULT ? ir_op_sadd_sat : ir_op_uadd_sat);
    else if (form & IR_MATRIX_NARROW_SUM && t->f->target.matrix_unit == IR_MFMA)
        result = product_through_singles(t, form, *left.leaves, *right.leaves, addend);
    else
        result = build_product(t->b, form, *left.leaves, *right.leaves, *addend.leaves);
    *spirv_new_result(t, addend.type) = result;
}

/* Operations on each element */

static spirv_type *unpack_operand(spirv_translator *t, uint32_t word, uint32_t use,
                                  ir_value *elements)
{
    spirv_value x = matrix_operand(t, word, use);
    unpack(t->b, layout_of(t, x.type), x.type->element->scalar_size, *x.leaves, elements);
    return x.type->element;
}

static void translate_conversion(spirv_translator *t, spirv_type *type)
{
    ir_matrix_layout layout = layout_of(t, type);
    ir_value x[IR_MATRIX_ORDER];
    const spirv_type *from = unpack_operand(t, 3, type->use, x);

    for (unsigned i = 0; i < layout.count; i++)
        x[i] = spirv_convert_number(t, from, type->element, x[i]);
    *spirv_new_result(t, type) = pack(t->b, layout, x);
}

static void translate_arithmetic(spirv_translator *t, spirv_type *type, uint32_t opcode)
{
    ir_matrix_layout layout = layout_of(t, type);
    spirv_type *element = type->element;
    bool scales = opcode == SpvOpMatrixTimesScalar;
    bool is_unary = opcode == SpvOpSNegate || opcode == SpvOpFNegate;
    ir_value x[IR_MATRIX_ORDER], y[IR_MATRIX_ORDER];

    spirv_check_same_shape(t, unpack_operand(t, 3, type->use, x), element);
    if (scales) {
        opcode = element->kind == SPIRV_INT ? SpvOpIMul : SpvOpFMul;
        y[0] = *spirv_operand(t, 4, element);
    } else {
        spirv_check_same_shape(t, unpack_operand(t, is_unary ? 3 : 4, type->use, y), element);
    }
    for (unsigned i = 0; i < layout.count; i++)
        x[i] = spirv_calculate(t, opcode, element, x[i], y[scales ? 0 : i]);
    *spirv_new_result(t, type) = pack(t->b, layout, x);
}

static bool makes_matrix(spirv_translator *t, uint32_t opcode)
{
    spirv_type *type = spirv_result_type(t);
    if (type->kind != SPIRV_COOPERATIVE)
        return false;

    if (opcode == SpvOpCompositeConstruct || opcode == SPIRV_OP_CONSTRUCT_REPLICATE) {
        ir_value filled = spirv_fill_matrix(t, type, *spirv_operand(t, 3, type->element));
        *spirv_new_result(t, type) = filled;
    } else if (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitcast) {
        translate_conversion(t, type);
    } else if ((opcode >= SpvOpSNegate && opcode <= SpvOpFDiv) ||
               opcode == SpvOpMatrixTimesScalar) {
        translate_arithmetic(t, type, opcode);
    } else {
        return false;
    }
    return true;
}

bool spirv_translate_cooperative(spirv_translator *t)
{
    uint32_t opcode = spirv_opcode(t->inst);

    switch (opcode) {
    case SPIRV_OP_MATRIX_LOAD: translate_load(t); break;
    case SPIRV_OP_MATRIX_STORE: translate_store(t); break;
    case SPIRV_OP_MATRIX_MUL_ADD: translate_product(t); break;
    case SPIRV_OP_MATRIX_LENGTH: {
        const spirv_type *type = cooperative(t, spirv_type_at(t, spirv_word(t, 3)));
        spirv_set_scalar_result(t, ir_u32(t->b, layout_of(t, type).count));
        break;
    }
    default: return opcode != SpvOpImageWrite && makes_matrix(t, opcode);
    }
    return true;
}
