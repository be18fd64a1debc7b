/* Flat, global and scratch instructions. */
#include "sim/memory/linear.h"
#include "sim/memory/transfer.h"

static uint64_t scratch_base(const sim_wave *wave)
{
    if (wave->chip->generation <= GFX8)
        return WAVEC_SIM_SCRATCH_ADDRESS + ((uint64_t)wave->flat_scratch[1] << 8);
    return sim_join(wave->flat_scratch[0], wave->flat_scratch[1] & 0xffff);
}

static void place_in_scratch(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint32_t offset)
{
    uint64_t base = scratch_base(wave);
    if (!sim_is_in_scratch_ring(base))
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane, "%s",
                  wave->chip->has_architected_scratch ? "RSRC2 does not enable scratch"
                                                      : "FLAT_SCRATCH has not been set up");
    if (offset >= wave->core->job->scratch_bytes / wave->size)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                  "scratch address 0x%x is beyond the lane's %u bytes", offset,
                  wave->core->job->scratch_bytes / wave->size);
    uint64_t address = base + 4 * ((uint64_t)(offset / 4) * wave->size + lane) + offset % 4;
    sim_place_interleaved(wave, transfer, lane, address, wave->inst->access.bytes, 4 * wave->size);
}

/* Returns what the hardware gets wrong about this way to form a scratch address, or null. */
static const char *scratch_address_bug(const sim_wave *wave, uint32_t vector, uint32_t scalar)
{
    const isa_inst *isa = wave->inst->isa;
    isa_generation generation = wave->chip->generation;
    bool has_vector = sim_is_vector(isa->srcs[0].reg), has_scalar = sim_is_scalar(isa->srcs[1].reg);
    int32_t offset = isa->mods.memory.offset;
    if (generation < GFX12 && (int32_t)(vector | scalar) < 0)
        return "a scratch base is negative";
    if (generation == GFX9 && !wave->chip->has_architected_scratch && has_scalar && offset < 0)
        return "a negative offset from a scalar scratch base faults on this chip";
    if (generation == GFX10_1 && has_vector && offset < 0 && offset % 4)
        return "a negative unaligned scratch offset goes astray on this chip";
    if ((generation == GFX11 || generation == GFX11_5) && has_vector && has_scalar &&
        vector % 4 + (scalar + (uint32_t)offset) % 4 > 3)
        return "the scratch bases carry out of bit 1, which this chip swizzles wrongly";
    return NULL;
}

/* On GFX10.1 a flat access to global memory ignores its offset. */
static int32_t global_offset(const sim_wave *wave)
{
    bool is_ignored = wave->inst->format == ISA_FLAT && wave->chip->generation == GFX10_1;
    return is_ignored ? 0 : wave->inst->isa[0].mods.memory.offset;
}

static void place_flat(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t base)
{
    /* The aperture is that of the base, before the offset is added. */
    uint64_t address = base + (uint64_t)wave->inst->isa[0].mods.memory.offset;
    if (base >> 32 == WAVEC_SIM_SHARED_APERTURE)
        sim_place_in_lds(wave, transfer, lane, (uint32_t)address);
    else if (base >> 32 == WAVEC_SIM_PRIVATE_APERTURE)
        place_in_scratch(wave, transfer, lane, (uint32_t)address);
    else
        sim_place_global(wave, transfer, lane, base + (uint64_t)global_offset(wave),
                         wave->inst->access.bytes);
}

static void place_lane(sim_wave *wave, sim_transfer *transfer, unsigned lane, uint64_t scalar)
{
    const sim_inst *inst = wave->inst;
    isa_operand operand = inst->isa[0].srcs[0];
    uint64_t offset = (uint64_t)inst->isa[0].mods.memory.offset;
    uint64_t vector = inst->format == ISA_GLOBAL ? 4 * lane : 0; /* for the addtid opcodes */
    if (sim_is_vector(operand.reg))
        vector = sim_lane_value(wave, operand, lane);

    if (inst->format == ISA_GLOBAL) {
        sim_place_global(wave, transfer, lane, scalar + vector + offset, inst->access.bytes);
    } else if (inst->format == ISA_FLAT) {
        place_flat(wave, transfer, lane, vector);
    } else {
        const char *bug = scratch_address_bug(wave, (uint32_t)vector, (uint32_t)scalar);
        if (bug)
            sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane, "%s", bug);
        place_in_scratch(wave, transfer, lane, (uint32_t)(scalar + vector + offset));
    }
}

static bool try_linear(sim_wave *wave, const sim_inst *inst, uint64_t base)
{
    const isa_inst *isa = inst->isa;
    isa_operand address = isa->srcs[0];
    sim_offsets offsets;
    if (inst->format == ISA_SCRATCH || !sim_is_vector(address.reg))
        return false;
    if (address.dwords > 1) {
        if (!sim_gather_offsets(wave, address.reg + 1u, 0, &offsets) ||
            offsets.lowest != offsets.highest)
            return false;
        base = sim_join(0, offsets.lowest);
    }
    return sim_gather_offsets(wave, address.reg, 0, &offsets) &&
           sim_try_linear_global(wave, base + (uint64_t)global_offset(wave), &offsets,
                                 isa->srcs[2]);
}

static void execute(sim_wave *wave, const sim_inst *inst)
{
    const isa_memory_mods *mods = &inst->isa[0].mods.memory;
    uint64_t scalar = sim_source(wave, inst, 1);
    if (try_linear(wave, inst, scalar))
        return;
    sim_transfer transfer;
    sim_begin_transfer(wave, &transfer);
    SIM_EACH_LANE (lane, transfer.lanes)
        place_lane(wave, &transfer, (unsigned)lane, scalar);
    if (mods->lds || inst->properties & ISA_LDS_DMA)
        sim_load_into_lds(wave, &transfer,
                          (wave->sgprs[ISA_M0] & 0x3ffff) + (uint32_t)mods->offset);
    else
        sim_finish_vector_access(wave, &transfer, inst->isa[0].srcs[2]);
}

void sim_prepare_flat(sim_inst *inst)
{
    if (sim_describe_access(inst))
        inst->execute = execute;
}
