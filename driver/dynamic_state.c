/* The state that commands may set, in place of a pipeline. */
#include "driver.h"

#define FIELD(state, field)                                                                        \
    {                                                                                              \
        VK_DYNAMIC_STATE_##state, offsetof(graphics_state, field),                                 \
            sizeof((graphics_state *)0)->field                                                     \
    }

static const struct dynamic_field {
    VkDynamicState state;
    uint32_t offset, size;
} fields[] = {
    FIELD(VERTEX_INPUT_EXT, input.key),
    FIELD(VERTEX_INPUT_EXT, input.strides),
    FIELD(VERTEX_INPUT_BINDING_STRIDE, input.strides),
    FIELD(PRIMITIVE_TOPOLOGY, input.topology),
    FIELD(PRIMITIVE_RESTART_ENABLE, input.restarts_primitives),
    FIELD(VIEWPORT, raster.viewports),
    FIELD(VIEWPORT_WITH_COUNT, raster.viewports),
    FIELD(VIEWPORT_WITH_COUNT, raster.viewport_count),
    FIELD(SCISSOR, raster.scissors),
    FIELD(SCISSOR_WITH_COUNT, raster.scissors),
    FIELD(RASTERIZER_DISCARD_ENABLE, raster.discards_primitives),
    FIELD(CULL_MODE, raster.cull_mode),
    FIELD(FRONT_FACE, raster.front_face),
    FIELD(LINE_WIDTH, raster.line_width),
    FIELD(DEPTH_BIAS_ENABLE, raster.biases_depth),
    FIELD(DEPTH_BIAS, raster.bias),
    FIELD(FRAGMENT_SHADING_RATE_KHR, raster.rate),
    FIELD(DEPTH_TEST_ENABLE, tests.tests_depth),
    FIELD(DEPTH_WRITE_ENABLE, tests.writes_depth),
    FIELD(DEPTH_COMPARE_OP, tests.depth_compare_op),
    FIELD(STENCIL_TEST_ENABLE, tests.tests_stencil),
    FIELD(STENCIL_OP, tests.stencil_ops),
    FIELD(STENCIL_COMPARE_MASK, tests.compare_masks),
    FIELD(STENCIL_WRITE_MASK, tests.write_masks),
    FIELD(STENCIL_REFERENCE, tests.references),
    FIELD(BLEND_CONSTANTS, output.blend_constants),
};

void drv_mark_dynamic_state(graphics_state *dynamic, const VkPipelineDynamicStateCreateInfo *info)
{
    for (uint32_t i = 0; info && i < info->dynamicStateCount; i++) {
        for (const struct dynamic_field *f = fields; f != fields + COUNT_OF(fields); f++) {
            if (f->state == info->pDynamicStates[i])
                memset((char *)dynamic + f->offset, UINT8_MAX, f->size);
        }
    }
}

void drv_apply_static_state(graphics_state *current, const pipeline_state *pipeline)
{
    const uint8_t *values = (const uint8_t *)&pipeline->values;
    const uint8_t *is_dynamic = (const uint8_t *)&pipeline->dynamic;
    for (size_t i = 0; i < sizeof *current; i++) {
        if (!is_dynamic[i])
            ((uint8_t *)current)[i] = values[i];
    }
}

#define SETTER(name, type, field)                                                                  \
    void drv_CmdSet##name(VkCommandBuffer buffer, type value)                                      \
    {                                                                                              \
        SET(buffer, state.field, value);                                                           \
    }

SETTER(PrimitiveTopology, VkPrimitiveTopology, input.topology)
SETTER(PrimitiveRestartEnable, VkBool32, input.restarts_primitives)
SETTER(RasterizerDiscardEnable, VkBool32, raster.discards_primitives)
SETTER(CullMode, VkCullModeFlags, raster.cull_mode)
SETTER(FrontFace, VkFrontFace, raster.front_face)
SETTER(LineWidth, float, raster.line_width)
SETTER(DepthBiasEnable, VkBool32, raster.biases_depth)
SETTER(DepthTestEnable, VkBool32, tests.tests_depth)
SETTER(DepthWriteEnable, VkBool32, tests.writes_depth)
SETTER(DepthCompareOp, VkCompareOp, tests.depth_compare_op)
SETTER(StencilTestEnable, VkBool32, tests.tests_stencil)

