/* A partially bound descriptor may hold garbage, so no load through it may leave its branch. */
#include "tools/filter.h"
#include "vulkan/gpu.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* With an ordinary binding, the load may be made early and the branch become a select. */
static const char source[] = "#version 450\n"
                             "layout(binding = 0) buffer Data { uint is_taken, result; };\n"
                             "layout(binding = 1) uniform Unbound { uint garbage; };\n"
                             "void main() {\n"
                             "    uint value = 7;\n"
                             "    if (is_taken != 0)\n"
                             "        value = garbage;\n"
                             "    result = value;\n"
                             "}\n";

static VkDescriptorSet create_set(gpu *g, VkPipelineLayout *layout)
{
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    const VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1},
                                          {bindings[1].descriptorType, 1}};
    VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
        INFO(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), .bindingCount = 2,
        .pBindingFlags = (VkFlags[]){0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT}};
    VkDescriptorSetLayoutCreateInfo of_set = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                              .pNext = &flags, .bindingCount = 2,
                                              .pBindings = bindings};
    VkDescriptorSetLayout set_layout;
    VkPipelineLayoutCreateInfo of_pipeline = {INFO(PIPELINE_LAYOUT_CREATE_INFO),
                                              .setLayoutCount = 1, .pSetLayouts = &set_layout};
    VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = 2, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {INFO(DESCRIPTOR_SET_ALLOCATE_INFO),
                                              .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    VkDescriptorSet set;

    CREATE(g, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &of_set, &set_layout);
    CREATE(g, PipelineLayout, PIPELINE_LAYOUT, &of_pipeline, layout);
    CREATE(g, DescriptorPool, DESCRIPTOR_POOL, &pool, &allocation.descriptorPool);
    CHECK(g, vkAllocateDescriptorSets(g->device, &allocation, &set));
    return set;
}

static void write_buffer(const gpu *g, VkDescriptorSet set, uint32_t binding, VkBuffer buffer)
{
    VkWriteDescriptorSet write = {INFO(WRITE_DESCRIPTOR_SET),
                                  .dstSet = set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = binding ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(g->device, 1, &write, 0, NULL);
}

/* The descriptor is left pointing at memory that is gone. */
static void write_garbage(gpu *g, VkDescriptorSet set)
{
    VkBufferCreateInfo info = {INFO(BUFFER_CREATE_INFO), .size = 256,
                               .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkMemoryAllocateInfo allocation = {INFO(MEMORY_ALLOCATE_INFO), .allocationSize = info.size,
                                       .memoryTypeIndex = 1};
    VkBuffer buffer;
    VkDeviceMemory memory;

    CHECK(g, vkCreateBuffer(g->device, &info, NULL, &buffer));
    CHECK(g, vkAllocateMemory(g->device, &allocation, NULL, &memory));
    CHECK(g, vkBindBufferMemory(g->device, buffer, memory, 0));
    write_buffer(g, set, 1, buffer);
    vkDestroyBuffer(g->device, buffer, NULL);
    vkFreeMemory(g->device, memory, NULL);
}

static VkPipeline create_pipeline(gpu *g, VkPipelineLayout layout)
{
    static const char *const compiler[] = {"glslangValidator", "--quiet", "-V", "-S", "comp", NULL};
    size_t size = strlen(source);
    void *words = filter_through(compiler, source, &size);
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = gpu_new_shader(g, words, size), .pName = "main"}};
    VkPipeline pipeline;

    free(words);
    CHECK(g, vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    gpu_own(g, VK_OBJECT_TYPE_PIPELINE, pipeline);
    return pipeline;
}

/* Returns whether the device survived. */
static bool dispatch(gpu *g, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set)
{
    jmp_buf recovery;
    vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                            NULL);
    vkCmdDispatch(g->commands, 1, 1, 1);
    g->recovery = &recovery;
    if (!setjmp(recovery))
        gpu_run(g);
    g->recovery = NULL;
    return !g->error[0];
}

static void is_read_only_in_its_branch(void **target)
{
    gpu g = {0};
    VkPipelineLayout layout;

    setenv("WAVEC_TARGET", *target, true);
    gpu_create_instance(&g);
    gpu_open(&g, VK_QUEUE_COMPUTE_BIT, false);
    VkDescriptorSet set = create_set(&g, &layout);
    VkPipeline pipeline = create_pipeline(&g, layout);
    gpu_buffer buffer = gpu_new_buffer(&g, NULL, 8);
    uint32_t *data = buffer.bytes;
    write_buffer(&g, set, 0, buffer.handle);
    write_garbage(&g, set);

    assert_true(dispatch(&g, pipeline, layout, set));
    assert_int_equal(data[1], 7);
    data[0] = true;
    assert_false(dispatch(&g, pipeline, layout, set));
    gpu_close(&g);
    gpu_destroy_instance(&g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(is_read_only_in_its_branch, "gfx601"),
        cmocka_unit_test_prestate(is_read_only_in_its_branch, "gfx1201")};
    gpu_use_driver(WAVEC_MANIFEST);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
