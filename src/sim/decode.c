/* Decodes an instruction when a wave first reaches it, and checks its registers against the
 * allocation. Each core keeps its own instructions, linked to their successors, so that running
 * them needs neither a lock nor a look-up. */
#include "isa/code.h"
#include "isa/slots.h"
#include "sim/registers.h"

static sim_inst **find_slot(const sim_core *core, uint64_t address)
{
    for (uint64_t i = address * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        sim_inst **slot = &core->insts[i & (core->inst_capacity - 1)];
        if (!*slot || (*slot)->address == address)
            return slot;
    }
}

static void grow_table(sim_core *core)
{
    sim_inst **old = core->insts;
    uint32_t old_capacity = core->inst_capacity;
    core->inst_capacity = MAX(4 * old_capacity, 256);
    core->insts = ARENA_ZEROED(&core->arena, sim_inst *, core->inst_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_slot(core, old[i]->address) = old[i];
}

sim_inst *sim_inst_at(sim_wave *wave, uint64_t address)
{
    sim_core *core = wave->core;
    if (core->inst_count >= core->inst_capacity / 2)
        grow_table(core);
    sim_inst **slot = find_slot(core, address);
    if (!*slot) {
        *slot = ARENA_ZEROED(&core->arena, sim_inst, 1);
        (*slot)->address = address;
        core->inst_count++;
    }
    return *slot;
}

bool sim_name_has(isa_op op, const char *word)
{
    const char *name = isa_info(op)->name;
    size_t length = strlen(word);
    for (const char *found = name; (found = strstr(found + 1, word));)
        if (found[-1] == '_' && (found[length] == '_' || !found[length]))
            return true;
    return false;
}

static bool holds_state(unsigned reg)
{
    return sim_is_scalar(reg) || sim_is_vector(reg) || reg == ISA_SCC || reg == ISA_FLAT_SCRATCH ||
           reg == ISA_FLAT_SCRATCH + 1;
}

static void check_operand(sim_wave *wave, isa_operand operand)
{
    const sim_job *job = wave->core->job;
    unsigned reg = operand.reg, end = reg + operand.dwords, alignment = 1;
    if (sim_is_vector(reg)) {
        unsigned base = reg < ISA_AGPR0 ? ISA_VGPR0 : ISA_AGPR0;
        unsigned count = reg < ISA_AGPR0 ? job->vgpr_count : job->agpr_count;
        if (end - base > count)
            sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                      "%c%u is beyond the %u registers allocated", reg < ISA_AGPR0 ? 'v' : 'a',
                      end - base - 1, count);
        alignment = job->chip->aligns_vgpr_tuples && operand.dwords > 1 ? 2 : 1;
    } else if (sim_is_scalar(reg)) {
        /* Where no gap lies before VCC, a tuple may run on into it. */
        unsigned count = job->chip->addressable_sgprs;
        if (end > (reg < ISA_VCC && count < ISA_VCC ? count : ISA_EXEC_HI + 1))
            sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                      "an operand runs past the last scalar register");
        alignment = operand.dwords > 2 ? 4 : operand.dwords;
    }
    if (alignment > 1 && reg % alignment)
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                  "the registers from %s on must start at a multiple of %u",
                  sim_register_name(wave, reg), alignment);
}

/* Up to GFX9, VCC and FLAT_SCRATCH are the last SGPRs of the allocation. A trap handler, which
 * cannot know whether they are in use, may read those by either name. */
