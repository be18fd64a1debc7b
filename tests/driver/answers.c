/* What a program hands the driver to fill in must not keep the garbage that it came with. */
#include "tools/filter.h"
#include "vulkan/gpu.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static gpu g;

static void a_binding_of_variable_size_has_a_limit(void **state)
{
    (void)state;
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1,
                                            VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorBindingFlags flag = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
        INFO(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), .bindingCount = 1,
        .pBindingFlags = &flag};
    VkDescriptorSetLayoutCreateInfo info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pNext = &flags, .bindingCount = 1,
                                            .pBindings = &binding};
    VkDescriptorSetVariableDescriptorCountLayoutSupport variable = {
        INFO(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT)};
    VkDescriptorSetLayoutSupport support = {INFO(DESCRIPTOR_SET_LAYOUT_SUPPORT), &variable};

    vkGetDescriptorSetLayoutSupport(g.device, &info, &support);
    binding.descriptorCount = variable.maxVariableDescriptorCount;
    vkGetDescriptorSetLayoutSupport(g.device, &info, &support);
    assert_true(support.supported);
    binding.descriptorCount++;
    vkGetDescriptorSetLayoutSupport(g.device, &info, &support);
    assert_false(support.supported);
}

static void a_pipeline_says_that_it_has_no_feedback(void **state)
{
    (void)state;
    static const char *const compiler[] = {"glslangValidator", "--quiet", "-V", "-S", "comp", NULL};
    static const char source[] = "#version 450\nvoid main() {}\n";
    size_t size = strlen(source);
    void *words = filter_through(compiler, source, &size);
    VkPipelineCreationFeedback whole = {UINT32_MAX, 0}, stage = whole;
    VkPipelineCreationFeedbackCreateInfo feedback = {INFO(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
                                                     NULL, &whole, 1, &stage};
    VkComputePipelineCreateInfo info = {
        INFO(COMPUTE_PIPELINE_CREATE_INFO), .pNext = &feedback,
        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = gpu_new_shader(&g, words, size), .pName = "main"}};
    VkPipeline pipeline;

    free(words);
    CREATE(&g, PipelineLayout, PIPELINE_LAYOUT,
           &(VkPipelineLayoutCreateInfo){INFO(PIPELINE_LAYOUT_CREATE_INFO)}, &info.layout);
    CHECK(&g, vkCreateComputePipelines(g.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    gpu_own(&g, VK_OBJECT_TYPE_PIPELINE, pipeline);
    assert_int_equal(whole.flags | stage.flags, 0);
}

static void an_unfinished_query_has_a_partial_result(void **state)
{
    (void)state;
    VkQueryPoolCreateInfo info = {INFO(QUERY_POOL_CREATE_INFO),
                                  .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1};
    VkQueryPool pool;
    uint32_t samples = UINT32_MAX;

    CHECK(&g, vkCreateQueryPool(g.device, &info, NULL, &pool));
    vkCmdResetQueryPool(g.commands, pool, 0, 1);
    gpu_run(&g);
    assert_int_equal(vkGetQueryPoolResults(g.device, pool, 0, 1, sizeof samples, &samples,
                                           sizeof samples, VK_QUERY_RESULT_PARTIAL_BIT),
                     VK_NOT_READY);
    assert_int_equal(samples, 0);
    vkDestroyQueryPool(g.device, pool, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_binding_of_variable_size_has_a_limit),
                                       cmocka_unit_test(a_pipeline_says_that_it_has_no_feedback),
                                       cmocka_unit_test(an_unfinished_query_has_a_partial_result)};
    gpu_use_driver(WAVEC_MANIFEST);
    gpu_create_instance(&g);
    gpu_open(&g, VK_QUEUE_GRAPHICS_BIT, false);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gpu_close(&g);
    gpu_destroy_instance(&g);
    return failures;
}
