/* Launching compute waves from the registers and the user-SGPR table that the compiler returned. */
#include "launch.h"

typedef struct grid {
    uint32_t first[3], count[3];
    const uint8_t *indirect; /* where the counts are instead, if not null */
} grid;

static wavec_sim_dispatch describe_launch(const execution *e, const grid *g)
{
    const wavec_shader *shader = &e->compute.pipeline->executables[0].shader;
    wavec_sim_dispatch launch = {.size = sizeof launch,
                                 .code_address = drv_slot_address(CODE),
                                 .rsrc1 = shader->rsrc1,
                                 .rsrc2 = shader->rsrc2,
                                 .rsrc3 = shader->rsrc3,
                                 .scratch_bytes_per_wave = shader->scratch_bytes_per_wave,
                                 .wave_size = shader->wave_size,
                                 .skipped_checks = e->device->skipped_checks};
    memcpy(launch.workgroup_size, shader->workgroup_size, sizeof launch.workgroup_size);
    memcpy(launch.first_group, g->first, sizeof g->first);
    memcpy(launch.group_count, g->indirect ? g->indirect : (const void *)g->count, sizeof g->count);
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++) {
        wavec_input input = shader->user_sgprs[i];
        launch.user_sgprs[i] = input.kind == WAVEC_INPUT_GROUP_COUNT
                                   ? launch.group_count[input.index]
                                   : drv_user_sgpr_value(&e->compute, input);
    }
    return launch;
}

static void dispatch(execution *e, const void *arguments)
{
    wavec_sim_dispatch launch = describe_launch(e, arguments);
    if (!launch.group_count[0] || !launch.group_count[1] || !launch.group_count[2])
        return;
    wavec_sim_report report = {.size = sizeof report};
    drv_map_bound(e->device, &e->compute);
    drv_check_run(e->device, e->compute.pipeline,
                  wavec_sim_run(e->device->simulator, &launch, &report), &report);
    drv_unmap_slots(e->device);
}

void drv_CmdDispatchBase(VkCommandBuffer buffer, uint32_t first_x, uint32_t first_y,
                         uint32_t first_z, uint32_t x, uint32_t y, uint32_t z)
{
    RECORD(buffer, dispatch, grid, .first = {first_x, first_y, first_z}, .count = {x, y, z});
}

void drv_CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z)
{
    drv_CmdDispatchBase(buffer, 0, 0, 0, x, y, z);
}

void drv_CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset)
{
    RECORD(buffer, dispatch, grid, .indirect = counts->at.host + offset);
}
