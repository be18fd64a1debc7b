/* wavec targets */
#include "options.h"

#include <stdio.h>

static void print_row(const char *name, const char *generation, const char *waves,
                      const char *chips, const char *products)
{
    printf("%-11s%-12s%-8s%-*s%s%s\n", name, generation, waves, *products ? 26 : 0, chips,
           *products ? "  " : "", products);
}

static void print_target(const wavec_target *target)
{
    wavec_target_info info = {.size = sizeof info};
    wavec_describe_target(target, &info);
    print_row(info.name, info.generation, info.has_wave32 ? "32, 64" : "64", info.chips,
              info.products);
}

static int run(const cli_arguments *arguments)
{
    for (size_t i = 0; i < arguments->file_count; i++)
        cli_find_target(arguments->files[i]);
    print_row("Processor", "Generation", "Waves", "Chips", "Products");
    for (size_t i = 0; i < arguments->file_count; i++)
        print_target(cli_find_target(arguments->files[i]));
    for (uint32_t i = 0; !arguments->file_count && wavec_target_at(i); i++)
        print_target(wavec_target_at(i));
    return CLI_SUCCESS;
}

const cli_command cli_targets_command = {
    .name = "targets",
    .summary = "list the processors, with their chip and product names",
    .usage = "[NAME]...",
    .details = "Any of these names is a target, in any letter case.",
    .run = run,
};
