#include "json.h"

#include "cli.h"

#include <stdlib.h>

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = cli_format("%s", text);
    for (char *c = plain; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    string = json_string(plain);
    free(plain);
    return string;
}
