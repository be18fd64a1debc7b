/* Buffer instructions: the descriptor, the address and the range check. */
#include "sim/memory/descriptor.h"
#include "sim/memory/linear.h"
#include "sim/memory/transfer.h"

static uint32_t swizzle_element_bytes(isa_generation generation, const uint32_t *words)
{
    if (generation >= GFX11)
        return words[1] >> 30 ? 2u << (words[1] >> 30) : 0;
    if (!(words[1] >> 31))
        return 0;
    return generation <= GFX8 ? 2u << (words[3] >> 19 & 3) : 4;
}

sim_buffer sim_read_descriptor(sim_wave *wave, isa_operand operand)
{
    isa_generation generation = wave->chip->generation;
    if (!sim_is_scalar(operand.reg))
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE, "a descriptor must be in SGPRs");
    const uint32_t *words = &wave->sgprs[operand.reg];
    sim_buffer buffer = {.base = sim_join(words[0], words[1] & 0xffff),
                         .stride = words[1] >> 16 & 0x3fff,
                         .records = words[2],
                         .element_bytes = swizzle_element_bytes(generation, words),
                         .adds_lane = words[3] >> 23 & 1};
    if (buffer.element_bytes)
        buffer.index_stride = 8u << (words[3] >> 21 & 3);
    if (generation >= GFX10_1) {
        buffer.has_format = words[3] >> 12 & (generation >= GFX11 ? 0x3f : 0x7f);
        buffer.range_check = words[3] >> 28 & 3;
        return buffer;
    }
    uint32_t data_format = words[3] >> 15 & 15;
    buffer.has_format = data_format || (buffer.adds_lane && generation >= GFX8);
    if (buffer.adds_lane && generation >= GFX8)
        buffer.stride |= data_format << 14;
    buffer.range_check = buffer.stride ? SIM_CHECK_INDEX : SIM_CHECK_BYTES;
    return buffer;
}

/* One lane's place in a buffer. The scalar offset is outside the swizzle. */
typedef struct position {
    uint32_t index, offset, scalar_offset;
} position;

static uint64_t distance_from_base(const sim_buffer *buffer, position at)
{
    uint32_t element = buffer->element_bytes, group = buffer->index_stride;
    if (!element)
        return (uint64_t)at.index * buffer->stride + at.offset + at.scalar_offset;
    uint32_t row = at.index / group * buffer->stride + at.offset / element * element;
    return (uint64_t)(row * group + at.index % group * element + at.offset % element) +
           at.scalar_offset;
}

/* How many bytes of an access at `offset` lie below a limit. The test is dword by dword: of its
 * first byte up to GFX10, and of its last from GFX11 on. */
static unsigned bytes_below(const sim_wave *wave, uint64_t offset, uint64_t limit, unsigned bytes)
{
    if (offset + bytes <= limit)
        return bytes;
    if (offset >= limit)
        return 0;
    unsigned room = (unsigned)(limit - offset);
    return wave->chip->generation >= GFX11 ? room & ~3u : MIN(align_up(room, 4), bytes);
}

static unsigned bytes_in_range(const sim_wave *wave, const sim_buffer *buffer, position at,
                               unsigned bytes)
{
    isa_generation generation = wave->chip->generation;
    sim_range_check check = buffer->range_check;
    if (check == SIM_CHECK_BYTES && buffer->element_bytes && buffer->stride && generation >= GFX11)
        check = SIM_CHECK_INDEX_AND_STRIDE;
    if (check == SIM_CHECK_INDEX && generation == GFX8 && !buffer->element_bytes)
        return bytes_below(wave, distance_from_base(buffer, at), buffer->records, bytes);

    switch (check) {
    case SIM_CHECK_INDEX_AND_STRIDE:
        return at.index < buffer->records ? bytes_below(wave, at.offset, buffer->stride, bytes) : 0;
    case SIM_CHECK_INDEX: return at.index < buffer->records ? bytes : 0;
    case SIM_CHECK_NOT_EMPTY: return buffer->records ? bytes : 0;
    default:
        /* The scalar offset escapes the check on GFX6 and GFX7. */
        return bytes_below(wave, (uint64_t)at.offset + (generation >= GFX8 ? at.scalar_offset : 0),
                           buffer->records, bytes);
    }
}

static position position_of_lane(const sim_wave *wave, const sim_buffer *buffer, position at,
                                 unsigned lane)
{
    const isa_inst *isa = wave->inst->isa;
    const isa_memory_mods *mods = &isa->mods.memory;
    if (mods->idxen)
        at.index = sim_lanes(wave, isa->srcs[1].reg)[lane];
    if (mods->offen)
        at.offset += sim_lanes(wave, isa->srcs[1].reg + mods->idxen)[lane];
    at.index += buffer->adds_lane ? lane : 0;
    return at;
}

