/* Rules for extract, concat, zext and sext.
 *
 * In the normal form an extract reads no other extract or concat, and a concat of more than a word
 * is made of whole words. */
#include "ir/rules/match.h"

/* extract(concat(.., x, y, ..))  =>  the parts, or pieces of them, that it covers */
static ir_value extract_from_parts(ir_builder *b, ir_value whole, unsigned first, unsigned size)
{
    const ir_function *f = b->function;
    ir_value pieces[IR_MAX_SIZE];
    unsigned count = 0;
    for (unsigned i = 0, start = 0; start < first + size; i++) {
        ir_value part = ir_src(f, whole, i);
        unsigned from = MAX(first, start), to = MIN(first + size, start + ir_size(f, part));
        if (from < to) {
            if (!ir_can_lie_at(from - start, to - from) || !ir_can_lie_at(from - first, to - from))
                return IR_NONE;
            pieces[count++] = ir_extract(b, part, from - start, to - from);
        }
        start += ir_size(f, part);
    }
    return count == 1 ? pieces[0] : ir_concat(b, pieces, count);
}

/* extract(ext(x))  =>  a piece of x, x extended to a word, or zeros */
static ir_value extract_from_extension(ir_builder *b, ir_value whole, unsigned byte, unsigned size)
{
    const ir_function *f = b->function;
    ir_value x = ir_src(f, whole, 0);
    if (byte + size <= ir_size(f, x))
        return ir_extract(b, x, byte, size);
    if (byte == 0 && size == 4)
        return ir_convert(b, ir_def(f, whole)->op, 4, x);
    return byte >= ir_size(f, x) && ir_is(f, whole, ir_op_zext) ? ir_const(b, size, 0) : IR_NONE;
}

ir_value ir_rule_extract(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value whole = e->src[0], x;
    unsigned byte = e->imm.index;
    uint64_t c;
    switch (ir_def(f, whole)->op) {
    case ir_op_undef: return ir_undef(b, e->size);
    case ir_op_concat: return extract_from_parts(b, whole, byte, e->size);
    case ir_op_zext:
    case ir_op_sext: return extract_from_extension(b, whole, byte, e->size);
    case ir_op_extract:
        byte += ir_def(f, whole)->imm.index;
        return ir_can_lie_at(byte, e->size) ? ir_extract(b, ir_src(f, whole, 0), byte, e->size)
                                            : IR_NONE;
    default: break;
    }
    /* extract(x >> 8n, byte)  =>  extract(x, byte + n) */
    if ((ir_match_imm(f, whole, ir_op_ushr, &x, &c) ||
         ir_match_imm(f, whole, ir_op_sshr, &x, &c)) &&
        c % 8 == 0 && byte + c / 8 + e->size <= ir_size(f, x) &&
        ir_can_lie_at(byte + c / 8, e->size))
        return ir_extract(b, x, byte + c / 8, e->size);
    /* extract(x & c)  =>  extract(x)   if c keeps all of those bytes */
    if (ir_match_imm(f, whole, ir_op_and, &x, &c) && !(~c >> byte * 8 & ir_all_ones(e->size)))
        return ir_extract(b, x, byte, e->size);
    return IR_NONE;
}

/* zext(extract(x, 0))  =>  x   if no bit of x was lost */
static ir_value undo_truncation(const ir_function *f, const ir_expr *e)
{
    ir_value narrow = e->src[0], x;
    if (!ir_match_unary(f, narrow, ir_op_extract, &x) || ir_def(f, narrow)->imm.index ||
        ir_size(f, x) != e->size)
        return IR_NONE;
    return ir_max_of(f, x) <= ir_all_ones(ir_size(f, narrow)) ? x : IR_NONE;
}

ir_value ir_rule_zext(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value narrow = e->src[0], x;
    uint64_t c;
    if (ir_match_unary(f, narrow, ir_op_zext, &x))
        return ir_convert(b, ir_op_zext, e->size, x);
    if (e->size != 4)
        return IR_NONE;
    /* zext(x & c)  =>  x & c  and  zext(x >> c)  =>  zext(x) >> c, which merge with other fields */
    if (ir_match_imm(f, narrow, ir_op_and, &x, &c))
        return ir_binary_imm(b, ir_op_and, ir_any_extend(b, x), c);
    if (ir_match_imm(f, narrow, ir_op_ushr, &x, &c))
        return ir_binary_imm(b, ir_op_ushr, ir_convert(b, ir_op_zext, 4, x),
                             c % ir_width(ir_size(f, x)));
    return undo_truncation(f, e);
}

