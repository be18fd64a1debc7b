/* Program flow, waits, barriers, hardware registers and cache control. */
#include "sim/registers.h"
#include "sim/trap.h"

enum { HWREG_MODE = 1, HWREG_STATUS = 2, HWREG_HW_ID = 4, HWREG_MEMORY_BASES = 15 };
enum { HWREG_FLAT_SCRATCH = 20, HWREG_HW_ID1 = 23, HWREG_CYCLES = 29, HWREG_CYCLES_HI = 30 };
enum { MESSAGE_GET_TMA = 130, MESSAGE_GET_REALTIME = 131 };

static void do_nothing(sim_wave *wave, const sim_inst *inst)
{
    (void)wave, (void)inst;
}

static bool is_taken(const sim_wave *wave, isa_op op)
{
    switch (op) {
    case s_branch: return true;
    case s_cbranch_scc0: return !wave->scc;
    case s_cbranch_scc1: return wave->scc;
    case s_cbranch_vccz: return !sim_lane_mask(wave, ISA_VCC);
    case s_cbranch_vccnz: return sim_lane_mask(wave, ISA_VCC);
    case s_cbranch_execz: return !sim_exec(wave);
    case s_cbranch_execnz: return sim_exec(wave);
    default: return false; /* no debugger is attached */
    }
}

static void branch(sim_wave *wave, const sim_inst *inst)
{
    if (is_taken(wave, inst->isa[0].op))
        wave->next = inst->target;
}

/* s_getpc_b64, s_setpc_b64, s_swappc_b64 and s_call_b64. */
static void link_and_jump(sim_wave *wave, const sim_inst *inst)
{
    if (inst->target)
        wave->next = inst->target;
    else if (inst->isa[0].op != s_getpc_b64)
        wave->next = sim_inst_at(wave, sim_source(wave, inst, 0));
    uint64_t link = inst->next->address;
    if (inst->isa[0].op == s_getpc_b64 && wave->chip->generation >= GFX12)
        link &= low_bits(48);
    sim_write_scalar(wave, inst->isa[0].defs[0], link);
}

static void end_program(sim_wave *wave, const sim_inst *inst)
{
    (void)inst;
    if (wave->core->job->stage)
        sim_leave_stage(wave);
    sim_end_wave(wave);
}

static void trap(sim_wave *wave, const sim_inst *inst)
{
    if (inst->isa[0].op == s_code_end)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "ran past the end of the code");
    sim_fault(wave, WAVEC_SIM_TRAP, SIM_WHOLE_WAVE, "the wave trapped");
}

static void barrier(sim_wave *wave, const sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    uint64_t id = op == s_barrier_wait ? inst->isa[0].mods.imm : sim_source(wave, inst, 0);
    if (op != s_barrier && (int16_t)id != -1)
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
                  "only the workgroup's barrier, -1, is simulated");
    if (op == s_barrier_signal_isfirst)
        wave->scc = sim_signal_barrier(wave);
    else if (op != s_barrier_wait)
        sim_signal_barrier(wave);
    if (op == s_barrier || op == s_barrier_wait)
        sim_wait_at_barrier(wave);
}

static uint32_t replace_bits(uint32_t word, unsigned first, unsigned width, uint32_t value)
{
    uint32_t mask = (uint32_t)(low_bits(width) << first);
    return (word & ~mask) | (value << first & mask);
}

static void set_float_mode(sim_wave *wave, const sim_inst *inst)
{
    unsigned first = inst->isa[0].op == s_round_mode ? SIM_MODE_ROUND32 : SIM_MODE_DENORMALS32;
    wave->mode = replace_bits(wave->mode, first, 4, inst->isa[0].mods.imm);
}

static uint32_t *writable_hardware_register(sim_wave *wave, unsigned id)
{
    if (id == HWREG_MODE)
        return &wave->mode;
    if (id - HWREG_FLAT_SCRATCH < 2 && wave->chip->generation >= GFX10_1)
        return &wave->flat_scratch[id - HWREG_FLAT_SCRATCH];
    sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE,
              "hardware register %u is not simulated", id);
}

/* Clocks count executed instructions. */
static uint32_t read_hardware_register(sim_wave *wave, unsigned id)
{
    uint64_t clock = wave->core->report.instructions;
    uint32_t value;
    if (sim_read_trap_register(wave, id, &value))
        return value;
    switch (id) {
    case HWREG_STATUS: return wave->scc;
    case HWREG_HW_ID:
    case HWREG_HW_ID1: return wave->index;
    case HWREG_MEMORY_BASES: return WAVEC_SIM_SHARED_APERTURE | WAVEC_SIM_PRIVATE_APERTURE >> 16;
    case HWREG_CYCLES: return (uint32_t)(wave->chip->generation >= GFX12 ? clock : clock & 0xfffff);
    case HWREG_CYCLES_HI: return (uint32_t)(clock >> 32);
    default: return *writable_hardware_register(wave, id);
    }
}

static void access_hardware_register(sim_wave *wave, const sim_inst *inst)
{
    uint32_t imm = inst->isa[0].mods.imm;
    unsigned id = imm & 63, first = imm >> 6 & 31, width = (imm >> 11 & 31) + 1;
    if (inst->isa[0].op == s_getreg_b32) {
        uint32_t word = read_hardware_register(wave, id);
        sim_write_scalar(wave, inst->isa[0].defs[0], word >> first & low_bits(width));
    } else {
        uint32_t *word = writable_hardware_register(wave, id);
        *word = replace_bits(*word, first, width, (uint32_t)sim_source(wave, inst, 0));
    }
}

