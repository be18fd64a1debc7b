/* The files that WAVEC_DUMP asks for. */
#include "pipelines.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* It is written under another name, so that it appears whole or not at all. */
typedef struct dump {
    FILE *file;
    char path[4096], unfinished[4096 + 48];
} dump;

static bool begin_dump(dump *d, VkDevice device, VkPipeline pipeline, const char *label,
                       const char *extension)
{
    if (!device->dump_folder)
        return false;
    snprintf(d->path, sizeof d->path, "%s/" PIPELINE_NAME "%s%s.%s", device->dump_folder,
             pipeline->name, label ? "." : "", label ? label : "", extension);
    snprintf(d->unfinished, sizeof d->unfinished, "%s.%ld.%p", d->path, (long)getpid(), (void *)d);
    mkdir(device->dump_folder, 0777);
    d->file = fopen(d->unfinished, "wb");
    if (!d->file)
        fprintf(stderr, "wavec: cannot write %s: %s\n", d->path, strerror(errno));
    return d->file;
}

static void end_dump(const dump *d)
{
    bool has_failed = ferror(d->file);
    if (fclose(d->file) || has_failed || rename(d->unfinished, d->path)) {
        fprintf(stderr, "wavec: cannot write %s: %s\n", d->path, strerror(errno));
        remove(d->unfinished);
    }
}

void drv_dump_module(VkDevice device, VkPipeline pipeline, const wavec_module *module)
{
    static const char *const labels[] = {"comp", "vert", "tesc", "tese", "geom", "frag"};
    dump d;
    if (begin_dump(&d, device, pipeline, labels[module->stage], "spv")) {
        fwrite(module->spirv, 1, module->spirv_bytes, d.file);
        end_dump(&d);
    }
}

static void print_summary(FILE *file, const char *target, const wavec_shader *shader,
                          const wavec_module *module)
{
    fputs("{\"format_version\": 1, ", file);
    fprintf(file, "\"target\": \"%s\", \"wave_size\": %u, \"specializations\": {", target,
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
    dump d;
    if (begin_dump(&d, device, pipeline, label, "s")) {
        fputs(shader->listing, d.file);
        end_dump(&d);
    }
    if (begin_dump(&d, device, pipeline, label, "json")) {
        print_summary(d.file, device->gpu->info.name, shader, module);
        end_dump(&d);
    }
}
