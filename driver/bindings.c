/* Binding pipelines, sets and push constants, and showing them to shaders. */
#include "launch.h"

#include <stdio.h>

static void bind_graphics_pipeline(execution *e, const void *arguments)
{
    e->graphics.pipeline = *(const VkPipeline *)arguments;
    drv_apply_static_state(&e->state, &e->graphics.pipeline->state);
}

void drv_CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        SET(buffer, compute.pipeline, pipeline);
    else
        RECORD(buffer, bind_graphics_pipeline, VkPipeline, pipeline);
}

static void record_push(VkCommandBuffer buffer, VkPipelineBindPoint point, uint32_t offset,
                        uint32_t size, const uint8_t *data)
{
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        SET_ELEMENTS(buffer, compute.push, offset, size, data);
    else
        SET_ELEMENTS(buffer, graphics.push, offset, size, data);
}

void drv_CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout layout,
                          VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                          const void *data)
{
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
        record_push(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, offset, size, data);
    if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
        record_push(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, offset, size, data);
}

/* Returns how many of the offsets the set took. */
static uint32_t push_dynamic_buffers(VkCommandBuffer buffer, VkPipelineBindPoint point,
                                     VkDescriptorSet set, uint32_t number, const uint32_t *offsets)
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
            record_push(buffer, point, drv_dynamic_offset(number, taken), sizeof descriptor,
                        descriptor);
        }
    }
    return taken;
}

void drv_CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point,
                               VkPipelineLayout layout, uint32_t first, uint32_t count,
                               const VkDescriptorSet *sets, uint32_t offset_count,
                               const uint32_t *offsets)
{
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        SET_ELEMENTS(buffer, compute.sets, first, count, sets);
    else
        SET_ELEMENTS(buffer, graphics.sets, first, count, sets);
    for (uint32_t i = 0; offset_count && i < count; i++) {
        if (sets[i])
            offsets += push_dynamic_buffers(buffer, point, sets[i], first + i, offsets);
    }
}

uint32_t drv_user_sgpr_value(const bind_point *bound, wavec_input input)
{
    uint32_t dword = 0;
    switch (input.kind) {
    case WAVEC_INPUT_SET: return (uint32_t)drv_slot_address(input.index);
    case WAVEC_INPUT_SET_TABLE: return (uint32_t)drv_slot_address(SET_TABLE);
    case WAVEC_INPUT_PUSH_ADDRESS: return (uint32_t)drv_slot_address(PUSH_CONSTANTS);
    case WAVEC_INPUT_ADDRESS_HIGH: return ADDRESS_HIGH;
    case WAVEC_INPUT_SCRATCH_ADDRESS:
        return (uint32_t)(WAVEC_SIM_SCRATCH_ADDRESS >> 32 * input.index);
    case WAVEC_INPUT_PUSH_DWORD:
        memcpy(&dword, bound->push + sizeof dword * input.index, sizeof dword);
        break;
    default: break;
    }
    return dword;
}

/* A failure to map shows as a fault in the shader that reads it. */
void drv_map_slot(VkDevice device, uint32_t slot, const void *memory, size_t size)
{
    wavec_sim_map(device->simulator, drv_slot_address(slot), (void *)memory, size,
                  WAVEC_SIM_MAP_READ_ONLY);
}

void drv_map_bound(VkDevice device, bind_point *bound)
{
    VkPipeline pipeline = bound->pipeline;
    for (uint32_t set = 0; set < WAVEC_MAX_SETS; set++) {
        bound->set_table[set] = (uint32_t)drv_slot_address(set);
        if (pipeline->used_sets >> set & 1 && bound->sets[set])
            drv_map_slot(device, set, bound->sets[set]->memory,
                         bound->sets[set]->layout->set_bytes);
    }
    drv_map_slot(device, SET_TABLE, bound->set_table, sizeof bound->set_table);
    drv_map_slot(device, PUSH_CONSTANTS, bound->push, sizeof bound->push);
    for (uint32_t i = 0; i < pipeline->executable_count; i++) {
        const wavec_shader *shader = &pipeline->executables[i].shader;
        drv_map_slot(device, CODE + i, shader->binary, shader->binary_bytes);
    }
}

void drv_unmap_slots(VkDevice device)
{
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        wavec_sim_unmap(device->simulator, drv_slot_address(slot));
}

void drv_check_run(VkDevice device, VkPipeline pipeline, wavec_sim_status status,
                   const wavec_sim_report *report)
{
    if (status != WAVEC_SIM_OK) {
        fprintf(stderr, "wavec: pipeline " PIPELINE_NAME ": %s\n", pipeline->name, report->message);
        device->is_lost = true;
    }
}
