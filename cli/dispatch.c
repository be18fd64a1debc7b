#include "dispatch.h"

#include "simulator.h"

#include <stdlib.h>
#include <string.h>

/* What has a 32-bit address lies in slots of one 4 GiB window: the sets, and then these. */
enum { SET_TABLE = WAVEC_MAX_SETS, PUSH_CONSTANTS, KERNEL_ARGUMENTS, CODE, SLOT_COUNT };
enum { SLOT_BYTES = 1 << 26 };

typedef struct device {
    const cli_dispatch *dispatch;
    wavec_sim *simulator;
    cli_bytes slots[SLOT_COUNT];
} device;

bool cli_scan_slot(const char **text, cli_buffer *slot)
{
    uint64_t set, binding, index = 0;
    if (!cli_scan_number(text, UINT32_MAX, &set) || *(*text)++ != ':' ||
        !cli_scan_number(text, UINT32_MAX, &binding))
        return false;
    if (**text == ':') {
        ++*text;
        if (!cli_scan_number(text, UINT32_MAX, &index))
            return false;
    }
    *slot = (cli_buffer){(uint32_t)set, (uint32_t)binding, .index = (uint32_t)index};
    return true;
}

bool cli_is_same_slot(const cli_buffer *a, const cli_buffer *b)
{
    return a->set == b->set && a->binding == b->binding && a->index == b->index;
}

cli_buffer *cli_find_buffer(const cli_dispatch *dispatch, const cli_buffer *slot)
{
    for (size_t i = 0; i < dispatch->buffer_count; i++) {
        if (cli_is_same_slot(&dispatch->buffers[i], slot))
            return &dispatch->buffers[i];
    }
    return NULL;
}

static uint64_t slot_address(const device *d, uint32_t slot)
{
    return (uint64_t)d->dispatch->options->address_high << 32 | (slot + 1ull) * SLOT_BYTES;
}

/* Grows the slot with zeroes as need be. Without data it only does that. */
static void put(device *d, uint32_t slot, uint64_t offset, const void *data, uint64_t size)
{
    cli_bytes *bytes = &d->slots[slot];
    if (offset + size > SLOT_BYTES)
        cli_fail(CLI_BAD_INPUT, "%s: the code, or a descriptor set, is too large to run",
                 d->dispatch->file);
    if (offset + size > bytes->size) {
        bytes->data = cli_resize(bytes->data, offset + size, 1);
        memset(bytes->data + bytes->size, 0, offset + size - bytes->size);
        bytes->size = offset + size;
    }
    if (data && size)
        memcpy(bytes->data + offset, data, size);
}

static void put_descriptor(device *d, uint32_t slot, const wavec_binding *binding, size_t number)
{
    const cli_buffer *buffer = &d->dispatch->buffers[number];
    if (buffer->index >= binding->count)
        cli_fail(CLI_BAD_INPUT, "%s: set %u, binding %u has %u descriptors, so no index %u",
                 d->dispatch->file, binding->set, binding->binding, binding->count, buffer->index);
    uint64_t address = cli_buffer_address(number);
    uint32_t size = (uint32_t)buffer->bytes.size;
    uint32_t words[4] = {(uint32_t)address, (uint32_t)(address >> 32), size};
    if (slot != KERNEL_ARGUMENTS)
        wavec_write_buffer_descriptor(d->dispatch->options->target, address, size, words);
    put(d, slot, binding->offset + (uint64_t)buffer->index * binding->stride, words, sizeof words);
}

/* The elements of an array that are not given are null descriptors. */
static void bind(device *d, const wavec_binding *binding)
{
    const cli_dispatch *dispatch = d->dispatch;
    uint32_t slot = dispatch->options->abi == WAVEC_ABI_HSA ? KERNEL_ARGUMENTS : binding->set;
    if (binding->type > WAVEC_STORAGE_BUFFER)
        cli_fail(
            CLI_BAD_INPUT,
            "%s: set %u, binding %u is no plain buffer: run it from a program, with 'wavec exec'",
            dispatch->file, binding->set, binding->binding);
    put(d, slot, binding->offset, NULL, (uint64_t)binding->count * binding->stride);
    bool is_bound = false;
    for (size_t i = 0; i < dispatch->buffer_count; i++) {
        if (dispatch->buffers[i].set == binding->set &&
            dispatch->buffers[i].binding == binding->binding) {
            put_descriptor(d, slot, binding, i);
            is_bound = true;
        }
    }
    if (!is_bound)
        cli_fail(CLI_BAD_INPUT, "%s uses set %u, binding %u: add --buffer %u:%u=FILE",
                 dispatch->file, binding->set, binding->binding, binding->set, binding->binding);
}

