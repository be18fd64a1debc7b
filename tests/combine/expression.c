#include "expression.h"

#include "../ir/differential.h"
#include "ir/evaluate.h"

#include <ctype.h>
#include <stdlib.h>

static const char variable_names[] = "xyzwuv";

typedef struct reader {
    ir_function *f;
    const char *rest;
    ir_value variables[VARIABLE_COUNT][9], bound, shared_base; /* the first by size */
} reader;

typedef struct word {
    char name[24];
    unsigned size; /* 0 if it has no suffix */
    uint8_t float_flags;
} word;

static word next_word(reader *r)
{
    word w = {.float_flags = IR_KEEP_SPECIAL};
    size_t length = strcspn(r->rest, " ");
    assert_in_range(length, 1, sizeof w.name - 1);
    memcpy(w.name, r->rest, length);
    r->rest += length + (r->rest[length] == ' ');

    char *last = &w.name[length - 1];
    if (*last == '!' || *last == '~') {
        w.float_flags = *last == '!' ? IR_FLOAT_FLAGS : 0;
        *last = 0;
    }
    char *dot = strrchr(w.name, '.');
    unsigned long bits = dot ? strtoul(dot + 1, NULL, 10) : 0;
    if (bits == 8 || bits == 16 || bits == 32 || bits == 64) {
        w.size = (unsigned)bits / 8;
        *dot = 0;
    }
    return w;
}

static uint32_t next_number(reader *r)
{
    return (uint32_t)strtoul(next_word(r).name, NULL, 0);
}

static ir_value constant(reader *r, const word *w, unsigned size)
{
    uint64_t bits = strchr(w->name, '.') ? ir_float_bits(strtod(w->name, NULL), size)
                                         : (uint64_t)strtoll(w->name, NULL, 0);
    return raw_const(r->f, size, bits & low_bits(size * 8));
}

static ir_value variable(reader *r, char name, unsigned size)
{
    unsigned cell = (unsigned)(strchr(variable_names, name) - variable_names);
    ir_value *known = &r->variables[cell][size];
    if (!*known)
        *known = raw_input(r->f, cell, size);
    return name == 'u' || name == 'v' ? raw(r->f, ir_op_read_first, size, *known, IR_NONE, IR_NONE)
                                      : *known;
}

static ir_value access_shared(reader *r, uint32_t offset, ir_value data)
{
    ir_function *f = r->f;
    if (!r->shared_base) {
        ir_inst index = {.op = ir_op_system_value, .size = 4, .imm.index = IR_LOCAL_INDEX};
        ir_value stride = raw_const(f, 4, SHARED_BYTES_PER_LANE);
        r->shared_base = raw(f, ir_op_imul, 4, raw_with(f, index, NULL), stride, IR_NONE);
        f->shared_bytes = f->workgroup_size[0] * SHARED_BYTES_PER_LANE;
    }
    ir_inst access = {.op = data ? ir_op_store : ir_op_load,
                      .size = data ? IR_VOID : 4,
                      .src_count = data ? 3 : 2};
    access.imm.memory = (ir_memory){.space = IR_SPACE_SHARED, .offset = offset, .align = 4};
    return raw_with(f, access, (ir_value[]){IR_NONE, r->shared_base, data});
}

static ir_op op_named(const char *name)
{
    for (ir_op op = 0; op < IR_OP_COUNT; op++) {
        if (strcmp(ir_op_table[op].name, name) == 0)
            return op;
    }
    fail_msg("no operation is called '%s'", name);
    return ir_op_nop;
}

static ir_value term(reader *r);

static ir_value operation(reader *r, const word *w)
{
    ir_inst inst = {.op = op_named(w->name)};
    if (inst.op == ir_op_extract)
        inst.imm.index = next_number(r);
    if (inst.op == ir_op_swizzle) {
        inst.imm.swizzle.keep = 63;
        inst.imm.swizzle.flip = (uint8_t)next_number(r);
    }
    ir_value srcs[3] = {0};
    inst.src_count = inst.op == ir_op_concat ? 2 : ir_op_table[inst.op].src_count;
    for (unsigned i = 0; i < inst.src_count; i++)
        srcs[i] = term(r);
    bool compares = (inst.op >= ir_op_ieq && inst.op <= ir_op_sge) ||
                    (inst.op >= ir_op_feq && inst.op <= ir_op_fordered);
    unsigned size = ir_size(r->f, srcs[inst.op == ir_op_select]);
    inst.size = w->size ? w->size : compares ? IR_BOOL : inst.op == ir_op_concat ? 2 * size : size;
    inst.flags = ir_has_property(&inst, IR_IS_FLOAT) ? w->float_flags : 0;
    return raw_with(r->f, inst, srcs);
}

static ir_value term(reader *r)
{
    word w = next_word(r);
    unsigned size = w.size ? w.size : 4;
    if (!isalpha((unsigned char)w.name[0]))
        return constant(r, &w, size);
    if (!w.name[1])
        return w.name[0] == 't' ? r->bound : variable(r, w.name[0], size);
    if (strcmp(w.name, "get") == 0 || strcmp(w.name, "put") == 0) {
        uint32_t offset = next_number(r);
        return access_shared(r, offset, w.name[0] == 'p' ? term(r) : IR_NONE);
    }
    if (strcmp(w.name, "let") != 0 && strcmp(w.name, "then") != 0)
        return operation(r, &w);
    ir_value first = term(r);
    r->bound = w.name[0] == 'l' ? first : r->bound;
    return term(r);
}

ir_value build_expression(ir_function *f, const char *source)
{
    reader r = {.f = f, .rest = source};
    ir_value result = term(&r);
    assert_string_equal(r.rest, "");
    return result;
}
