/* Finds the host memory behind an address, and checks that the access is allowed. */
#include "sim/memory/transfer.h"

#include <inttypes.h>

static const char *verb(bool writes)
{
    return writes ? "writes" : "reads";
}

static uint8_t *translate_scratch(sim_wave *wave, int lane, uint64_t address, uint32_t size,
                                  bool writes)
{
    uint32_t limit = wave->core->job->scratch_bytes;
    uint64_t offset = address - wave->scratch_address;
    if (offset >= limit || size > limit - offset)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, lane,
                  "%s 0x%" PRIx64 ", outside the wave's %u bytes of scratch at 0x%" PRIx64,
                  verb(writes), address, limit, wave->scratch_address);
    return wave->scratch + offset;
}

static const sim_mapping *look_up(sim_wave *wave, int lane, uint64_t address, uint32_t size,
                                  bool writes)
{
    const sim_mapping *mapping = sim_find_mapping(wave->core->job->device, address);
    if (!mapping)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, lane, "%s unmapped address 0x%" PRIx64, verb(writes),
                  address);
    if (!sim_mapping_holds(mapping, address, size))
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, lane,
                  "%s %u bytes at 0x%" PRIx64 ", past the end of the %" PRIu64
                  " mapped at 0x%" PRIx64,
                  verb(writes), size, address, mapping->size, mapping->address);
    return wave->core->recent_mapping = mapping;
}

uint8_t *sim_translate(sim_wave *wave, int lane, uint64_t address, uint32_t size, bool writes)
{
    const sim_mapping *mapping = wave->core->recent_mapping;
    address = sim_virtual_address(address);
    if (!mapping || !sim_mapping_holds(mapping, address, size)) {
        if (sim_is_in_scratch_ring(address))
            return translate_scratch(wave, lane, address, size, writes);
        mapping = look_up(wave, lane, address, size, writes);
    }
    if (writes && mapping->read_only)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, lane, "writes read-only address 0x%" PRIx64,
                  address);
    return mapping->memory + (address - mapping->address);
}

static void check_alignment(sim_wave *wave, unsigned lane, uint64_t address, unsigned alignment)
{
    const sim_access *access = &wave->inst->access;
    if (access->atomic)
        alignment = access->bytes;
    if (!(address & (alignment - 1)))
        return;
    if (access->atomic || !(wave->core->job->dispatch.skipped_checks & WAVEC_SIM_SKIP_ALIGNMENT))
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "address 0x%" PRIx64 " is not a multiple of %u", address, alignment);
}

void sim_place_interleaved(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t address,
                           unsigned bytes, unsigned stride)
{
    const sim_access *access = &wave->inst->access;
    sim_place *place = &transfer->places[lane];
    *place = (sim_place){.gap = (uint16_t)(stride - 4), .bytes = (uint8_t)bytes};
    if (!bytes)
        return;
    check_alignment(wave, lane, address, MIN(access->bytes, 4));
    place->phase = place->gap ? address % 4 : 0;
    uint32_t extent = bytes + (place->phase + bytes - 1) / 4 * place->gap;
    place->memory = sim_translate(wave, (int)lane, address, extent, access->writes);
    transfer->scratch_lanes |= (uint64_t)sim_is_in_scratch_ring(address) << lane;
}

void sim_place_global(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t address,
                      unsigned bytes)
{
    sim_place_interleaved(wave, transfer, lane, address, bytes, 4);
}

void sim_place_in_lds(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint32_t address)
{
    const sim_core *core = wave->core;
    unsigned bytes = wave->inst->access.bytes;
    uint64_t end = (uint64_t)address + bytes;
    if (end > core->job->lds_bytes)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "LDS address 0x%x is beyond the %u bytes allocated", address,
                  core->job->lds_bytes);
    if (wave->chip->lds_needs_m0 && end > wave->sgprs[ISA_M0])
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "LDS address 0x%x is beyond the limit of 0x%x in M0", address,
                  wave->sgprs[ISA_M0]);
    check_alignment(wave, lane, address,
                    wave->inst->unit != SIM_DS ? MIN(bytes, 4)
                    : bytes == 12              ? 16
                                               : bytes);
    if (wave->waits.lds_dma_count)
        sim_check_lds_dma(wave, lane, address, bytes);
    transfer->places[lane] = (sim_place){.memory = core->lds + address, .bytes = (uint8_t)bytes};
    transfer->lds_lanes |= (uint64_t)1 << lane;
}
