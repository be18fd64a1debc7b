/* Completion for bash, zsh and fish. What an option's value is called says how to complete it. */
#include "manual.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef enum value_kind { NO_VALUE, ANY_TEXT, A_FILE, A_FOLDER, A_TARGET, A_CHOICE } value_kind;

static value_kind classify(const cli_option *option)
{
    const char *value = option->value;
    if (!value)
        return NO_VALUE;
    if (!strncmp(value, "FILE", strlen("FILE")))
        return A_FILE;
    if (!strcmp(value, "DIR"))
        return A_FOLDER;
    if (!strcmp(option->name, "target"))
        return A_TARGET;
    for (; *value; value++) {
        if (isupper((unsigned char)*value))
            return ANY_TEXT;
    }
    return A_CHOICE;
}

/* The words of a list, whatever separates them, each after a space. */
static void print_words(const char *list)
{
    for (bool is_in_word = false; *list; list++) {
        bool was_in_word = is_in_word;
        is_in_word = isalnum((unsigned char)*list) || *list == '_' || *list == '-';
        if (is_in_word)
            printf("%s%c", was_in_word ? "" : " ", *list);
    }
}

static void print_targets(void)
{
    for (uint32_t i = 0; wavec_target_at(i); i++) {
        wavec_target_info info = {.size = sizeof info};
        wavec_describe_target(wavec_target_at(i), &info);
        print_words(info.name);
        print_words(info.chips);
    }
}

/* For the inside of single quotes. The special characters get a backslash. */
static void print_escaped(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

typedef void option_printer(const cli_command *command, const cli_option *option);

static void print_options(const cli_command *command, option_printer *print)
{
    cli_option_list options = cli_list_options(command);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i]->help)
            print(command, options.items[i]);
    }
}

/* bash ----------------------------------------------------------------------------------------- */

static void print_bash_name(const cli_command *command, const cli_option *option)
{
    (void)command;
    printf(" %s%s", cli_dashes(option->name), option->name);
}

static void print_bash_value(const cli_command *command, const cli_option *option)
{
    value_kind kind = classify(option);
    if (kind == NO_VALUE)
        return;
    const char *dashes = cli_dashes(option->name);
    printf("    '%s %s%s='", command->name, dashes, option->name);
    if (!cli_value_is_optional(option))
        printf(" | '%s %s%s'", command->name, dashes, option->name);
    fputs(") ", stdout);
    if (kind == A_CHOICE) {
        fputs("words='", stdout);
        print_words(option->value);
        puts("' ;;");
    } else {
        puts(kind == A_TARGET   ? "words=$targets ;;"
             : kind == A_FOLDER ? "compopt +o default -o dirnames 2>/dev/null ;;"
             : kind == A_FILE   ? ";;"
                                : "compopt +o default 2>/dev/null ;;");
    }
}

void manual_print_bash(void)
{
    fputs("_wavec() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=\n"
          "    # Bash makes three words of --name=value.\n"
          "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}=\n"
          "    [[ $word == = ]] && before+== word=\n"
          "    local targets='",
          stdout);
    print_targets();
    puts("'\n    case \"${COMP_WORDS[1]} $before\" in");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_options(*command, print_bash_value);
    fputs("    *) case $COMP_CWORD,${COMP_WORDS[1]},$word in\n"
          "        1,* | 2,help,*) words='--help --version",
          stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("        *,%s,-*) words='", (*command)->name);
        print_options(*command, print_bash_name);
        puts("' ;;");
    }
    puts("        esac ;;\n    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\ncomplete -o default -F _wavec wavec");
}

/* zsh ------------------------------------------------------------------------------------------ */

static void print_zsh_option(const cli_command *command, const cli_option *option)
{
    static const char *const actions[] = {[ANY_TEXT] = " ",
                                          [A_FILE] = "_files",
                                          [A_FOLDER] = "_files -/",
                                          [A_TARGET] = "($targets)",
                                          [A_CHOICE] = "("};
    (void)command;
    value_kind kind = classify(option);
    const char *joint = cli_value_is_optional(option) ? "=-" : option->name[1] ? "=" : "+";
    printf("    '*%s%s%s[", cli_dashes(option->name), option->name, kind ? joint : "");
    print_escaped(option->help, "\\[]:");
    putchar(']');
    if (kind != NO_VALUE) {
        fputs(cli_value_is_optional(option) ? "::" : ":", stdout);
        print_escaped(option->value, "\\:");
        printf(":%s", actions[kind]);
    }
    if (kind == A_CHOICE) {
        print_words(option->value);
        putchar(')');
    }
    puts("' \\");
}

void manual_print_zsh(void)
{
    fputs("#compdef wavec\nlocal -a targets=(", stdout);
    print_targets();
    puts(")\nlocal -a subcommands=(");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        print_escaped((*command)->summary, "\\");
        puts("'");
    }
    puts(")\nif ((CURRENT == 2)); then\n    _describe command subcommands\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("%s) _arguments -S \\\n", (*command)->name);
        print_options(*command, print_zsh_option);
        puts("    '*:file:_files' ;;");
    }
    puts("esac");
}

/* fish ----------------------------------------------------------------------------------------- */

static void print_fish_option(const cli_command *command, const cli_option *option)
{
    static const char *const actions[] = {[NO_VALUE] = "",
                                          [ANY_TEXT] = " -x",
                                          [A_FILE] = " -r",
                                          [A_FOLDER] = " -xa '(__fish_complete_directories)'",
                                          [A_TARGET] = " -xa \"$targets\""};
    value_kind kind = classify(option);
    printf("complete -c wavec -n '__wavec_runs %s' -%c %s -d '", command->name,
           option->name[1] ? 'l' : 's', option->name);
    print_escaped(option->help, "\\");
    if (kind == A_CHOICE) {
        printf("' -%ca '", cli_value_is_optional(option) ? 'f' : 'x');
        print_words(option->value);
    }
    printf("'%s\n", kind == A_CHOICE ? "" : actions[kind]);
}

void manual_print_fish(void)
{
    fputs("function __wavec_runs\n    contains -- $argv (commandline -opc)[2]\nend\n"
          "set -l targets",
          stdout);
    print_targets();
    putchar('\n');
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("complete -c wavec -n __fish_use_subcommand -fa %s -d '", (*command)->name);
        print_escaped((*command)->summary, "\\");
        puts("'");
        print_options(*command, print_fish_option);
    }
}