static void fill_slots(device *d)
{
    const cli_dispatch *dispatch = d->dispatch;
    const wavec_shader *shader = dispatch->shader;
    put(d, CODE, 0, shader->binary, shader->binary_bytes);
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        if (shader->binding_is_used[i])
            bind(d, &shader->bindings[i]);
    }
    for (uint32_t set = 0; set < WAVEC_MAX_SETS; set++)
        put(d, SET_TABLE, 4 * set, &(uint32_t){(uint32_t)slot_address(d, set)}, 4);

    if (dispatch->push.size < shader->push_constant_bytes)
        cli_fail(CLI_BAD_INPUT, "%s reads %u bytes of push constants, and --push gives %zu",
                 dispatch->file, shader->push_constant_bytes, dispatch->push.size);
    size_t push_bytes = (shader->push_constant_bytes + 3ull) / 4 * 4;
    put(d, PUSH_CONSTANTS, 0, NULL, push_bytes);
    put(d, PUSH_CONSTANTS, 0, dispatch->push.data, shader->push_constant_bytes);
    if (dispatch->options->abi == WAVEC_ABI_HSA) {
        put(d, KERNEL_ARGUMENTS, 0, NULL, shader->kernel_argument_bytes);
        put(d, KERNEL_ARGUMENTS, shader->push_constant_offset, d->slots[PUSH_CONSTANTS].data,
            push_bytes);
        put(d, KERNEL_ARGUMENTS, shader->group_count_offset, dispatch->settings.group_count,
            sizeof dispatch->settings.group_count);
    }
}

static uint32_t user_sgpr_value(const device *d, wavec_input input)
{
    uint32_t dword;
    switch (input.kind) {
    case WAVEC_INPUT_SET: return (uint32_t)slot_address(d, input.index);
    case WAVEC_INPUT_SET_TABLE: return (uint32_t)slot_address(d, SET_TABLE);
    case WAVEC_INPUT_PUSH_ADDRESS: return (uint32_t)slot_address(d, PUSH_CONSTANTS);
    case WAVEC_INPUT_ADDRESS_HIGH: return d->dispatch->options->address_high;
    case WAVEC_INPUT_GROUP_COUNT: return d->dispatch->settings.group_count[input.index];
    case WAVEC_INPUT_SCRATCH_ADDRESS:
        return (uint32_t)(WAVEC_SIM_SCRATCH_ADDRESS >> 32 * input.index);
    case WAVEC_INPUT_KERNEL_ARGUMENTS:
        return (uint32_t)(slot_address(d, KERNEL_ARGUMENTS) >> 32 * input.index);
    case WAVEC_INPUT_PUSH_DWORD:
        memcpy(&dword, d->slots[PUSH_CONSTANTS].data + 4 * input.index, sizeof dword);
        return dword;
    default: break;
    }
    return 0xdeadbeef;
}

static wavec_sim_dispatch describe_launch(const device *d)
{
    const wavec_shader *shader = d->dispatch->shader;
    wavec_sim_dispatch launch = d->dispatch->settings;
    launch.size = sizeof launch;
    launch.code_address = slot_address(d, CODE);
    launch.rsrc1 = shader->rsrc1;
    launch.rsrc2 = shader->rsrc2;
    launch.rsrc3 = shader->rsrc3;
    launch.scratch_bytes_per_wave = shader->scratch_bytes_per_wave;
    launch.wave_size = shader->wave_size;
    memcpy(launch.workgroup_size, shader->workgroup_size, sizeof launch.workgroup_size);
    for (uint32_t i = 0; i < shader->user_sgpr_count; i++)
        launch.user_sgprs[i] = user_sgpr_value(d, shader->user_sgprs[i]);
    return launch;
}

wavec_sim_status cli_dispatch_shader(const cli_dispatch *dispatch, wavec_sim_report *report)
{
    device d = {dispatch, .simulator = cli_create_simulator(dispatch->options->target)};
    fill_slots(&d);
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        cli_map(d.simulator, dispatch->file, slot_address(&d, slot), d.slots[slot],
                WAVEC_SIM_MAP_READ_ONLY);
    for (size_t i = 0; i < dispatch->buffer_count; i++)
        cli_map(d.simulator, dispatch->file, cli_buffer_address(i), dispatch->buffers[i].bytes, 0);

    wavec_sim_dispatch launch = describe_launch(&d);
    *report = (wavec_sim_report){.size = sizeof *report};
    wavec_sim_status status = wavec_sim_run(d.simulator, &launch, report);
    wavec_sim_destroy(d.simulator);
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        free(d.slots[slot].data);
    return status;
}

void cli_free_dispatch(cli_dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->buffer_count; i++)
        free(dispatch->buffers[i].bytes.data);
    free(dispatch->buffers);
    free(dispatch->push.data);
}
