/* Pointers and access chains.
 *
 * A pointer is mostly known while translating: its variable, its qualifiers, the layout of its
 * matrices, and a constant offset. Only an index, and perhaps a base, are values of the IR. When it
 * goes through a phi, a select or memory it is flattened to leaves, and what comes out again is
 * known only by its type. */
#include "spirv/translator.h"

#include "base/bits.h"
#include "spirv/expressions.h"

static bool is_promoted(const spirv_pointer *p)
{
    return p->space == SPIRV_IN_SLOTS || p->space == SPIRV_IN_INTERFACE;
}

static bool awaits_descriptor(const spirv_pointer *p)
{
    return p->space == IR_SPACE_BUFFER && !p->base;
}

static ir_value add_to_index(spirv_translator *t, const spirv_pointer *p, ir_value term)
{
    return p->index ? ir_binary(t->b, ir_op_iadd, p->index, term) : term;
}

ir_value spirv_pointer_offset(spirv_translator *t, const spirv_pointer *p)
{
    if (!p->index)
        return ir_u32(t->b, p->offset);
    return with_int(t->b, ir_op_iadd, with_int(t->b, ir_op_imul, p->index, p->stride), p->offset);
}

void spirv_move_pointer(const spirv_translator *t, spirv_pointer *p, ir_value base, ir_value offset)
{
    uint64_t constant = 0;
    /* In slots, an offset without an index is trusted to lead to a value of the pointee's type. */
    bool is_fixed = ir_match_const(t->f, offset, &constant) &&
                    (!is_promoted(p) || (!p->index && constant == p->offset));

    p->base = base;
    p->index = is_fixed ? IR_NONE : offset;
    p->offset = is_fixed ? (uint32_t)constant : 0;
    p->stride = 1;
    p->max_index = is_promoted(p) && !is_fixed ? MAX(p->variable->type->leaves, 1) - 1 : 0;
    if (p->space == IR_SPACE_GLOBAL)
        p->align = 1;
    if (p->space == IR_SPACE_BUFFER && base &&
        !(ir_is(t->f, base, ir_op_descriptor) && ir_is(t->f, ir_src(t->f, base, 0), ir_op_const)))
        p->qualifiers |= SPIRV_NON_UNIFORM;
}

static spirv_pointer unflatten(spirv_translator *t, const spirv_value *value)
{
    /* Whatever any variable says of its memory might be true of this. */
    spirv_pointer p = {.pointee = spirv_pointee(t, value->type),
                       .qualifiers = t->module_qualifiers & (SPIRV_COHERENT | SPIRV_VOLATILE),
                       .align = 4};

    switch (value->type->storage_class) {
    case SpvStorageClassPhysicalStorageBuffer:
        p.space = IR_SPACE_GLOBAL;
        p.qualifiers = 0;
        spirv_move_pointer(t, &p, value->leaves[0], ir_u32(t->b, 0));
        break;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniform:
        p.space = IR_SPACE_BUFFER;
        spirv_move_pointer(t, &p, value->leaves[0], value->leaves[1]);
        break;
    case SpvStorageClassWorkgroup:
        p.space = IR_SPACE_SHARED;
        p.align = 16;
        p.qualifiers |= t->has_workgroup_blocks ? 0 : SPIRV_IGNORES_STRIDES;
        spirv_move_pointer(t, &p, IR_NONE, value->leaves[0]);
        break;
    default: spirv_invalid(t, "a pointer of this storage class cannot be a variable pointer");
    }
    return p;
}

static inline void follow(spirv_translator *t, const spirv_value *value, spirv_pointer *p)
{
    if (value->pointer)
        *p = *value->pointer;
    else
        *p = unflatten(t, value);
    if (awaits_descriptor(p) && p->pointee->kind != SPIRV_ARRAY)
        p->base = spirv_descriptor(t, p->variable, ir_u32(t->b, 0));
}

static inline void follow_operand(spirv_translator *t, uint32_t word, spirv_pointer *p)
{
    follow(t, spirv_value_of(t, spirv_word(t, word)), p);
    p->qualifiers |= t->ids[t->inst[word]].qualifiers & SPIRV_NON_UNIFORM;
}