static bool asks_for(const sim_inst *inst, unsigned message)
{
    return inst->isa[0].mods.imm == message || inst->isa[0].srcs[0].reg == message;
}

/* The time, or where the trap memory is. */
static void answer(sim_wave *wave, const sim_inst *inst)
{
    uint64_t value = wave->core->report.instructions;
    if (inst->unit == SIM_SALU && asks_for(inst, MESSAGE_GET_TMA))
        value = wave->core->job->dispatch.trap_memory_address >> 8;
    else if (inst->unit == SIM_SALU && !asks_for(inst, MESSAGE_GET_REALTIME))
        sim_fault(wave, WAVEC_SIM_BAD_INSTRUCTION, SIM_WHOLE_WAVE, "this message is not simulated");
    sim_write_scalar(wave, inst->isa[0].defs[0], value);
    sim_begin_event(wave, SIM_SCALAR_QUEUE, inst->isa[0].defs[0], UINT64_MAX);
}

static void send_message(sim_wave *wave, const sim_inst *inst)
{
    if (wave->chip->generation < GFX11 || inst->isa[0].mods.imm != SIM_MESSAGE_DEALLOC_VGPRS) {
        sim_send_to_stage(wave, inst->isa[0].mods.imm);
        return;
    }
    sim_check_scratch_is_idle(wave);
    sim_fill_with_garbage(wave->core, wave->vgprs, wave->core->job->vgpr_count * sizeof(sim_vgpr));
}

/* M0 holds the index in its low byte, and in bits 15:12 the operands that it applies to. */
static void set_vgpr_indexing(sim_wave *wave, const sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    uint32_t *m0 = &wave->sgprs[ISA_M0];
    if (op == s_set_gpr_idx_on || op == s_set_gpr_idx_idx)
        *m0 = replace_bits(*m0, 0, 8, (uint32_t)sim_source(wave, inst, 0));
    if (op == s_set_gpr_idx_on || op == s_set_gpr_idx_mode)
        *m0 = replace_bits(*m0, 12, 4, inst->isa[0].mods.imm);
    if (op == s_set_gpr_idx_on)
        wave->mode |= SIM_MODE_INDEXES_VGPRS;
    if (op == s_set_gpr_idx_off)
        wave->mode &= ~(uint32_t)SIM_MODE_INDEXES_VGPRS;
}

/* There are no caches, but the host's threads need their order, and GFX12 counts these. */
static void control_cache(sim_wave *wave, const sim_inst *inst)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (inst->format == ISA_GLOBAL)
        sim_begin_event(wave, inst->isa[0].op == global_inv ? SIM_LOAD_QUEUE : SIM_STORE_QUEUE,
                        isa_reg(ISA_NONE, 0), 0);
}

static bool has_no_effect(isa_op op)
{
    switch (op) {
    case s_nop:
    case v_nop:
    case v_pipeflush:
    case v_clrexcp:
    case s_clause:
    case s_delay_alu:
    case s_version:
    case s_setprio:
    case s_sleep:
    case s_sleep_var:
    case s_wakeup:
    case s_wait_event:
    case s_incperflevel:
    case s_decperflevel:
    case s_ttracedata:
    case s_ttracedata_imm:
    case s_set_inst_prefetch_distance:
    case s_icache_inv:
    case s_prefetch_inst:
    case s_prefetch_inst_pc_rel:
    case s_prefetch_data:
    case s_prefetch_data_pc_rel:
    case s_buffer_prefetch_data:
    case s_atc_probe:
    case s_atc_probe_buffer:
    case s_dcache_discard:
    case s_dcache_discard_x2: return true;
    default: return false;
    }
}

static bool controls_cache(const sim_inst *inst)
{
    const isa_op_info *info = isa_info(inst->isa[0].op);
    return (inst->unit == SIM_SMEM || isa_format_is_vmem(info->format)) && !info->def_count &&
           !info->src_count;
}

void sim_prepare_control(sim_inst *inst)
{
    isa_op op = inst->isa[0].op;
    switch (op) {
    case s_getpc_b64:
    case s_setpc_b64:
    case s_swappc_b64:
    case s_call_b64: inst->execute = link_and_jump; return;
    case s_endpgm:
    case s_endpgm_saved: inst->execute = end_program; return;
    case s_trap: inst->execute = sim_execute_trap; return;
    case s_rfe_b64: inst->execute = sim_return_from_trap; return;
    case s_code_end:
    case v_illegal: inst->execute = trap; return;
    case s_barrier:
    case s_barrier_signal:
    case s_barrier_signal_isfirst:
    case s_barrier_wait: inst->execute = barrier; return;
    case s_round_mode:
    case s_denorm_mode: inst->execute = set_float_mode; return;
    case s_getreg_b32:
    case s_setreg_b32:
    case s_setreg_imm32_b32: inst->execute = access_hardware_register; return;
    case s_memtime:
    case s_memrealtime:
    case s_sendmsg_rtn_b32:
    case s_sendmsg_rtn_b64: inst->execute = answer; return;
    case s_sendmsg: inst->execute = send_message; return;
    case s_set_gpr_idx_on:
    case s_set_gpr_idx_off:
    case s_set_gpr_idx_idx:
    case s_set_gpr_idx_mode: inst->execute = set_vgpr_indexing; return;
    default: break;
    }
    if (has_no_effect(op))
        inst->execute = do_nothing;
    else if (sim_is_wait(op))
        inst->execute = sim_execute_wait;
    else if (inst->format == ISA_SOPP && inst->properties & ISA_BRANCH)
        inst->execute = branch;
    else if (controls_cache(inst))
        inst->execute = control_cache;
}