void drv_CmdSetVertexInputEXT(VkCommandBuffer buffer, uint32_t binding_count,
                              const VkVertexInputBindingDescription2EXT *bindings,
                              uint32_t attribute_count,
                              const VkVertexInputAttributeDescription2EXT *attributes)
{
    wavec_attribute by_binding[MAX_VERTEX_BUFFERS] = {0};
    wavec_vertex_key key = {0};
    for (uint32_t i = 0; i < binding_count; i++) {
        const VkVertexInputBindingDescription2EXT *b = &bindings[i];
        by_binding[b->binding] = (wavec_attribute){
            .binding = b->binding, .per_instance = b->inputRate, .divisor = b->divisor};
        SET_ELEMENTS(buffer, state.input.strides, b->binding, 1, &b->stride);
    }
    for (uint32_t i = 0; i < attribute_count; i++) {
        wavec_attribute *attribute = &key.attributes[attributes[i].location];
        *attribute = by_binding[attributes[i].binding];
        attribute->format = attributes[i].format;
        attribute->offset = attributes[i].offset;
    }
    SET(buffer, state.input.key, key);
}

void drv_CmdSetViewport(VkCommandBuffer buffer, uint32_t first, uint32_t count,
                        const VkViewport *viewports)
{
    SET_ELEMENTS(buffer, state.raster.viewports, first, count, viewports);
}

void drv_CmdSetViewportWithCount(VkCommandBuffer buffer, uint32_t count,
                                 const VkViewport *viewports)
{
    SET(buffer, state.raster.viewport_count, count);
    drv_CmdSetViewport(buffer, 0, count, viewports);
}

void drv_CmdSetScissor(VkCommandBuffer buffer, uint32_t first, uint32_t count,
                       const VkRect2D *scissors)
{
    SET_ELEMENTS(buffer, state.raster.scissors, first, count, scissors);
}

/* There are always as many as viewports. */
void drv_CmdSetScissorWithCount(VkCommandBuffer buffer, uint32_t count, const VkRect2D *scissors)
{
    drv_CmdSetScissor(buffer, 0, count, scissors);
}

void drv_CmdSetDepthBias(VkCommandBuffer buffer, float constant, float clamp, float slope)
{
    SET(buffer, state.raster.bias, {constant, clamp, slope});
}

void drv_CmdSetFragmentShadingRateKHR(VkCommandBuffer buffer, const VkExtent2D *size,
                                      const VkFragmentShadingRateCombinerOpKHR combiners[2])
{
    SET(buffer, state.raster.rate, {*size, {combiners[0], combiners[1]}});
}

/* The feature is not offered, so the test can only be turned off. */
void drv_CmdSetDepthBoundsTestEnable(VkCommandBuffer buffer, VkBool32 value)
{
}

void drv_CmdSetDepthBounds(VkCommandBuffer buffer, float least, float most)
{
}

static void set_faces(VkCommandBuffer buffer, VkStencilFaceFlags faces, size_t offset,
                      const void *value, size_t size)
{
    if (faces & VK_STENCIL_FACE_FRONT_BIT)
        drv_record_setting(buffer, offset, value, size);
    if (faces & VK_STENCIL_FACE_BACK_BIT)
        drv_record_setting(buffer, offset + size, value, size);
}

#define SET_FACES(buffer, faces, field, value)                                                     \
    set_faces(buffer, faces, offsetof(execution, state.tests.field), &(value), sizeof(value))

void drv_CmdSetStencilOp(VkCommandBuffer buffer, VkStencilFaceFlags faces, VkStencilOp fail,
                         VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare)
{
    struct stencil_ops ops = {fail, pass, depth_fail, compare};
    SET_FACES(buffer, faces, stencil_ops, ops);
}

void drv_CmdSetStencilCompareMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t mask)
{
    SET_FACES(buffer, faces, compare_masks, mask);
}

void drv_CmdSetStencilWriteMask(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t mask)
{
    SET_FACES(buffer, faces, write_masks, mask);
}

void drv_CmdSetStencilReference(VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t value)
{
    SET_FACES(buffer, faces, references, value);
}

void drv_CmdSetBlendConstants(VkCommandBuffer buffer, const float constants[4])
{
    SET_ELEMENTS(buffer, state.output.blend_constants, 0, 4, constants);
}
