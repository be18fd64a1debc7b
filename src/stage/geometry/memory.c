/* The ways in which stages hand on their outputs: LDS, rings, and the messages that go with them.
 */
#include "ir/facts.h"
#include "stage/geometry/geometry.h"

/* Of a buffer descriptor's second and fourth words. */
enum {
    STRIDE_SHIFT = 16,
    SWIZZLE_SHIFT = 30,
    DATA_FORMAT_MASK = 0xf << 15,
    ELEMENTS_OF_4_BYTES = 1 << 19,
    INDEX_STRIDE_SHIFT = 21,
    ADDS_LANE_ID = 1 << 23,
    RANGE_CHECK_SHIFT = 28,
    CHECKS_INDEX_AND_OFFSET = 0,
    CHECKS_NOTHING = 2
};

static void set_range_check(uint32_t descriptor[4], uint32_t check)
{
    descriptor[3] = (descriptor[3] & ~(3u << RANGE_CHECK_SHIFT)) | check << RANGE_CHECK_SHIFT;
}

static void set_index_stride(uint32_t descriptor[4], uint32_t lanes)
{
    descriptor[3] |= lowest_bit(lanes / 8) << INDEX_STRIDE_SHIFT;
}

/* Each dword of so many lanes lies together. */
static void interleave_dwords(const isa_chip *chip, uint32_t lanes, uint32_t descriptor[4])
{
    descriptor[1] |= 2u << SWIZZLE_SHIFT;
    descriptor[3] |= ADDS_LANE_ID | (chip->generation < GFX9 ? ELEMENTS_OF_4_BYTES : 0);
    set_index_stride(descriptor, lanes);
    if (chip->generation >= GFX10_1)
        set_range_check(descriptor, CHECKS_NOTHING);
    else if (chip->generation >= GFX8)
        descriptor[3] &= ~(uint32_t)DATA_FORMAT_MASK; /* here it would extend the stride */
}

void stage_swizzle_ring(const isa_chip *chip, wavec_ring ring, uint32_t descriptor[4])
{
    if (ring == WAVEC_RING_ES_WRITE) {
        interleave_dwords(chip, 64, descriptor);
    } else if (ring == WAVEC_RING_GS_WRITE) {
        interleave_dwords(chip, 16, descriptor);
        descriptor[2] = 64; /* a record for each lane */
    } else if (ring == WAVEC_RING_ATTRIBUTES) {
        descriptor[1] |= 3u << SWIZZLE_SHIFT; /* by 16 bytes */
        set_index_stride(descriptor, 32);
        set_range_check(descriptor, CHECKS_INDEX_AND_OFFSET);
    }
}

ir_value stage_scale_and_add(ir_builder *b, ir_value x, uint32_t scale, ir_value y)
{
    ir_value product = ir_binary_imm(b, ir_op_imul, x, scale);
    return y ? ir_binary(b, ir_op_iadd, product, y) : product;
}

void stage_assume_below(ir_builder *b, ir_value value, uint32_t limit)
{
    ir_inst *inst = ir_def(b->function, value);
    if (!ir_is_placeless(inst) && limit > 1)
        ir_tighten(&inst->bounds,
                   (ir_bounds){limit - 1, (uint32_t)low_bits(highest_bit(limit - 1) + 1)});
}

ir_value stage_lanes_below(ir_builder *b, ir_value count, bool is_never_empty)
{
    ir_imm imm = {0};
    imm.index = is_never_empty;
    return ir_build(b, ir_op_lanes_below, IR_BOOL, &count, 1, imm);
}

static ir_imm describe_access(ir_space space, stage_address at)
{
    ir_imm imm = {0};
    imm.memory.space = space;
    imm.memory.offset = at.offset;
    imm.memory.align = (uint8_t)(1u << lowest_bit(at.offset | at.align | STAGE_SLOT_BYTES));
    imm.memory.access = IR_ACCESS_NO_WRAP;
    return imm;
}

ir_value stage_load_lds(ir_builder *b, stage_address at)
{
    return ir_build(b, ir_op_load, 4, (ir_value[]){IR_NONE, at.start}, 2,
                    describe_access(IR_SPACE_SHARED, at));
}

