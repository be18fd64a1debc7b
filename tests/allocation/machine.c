#include "allocation/machine.h"

#include "backend/backend.h"
#include "finish/finish.h"
#include "stage/stage.h"
#include "wavec_sim.h"

#include <stdlib.h>

const test_target test_targets[] = {{"gfx600", 64},  {"gfx803", 64},  {"gfx900", 64},
                                    {"gfx90a", 64},  {"gfx942", 64},  {"gfx1010", 32},
                                    {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1100", 64},
                                    {"gfx1201", 32}, {NULL, 0}};

int machine_set_up(void **state)
{
    machine *m = *state = calloc(1, sizeof(machine));
    if (!m)
        return -1;
    arena_init(&m->arena, NULL, &m->failure);
    arena_init(&m->scratch, NULL, &m->failure);
    return 0;
}

int machine_tear_down(void **state)
{
    machine *m = *state;
    arena_destroy(&m->arena);
    arena_destroy(&m->scratch);
    free(m);
    return 0;
}

void machine_begin(machine *m, const test_target *target, uint64_t seed)
{
    isa_launch launch = {.chip = isa_find_chip(target->name),
                         .wave_size = target->wave_size,
                         .workgroup_size = LANES};
    arena_reset(&m->arena);
    arena_reset(&m->scratch);
    mir_program_init(&m->program, &m->arena, &m->scratch, &launch);
    m->random_state = seed;
}

uint32_t machine_random(machine *m, uint32_t bound)
{
    m->random_state = m->random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((m->random_state >> 32) * bound >> 32);
}

unsigned machine_effort(unsigned usual)
{
    const char *effort = getenv("WAVEC_TEST_EFFORT");
    return effort ? usual * (unsigned)strtoul(effort, NULL, 10) : usual;
}

mir_inst *machine_access(machine *m, isa_op op, mir_operand def, mir_operand descriptor,
                         mir_operand address, mir_operand data, uint32_t offset)
{
    const isa_op_info *info = isa_info(op);
    mir_operand none =
        m->program.launch.chip->generation >= GFX12 ? mir_register(ISA_NULL, 4) : mir_u32(0);
    mir_operand srcs[] = {descriptor, address, none, data};
    mir_inst *inst = mir_make(&m->program, op, (mir_list){&def, info->def_count},
                              (mir_list){srcs, info->src_count});
    inst->mods.memory.offset = (int32_t)offset;
    inst->mods.memory.offen = address.kind != MIR_UNUSED;
    return inst;
}

void machine_run(machine *m)
{
    enum { CODE = 0x1000000, MEMORY = 0x100000 };
    const isa_launch *launch = &m->program.launch;
    stage_interface interface = {
        .user_sgpr_count = USER_SGPRS, .local_id_axes = 1, .registers = {USER_SGPRS + 1, 1}};
    code_program code;
    backend_lower_to_code(&m->program, &code);
    backend_tidy_branches(&code);
    finish_insert_waits(&code, false);
    finish_cure_hazards(&code);
    stage_count_input_registers(&interface, &code.registers);
    code_binary binary = code_encode(&code);
    stage_registers registers = stage_compute_registers(&interface, &code, binary.code_size);

    wavec_sim_dispatch dispatch = {
        .size = sizeof dispatch,
        .code_address = CODE,
        .rsrc1 = registers.rsrc1,
        .rsrc2 = registers.rsrc2,
        .rsrc3 = registers.rsrc3,
        .scratch_bytes_per_wave = registers.scratch_bytes_per_wave,
        .user_sgprs = {MEMORY, 0, MEMORY_BYTES, stage_raw_buffer_word(launch->chip),
                       (uint32_t)WAVEC_SIM_SCRATCH_ADDRESS, WAVEC_SIM_SCRATCH_ADDRESS >> 32},
        .wave_size = launch->wave_size,
        .workgroup_size = {LANES, 1, 1},
        .group_count = {1, 1, 1},
        .thread_count = 1};
    wavec_sim_report report = {.size = sizeof report, .message = "the simulator cannot be set up"};
    wavec_sim *device = NULL;
    memset(m->memory, 0, sizeof m->memory);
    bool failed = wavec_sim_create(launch->chip->name, &device) ||
                  wavec_sim_map(device, CODE, binary.bytes.items, binary.bytes.count, 0) ||
                  wavec_sim_map(device, MEMORY, m->memory, sizeof m->memory, 0) ||
                  wavec_sim_run(device, &dispatch, &report);
    wavec_sim_destroy(device);
    if (failed)
        fail_with(&m->failure, WAVEC_INTERNAL_ERROR, "%s", report.message);
}
