#include "manual.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } kinds[] = {{"man", manual_print_page},
                 {"bash", manual_print_bash},
                 {"zsh", manual_print_zsh},
                 {"fish", manual_print_fish}};
    for (size_t i = 0; argc == 2 && i < CLI_COUNT_OF(kinds); i++) {
        if (!strcmp(argv[1], kinds[i].name)) {
            kinds[i].print();
            return fflush(stdout) || ferror(stdout) ? CLI_BAD_INPUT : CLI_SUCCESS;
        }
    }
    fputs("Usage: wavec_manual man|bash|zsh|fish\n", stderr);
    return CLI_USAGE;
}
