/* Give ids their values, and fetch operands with their types checked. */
#include "spirv/translator.h"

/* Constants and variables are built when first used, and again if that was rolled back. */
const spirv_value *spirv_revive(spirv_translator *t, uint32_t id)
{
    const spirv_id *info = &t->ids[id];
    if (info->kind == SPIRV_ID_CONSTANT)
        spirv_build_constant(t, id);
    else if (info->kind == SPIRV_ID_VARIABLE && t->pass)
        spirv_build_variable(t, id);
    else
        spirv_invalid(t, "%%%u is not a value whose definition dominates this use", id);
    return &info->value;
}

void spirv_refuse_type(const spirv_translator *t, const spirv_type *type)
{
    if (type->unsupported)
        spirv_unsupported(t, "%s", type->unsupported);
    if (!type->length)
        spirv_invalid(t, "no value can have this type");
    spirv_unsupported(t, "values of more than %d scalars", SPIRV_MAX_LEAVES);
}

void spirv_set_scalar_result(spirv_translator *t, ir_value value)
{
    spirv_type *type = spirv_result_type(t);
    if (type->leaves != 1 || type->scalar_size != ir_size(t->f, value))
        spirv_invalid(t, "the result has the wrong type");
    *spirv_new_result(t, type) = value;
}

const ir_value *spirv_leaves_of(spirv_translator *t, uint32_t id, spirv_type *type)
{
    const spirv_value *value = spirv_value_of(t, id);
    if (value->type != type)
        spirv_check_same_shape(t, value->type, type);
    return value->pointer ? spirv_flatten_pointer(t, value) : value->leaves;
}

const ir_value *spirv_operand(spirv_translator *t, uint32_t word, spirv_type *type)
{
    return spirv_leaves_of(t, spirv_word(t, word), type);
}

ir_value spirv_index_operand(spirv_translator *t, uint32_t word)
{
    spirv_value index = spirv_numeric_operand(t, word, SPIRV_INT, 1);
    if (index.type->scalar_size == 4)
        return index.leaves[0];
    return ir_convert(t->b, ir_op_zext, 4, index.leaves[0]);
}

uint32_t spirv_constant_operand(spirv_translator *t, uint32_t word)
{
    return (uint32_t)spirv_constant_bits(t, spirv_word(t, word));
}

ir_value *spirv_new_pair(spirv_translator *t, spirv_type *first, unsigned second_size)
{
    spirv_type *type = spirv_result_type(t);
    if (type->kind != SPIRV_STRUCT || type->length != 2 || type->leaves != 2 * first->leaves ||
        type->members[1].type->scalar_size != second_size)
        spirv_invalid(t, "the result has the wrong type");
    spirv_check_same_shape(t, type->members[0].type, first);
    return spirv_new_result(t, type);
}
