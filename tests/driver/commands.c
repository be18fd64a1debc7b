/* Graphics commands that the scenes leave out, as no shader depends on them: dynamic state,
 * subpasses, load ops, queries and blits. Each case must leave the same picture as on lavapipe. */
#include "tools/filter.h"
#include "vulkan/gpu.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SIZE = 16, PICTURE_BYTES = 4 * SIZE * SIZE, TOLERANCE = 2 };
#define COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define DEPTH_AND_STENCIL (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)

/* Vertices 0 to 3 are the corners of a square, which each instance moves and brings nearer. */
static const char *const sources[] = {
    "#version 450\n"
    "layout(location = 0) out vec4 color;\n"
    "void main() {\n"
    "    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);\n"
    "    float n = gl_InstanceIndex / 4.0;\n"
    "    gl_Position = vec4(corner - 1 + n, 0.9 - 0.8 * n, 1);\n"
    "    color = vec4(corner, n, 1);\n"
    "}\n",
    "#version 450\n"
    "layout(location = 0) in vec4 color;\n"
    "layout(location = 0) out vec4 result;\n"
    "void main() { result = color; }\n"};

static struct {
    void *words;
    size_t size;
} shaders[2];

static const VkRect2D whole = {.extent = {SIZE, SIZE}};
static const VkImageSubresourceLayers color_layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

typedef struct target {
    VkImage image;
    VkImageView view;
} target;

typedef struct canvas {
    gpu *g;
    VkCommandBuffer commands;
    target color, depth;
} canvas;

