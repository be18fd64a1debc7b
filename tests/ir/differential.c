#include "differential.h"

#include "ir/append.h"
#include "ir/evaluate.h"
#include "ir/facts.h"
#include "ir/interpreter/interpreter.h"
#include "opt/opt.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t roll_bits(dice *d)
{
    uint64_t bits = d->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

uint32_t roll(dice *d, uint32_t sides)
{
    return (uint32_t)(roll_bits(d) % sides);
}

unsigned rounds(unsigned usual)
{
    const char *effort = getenv("WAVEC_TEST_EFFORT");
    return usual * (effort ? (unsigned)strtoul(effort, NULL, 10) : 1);
}

uint64_t edge_integer(dice *d, unsigned size)
{
    unsigned width = ir_width(size), bit = roll(d, width), other = roll(d, width);
    uint64_t any = roll_bits(d), near = any % 3 - 1;
    const uint64_t choices[] = {
        near,
        any % 9,
        any % 5 * 8,
        ((uint64_t)1 << bit) + near,
        low_bits(bit),
        ~low_bits(bit),
        low_bits(bit) << other,
        any & low_bits(bit),
        any,
        ((uint64_t)1 << (width - 1)) + near,
    };
    return choices[roll(d, COUNT_OF(choices))] & low_bits(width);
}

uint64_t edge_float(dice *d, unsigned size)
{
    static const double values[] = {0,      0.5,    1,      1.5,         2,        2.5,
                                    3,      255,    65504,  0x1p-14,     0x1p-24,  0x1p31,
                                    0x1p32, 0x1p52, 0x1p63, 1 + 0x1p-11, INFINITY, NAN};
    uint64_t sign = (uint64_t)roll(d, 2) << (size * 8 - 1);
    double moderate = ldexp(roll(d, 1 << 30), -(int)roll(d, 40));
    uint64_t special = ir_float_bits(values[roll(d, COUNT_OF(values))], size);
    const uint64_t choices[] = {special, special, special + roll(d, 3) - 1,
                                ir_float_bits(moderate, size), roll_bits(d)};
    return (choices[roll(d, COUNT_OF(choices))] ^ sign) & low_bits(size * 8);
}

ir_value raw_with(ir_function *f, ir_inst inst, const ir_value *srcs)
{
    ir_value value = ir_append(f, &inst, srcs);
    ir_derive_facts(f, value);
    return value;
}

ir_value raw(ir_function *f, ir_op op, unsigned size, ir_value x, ir_value y, ir_value z)
{
    ir_inst inst = {.op = op, .size = size, .src_count = !!x + !!y + !!z};
    inst.flags = ir_has_property(&inst, IR_IS_FLOAT) ? IR_FLOAT_FLAGS : 0;
    return raw_with(f, inst, (ir_value[]){x, y, z});
}

ir_value raw_const(ir_function *f, unsigned size, uint64_t bits)
{
    return raw_with(f, (ir_inst){.op = ir_op_const, .size = size, .imm.bits = bits}, NULL);
}

static ir_value access_cell(ir_function *f, unsigned cell, unsigned size, ir_value data)
{
    ir_inst index = {.op = ir_op_system_value, .size = 4, .imm.index = IR_LOCAL_INDEX};
    ir_inst buffer = {.op = ir_op_descriptor, .size = 16, .src_count = 1};
    buffer.imm.binding.binding = data != IR_NONE;
    ir_value row_bytes = raw_const(f, 4, ROW_BYTES);
    ir_value srcs[3] = {raw_with(f, buffer, (ir_value[]){raw_const(f, 4, 0)}), IR_NONE, data};
    srcs[1] = raw(f, ir_op_imul, 4, raw_with(f, index, NULL), row_bytes, IR_NONE);
    ir_inst access = {
        .op = data ? ir_op_store : ir_op_load, .size = size, .src_count = data ? 3 : 2};
    access.imm.memory = (ir_memory){.offset = cell * 8, .align = 8};
    return raw_with(f, access, srcs);
}

ir_value raw_input(ir_function *f, unsigned cell, unsigned size)
{
    if (size != IR_BOOL)
        return access_cell(f, cell, size, IR_NONE);
    ir_value byte = access_cell(f, cell, 1, IR_NONE);
    return raw(f, ir_op_ine, IR_BOOL, byte, raw_const(f, 1, 0), IR_NONE);
}

void raw_output(ir_function *f, unsigned cell, ir_value value)
{
    if (ir_size(f, value) == IR_BOOL) {
        ir_value one = raw_const(f, 4, 1);
        value = raw(f, ir_op_select, 4, value, one, raw_const(f, 4, 0));
    }
    access_cell(f, cell, IR_VOID, value);
}

row *run_rows(const ir_function *f, row *inputs)
{
    ir_validate(f);
    uint32_t count = f->workgroup_size[0];
    row *outputs = ARENA_ZEROED(f->arena, row, count);
    ir_buffer buffers[] = {
        {.binding = 0, .size = count * ROW_BYTES, .bytes = (uint8_t *)inputs},
        {.binding = 1,
         .size = count * ROW_BYTES,
         .bytes = (uint8_t *)outputs,
         .address = 1ull << 40},
    };
    ir_interpret(f, &(ir_dispatch){{1, 1, 1}, buffers, 2, .budget = 1000000});
    return outputs;
}

void fail_with_change(uint64_t seed, const char *before, const ir_function *after)
{
    fprintf(stderr, "%s\nbecame\n\n%s", before, printed(after));
    ir_validate(after);
    fail_msg("the results differ for seed %u", (unsigned)seed);
}

void assert_selectable(const ir_function *f)
{
    for (ir_value at = 1; at < f->insts.count; at++) {
        if (!opt_is_selectable(f, at) && !ir_is(f, at, ir_op_descriptor) &&
            !ir_is(f, at, ir_op_system_value))
            fail_msg("'%s' is left in\n%s", ir_op_table[ir_def(f, at)->op].name, printed(f));
    }
}
