/* Scalar memory instructions. They ignore the low bits of an address. */
#include "sim/memory/descriptor.h"
#include "sim/memory/transfer.h"

enum { PAGE_BYTES = 4096, MAX_DWORDS = 16 };

/* Where the access is, and how many of its bytes are in range. */
typedef struct extent {
    uint64_t address;
    uint32_t bytes;
} extent;

static extent locate(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    uint32_t bytes = inst->access.bytes, scalar_offset = (uint32_t)sim_source(wave, inst, 1);
    uint64_t aligned = ~(uint64_t)(MIN(bytes, 4) - 1);
    int64_t offset = (int64_t)scalar_offset + isa->mods.memory.offset;
    if (isa->srcs[0].dwords != 4)
        return (extent){(sim_source(wave, inst, 0) + (uint64_t)offset) & aligned, bytes};

    if (isa->mods.memory.offset < 0)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE,
                  "the offset of a scalar buffer access must not be negative");
    sim_buffer buffer = sim_read_descriptor(wave, isa->srcs[0]);
    uint64_t start = (uint64_t)offset & aligned, size = buffer.records;
    if (wave->chip->generation != GFX8)
        size *= MAX(buffer.stride, 1);
    uint64_t room = start < size ? (size - start + ~aligned) & aligned : 0;
    return (extent){(buffer.base & aligned) + start, (uint32_t)MIN(room, bytes)};
}

/* Compilers widen scalar loads, knowing that memory comes in pages. */
static uint32_t mapped_bytes(sim_wave *wave, extent at, uint8_t *loaded)
{
    at.address = sim_virtual_address(at.address);
    const sim_mapping *mapping = sim_find_mapping(wave->core->job->device, at.address);
    if (!mapping || sim_mapping_holds(mapping, at.address, at.bytes))
        return at.bytes;
    uint64_t last = mapping->address + mapping->size - 1;
    if ((at.address + at.bytes - 1) / PAGE_BYTES != last / PAGE_BYTES)
        return at.bytes;
    sim_fill_with_garbage(wave->core, loaded, at.bytes);
    return (uint32_t)(last + 1 - at.address);
}

static void deliver(sim_wave *wave, isa_operand result, const uint32_t *words)
{
    for (unsigned i = 0; i < result.dwords && result.reg != ISA_NULL; i++)
        sim_write_scalar(wave, isa_reg(result.reg + i, 1), words[i]);
    sim_begin_event(wave, SIM_SCALAR_QUEUE, result, UINT64_MAX);
}

static void load(sim_wave *wave, const sim_inst *inst)
{
    uint32_t words[MAX_DWORDS] = {0};
    extent at = locate(wave, inst);
    if (at.bytes) {
        uint32_t bytes = mapped_bytes(wave, at, (uint8_t *)words);
        memcpy(words, sim_translate(wave, SIM_WHOLE_WAVE, at.address, bytes, false), bytes);
    }
    if (inst->access.number == SIM_SIGNED)
        words[0] = (uint32_t)sign_extend(words[0], 8 * inst->access.bytes);
    deliver(wave, inst->isa[0].defs[0], words);
}

static void store_or_update(sim_wave *wave, const sim_inst *inst)
{
    const sim_access *access = &inst->access;
    isa_operand operand = inst->isa[0].srcs[2];
    uint32_t data[4] = {0};
    for (unsigned i = 0; i < operand.dwords; i++)
        data[i] = (uint32_t)sim_read_scalar(wave, isa_reg(operand.reg + i, 1), 0);

    extent at = locate(wave, inst);
    uint8_t *memory =
        at.bytes ? sim_translate(wave, SIM_WHOLE_WAVE, at.address, at.bytes, true) : NULL;
    if (access->atomic && at.address % access->bytes)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE, "the atomic is misaligned");
    uint64_t old = 0;
    if (!access->atomic && memory)
        memcpy(memory, data, at.bytes);
    else if (at.bytes == 4 && access->bytes == 4)
        old = sim_update_atomically(access, memory, data[0], data[1]);
    else if (at.bytes == 8)
        old = sim_update_atomically(access, memory, sim_join(data[0], data[1]),
                                    sim_join(data[2], data[3]));
    deliver(wave, inst->isa[0].defs[0], (uint32_t[4]){(uint32_t)old, (uint32_t)(old >> 32)});
}

void sim_prepare_scalar_memory(sim_inst *inst)
{
    if (sim_describe_access(inst) && !sim_name_has(inst->isa[0].op, "scratch"))
        inst->execute = inst->access.writes ? store_or_update : load;
}
