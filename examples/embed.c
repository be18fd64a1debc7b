/* What a driver does with wavec: compile scale.comp with its own layout, write a descriptor, fill
 * the user SGPRs and launch. The simulator stands in for the card.
 *
 *     glslangValidator -V scale.comp -o scale.spv
 *     cc embed.c -lwavec -lwavec_sim -o embed && ./embed scale.spv gfx1100
 */
#include <wavec.h>
#include <wavec_sim.h>

#include <stdio.h>
#include <string.h>

enum { VALUE_COUNT = 128 };

/* Sets have 32-bit addresses, in a window whose high half the driver chooses. */
#define ADDRESS_HIGH 0x1u
#define CODE_ADDRESS 0x100000000u
#define SET_ADDRESS 0x100100000u
#define VALUES_ADDRESS 0x200000000u

static const wavec_binding layout[] = {
    {.set = 0, .binding = 0, .type = WAVEC_STORAGE_BUFFER, .count = 1, .offset = 32},
};

static uint32_t user_sgpr_value(wavec_input input, const uint32_t *push_constants)
{
    switch (input.kind) {
    case WAVEC_INPUT_SET: return (uint32_t)SET_ADDRESS;
    case WAVEC_INPUT_ADDRESS_HIGH: return ADDRESS_HIGH;
    case WAVEC_INPUT_PUSH_DWORD: return push_constants[input.index];
    default: return 0; /* this shader needs nothing else */
    }
}

static bool launch(const char *name, const wavec_shader *shader, float *values, float factor)
{
    uint32_t set[16] = {0}, push_constants[1];
    wavec_write_buffer_descriptor(wavec_find_target(name), VALUES_ADDRESS,
                                  VALUE_COUNT * sizeof *values, &set[layout[0].offset / 4]);
    memcpy(push_constants, &factor, sizeof factor);

    wavec_sim_dispatch dispatch = {
        .size = sizeof dispatch,
        .code_address = CODE_ADDRESS,
        .rsrc1 = shader->rsrc1,
        .rsrc2 = shader->rsrc2,
        .rsrc3 = shader->rsrc3,
        .wave_size = shader->wave_size,
        .workgroup_size = {shader->workgroup_size[0], 1, 1},
        .group_count = {VALUE_COUNT / shader->workgroup_size[0], 1, 1},
    };
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++)
        dispatch.user_sgprs[i] = user_sgpr_value(shader->user_sgprs[i], push_constants);

    wavec_sim *device;
    if (wavec_sim_create(name, &device) != WAVEC_SIM_OK)
        return false;
    wavec_sim_report report = {.size = sizeof report, .message = "cannot map memory"};
    bool failed = wavec_sim_map(device, CODE_ADDRESS, (void *)shader->binary, shader->binary_bytes,
                                WAVEC_SIM_MAP_READ_ONLY) ||
                  wavec_sim_map(device, SET_ADDRESS, set, sizeof set, WAVEC_SIM_MAP_READ_ONLY) ||
                  wavec_sim_map(device, VALUES_ADDRESS, values, VALUE_COUNT * sizeof *values, 0) ||
                  wavec_sim_run(device, &dispatch, &report);
    if (failed)
        fprintf(stderr, "%s\n", report.message);
    wavec_sim_destroy(device);
    return !failed;
}

int main(int argc, char **argv)
{
    static char spirv[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: embed scale.spv TARGET\n", stderr);
        return 2;
    }
    size_t spirv_bytes = fread(spirv, 1, sizeof spirv, file);
    fclose(file);

    wavec_options options = {
        .size = sizeof options,
        .target = wavec_find_target(argv[2]),
        .bindings = layout,
        .binding_count = 1,
        .address_high = ADDRESS_HIGH,
    };
    wavec_context *context = wavec_create_context(NULL);
    const wavec_shader *shader;
    bool ok = wavec_compile(context, spirv, spirv_bytes, &options, &shader) == WAVEC_OK;
    if (!ok)
        fprintf(stderr, "%s\n", wavec_error(context));

    float values[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = (float)i;
    ok = ok && launch(argv[2], shader, values, 2.5F);
    if (ok)
        printf("%u bytes of code made 100 into %g\n", shader->code_bytes, values[100]);
    wavec_destroy_context(context);
    return !ok;
}
