#include "simulator.h"

#include "options.h"

#include <inttypes.h>
#include <string.h>

const cli_option cli_simulator_options[] = {
    {"trace", NULL, "print each executed instruction, and the registers that it changed"},
    {"count", NULL, "print how many instructions were executed"},
    {"seed", "N", "shuffle the order of waves and of stores"},
    {"budget", "N", "stop a workgroup after this many instructions; 200000000 by default"},
    {"threads", "N", "simulate on this many threads; by default one to each processor"},
    {"allow", "hazards,races,unaligned", "do not stop at these kinds of fault"},
    {0},
};

static void print_trace(void *user, const char *line)
{
    (void)user;
    puts(line);
}

static const struct {
    const char *name;
    wavec_sim_skip_flag flag;
} faults[] = {{"hazards", WAVEC_SIM_SKIP_HAZARDS},
              {"races", WAVEC_SIM_SKIP_RACES},
              {"unaligned", WAVEC_SIM_SKIP_ALIGNMENT}};

static uint32_t find_fault(const char *name, size_t length)
{
    for (size_t i = 0; i < CLI_COUNT_OF(faults); i++) {
        if (strlen(faults[i].name) == length && !strncmp(name, faults[i].name, length))
            return faults[i].flag;
    }
    cli_fail(CLI_USAGE, "--allow takes hazards, races or unaligned, not '%.*s'", (int)length, name);
}

uint32_t cli_allowed_faults(const cli_arguments *arguments)
{
    uint32_t allowed = 0;
    const char *list;
    for (size_t cursor = 0; (list = cli_next_value(arguments, "allow", &cursor));) {
        do {
            list += strspn(list, " ");
            size_t length = strcspn(list, ",");
            allowed |= find_fault(list, length);
            list += length;
        } while (*list++);
    }
    return allowed;
}

char *cli_name_allowed_faults(uint32_t allowed)
{
    cli_bytes names;
    FILE *out = cli_open_memory(&names);
    for (size_t i = 0; i < CLI_COUNT_OF(faults); i++) {
        if (allowed & faults[i].flag)
            fprintf(out, "%s%s", ftell(out) ? "," : "", faults[i].name);
    }
    cli_close_memory(out);
    return names.data;
}

wavec_sim_dispatch cli_simulator_settings(const cli_arguments *arguments)
{
    wavec_sim_dispatch settings = {
        .size = sizeof settings,
        .skipped_checks = cli_allowed_faults(arguments),
        .seed = cli_number(arguments, "seed", 0, UINT64_MAX, 0),
        .instruction_budget = cli_number(arguments, "budget", 1, UINT64_MAX, 0),
        .thread_count = (uint32_t)cli_number(arguments, "threads", 1, 1024, 0),
        .trace = cli_value(arguments, "trace") ? print_trace : NULL,
    };
    cli_required_value(arguments, "groups");
    cli_dimensions(arguments, "groups", settings.group_count);
    return settings;
}

void cli_check_run(const cli_arguments *arguments, const char *file, wavec_sim_status status,
                   const wavec_sim_report *report)
{
    if (status != WAVEC_SIM_OK)
        cli_fail(CLI_BAD_INPUT, "%s: %s", file, report->message);
    if (cli_value(arguments, "count"))
        printf("%" PRIu64 " instructions executed\n", report->instructions);
}

wavec_sim *cli_create_simulator(const wavec_target *target)
{
    wavec_sim *device;
    if (wavec_sim_create(cli_target_name(target), &device))
        cli_fail(CLI_BAD_INPUT, "cannot simulate %s", cli_target_name(target));
    return device;
}

void cli_map(wavec_sim *device, const char *file, uint64_t address, cli_bytes bytes, uint32_t flags)
{
    if (bytes.size && wavec_sim_map(device, address, bytes.data, bytes.size, flags))
        cli_fail(CLI_BAD_INPUT, "%s: the simulator cannot map memory at 0x%" PRIx64, file, address);
}
