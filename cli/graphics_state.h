/* The "graphics" object of a layout file. docs/graphics.md has its schema. */
#ifndef WAVEC_CLI_GRAPHICS_STATE_H
#define WAVEC_CLI_GRAPHICS_STATE_H

#include "json_fields.h"
#include "wavec_graphics.h"

/* From malloc, with its keys in the same block. */
wavec_graphics_state *cli_read_graphics_state(const cli_fields *at);

#endif
