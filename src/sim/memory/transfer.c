#include "sim/memory/transfer.h"

#include "sim/memory/delay.h"

enum { MAX_ACCESS_BYTES = 16 };

typedef union payload {
    uint8_t bytes[MAX_ACCESS_BYTES];
    uint32_t words[MAX_ACCESS_BYTES / 4];
} payload;

static uint8_t *byte_of(const sim_place *place, unsigned index)
{
    return place->memory + index + (place->phase + index) / 4 * place->gap;
}

static void read_place(const sim_place *place, payload *out)
{
    *out = (payload){{0}};
    if (place->bytes % 4 || place->phase)
        for (unsigned i = 0; i < place->bytes; i++)
            out->bytes[i] = *byte_of(place, i);
    else
        for (unsigned i = 0; i < place->bytes; i += 4)
            memcpy(out->bytes + i, byte_of(place, i), 4);
}

void sim_write_place(const sim_place *place, const uint8_t *bytes)
{
    if (place->bytes % 4 || place->phase)
        for (unsigned i = 0; i < place->bytes; i++)
            *byte_of(place, i) = bytes[i];
    else
        for (unsigned i = 0; i < place->bytes; i += 4)
            memcpy(byte_of(place, i), bytes + i, 4);
}

static void note_lds_use(sim_wave *wave, const sim_transfer *transfer, unsigned lane,
                         sim_lds_use use, const uint8_t *data)
{
    const sim_place *place = &transfer->places[lane];
    if (transfer->lds_lanes >> lane & 1 && wave->core->races.users[use])
        sim_note_lds_use(wave, lane, use, (uint32_t)(place->memory - wave->core->lds), place->bytes,
                         data);
}

static void load(sim_wave *wave, const sim_transfer *transfer, isa_operand result)
{
    const sim_access access = wave->inst->access;
    sim_vgpr *registers = &wave->vgprs[result.reg - ISA_VGPR0];
    SIM_EACH_LANE (lane, transfer->lanes) {
        payload value;
        note_lds_use(wave, transfer, (unsigned)lane, SIM_LDS_READ, NULL);
        read_place(&transfer->places[lane], &value);
        if (access.bytes < 4)
            sim_load_part(wave, &access, value.words[0], &registers[0][lane]);
        for (unsigned i = 0; i < access.bytes / 4; i++)
            registers[i][lane] = value.words[i];
    }
}

static void store(sim_wave *wave, const sim_transfer *transfer, isa_operand data)
{
    const sim_access *access = &wave->inst->access;
    sim_delayed_store *delayed = sim_delay_store(wave, transfer);
    SIM_EACH_LANE (lane, transfer->lanes) {
        payload value = {{0}};
        for (unsigned i = 0; i < data.dwords; i++)
            value.words[i] = sim_lanes(wave, data.reg + i)[lane];
        if (access->halves == SIM_HIGH_HALF)
            value.words[0] >>= 16;
        note_lds_use(wave, transfer, (unsigned)lane, SIM_LDS_WRITE, value.bytes);
        if (delayed)
            memcpy(delayed->data[lane], value.bytes, sizeof value);
        else
            sim_write_place(&transfer->places[lane], value.bytes);
    }
}

static void update(sim_wave *wave, const sim_transfer *transfer, isa_operand result,
                   isa_operand data, isa_operand second_data)
{
    const sim_access *access = &wave->inst->access;
    unsigned dwords = access->bytes / 4;
    bool compares =
        access->atomic == SIM_COMPARE_SWAP || access->atomic == SIM_COMPARE_SWAP_REVERSED;
    if (data.dwords > dwords)
        second_data = isa_reg(data.reg + dwords, dwords);
    data = isa_reg(data.reg, dwords);
    SIM_EACH_LANE (index, transfer->lanes) {
        unsigned lane = (unsigned)index;
        const sim_place *place = &transfer->places[lane];
        uint64_t old = 0;
        if (place->gap)
            sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane, "scratch takes no atomics");
        /* A compare-and-swap loop starts with a plain read, so the two must not conflict. */
        note_lds_use(wave, transfer, lane, compares ? SIM_LDS_READ : SIM_LDS_ATOMIC, NULL);
        if (place->bytes == access->bytes)
            old = sim_update_atomically(access, place->memory, sim_lane_value(wave, data, lane),
                                        second_data.dwords ? sim_lane_value(wave, second_data, lane)
                                                           : 0);
        for (unsigned i = 0; i < dwords && result.reg != ISA_NONE; i++)
            sim_lanes(wave, result.reg + i)[lane] = (uint32_t)(old >> 32 * i);
    }
}

