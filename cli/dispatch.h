/* Runs a compiled shader on the simulator, as a driver would on a card. */
#ifndef WAVEC_CLI_DISPATCH_H
#define WAVEC_CLI_DISPATCH_H

#include "files.h"
#include "wavec_sim.h"

/* What to compile with. Not zero, so that code which forgets it faults. */
enum { CLI_ADDRESS_HIGH = 0x12 };

typedef struct cli_buffer {
    uint32_t set, binding, index;
    cli_bytes bytes;
} cli_buffer;

typedef struct cli_dispatch {
    const char *file; /* for messages */
    const wavec_options *options;
    const wavec_shader *shader;
    cli_bytes push;
    cli_buffer *buffers; /* each lies at its cli_buffer_address */
    size_t buffer_count;
    wavec_sim_dispatch settings; /* the group count, and how to simulate */
} cli_dispatch;

/* Changes the buffers. Fails if something that the shader uses is missing. */
wavec_sim_status cli_dispatch_shader(const cli_dispatch *dispatch, wavec_sim_report *report);

/* Frees the buffers and the push constants. */
void cli_free_dispatch(cli_dispatch *dispatch);

/* Reads SET:BINDING[:INDEX] and moves past it. */
bool cli_scan_slot(const char **text, cli_buffer *slot);
bool cli_is_same_slot(const cli_buffer *a, const cli_buffer *b);
cli_buffer *cli_find_buffer(const cli_dispatch *dispatch, const cli_buffer *slot);

#endif
