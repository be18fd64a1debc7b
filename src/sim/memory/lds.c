/* DS instructions: LDS accesses, and the lane permutations that borrow the LDS crossbar. */
#include "sim/memory/linear.h"
#include "sim/memory/transfer.h"

static void place_lanes(sim_wave *wave, const sim_inst *inst, uint32_t offset,
                        sim_transfer *transfer)
{
    isa_operand address = inst->isa[0].srcs[0];
    sim_begin_transfer(wave, transfer);
    SIM_EACH_LANE (lane, transfer->lanes) {
        uint32_t base = sim_is_vector(address.reg)
                            ? sim_lanes(wave, address.reg)[lane]
                            : (wave->sgprs[ISA_M0] & 0xffff) + 4 * (uint32_t)lane;
        if (wave->chip->generation == GFX6 && (int32_t)base < 0)
            sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, (int)lane,
                      "a negative LDS base goes astray on this chip");
        sim_place_in_lds(wave, transfer, (unsigned)lane, base + offset);
    }
}

static sim_event *begin_event(sim_wave *wave, const sim_inst *inst)
{
    return sim_begin_event(wave, SIM_LDS_QUEUE, inst->isa[0].defs[0], sim_exec(wave));
}

static bool is_linear(sim_wave *wave, const sim_inst *inst, uint32_t offset, sim_offsets *offsets)
{
    unsigned reg = inst->isa[0].srcs[0].reg;
    return sim_is_vector(reg) && sim_gather_offsets(wave, reg, offset, offsets) &&
           offsets->lowest >= offset && sim_is_linear_in_lds(wave, offsets);
}

/* Of a two-address opcode, each address has its own offset, data and part of the result. */
static uint32_t offset_of(const sim_inst *inst, unsigned part)
{
    const isa_memory_mods *mods = &inst->isa[0].mods.memory;
    return (part ? mods->offset1 : (uint32_t)mods->offset) * MAX(inst->access.offset_scale, 1);
}

static isa_operand result_of(const sim_inst *inst, unsigned part)
{
    isa_operand result = inst->isa[0].defs[0];
    unsigned dwords = div_round_up(inst->access.bytes, 4);
    return result.reg == ISA_NONE ? result : isa_reg(result.reg + part * dwords, dwords);
}

static bool try_linear(sim_wave *wave, const sim_inst *inst, unsigned parts)
{
    sim_offsets offsets[2];
    for (unsigned i = 0; i < parts; i++)
        if (!is_linear(wave, inst, offset_of(inst, i), &offsets[i]))
            return false;
    sim_event *event = begin_event(wave, inst);
    for (unsigned i = 0; i < parts; i++) {
        isa_operand operand = inst->access.writes ? inst->isa[0].srcs[1 + i] : result_of(inst, i);
        sim_move_linear_in_lds(wave, &offsets[i], operand.reg, event);
    }
    return true;
}

static void access_lds(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    unsigned parts = inst->access.offset_scale ? 2 : 1;
    if (try_linear(wave, inst, parts))
        return;
    sim_transfer transfers[2];
    for (unsigned i = 0; i < parts; i++)
        place_lanes(wave, inst, offset_of(inst, i), &transfers[i]);

    sim_event *event = begin_event(wave, inst);
    /* The first result of an exchange may land on the second's data. */
    bool is_reversed = parts == 2 && inst->access.atomic && isa->srcs[2].reg == isa->defs[0].reg;
    for (unsigned step = 0; step < parts; step++) {
        unsigned i = step ^ is_reversed;
        sim_move_data(wave, &transfers[i], result_of(inst, i), isa->srcs[1 + i], isa->srcs[2]);
        if (inst->access.writes)
            sim_note_unfinished_writes(wave, &transfers[i], event);
    }
}

