#include "launch.h"

#include "simulator.h"

#include <stdlib.h>
#include <string.h>

#define RUNTIME_ADDRESS UINT64_C(0x1100000000)

enum { MAX_ARGUMENT_BYTES = 1 << 20, MAX_LDS_BYTES = 1 << 20 };

/* What the runtime keeps in GPU memory: hsa_kernel_dispatch_packet_t, as much of amd_queue_t as
 * kernels read, and the kernel's arguments. */
typedef struct runtime_memory {
    uint16_t header, dimensions, workgroup_size[3], reserved;
    uint32_t grid_size[3], scratch_bytes, lds_bytes;
    uint64_t descriptor_address, argument_address, unused[2];
    uint32_t queue[16], shared_aperture, private_aperture, rest_of_queue[30];
    char arguments[];
} runtime_memory;

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static uint64_t round_up(uint64_t value, uint64_t granule)
{
    return granule ? (value + granule - 1) / granule * granule : value;
}

/* The services that there are none of, such as printf, get a null pointer. */
static uint64_t hidden_value(const cli_launch *launch, const runtime_memory *memory,
                             const char *kind)
{
    unsigned axis = (unsigned)(kind[strlen(kind) - 1] - 'x');
    if (starts_with(kind, "hidden_block_count_") && axis < 3)
        return launch->settings.group_count[axis];
    if (starts_with(kind, "hidden_group_size_") && axis < 3)
        return launch->settings.workgroup_size[axis];
    if (!strcmp(kind, "hidden_grid_dims"))
        return memory->dimensions;
    if (!strcmp(kind, "hidden_dynamic_lds_size"))
        return launch->dynamic_lds_bytes;
    if (!strcmp(kind, "hidden_shared_base"))
        return memory->shared_aperture;
    if (!strcmp(kind, "hidden_private_base"))
        return memory->private_aperture;
    return strcmp(kind, "hidden_queue_ptr") ? 0 : RUNTIME_ADDRESS + offsetof(runtime_memory, queue);
}

static void put_number(runtime_memory *memory, const wavec_kernel_argument *slot, uint64_t value)
{
    memcpy(memory->arguments + slot->offset, &value, slot->bytes < 8 ? slot->bytes : 8);
}

static size_t size_of(const cli_kernel_argument *given)
{
    return given->kind == CLI_ARGUMENT_VALUE ? given->bytes.size
           : given->kind == CLI_ARGUMENT_LDS ? 4
                                             : 8;
}

static void put_argument(const cli_launch *launch, runtime_memory *memory, size_t index,
                         const wavec_kernel_argument *slot)
{
    const cli_kernel_argument *given = &launch->arguments[index];
    if (size_of(given) != slot->bytes ||
        (given->kind == CLI_ARGUMENT_LDS) != !strcmp(slot->kind, "dynamic_shared_pointer"))
        cli_fail(CLI_BAD_INPUT, "%s: argument %zu of %s is a %s of %u bytes, and its --arg is not",
                 launch->file, index, launch->kernel->name, slot->kind, slot->bytes);
    if (given->kind == CLI_ARGUMENT_VALUE) {
        memcpy(memory->arguments + slot->offset, given->bytes.data, slot->bytes);
    } else if (given->kind == CLI_ARGUMENT_BUFFER) {
        put_number(memory, slot, cli_buffer_address(index));
    } else {
        uint64_t start = round_up(memory->lds_bytes, slot->pointee_alignment);
        uint64_t end = start + given->bytes.size;
        put_number(memory, slot, start);
        memory->lds_bytes = (uint32_t)(end < MAX_LDS_BYTES ? end : MAX_LDS_BYTES);
    }
}

static void put_described_arguments(const cli_launch *launch, runtime_memory *memory)
{
    const wavec_kernel *kernel = launch->kernel;
    size_t count = 0;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const wavec_kernel_argument *slot = kernel->arguments[i];
        if (starts_with(slot->kind, "hidden_"))
            put_number(memory, slot, hidden_value(launch, memory, slot->kind));
        else if (count++ < launch->argument_count)
            put_argument(launch, memory, count - 1, slot);
    }
    if (count != launch->argument_count)
        cli_fail(CLI_BAD_INPUT, "%s: %s takes %zu arguments, and --arg gives %zu", launch->file,
                 kernel->name, count, launch->argument_count);
}

/* Without metadata they are laid out as C would lay out a struct. Returns their size. */
static size_t put_plain_arguments(const cli_launch *launch, runtime_memory *memory)
{
    uint64_t end = 0;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const cli_kernel_argument *given = &launch->arguments[i];
        uint64_t size = size_of(given), start = round_up(end, size % 8 ? size & -size : 8);
        end = start + size;
        if (end > MAX_ARGUMENT_BYTES)
            cli_fail(CLI_BAD_INPUT, "%s: the arguments take more than 1 MiB", launch->file);
        const char *kind = given->kind == CLI_ARGUMENT_LDS ? "dynamic_shared_pointer" : "by_value";
        put_argument(launch, memory, i,
                     &(wavec_kernel_argument){kind, (uint32_t)start, (uint32_t)size, 16});
    }
    return end;
}

