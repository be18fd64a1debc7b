/* The draw commands, and the buffers that feed them. */
#include "launch.h"

void drv_CmdBindIndexBuffer(VkCommandBuffer buffer, VkBuffer indices, VkDeviceSize offset,
                            VkIndexType type)
{
    uint32_t bytes = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
    SET(buffer, indices, {indices->at.address + offset, bytes});
}

void drv_CmdBindVertexBuffers2(VkCommandBuffer buffer, uint32_t first, uint32_t count,
                               const VkBuffer *buffers, const VkDeviceSize *offsets,
                               const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    for (uint32_t i = 0; i < count; i++) {
        buffer_range range = {buffers[i]->at.address + offsets[i],
                              drv_range(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE)};
        SET_ELEMENTS(buffer, vertex_buffers, first + i, 1, &range);
        if (strides)
            SET_ELEMENTS(buffer, state.input.strides, first + i, 1,
                         &(uint32_t){(uint32_t)strides[i]});
    }
}

void drv_CmdBindVertexBuffers(VkCommandBuffer buffer, uint32_t first, uint32_t count,
                              const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    drv_CmdBindVertexBuffers2(buffer, first, count, buffers, offsets, NULL, NULL);
}

static draw_call plain_call(VkDrawIndirectCommand c)
{
    return (draw_call){.count = c.vertexCount,
                       .instance_count = c.instanceCount,
                       .base_vertex = c.firstVertex,
                       .base_instance = c.firstInstance};
}

static draw_call indexed_call(VkDrawIndexedIndirectCommand c)
{
    return (draw_call){.count = c.indexCount,
                       .instance_count = c.instanceCount,
                       .first_index = c.firstIndex,
                       .base_vertex = (uint32_t)c.vertexOffset,
                       .base_instance = c.firstInstance,
                       .is_indexed = true};
}

static void draw(execution *e, const void *arguments)
{
    drv_run_draw(e, arguments);
}

void drv_CmdDraw(VkCommandBuffer buffer, uint32_t count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance)
{
    draw_call call =
        plain_call((VkDrawIndirectCommand){count, instance_count, first_vertex, first_instance});
    drv_record(buffer, draw, &call, sizeof call, NULL, 0);
}

void drv_CmdDrawIndexed(VkCommandBuffer buffer, uint32_t count, uint32_t instance_count,
                        uint32_t first_index, int32_t vertex_offset, uint32_t first_instance)
{
    draw_call call = indexed_call((VkDrawIndexedIndirectCommand){count, instance_count, first_index,
                                                                 vertex_offset, first_instance});
    drv_record(buffer, draw, &call, sizeof call, NULL, 0);
}

typedef struct indirect_draws {
    const uint8_t *commands;
    const uint8_t *count; /* null: as many as `most` */
    uint32_t most, stride;
    bool are_indexed;
} indirect_draws;

static void draw_indirectly(execution *e, const void *arguments)
{
    const indirect_draws *d = arguments;
    uint32_t count = d->count ? MIN(*(const uint32_t *)d->count, d->most) : d->most;
    for (uint32_t i = 0; i < count && !e->device->is_lost; i++) {
        const void *command = d->commands + (size_t)i * d->stride;
        draw_call call = d->are_indexed
                             ? indexed_call(*(const VkDrawIndexedIndirectCommand *)command)
                             : plain_call(*(const VkDrawIndirectCommand *)command);
        call.draw_index = i;
        drv_run_draw(e, &call);
    }
}

void drv_CmdDrawIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset,
                         uint32_t count, uint32_t stride)
{
    RECORD(buffer, draw_indirectly, indirect_draws, commands->at.host + offset, NULL, count, stride,
           false);
}

void drv_CmdDrawIndexedIndirect(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset,
                                uint32_t count, uint32_t stride)
{
    RECORD(buffer, draw_indirectly, indirect_draws, commands->at.host + offset, NULL, count, stride,
           true);
}

void drv_CmdDrawIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset,
                              VkBuffer count, VkDeviceSize count_offset, uint32_t most,
                              uint32_t stride)
{
    RECORD(buffer, draw_indirectly, indirect_draws, commands->at.host + offset,
           count->at.host + count_offset, most, stride, false);
}

void drv_CmdDrawIndexedIndirectCount(VkCommandBuffer buffer, VkBuffer commands, VkDeviceSize offset,
                                     VkBuffer count, VkDeviceSize count_offset, uint32_t most,
                                     uint32_t stride)
{
    RECORD(buffer, draw_indirectly, indirect_draws, commands->at.host + offset,
           count->at.host + count_offset, most, stride, true);
}
