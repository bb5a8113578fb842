/* A command, and one call of it. */
#ifndef PLANTED_CLI_CALL_H
#define PLANTED_CLI_CALL_H

#include "support.h"

#include <jansson.h>

typedef enum { FLAG_VALUE, FLAG_SWITCH, FLAG_INPUT, FLAG_OUTPUT } FlagKind;

/* A flag of the command line itself; the job's options add the others. */
typedef struct {
    const char *name;
    FlagKind kind;
    const char *placeholder; /* for an output, the endings that it may have */
    const char *help;
} Flag;

#define ARRAY_ENDINGS ".npy|.csv"
#define PLOT_ENDINGS ".png|.svg|.pdf"

typedef struct Call Call;
enum { ARGUMENTS_MAX = 2, SETTINGS_MAX = 96 };

typedef struct {
    const char *name;
    const char *arguments[ARGUMENTS_MAX];
    const char *summary, *details, *example; /* `details` may be NULL */
    const Flag *flags;                       /* ends with a NULL name */
    planted_options *(*create_options)(void);
    bool reads_prior, reads_csv, reads_samples, streams;
    bool uses_team; /* otherwise only the first rank runs it */
    planted_status (*run)(Call *call);
    void (*print)(const Call *call);
    /* If not NULL: a failure that leaves the report and the files standing. */
    planted_status (*judge)(const Call *call);
} Command;

typedef struct {
    Flag flag;
    const char *default_value, *value;
    planted_options *options; /* that take the value, if it is not the command line's own */
    const char *option_name;
} Setting;

struct Call {
    const Command *command;
    const char *arguments[ARGUMENTS_MAX];
    Setting settings[SETTINGS_MAX];
    int setting_count;
    planted_options *options, *prior_options, *array_options;
    planted_result *result;
    json_t *extra; /* keys that the command line adds to the result's */
};

/* `words` starts with the command's last word. */
planted_status call_parse(const Command *command, int count, const char **words, Call *call);

/* The value given, "true" for a switch that was given, or NULL. */
const char *flag(const Call *call, const char *name);

/* Sets those of the listed flags that were given, as in "seed|threads", on other options. */
planted_status forward_flags(const Call *call, const char *names, planted_options *options);
void show_progress(const Call *call, planted_options *options);

void print_help(const Call *call);

/* Takes a job's status and keeps its result, as in: finished(call, job(..., &call->result, ...)) */
planted_status finished(Call *call, planted_status status);

#endif
