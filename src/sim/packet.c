/* The command processor's part in an HSA dispatch: from a packet and a kernel descriptor in memory
 * to register values and user SGPRs. */
#include "sim/machine.h"

typedef struct packet {
    uint16_t header, setup, workgroup_size[3], reserved;
    uint32_t grid_size[3], scratch_bytes /* for each lane */, lds_bytes;
    uint64_t descriptor_address, argument_address;
} packet;

typedef struct kernel_descriptor {
    uint32_t sizes[4];
    uint64_t entry_offset;
    uint32_t reserved[5], rsrc3, rsrc1, rsrc2;
    uint16_t flags, preload;
} kernel_descriptor;

enum { FLAG_WAVE32 = 1 << 10, LDS_FIELD = 15, PRELOAD_HEADER_BYTES = 256 };

static bool read_memory(const sim_job *job, uint64_t address, void *out, size_t size)
{
    address = sim_virtual_address(address);
    const sim_mapping *mapping = sim_find_mapping(job->device, address);
    if (!mapping || !sim_mapping_holds(mapping, address, size))
        return false;
    memcpy(out, mapping->memory + (address - mapping->address), size);
    return true;
}

/* The upper half of a descriptor that interleaves the lanes' dwords and checks no range. */
static uint64_t scratch_format(const sim_job *job)
{
    uint32_t word = 0xfac | (job->dispatch.wave_size == 64 ? 3 : 2) << 21 | 1 << 23;
    if (job->chip->generation >= GFX10_1)
        word |= 20 << 12 | 1 << 24 | 2 << 28;
    else
        word |= 4 << 12 | (job->chip->generation < GFX8 ? 4 << 15 : 0) | 1 << 19;
    return (uint64_t)word << 32 | UINT32_MAX;
}

/* Returns how many it has set. */
static unsigned set_user_sgprs(sim_job *job, const packet *p, uint16_t flags)
{
    wavec_sim_dispatch *dispatch = &job->dispatch;
    bool has_scratch_pointer = job->chip->generation >= GFX9;
    const struct {
        uint64_t value[2];
        unsigned dwords;
    } items[] = {
        {{WAVEC_SIM_SCRATCH_ADDRESS | (uint64_t)1 << 63, scratch_format(job)}, 4},
        {{dispatch->packet_address}, 2},
        {{dispatch->queue_address}, 2},
        {{p->argument_address}, 2},
        {{0}, 2}, /* the dispatch's ID */
        {{has_scratch_pointer ? WAVEC_SIM_SCRATCH_ADDRESS : (uint64_t)p->scratch_bytes << 32}, 2},
        {{p->scratch_bytes}, 1},
    };
    unsigned count = 0;
    for (unsigned i = 0; i < COUNT_OF(items); i++) {
        if (flags >> i & 1) {
            memcpy(&dispatch->user_sgprs[count], items[i].value,
                   items[i].dwords * sizeof(uint32_t));
            count += items[i].dwords;
        }
    }
    return count;
}

static const char *preload_arguments(sim_job *job, const packet *p, uint16_t preload,
                                     unsigned first)
{
    wavec_sim_dispatch *dispatch = &job->dispatch;
    unsigned count = preload & 127;
    if (!count)
        return NULL;
    dispatch->code_address += PRELOAD_HEADER_BYTES;
    if (first + count > COUNT_OF(dispatch->user_sgprs) ||
        !read_memory(job, p->argument_address + 4 * (preload >> 7), &dispatch->user_sgprs[first],
                     count * sizeof(uint32_t)))
        return "the kernel's arguments cannot be preloaded";
    return NULL;
}

const char *sim_read_packet(sim_job *job)
{
    wavec_sim_dispatch *dispatch = &job->dispatch;
    packet p;
    kernel_descriptor kernel;
    if (!read_memory(job, dispatch->packet_address, &p, sizeof p) ||
        !read_memory(job, p.descriptor_address, &kernel, sizeof kernel))
        return "the packet or its kernel descriptor is not mapped";
    if (p.lds_bytes > job->chip->max_lds_bytes)
        return "the kernel needs more LDS than a workgroup can have";
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!p.workgroup_size[axis] || p.grid_size[axis] % p.workgroup_size[axis])
            return "the grid must be made of whole workgroups";
        dispatch->workgroup_size[axis] = p.workgroup_size[axis];
        dispatch->group_count[axis] = p.grid_size[axis] / p.workgroup_size[axis];
    }

    dispatch->code_address = p.descriptor_address + kernel.entry_offset;
    dispatch->wave_size = kernel.flags & FLAG_WAVE32 && job->chip->has_wave32 ? 32 : 64;
    dispatch->rsrc1 = kernel.rsrc1;
    dispatch->rsrc2 = (kernel.rsrc2 & ~(511u << LDS_FIELD)) |
                      div_round_up(p.lds_bytes, job->chip->lds_encoding_unit) << LDS_FIELD;
    dispatch->rsrc3 = kernel.rsrc3;
    dispatch->scratch_bytes_per_wave =
        (uint32_t)MIN(((uint64_t)p.scratch_bytes + 3) / 4 * 4 * dispatch->wave_size, UINT32_MAX);
    return preload_arguments(job, &p, kernel.preload, set_user_sgprs(job, &p, kernel.flags));
}