spirv_pointer spirv_pointer_operand(spirv_translator *t, uint32_t word)
{
    spirv_pointer p;
    follow_operand(t, word, &p);
    return p;
}

static ir_value address_of(spirv_translator *t, const spirv_pointer *p)
{
    ir_value offset = ir_convert(t->b, ir_op_zext, 8, spirv_pointer_offset(t, p));
    return ir_binary(t->b, ir_op_iadd, p->base, offset);
}

const ir_value *spirv_flatten_pointer(spirv_translator *t, const spirv_value *value)
{
    ir_value *leaves = spirv_new_leaves(t, value->type);
    spirv_pointer p;

    follow(t, value, &p);
    if (p.space == IR_SPACE_GLOBAL) {
        leaves[0] = address_of(t, &p);
    } else if (p.space == IR_SPACE_SHARED) {
        leaves[0] = spirv_pointer_offset(t, &p);
    } else if (p.space == IR_SPACE_BUFFER && p.base) {
        leaves[0] = p.base;
        leaves[1] = spirv_pointer_offset(t, &p);
    } else {
        spirv_unsupported(t, "variable pointers to anything but buffers and workgroup memory");
    }
    return leaves;
}

/* Moves the pointer to its pointee's first element, and returns the distance to the next. */
static uint32_t enter_sequence(spirv_pointer *p)
{
    const spirv_type *type = p->pointee;
    uint32_t stride = type->stride;

    p->pointee = type->element;
    if (is_promoted(p))
        return type->element->leaves;
    if (p->space == SPIRV_IN_DESCRIPTORS)
        return type->element->descriptors;
    if (p->qualifiers & SPIRV_IGNORES_STRIDES)
        stride = MIN(stride, type->element->bytes);
    if (type->kind == SPIRV_VECTOR && p->component_stride)
        stride = p->component_stride;
    p->component_stride = 0;
    if (type->kind == SPIRV_MATRIX && p->matrix.stride) {
        stride = p->matrix.row_major ? type->scalar_size : p->matrix.stride;
        p->component_stride = p->matrix.row_major ? p->matrix.stride : 0;
    }
    return stride;
}

void spirv_step_to_part(spirv_pointer *p, uint32_t index)
{
    if (p->pointee->kind != SPIRV_STRUCT) {
        p->offset += index * enter_sequence(p);
        return;
    }
    const spirv_member *member = &p->pointee->members[index];
    p->pointee = member->type;
    p->offset += is_promoted(p) ? member->first_leaf : member->offset;
    p->matrix = member->matrix;
    p->qualifiers |= member->qualifiers;
}