static target new_target(gpu *g, VkFormat format, VkSampleCountFlagBits samples)
{
    bool is_depth = format == DEPTH_FORMAT;
    VkImageAspectFlags aspects = is_depth ? DEPTH_AND_STENCIL : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo image = {INFO(IMAGE_CREATE_INFO),
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {SIZE, SIZE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = samples,
                               .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                        (is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                  : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)};
    target t = {.image = gpu_new_image(g, &image, aspects)};
    VkImageViewCreateInfo view = {INFO(IMAGE_VIEW_CREATE_INFO), .image = t.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                  .subresourceRange = {aspects, 0, 1, 0, 1}};
    CREATE(g, ImageView, IMAGE_VIEW, &view, &t.view);
    return t;
}

static void set_defaults(VkCommandBuffer c)
{
    VkStencilFaceFlags both = VK_STENCIL_FACE_FRONT_AND_BACK;
    vkCmdSetViewportWithCount(c, 1, &(VkViewport){0, 0, SIZE, SIZE, 0, 1});
    vkCmdSetScissorWithCount(c, 1, &whole);
    vkCmdSetPrimitiveTopology(c, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
    vkCmdSetRasterizerDiscardEnable(c, false);
    vkCmdSetCullMode(c, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(c, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(c, true);
    vkCmdSetDepthWriteEnable(c, true);
    vkCmdSetDepthCompareOp(c, VK_COMPARE_OP_LESS);
    vkCmdSetStencilTestEnable(c, true);
    vkCmdSetStencilOp(c, both, 0, 0, 0, VK_COMPARE_OP_ALWAYS);
    vkCmdSetStencilCompareMask(c, both, UINT8_MAX);
    vkCmdSetStencilWriteMask(c, both, UINT8_MAX);
    vkCmdSetStencilReference(c, both, 0);
    vkCmdSetBlendConstants(c, (float[]){1, 1, 1, 1});
}

#define STATE(name, TYPE, ...)                                                                     \
    &(VkPipeline##name##StateCreateInfo)                                                           \
    {                                                                                              \
        INFO(PIPELINE_##TYPE##_STATE_CREATE_INFO), __VA_ARGS__                                     \
    }
#define DYNAMIC(name) VK_DYNAMIC_STATE_##name

/* Without a render pass it is for dynamic rendering. */
static void bind_pipeline(const canvas *c, VkRenderPass pass, uint32_t subpass, uint32_t samples)
{
    static const VkDynamicState dynamic[] = {
        DYNAMIC(VIEWPORT_WITH_COUNT), DYNAMIC(SCISSOR_WITH_COUNT),
        DYNAMIC(PRIMITIVE_TOPOLOGY),  DYNAMIC(RASTERIZER_DISCARD_ENABLE),
        DYNAMIC(CULL_MODE),           DYNAMIC(FRONT_FACE),
        DYNAMIC(DEPTH_TEST_ENABLE),   DYNAMIC(DEPTH_WRITE_ENABLE),
        DYNAMIC(DEPTH_COMPARE_OP),    DYNAMIC(STENCIL_TEST_ENABLE),
        DYNAMIC(STENCIL_OP),          DYNAMIC(STENCIL_COMPARE_MASK),
        DYNAMIC(STENCIL_WRITE_MASK),  DYNAMIC(STENCIL_REFERENCE),
        DYNAMIC(BLEND_CONSTANTS)};
    gpu *g = c->g;
    VkPipelineShaderStageCreateInfo stages[2];
    for (size_t i = 0; i < 2; i++)
        stages[i] = (VkPipelineShaderStageCreateInfo){
            INFO(PIPELINE_SHADER_STAGE_CREATE_INFO),
            .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
            .module = gpu_new_shader(g, shaders[i].words, shaders[i].size), .pName = "main"};
    VkPipelineColorBlendAttachmentState blend = {.blendEnable = true,
                                                 .srcColorBlendFactor =
                                                     VK_BLEND_FACTOR_CONSTANT_COLOR,
                                                 .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                 .colorWriteMask = 0xf};
    VkPipelineRenderingCreateInfo formats = {
        INFO(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){COLOR_FORMAT}, .depthAttachmentFormat = DEPTH_FORMAT,
        .stencilAttachmentFormat = DEPTH_FORMAT};
    VkGraphicsPipelineCreateInfo info = {
        INFO(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = pass ? NULL : &formats,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = STATE(VertexInput, VERTEX_INPUT, .flags = 0),
        .pInputAssemblyState =
            STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(Viewport, VIEWPORT, .flags = 0),
        .pRasterizationState = STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
        .pMultisampleState = STATE(Multisample, MULTISAMPLE, .rasterizationSamples = samples),
        .pDepthStencilState = STATE(DepthStencil, DEPTH_STENCIL, .flags = 0),
        .pColorBlendState =
            STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, .pAttachments = &blend),
        .pDynamicState = STATE(Dynamic, DYNAMIC, .dynamicStateCount = COUNT_OF(dynamic),
                               .pDynamicStates = dynamic),
        .renderPass = pass,
        .subpass = subpass};
    VkPipelineLayoutCreateInfo layout = {INFO(PIPELINE_LAYOUT_CREATE_INFO)};
    VkPipeline pipeline;

    CREATE(g, PipelineLayout, PIPELINE_LAYOUT, &layout, &info.layout);
    CHECK(g, vkCreateGraphicsPipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    gpu_own(g, VK_OBJECT_TYPE_PIPELINE, pipeline);
    set_defaults(c->commands); /* first, as binding must leave them alone */
    vkCmdBindPipeline(c->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

static void begin_rendering(const canvas *c, target color)
{
    VkRenderingAttachmentInfo of_color = {INFO(RENDERING_ATTACHMENT_INFO), .imageView = color.view,
                                          .imageLayout = GENERAL,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .clearValue.color.float32 = {0.2f, 0.4f, 0.6f, 0.8f}};
    VkRenderingAttachmentInfo of_depth = of_color;
    of_depth.imageView = c->depth.view;
    of_depth.clearValue.depthStencil = (VkClearDepthStencilValue){1, 3};
    vkCmdBeginRendering(c->commands, &(VkRenderingInfo){INFO(RENDERING_INFO), .renderArea = whole,
                                                        .layerCount = 1, .colorAttachmentCount = 1,
                                                        .pColorAttachments = &of_color,
                                                        .pDepthAttachment = &of_depth,
                                                        .pStencilAttachment = &of_depth});
    bind_pipeline(c, VK_NULL_HANDLE, 0, 1);
}

static void draw_square(const canvas *c, uint32_t instance)
{
    vkCmdDraw(c->commands, 4, 1, 0, instance);
}

static void raster_state(const canvas *c)
{
    begin_rendering(c, c->color);
    vkCmdSetCullMode(c->commands, VK_CULL_MODE_BACK_BIT);
    vkCmdSetScissorWithCount(c->commands, 1, &(VkRect2D){{1, 2}, {14, 11}});
    draw_square(c, 0);
    vkCmdSetViewportWithCount(c->commands, 1, &(VkViewport){0, SIZE, SIZE, -SIZE, 0, 1});
    draw_square(c, 1);
    vkCmdSetFrontFace(c->commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
    vkCmdSetBlendConstants(c->commands, (float[]){0.5f, 1, 0.25f, 1});
    draw_square(c, 3);
    vkCmdSetRasterizerDiscardEnable(c->commands, true);
    draw_square(c, 4);
    vkCmdEndRendering(c->commands);
}

static void depth_and_stencil_state(const canvas *c)
{
    VkClearAttachment clear = {.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT,
                               .clearValue.depthStencil.stencil = 0x14};
    VkStencilFaceFlags front = VK_STENCIL_FACE_FRONT_BIT;
    begin_rendering(c, c->color);
    vkCmdClearAttachments(c->commands, 1, &clear, 1, &(VkClearRect){{{12, 9}, {3, 5}}, 0, 1});
    vkCmdSetStencilOp(c->commands, front, 0, VK_STENCIL_OP_INCREMENT_AND_CLAMP, 0,
                      VK_COMPARE_OP_ALWAYS);
    draw_square(c, 2);
    draw_square(c, 0);
    vkCmdSetDepthCompareOp(c->commands, VK_COMPARE_OP_ALWAYS);
    vkCmdSetStencilOp(c->commands, front, 0, 0, 0, VK_COMPARE_OP_EQUAL);
    vkCmdSetStencilCompareMask(c->commands, front, 0xf);
    vkCmdSetStencilReference(c->commands, front, 4);
    vkCmdSetStencilReference(c->commands, VK_STENCIL_FACE_BACK_BIT, 3);
    draw_square(c, 4);
    vkCmdEndRendering(c->commands);
}

/* The count of samples replaces the first texel. */
static void counted_draws_in_a_query(const canvas *c)
{
    static const uint32_t words[] = {4, 1, 0, 3, 4, 2, 0, 0, 4, 1, 0, 4, 2};
    VkBuffer buffer = gpu_new_buffer(c->g, words, sizeof words).handle;
    VkQueryPoolCreateInfo info = {INFO(QUERY_POOL_CREATE_INFO),
                                  .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1};
    VkBufferImageCopy texel = {.imageSubresource = color_layer, .imageExtent = {1, 1, 1}};
    VkQueryPool pool;

    CREATE(c->g, QueryPool, QUERY_POOL, &info, &pool);
    vkCmdResetQueryPool(c->commands, pool, 0, 1);
    begin_rendering(c, c->color);
    draw_square(c, 2);
    vkCmdBeginQuery(c->commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdDrawIndirectCount(c->commands, buffer, 0, buffer, 48, 3, 16);
    vkCmdEndQuery(c->commands, pool, 0);
    vkCmdEndRendering(c->commands);
    gpu_barrier(c->g);
    vkCmdCopyQueryPoolResults(c->commands, pool, 0, 1, buffer, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
    gpu_barrier(c->g);
    vkCmdCopyBufferToImage(c->commands, buffer, c->color.image, GENERAL, 1, &texel);
}

static void blits(const canvas *c)
{
    target drawn = new_target(c->g, COLOR_FORMAT, 1);
    VkImageBlit stretched = {
        color_layer, {{2, 1, 0}, {10, 11, 1}}, color_layer, {{0, 0, 0}, {SIZE, SIZE, 1}}};
    VkImageBlit mirrored = {
        color_layer, {{0, 0, 0}, {15, 12, 1}}, color_layer, {{7, 3, 0}, {2, 7, 1}}};
    begin_rendering(c, drawn);
    vkCmdDraw(c->commands, 4, 3, 0, 0);
    vkCmdEndRendering(c->commands);
    gpu_barrier(c->g);
    vkCmdBlitImage(c->commands, drawn.image, GENERAL, c->color.image, GENERAL, 1, &stretched,
                   VK_FILTER_LINEAR);
    gpu_barrier(c->g);
    vkCmdBlitImage(c->commands, drawn.image, GENERAL, c->color.image, GENERAL, 1, &mirrored,
                   VK_FILTER_NEAREST);
}

static VkRenderPass two_subpasses(gpu *g)
{
    const VkAttachmentDescription attachments[] = {
        {.format = COLOR_FORMAT,
         .samples = 4,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .finalLayout = GENERAL},
        {.format = DEPTH_FORMAT,
         .samples = 4,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .finalLayout = GENERAL},
        {.format = COLOR_FORMAT,
         .samples = 1,
         .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
         .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
         .finalLayout = GENERAL}};
    const VkAttachmentReference color = {0, GENERAL}, depth = {1, GENERAL}, resolved = {2, GENERAL};
    const VkSubpassDescription subpasses[] = {
        {.colorAttachmentCount = 1, .pColorAttachments = &color, .pDepthStencilAttachment = &depth},
        {.colorAttachmentCount = 1,
         .pColorAttachments = &color,
         .pDepthStencilAttachment = &depth,
         .pResolveAttachments = &resolved}};
    VkFlags stages = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
            access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkRenderPassCreateInfo info = {
        INFO(RENDER_PASS_CREATE_INFO),
        .attachmentCount = 3,
        .pAttachments = attachments,
        .subpassCount = 2,
        .pSubpasses = subpasses,
        .dependencyCount = 1,
        .pDependencies = &(VkSubpassDependency){0, 1, stages, stages, access, access, 0}};
    VkRenderPass pass;
    CREATE(g, RenderPass, RENDER_PASS, &info, &pass);
    return pass;
}

static void subpasses_with_a_resolve(const canvas *c)
{
    const VkImageView views[] = {new_target(c->g, COLOR_FORMAT, 4).view,
                                 new_target(c->g, DEPTH_FORMAT, 4).view, c->color.view};
    const VkClearValue clears[] = {{.color.float32 = {1, 0, 0.5f, 1}}, {.depthStencil = {0.8f, 0}}};
    VkRenderPassBeginInfo begin = {INFO(RENDER_PASS_BEGIN_INFO), .renderPass = two_subpasses(c->g),
                                   .renderArea = whole, .clearValueCount = 2,
                                   .pClearValues = clears};
    VkFramebufferCreateInfo framebuffer = {INFO(FRAMEBUFFER_CREATE_INFO),
                                           .renderPass = begin.renderPass,
                                           .attachmentCount = 3,
                                           .pAttachments = views,
                                           .width = SIZE,
                                           .height = SIZE,
                                           .layers = 1};

    CREATE(c->g, Framebuffer, FRAMEBUFFER, &framebuffer, &begin.framebuffer);
    vkCmdBeginRenderPass(c->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(c, begin.renderPass, 0, 4);
    vkCmdSetPrimitiveTopology(c->commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    draw_square(c, 3);
    vkCmdNextSubpass(c->commands, VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(c, begin.renderPass, 1, 4);
    vkCmdDraw(c->commands, 4, 3, 0, 0);
    vkCmdEndRenderPass(c->commands);
}

typedef struct drawing {
    void (*record)(const canvas *c);
} drawing;

static void draw(const char *manifest, const drawing *d, uint8_t *picture)
{
    gpu g = {0};
    VkBufferImageCopy all = {.imageSubresource = color_layer, .imageExtent = {SIZE, SIZE, 1}};

    gpu_use_driver(manifest);
    gpu_create_instance(&g);
    gpu_open(&g, VK_QUEUE_GRAPHICS_BIT, false);
    gpu_buffer result = gpu_new_buffer(&g, NULL, PICTURE_BYTES);
    canvas c = {&g, g.commands, new_target(&g, COLOR_FORMAT, 1), new_target(&g, DEPTH_FORMAT, 1)};
    d->record(&c);
    gpu_barrier(&g);
    vkCmdCopyImageToBuffer(g.commands, c.color.image, GENERAL, result.handle, 1, &all);
    gpu_run(&g);
    memcpy(picture, result.bytes, PICTURE_BYTES);
    gpu_close(&g);
    gpu_destroy_instance(&g);
}

static void agrees_with_lavapipe(void **state)
{
    uint8_t got[PICTURE_BYTES], wanted[PICTURE_BYTES];
    draw(LAVAPIPE_MANIFEST, *state, wanted);
    draw(WAVEC_MANIFEST, *state, got);
    for (int i = 0; i < PICTURE_BYTES; i++) {
        if (abs(got[i] - wanted[i]) > TOLERANCE)
            fail_msg("channel %d at %d, %d is %d, not %d", i % 4, i / 4 % SIZE, i / 4 / SIZE,
                     got[i], wanted[i]);
    }
}

static int compile_shaders(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const char *compiler[] = {"glslangValidator",  "--quiet", "-V", "-S",
                                  i ? "frag" : "vert", NULL};
        shaders[i].size = strlen(sources[i]);
        shaders[i].words = filter_through(compiler, sources[i], &shaders[i].size);
    }
    return 0;
}

#define CASE(function)                                                                             \
    {                                                                                              \
#function, agrees_with_lavapipe, .initial_state = &(drawing)                               \
        {                                                                                          \
            function                                                                               \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(raster_state), CASE(depth_and_stencil_state),
                                       CASE(counted_draws_in_a_query), CASE(blits),
                                       CASE(subpasses_with_a_resolve)};
    return cmocka_run_group_tests(tests, compile_shaders, NULL);
}
