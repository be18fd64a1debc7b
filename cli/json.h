#ifndef WAVEC_CLI_JSON_H
#define WAVEC_CLI_JSON_H

#include <jansson.h>

/* JSON holds only Unicode, but a file's name or text may be any bytes. Where they are not UTF-8,
 * those outside ASCII become question marks. */
json_t *cli_json_text(const char *text);

#endif