static void deliver(sim_wave *wave, const sim_inst *inst, const sim_vgpr result)
{
    SIM_EACH_LANE (lane, sim_exec(wave))
        sim_lanes(wave, inst->isa[0].defs[0].reg)[lane] = result[lane];
    begin_event(wave, inst);
}

/* Adds or subtracts the number of active lanes at one address, and gives all the old value. */
static void count_lanes(sim_wave *wave, const sim_inst *inst)
{
    uint64_t active = sim_exec(wave);
    sim_vgpr result = {0};
    if (active) {
        sim_transfer transfer = {0};
        sim_place_in_lds(wave, &transfer, 0, (uint32_t)inst->isa[0].mods.memory.offset);
        uint64_t old =
            sim_update_atomically(&inst->access, transfer.places[0].memory, count_ones(active), 0);
        SIM_EACH_LANE (lane, active)
            result[lane] = (uint32_t)old;
    }
    deliver(wave, inst, result);
}

static unsigned swizzle_source(const sim_wave *wave, unsigned pattern, unsigned lane)
{
    unsigned column = lane & 31, low = pattern & 31, middle = pattern >> 5 & 31, source;
    if (!(pattern & 0x8000)) {
        source = ((column & low) | middle) ^ (pattern >> 10 & 31);
    } else if (pattern < 0xc000 || wave->chip->generation < GFX9) {
        source = (column & ~3u) | (pattern >> 2 * (column & 3) & 3);
    } else if (pattern < 0xe000) { /* a rotation of the bits outside the mask */
        unsigned rotated = pattern & 0x400 ? column - middle : column + middle;
        source = (column & low) | (rotated & ~low & 31);
    } else { /* the butterfly of an FFT */
        unsigned reversed = 0;
        for (unsigned bit = 0; bit < 5; bit++)
            reversed |= (column >> bit & 1) << (4 - bit);
        source = reversed >> count_ones(low) | (column & low);
    }
    return (lane & 32) | source;
}

static void swizzle(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    uint64_t active = sim_exec(wave);
    sim_vgpr result = {0};
    SIM_EACH_LANE (lane, active) {
        unsigned source = swizzle_source(wave, (unsigned)isa->mods.memory.offset, (unsigned)lane);
        if (active >> source & 1)
            result[lane] = sim_lanes(wave, isa->srcs[0].reg)[source];
    }
    deliver(wave, inst, result);
}

static void permute(sim_wave *wave, const sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    const uint32_t *addresses = sim_lanes(wave, isa->srcs[0].reg);
    const uint32_t *data = sim_lanes(wave, isa->srcs[1].reg);
    uint64_t active = sim_exec(wave), reach = wave->chip->has_wave64_bpermute ? wave->size - 1 : 31;
    sim_vgpr result = {0};
    SIM_EACH_LANE (lane, active) {
        uint64_t other =
            (lane & ~reach) | ((addresses[lane] + (uint32_t)isa->mods.memory.offset) / 4 & reach);
        if (isa->op == ds_permute_b32)
            result[other] = data[lane];
        else if (active >> other & 1 || isa->op == ds_bpermute_fi_b32)
            result[lane] = data[other];
    }
    deliver(wave, inst, result);
}

static void do_nothing(sim_wave *wave, const sim_inst *inst)
{
    begin_event(wave, inst);
}

void sim_prepare_lds(sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    if (inst->isa[0].mods.memory.gds)
        return;
    switch (op) {
    case ds_nop: inst->execute = do_nothing; break;
    case ds_swizzle_b32: inst->execute = swizzle; break;
    case ds_permute_b32:
    case ds_bpermute_b32:
    case ds_bpermute_fi_b32: inst->execute = permute; break;
    case ds_append:
    case ds_consume:
        inst->access = (sim_access){.bytes = 4, .atomic = op == ds_append ? SIM_ADD : SIM_SUB};
        inst->execute = count_lanes;
        break;
    default:
        if (sim_describe_access(inst))
            inst->execute = access_lds;
    }
}
