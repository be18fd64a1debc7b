/* Expressions in prefix form, as IR that no rule has touched: "iadd shl x 3 y".
 *
 *     x y z w        words that differ between lanes; with `.8`, `.16` or `.64`, that many bits
 *     u v            the same, but uniform
 *     12 -1 1.5      constants, which take the same suffixes
 *     OP[.BITS]      an IR operation. The size is needed where the table cannot tell it
 *     OP! OP~        a float operation that is exact; one that need not keep special values
 *     extract.BITS N V, concat A B, swizzle XOR V
 *     put N V        stores a word in the lane's shared memory, N bytes in; `get N` loads it
 *     then A B       both, in order; gives B
 *     let V E        E, in which `t` stands for V */
#ifndef WAVEC_TESTS_COMBINE_EXPRESSION_H
#define WAVEC_TESTS_COMBINE_EXPRESSION_H

#include "ir/ir.h"

enum { VARIABLE_COUNT = 6, SHARED_BYTES_PER_LANE = 32 };

/* Variables are read from the first cells of the lane's row, in the order "xyzwuv". */
ir_value build_expression(ir_function *f, const char *source);

#endif
