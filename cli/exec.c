/* wavec exec */
#include "options.h"
#include "simulator.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cli_option own_options[] = {
    {"target", "T", "the chip to simulate; gfx1100 by default"},
    {"dump", "DIR", "keep each pipeline's SPIR-V, listing and statistics there"},
    {"allow", "hazards,races,unaligned", "do not stop at these kinds of fault"},
    {0},
};

/* It lies beside the program in a build folder, and under lib/ once installed. */
static char *find_manifest(void)
{
    static const char *const places[] = {"wavec_icd.json", "../lib/wavec/wavec_icd.json"};
    char *folder = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; folder && !found && i < CLI_COUNT_OF(places); i++) {
        char *path = cli_format("%.*s%s", (int)(cli_base_name(folder) - folder), folder, places[i]);
        found = realpath(path, NULL);
        free(path);
    }
    free(folder);
    if (!found)
        cli_fail(CLI_BAD_INPUT, "cannot find the Vulkan driver's manifest, wavec_icd.json");
    return found;
}

static void pass_on(const char *variable, const char *value)
{
    if (value && setenv(variable, value, 1) != 0)
        cli_fail(CLI_BAD_INPUT, "cannot set %s: %s", variable, strerror(errno));
}

static int run(const cli_arguments *arguments)
{
    if (arguments->file_count == 0)
        cli_fail(CLI_USAGE, "exec needs a program to run");
    const wavec_target *target = cli_target(arguments, false);
    uint32_t allowed = cli_allowed_faults(arguments);
    char *manifest = find_manifest();
    pass_on("VK_DRIVER_FILES", manifest);
    pass_on("VK_ICD_FILENAMES", manifest); /* for older loaders */
    pass_on("WAVEC_TARGET", target ? cli_target_name(target) : NULL);
    pass_on("WAVEC_DUMP", cli_value(arguments, "dump"));
    pass_on("WAVEC_ALLOW", allowed ? cli_name_allowed_faults(allowed) : NULL);

    char **words = cli_allocate(arguments->file_count + 1, sizeof *words);
    memcpy(words, arguments->files, arguments->file_count * sizeof *words);
    execvp(words[0], words);
    cli_fail(CLI_BAD_INPUT, "cannot run %s: %s", words[0], strerror(errno));
}

const cli_command cli_exec_command = {
    .name = "exec",
    .summary = "run a Vulkan program on a simulated GPU",
    .usage = "[OPTION]... -- PROGRAM [ARGUMENT]...",
    .details = "The program sees wavec's driver and no other. A fault in a shader is reported on\n"
               "the standard error, and the program gets VK_ERROR_DEVICE_LOST.",
    .options = {own_options},
    .run = run,
};
