#include "options.h"

#include <stdio.h>
#include <stdlib.h>

const cli_option cli_target_options[] = {
    {"target", "T", "a processor, chip or product: gfx1100, navi31, \"RX 7900 XTX\""},
    {"wave", "32|64", "the wave size; ignored where the chip has only wave64"},
    {0},
};

const cli_option cli_shader_options[] = {
    {"entry", "NAME", "the entry point, if there are several"},
    {"spec", "ID=VALUE", "set a specialisation constant"},
    {"layout", "FILE.json",
     "where the descriptors lie, and the graphics state; inferred by default"},
    {"robust", NULL, "check every buffer access against its range, as robustBufferAccess does"},
    {"O", "0|2|3", "how much to optimise; 2 by default"},
    {0},
};

const cli_option cli_abi_options[] = {
    {"abi", "vulkan|hsa", "how resources reach the shader; vulkan by default"},
    {0},
};

const cli_option cli_debug_options[] = {
    {"dump-after", "PASS,...|all", "print the program after these; see 'wavec opt --list'"},
    {"skip", "PASS,...", "leave out optional passes: number-values, combine, schedule..."},
    {"force-waits", NULL, "wait for every memory access at once"},
    {"starve-registers", NULL, "allocate as few registers as will work"},
    {0},
};

const wavec_target *cli_find_target(const char *name)
{
    const wavec_target *target = wavec_find_target(name);
    if (!target)
        cli_fail(CLI_USAGE, "unknown target '%s'; 'wavec targets' lists them", name);
    return target;
}

const wavec_target *cli_target(const cli_arguments *arguments, bool required)
{
    const char *name =
        required ? cli_required_value(arguments, "target") : cli_value(arguments, "target");
    return name ? cli_find_target(name) : NULL;
}

const char *cli_target_name(const wavec_target *target)
{
    wavec_target_info info = {.size = sizeof info};
    wavec_describe_target(target, &info);
    return info.name;
}

uint32_t cli_wave_size(const cli_arguments *arguments)
{
    static const char *const sizes[] = {"32", "64", NULL};
    return 32 * (uint32_t)(cli_choice(arguments, "wave", sizes, -1) + 1);
}

static void read_specializations(const cli_arguments *arguments, wavec_options *options)
{
    wavec_specialization *constants = cli_allocate(arguments->option_count, sizeof *constants);
    const char *text;
    for (size_t cursor = 0; (text = cli_next_value(arguments, "spec", &cursor));) {
        const char *rest = text;
        uint64_t id;
        if (!cli_scan_number(&rest, UINT32_MAX, &id) || *rest != '=' || !rest[1])
            cli_fail(CLI_USAGE, "--spec takes ID=VALUE, not '%s'", text);
        constants[options->specialization_count++] =
            (wavec_specialization){.id = (uint32_t)id, .text = rest + 1};
    }
    options->specializations = constants;
}

static void print_dump(void *user, const char *pass, const char *dump)
{
    (void)user;
    if (dump)
        fprintf(stderr, "; after %s\n%s\n", pass, dump);
}

wavec_options cli_compile_options(const cli_arguments *arguments, const wavec_target *target)
{
    static const char *const level_names[] = {"0", "2", "3", NULL};
    static const wavec_level levels[] = {WAVEC_O0, WAVEC_O2, WAVEC_O3};
    static const char *const abis[] = {
        [WAVEC_ABI_VULKAN] = "vulkan", [WAVEC_ABI_HSA] = "hsa", NULL};
    wavec_options options = {
        .size = sizeof options,
        .target = target,
        .wave_size = cli_wave_size(arguments),
        .level = levels[cli_choice(arguments, "O", level_names, 1)],
        .abi = (wavec_abi)cli_choice(arguments, "abi", abis, WAVEC_ABI_VULKAN),
        .flags = (cli_value(arguments, "verify") ? WAVEC_VERIFY : 0) |
                 (cli_value(arguments, "robust") ? WAVEC_ROBUST_BUFFERS : 0) |
                 (cli_value(arguments, "force-waits") ? WAVEC_FORCE_WAITS : 0) |
                 (cli_value(arguments, "starve-registers") ? WAVEC_STARVE_REGISTERS : 0),
        .entry = cli_value(arguments, "entry"),
        .skipped_passes = cli_value(arguments, "skip"),
        .dumped_passes = cli_value(arguments, "dump-after"),
    };
    if (options.dumped_passes)
        options.after_pass = print_dump;
    read_specializations(arguments, &options);
    if (cli_value(arguments, "layout"))
        cli_read_layout(cli_value(arguments, "layout"), &options);
    return options;
}

void cli_free_compile_options(wavec_options *options)
{
    free((void *)options->specializations);
    free((void *)options->bindings);
    free((void *)options->graphics);
}
