/* Digest type declarations: how many leaves a value has, and where they lie in memory.
 *
 * A type has one layout. Decorations give it for buffers; anything else is packed as C would pack
 * it, with four bytes for a boolean. */
#include "spirv/translator.h"

#include "base/bits.h"

#include <string.h>

enum { NOT_A_VALUE = SPIRV_MAX_LEAVES + 1, DESCRIPTOR_BYTES = 16 };

static uint32_t saturate(uint64_t value, uint32_t limit)
{
    return (uint32_t)MIN(value, limit);
}

static uint64_t round_up(uint64_t value, uint32_t align)
{
    return (value + align - 1) & ~(uint64_t)(align - 1);
}

static spirv_type scalar_type(spirv_type_kind kind, unsigned size)
{
    unsigned bytes = size == IR_BOOL ? 4 : size;
    return (spirv_type){.kind = kind,
                        .scalar_kind = kind,
                        .scalar_size = size,
                        .leaves = 1,
                        .bytes = bytes,
                        .align = bytes};
}

static spirv_type opaque_type(spirv_type_kind kind, const char *what)
{
    return (spirv_type){.kind = kind, .leaves = NOT_A_VALUE, .align = 1, .unsupported = what};
}

static spirv_type_kind encoded_float_kind(const spirv_translator *t, uint32_t width)
{
    uint32_t encoding = t->inst[3];
    if (width == 16 && encoding == SPIRV_ENCODING_BFLOAT16)
        return SPIRV_BFLOAT;
    if (width != 8 || (encoding != SPIRV_ENCODING_E4M3 && encoding != SPIRV_ENCODING_E5M2))
        spirv_unsupported(t, "%u-bit floats in encoding %u", width, encoding);
    return encoding == SPIRV_ENCODING_E4M3 ? SPIRV_E4M3 : SPIRV_E5M2;
}

static spirv_type number_type(const spirv_translator *t, spirv_type_kind kind)
{
    uint32_t width = spirv_word(t, 2);
    if (kind == SPIRV_FLOAT && spirv_length(t->inst) > 3)
        kind = encoded_float_kind(t, width);
    if (!is_power_of_two(width) || width > 64 || width < (kind == SPIRV_FLOAT ? 16 : 8))
        spirv_unsupported(t, "%u-bit %s", width, kind == SPIRV_FLOAT ? "floats" : "integers");

    spirv_type type = scalar_type(kind, width / 8);
    type.is_signed = kind == SPIRV_INT && spirv_word(t, 3);
    return type;
}

static spirv_type sequence_type(spirv_translator *t, spirv_type_kind kind, uint32_t length)
{
    spirv_type *element = spirv_type_at(t, spirv_word(t, 2));
    spirv_type type = {.kind = kind,
                       .depth = element->depth + 1,
                       .has_wide_leaves = element->has_wide_leaves,
                       .descriptors =
                           saturate((uint64_t)MAX(length, 1) * element->descriptors, UINT32_MAX),
                       .length = length,
                       .leaves = saturate((uint64_t)length * element->leaves, NOT_A_VALUE),
                       .align = element->align,
                       .stride = element->bytes,
                       .element = element,
                       .unsupported = element->unsupported};

    if (kind == SPIRV_ARRAY)
        spirv_find_decoration(t, t->inst[1], SpvDecorationArrayStride, &type.stride);
    if (!length)
        type.leaves = NOT_A_VALUE;
    type.bytes = saturate((uint64_t)length * type.stride, UINT32_MAX);
    return type;
}

static spirv_type vector_or_matrix_type(spirv_translator *t, spirv_type_kind kind)
{
    spirv_type type = sequence_type(t, kind, spirv_word(t, 3));
    const spirv_type *element = type.element;
    bool fits = kind == SPIRV_VECTOR
                    ? element->scalar_kind && element->leaves == 1
                    : element->kind == SPIRV_VECTOR && element->scalar_kind == SPIRV_FLOAT;

    if (!fits || type.length < 2)
        spirv_invalid(t, "no vector or matrix has such components");
    if (type.length > SPIRV_MAX_VECTOR)
        spirv_unsupported(t, "vectors and matrices of more than %d components", SPIRV_MAX_VECTOR);
    type.scalar_kind = element->scalar_kind;
    type.scalar_size = element->scalar_size;
    return type;
}

static spirv_type array_type(spirv_translator *t)
{
    uint64_t length = spirv_constant_bits(t, spirv_word(t, 3));
    /* Specialisation may leave an array empty where the shader then has no use for it. */
    return sequence_type(t, SPIRV_ARRAY, saturate(MAX(length, 1), UINT32_MAX));
}

