/* Binding state, and launching waves from the registers and the user-SGPR table that the compiler
 * returned. */
#include "driver.h"

#include <stdio.h>

/* What has a 32-bit address is mapped for one dispatch, in slots: the sets, and then these. */
enum { SET_TABLE = WAVEC_MAX_SETS, PUSH_CONSTANTS, CODE, SLOT_COUNT };

static uint64_t slot_address(uint32_t slot)
{
    return (uint64_t)ADDRESS_HIGH << 32 | (slot + UINT64_C(1)) * MAX_SET_BYTES;
}

static void bind_pipeline(execution *e, const void *arguments)
{
    e->pipeline = *(const VkPipeline *)arguments;
}

void drv_CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline)
{
    RECORD(buffer, bind_pipeline, VkPipeline, pipeline);
}

typedef struct bound_set {
    VkDescriptorSet set;
    uint32_t index;
} bound_set;

static void bind_set(execution *e, const void *arguments)
{
    const bound_set *bound = arguments;
    e->sets[bound->index] = bound->set;
}

/* The bytes follow. */
typedef struct pushed {
    uint32_t offset, size;
} pushed;

static void push(execution *e, const void *arguments)
{
    const pushed *range = arguments;
    memcpy(e->push + range->offset, range + 1, range->size);
}

static void record_push(VkCommandBuffer buffer, uint32_t offset, uint32_t size, const void *data)
{
    drv_record(buffer, push, &(pushed){offset, size}, sizeof(pushed), data, size);
}

void drv_CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout layout,
                          VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                          const void *data)
{
    record_push(buffer, offset, size, data);
}

/* Returns how many of the offsets the set took. */
static uint32_t push_dynamic_buffers(VkCommandBuffer buffer, VkDescriptorSet set, uint32_t first,
                                     const uint32_t *offsets)
{
    uint32_t taken = 0;
    for (uint32_t b = 0; b < set->layout->binding_count; b++) {
        const wavec_binding *binding = &set->layout->bindings[b].place;
        for (size_t i = 0; i < binding->count && drv_is_dynamic(binding->type); i++, taken++) {
            buffer_range range;
            uint8_t descriptor[WAVEC_BUFFER_DESCRIPTOR_BYTES];
            memcpy(&range, set->memory + binding->offset + i * binding->stride, sizeof range);
            range.address += offsets[taken];
            drv_write_buffer_descriptor(buffer->device, range, descriptor);
            record_push(buffer, drv_dynamic_offset(first + taken), sizeof descriptor, descriptor);
        }
    }
    return taken;
}

void drv_CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point,
                               VkPipelineLayout layout, uint32_t first, uint32_t count,
                               const VkDescriptorSet *sets, uint32_t offset_count,
                               const uint32_t *offsets)
{
    for (uint32_t i = 0; i < count; i++) {
        RECORD(buffer, bind_set, bound_set, sets[i], first + i);
        if (offset_count)
            offsets +=
                push_dynamic_buffers(buffer, sets[i], layout->first_dynamic[first + i], offsets);
    }
}

typedef struct grid {
    uint32_t first[3], count[3];
    const uint8_t *indirect; /* where the counts are instead, if not null */
} grid;

static uint32_t user_sgpr_value(const execution *e, const wavec_sim_dispatch *launch,
                                wavec_input input)
{
    uint32_t dword = 0;
    switch (input.kind) {
    case WAVEC_INPUT_SET: return (uint32_t)slot_address(input.index);
    case WAVEC_INPUT_SET_TABLE: return (uint32_t)slot_address(SET_TABLE);
    case WAVEC_INPUT_PUSH_ADDRESS: return (uint32_t)slot_address(PUSH_CONSTANTS);
    case WAVEC_INPUT_ADDRESS_HIGH: return ADDRESS_HIGH;
    case WAVEC_INPUT_GROUP_COUNT: return launch->group_count[input.index];
    case WAVEC_INPUT_SCRATCH_ADDRESS:
        return (uint32_t)(WAVEC_SIM_SCRATCH_ADDRESS >> 32 * input.index);
    case WAVEC_INPUT_PUSH_DWORD:
        memcpy(&dword, e->push + sizeof dword * input.index, sizeof dword);
        break;
    default: break;
    }
    return dword;
}

static wavec_sim_dispatch describe_launch(const execution *e, const grid *g)
{
    const wavec_shader *shader = &e->pipeline->shader;
    wavec_sim_dispatch launch = {.size = sizeof launch,
                                 .code_address = slot_address(CODE),
                                 .rsrc1 = shader->rsrc1,
                                 .rsrc2 = shader->rsrc2,
                                 .rsrc3 = shader->rsrc3,
                                 .scratch_bytes_per_wave = shader->scratch_bytes_per_wave,
                                 .wave_size = shader->wave_size,
                                 .skipped_checks = e->device->skipped_checks};
    memcpy(launch.workgroup_size, shader->workgroup_size, sizeof launch.workgroup_size);
    memcpy(launch.first_group, g->first, sizeof g->first);
    memcpy(launch.group_count, g->indirect ? g->indirect : (const void *)g->count, sizeof g->count);
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++)
        launch.user_sgprs[i] = user_sgpr_value(e, &launch, shader->user_sgprs[i]);
    return launch;
}

/* A failure to map shows as a fault in the shader that reads it. */
static void map(const execution *e, uint32_t slot, const void *memory, size_t size)
{
    wavec_sim_map(e->device->simulator, slot_address(slot), (void *)memory, size,
                  WAVEC_SIM_MAP_READ_ONLY);
}

static void dispatch(execution *e, const void *arguments)
{
    wavec_sim_dispatch launch = describe_launch(e, arguments);
    if (!launch.group_count[0] || !launch.group_count[1] || !launch.group_count[2])
        return;
    _Alignas(16) uint32_t table[WAVEC_MAX_SETS];
    for (uint32_t set = 0; set < WAVEC_MAX_SETS; set++) {
        table[set] = (uint32_t)slot_address(set);
        if (e->pipeline->used_sets >> set & 1 && e->sets[set])
            map(e, set, e->sets[set]->memory, e->sets[set]->layout->set_bytes);
    }
    map(e, SET_TABLE, table, sizeof table);
    map(e, PUSH_CONSTANTS, e->push, sizeof e->push);
    map(e, CODE, e->pipeline->shader.binary, e->pipeline->shader.binary_bytes);

    wavec_sim_report report = {.size = sizeof report};
    if (wavec_sim_run(e->device->simulator, &launch, &report) != WAVEC_SIM_OK) {
        fprintf(stderr, "wavec: pipeline %s: %s\n", e->pipeline->name, report.message);
        e->device->is_lost = true;
    }
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        wavec_sim_unmap(e->device->simulator, slot_address(slot));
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