static uint32_t greatest_common_divisor(uint32_t x, uint32_t y)
{
    while (y) {
        uint32_t rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

/* Keeps the index in the largest unit that it can, so that it reaches few places. */
static void step_promoted(spirv_translator *t, spirv_pointer *p, ir_value index)
{
    uint32_t last = MIN(p->pointee->length - 1, ir_def(t->f, index)->bounds.max);
    uint32_t stride = enter_sequence(p);
    if (!stride)
        return;

    uint32_t unit = p->index ? greatest_common_divisor(p->stride, stride) : stride;
    if (p->index) {
        p->index = with_int(t->b, ir_op_imul, p->index, p->stride / unit);
        p->max_index *= p->stride / unit;
    }
    p->index = add_to_index(t, p, with_int(t->b, ir_op_imul, index, stride / unit));
    p->max_index = (uint32_t)MIN(p->max_index + (uint64_t)last * (stride / unit),
                                 (p->variable->type->leaves - 1) / unit);
    p->stride = unit;
}

static void step_in_memory(spirv_translator *t, spirv_pointer *p, ir_value index, uint32_t stride)
{
    p->index = add_to_index(t, p, with_int(t->b, ir_op_imul, index, stride));
}

void spirv_advance_pointer(spirv_translator *t, spirv_pointer *p, ir_value bytes)
{
    if (ir_is(t->f, bytes, ir_op_const))
        p->offset += (uint32_t)ir_def(t->f, bytes)->imm.bits;
    else
        p->index = add_to_index(t, p, bytes);
}

/* A step through global memory that may go backwards, or further than 32 bits reach. */
static void step_address(spirv_translator *t, spirv_pointer *p, ir_value index, uint32_t stride)
{
    ir_builder *b = t->b;
    uint32_t max = ir_def(t->f, index)->bounds.max;

    if (size_of(b, index) == 4 && !p->index && (uint64_t)max * stride <= INT32_MAX &&
        max <= INT32_MAX) {
        step_in_memory(t, p, index, stride);
        return;
    }
    ir_value distance = with_int(b, ir_op_imul, ir_convert(b, ir_op_sext, 8, index), stride);
    p->base = ir_binary(b, ir_op_iadd, p->base, distance);
    p->align = (uint8_t)MIN(p->align, stride ? stride & -stride : p->align);
}

static void step(spirv_translator *t, spirv_pointer *p, uint32_t word)
{
    const spirv_type *type = p->pointee;
    uint64_t constant;

    if (type->kind == SPIRV_STRUCT) {
        uint32_t member = spirv_constant_operand(t, word);
        if (member >= type->length)
            spirv_invalid(t, "the structure has no member %u", member);
        spirv_step_to_part(p, member);
        return;
    }
    if (!type->element)
        spirv_invalid(t, "the access chain has too many indices");

    ir_value index = spirv_index_operand(t, word);
    if (awaits_descriptor(p)) {
        p->qualifiers |= t->ids[t->inst[word]].qualifiers & SPIRV_NON_UNIFORM;
        p->base = spirv_descriptor(t, p->variable, index);
        p->pointee = type->element;
    } else if (spirv_awaits_vertex(p)) {
        p->base = index;
        p->pointee = type->element;
    } else if (type->kind == SPIRV_COOPERATIVE && is_promoted(p)) {
        p->cooperative = p->pointee;
        p->base = index;
        p->pointee = type->element;
    } else if (p->space == IR_SPACE_GLOBAL &&
               type->length - 1 >= INT32_MAX / MAX(type->stride, 1)) {
        index = *spirv_numeric_operand(t, word, SPIRV_INT, 1).leaves;
        step_address(t, p, index, enter_sequence(p));
    } else if (ir_match_const(t->f, index, &constant)) {
        p->is_past_end |= constant >= type->length;
        spirv_step_to_part(p, (uint32_t)constant);
    } else if (is_promoted(p)) {
        step_promoted(t, p, index);
    } else {
        step_in_memory(t, p, index, enter_sequence(p));
    }
}

static uint32_t element_stride(const spirv_translator *t, const spirv_type *pointer)
{
    bool has_layout = pointer->storage_class != SpvStorageClassWorkgroup || t->has_workgroup_blocks;
    return has_layout && pointer->stride ? pointer->stride : spirv_pointee(t, pointer)->bytes;
}

/* The first index of an OpPtrAccessChain, which takes the pointee for an element of an array. */
static void step_sideways(spirv_translator *t, spirv_pointer *p, const spirv_type *pointer)
{
    ir_value index = *spirv_numeric_operand(t, 4, SPIRV_INT, 1).leaves;
    uint32_t stride = element_stride(t, pointer);

    if (index == int_like(t->b, index, 0))
        return;
    if (p->space == IR_SPACE_GLOBAL) {
        step_address(t, p, index, stride);
    } else if (p->space == IR_SPACE_BUFFER && p->pointee->is_block && p->variable && p->base &&
               ir_is(t->f, p->base, ir_op_descriptor)) {
        ir_value from = ir_src(t->f, p->base, 0);
        index = ir_binary(t->b, ir_op_iadd, from, ir_convert(t->b, ir_op_sext, 4, index));
        p->base = spirv_descriptor(t, p->variable, index);
        p->qualifiers |= t->ids[t->inst[4]].qualifiers & SPIRV_NON_UNIFORM;
    } else if (p->space == IR_SPACE_SHARED ||
               (p->space == IR_SPACE_BUFFER && p->base && !p->pointee->is_block)) {
        p->qualifiers |= SPIRV_MAY_WRAP;
        step_in_memory(t, p, ir_convert(t->b, ir_op_sext, 4, index), stride);
    } else {
        spirv_unsupported(t, "OpPtrAccessChain instructions on such a pointer");
    }
}

void spirv_translate_access_chain(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    spirv_pointer *p = ARENA_NEW(t->arena, spirv_pointer, 1);
    uint32_t opcode = spirv_opcode(t->inst);
    uint32_t word = 4;

    follow_operand(t, 3, p);
    const spirv_type *from = t->ids[t->inst[3]].value.type;
    if (type->kind != SPIRV_POINTER || type->storage_class != from->storage_class)
        spirv_invalid(t, "the result has the wrong type");
    if (opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain) {
        step_sideways(t, p, from);
        word++;
    }
    spirv_spend(t, spirv_length(t->inst));
    for (; word < spirv_length(t->inst); word++)
        step(t, p, word);
    spirv_define(t, t->inst[2], (spirv_value){type, NULL, p});
}

void spirv_translate_array_length(spirv_translator *t)
{
    ir_builder *b = t->b;
    spirv_pointer p = spirv_pointer_operand(t, 3);
    uint32_t member = spirv_word(t, 4);

    if (p.space != IR_SPACE_BUFFER || p.pointee->kind != SPIRV_STRUCT ||
        member >= p.pointee->length)
        spirv_invalid(t, "the operand is not a buffer with such a member");
    spirv_step_to_part(&p, member);
    if (p.pointee->kind != SPIRV_ARRAY || !p.pointee->stride)
        spirv_invalid(t, "the member is not an array");

    ir_value start = spirv_pointer_offset(t, &p);
    ir_value end = ir_binary(b, ir_op_umax, ir_unary(b, ir_op_buffer_size, p.base), start);
    ir_value bytes = ir_binary(b, ir_op_isub, end, start);
    ir_value length = with_int(b, ir_op_udiv, bytes, p.pointee->stride);
    unsigned size = spirv_numeric_result(t, SPIRV_INT)->scalar_size;
    spirv_set_scalar_result(t, ir_convert(b, ir_op_zext, size, length));
}

/* Descriptors differ in their first eight bytes, which hold the address. */
static ir_value are_equal(ir_builder *b, const ir_value *x, const ir_value *y, uint32_t count)
{
    ir_value equal = ir_binary(b, ir_op_ieq, x[count - 1], y[count - 1]);
    if (count == 1)
        return equal;
    ir_value x_address = ir_extract(b, x[0], 0, 8);
    ir_value same_buffer = ir_binary(b, ir_op_ieq, x_address, ir_extract(b, y[0], 0, 8));
    return ir_binary(b, ir_op_and, equal, same_buffer);
}

void spirv_translate_pointer_comparison(spirv_translator *t)
{
    ir_builder *b = t->b;
    spirv_type *type = spirv_value_of(t, spirv_word(t, 3))->type;
    uint32_t stride = element_stride(t, type);
    if (type->kind != SPIRV_POINTER)
        spirv_invalid(t, "a pointer is needed");
    const ir_value *x = spirv_operand(t, 3, type);
    const ir_value *y = spirv_operand(t, 4, type);

    if (spirv_opcode(t->inst) != SpvOpPtrDiff) {
        ir_value equal = are_equal(b, x, y, type->leaves);
        spirv_set_scalar_result(t,
                                spirv_opcode(t->inst) == SpvOpPtrEqual ? equal : invert(b, equal));
        return;
    }
    ir_value bytes = ir_binary(b, ir_op_isub, x[type->leaves - 1], y[type->leaves - 1]);
    ir_value elements = with_int(b, ir_op_sdiv, bytes, stride);
    unsigned size = spirv_numeric_result(t, SPIRV_INT)->scalar_size;
    spirv_set_scalar_result(t, ir_convert(b, ir_op_sext, size, elements));
}