/* Returns whether the members have offsets. */
static bool decorate_members(spirv_translator *t, spirv_type *type)
{
    bool has_offsets = false;

    for (uint32_t link = spirv_id_at(t, spirv_word(t, 1))->decorations; link;) {
        const spirv_decoration *decoration = &t->decorations.items[link - 1];
        link = decoration->next;
        if (decoration->member == SPIRV_NO_MEMBER) {
            type->is_block |= decoration->kind == SpvDecorationBlock;
            type->is_buffer_block |= decoration->kind == SpvDecorationBufferBlock;
            continue;
        }
        if ((uint32_t)decoration->member >= type->length)
            spirv_invalid(t, "member %d is decorated but does not exist", decoration->member);

        spirv_member *member = &type->members[decoration->member];
        member->qualifiers |= spirv_qualifier_of(decoration->kind);
        member->matrix.row_major |= decoration->kind == SpvDecorationRowMajor;
        if (decoration->kind == SpvDecorationMatrixStride)
            member->matrix.stride = decoration->value;
        if (decoration->kind == SpvDecorationOffset) {
            member->offset = decoration->value;
            has_offsets = true;
        }
    }
    return has_offsets;
}

static uint64_t member_bytes(const spirv_member *member)
{
    const spirv_type *type = member->type;
    if (type->kind != SPIRV_MATRIX || !member->matrix.stride)
        return type->bytes;
    uint32_t vectors = member->matrix.row_major ? type->element->length : type->length;
    return (uint64_t)vectors * member->matrix.stride;
}

static spirv_type struct_type(spirv_translator *t)
{
    spirv_type type = {.kind = SPIRV_STRUCT, .length = spirv_length(t->inst) - 2, .align = 1};
    spirv_spend(t, type.length);
    type.members = ARENA_ZEROED(t->arena, spirv_member, type.length);
    bool has_offsets = decorate_members(t, &type);
    type.decorations = t->ids[t->inst[1]].decorations;
    uint64_t end = 0;

    for (uint32_t i = 0; i < type.length; i++) {
        spirv_member *member = &type.members[i];
        member->type = spirv_type_at(t, t->inst[2 + i]);
        member->first_leaf = type.leaves;
        if (!has_offsets)
            member->offset = saturate(round_up(end, member->type->align), UINT32_MAX);
        end = MAX(end, member->offset + member_bytes(member));
        type.leaves = saturate(type.leaves + member->type->leaves, NOT_A_VALUE);
        type.align = MAX(type.align, member->type->align);
        type.depth = MAX(type.depth, member->type->depth + 1);
        type.has_wide_leaves |= member->type->has_wide_leaves;
        if (member->type->unsupported)
            type.unsupported = member->type->unsupported;
    }
    type.bytes = saturate(has_offsets ? end : round_up(end, type.align), UINT32_MAX);
    return type;
}

/* As a value, a pointer is an address, or an offset, or a descriptor and an offset. */
static spirv_type pointer_type(spirv_translator *t, uint32_t pointee_id)
{
    static const uint8_t address[] = {8};
    static const uint8_t offset[] = {4};
    static const uint8_t descriptor_and_offset[] = {DESCRIPTOR_BYTES, 4};
    spirv_type type = {.kind = SPIRV_POINTER,
                       .storage_class = spirv_word(t, 2),
                       .pointee_id = pointee_id,
                       .has_wide_leaves = true,
                       .leaves = 1,
                       .leaf_sizes = offset,
                       .bytes = 4,
                       .align = 4};

    spirv_find_decoration(t, t->inst[1], SpvDecorationArrayStride, &type.stride);
    if (type.storage_class == SpvStorageClassPhysicalStorageBuffer) {
        type.leaf_sizes = address;
        type.bytes = type.align = 8;
    } else if (type.storage_class == SpvStorageClassStorageBuffer ||
               type.storage_class == SpvStorageClassUniform) {
        type.leaves = 2;
        type.leaf_sizes = descriptor_and_offset;
        type.bytes = DESCRIPTOR_BYTES + 4;
    }
    return type;
}

/* Gives a forward pointer its pointee. */
static bool complete_pointer(const spirv_translator *t)
{
    const spirv_id *info = spirv_id_at(t, spirv_word(t, 1));
    if (info->kind != SPIRV_ID_TYPE || info->type->kind != SPIRV_POINTER || info->type->pointee_id)
        return false;
    info->type->pointee_id = spirv_word(t, 3);
    return true;
}

