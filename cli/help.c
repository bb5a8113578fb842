#include "call.h"
#include "formats/formats.h"

#include <stdio.h>

enum { HELP_COLUMN = 26, LINE_WIDTH = 96 };

static void print_wrapped(const char *text, int column) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) column = printf("\n%*s", HELP_COLUMN, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void print_help(const Call *call) {
    const Command *command = call->command;
    printf("Usage: planted %s", command->name);
    for (int i = 0; i < ARGUMENTS_MAX && command->arguments[i]; i++)
        printf(" %s", command->arguments[i]);
    printf(" [flags]\n\n%s.\n", command->summary);
    if (command->details) puts(command->details);
    if (command->reads_csv)
        printf("Data may be a %s file.\nFILE:NAME is an array inside a file, and - is CSV on "
               "standard input.\n",
               data_format_names());
    if (command->reads_prior) printf("A prior may be a %s file.\n", prior_format_names());
    printf("\nExample:\n  planted %s %s\n\nFlags:\n", command->name, command->example);
    for (const Setting *setting = call->settings; setting < call->settings + call->setting_count;
         setting++) {
        const Flag *known = &setting->flag;
        bool is_output = known->kind == FLAG_OUTPUT;
        int column = printf("  --%s", known->name);
        if (known->placeholder) column += printf(" %s", is_output ? "FILE" : known->placeholder);
        if (column >= HELP_COLUMN) column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");
        const char *text = known->help;
        if (is_output) text = formatted("%s (%s)", text, known->placeholder);
        if (setting->default_value)
            text = formatted("%s (default: %s)", text, setting->default_value);
        print_wrapped(text, HELP_COLUMN);
    }
}
