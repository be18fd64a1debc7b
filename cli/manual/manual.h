/* The man page and the shells' completions, which the build prints from the commands' tables. */
#ifndef WAVEC_CLI_MANUAL_H
#define WAVEC_CLI_MANUAL_H

#include "cli.h"

void manual_print_page(void);
void manual_print_bash(void);
void manual_print_zsh(void);
void manual_print_fish(void);

#endif
