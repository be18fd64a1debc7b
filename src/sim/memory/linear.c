#include "sim/memory/linear.h"

#include "sim/memory/transfer.h"
#include "sim/vectorise.h"

SIM_VECTORISED static void gather(const uint32_t *restrict values, uint32_t addend, unsigned count,
                                  sim_offsets *restrict out)
{
    uint32_t lowest = UINT32_MAX, highest = 0, all_bits = 0;
    for (unsigned first = 0; first < count; first += SIM_KERNEL_LANES) {
        uint32_t active = (uint32_t)(out->lanes >> first), *offsets = out->of + first;
        const uint32_t *bases = values + first;
        EACH_KERNEL_LANE (lane) {
            uint32_t offset = bases[lane] + addend, mask = -(active >> lane & 1);
            uint32_t or_most = offset | ~mask, or_zero = offset & mask;
            offsets[lane] = offset;
            lowest = MIN(lowest, or_most);
            highest = MAX(highest, or_zero);
            all_bits |= or_zero;
        }
    }
    out->lowest = lowest;
    out->highest = highest;
    out->all_bits = all_bits;
}

bool sim_gather_offsets(const sim_wave *wave, unsigned reg, uint32_t addend, sim_offsets *out)
{
    static const sim_vgpr zeros;
    out->lanes = sim_exec(wave);
    gather(sim_is_vector(reg) ? sim_lanes(wave, reg) : zeros, addend, wave->size, out);
    return out->lanes;
}

/* In all of these `memory` is where the lowest offset lies. */
SIM_INLINED void move_dwords(uint8_t *memory, const sim_offsets *offsets, sim_vgpr *registers,
                             unsigned dwords, bool writes)
{
    const uint32_t lowest = offsets->lowest;
    SIM_EACH_LANE (lane, offsets->lanes) {
        uint8_t *place = memory + (offsets->of[lane] - lowest);
#pragma GCC unroll 4
        for (unsigned i = 0; i < dwords; i++) {
            if (writes)
                memcpy(place + 4 * i, &registers[i][lane], 4);
            else
                memcpy(&registers[i][lane], place + 4 * i, 4);
        }
    }
}

SIM_INLINED void move_parts(sim_wave *wave, uint8_t *memory, const sim_offsets *offsets,
                            uint32_t *lanes, unsigned bytes)
{
    const sim_access access = wave->inst->access;
    SIM_EACH_LANE (lane, offsets->lanes) {
        uint8_t *place = memory + (offsets->of[lane] - offsets->lowest);
        if (access.writes) {
            memcpy(place, sim_stored_bytes(&access, &lanes[lane]), bytes);
        } else {
            uint32_t value = 0;
            memcpy(&value, place, bytes);
            sim_load_part(wave, &access, value, &lanes[lane]);
        }
    }
}

/* Each size gets a loop of its own. */
SIM_INLINED void move_sized(sim_wave *wave, uint8_t *memory, const sim_offsets *offsets,
                            sim_vgpr *registers, bool writes)
{
    switch (wave->inst->access.bytes) {
    case 1: move_parts(wave, memory, offsets, registers[0], 1); break;
    case 2: move_parts(wave, memory, offsets, registers[0], 2); break;
    case 4: move_dwords(memory, offsets, registers, 1, writes); break;
    case 8: move_dwords(memory, offsets, registers, 2, writes); break;
    case 12: move_dwords(memory, offsets, registers, 3, writes); break;
    default: move_dwords(memory, offsets, registers, 4, writes); break;
    }
}

static void move(sim_wave *wave, uint8_t *memory, const sim_offsets *offsets, unsigned reg)
{
    if (wave->inst->access.writes)
        move_sized(wave, memory, offsets, &wave->vgprs[reg - ISA_VGPR0], true);
    else
        move_sized(wave, memory, offsets, &wave->vgprs[reg - ISA_VGPR0], false);
}

bool sim_try_linear_global(sim_wave *wave, uint64_t base, const sim_offsets *offsets,
                           isa_operand data)
{
    const sim_inst *inst = wave->inst;
    const sim_access *access = &inst->access;
    const sim_job *job = wave->core->job;
    if (access->atomic || inst->isa[0].mods.memory.lds || inst->properties & ISA_LDS_DMA ||
        job->dispatch.seed || (base | offsets->all_bits) % MIN(access->bytes, 4))
        return false;
    uint64_t start = sim_virtual_address(base + offsets->lowest);
    uint64_t size = (uint64_t)offsets->highest - offsets->lowest + access->bytes;
    const sim_mapping *mapping = sim_find_mapping(job->device, start);
    if (!mapping || !sim_mapping_holds(mapping, start, size) ||
        (access->writes && mapping->read_only))
        return false;

    isa_operand result = inst->isa[0].defs[0];
    move(wave, mapping->memory + (start - mapping->address), offsets,
         access->writes ? data.reg : result.reg);
    sim_begin_vector_event(wave, offsets->lanes, data);
    return true;
}

bool sim_is_linear_in_lds(const sim_wave *wave, const sim_offsets *offsets)
{
    const sim_access *access = &wave->inst->access;
    uint32_t limit = wave->core->job->lds_bytes;
    if (wave->chip->lds_needs_m0)
        limit = MIN(limit, wave->sgprs[ISA_M0]);
    return !access->atomic && !wave->waits.lds_dma_count &&
           (uint64_t)offsets->highest + access->bytes <= limit &&
           !(offsets->all_bits & (access->bytes == 12 ? 15u : access->bytes - 1u));
}

void sim_move_linear_in_lds(sim_wave *wave, const sim_offsets *offsets, unsigned reg,
                            sim_event *event)
{
    const sim_access *access = &wave->inst->access;
    if (wave->core->races.users[SIM_LDS_READ])
        sim_note_lds_lanes(wave, offsets, reg);
    move(wave, wave->core->lds + offsets->lowest, offsets, reg);
    if (access->writes)
        sim_add_unfinished_bytes(event, offsets->lowest, offsets->highest + access->bytes);
}
