/* Products of vectors and matrices, which are kept by column.
 *
 * Shaders say `projection * view * model * position`, which is 144 multiplications from the left
 * and 48 from the right. So the last few products of two matrices are remembered with their
 * factors, and a vector goes through those in turn. A product that nothing else needs is then dead
 * code. */
#include "spirv/translator.h"

#include "spirv/expressions.h"

/* From this many vectors on, it is cheaper to have multiplied the matrices. */
enum { MAX_VECTORS = 4 };

static void multiply_matrices(ir_builder *b, spirv_matrix x, spirv_matrix y, ir_value *result)
{
    for (uint32_t i = 0; i < x.rows * y.columns; i++)
        result[i] =
            spirv_dot(b, x.leaves + i % x.rows, x.rows, y.leaves + i / x.rows * y.rows, y.rows);
}

static bool has_loop_since(const ir_builder *b, ir_value value)
{
    for (uint32_t i = b->open.count; i-- && b->open.items[i] > value;) {
        if (ir_is(b->function, b->open.items[i], ir_op_loop))
            return true;
    }
    return false;
}

/* Null unless the matrix is a product that is better taken apart. */
static const spirv_product *find_factors(spirv_translator *t, spirv_matrix matrix)
{
    uint32_t count = matrix.rows * matrix.columns;
    for (uint32_t i = 0; i < MIN(t->product_count, COUNT_OF(t->products)); i++) {
        spirv_product *p = &t->products[i];
        if (p->left.rows == matrix.rows && p->right.columns == matrix.columns &&
            !memcmp(p->leaves, matrix.leaves, count * sizeof *p->leaves))
            return p->vectors++ < MAX_VECTORS && !has_loop_since(t->b, p->newest) ? p : NULL;
    }
    return NULL;
}

/* The vector is a column to the right of the matrix, or else a row to its left. A factor is older
 * than its product, so the depth is at most the number of products remembered. */
static void transform(spirv_translator *t, spirv_matrix matrix, const ir_value *vector,
                      bool is_column, ir_value *result)
{
    const spirv_product *p = t->b->float_flags & IR_EXACT ? NULL : find_factors(t, matrix);
    if (p) {
        ir_value between[SPIRV_MAX_VECTOR];
        transform(t, is_column ? p->right : p->left, vector, is_column, between);
        transform(t, is_column ? p->left : p->right, between, is_column, result);
    } else if (is_column) {
        multiply_matrices(t->b, matrix, (spirv_matrix){vector, matrix.columns, 1}, result);
    } else {
        multiply_matrices(t->b, (spirv_matrix){vector, 1, matrix.rows}, matrix, result);
    }
}

static void multiply_and_remember(spirv_translator *t, spirv_matrix x, spirv_matrix y,
                                  ir_value *result)
{
    ir_value first_new = t->f->insts.count;
    multiply_matrices(t->b, x, y, result);
    ir_value newest = IR_NONE;
    for (uint32_t i = 0; i < x.rows * y.columns; i++)
        newest = ir_is_placeless(ir_def(t->f, result[i])) ? newest : MAX(newest, result[i]);
    /* With a leaf that was made here, the factors are in scope wherever the product is. */
    if (newest >= first_new && x.columns > 1 && x.columns <= SPIRV_MAX_VECTOR &&
        !(t->b->float_flags & IR_EXACT))
        t->products[t->product_count++ % COUNT_OF(t->products)] =
            (spirv_product){x, y, result, newest, 0};
}

static uint32_t rows_of(const spirv_type *type)
{
    return type->kind == SPIRV_MATRIX ? type->element->length : type->leaves;
}

/* Any product of an m x k and a k x n matrix, given m. A vector is a row or a column as needed. */
void spirv_translate_matrix_product(spirv_translator *t, uint32_t opcode)
{
    spirv_type *type = spirv_numeric_result(t, SPIRV_FLOAT);
    spirv_value first = spirv_numeric_operand(t, 3, SPIRV_FLOAT, 0);
    uint32_t m = opcode == SpvOpDot || opcode == SpvOpVectorTimesMatrix ? 1 : rows_of(first.type);
    uint32_t k = first.type->leaves / m;
    uint32_t n = type->leaves / m;

    if (first.type->scalar_size != type->scalar_size || m * n != type->leaves)
        spirv_invalid(t, "the result has the wrong type");
    spirv_matrix x = {first.leaves, m, k};
    spirv_matrix y = {spirv_sized_operand(t, 4, k * n, type->scalar_size), k, n};
    ir_value *result = spirv_new_result(t, type);
    if (n == 1)
        transform(t, x, y.leaves, true, result);
    else if (m == 1)
        transform(t, y, x.leaves, false, result);
    else
        multiply_and_remember(t, x, y, result);
}