void stage_store_lds(ir_builder *b, stage_address at, ir_value value)
{
    ir_build(b, ir_op_store, IR_VOID, (ir_value[]){IR_NONE, at.start, value}, 3,
             describe_access(IR_SPACE_SHARED, at));
}

static void build_barrier(ir_builder *b, ir_barrier barrier)
{
    ir_imm imm = {0};
    imm.barrier = barrier;
    ir_build(b, ir_op_barrier, IR_VOID, NULL, 0, imm);
}

void stage_synchronise_lds(ir_builder *b, ir_scope scope)
{
    build_barrier(b, (ir_barrier){.execution_scope = scope,
                                  .memory_scope = scope,
                                  .acquire = true,
                                  .release = true,
                                  .orders_shared = true});
}

void stage_finish_stores(ir_builder *b)
{
    build_barrier(
        b, (ir_barrier){.memory_scope = IR_SCOPE_DEVICE, .release = true, .orders_buffers = true});
}

void stage_send_message(ir_builder *b, unsigned message, ir_value m0)
{
    ir_imm imm = {0};
    imm.index = message;
    ir_build(b, ir_op_send_message, IR_VOID, &m0, 1, imm);
}

ir_value stage_load_ring(stage_geometry *g, wavec_ring ring, uint32_t stride)
{
    ir_builder *b = g->builder;
    ir_value offset = ir_u32(b, ring * WAVEC_BUFFER_DESCRIPTOR_BYTES), words[4];
    ir_value whole =
        stage_load_table(b, &g->stage, g->rings, offset, WAVEC_BUFFER_DESCRIPTOR_BYTES);
    if (!stride)
        return whole;
    for (unsigned i = 0; i < 4; i++)
        words[i] = ir_extract(b, whole, 4 * i, 4);
    words[1] = ir_binary_imm(b, ir_op_or, words[1], stride << STRIDE_SHIFT);
    return ir_concat(b, words, 4);
}

/* Another CU is at the other end of a ring, and this one's cache may hold an earlier lap. */
static ir_imm describe_ring_access(stage_address at, ir_access access)
{
    ir_imm imm = describe_access(IR_SPACE_BUFFER, at);
    imm.memory.scope = IR_SCOPE_DEVICE;
    imm.memory.access |= access;
    return imm;
}

ir_value stage_load_from_ring(stage_geometry *g, wavec_ring ring, stage_address at)
{
    return ir_build(g->builder, ir_op_load, 4, (ir_value[]){stage_load_ring(g, ring, 0), at.start},
                    2, describe_ring_access(at, IR_ACCESS_READ_ONLY));
}

void stage_store_to_ring(stage_geometry *g, wavec_ring ring, stage_address at, ir_value value)
{
    ir_build(g->builder, ir_op_store, IR_VOID,
             (ir_value[]){stage_load_ring(g, ring, 0), at.start, value}, 3,
             describe_ring_access(at, IR_ACCESS_RESTRICT));
}

void stage_store_ring_element(ir_builder *b, const stage_ring_element *at, ir_value value)
{
    ir_value srcs[] = {at->descriptor, at->index, at->lane_offset, at->wave_offset, value};
    ir_imm imm = {0};
    imm.element.offset = at->offset;
    imm.element.scope = IR_SCOPE_DEVICE;
    ir_build(b, ir_op_store_element, IR_VOID, srcs, COUNT_OF(srcs), imm);
}

void stage_store_outputs_to_lds(stage_geometry *g, const stage_slot_layout *layout, uint32_t stride)
{
    ir_builder *b = g->builder;
    ir_value start = stage_scale_and_add(b, stage_read_thread_index(g), stride, IR_NONE);
    for (unsigned slot = 0; slot < IR_IO_COUNT; slot++) {
        for (unsigned i = 0; layout->places[slot] && i < 4; i++) {
            if (g->outputs[slot][i])
                stage_store_lds(b, (stage_address){start, stage_offset_in(layout, slot, i), 4},
                                g->outputs[slot][i]);
        }
    }
}