static void check_sgpr_allocation(sim_wave *wave, const sim_inst *inst)
{
    sim_core *core = wave->core;
    unsigned flat_scratch_end = wave->chip->generation >= GFX8 ? 6 : 4;
    SIM_EACH_REGISTER (reg, inst, 0, inst->register_count) {
        if (wave->is_in_trap && reg_index < inst->read_count &&
            (reg < core->job->sgpr_count || sim_is_vcc(reg)))
            continue;
        if (reg < ISA_VCC)
            core->sgprs_used = MAX(core->sgprs_used, reg + 1);
        else if (sim_is_vcc(reg))
            core->special_sgprs_used = MAX(core->special_sgprs_used, 2);
        else if (reg >= ISA_FLAT_SCRATCH && reg_index >= inst->read_count)
            core->special_sgprs_used = flat_scratch_end;
    }
    if (core->sgprs_used + core->special_sgprs_used > core->job->sgpr_count)
        sim_fault(wave, WAVEC_SIM_BAD_REGISTER, SIM_WHOLE_WAVE,
                  "%u SGPRs and %u special ones are in use, but %u are allocated", core->sgprs_used,
                  core->special_sgprs_used, core->job->sgpr_count);
}

static void list_operands(sim_wave *wave, const isa_operand *operands, unsigned count,
                          u32_array *list)
{
    for (const isa_operand *operand = operands; operand < operands + count; operand++) {
        check_operand(wave, *operand);
        for (unsigned reg = operand->reg; reg < operand->reg + (unsigned)operand->dwords; reg++)
            if (holds_state(reg))
                ARRAY_PUSH(&wave->core->scratch_arena, list, reg);
    }
}

static void list_registers(sim_wave *wave, sim_inst *inst)
{
    unsigned parts = inst->isa[0].encoding == ISA_AS_VOPD_X ? 2 : 1;
    isa_accesses accesses[2];
    u32_array list = {0};
    arena_mark mark = arena_save(&wave->core->scratch_arena);
    for (unsigned i = 0; i < parts; i++) {
        isa_list_accesses(wave->chip, wave->size, &inst->isa[i], &accesses[i]);
        list_operands(wave, accesses[i].reads, accesses[i].read_count, &list);
    }
    inst->read_count = (uint16_t)list.count;
    for (unsigned i = 0; i < parts; i++)
        list_operands(wave, accesses[i].writes, accesses[i].write_count, &list);

    uint16_t *registers = ARENA_NEW(&wave->core->arena, uint16_t, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        registers[i] = (uint16_t)list.items[i];
    inst->registers = registers;
    inst->register_count = (uint16_t)list.count;
    arena_restore(&wave->core->scratch_arena, mark);
    if (wave->chip->physical_sgprs)
        check_sgpr_allocation(wave, inst);
}

static sim_unit unit_of(isa_format format)
{
    if (isa_format_is_salu(format))
        return SIM_SALU;
    if (isa_format_is_valu(format))
        return SIM_VALU;
    if (format == ISA_EXP || format == ISA_LDSDIR)
        return SIM_EXPORT;
    return format == ISA_SMEM ? SIM_SMEM : format == ISA_DS ? SIM_DS : SIM_VMEM;
}

static void choose_executor(sim_wave *wave, sim_inst *inst)
{
    sim_prepare_control(inst);
    if (inst->execute)
        return;
    switch (inst->format) {
    case ISA_SMEM: sim_prepare_scalar_memory(inst); return;
    case ISA_DS: sim_prepare_lds(inst); return;
    case ISA_MIMG: sim_prepare_image(inst); return;
    case ISA_EXP: sim_prepare_export(inst); return;
    case ISA_LDSDIR: sim_prepare_interpolation(inst); return;
    case ISA_MTBUF:
    case ISA_MUBUF: sim_prepare_buffer(inst); return;
    case ISA_FLAT:
    case ISA_GLOBAL:
    case ISA_SCRATCH: sim_prepare_flat(inst); return;
    default: break;
    }
    if (inst->unit == SIM_SALU)
        sim_prepare_scalar(inst);
    if (inst->unit == SIM_VALU)
        sim_prepare_lane_op(inst);
    if (inst->unit == SIM_VALU)
        sim_prepare_interpolation(inst);
    if (inst->format == ISA_VOP3P)
        sim_prepare_matrix(inst);
    if (!inst->execute)
        sim_prepare_alu(wave, inst);
}

/* A source beyond the allocation reads as v0. ACO names one for a channel that must be enabled and
 * whose value does not matter. */
static void replace_absent_channels(const sim_wave *wave, isa_inst *isa)
{
    for (isa_operand *source = isa->srcs; source < isa->srcs + 4; source++)
        if (sim_is_vector(source->reg) && source->reg >= ISA_VGPR0 + wave->core->job->vgpr_count)
            source->reg = ISA_VGPR0;
}

static void prepare(sim_wave *wave, sim_inst *inst)
{
    const isa_inst *isa = inst->isa;
    const isa_op_info *info = isa_info(isa->op);
    inst->properties = info->properties;
    inst->format = info->format;
    inst->unit = (uint8_t)unit_of(info->format);
    inst->is_trans = info->cycle_class == ISA_CLASS_TRANS;
    inst->is_matrix = info->cycle_class == ISA_CLASS_WMMA || info->cycle_class == ISA_CLASS_MFMA;
    for (unsigned slot = 0; slot < 4; slot++) {
        unsigned reg = isa->srcs[slot].reg;
        if (sim_is_constant(reg))
            inst->constants[slot] = isa_constant_bits(info->src_types[slot], reg, isa->literal);
    }
    if (inst->format == ISA_EXP &&
        wave->core->job->dispatch.skipped_checks & WAVEC_SIM_SKIP_EXPORT_ALLOCATION)
        replace_absent_channels(wave, inst->isa);
    list_registers(wave, inst);
    sim_summarise_scalar_use(wave->chip, inst);
    choose_executor(wave, inst);
    if (!inst->execute)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "this instruction is not simulated");
}

