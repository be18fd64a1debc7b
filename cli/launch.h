/* Runs a kernel of a code object on the simulator, as an HSA runtime would on a card. */
#ifndef WAVEC_CLI_LAUNCH_H
#define WAVEC_CLI_LAUNCH_H

#include "files.h"
#include "wavec_kernel.h"
#include "wavec_sim.h"

/* What to load the object for. */
#define CLI_OBJECT_ADDRESS UINT64_C(0x1200000000)

typedef enum cli_argument_kind {
    CLI_ARGUMENT_VALUE,
    CLI_ARGUMENT_BUFFER, /* lies at the cli_buffer_address of its index */
    CLI_ARGUMENT_LDS     /* has a size and no data */
} cli_argument_kind;

typedef struct cli_kernel_argument {
    cli_argument_kind kind;
    cli_bytes bytes;
} cli_kernel_argument;

typedef struct cli_launch {
    const char *file; /* for messages */
    const wavec_code_object *object;
    const wavec_kernel *kernel;
    const cli_kernel_argument *arguments; /* all but the hidden ones */
    size_t argument_count;
    uint32_t dynamic_lds_bytes;
    uint32_t stack_bytes;        /* for each lane, beyond what the kernel asks for */
    wavec_sim_dispatch settings; /* the group count and size, and how to simulate */
} cli_launch;

/* Changes the buffers. Fails if the arguments or the size do not fit the kernel. */
wavec_sim_status cli_launch_kernel(const cli_launch *launch, wavec_sim_report *report);

#endif
