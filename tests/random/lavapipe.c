/* Runs a module on lavapipe, or on the driver that VK_DRIVER_FILES names. */
#include "trial.h"
#include "vulkan/gpu.h"

#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 17, PUSH_BYTES = 128 };

static struct {
    gpu gpu;
    unsigned subgroup_size;
    gpu_buffer buffers[PUSH];
    VkDescriptorSet set;
    VkPipelineLayout layout;
} device;

static void create_descriptors(gpu *g)
{
    VkDescriptorSetLayoutBinding bindings[PUSH];
    for (uint32_t i = 0; i < PUSH; i++) {
        VkDescriptorType its_type =
            i == PUSH - 1 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, its_type, 1, VK_SHADER_STAGE_COMPUTE_BIT, 0};
    }
    device.set = gpu_new_compute_set(g, bindings, PUSH, PUSH_BYTES, &device.layout);
    for (uint32_t i = 0; i < PUSH; i++) {
        device.buffers[i] = gpu_new_buffer(g, NULL, BUFFER_BYTES);
        VkDescriptorBufferInfo all = {device.buffers[i].handle, 0, i ? 1 << 14 : BUFFER_BYTES};
        VkWriteDescriptorSet write = {INFO(WRITE_DESCRIPTOR_SET),
                                      .dstSet = device.set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = bindings[i].descriptorType,
                                      .pBufferInfo = &all};
        vkUpdateDescriptorSets(g->device, 1, &write, 0, NULL);
    }
}

static void open_device(gpu *g)
{
    if (!getenv("VK_DRIVER_FILES"))
        gpu_use_driver(LAVAPIPE_MANIFEST);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    gpu_create_instance(g);
    gpu_open(g, VK_QUEUE_COMPUTE_BIT, false);
    VkPhysicalDeviceSubgroupProperties subgroups = {INFO(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
    VkPhysicalDeviceProperties2 all = {INFO(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &subgroups};
    vkGetPhysicalDeviceProperties2(g->physical, &all);
    device.subgroup_size = subgroups.subgroupSize;
    create_descriptors(g);
}

unsigned lavapipe_subgroup_size(void)
{
    if (!device.subgroup_size)
        open_device(&device.gpu);
    return device.subgroup_size;
}

void run_on_lavapipe(const module *m, uint32_t groups, const contents buffers[BUFFER_COUNT])
{
    gpu *g = &device.gpu;
    lavapipe_subgroup_size();
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE_INFO), .layout = device.layout,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = gpu_new_shader(g, m->words.items, m->words.count * sizeof(uint32_t)),
                  .pName = "main"}};
    VkPipeline pipeline;
    CHECK(g, vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (uint32_t i = 0; i < PUSH; i++)
        memcpy(device.buffers[i].bytes, buffers[i].bytes, buffers[i].size);
    vkCmdBindPipeline(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(g->commands, VK_PIPELINE_BIND_POINT_COMPUTE, device.layout, 0, 1,
                            &device.set, 0, NULL);
    vkCmdPushConstants(g->commands, device.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       buffers[PUSH].size, buffers[PUSH].bytes);
    vkCmdDispatch(g->commands, groups, 1, 1);
    gpu_run(g);
    memcpy(buffers[OUTPUT].bytes, device.buffers[OUTPUT].bytes, buffers[OUTPUT].size);
    vkDestroyPipeline(g->device, pipeline, NULL);
}
