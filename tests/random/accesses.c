/* Random memory accesses that stay in range and never race. */
#include "state.h"

ir_value build_access(generator *g, ir_op op, unsigned size, ir_memory memory, ir_value offset,
                      ir_value data)
{
    ir_value base = IR_NONE;
    if (memory.space == IR_SPACE_BUFFER)
        base = memory.access & IR_ACCESS_READ_ONLY ? g->input : g->output;
    ir_imm imm = {0};
    imm.memory = memory;
    ir_value srcs[] = {base, offset, data, data};
    if (op == ir_op_atomic && memory.atomic_op == IR_ATOMIC_COMPARE_EXCHANGE) {
        srcs[3] = random_value(g, size, 0);
        return ir_build(g->b, op, size, srcs, 4, imm);
    }
    return ir_build(g->b, op, size, srcs, op == ir_op_load ? 2 : 3, imm);
}

static ir_value some_word(generator *g)
{
    unsigned index = g->variable_count ? below(g, g->variable_count) & (g->uniform ? ~1u : ~0u) : 0;
    if (g->variable_count && ir_size(g->b->function, g->now.values[index]) != IR_BOOL)
        return ir_convert(g->b, ir_op_zext, 4, g->now.values[index]);
    if (g->uniform)
        return ir_u32(g->b, (uint32_t)next_random(&g->random));
    return ir_binary(g->b, ir_op_shl, g->local_index, ir_u32(g->b, 4));
}

/* Sets the alignment and constant offset of `size` bytes within `range`, a power of two. Returns
 * the variable offset. */
static ir_value place(generator *g, ir_memory *memory, unsigned size, unsigned range)
{
    memory->align = (uint8_t)MAX(1u << below(g, 5), MIN(size, 2));
    memory->align = (uint8_t)MIN(memory->align, range / 2);
    memory->offset = below(g, range / 2 - size + 1) & ~(memory->align - 1u);
    memory->access |= one_in(g, 2) ? IR_ACCESS_NO_WRAP : 0;
    ir_value word = one_in(g, 3) ? ir_u32(g->b, 0) : some_word(g);
    return ir_binary(g->b, ir_op_and, word, ir_u32(g->b, range / 2 - memory->align));
}

ir_value random_input(generator *g, unsigned size)
{
    if (size == IR_BOOL) {
        ir_value byte = random_input(g, 1);
        return ir_binary(g->b, ir_op_ult, byte, ir_const(g->b, 1, below(g, 256)));
    }
    ir_memory memory = {.space = IR_SPACE_BUFFER, .access = IR_ACCESS_READ_ONLY};
    unsigned loaded = one_in(g, 3) ? size * (1 + below(g, MIN(4, 16 / size))) : size;
    unsigned range = INPUT_BYTES;
    if (one_in(g, 4)) {
        memory.space = IR_SPACE_PUSH;
        range = PUSH_BYTES;
    }
    ir_value offset = place(g, &memory, loaded, range);
    ir_value all = build_access(g, ir_op_load, loaded, memory, offset, IR_NONE);
    return ir_extract(g->b, all, below(g, loaded / size) * size, size);
}

static ir_value own_base(generator *g, ir_space space)
{
    if (space == IR_SPACE_SHARED)
        return ir_binary(g->b, ir_op_imul, g->local_index, ir_u32(g->b, PRIVATE_BYTES));
    return space == IR_SPACE_BUFFER ? g->output_offset : ir_u32(g->b, 0);
}

static ir_value place_private(generator *g, ir_memory *memory, unsigned size)
{
    static const ir_space spaces[] = {IR_SPACE_BUFFER, IR_SPACE_SHARED, IR_SPACE_SCRATCH};
    memory->space = spaces[below(g, g->b->function->scratch_bytes ? 3 : 2)];
    ir_value offset = place(g, memory, size, PRIVATE_BYTES);
    return ir_binary(g->b, ir_op_iadd, own_base(g, memory->space), offset);
}

static ir_value random_atomic(generator *g, unsigned size)
{
    ir_memory memory = {.space = one_in(g, 2) ? IR_SPACE_BUFFER : IR_SPACE_SHARED,
                        .scope = IR_SCOPE_DEVICE,
                        .align = (uint8_t)size};
    memory.atomic_op = (uint8_t)below(g, IR_ATOMIC_COMPARE_EXCHANGE + 1);
    memory.offset = below(g, PRIVATE_BYTES / size) * size;
    ir_value data = random_value(g, size, 0);
    return build_access(g, ir_op_atomic, size, memory, own_base(g, memory.space), data);
}

ir_value random_private_load(generator *g, unsigned size)
{
    if (size >= 4 && one_in(g, 4))
        return random_atomic(g, size);
    ir_memory memory = {0};
    ir_value offset = place_private(g, &memory, size);
    return build_access(g, ir_op_load, size, memory, offset, IR_NONE);
}

void random_write(generator *g)
{
    unsigned size = 1u << below(g, 4), count = 1 + below(g, MIN(4, 16 / size));
    if (size >= 4 && one_in(g, 4)) {
        random_atomic(g, size);
        return;
    }
    ir_value parts[4];
    for (unsigned i = 0; i < count; i++)
        parts[i] = random_value(g, size, 1);
    ir_memory memory = {0};
    ir_value offset = place_private(g, &memory, size * count);
    build_access(g, ir_op_store, IR_VOID, memory, offset, ir_concat(g->b, parts, count));
}
