#include "sim/device.h"

#include <stdlib.h>
#include <string.h>

wavec_sim_status wavec_sim_create(const char *target, wavec_sim **device)
{
    if (!device)
        return WAVEC_SIM_INVALID_ARGUMENT;
    *device = NULL;
    const isa_chip *chip = target ? isa_find_chip(target) : NULL;
    if (!chip)
        return WAVEC_SIM_INVALID_ARGUMENT;
    wavec_sim *created = calloc(1, sizeof *created);
    if (!created)
        return WAVEC_SIM_OUT_OF_MEMORY;

    created->chip = chip;
    uint64_t state = 0;
    for (unsigned i = 0; i < SIM_GARBAGE_WORDS; i++)
        created->garbage[i] = (uint32_t)sim_random(&state);
    *device = created;
    return WAVEC_SIM_OK;
}

void wavec_sim_destroy(wavec_sim *device)
{
    if (device)
        free(device->mappings);
    free(device);
}

/* How many mappings start at or below the address. */
static size_t count_up_to(const wavec_sim *device, uint64_t address)
{
    size_t low = 0, high = device->mapping_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (device->mappings[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const sim_mapping *find_range(const wavec_sim *device, uint64_t address)
{
    size_t count = count_up_to(device, address);
    if (count && sim_mapping_holds(&device->mappings[count - 1], address, 1))
        return &device->mappings[count - 1];
    return NULL;
}

const sim_mapping *sim_find_mapping(const wavec_sim *device, uint64_t address)
{
    const sim_mapping *mapping = find_range(device, address);
    return mapping && mapping->memory ? mapping : NULL;
}

bool sim_is_non_resident(const wavec_sim *device, uint64_t address)
{
    const sim_mapping *mapping = find_range(device, address);
    return mapping && !mapping->memory;
}

static bool make_room(wavec_sim *device)
{
    if (device->mapping_count < device->mapping_capacity)
        return true;
    size_t capacity = 2 * device->mapping_capacity + 16;
    sim_mapping *grown = realloc(device->mappings, capacity * sizeof *grown);
    if (!grown)
        return false;
    device->mappings = grown;
    device->mapping_capacity = capacity;
    return true;
}

wavec_sim_status wavec_sim_map(wavec_sim *device, uint64_t address, void *memory, size_t bytes,
                               uint32_t flags)
{
    bool is_resident = !(flags & WAVEC_SIM_MAP_NON_RESIDENT);
    if (!device || is_resident != (memory != NULL) || !bytes ||
        flags & ~(uint32_t)(WAVEC_SIM_MAP_READ_ONLY | WAVEC_SIM_MAP_NON_RESIDENT))
        return WAVEC_SIM_INVALID_ARGUMENT;
    address = sim_virtual_address(address);
    uint64_t limit = address < WAVEC_SIM_SCRATCH_ADDRESS ? WAVEC_SIM_SCRATCH_ADDRESS : 1ull << 48;
    if (sim_is_in_scratch_ring(address) || address >= limit || bytes > limit - address)
        return WAVEC_SIM_INVALID_ARGUMENT;
    if (is_resident && ((uintptr_t)memory ^ address) % 8)
        return WAVEC_SIM_INVALID_ARGUMENT;
    size_t index = count_up_to(device, address);
    if (find_range(device, address) || count_up_to(device, address + bytes - 1) != index)
        return WAVEC_SIM_INVALID_ARGUMENT;
    if (!make_room(device))
        return WAVEC_SIM_OUT_OF_MEMORY;

    sim_mapping *slot = &device->mappings[index];
    memmove(slot + 1, slot, (device->mapping_count++ - index) * sizeof *slot);
    *slot = (sim_mapping){address, bytes, memory, flags & WAVEC_SIM_MAP_READ_ONLY};
    return WAVEC_SIM_OK;
}

wavec_sim_status wavec_sim_unmap(wavec_sim *device, uint64_t address)
{
    address = sim_virtual_address(address);
    size_t count = device ? count_up_to(device, address) : 0;
    if (!count || device->mappings[count - 1].address != address)
        return WAVEC_SIM_INVALID_ARGUMENT;
    sim_mapping *slot = &device->mappings[count - 1];
    memmove(slot, slot + 1, (device->mapping_count-- - count) * sizeof *slot);
    return WAVEC_SIM_OK;
}
