/* The files that WAVEC_DUMP asks for. */
#include "pipelines.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static FILE *open_dump(VkDevice device, VkPipeline pipeline, const char *label,
                       const char *extension)
{
    if (!device->dump_folder)
        return NULL;
    char path[4096];
    snprintf(path, sizeof path, "%s/" PIPELINE_NAME "%s%s.%s", device->dump_folder, pipeline->name,
             label ? "." : "", label ? label : "", extension);
    mkdir(device->dump_folder, 0777);
    FILE *file = fopen(path, "wb");
    if (!file)
        fprintf(stderr, "wavec: cannot write %s: %s\n", path, strerror(errno));
    return file;
}

void drv_dump_module(VkDevice device, VkPipeline pipeline, const wavec_module *module)
{
    static const char *const labels[] = {"comp", "vert", "tesc", "tese", "geom", "frag"};
    FILE *file = open_dump(device, pipeline, labels[module->stage], "spv");
    if (file) {
        fwrite(module->spirv, 1, module->spirv_bytes, file);
        fclose(file);
    }
}

static void print_summary(FILE *file, const char *target, const wavec_shader *shader,
                          const wavec_module *module)
{
    fprintf(file, "{\"target\": \"%s\", \"wave_size\": %u, \"specializations\": {", target,
            shader->wave_size);
    for (uint32_t i = 0; module && i < module->specialization_count; i++)
        fprintf(file, "%s\"%u\": %" PRIu64, i ? ", " : "", module->specializations[i].id,
                module->specializations[i].bits);
    fputs("}", file);
    if (shader->graphics) {
        fputs(", \"registers\": {", file);
        for (uint32_t i = 0; i < shader->graphics->register_count; i++)
            fprintf(file, "%s\"0x%x\": \"0x%x\"", i ? ", " : "",
                    shader->graphics->registers[i].address, shader->graphics->registers[i].value);
        fputs("}", file);
    }
    for (uint32_t i = 0; i < shader->statistic_count; i++)
        fprintf(file, ", \"%s\": %" PRIu64, shader->statistics[i].name,
                shader->statistics[i].value);
    fputs("}\n", file);
}

void drv_dump_shader(VkDevice device, VkPipeline pipeline, const char *label,
                     const wavec_shader *shader, const wavec_module *module)
{
    FILE *file = open_dump(device, pipeline, label, "s");
    if (file) {
        fputs(shader->listing, file);
        fclose(file);
    }
    file = open_dump(device, pipeline, label, "json");
    if (file) {
        print_summary(file, device->gpu->info.name, shader, module);
        fclose(file);
    }
}