static void describe_grid(const cli_launch *launch, runtime_memory *memory)
{
    const wavec_kernel *kernel = launch->kernel;
    const uint32_t *size = launch->settings.workgroup_size, *required = kernel->workgroup_size;
    uint64_t invocations = 1, most = kernel->max_workgroup_size ? kernel->max_workgroup_size : 1024;
    if (required[0] && memcmp(size, required, sizeof kernel->workgroup_size) != 0)
        cli_fail(CLI_BAD_INPUT, "%s: %s requires --block %u,%u,%u", launch->file, kernel->name,
                 required[0], required[1], required[2]);
    for (uint16_t axis = 0; axis < 3; axis++) {
        uint64_t extent = (uint64_t)size[axis] * launch->settings.group_count[axis];
        if ((invocations *= size[axis]) > most || size[axis] > UINT16_MAX)
            cli_fail(CLI_BAD_INPUT, "%s: a block of %s may have at most %u invocations",
                     launch->file, kernel->name, (unsigned)most);
        if (extent > UINT32_MAX)
            cli_fail(CLI_BAD_INPUT, "%s: each side of the grid must be below 2^32", launch->file);
        memory->workgroup_size[axis] = (uint16_t)size[axis];
        memory->grid_size[axis] = (uint32_t)extent;
        if (extent > 1 || !axis)
            memory->dimensions = axis + 1;
    }
}

static cli_bytes fill_runtime_memory(const cli_launch *launch)
{
    enum { KERNEL_DISPATCH = 2 };
    const wavec_kernel *kernel = launch->kernel;
    if (kernel->argument_bytes > MAX_ARGUMENT_BYTES || kernel->lds_bytes > MAX_LDS_BYTES ||
        kernel->scratch_bytes_per_lane > INT32_MAX)
        cli_fail(CLI_BAD_INPUT, "%s: the descriptor of %s has impossible sizes", launch->file,
                 kernel->name);
    runtime_memory *memory = cli_allocate(1, sizeof *memory + MAX_ARGUMENT_BYTES);
    *memory = (runtime_memory){
        .header = KERNEL_DISPATCH,
        .scratch_bytes = kernel->scratch_bytes_per_lane + launch->stack_bytes,
        .lds_bytes = kernel->lds_bytes + launch->dynamic_lds_bytes,
        .descriptor_address = kernel->descriptor_address,
        .argument_address = RUNTIME_ADDRESS + sizeof *memory,
        .shared_aperture = WAVEC_SIM_SHARED_APERTURE,
        .private_aperture = WAVEC_SIM_PRIVATE_APERTURE,
    };
    describe_grid(launch, memory);
    size_t size = 0;
    if (kernel->max_workgroup_size)
        put_described_arguments(launch, memory);
    else
        size = put_plain_arguments(launch, memory);
    size = size > kernel->argument_bytes ? size : kernel->argument_bytes;
    return (cli_bytes){(char *)memory, sizeof *memory + round_up(size, 16)};
}

wavec_sim_status cli_launch_kernel(const cli_launch *launch, wavec_sim_report *report)
{
    const wavec_code_object *object = launch->object;
    cli_bytes runtime = fill_runtime_memory(launch);
    cli_bytes image = {cli_allocate(object->image_bytes, 1), object->image_bytes};
    memcpy(image.data, object->image, image.size);

    wavec_sim *device = cli_create_simulator(object->target);
    cli_map(device, launch->file, RUNTIME_ADDRESS, runtime, WAVEC_SIM_MAP_READ_ONLY);
    cli_map(device, launch->file, CLI_OBJECT_ADDRESS, image, 0);
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind == CLI_ARGUMENT_BUFFER)
            cli_map(device, launch->file, cli_buffer_address(i), launch->arguments[i].bytes, 0);

    wavec_sim_dispatch dispatch = launch->settings;
    dispatch.size = sizeof dispatch;
    dispatch.packet_address = RUNTIME_ADDRESS;
    dispatch.queue_address = RUNTIME_ADDRESS + offsetof(runtime_memory, queue);
    dispatch.skipped_checks |= WAVEC_SIM_SKIP_ALIGNMENT;
    *report = (wavec_sim_report){.size = sizeof *report};
    wavec_sim_status status = wavec_sim_run(device, &dispatch, report);
    wavec_sim_destroy(device);
    free(image.data);
    free(runtime.data);
    return status;
}