static void fetch(sim_wave *wave, sim_inst *inst)
{
    uint64_t address = sim_virtual_address(inst->address);
    const sim_mapping *mapping = sim_find_mapping(wave->core->job->device, address);
    if (!mapping || !sim_mapping_holds(mapping, address, 4) || address % 4)
        sim_fault(wave, WAVEC_SIM_BAD_ADDRESS, SIM_WHOLE_WAVE, "no code is mapped here");
    uint64_t offset = address - mapping->address;
    uint32_t words[ISA_MAX_DWORDS];
    size_t count = MIN((mapping->size - offset) / 4, ISA_MAX_DWORDS);
    memcpy(words, mapping->memory + offset, count * sizeof *words);
    inst->bytes = (uint8_t)(4 * isa_decode(wave->chip, wave->size, words, count, inst->isa));
    if (!inst->bytes)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "0x%08x is no instruction of %s",
                  words[0], wave->chip->name);
}

void sim_decode(sim_wave *wave, sim_inst *inst)
{
    fetch(wave, inst);
    uint64_t end = inst->address + inst->bytes;
    inst->next = sim_inst_at(wave, end);
    if (isa_info(inst->isa[0].op)->properties & ISA_BRANCH || inst->isa[0].op == s_call_b64)
        inst->target = sim_inst_at(wave, end + (uint64_t)(4 * (int16_t)inst->isa[0].mods.imm));
    prepare(wave, inst);
    const char *problem = inst->unit == SIM_VALU ? isa_source_problem(wave->chip, inst->isa) : NULL;
    if (problem)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "%s", problem);
}

void sim_run_variant(sim_wave *wave, const isa_inst *variant)
{
    arena *a = &wave->core->arena;
    arena_mark mark = arena_save(a);
    uint32_t mode = wave->mode;
    sim_inst inst = {.address = wave->inst->address, .isa = {*variant}};
    prepare(wave, &inst);
    sim_check_waits(wave, &wave->waits, &inst);

    wave->mode &= ~(uint32_t)SIM_MODE_INDEXES_VGPRS; /* the index is in the operands now */
    inst.execute(wave, &inst);
    wave->mode = mode;
    arena_restore(a, mark);
}