ir_value ir_rule_sext(ir_builder *b, ir_expr *e)
{
    const ir_function *f = b->function;
    ir_value narrow = e->src[0], x;
    if (ir_is_non_negative(f, narrow))
        return ir_convert(b, ir_op_zext, e->size, narrow);
    /* The second form is how the legaliser writes an extension to 16 bits. */
    if (ir_match_unary(f, narrow, ir_op_sext, &x) ||
        (ir_match_unary(f, narrow, ir_op_extract, &x) && !ir_def(f, narrow)->imm.index &&
         ir_match_unary(f, x, ir_op_sext, &x) && ir_size(f, x) <= ir_size(f, narrow)))
        return ir_convert(b, ir_op_sext, e->size, x);
    return IR_NONE;
}

/* concat(extract(x, i), extract(x, i + 1), ..)  =>  extract(x, i) */
static ir_value rejoin(ir_builder *b, const ir_value *parts, unsigned count, unsigned size)
{
    const ir_function *f = b->function;
    ir_value whole, x;
    if (!ir_match_unary(f, parts[0], ir_op_extract, &whole))
        return IR_NONE;
    unsigned first = ir_def(f, parts[0])->imm.index;
    for (unsigned i = 0, byte = first; i < count; byte += ir_size(f, parts[i++])) {
        if (!ir_match_unary(f, parts[i], ir_op_extract, &x) || x != whole ||
            ir_def(f, parts[i])->imm.index != byte)
            return IR_NONE;
    }
    return ir_can_lie_at(first, size) ? ir_extract(b, whole, first, size) : IR_NONE;
}

/* Beside a constant, an undef counts as zero. */
static ir_value join_constants(ir_builder *b, const ir_value *parts, unsigned count, unsigned size)
{
    const ir_function *f = b->function;
    uint64_t bits = 0;
    bool all_undef = true;
    for (unsigned i = count; i--;) {
        const ir_inst *part = ir_def(f, parts[i]);
        if (!ir_is_placeless(part))
            return IR_NONE;
        all_undef &= part->op == ir_op_undef;
        bits = bits << (part->size * 8 % 64) | part->imm.bits;
    }
    return all_undef ? ir_undef(b, size) : size <= 8 ? ir_const(b, size, bits) : IR_NONE;
}

/* concat(a, b, c, d, ..)  =>  concat(concat(a, b), concat(c, d), ..)   for parts below a word */
static unsigned group_into_words(ir_builder *b, const ir_value *parts, unsigned count,
                                 ir_value *words)
{
    unsigned written = 0;
    for (unsigned i = 0, byte = 0; i < count;) {
        unsigned end = i + 1, size = ir_size(b->function, parts[i]);
        while (byte % 4 == 0 && size < 4 && end < count)
            size += ir_size(b->function, parts[end++]);
        if (size == 4 && end - i > 1) {
            words[written++] = ir_concat(b, parts + i, end - i);
            i = end;
            byte += 4;
        } else {
            byte += ir_size(b->function, parts[i]);
            words[written++] = parts[i++];
        }
    }
    return written;
}

unsigned ir_simplify_parts(ir_builder *b, const ir_value *parts, unsigned count, ir_value *simpler)
{
    const ir_function *f = b->function;
    unsigned size = 0;
    for (unsigned i = 0; i < count; i++)
        size += ir_size(f, parts[i]);
    ir_value whole = count == 1 ? parts[0] : rejoin(b, parts, count, size);
    if (!whole)
        whole = join_constants(b, parts, count, size);
    /* concat(x, 0)  =>  zext(x) */
    if (!whole && size == 4 && count == 2 && ir_is_const(f, parts[1], 0) &&
        ir_size(f, parts[0]) == 2)
        whole = ir_convert(b, ir_op_zext, 4, parts[0]);
    if (whole) {
        simpler[0] = whole;
        return 1;
    }
    if (size > 4)
        return group_into_words(b, parts, count, simpler);
    memcpy(simpler, parts, count * sizeof *parts);
    return count;
}