static position common_position(sim_wave *wave)
{
    const sim_inst *inst = wave->inst;
    return (position){0, (uint32_t)inst->isa[0].mods.memory.offset,
                      (uint32_t)sim_source(wave, inst, 2)};
}

uint64_t sim_buffer_element_address(sim_wave *wave, const sim_buffer *buffer, unsigned lane)
{
    return buffer->base +
           distance_from_base(buffer, position_of_lane(wave, buffer, common_position(wave), lane));
}

uint8_t *sim_find_buffer_element(sim_wave *wave, const sim_buffer *buffer, unsigned lane,
                                 unsigned bytes)
{
    position at = position_of_lane(wave, buffer, common_position(wave), lane);
    if (!bytes || bytes_in_range(wave, buffer, at, bytes) < bytes)
        return NULL;
    return sim_translate(wave, (int)lane, buffer->base + distance_from_base(buffer, at), bytes,
                         wave->inst->access.writes);
}

static void place_lane(sim_wave *wave, const sim_buffer *buffer, position at, unsigned lane,
                       sim_transfer *transfer)
{
    const isa_inst *isa = wave->inst->isa;
    const isa_memory_mods *mods = &isa->mods.memory;
    uint64_t base = buffer->base;
    if (mods->addr64)
        base += sim_lane_value(wave, isa->srcs[1], lane);
    at = position_of_lane(wave, buffer, at, lane);

    unsigned bytes = mods->addr64 ? wave->inst->access.bytes
                                  : bytes_in_range(wave, buffer, at, wave->inst->access.bytes);
    uint32_t element = buffer->element_bytes;
    if (element && element != 4 && at.offset % element + bytes > element)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "the access crosses a swizzled element of %u bytes", element);
    sim_place_interleaved(wave, transfer, lane, base + distance_from_base(buffer, at),
                          buffer->has_format ? bytes : 0,
                          element == 4 ? 4 * buffer->index_stride : 4);
}

static bool try_linear(sim_wave *wave, const sim_buffer *buffer, position at)
{
    const isa_inst *isa = wave->inst->isa;
    const isa_memory_mods *mods = &isa->mods.memory;
    sim_offsets offsets;
    if (mods->idxen || mods->addr64 || buffer->adds_lane || buffer->element_bytes ||
        !buffer->has_format ||
        !sim_gather_offsets(wave, mods->offen ? isa->srcs[1].reg : ISA_NONE, at.offset, &offsets))
        return false;
    at.offset = offsets.highest;
    return bytes_in_range(wave, buffer, at, wave->inst->access.bytes) == wave->inst->access.bytes &&
           sim_try_linear_global(wave, buffer->base + at.scalar_offset, &offsets, isa->srcs[3]);
}

/* Without an index, stride and swizzle have no effect. ACO relies on that when it takes a
 * sign-extended address for the first two words of a descriptor. */
static void drop_structure(const isa_chip *chip, sim_buffer *buffer)
{
    buffer->element_bytes = 0;
    if (chip->generation < GFX10_1)
        buffer->range_check = SIM_CHECK_BYTES;
}

static void execute(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    sim_buffer buffer = sim_read_descriptor(wave, isa->srcs[0]);
    if (!isa->mods.memory.idxen && !buffer.adds_lane)
        drop_structure(wave->chip, &buffer);
    position at = common_position(wave);
    sim_transfer transfer;
    sim_begin_transfer(wave, &transfer);
    bool is_gfx10 = wave->chip->generation == GFX10_1 || wave->chip->generation == GFX10_3;
    if (is_gfx10 && transfer.lanes && buffer.records &&
        !(wave->sgprs[isa->srcs[0].reg + 3] >> 24 & 1))
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE,
                  "bit 24 of the descriptor's last word must be set");

    if (try_linear(wave, &buffer, at))
        return;
    SIM_EACH_LANE (lane, transfer.lanes)
        place_lane(wave, &buffer, at, (unsigned)lane, &transfer);
    if (isa->mods.memory.lds)
        sim_load_into_lds(wave, &transfer, (wave->sgprs[ISA_M0] & 0x3ffff) + at.offset);
    else
        sim_finish_vector_access(wave, &transfer, isa->srcs[3]);
}

void sim_prepare_buffer(sim_inst *inst)
{
    if (sim_name_has(inst->isa[0].op, "format"))
        sim_prepare_texel_buffer(inst);
    else if (sim_describe_access(inst) && !inst->isa[0].mods.memory.tfe)
        inst->execute = execute;
}
