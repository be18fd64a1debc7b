/* Instructions that only rearrange leaves, or choose among them. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

#include <string.h>

/* A composite operand, with any pointer in it flattened. */
static inline spirv_value whole_operand(spirv_translator *t, uint32_t word)
{
    const spirv_value *value = spirv_value_of(t, spirv_word(t, word));
    return (spirv_value){value->type,
                         value->pointer ? spirv_flatten_pointer(t, value) : value->leaves, NULL};
}

/* Follows the literal indices from `word` on. One may be left for an element of a cooperative
 * matrix, and is then put in *element. */
static spirv_type *find_part(spirv_translator *t, spirv_type *type, uint32_t word, uint32_t *leaf,
                             ir_value *element)
{
    for (; word < spirv_length(t->inst); word++) {
        if (type->kind == SPIRV_COOPERATIVE)
            *element = ir_u32(t->b, t->inst[word]);
        else
            type = spirv_part_type(t, type, t->inst[word], leaf);
    }
    return type;
}

static void translate_extract(spirv_translator *t)
{
    spirv_value whole = whole_operand(t, 3);
    uint32_t leaf = 0;
    ir_value element = IR_NONE;
    spirv_type *type = find_part(t, whole.type, 4, &leaf, &element);

    if (element)
        spirv_set_scalar_result(t, spirv_matrix_element(t, type, whole.leaves[leaf], element));
    else
        spirv_set_result(t, type, whole.leaves + leaf);
}

static void translate_insert(spirv_translator *t)
{
    spirv_value whole = whole_operand(t, 4);
    uint32_t leaf = 0;
    ir_value element = IR_NONE;
    spirv_type *type = find_part(t, whole.type, 5, &leaf, &element);
    const ir_value *part = spirv_operand(t, 3, element ? type->element : type);
    ir_value *result = spirv_new_result(t, whole.type);

    memcpy(result, whole.leaves, whole.type->leaves * sizeof *result);
    if (element)
        result[leaf] = spirv_matrix_with(t, type, result[leaf], element, *part);
    else
        memcpy(result + leaf, part, type->leaves * sizeof *result);
}

static void translate_construct(spirv_translator *t, bool replicates)
{
    spirv_type *type = spirv_result_type(t);
    const uint8_t *sizes = spirv_leaf_sizes(t, type);
    ir_value *result = spirv_new_leaves(t, type);
    uint32_t parts = replicates ? type->length : spirv_length(t->inst) - 3;
    uint32_t count = 0;

    spirv_word(t, 2);
    spirv_spend(t, parts);
    for (uint32_t i = 0; i < parts; i++) {
        spirv_value part = whole_operand(t, replicates ? 3 : 3 + i);
        for (uint32_t j = 0; j < part.type->leaves; j++, count++) {
            if (count == type->leaves || size_of(t->b, part.leaves[j]) != sizes[count])
                spirv_invalid(t, "the parts do not fit the composite");
            result[count] = part.leaves[j];
        }
    }
    if (count != type->leaves)
        spirv_invalid(t, "the parts do not fill the composite");
    spirv_set_result(t, type, result);
}

static spirv_value vector_operand(spirv_translator *t, uint32_t word)
{
    spirv_value vector = *spirv_value_of(t, spirv_word(t, word));
    if (vector.type->kind != SPIRV_VECTOR)
        spirv_invalid(t, "operand %%%u is not a vector", t->inst[word]);
    return vector;
}

static void translate_shuffle(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    spirv_value x = vector_operand(t, 3);
    spirv_value y = vector_operand(t, 4);

    if (x.type->scalar_size != type->scalar_size || y.type->scalar_size != type->scalar_size)
        spirv_invalid(t, "the result has the wrong type");
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++) {
        uint32_t index = spirv_word(t, 5 + i);
        if (index == UINT32_MAX)
            result[i] = ir_undef(t->b, type->scalar_size);
        else if (index < x.type->leaves)
            result[i] = x.leaves[index];
        else if (index - x.type->leaves < y.type->leaves)
            result[i] = y.leaves[index - x.type->leaves];
        else
            spirv_invalid(t, "the vectors have no component %u", index);
    }
}

ir_value spirv_choose_element(ir_builder *b, const ir_value *elements, uint32_t count,
                              ir_value index)
{
    ir_value result = elements[0];
    for (uint32_t i = 1; i < count; i++)
        result = choose(b, with_int(b, ir_op_ieq, index, i), elements[i], result);
    return result;
}

static void translate_dynamic_extract(spirv_translator *t)
{
    spirv_value vector = vector_operand(t, 3);
    ir_value index = spirv_index_operand(t, 4);
    spirv_set_scalar_result(t,
                            spirv_choose_element(t->b, vector.leaves, vector.type->leaves, index));
}

static void translate_dynamic_insert(spirv_translator *t)
{
    spirv_value vector = vector_operand(t, 3);
    ir_value component = *spirv_operand(t, 4, vector.type->element);
    ir_value index = spirv_index_operand(t, 5);
    ir_value *result = spirv_new_result(t, vector.type);

    for (uint32_t i = 0; i < vector.type->leaves; i++)
        result[i] = choose(t->b, with_int(t->b, ir_op_ieq, index, i), component, vector.leaves[i]);
}

static void translate_select(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    spirv_value condition = spirv_numeric_operand(t, 3, SPIRV_BOOL, 0);
    bool is_scalar = condition.type->leaves == 1;
    const ir_value *x = spirv_operand(t, 4, type);
    const ir_value *y = spirv_operand(t, 5, type);

    if (!is_scalar && condition.type->leaves != type->leaves)
        spirv_invalid(t, "the condition has the wrong number of components");
    ir_value *result = spirv_new_result(t, type);
    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = choose(t->b, condition.leaves[is_scalar ? 0 : i], x[i], y[i]);
}

static void translate_transpose(spirv_translator *t)
{
    spirv_type *type = spirv_result_type(t);
    if (type->kind != SPIRV_MATRIX)
        spirv_invalid(t, "the result has the wrong type");
    const ir_value *x = spirv_operand(t, 3, type);
    ir_value *result = spirv_new_result(t, type);
    uint32_t rows = type->element->length;

    for (uint32_t i = 0; i < type->leaves; i++)
        result[i] = x[i % rows * type->length + i / rows];
}

bool spirv_translate_composite(spirv_translator *t)
{
    switch (spirv_opcode(t->inst)) {
    case SpvOpCompositeExtract: translate_extract(t); break;
    case SpvOpCompositeInsert: translate_insert(t); break;
    case SpvOpCompositeConstruct: translate_construct(t, false); break;
    case SPIRV_OP_CONSTRUCT_REPLICATE: translate_construct(t, true); break;
    case SpvOpVectorShuffle: translate_shuffle(t); break;
    case SpvOpVectorExtractDynamic: translate_dynamic_extract(t); break;
    case SpvOpVectorInsertDynamic: translate_dynamic_insert(t); break;
    case SpvOpSelect: translate_select(t); break;
    case SpvOpTranspose: translate_transpose(t); break;
    case SpvOpCopyLogical: {
        spirv_type *type = spirv_result_type(t);
        spirv_set_result(t, type, spirv_operand(t, 3, type));
        break;
    }
    default: return false;
    }
    return true;
}