bool spirv_read_type(spirv_translator *t)
{
    spirv_type type;

    switch (spirv_opcode(t->inst)) {
    case SpvOpTypeVoid: type = opaque_type(SPIRV_VOID, NULL); break;
    case SpvOpTypeFunction: type = opaque_type(SPIRV_OPAQUE, NULL); break;
    case SpvOpTypeBool: type = scalar_type(SPIRV_BOOL, IR_BOOL); break;
    case SpvOpTypeInt: type = number_type(t, SPIRV_INT); break;
    case SpvOpTypeFloat: type = number_type(t, SPIRV_FLOAT); break;
    case SpvOpTypeVector: type = vector_or_matrix_type(t, SPIRV_VECTOR); break;
    case SpvOpTypeMatrix: type = vector_or_matrix_type(t, SPIRV_MATRIX); break;
    case SpvOpTypeArray: type = array_type(t); break;
    case SpvOpTypeRuntimeArray: type = sequence_type(t, SPIRV_ARRAY, 0); break;
    case SpvOpTypeStruct:
        spirv_word(t, 1);
        type = struct_type(t);
        break;
    case SpvOpTypeForwardPointer: type = pointer_type(t, 0); break;
    case SpvOpTypePointer:
        if (complete_pointer(t))
            return true;
        type = pointer_type(t, spirv_word(t, 3));
        break;
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage: type = spirv_handle_type(t); break;
    case SpvOpTypeRayQueryKHR:
    case SpvOpTypeAccelerationStructureKHR: type = opaque_type(SPIRV_OPAQUE, "ray queries"); break;
    case SPIRV_OP_TYPE_COOPERATIVE_MATRIX: type = spirv_cooperative_type(t); break;
    case SpvOpTypeCooperativeMatrixNV: spirv_unsupported(t, "NVIDIA's cooperative matrices");
    case SPIRV_OP_TYPE_UNTYPED_POINTER: spirv_unsupported(t, "untyped pointers");
    default: return false;
    }

    if (type.depth > SPIRV_MAX_TYPE_DEPTH)
        spirv_unsupported(t, "types nested more than %d deep", SPIRV_MAX_TYPE_DEPTH);
    spirv_id *info = spirv_declare(t, spirv_word(t, 1), SPIRV_ID_TYPE);
    info->type = ARENA_NEW(t->arena, spirv_type, 1);
    *info->type = type;
    return true;
}

spirv_type *spirv_pointee(const spirv_translator *t, const spirv_type *pointer)
{
    if (pointer->kind != SPIRV_POINTER)
        spirv_invalid(t, "a pointer is needed");
    return spirv_type_at(t, pointer->pointee_id);
}

spirv_type *spirv_part_type(const spirv_translator *t, const spirv_type *type, uint32_t index,
                            uint32_t *leaf)
{
    if (index >= type->length)
        spirv_invalid(t, "the composite has no part %u", index);
    if (type->kind == SPIRV_STRUCT) {
        *leaf += type->members[index].first_leaf;
        return type->members[index].type;
    }
    *leaf += index * type->element->leaves;
    return type->element;
}

/* The IR size of each leaf, worked out when first asked for. */
const uint8_t *spirv_leaf_sizes(spirv_translator *t, spirv_type *type)
{
    if (type->leaf_sizes)
        return type->leaf_sizes;

    uint8_t *sizes = (uint8_t *)spirv_new_leaves(t, type);
    if (type->scalar_kind)
        memset(sizes, type->scalar_size, type->leaves);
    for (uint32_t i = 0; !type->scalar_kind && type->leaves && i < type->length; i++) {
        uint32_t leaf = 0;
        spirv_type *part = spirv_part_type(t, type, i, &leaf);
        memcpy(sizes + leaf, spirv_leaf_sizes(t, part), part->leaves);
    }
    type->leaf_sizes = sizes;
    return sizes;
}

/* The IR has sizes and no types, so sizes are all that translation relies on. */
void spirv_check_same_shape(spirv_translator *t, spirv_type *x, spirv_type *y)
{
    bool same = x->leaves == y->leaves;
    if (same && x->scalar_kind && y->scalar_kind) {
        same = x->scalar_size == y->scalar_size;
    } else if (same && x != y) {
        spirv_spend(t, x->leaves);
        same = !memcmp(spirv_leaf_sizes(t, x), spirv_leaf_sizes(t, y), x->leaves);
    }
    if (!same)
        spirv_invalid(t, "an operand has the wrong type");
}