void sim_move_data(sim_wave *wave, const sim_transfer *transfer, isa_operand result,
                   isa_operand data, isa_operand second_data)
{
    if (wave->core->delayed_store_count)
        sim_complete_stores_before(wave, transfer);
    if (wave->inst->access.atomic)
        update(wave, transfer, result, data, second_data);
    else if (wave->inst->access.writes)
        store(wave, transfer, data);
    else
        load(wave, transfer, result);
}

void sim_note_unfinished_writes(const sim_wave *wave, const sim_transfer *transfer,
                                sim_event *event)
{
    SIM_EACH_LANE (lane, transfer->lds_lanes) {
        const sim_place *place = &transfer->places[lane];
        uint32_t start = (uint32_t)(place->memory - wave->core->lds);
        sim_add_unfinished_bytes(event, start, start + place->bytes);
    }
}

/* A flat access holds its registers only on the side that it goes to. Before GFX10 it also leaves
 * the other counter at once and out of order, so it cannot be counted on there. */
static void count_on_other_side(sim_wave *wave, sim_queue_id id)
{
    if (wave->inst->format == ISA_FLAT && wave->chip->generation >= GFX10_1)
        sim_begin_event(wave, id, isa_reg(ISA_NONE, 0), 0);
}

static sim_event *begin_memory_event(sim_wave *wave, uint64_t lanes)
{
    return sim_begin_event(wave, sim_vector_queue(wave, wave->inst), wave->inst->isa[0].defs[0],
                           lanes);
}

sim_event *sim_begin_vector_event(sim_wave *wave, uint64_t lanes, isa_operand data)
{
    count_on_other_side(wave, SIM_LDS_QUEUE);
    if (wave->chip->generation == GFX6 && wave->inst->access.writes)
        sim_begin_event(wave, SIM_EXPORT_QUEUE, data, lanes);
    return begin_memory_event(wave, lanes);
}

void sim_finish_vector_access(sim_wave *wave, const sim_transfer *transfer, isa_operand data)
{
    const sim_inst *inst = wave->inst;
    isa_operand result = inst->isa[0].defs[0];
    sim_move_data(wave, transfer, result, data, isa_reg(ISA_NONE, 0));
    bool writes_scratch = inst->access.writes && transfer->scratch_lanes;
    if (!transfer->lds_lanes) {
        sim_begin_vector_event(wave, transfer->lanes, data)->writes_scratch = writes_scratch;
        return;
    }
    sim_event *event = sim_begin_event(wave, SIM_LDS_QUEUE, result, transfer->lds_lanes);
    if (inst->access.writes)
        sim_note_unfinished_writes(wave, transfer, event);
    uint64_t other_lanes = transfer->lanes & ~transfer->lds_lanes;
    if (other_lanes)
        begin_memory_event(wave, other_lanes)->writes_scratch = writes_scratch;
    else
        count_on_other_side(wave, sim_vector_queue(wave, inst));
}

void sim_load_into_lds(sim_wave *wave, const sim_transfer *transfer, uint32_t base)
{
    const sim_access *access = &wave->inst->access;
    sim_core *core = wave->core;
    uint32_t size = MAX(access->bytes, 4), element = size > 4 ? 16 : 4;
    if (core->delayed_store_count)
        sim_complete_stores_before(wave, transfer);

    sim_transfer to = {.lanes = transfer->lanes, .lds_lanes = transfer->lanes};
    SIM_EACH_LANE (lane, transfer->lanes) {
        uint64_t address = base + lane * element;
        if (address + size > core->job->lds_bytes)
            sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                      "LDS address 0x%x is beyond the %u bytes allocated", (unsigned)address,
                      core->job->lds_bytes);
        payload value;
        read_place(&transfer->places[lane], &value);
        if (access->bytes < 4)
            value.words[0] = sim_extend_part(access, value.words[0]);
        to.places[lane] = (sim_place){.memory = core->lds + address, .bytes = (uint8_t)size};
        note_lds_use(wave, &to, (unsigned)lane, SIM_LDS_WRITE, value.bytes);
        sim_write_place(&to.places[lane], value.bytes);
    }
    sim_event *event = sim_begin_event(wave, SIM_LOAD_QUEUE, isa_reg(ISA_NONE, 0), to.lanes);
    sim_note_unfinished_writes(wave, &to, event);
    wave->waits.lds_dma_count += event->lds_end != 0;
}
